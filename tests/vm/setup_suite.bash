# shellcheck shell=bash
# Boots the box that the files of a suite share. Its paths are awkward on purpose.

setup_suite() {
	source "${BASH_SOURCE[0]%/*}/../support/box.bash"
	given_box_home "$BATS_SUITE_TMPDIR/Ada's home"
	export SHARE="$HOME/wörk <&> \"50%\" \$x,y" READ_ONLY=$HOME/data\ sets
	mkdir "$READ_ONLY"
	echo reference >"$READ_ONLY/file"
	cd "$HOME" || return
	aibox config set --global guest-only '[node_modules]'
	aibox config add --global mounts "$READ_ONLY"
	mkdir -p .config/aibox/boxes
	mv .config/aibox/config.yaml .config/aibox/boxes/default.yaml
	(umask 077 && "$AIBOX_ROOT/setup.sh" --yes --share "$SHARE" --harness "$AIBOX_TEST_HARNESSES") 3>&-
	# An emulator translates a program anew for each random address, which makes short commands up to three times as slow.
	as_box_root 'echo kernel.randomize_va_space=0 >/etc/sysctl.d/tests.conf; sysctl -qp /etc/sysctl.d/tests.conf'
	# Tests have the file of all boxes to themselves, so setup's answers move to the box's own.
	grep -v '^version:' .config/aibox/config.yaml >>.config/aibox/boxes/default.yaml
	rm .config/aibox/config.yaml
	cp .config/aibox/boxes/default.yaml default.yaml.first
}

teardown_suite() {
	remove_box_home
}
