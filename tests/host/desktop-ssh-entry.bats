#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; some quoted code is for another shell.

load ../support/link

setup() {
	given_host
	mkdir -m 700 .ssh
	# ssh would read the login's own home.
	SSH_CONFIG=(-F "$HOME/.ssh/config")
}

teardown() { remove_host; }

# A stand-in for the host's VS Code, which notes how it was called.
given_vscode() {
	mkdir bin
	cat >bin/code <<-'END'
		#!/bin/sh
		case $1 in
		--list-extensions) cat ~/extensions ;;
		--install-extension) echo "$2" >~/extensions ;;
		*) echo "$*" >~/opened ;;
		esac
	END
	chmod +x bin/code
	PATH=$HOME/bin:$PATH
}

given_shared_project() {
	mkdir -p "share/a b#é"
	given_linked_box default "share: $HOME/share" "$@"
	in_library share/mounts 'config_load; mounts_load; mounts_save'
}

@test "ssh, scp, rsync and the forwards of Remote-SSH work through the entry, whatever its path holds" {
	export XDG_DATA_HOME="$HOME/dé ta'\"%h[*]\\x"
	given_linked_box default
	given_guest_server 3000 hello
	guest 'socat UNIX-LISTEN:/tmp/server "SYSTEM:echo socket" </dev/null >/dev/null 2>&1 &'
	printf 'Host *\n  User me\n  ForwardAgent yes\n  ProxyCommand false\n' >.ssh/config
	aibox ssh-config --install --yes
	# The entry must work in an environment that lacks it.
	HOST+=(env -u XDG_DATA_HOME)

	equals "$(host ssh "${SSH_CONFIG[@]}" -T aibox-default bash <<<'echo "$USER ${SSH_AUTH_SOCK-none}"')" 'agent none'
	head -c 1M /dev/urandom >file
	host scp "${SSH_CONFIG[@]}" file aibox-default:copy
	host rsync -e "ssh ${SSH_CONFIG[*]}" aibox-default:copy back
	cmp file back

	start "${HOST[@]}" ssh "${SSH_CONFIG[@]}" -N -D 1080 -L 1081:/tmp/server aibox-default
	eventually 10 host_listens 127.0.0.1:1080
	equals "$(host curl -sS --http0.9 --max-time 1 --socks5 127.0.0.1:1080 http://127.0.0.1:3000 2>/dev/null | head -n 1)" hello
	greets 1081 socket
}

@test "the Include line is asked for, added once for all boxes, and removed without a trace" {
	given_box_config default
	given_guest second
	printf 'User me\n\nHost work\n  Port 2222\n' | tee before >.ssh/config
	chmod 640 .ssh/config

	run -1 aibox ssh-config --install
	contains "$output" 'add this as its first line'
	cmp before .ssh/config

	aibox ssh-config --install --yes
	aibox ssh-config --install
	aibox -b second tunnel start
	equals "$(grep -c ^Include .ssh/config) $(stat -c %a .ssh/config)" '1 640'
	equals "$(ssh "${SSH_CONFIG[@]}" -TG work | grep -E '^(user|port) ')" $'user me\nport 2222'
	contains "$(ssh "${SSH_CONFIG[@]}" -TG aibox-second)" 'user agent'

	aibox ssh-config --uninstall
	cmp before .ssh/config
}

@test "a config that is a link is left alone, and the printed line works" {
	given_box_config default
	echo 'Host work' >managed
	ln -s ../managed .ssh/config
	run -1 aibox ssh-config --install --yes
	contains "$output" 'is a link or read-only'
	[[ -L .ssh/config && $(<managed) == 'Host work' ]]

	printf '%s\nHost work\n' "${lines[-1]}" >managed
	aibox ssh-config --install
}

@test "a 'Host *' block that gives the guest anything is refused, also when it is added later" {
	given_linked_box default
	aibox ssh-config --install --yes
	local include setting
	include=$(<.ssh/config)
	for setting in 'RemoteForward /tmp/gpg /tmp/mine' 'LocalForward 5432 db:5432' 'SendEnv GITHUB_TOKEN'; do
		printf '%s\nHost *\n  %s\n' "$include" "$setting" >.ssh/config
		run -1 aibox ssh-config
		contains "${output,,}" "$(tr '[:upper:]' '[:lower:]' <<<"${setting%% *}")"
		contains "$output" 'Host * !aibox-*'
	done
	printf 'Host *\n  ForwardAgent yes\nMatch all\n%s\n' "$include" >.ssh/config
	run -255 host ssh "${SSH_CONFIG[@]}" aibox-default true
	contains "$output" 'forwardagent yes'

	sed -i 's/^Host \*$/Host * !aibox-*/' .ssh/config
	host ssh "${SSH_CONFIG[@]}" aibox-default true
}

@test "ssh to a box that is off says how to start it" {
	given_box_config default
	aibox ssh-config >.ssh/config
	run -255 host ssh "${SSH_CONFIG[@]}" aibox-default true
	contains "$output" 'start it: aibox -b default start'
}

@test "vscode warns once, then opens the folder over Remote-SSH with its hosts allowed" {
	given_vscode
	given_shared_project

	run -1 aibox vscode share
	contains "$output" 'Remote-SSH trusts the remote end'
	contains "$output" 'vscode --browser'
	[[ ! -e opened && ! -e .ssh/config ]]

	aibox vscode 'share/a b#é' --yes
	equals "$(<opened)" "--folder-uri vscode-remote://ssh-remote+aibox-default$HOME/share/a%20b%23%C3%A9"
	equals "$(<extensions)" ms-vscode-remote.remote-ssh
	contains "$(<"$BOX_RUN/proxy/policy")" update.code.visualstudio.com

	run -0 aibox vscode box:/etc
	equals "$output" ''
	contains "$(<opened)" aibox-default/etc
	run -1 aibox vscode bin
	contains "$output" "$HOME/bin is not shared"
}

@test "vscode --browser hands the browser a ticket for that folder, and not the password" {
	given_shared_project 'harnesses: [vscode-server]'
	printf '#!/bin/sh\necho "$1" >~/opened\n' >browser
	chmod +x browser

	BROWSER=$HOME/browser run -0 --separate-stderr aibox vscode --browser 'share/a b#é'
	[[ $output =~ ^http://127.0.0.1:8443/.aibox/ticket/([0-9a-f]{32})/\?folder=$HOME/share/a%20b%23%C3%A9$ ]]
	[[ -f $BATS_TEST_TMPDIR/default-home/.cache/aibox/tickets/vscode-server.${BASH_REMATCH[1]} ]]
	eventually 5 grep -qsxF "$output" opened
	lacks "$output" "$(aibox service password vscode-server)"
}

@test "setup offers the extension once, and only where VS Code is" {
	PATH=/usr/bin:/bin in_library desktop/vscode.step 'caller_find_program() { false; }; vscode_step_done'
	given_vscode
	run -1 in_library desktop/vscode.step vscode_step_done
	in_library desktop/vscode.step 'ASSUME_YES=true; vscode_step_run; vscode_step_done'
	equals "$(<extensions)" ms-vscode-remote.remote-ssh
}
