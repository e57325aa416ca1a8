# Starting an MCP server of the host, as the setting "mcp" describes it. All need config_load.

use settings/read share/own-program share/user-env keys/store

MCP_KEY_SPACING_SECONDS=10
MCP_ADVICE='a server runs with your rights, so keep it and all that it is given outside every share'

# mcp_refuse_arguments WORD...: aibox cannot tell a script or a settings file from data, so no word may lead into a share.
# The server starts in "/", so a relative path counts from there.
mcp_refuse_arguments() {
	local word text pieces path folders
	own_program_writable_folders folders
	for word; do
		# As a shell or a list of options might read it.
		text=${word//[\"\'\{\}]/}
		text=${text//'$HOME'/$HOME}
		text=${text//'~'/$HOME}
		text=${text//[;&|,:=()<>\`]/ }
		read -ra pieces <<<"$text"
		for path in "$word" "$text" "${word#*=}" "${word#-?}" "${pieces[@]}"; do
			while [[ $path == /* ]]; do path=${path#/}; done
			if leads_into_share "/$path" "${folders[@]}"; then
				die "'$word' leads into a folder that a box can write" "$MCP_ADVICE"
			fi
		done
	done
}

# mcp_find_program VARIABLE PROGRAM [ARGUMENT...]: dies unless that command may be run. Needs USER_ENV, whose PATH has
# no share on it.
mcp_find_program() {
	local found
	found=$(PATH=${USER_ENV[PATH]} type -P -- "$2") || found=
	[[ $found == /* ]] || die "there is no program '$2' on your PATH, outside the shares" 'give its full path, and each argument as a word of its own'
	own_program_refuse_reach "$found" "the program $found" "$MCP_ADVICE"
	own_program_refuse_interpreter "$found" "$found" "$MCP_ADVICE"
	mcp_refuse_arguments "${@:3}"
	printf -v "$1" '%s' "$found"
}

# mcp_load_token NAME: sets SECRET.
mcp_load_token() {
	local stamp=$STATE_DIR/locks/key-$1.ran
	secret_load "$1" || die "no key is set for $1" "set it: aibox key set $1"
	[[ $SECRET_KIND == command ]] || return 0
	use keys/command
	# Each session runs the command, and a guest can open them without end. That must not flood the user with prompts.
	lock "key-$1" "the command for the key $1"
	if [[ -f $stamp ]] && ((EPOCHSECONDS - $(stat -c %Y -- "$stamp") < MCP_KEY_SPACING_SECONDS)); then pause "$MCP_KEY_SPACING_SECONDS"; fi
	touch -- "$stamp"
	key_command_run "$SECRET" 2>/dev/null || die "the command for the $1 key failed" "see why by setting it again: aibox key set $1 --command COMMAND"
	unlock "key-$1"
}

# The token reaches the helper through a pipe, and so is in no file and no process's arguments.
mcp_become_remote() {
	local url=${CONFIG[mcp.$1.url]} key=${CONFIG[mcp.$1.key]-} SECRET=''
	use keys/broker-settings
	[[ ${CONFIG[network]} != none ]] || die "the network of box '$BOX' is set to none"
	[[ -z $key ]] || mcp_load_token "$key"
	exec -c "$AIBOX_BIN/aibox-broker" mcp <(printf '%s\0' "mcp.url=$url" "mcp.token=$SECRET" && broker_print_route mcp "$url" && broker_print_ending)
}

# mcp_server_become NAME: checked at each start, since shares and links change.
mcp_server_become() {
	local words program
	[[ -n ${CONFIG[mcp.$1.approve]-} ]] || die "box '$BOX' has no MCP server '$1'"
	[[ -z ${CONFIG[mcp.$1.url]-} ]] || mcp_become_remote "$1"
	config_list words "mcp.$1.command"
	host_env_load_user_env
	mcp_find_program program "${words[@]}"
	user_env_become "$program" "${words[@]:1}"
}
