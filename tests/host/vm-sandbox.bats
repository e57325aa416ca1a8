#!/usr/bin/env bats
# shellcheck disable=SC2317 # Checks are called through each_abi.
# What QEMU and the SSH master can do, tried by a probe that their real launchers start in their place.

load ../support/image
load ../support/namespace

setup_file() {
	export PROBE=$BATS_FILE_TMPDIR/opt/bin/qemu-system-x86_64
	mkdir -p "${PROBE%/*}"
	cc -D_GNU_SOURCE -o "$PROBE" "$AIBOX_ROOT/tests/support/sandbox_probe.c"
}

setup() {
	given_home
	given_empty_image
	given_box_config default
	DATA=$HOME/.local/share/aibox/boxes/default
	mkdir -p "$DATA"
	touch "$DATA/state.qcow2"
	RUN=$(in_library 'box/boot vm/disk-layers' 'config_load; boot_check; disk_add_layer "$(disk_query .active)" 4G; boot_prepare; echo "$BOX_RUN"')
	ACTIVE=$DATA/layers/$(jq -r .active "$DATA/disk.json").qcow2
	OLDER=$DATA/layers/$(jq -r '.layers[.active].parent' "$DATA/disk.json").qcow2
	mkdir -p "$RUN"/{fs,doors,master,v/libvirt/qemu/lib}
	mkfifo "$RUN/console"
	for socket in fs/sock link.sock doors/proxy.sock v/libvirt/libvirt-sock; do
		start socat "UNIX-LISTEN:$RUN/$socket,fork" OPEN:/dev/null
		eventually 10 test -S "$RUN/$socket"
	done
	echo secret >canary
}

teardown() {
	end_started
	remove_home
}

given_server() {
	start socat -d -d TCP4-LISTEN:0,bind=127.0.0.1,fork OPEN:/dev/null 2>server.log
	eventually 10 grep -q listening server.log
	SERVER=$! PORT=$(sed -n '1s/.*://p' server.log)
}

as_qemu() {
	AIBOX_RUN=$RUN PATH=${PROBE%/*}:$PATH "$AIBOX_ROOT/services/host/qemu" "$@"
}

as_master() {
	in_library vm/link 'link_sandbox_command "$PROBE"; exec "${SANDBOX_COMMAND[@]}" "$PROBE" "$@"' "$@"
}

# outcome_is done|refused LAUNCHER {DEED OBJECT}...
outcome_is() {
	equals "$("${@:2}" 2>>errors)" "$(printf "$1 %s %s\n" "${@:3}")"
}

# The ABIs with a difference: none, files only, TCP too, and this kernel's.
each_abi() {
	for ABI in 0 1 4 "$("$AIBOX_ROOT/build/bin/aibox-sandbox" abi)"; do
		echo "$ABI" | tee "$RUN/sandbox"
		"$@"
	done
}

@test "QEMU writes its two disks and the console, reads what it boots from, and has nothing else, with any Landlock or none" {
	given_server
	local outside=(see "$HOME/canary" read "$DATA/ssh/client_key" write "$DATA/disk.json" write "$RUN/qemu.files" read "$RUN/host-env"
		write "$OLDER" write "$IMAGE/disk.qcow2" write "$DATA/boot/vmlinuz" create "$DATA/layers/new.qcow2" create "$RUN/qemu.pid"
		create "$RUN/v/libvirt/qemu/lib/new" create /tmp/aibox-probe-$$ chmod "$ACTIVE" see /proc/self see "$AIBOX_ROOT/aibox" see /bin/sh
		connect "$RUN/doors/proxy.sock" connect "$RUN/v/libvirt/libvirt-sock" tcp "$PORT" udp "$PORT" signal "$SERVER"
		variable HOME unshare - ioctl /dev/urandom)
	check() {
		outcome_is 'done' as_qemu write "$ACTIVE" write "$DATA/state.qcow2" write "$RUN/console" read "$OLDER" read "$IMAGE/disk.qcow2" \
			read "$DATA/boot/vmlinuz" read /usr/share/seabios/bios-256k.bin connect "$RUN/fs/sock" signal 0 kvm-ioctl /dev/null
		outcome_is refused as_qemu "${outside[@]}"
	}
	each_abi check
	equals "$(grep -c 'no Landlock' errors)" 2
	outcome_is 'done' "$PROBE" "${outside[@]}"
	rm /tmp/aibox-probe-$$
}

@test "a locked box's QEMU cannot write any layer of its system disk" {
	in_library box/boot 'config_load; kind_lock "$BOX_DATA"; marker_set locked; domain_write emulation'
	outcome_is 'done' as_qemu read "$ACTIVE" write "$DATA/state.qcow2"
	outcome_is refused as_qemu write "$ACTIVE" write "$OLDER" create "$DATA/layers/new.qcow2"
}

@test "the master has its key, the doors and a folder for its sockets, and listens but does not dial" {
	given_server
	local outside=(see "$HOME/canary" read "$RUN/host-env" read "$DATA/ssh/host_key" see "$ACTIVE" write "$RUN/link.conf"
		create "$RUN/qemu.pid" create "$RUN/doors/file" bind "$RUN/doors/new.sock" symlink "$RUN/master/link"
		connect "$RUN/v/libvirt/libvirt-sock" connect "$RUN/fs/sock" udp "$PORT" fast-open "$PORT" signal "$SERVER" variable HOME
		kvm-ioctl /dev/null remove "$RUN/doors/proxy.sock")
	check() {
		outcome_is 'done' as_master read "$RUN/link.key" connect "$RUN/link.sock" connect "$RUN/doors/proxy.sock" \
			bind "$RUN/master/control" remove "$RUN/master/control" listen 0
		outcome_is refused as_master "${outside[@]}"
		((ABI < 4)) || outcome_is refused as_master tcp "$PORT" create "$RUN/master/file"
	}
	each_abi check
	: >"$DATA/sealed"
	outcome_is refused as_master connect "$RUN/doors/proxy.sock"
	outcome_is 'done' "$PROBE" tcp "$PORT" "${outside[@]}"
}

# steps_on COUNT: lets the probe past a "wait", and waits for that many lines in all.
steps_on() {
	echo >&"$STEP"
	has_said() { (($(wc -l <said) >= $1)); }
	eventually 10 has_said "$1"
}

@test "a layer is writable only between its opening and its closing, and one that is kept open is reported" {
	local new=$DATA/layers/new.qcow2 both
	both=(wait - write "$ACTIVE" write "$new")
	mkfifo step
	exec {STEP}<>step
	as_qemu see / "${both[@]}" "${both[@]}" "${both[@]}" wait - hold "$new" wait - <step >said 3>&- {STEP}>&- &
	eventually 10 test -s said
	in_library vm/state vm_record
	touch "$new"
	steps_on 4
	in_library vm/qemu-access 'sandbox_open_layers "$1"' "$new"
	steps_on 7
	run -0 in_library vm/qemu-access 'sandbox_close_layers "$1"' "$new"
	equals "$output" ''
	steps_on 10
	equals "$(awk '$2 == "write" { print $1 }' said | xargs)" 'done refused done done refused done'

	steps_on 12
	run -0 in_library vm/qemu-access 'sandbox_close_layers "$1"' "$ACTIVE"
	contains "$output" 'can still write an older layer'
	steps_on 13
}

@test "what is mounted below a read-only folder is read-only too" {
	mkdir "$DATA/boot/inner"
	echo 0 >"$RUN/sandbox"
	run -0 unshare --map-root-user --mount env "AIBOX_RUN=$RUN" "PATH=${PROBE%/*}:$PATH" sh -ec \
		'mount -t tmpfs inner "$1"; touch "$1/file"; exec "$AIBOX_ROOT/services/host/qemu" read "$1/file" write "$1/file"' sh "$DATA/boot/inner"
	contains "$output" 'done read'
	contains "$output" 'refused write'
}

@test "the launcher runs QEMU bare only for libvirt's probe or when told to, and never for a box that is stopping" {
	RUN='' run -1 as_qemu read "$HOME/canary"
	contains "$output" 'aibox start'
	run -0 "$AIBOX_ROOT/services/host/qemu" -machine none,accel=tcg -version
	contains "$output" 'QEMU emulator version'

	echo off >"$RUN/sandbox"
	outcome_is 'done' as_qemu read "$HOME/canary"
	outcome_is 'done' as_master read "$HOME/canary"
	rm "$RUN/sandbox"
	outcome_is refused as_qemu read "$HOME/canary"
	rm "$DATA/state.qcow2"
	run -1 as_qemu see /
	contains "$output" "cannot open $DATA/state.qcow2"
	: >"$RUN/stopping"
	run -1 as_qemu see /
	equals "$output" ''
}

@test "status and start say when the sandbox is off or lacks Landlock" {
	equals "$(aibox status --json | jq .sandbox)" null
	in_library base/process "process_record qemu ${STARTED[0]}"
	aibox status --json | jq -e '.sandbox.enabled and .sandbox.landlock_abi > 0'
	aibox status | grep -x 'Sandbox *on'
	run -1 aibox start --no-sandbox
	contains "$output" 'aibox restart --no-sandbox'

	run -0 in_library vm/sandbox 'AIBOX_TEST_LANDLOCK_ABI=0 sandbox_choose; sandbox_warn'
	contains "$output" 'without Landlock'
	equals "$(aibox status --json | jq -c .sandbox)" '{"enabled":true,"landlock_abi":0}'
	contains "$(aibox status)" 'without Landlock'

	run -0 in_library vm/sandbox 'SANDBOX_WANTED=false; sandbox_choose; sandbox_warn'
	contains "$output" OFF
	equals "$(aibox status --json | jq -c .sandbox)" '{"enabled":false,"landlock_abi":0}'
	contains "$(aibox status)" OFF
}

@test "what libvirt knows of QEMU is forgotten when QEMU is replaced, and only then" {
	local known=$HOME/.local/state/aibox/libvirt/qemu/cache/capabilities/known.xml
	mkdir -p bin "${known%/*}"
	cp "$PROBE" bin
	check() { in_library vm/libvirt 'PATH=$HOME/bin:$PATH virt_forget_other_qemu'; }
	check
	touch "$known"
	check
	[[ -e $known ]]
	cp "$PROBE" upgraded
	mv upgraded bin/qemu-system-x86_64
	check
	[[ ! -e $known ]]
}

@test "a master that is still waiting for the guest ends with its parent, and so does its handshake" {
	start socat -u "UNIX-LISTEN:$RUN/link.sock,unlink-early" CREATE:heard
	local port=$!
	listening() { ss -Hxlp | grep -q "pid=$port,"; }
	eventually 10 listening
	in_library vm/link 'link_master_command; setpriv --pdeathsig TERM "${LINK_MASTER[@]}" & echo $$ >parent; wait' 3>&- &
	eventually 20 grep -qs AIBOX heard
	run -0 pgrep -cf "$RUN/link.helper"
	kill -9 "$(<parent)"
	none_left() { ! pgrep -f "$RUN/link.helper"; }
	eventually 20 none_left
}
