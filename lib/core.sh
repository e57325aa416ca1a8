# shellcheck disable=SC2034 # The variables are read by the other libraries.
# What every script needs first: fixed settings and the library loader.

AIBOX_BIN=$AIBOX_ROOT/build/bin
CALLER_UMASK=$(umask)

umask 077
export LC_ALL=C
# Our programs come from the system's folders alone. The first exists only where AppArmor needs it (services/host/allow-namespaces).
export PATH=/usr/local/libexec/aibox:/usr/local/sbin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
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

# have PROGRAM: one of the system's.
have() {
	type -P -- "$1" >/dev/null
}

# jq would load the user's ~/.jq, whose definitions replace its own.
jq() {
	HOME=/nonexistent command jq "$@"
}

use base/attempt base/caller base/ui base/process base/paths base/files base/locks
