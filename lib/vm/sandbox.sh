# shellcheck shell=bash
# The sandboxes of QEMU and the SSH master, the two large programs that parse a guest's bytes.
# helpers/sandbox makes them. BOX_RUN/sandbox holds the Landlock ABI that they enforce, or "off".

# Only --no-sandbox changes it, for one start. There is no setting, so it cannot be left off by mistake.
SANDBOX_WANTED=true

# Sets SANDBOX to what the box was started with, or to nothing.
sandbox_read() {
	SANDBOX=
	[[ ! -f $BOX_RUN/sandbox ]] || read -r SANDBOX <"$BOX_RUN/sandbox" || true
}

sandbox_choose() {
	if $SANDBOX_WANTED; then helper sandbox abi; else echo off; fi >"$BOX_RUN/sandbox"
}

sandbox_describe() {
	case $SANDBOX in
	off) echo "OFF, so QEMU and ssh have all your rights; turn it on: $(box_command restart)" ;;
	0) echo 'on, but without Landlock, which this kernel lacks or has switched off' ;;
	*) echo on ;;
	esac
}

sandbox_warn() {
	sandbox_read
	[[ $SANDBOX != @(off|0) ]] || warn "the sandbox of box '$BOX' is $(sandbox_describe)"
}

# sandbox_add OPTION PATH...: adds to SANDBOX_COMMAND those that this host has.
sandbox_add() {
	local path
	for path in "${@:2}"; do
		[[ ! -e $path ]] || SANDBOX_COMMAND+=("$1" "$path")
	done
}

# sandbox_command qemu|ssh: sets SANDBOX_COMMAND, to which options, "--" and the program are added. Needs sandbox_read.
sandbox_command() {
	# Made by unshare, since that is what AppArmor may have been told to allow. Inside, nobody is root.
	SANDBOX_COMMAND=(unshare --map-user=1000 --map-group=1000 --keep-caps "$AIBOX_BIN/aibox-sandbox" "$1")
	[[ -z $SANDBOX ]] || SANDBOX_COMMAND+=(--landlock "$SANDBOX")
	sandbox_add --run {,/usr,/usr/local}/lib{,64}
	sandbox_add --read /etc/ld.so.cache
	SANDBOX_COMMAND+=(--device /dev/null --device /dev/urandom)
}

# sandbox_find_program VARIABLE NAME: its real path.
sandbox_find_program() {
	hash "$2" || return
	printf -v "$1" '%s' "$(realpath -- "${BASH_CMDS[$2]}")"
}

# sandbox_qemu_files kvm|emulation LAYER... IMAGE: prints the options for what the box's domain names.
sandbox_qemu_files() {
	# libvirt opens the monitor and the link for QEMU, and keeps a key of its own in "lib".
	printf '%s\0' --read "$BOX_DATA/boot" --read "${*: -1}" --layers "$BOX_DATA/layers" --write "$2" \
		--write "$BOX_DATA/state.qcow2" --write "$BOX_RUN/console" --connect "$(virtiofs_socket)" \
		--read "$BOX_RUN/v/libvirt/qemu/lib"
	# Not for QEMU: lib/vm/power-off.sh reaches the socket there.
	printf '%s\0' --connect "$BOX_RUN/link.sock" --at /link.sock
	[[ $1 != kvm ]] || printf '%s\0' --device /dev/kvm
}

# sandbox_qemu_command PROGRAM: sets SANDBOX_COMMAND to all that comes before QEMU's arguments.
sandbox_qemu_command() {
	local prefix=${1%/*/*} files
	sandbox_read
	if [[ $SANDBOX == off ]]; then
		SANDBOX_COMMAND=(env -i "$1")
		return
	fi
	mapfile -d '' files <"$BOX_RUN/qemu.files"
	sandbox_command qemu
	[[ $prefix == @(/usr|/usr/local|) ]] || sandbox_add --run "$prefix"/lib{,64}
	# Debian and Fedora keep firmware in packages of their own, and link to it or search there.
	sandbox_add --read "$prefix"/share/qemu{,-firmware} /usr/share/{seabios,seavgabios,ipxe}
	SANDBOX_COMMAND+=("${files[@]}" --run "$1" -- "$1")
}

# sandbox_layers {--write|--read FILE}...: for a running QEMU, if it has a sandbox.
sandbox_layers() {
	sandbox_read
	[[ $SANDBOX == [0-9]* ]] && process_alive qemu || return 0
	helper sandbox layers "$PROCESS_ID" "$@"
}

# sandbox_open_layers FILE...: lets QEMU write them, until sandbox_close_layers.
sandbox_open_layers() {
	local file options=()
	for file; do options+=(--write "$file"); done
	sandbox_layers "${options[@]}"
}

# sandbox_close_layers ACTIVE_FILE: the kernel refuses while QEMU has one open for writing, so that cannot go unseen.
sandbox_close_layers() {
	local file options=()
	for file in "$BOX_DATA"/layers/*.qcow2; do
		[[ $file == "$1" ]] || options+=(--read "$file")
	done
	sandbox_layers "${options[@]}" ||
		warn "the QEMU of box '$BOX' can still write an older layer of its disk" "restart it: $(box_command restart)"
}

# sandbox_emulation_option QEMU: the value of -accel. Before 8.1, one emulated CPU can keep a stale
# translation of code that another is patching, and the guest's kernel panics.
sandbox_emulation_option() {
	if [[ $("$1" -version) =~ version\ ([0-9]+)\.([0-9]+) ]] && ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 801)); then
		echo tcg
	else
		echo tcg,thread=single
	fi
}
