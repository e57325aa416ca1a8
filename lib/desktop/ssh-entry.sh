# The host entry "aibox-BOX", for the user's own ssh, scp, rsync and VS Code. It lives in the box's
# folder, so it goes when the box does; one Include line in ~/.ssh/config finds those of all boxes.

use share/user-env vm/link

USER_SSH_CONFIG=$HOME/.ssh/config
SSH_INCLUDE_COMMENT='# The hosts aibox-NAME. This must come before any Host or Match line.'

# ssh_quoted PATH: for ssh's config, which expands "%" in these places.
ssh_quoted() {
	local text=${1//\\/\\\\}
	text=${text//\"/\\\"}
	printf '"%s"' "${text//%/%%}"
}

ssh_include_line() {
	local folder=${DATA_DIR/#"${HOME%/}"\//\~/} character
	[[ $HOME == "$(login_home)" ]] || folder=$DATA_DIR
	for character in \\ \* \? \[; do folder=${folder//"$character"/\\$character}; done
	folder=${folder//\\/\\\\}
	printf 'Include "%s/boxes/*/ssh/entry"\n' "${folder//\"/\\\"}"
}

login_home() {
	getent passwd "$EUID" | cut -d : -f 6
}

ssh_entry_text() {
	local proxy
	# VS Code may have been started with another environment than the shell's.
	shell_words proxy "HOME=$HOME" "XDG_CONFIG_HOME=$USER_CONFIG_DIR" "XDG_DATA_HOME=$USER_DATA_DIR" \
		"XDG_STATE_HOME=$USER_STATE_DIR" "XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR-}" /bin/bash -p "$AIBOX_ROOT/services/host/ssh-proxy" "$BOX"
	cat <<-END
		# Written by aibox, which replaces it.
		Host aibox-$BOX
		  HostName aibox-$BOX
		  User agent
		  ProxyCommand /usr/bin/env ${proxy//%/%%}
		  CanonicalizeHostname no
		  HostKeyAlias guest
		  UserKnownHostsFile $(ssh_quoted "$BOX_DATA/ssh/known_hosts")
		  StrictHostKeyChecking yes
		  UpdateHostKeys no
		  IdentityFile $(ssh_quoted "$BOX_DATA/ssh/client_key")
		  IdentitiesOnly yes
		  PubkeyAuthentication yes
		  PreferredAuthentications publickey
		  IdentityAgent none
		  ForwardAgent no
		  ForwardX11 no
		  GSSAPIDelegateCredentials no
		  Tunnel no
		  Compression no
		  SetEnv AIBOX_SSH=1
	END
}

ssh_entry_write() {
	# ssh would read "${" as a variable, and has no way to quote it.
	if [[ $AIBOX_ROOT$HOME$DATA_DIR$CONFIG_DIR$STATE_DIR == *$'\n'* || $DATA_DIR == *\$\{* ]]; then
		die "ssh's config cannot name a path with a line break or '\${' in it" 'use the editor in a browser: aibox vscode --browser'
	fi
	link_make_keys
	write_file "$BOX_DATA/ssh/known_hosts" echo "guest $(<"$BOX_DATA/ssh/host_key.pub")"
	write_file "$BOX_DATA/ssh/entry" ssh_entry_text
}

# Sets SSH_SETTINGS to what the user's ssh would do for this box. Fails if their config has a fault.
ssh_entry_resolve() {
	local options=()
	# ssh looks in the login's home, whatever HOME says.
	if [[ $HOME != "$(login_home)" ]]; then
		options=(-F /dev/null)
		if [[ -e $USER_SSH_CONFIG ]]; then options=(-F "$USER_SSH_CONFIG"); fi
	fi
	SSH_SETTINGS=$(as_caller ssh "${options[@]}" -T -G "aibox-$BOX" </dev/null 2>&1)
}

ssh_entry_is_found() {
	ssh_entry_resolve && [[ $SSH_SETTINGS == *$'\nproxycommand '*/services/host/ssh-proxy* ]]
}

# Some settings add up over every block that matches, so "Host *" reaches our entry too.
# After ssh_entry_resolve, dies if that would hand the guest anything.
ssh_entry_check() {
	local leaks
	mapfile -t leaks < <(
		grep -Ei '^((forwardagent|forwardx11|gssapidelegatecredentials|(remote|local|dynamic)forward|sendenv|setenv) |tunnel [^f])' <<<"$SSH_SETTINGS" |
			grep -Evi '^(forward(agent|x11)|gssapi[a-z]+) no$|^setenv AIBOX_SSH=1$' |
			grep -Ev '^sendenv (LANG|LANGUAGE|LC_[A-Z*]+|XMODIFIERS|COLORTERM|NO_COLOR|TERM[A-Z_]*|TZ|GIT_PROTOCOL)$'
	)
	((${#leaks[@]} == 0)) ||
		die "your ssh settings would give box '$BOX' more than a login:" "${leaks[@]}" \
			"in $USER_SSH_CONFIG, leave the boxes out of the block that says so: Host * !aibox-*"
}

# A link belongs to a dotfile manager, even where it can be written through.
user_ssh_config_is_ours_to_edit() {
	if [[ -L $USER_SSH_CONFIG || -L ${USER_SSH_CONFIG%/*} ]]; then return 1; fi
	[[ ! -e ${USER_SSH_CONFIG%/*} || -w ${USER_SSH_CONFIG%/*} ]] && [[ ! -e $USER_SSH_CONFIG || -w $USER_SSH_CONFIG ]]
}

user_ssh_config_without_ours() {
	[[ -e $USER_SSH_CONFIG ]] || return 0
	grep -avxF -e "$SSH_INCLUDE_COMMENT" -e "$(ssh_include_line)" -- "$USER_SSH_CONFIG" || (($? == 1))
}

user_ssh_config_with_ours() {
	echo "$SSH_INCLUDE_COMMENT"
	ssh_include_line
	user_ssh_config_without_ours
}

# user_ssh_config_replace COMMAND
user_ssh_config_replace() {
	local mode=600
	lock ssh-config "$USER_SSH_CONFIG"
	if [[ -e $USER_SSH_CONFIG ]]; then mode=$(stat -c %a -- "$USER_SSH_CONFIG"); fi
	write_file "$USER_SSH_CONFIG" "$1"
	chmod "$mode" -- "$USER_SSH_CONFIG"
	unlock ssh-config
}

# Makes "ssh aibox-BOX" work and checks it, or dies with what the user has to do.
ssh_entry_install() {
	ssh_entry_write
	ssh_entry_resolve || die 'ssh cannot read your settings:' "$SSH_SETTINGS"
	if ! ssh_entry_is_found; then
		user_ssh_config_is_ours_to_edit ||
			die "$USER_SSH_CONFIG is a link or read-only, so it was left alone" 'add this as its first line:' "$(ssh_include_line)"
		confirm "Add an Include line for the boxes at the top of $USER_SSH_CONFIG?" yes ||
			die "$USER_SSH_CONFIG was left alone" 'add this as its first line:' "$(ssh_include_line)"
		user_ssh_config_replace user_ssh_config_with_ours
		ssh_entry_is_found || die "ssh does not find the host aibox-$BOX" "see what it reads: ssh -v -G aibox-$BOX"
	fi
	ssh_entry_check
}

ssh_include_is_there() {
	grep -qsxF -- "$(ssh_include_line)" "$USER_SSH_CONFIG"
}

ssh_entry_uninstall() {
	ssh_include_is_there || return 0
	if user_ssh_config_is_ours_to_edit; then
		user_ssh_config_replace user_ssh_config_without_ours
	else
		warn "$USER_SSH_CONFIG is a link or read-only, so it was left alone" 'remove this line from it:' "$(ssh_include_line)"
	fi
}
