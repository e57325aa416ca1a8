#!/usr/bin/env bats
# The main job on the two kinds of host that the VM suite is not: as root, and under systemd.

load ../support/box
load ../support/certificate

teardown() {
	[[ -z ${SYSTEMD_HOME-} ]] || rm -rf "$SYSTEMD_HOME"
	[[ ${XDG_RUNTIME_DIR-} != /tmp/ab.* ]] || remove_box_home
}

@test "as root, setup ends with a running box whose files belong to root, and which names a file of authorities only if there is one" {
	given_box_home "$BATS_TEST_TMPDIR/root"
	rm -r "$HOME/.local/share/aibox/images"
	cp -R --reflink=auto "$AIBOX_TEST_IMAGES" "$HOME/.local/share/aibox/images"
	# Most hosts add no certificate authority, whatever this one does.
	unshare --net --mount sh -ec 'ip link set lo up; mount -t tmpfs test /usr/local/share/ca-certificates
		"$AIBOX_ROOT/setup.sh" --yes --harness claude' 3>&-
	in_box 'git init -q; git commit -q --allow-empty -m first; sudo touch other'
	equals "$(git -C "$HOME/aibox-share" log --format=%s)$(find "$HOME/aibox-share" ! -user root)" first
	equals "$(in_box 'env; sudo env; systemctl show-environment' | grep -c NODE_EXTRA_CA_CERTS)" 0
	make_certificate "$BATS_TEST_TMPDIR" example.org
	aibox config add ca-certs "$BATS_TEST_TMPDIR/ca.pem"
	in_library box/lifecycle 'config_load; box_provision'
	in_box 'test -s "$NODE_EXTRA_CA_CERTS"; sudo sh -c "test -s \"\$NODE_EXTRA_CA_CERTS\""'
	aibox shutdown
	lacks "$(aibox logs console)" 'boot failed'
	lacks "$(aibox logs vm)" Killed
}

# shellcheck disable=SC2016 # For the guest's shell.
life_under_systemd() {
	local tunnel qemu
	aibox setup --yes --harness claude
	equals "$(aibox status --json | jq -c .tunnel)" '{"state":"up","supervisor":"systemd"}'
	equals "$(systemctl --user is-active aibox-vm@default) $(systemctl --user is-enabled aibox-vm@default)" 'active static'
	tunnel=$(box_pid tunnel) qemu=$(box_pid qemu)
	contains "$(<"/proc/$qemu/cgroup")" aibox-vm@default.service

	kill -KILL "$tunnel"
	eventually 10 has_ended "$tunnel"
	eventually 120 aibox status --check
	in_box 'echo unsynced >~/note'

	kill -KILL "$(box_pid vm)"
	eventually 120 has_ended "$qemu"
	eventually 30 eval '[[ -z $(ls "$XDG_RUNTIME_DIR/aibox") ]]'
	equals "$(aibox status --json | jq -r .state)" stopped
	aibox start
	equals "$(in_box 'cat ~/note')" unsynced
}

@test "under systemd a box outlives a killed tunnel, keeps its data when its supervisor is killed, and shuts down cleanly at logout" {
	SYSTEMD_HOME=$(mktemp -d '/var/tmp/aibox 100% "home".XXXXXX')
	mkdir -p "$SYSTEMD_HOME/.local/share/aibox"
	cp -al "$AIBOX_TEST_IMAGES" "$SYSTEMD_HOME/.local/share/aibox/images"
	chown -R "$AIBOX_TEST_USER:" "$SYSTEMD_HOME"
	"$AIBOX_ROOT/tests/support/user-systemd" "$AIBOX_TEST_USER" "$SYSTEMD_HOME" bash -ec \
		'bats_require_minimum_version() { :; }; source "$1"; cd; '"$(declare -f life_under_systemd); life_under_systemd" \
		bash "$AIBOX_ROOT/tests/support/box.bash" 3>&-
	contains "$(cat "$SYSTEMD_HOME"/.local/state/aibox/boxes/default/console.log)" 'Power down'
}
