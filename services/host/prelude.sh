# shellcheck shell=bash
# The start of each script here. Its first argument is the box's name.

source "${BASH_SOURCE[0]%/*}/../../lib/entry.sh"
box_paths "${1-}"
ulimit -S -n "$(ulimit -H -n)"
