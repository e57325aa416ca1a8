# shellcheck shell=bash
# Shared by every bats file.

bats_require_minimum_version 1.8.0
source "${BASH_SOURCE[0]%/*}/assertions.bash"

AIBOX_ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd -P)
export AIBOX_ROOT

aibox() {
	"$AIBOX_ROOT/aibox" "$@"
}

# in_library 'LIBRARY...' CODE [ARGUMENT...]: runs shell code as a command would, for the box 'default'.
in_library() {
	bash -c 'set -euo pipefail; shopt -s inherit_errexit nullglob
		source "$AIBOX_ROOT/lib/base/caller.sh"; mapfile -d "" <"/proc/$$/environ"; caller_remember "${MAPFILE[@]}"
		source "$AIBOX_ROOT/lib/core.sh"
		use cmd/dispatch/commands settings/boxes '"$1"'; box_paths "${NAMED_BOX:-default}"; '"$2" aibox "${@:3}"
}

# with_programs FOLDER COMMAND...: the folder's programs stand in for the system's. aibox takes no notice of PATH.
with_programs() {
	"$AIBOX_ROOT/tests/support/with-programs" "$@"
}

# Gives the test a home and a runtime folder of its own. Pair it with remove_home in teardown.
given_home() {
	export HOME=$BATS_TEST_TMPDIR/home
	XDG_RUNTIME_DIR=$(mktemp -d /tmp/ab.XXXXXX)
	export XDG_RUNTIME_DIR
	unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME AIBOX_BOX DBUS_SESSION_BUS_ADDRESS
	# Those of the box that a suite shares.
	unset SHARE READ_ONLY
	unset {http,https,no,all}_proxy {HTTP,HTTPS,NO,ALL}_PROXY
	mkdir -p "$HOME"
	cd "$HOME" || return
}

remove_home() {
	[[ ${XDG_RUNTIME_DIR-} != /tmp/ab.* ]] || rm -rf -- "$XDG_RUNTIME_DIR"
}

# given_box_config NAME [LINE...]: a box's config file, with no disk or VM behind it.
given_box_config() {
	mkdir -p "$HOME/.config/aibox/boxes"
	printf '%s\n' 'version: 1' "${@:2}" >"$HOME/.config/aibox/boxes/$1.yaml"
}

# eventually SECONDS COMMAND...: waits until the command succeeds.
eventually() {
	local deadline=$((SECONDS + $1))
	shift
	until "$@"; do
		((SECONDS < deadline)) || {
			echo "never succeeded: $*" >&2
			return 1
		}
		sleep 0.1
	done
}

# has_ended PID: a zombie has, and may stay one where the first process reaps nothing.
has_ended() {
	[[ $(ps -o stat= -p "$1") =~ ^(Z|$) ]]
}
