# shellcheck shell=bash
# What every entry point needs first: a fixed environment and the library loader.

# shellcheck disable=SC2034 # Read by the other libraries.
AIBOX_BIN=$AIBOX_ROOT/build/bin
CALLER_DIR=${CALLER_DIR:-$PWD}

# Kept for the programs that belong to the user: an editor, a pager, a password manager.
CALLER_LC_ALL=${LC_ALL-}
CALLER_UMASK=$(umask)
CALLER_PATH=$PATH
umask 077
export LC_ALL=C
# The first folder exists only where AppArmor needs it (services/host/allow-namespaces).
PATH=/usr/local/libexec/aibox:$PATH:/usr/local/sbin:/usr/sbin:/sbin
unset CDPATH "${!GIT_@}" "${!LIBVIRT_@}" "${!VIRSH_@}" TAR_OPTIONS POSIXLY_CORRECT
# From bash 5.2, "&" in the replacement of ${text//a/b} stands for the match.
shopt -u patsub_replacement 2>/dev/null || true

declare -gA LOADED_LIBRARIES=()

# use NAME...: loads lib/NAME.sh once. Libraries declare their globals with "declare -g".
use() {
	local library
	for library; do
		[[ -z ${LOADED_LIBRARIES[$library]-} ]] || continue
		LOADED_LIBRARIES[$library]=1
		# shellcheck source=/dev/null
		source "$AIBOX_ROOT/lib/$library.sh"
	done
}

# as_caller COMMAND...: runs one of the user's programs with the settings they started us with.
as_caller() (
	umask "$CALLER_UMASK"
	PATH=$CALLER_PATH
	if [[ -n $CALLER_LC_ALL ]]; then LC_ALL=$CALLER_LC_ALL; else unset LC_ALL; fi
	exec "$@"
)

have() {
	command -v -- "$1" >/dev/null
}

use ui paths files
