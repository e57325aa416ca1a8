# The link: one SSH master on the VM's serial port, which every session and forward shares.

use base/random settings/kinds runtime/markers vm/sandbox

LINK_BOOT_SECONDS=600

link_key_is_whole() {
	[[ -s $1.pub && $(ssh-keygen -y -P '' -f "$1" 2>/dev/null) == "$(<"$1.pub")" ]]
}

link_make_keys() {
	local key
	mkdir -p -- "$BOX_DATA/ssh"
	for key in "$BOX_DATA"/ssh/{client,host}_key; do
		if link_key_is_whole "$key"; then continue; fi
		if [[ -e $key || -e $key.pub ]]; then warn "$key or $key.pub was damaged or missing, so box '$BOX' gets a new key"; fi
		rm -f -- "$key" "$key.pub"
		ssh-keygen -q -t ed25519 -N '' -C "aibox-$BOX" -f "$key"
	done
}

link_has_keys() {
	[[ -s $BOX_DATA/ssh/client_key.pub && -s $BOX_DATA/ssh/host_key.pub ]]
}

# Everything it names is in the runtime folder, whose path needs no quoting.
link_write_config() {
	cp -- "$BOX_DATA/ssh/client_key" "$BOX_RUN/link.key"
	printf 'guest %s\n' "$(<"$BOX_DATA/ssh/host_key.pub")" >"$BOX_RUN/link.hosts"
	cat >"$BOX_RUN/link.conf" <<-END
		User agent
		ControlPath $BOX_RUN/master/control
		# With the master gone, a client must fail and not connect by itself.
		ProxyCommand false
		IdentityFile $BOX_RUN/link.key
		IdentitiesOnly yes
		IdentityAgent none
		UserKnownHostsFile $BOX_RUN/link.hosts
		GlobalKnownHostsFile /dev/null
		StrictHostKeyChecking yes
		UpdateHostKeys no
		BatchMode yes
		EscapeChar none
		# The cheapest to run under emulation; the port itself is private.
		KexAlgorithms curve25519-sha256
		Ciphers aes128-gcm@openssh.com
		# Nobody can watch the port, and from OpenSSH 9.5 this would delay each key and send false ones.
		IgnoreUnknown ObscureKeystrokeTiming
		ObscureKeystrokeTiming no
		# For an sshd that ends before its greeting.
		ConnectTimeout 60
		ServerAliveInterval 20
		ServerAliveCountMax 6
		SendEnv COLORTERM TERM_PROGRAM TERM_PROGRAM_VERSION NO_COLOR
	END
}

# link_sandbox_command PROGRAM: the master makes its sockets in "master", and finds the doors' in "doors".
# Neither folder holds anything else.
link_sandbox_command() {
	mkdir -p -- "$BOX_RUN"/{master,doors}
	# The helper's own path may hold anything, and ssh hands it to a shell.
	ln -sfn -- "$AIBOX_BIN/aibox-link" "$BOX_RUN/link.helper"
	sandbox_read
	if [[ $SANDBOX == off ]]; then
		SANDBOX_COMMAND=(env -i)
		return
	fi
	# ssh insists on an entry for its user, and cannot ask the host's name service.
	echo 'aibox:x:1000:1000::/nonexistent:/bin/sh' >"$BOX_RUN/link.passwd"
	sandbox_command ssh
	SANDBOX_COMMAND+=(--run "$1" --run /bin/sh --run "$BOX_RUN/link.helper" --read "$BOX_RUN/link.passwd" --at /etc/passwd
		--read "$BOX_RUN/link.conf" --read "$BOX_RUN/link.key" --read "$BOX_RUN/link.hosts"
		--connect "$BOX_RUN/link.sock" --listen "$BOX_RUN/master")
	if box_gets door-sockets; then SANDBOX_COMMAND+=(--connect "$BOX_RUN/doors"); fi
	SANDBOX_COMMAND+=(--)
}

# Sets LINK_MASTER to the master's command line.
# shellcheck disable=SC2034 # Read by the tunnel.
link_master_command() {
	local ssh
	sandbox_find_program ssh ssh
	link_sandbox_command "$ssh"
	LINK_MASTER=("${SANDBOX_COMMAND[@]}" "$ssh" -F "$BOX_RUN/link.conf" -M -N -o ProxyUseFdpass=yes
		-o "ProxyCommand=$BOX_RUN/link.helper ssh $BOX_RUN/link.sock $LINK_BOOT_SECONDS" guest)
}

link_is_up() {
	marker_is_set link.up && process_alive tunnel/master
}

# Sets LINK_SSH to the start of a client's command line; options, "guest" and the command follow.
link_client_command() {
	LINK_SSH=(ssh -F "$BOX_RUN/link.conf" -q)
}

# link_run SECONDS SCRIPT: a command of ours in the guest, which may never answer. Its output is hostile.
link_run() {
	link_client_command
	timeout --foreground "$1" "${LINK_SSH[@]}" guest "$2"
}

# link_run_as_root SECONDS COMMAND: as link_run, for one simple command. A locked guest has no sudo. Its root runs only
# what it finds in a folder that the host alone can write (services/guest/locked/serve-root).
link_run_as_root() {
	local request status=0
	if ! marker_is_set locked; then
		link_run "$1" "sudo $2"
		return
	fi
	request=$BOX_RUN/guest/root-requests/$(random_hex)
	cat >"$request.input" && printf '%s\n' "$2" >"$request" &&
		link_run "$1" "/aibox/services/guest/locked/ask-root host ${request##*/}" </dev/null || status=$?
	rm -f -- "$request"{,.input}
	return "$status"
}

# shell_words VARIABLE WORD...: the words as a script that passes each one on unchanged.
shell_words() {
	local shell_word shell_text=
	for shell_word in "${@:2}"; do shell_text+=" '${shell_word//\'/\'\\\'\'}'"; done
	printf -v "$1" '%s' "${shell_text# }"
}

link_stop_children() {
	local record
	marker_clear link.up
	for record in "$BOX_RUN"/tunnel/*.pid; do
		record=${record#"$BOX_RUN"/}
		process_stop "${record%.pid}"
	done
}
