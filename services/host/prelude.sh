# shellcheck shell=bash
# The start of each script here. Its first argument is the box's name.

set -euo pipefail
shopt -s inherit_errexit nullglob

AIBOX_ROOT=$(cd -P -- "${BASH_SOURCE[0]%/*}/../.." && pwd)
source "$AIBOX_ROOT/lib/core.sh"
use box process
box_paths "${1-}"
ulimit -S -n "$(ulimit -H -n)"
