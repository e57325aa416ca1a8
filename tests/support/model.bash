# shellcheck shell=bash
# For a file whose tests all use one mock model in Anthropic's place. Load it after support/box.

setup_file() {
	given_model anthropic
}

teardown_file() {
	remove_model
	restore_box_settings
}
