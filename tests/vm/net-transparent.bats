#!/usr/bin/env bats
# Programs that ignore the proxy variables. Both hosts have the same servers; only one is allowed.
# shellcheck disable=SC2016 # The scripts are expanded in the guest.

load ../support/box
load ../support/namespace

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	echo 'a page' >page
	git init -q origin
	git -C origin commit -q --allow-empty -m 'a commit'
	ssh-keygen -q -t ed25519 -N '' -f key
	start python3 -m http.server 80 2>/dev/null
	start socat TCP4-LISTEN:5432,fork,reuseaddr 'SYSTEM:echo a greeting'
	start /usr/sbin/sshd -D -f /dev/null -h "$PWD/key" -o "AuthorizedKeysFile=$PWD/key.pub" -o StrictModes=no -o PidFile=none
	aibox config add allow allowed.example.org
	aibox config add allow allowed.example.org:22
	aibox config add allow allowed.example.org:5432
}

teardown_file() {
	end_started
	restore_box_settings
}

setup() {
	given_box
	cp "$BATS_FILE_TMPDIR/key" .
	echo "allowed.example.org $(<"$BATS_FILE_TMPDIR/key.pub")" >known
	cat >fetch.js <<-'END'
		for (const host of ['allowed', 'other'])
			fetch(`http://${host}.example.org/page`).then(async r => console.log(`fetch ${host}: ${r.status} ${await r.text()}`))
	END
	cat >greet.py <<-'END'
		import socket
		for host in 'allowed', 'other':
		    try:
		        print(f'socket {host}:', socket.create_connection((f'{host}.example.org', 5432), 60).recv(99).decode())
		    except ConnectionError as error:
		        print(f'socket {host}:', error.strerror)
	END
	cat >clients <<-END
		export GIT_SSH_COMMAND='ssh -F none -i key -l $USER -o UserKnownHostsFile=known -o KexAlgorithms=curve25519-sha256'
		node --input-type=commonjs <fetch.js
		python3 -IS greet.py
		for host in allowed other; do
			echo "ssh \$host: \$(\$GIT_SSH_COMMAND \$host.example.org echo a shell 2>&1 </dev/null)"
			echo "git \$host: \$(git ls-remote \$host.example.org:$BATS_FILE_TMPDIR/origin HEAD 2>&1)"
		done
	END
}

only_the_allowed_host_answers() {
	run -0 aibox exec "$@" sh -e clients

	contains "$output" 'fetch allowed: 200 a page'
	contains "$output" 'socket allowed: a greeting'
	contains "$output" 'ssh allowed: a shell'
	contains "$output" "git allowed: $(git -C "$BATS_FILE_TMPDIR/origin" rev-parse HEAD)"
	contains "$output" 'fetch other: 403'
	contains "$output" 'socket other: Connection reset by peer'
	contains "$(grep '^ssh other' <<<"$output")" 'net allow other.example.org:22'
	contains "$(grep '^git other' <<<"$output")" 'net allow other.example.org:22'
}

@test "fetch, a socket, ssh and git work from exec, and the guest's log explains a reset" {
	only_the_allowed_host_answers

	run -0 aibox exec journalctl -u aibox-net
	contains "$output" 'net allow other.example.org:5432'
}

@test "they work under sudo" {
	only_the_allowed_host_answers sudo
}

@test "they work in a unit" {
	only_the_allowed_host_answers sudo systemd-run --quiet --pipe --same-dir --uid=agent
}
