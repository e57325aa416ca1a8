# shellcheck shell=bash
# A second machine for tasks with stand-in guests: another home, behind a real sshd on loopback. ssh knows it as "far".
# shellcheck disable=SC2030,SC2031 # on_far has a home of its own.

source "${BASH_SOURCE[0]%/*}/task.bash"

# on_far COMMAND...: as its owner would.
on_far() (
	export HOME=$FAR XDG_RUNTIME_DIR=$FAR_RUNTIME
	cd && "$@"
)

# Gives the present home what setup would leave there, with a key.
given_machine_set_up() {
	given_empty_image debian-13-20260101-000000
	given_box_config default 'memory: 512M' "$@"
	in_library keys/store 'secret_save anthropic key sk-of-the-machine'
	mkdir -p ~/.local/bin
	ln -sf "$AIBOX_ROOT/aibox" ~/.local/bin/
	# The stand-in guest has no settings of aibox's.
	printf '%s\n' '[user]' 'name = Guest' 'email = guest@example.org' >~/.gitconfig
}

# For setup, after given_project. ssh does not go by HOME, so the user has one that names its settings.
given_far_machine() {
	FAR=$BATS_TEST_TMPDIR/far FAR_RUNTIME=$(mktemp -d /tmp/ab.XXXXXX) FAR_JOBS=$BATS_TEST_TMPDIR/far/.local/share/aibox/jobs
	export FAR_JOBS
	mkdir -p "$FAR" ~/.ssh ~/bin
	on_far given_machine_set_up
	echo 'echo "Welcome to far"' >"$FAR/.bashrc"
	ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key
	ssh-keygen -q -t ed25519 -N '' -f "$FAR/host_key"
	FAR_ADDRESS=127.$((RANDOM % 250 + 1)).$((RANDOM % 250 + 1)).2
	printf '%s\n' "ListenAddress $FAR_ADDRESS:2222" "HostKey $FAR/host_key" "AuthorizedKeysFile $HOME/.ssh/key.pub" 'StrictModes no' 'PidFile none' \
		"SetEnv HOME=$FAR XDG_RUNTIME_DIR=$FAR_RUNTIME" >"$FAR/sshd_config"
	printf '%s\n' 'Host far' "HostName $FAR_ADDRESS" 'Port 2222' "IdentityFile $HOME/.ssh/key" "UserKnownHostsFile $HOME/.ssh/known" \
		'StrictHostKeyChecking accept-new' 'LogLevel error' 'ForwardAgent yes' 'Host *' 'ProxyCommand none' >~/.ssh/config
	printf '%s\n' '#!/bin/sh' "exec /usr/bin/ssh -F $HOME/.ssh/config \"\$@\"" >~/bin/ssh
	chmod +x ~/bin/ssh
	PATH=$HOME/bin:$PATH
	far_connect
}

far_listen() {
	/usr/sbin/sshd -D -f "$FAR/sshd_config" -E "$FAR/sshd.log" 3>&- &
	FAR_SSHD=$!
}

far_connect() {
	far_listen
	eventually 10 ssh far true >/dev/null 2>&1
}

# As when the user's computer sleeps, or loses its network.
far_disconnect() {
	local master
	kill "$FAR_SSHD" 2>/dev/null || true
	wait "$FAR_SSHD" || true
	for master in "$XDG_RUNTIME_DIR"/aibox/ssh-*; do ssh -S "$master" -O exit far 2>/dev/null || true; done
}

# The pid of the process that follows the only job.
watcher_pid() {
	cut -d ' ' -f 1 "$HOME"/.local/share/aibox/sent/*/watcher.pid
}

remove_far_machine() {
	local record
	for record in "$HOME"/.local/share/aibox/sent/*; do in_library base/process 'process_stop "$1/watcher"' "$record"; done
	for record in "$FAR_JOBS"/*; do [[ ! -d $record ]] || on_far aibox job remove "$record"; done
	far_disconnect
	rm -rf "$FAR_RUNTIME"
}

# Prints a prompt that hands the settings of its own box back, as the file "settings".
print_settings_prompt() {
	printf '%s\n' "HOME=\${HOME%/.local/share/*} $AIBOX_ROOT/aibox -b job-\$AIBOX_TASK config show --json >settings"
}
