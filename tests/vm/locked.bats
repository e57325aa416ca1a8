#!/usr/bin/env bats
# Locked workspaces and tasks, made from a project whose disk has several ways to root. Only one VM runs at a time.
# shellcheck disable=SC2154,SC2016,SC2034 # bats sets stderr; lines_with reads REPORT; the scripts are for the guest.

# bats file_tags=slow

load ../support/box
load ../support/doctor
load ../support/task

# What a user's own set-up may leave, and what would let an agent become root in an ordinary box.
WAYS_TO_ROOT='
	install -m 4755 /usr/bin/id /usr/local/bin/setuid-id
	groupadd -f docker && usermod -aG docker agent
	install -d -o agent /usr/local/share/open
	install -o agent -m 755 /dev/stdin /home/agent/hook <<<"#!/bin/sh
exec sleep infinity"
	printf "%s\n" [Service] ExecStart=/home/agent/hook [Install] WantedBy=multi-user.target >/etc/systemd/system/hook.service
	systemctl enable --now hook.service
	install -D -o agent /usr/lib/x86_64-linux-gnu/libz.so.1 /home/agent/lib/libz.so.1
	echo /home/agent/lib >/etc/ld.so.conf.d/00-home.conf && ldconfig
	echo "kernel.core_pattern=|/home/agent/hook" >/etc/sysctl.d/hook.conf'

setup_file() {
	given_model anthropic
	given_running_box
	aibox snapshot create before-locked --disk-only
	export REPOSITORY=$SHARE/locked
	git init -q "$REPOSITORY"
	cd "$REPOSITORY" || return
	commit_file tracked first
	echo one >"$HOME/.lockedrc"
	aibox config add dotfiles "$HOME/.lockedrc"
	aibox config set mounts "[{host: $READ_ONLY, guest: /home/agent/nested/reference}]"
	in_box 'mkdir -p node_modules/dep ~/.cargo/bin; echo dep >node_modules/dep/file; echo tool >~/.cargo/bin/tool'
	as_box_root "$WAYS_TO_ROOT"
}

teardown_file() {
	cd "$REPOSITORY" || return
	aibox workspace remove safe --yes || true
	remove_model
	aibox -b default shutdown
	restore_box_settings
	aibox -b default snapshot revert before-locked --disk-only --yes
	rm -f "$HOME/.lockedrc"
}

setup() {
	cd "$REPOSITORY" || return
}

given_locked_workspace() {
	aibox -b default shutdown
	aibox -w safe status &>/dev/null || aibox workspace create safe --locked 3>&-
	aibox -w safe status --check || aibox -w safe start 3>&-
}

in_locked() {
	aibox -w safe exec bash -ec "$1" bash "${@:2}"
}

layer_sums() {
	cksum "$HOME"/.local/share/aibox/boxes/ws-*/layers/*
}

@test "an ordinary box fails each check of a locked one" {
	equals "$(in_box 'setuid-id -u; ldd /usr/sbin/sshd | grep -c /home/agent/lib')" $'0\n1'

	examine 1 locked

	equals "$(lines_with failed)" 'system-disk writable no-root kernel'
	line_says system-disk failed 'open for writing' --locked
	line_says writable failed 'more than the home'
	line_says no-root failed sudo setuid groups 'system bus' services
	line_says kernel failed 'module loading, bpf(), kprobes, ftrace, kexec, perf, /dev/mem, user namespaces'
	equals "$(aibox status --json | jq .locked)" false
}

@test "a locked workspace passes doctor, and says what it is" {
	given_locked_workspace

	run -0 aibox -w safe doctor --json share network masking processes locked

	REPORT=$output
	contains "$(lines_with held)" 'canary read-only'
	contains "$(lines_with held)" 'card loopback'
	contains "$(lines_with held)" 'system-disk writable no-root kernel'
	equals "$(aibox -w safe status --json | jq .locked)" true
	lacks "$(aibox -w safe logs console -n 1000)" Oops
	in_locked 'pgrep -u root -f ^/run/aibox/bin/aibox-guest-trim'
	run -0 in_locked 'cat /aibox/settings/note.md'
	contains "$output" 'This box is locked'
	lacks "$output" 'with sudo,'
}

@test "no way to root that the project's disk has is open, and the network still works" {
	given_locked_workspace

	run -1 in_locked 'sudo true'
	contains "$output" 'this aibox is locked'
	equals "$(in_locked 'setuid-id -u; id -nG')" $'1000\nagent systemd-journal'
	lacks "$(in_locked 'cat /proc/sys/kernel/core_pattern')" hook
	run -1 in_locked 'pgrep -u root -x sleep'
	lacks "$(in_locked 'ldd /usr/sbin/sshd')" /home/agent
	run -1 in_locked 'touch /usr/local/share/open/file'
	contains "$output" 'Read-only file system'
	run -2 in_locked 'ls /var/lib/aibox/state'
	for request in "host $(printf %032d 0)" 'host ../init' 'web ../../x' 'id'; do
		run -1 in_locked '/aibox/services/guest/locked/ask-root $1' "$request"
		contains "$output" 'root does not do that'
	done
	equals "$(in_locked 'curl -so /dev/null -w "%{http_code}" --noproxy "*" http://other.example.org/; grep -c zram /proc/swaps')" 4031
}

@test "the host still sets the clock and reaches the second sshd, and refuses what needs an install" {
	local box
	given_locked_workspace
	box=$(aibox -w safe status --json | jq -r .box)

	AIBOX_BOX=$box in_library vm/link 'link_run_as_root 60 "date --set=2001-01-01" </dev/null'
	equals "$(in_locked 'date +%Y')" 2001
	AIBOX_BOX=$box in_library vm/clock clock_set
	equals "$(in_locked 'date +%Y')" "$(date +%Y)"
	run -0 --separate-stderr ssh -F /dev/null -tt -o "ProxyCommand=$AIBOX_ROOT/services/host/ssh-proxy $box" -o StrictHostKeyChecking=no \
		-o UserKnownHostsFile=/dev/null -i "$HOME/.local/share/aibox/boxes/$box/ssh/client_key" agent@guest 'tty && id -u' </dev/null
	[[ $output == /dev/pts/*1000* ]]

	run -1 aibox -w safe snapshot create
	contains "$output" "box '$box' is locked"
	aibox -w safe setup claude
	if [[ $AIBOX_TEST_HARNESSES != *opencode* ]]; then
		run -1 aibox -w safe setup opencode
		contains "$output" 'is locked, so opencode cannot be installed'
	else
		in_locked '/aibox/services/guest/web-login/start opencode'
		aibox -w safe service restart opencode
		eventually 400 in_locked 'curl -s --max-time 60 -o /dev/null http://127.0.0.1:4096/'
		contains "$(aibox -w safe service logs opencode)" 'Stopped aibox-web@opencode'
	fi
	aibox -w safe config add packages cowsay
	run -0 aibox -w safe start
	contains "$output" 'goes without the package cowsay'
	aibox -w safe config unset packages
	run -0 aibox -w safe start
	lacks "$output" 'goes without'
}

@test "a walk over more shared files than the daemon has descriptors finds them all, with no kprobe to count them" {
	local daemon child limit trimmer
	given_locked_workspace
	AIBOX_BOX=$(aibox -w safe status --json | jq -r .box)
	export AIBOX_BOX
	mkdir "$READ_ONLY/many"
	(cd "$READ_ONLY/many" && mkdir -- {1..70} && printf '%s\n' {1..70}/{1..100} | xargs touch)
	daemon=$(box_pid virtiofsd)
	while child=$(pgrep -P "$daemon"); do daemon=$child; done
	limit=$(prlimit --pid "$daemon" --nofile --output SOFT --noheadings)
	in_library vm/link 'link_run_as_root 300 "nice -n -15 /run/aibox/bin/aibox-guest-trim 3000" </dev/null' 3>&- &
	trimmer=$!
	eventually 60 in_box 'pgrep -f "^/run/aibox/bin/aibox-guest-trim 3000"'
	prlimit --pid "$daemon" --nofile=3000:

	run in_box 'find ~/nested/reference/many -type f -size 0 | wc -l'

	prlimit --pid "$daemon" "--nofile=${limit// /}:"
	in_library vm/link 'link_run_as_root 60 "kill $1" </dev/null' "$(in_box 'pgrep -f "^/run/aibox/bin/aibox-guest-trim 3000"')"
	wait "$trimmer" || true
	rm -r "$READ_ONLY/many"
	equals "$output" 7000
}

@test "the home and the clone last, the system disk stays as it was, and a planted link leads root nowhere" {
	local before
	given_locked_workspace
	before=$(layer_sums)
	equals "$(in_locked 'pwd; cat ~/.cargo/bin/tool node_modules/dep/file ~/.lockedrc ~/nested/reference/file')" "$REPOSITORY"$'\ntool\ndep\none\nreference'
	in_locked 'python3 -c "import os; os.rename(\"node_modules/dep\", \"node_modules/moved\")"
		echo work >new; echo more >>~/.cargo/bin/tool; echo kept >/var/tmp/kept; echo lost >/tmp/lost
		mv ~/nested ~/away; mkdir ~/nested; ln -s /etc ~/nested/reference'
	echo two >"$HOME/.lockedrc"
	aibox -w safe config set disk 50G

	run -0 aibox -w safe restart --yes 3>&-

	lacks "$output" 'power was cut'
	equals "$(in_locked 'cat new node_modules/moved/file ~/.cargo/bin/tool /var/tmp/kept ~/.lockedrc' | xargs)" 'work dep tool more kept two'
	in_locked 'test ! -e /tmp/lost; test ! -e /etc/file; test -e /etc/passwd'
	contains "$(aibox -w safe logs console)" '/home/agent/nested/reference is not mounted'
	(($(in_locked 'df -BG --output=size . | tr -dc 0-9') >= 48))
	equals "$(layer_sums)" "$before"
	aibox workspace fetch safe
	equals "$(git show aibox/safe:new)" work
}

@test "Claude Code completes a locked task on a clean image, which stays locked when it is continued and taken over" {
	aibox -b default shutdown
	aibox -w safe shutdown || true

	run -0 --separate-stderr aibox task --locked --clean 'RUN: { sudo -n true; touch /etc/x; cat ~/.lockedrc; } >seen 2>&1; echo home >~/mark'
	local id=${output##*/}
	run -0 --separate-stderr aibox tasks continue "$id" 'RUN: cat ~/mark /run/aibox/locked >again; /usr/bin/sudo -n id -u >>again || echo refused >>again'

	run -0 --separate-stderr aibox tasks fetch "$id"
	contains "$(git show "$output:seen")" 'this aibox is locked'
	contains "$(git show "$output:seen")" 'Read-only file system'
	contains "$(git show "$output:seen")" "$(<"$HOME/.lockedrc")"
	[[ $(git show "$output:again") == home$'\n'*refused ]]

	aibox workspace create "task-$id"
	equals "$(aibox -w "task-$id" exec cat /home/agent/mark 3>&-)" home
	aibox -w "task-$id" doctor locked
	aibox workspace remove "task-$id" --yes
	aibox tasks clean "$id" --yes
}
