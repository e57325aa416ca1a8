# shellcheck shell=bash
#: aibox version
#:
#: Print the version of aibox.

AIBOX_VERSION=0.1.0

cmd_version() {
	(($# == 0)) || reject_argument "$1"
	printf 'aibox %s\n' "$AIBOX_VERSION"
}
