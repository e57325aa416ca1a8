#!/usr/bin/env bats

# bats file_tags=slow

load ../support/box

setup() {
	given_box
}

@test "a guest that reboots shows in status, and comes back with its share and forwards" {
	local master boot
	master=$(box_pid tunnel/master)
	boot=$(aibox exec cat /proc/sys/kernel/random/boot_id)
	run aibox exec sudo systemctl reboot
	lacks "$output" ailed
	is_connecting() { [[ $(aibox status --json | jq -r .tunnel.state) == connecting ]]; }
	eventually 120 is_connecting
	eventually 300 link_replaced "$master"
	aibox exec systemctl is-active --quiet docker.socket
	[[ $(aibox exec cat /proc/sys/kernel/random/boot_id) != "$boot" ]]
	aibox exec touch after
	[[ -e after ]]
	proxy_answers
}
