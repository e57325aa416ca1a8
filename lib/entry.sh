# The start of every script that runs on the host. People type aibox inside a share, with a PATH and other
# variables that may lead into it, so neither the folder nor the environment may have a say in what we run.
#
# The script's first line is "#!/bin/bash -p": bash is not looked up on PATH, and reads no start-up file,
# option or function from the environment. Here the script then starts itself again, in "/" and with no
# variables. The folder and the environment that it came from travel as data, on a descriptor.

# The script starts itself again with "bash -pu", so the option -u tells the second start from the first.
if [[ $- != *p*u* ]]; then
	mapfile -d '' <"/proc/$$/environ"
	[[ $0 == /* ]] || BASH_ARGV0=$PWD/$0
	if cd -P . 2>/dev/null && [[ $PWD == /* && $PWD -ef . ]]; then
		MAPFILE=(false "$PWD" "${MAPFILE[@]}")
	else
		PWD=$(/bin/readlink "/proc/$$/cwd")
		MAPFILE=(true "${PWD% (deleted)}" "${MAPFILE[@]}")
	fi
	cd / || exit
	exec -c /bin/bash -pu "$0" "$@" 200< <(printf '%s\0' "${MAPFILE[@]}")
fi

set -euo pipefail
shopt -s inherit_errexit nullglob

mapfile -d '' -u 200
exec 200<&-
# shellcheck disable=SC2034 # Read by lib/base/caller.sh.
CALLER_DIR_IS_GONE=${MAPFILE[0]} CALLER_DIR=${MAPFILE[1]}

cd -P -- "${BASH_SOURCE[0]%/*}/.."
AIBOX_ROOT=$PWD
cd /
unset OLDPWD

source "$AIBOX_ROOT/lib/base/caller.sh"
caller_remember "${MAPFILE[@]:2}"
unset MAPFILE
# Where the user's files are, and what the terminal can do. The last three are for the guest's programs.
caller_export HOME TERM NO_COLOR COLORTERM TERM_PROGRAM{,_VERSION}
caller_export_xdg_folders
# TZ may name a file, which could lie in a share. Only the name of a zone is passed on.
if [[ ${CALLER_ENV[TZ]-} =~ ^:?[A-Za-z\<][^.]*$ ]]; then caller_export TZ; fi

source "$AIBOX_ROOT/lib/core.sh"
