# The sandboxes of QEMU and the SSH master, the two large programs that parse a guest's bytes.
# helpers/sandbox makes them. BOX_RUN/sandbox holds the Landlock ABI that they enforce, or "off".

# Only --no-sandbox switches the sandboxes off, for one start. There is no setting, so that they cannot be left off by
# mistake.
SANDBOX_WANTED=true
SANDBOX=

sandbox_switch_off() {
	SANDBOX_WANTED=false
}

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
	if [[ $SANDBOX == @(off|0) ]]; then warn "the sandbox of box '$BOX' is $(sandbox_describe)"; fi
}

# sandbox_add OPTION PATH...: adds to SANDBOX_COMMAND those that this host has.
sandbox_add() {
	local path
	for path in "${@:2}"; do
		if [[ -e $path ]]; then SANDBOX_COMMAND+=("$1" "$path"); fi
	done
}

# sandbox_command qemu|ssh: sets SANDBOX_COMMAND, to which options, "--" and the program are added. Needs sandbox_read.
sandbox_command() {
	# The namespace is made by unshare, since that is the program for which AppArmor may have an exception. The uid
	# inside is not root.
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

# sandbox_emulation_option QEMU: the value of -accel. Before 8.1, one emulated CPU can keep a stale
# translation of code that another is patching, and the guest's kernel panics.
sandbox_emulation_option() {
	if [[ $("$1" -version) =~ version\ ([0-9]+)\.([0-9]+) ]] && ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 801)); then
		echo tcg
	else
		echo tcg,thread=single
	fi
}
