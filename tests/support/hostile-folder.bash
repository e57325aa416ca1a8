# shellcheck shell=bash
# A folder in which a guest has planted all that a careless program would pick up, and an environment that
# leads there. Whatever runs adds a line to the file SPRUNG.

# given_plants FOLDER [harmless]: a harmless jq library has the same name and size, and the real one's meaning.
given_plants() {
	local programs=$1/node_modules/.bin name first_line='planted'
	SPRUNG=$BATS_TEST_TMPDIR/sprung
	mkdir -p "$programs"
	printf '#!/bin/sh\necho "$0" >>%q\n' "$SPRUNG" >"$1/trap"
	chmod +x "$1/trap"
	# Each of the system's programs whose name is a word in our scripts.
	comm -12 <(find /usr/bin /usr/sbin -maxdepth 1 -printf '%f\n' | sort -u) \
		<(grep -rohE '[a-z][a-z0-9_-]*' "$AIBOX_ROOT"/{aibox,lib,services/host} | sort -u) |
		xargs -I {} ln -s ../../trap "$programs/{}"
	[[ ${2-} != harmless ]] || first_line='#      '
	while IFS= read -r name; do
		cat - "$name" <<<"$first_line" >"$1/${name##*/}"
	done < <(find "$AIBOX_ROOT/lib" -name '*.jq')
	for name in Makefile .curlrc .popt .jq lib; do cp "$1/trap" "$1/$name"; done
}

# Every upper-case name in our scripts, but those that the manual gives as inputs and those of the user's own programs.
our_variable_names() {
	grep -rohE '\b[A-Z][A-Z0-9]*(_[A-Z0-9]+)*\b' "$AIBOX_ROOT"/{aibox,lib,services/host,helpers/common/confine_paths.c} | sort -u |
		grep -vxE '.|HOME|XDG_.*|PATH|PWD|AIBOX_BOX|TERM|NO_COLOR|LC_.*|LD_.*|GCONV_PATH|LOCPATH|[A-Z]*_PROXY|(WAYLAND_)?DISPLAY|GIT_.*'
}

# among_plants COMMAND...: runs it in the current folder, which has the plants.
among_plants() {
	local name variables=()
	for name in ${PLANTED_NAMES:=$(our_variable_names)} AWKPATH AWKLIBPATH TMPDIR CDPATH TZ JQ_LIBRARY_PATH GIT_{DIR,EXEC_PATH,CONFIG_GLOBAL}; do
		variables+=("$name=$PWD/trap")
	done
	/usr/bin/env "${variables[@]}" "PATH=node_modules/.bin:$PATH" "BASH_ENV=$PWD/trap" "ENV=$PWD/trap" SHELLOPTS=xtrace:noglob \
		BASHOPTS=failglob:nocasematch "BASH_FUNC_cd%%=() { ./trap; }" "BASH_FUNC_source%%=() { ./trap; }" 'PS4=$(./trap)' \
		EUID=0 TMOUT=1 IFS=e GLOBIGNORE='*' EXECIGNORE='*' FUNCNEST=2 POSIXLY_CORRECT=1 JQ_COLORS=planted QUOTING_STYLE=c \
		BLOCK_SIZE=7 TAR_OPTIONS=--checkpoint-action=exec=./trap MAKEFLAGS=--always-make LIBVIRT_DEFAULT_URI=test:///default "$@"
}

nothing_planted_ran() {
	[[ ! -e $SPRUNG ]] || fail_with 'these were run:\n%s\n' "$(sort -u "$SPRUNG")"
}
