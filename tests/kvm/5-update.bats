#!/usr/bin/env bats
# Leaving, and the life of a user who came with the last release.

load ../support/kvm

uninstalls() {
	ada_types 'aibox uninstall'
	answer '[y/N]' y
	terminal_ends_well
	terminal_stop
	equals "$(box_processes)" ''
	equals "$(as_ada 'find ~/.config ~/.local "$XDG_RUNTIME_DIR" -name inaccessible -prune -o -name "*aibox*" -print
		systemctl --user list-units --no-legend "aibox*"')" ''
}

@test "uninstall stops the running box, and leaves her work and nothing of its own" {
	given_ada_box
	given_project kept
	uninstalls
	equals "$(as_ada 'git log --format=%s')" first
}

@test "the last release updates itself under a running box, which works on, restarts and keeps its snapshot" {
	tar -c -C "$AIBOX_TEST_KVM_RELEASED" build/bin |
		as_ada 'cd aibox && rm -r build && git reset -q --hard origin/released && tar -xm'
	as_ada 'cd aibox
		(umask 077 && mkdir -p ~/.local/share/aibox) && cp -alT ~/.images ~/.local/share/aibox/images
		./aibox config set --global cpus 1 && ./aibox config set --global memory 2G
		./setup.sh --yes --share ~/work --harness claude'
	given_project old
	boot=$(in_box 'echo released >~/note; cat /proc/sys/kernel/random/boot_id')
	aibox snapshot create released

	as_host_root 'dpkg --remove dos2unix'
	# The new version's objects, dated after the sources that the update is about to write.
	as_ada 'cd ~/aibox && rm -rf build/obj && tar -xf ~/objects.tar && find build/obj -name "*.o" -exec touch -d "1 hour" {} +'

	ada_types 'aibox update scripts'
	answer 'Go ahead?' y
	answer_sudo 1
	terminal_ends_well

	terminal_has 'Restart each box that is running'
	terminal_stop
	contains "$(aibox status)" 'only a restart completes that'
	equals "$(as_ada 'git -C ~/aibox rev-parse HEAD')" "$(as_ada 'git -C ~/upstream.git rev-parse main')"
	equals "$(in_box 'echo changed >tracked; cat /proc/sys/kernel/random/boot_id')" "$boot"
	aibox status --check
	aibox snapshot restore released tracked --yes
	aibox restart --yes
	lacks "$(aibox status)" 'only a restart completes that'
	equals "$(in_box 'cat ~/note tracked')" $'released\nfirst'
	box_runs_under kvm
	uninstalls
}
