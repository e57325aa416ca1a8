#!/usr/bin/env bats
# The main job on the two kinds of host that the VM suite is not: as root, and under systemd.

load ../support/box

teardown() {
	[[ -z ${SYSTEMD_HOME-} ]] || rm -rf "$SYSTEMD_HOME"
	[[ ${XDG_RUNTIME_DIR-} != /tmp/ab.* ]] || remove_box_home
}

@test "as root, setup ends with a running box whose files belong to root" {
	given_box_home "$BATS_TEST_TMPDIR/root"
	rm -r "$HOME/.local/share/aibox/images"
	cp -R --reflink=auto "$AIBOX_TEST_IMAGES" "$HOME/.local/share/aibox/images"
	unshare --net sh -ec 'ip link set lo up; "$AIBOX_ROOT/setup.sh" --yes --harness claude' 3>&-
	in_box 'git init -q; git commit -q --allow-empty -m first; sudo touch other'
	equals "$(git -C "$HOME/aibox-share" log --format=%s)$(find "$HOME/aibox-share" ! -user root)" first
	aibox shutdown
	lacks "$(aibox logs console)" 'boot failed'
}

@test "under systemd the box runs in its two units, and logging out shuts the guest down cleanly" {
	SYSTEMD_HOME=$(mktemp -d '/var/tmp/aibox 100% "home".XXXXXX')
	mkdir -p "$SYSTEMD_HOME/.local/share/aibox"
	cp -al "$AIBOX_TEST_IMAGES" "$SYSTEMD_HOME/.local/share/aibox/images"
	chown -R "$AIBOX_TEST_USER:" "$SYSTEMD_HOME"
	run -0 "$AIBOX_ROOT/tests/support/user-systemd" "$AIBOX_TEST_USER" "$SYSTEMD_HOME" bash -ec '
		cd; PATH=$1:$PATH
		aibox setup --yes --harness claude
		aibox status --json | jq -c .tunnel
		echo "vm: $(systemctl --user is-active aibox-vm@default) $(systemctl --user is-enabled aibox-vm@default)"
		cat "/proc/$(cut -d " " -f 1 "$XDG_RUNTIME_DIR"/aibox/*/qemu.pid)/cgroup"' bash "$AIBOX_ROOT"
	contains "$output" '{"state":"up","supervisor":"systemd"}'
	contains "$output" 'vm: active static'
	contains "$output" 'aibox-vm@default.service'
	contains "$(cat "$SYSTEMD_HOME"/.local/state/aibox/boxes/default/console.log)" 'Power down'
}
