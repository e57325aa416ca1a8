#: aibox version
#:
#: Print the version of aibox.

use base/options

AIBOX_VERSION=0.2.0

cmd_version() {
	options_read '' "$@"
	operands_at_most 0
	printf 'aibox %s\n' "$AIBOX_VERSION"
}
