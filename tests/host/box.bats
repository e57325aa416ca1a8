#!/usr/bin/env bats
# Boxes that are made, chosen and removed, and starts that never reach a guest.

load ../support/image
load ../support/terminal

setup() {
	given_home
	given_empty_image
	DATA=$HOME/.local/share/aibox
}

teardown() {
	terminal_stop
	remove_home
}

@test "a box is made, listed and removed, and its share is kept" {
	aibox box create web --share 'my site'
	echo work >'my site/file'
	run -0 aibox box list --json
	equals "$(jq -c 'map([.name, .state, .share, .disk_used > 0 and .disk_used < 5e6])' <<<"$output")" "[[\"web\",\"stopped\",\"$HOME/my site\",true]]"
	run -1 aibox box create web
	contains "$output" 'already'

	run -1 aibox box remove web </dev/null
	[[ -d $DATA/boxes/web ]]
	aibox box remove web --yes
	equals "$(aibox box list --json)$(ls "$DATA/boxes")$(<'my site/file')" '[]work'
}

@test "a name outside the allowed form is refused with that form" {
	for name in 'My box' ../up 'a@b' "a'b"; do
		run -2 aibox box create "$name"
		contains "$output" 'a-z, 0-9'
	done
	[[ ! -e .config/aibox/boxes ]]
}

@test "an empty name, as from a script's unset variable, does not stand for the current box" {
	given_box_config default
	for action in remove reset; do
		run -2 aibox box "$action" '' --yes
		contains "$output" "'box $action' needs the box's name"
	done
	aibox box remove default --yes
}

@test "the box is the one named, else the one that holds the folder, else default" {
	given_box_config default
	given_box_config web "share: $HOME/link"
	mkdir -p site/deep
	ln -s site link
	chosen() { "$@" status --json | jq -r .box; }
	equals "$(chosen aibox)" default
	cd site/deep
	equals "$(chosen aibox)" web
	equals "$(AIBOX_BOX=default chosen aibox)" default
	equals "$(AIBOX_BOX=default chosen aibox -b web)" web
}

@test "a stopped box says so, and exec, cp and --check fail without starting it" {
	aibox box create default
	equals "$(aibox status --json | jq -c '[.state, .tunnel.state, .share]')" '["stopped","stopped",null]'
	run -1 aibox status --check
	equals "$output" ''
	run -1 aibox exec true
	contains "$output" 'aibox start'
	run -1 aibox cp box:a b
	contains "$output" 'aibox start'
	aibox shutdown
}

@test "boot files that do not match their sums refuse to boot" {
	aibox box create default
	echo tampered >>"$IMAGE/boot/initrd"
	run -1 aibox start
	contains "$output" 'refusing to boot'
	contains "$output" 'initrd: FAILED'
	equals "$(aibox status --json | jq -r .state)" stopped
}

@test "an image of another architecture refuses to boot" {
	aibox box create default
	sed -i 's/"version": 1,/& "architecture": "aarch64",/' "$IMAGE/manifest.json"
	run -1 aibox start
	contains "$output" 'is for the architecture aarch64, and this computer is x86_64'
	contains "$output" 'aibox setup image --rebuild'
}

given_long_home() {
	remove_home
	unset XDG_RUNTIME_DIR
	HOME+=/$(printf 'long%.0s' {1..50})
	mkdir "$HOME"
	given_empty_image
}

@test "a VM that cannot start ends with QEMU's cause and leaves nothing, even under a very long home with no runtime folder" {
	given_long_home
	aibox box create default
	LIBVIRT_DEFAULT_URI=test:///default run -1 aibox start
	contains "$output" "box 'default' did not start"
	contains "$output" 'kernel'
	run -1 pgrep -f "$HOME"
	in_library '' '[[ ! -e $BOX_RUN ]]'
}

@test "records left by a crash signal no stranger" {
	aibox box create default
	sleep 60 3>&- &
	local stranger=$!
	in_library base/process 'mkdir -p "$BOX_RUN"/tunnel
		for name in launched vm tunnel virtiofsd libvirt tunnel/master; do echo "$1 1 $HOST_BOOT_ID" >"$BOX_RUN/$name.pid"; done' "$stranger"
	equals "$(aibox status --json | jq -r .state)" stopped
	aibox shutdown
	kill "$stranger"
	in_library '' '[[ ! -e $BOX_RUN ]]'
}

@test "reset saves a snapshot and moves to the newest image; an image goes when nothing stands on it" {
	aibox box create default
	local old=$IMAGE
	given_empty_image debian-13-20260202-000000
	run -1 aibox box reset </dev/null
	aibox box reset --yes
	equals "$(jq -r .image "$DATA/boxes/default/disk.json")" debian-13-20260202-000000
	contains "$(aibox snapshot list)" reset
	[[ -d $old ]]
	aibox box remove default --yes
	[[ ! -e $old && -d $IMAGE ]]
}

@test "a disk cannot shrink" {
	aibox box create default
	run -1 aibox config set disk 10G
	contains "$output" 'cannot shrink'
	aibox config set disk 50G
}

@test "run outside every share asks first, and refuses the home folder" {
	run -1 aibox run --yes claude
	contains "$output" 'home folder'
	mkdir -p My_App/.git My_App/src
	cd My_App/src
	run -1 aibox run claude </dev/null
	contains "$output" "Make box 'my-app', which shares $HOME/My_App?"
	equals "$(aibox box list --json)" '[]'
}

# The runtime folder of a box that is booting, with a stand-in for QEMU.
given_prepared_box() {
	aibox box create default --share work
	sleep 60 3>&- &
	STAND_IN=$!
	in_library box/boot 'config_load; boot_check; boot_prepare; process_record qemu "$1"' "$STAND_IN"
}

@test "a box that was started under another runtime folder is still seen, and a forced shutdown ends it" {
	given_prepared_box
	equals "$(XDG_RUNTIME_DIR='' aibox status --json | jq -r .state)" starting
	XDG_RUNTIME_DIR='' aibox shutdown --force
	run -1 kill -0 "$STAND_IN"
	equals "$(aibox status --json | jq -r .state)" stopped
}

@test "a fault in one door does not keep a removed rule in another" {
	echo '-----BEGIN CERTIFICATE-----' >ca.pem
	aibox config add --global ca-certs ca.pem
	given_prepared_box
	aibox net allow example.org
	in_library '' 'grep -q example.org "$BOX_RUN/proxy/policy"'
	rm ca.pem
	run -1 aibox net remove example.org
	kill "$STAND_IN"
	contains "$output" 'ca.pem'
	in_library '' '! grep example.org "$BOX_RUN/proxy/policy"'
}

@test "an agent counts as live while the guest cannot be asked" {
	given_prepared_box
	in_library session/agents 'agent_register 1-1 claude /work 1'
	run -1 aibox shutdown </dev/null
	kill "$STAND_IN"
	contains "$output" 'claude in /work (detached)'
}

@test "an interrupted create is completed by running it again" {
	given_box_config web "share: $HOME/site"
	aibox box create web --share site
	[[ -d site && -f $DATA/boxes/web/disk.json ]]
}

@test "reset keeps the disk of logins unless told to log out, and saves a snapshot even without it" {
	aibox box create default
	local state=$DATA/boxes/default/state.qcow2
	qemu-io -c 'write -P 7 1G 4k' "$state"
	aibox box reset --yes
	qemu-io -c 'read -P 7 1G 4k' "$state"
	aibox box reset --yes --logout
	qemu-io -c 'read -P 0 1G 4k' "$state"
	rm "$state"
	aibox box reset --yes
	equals "$(aibox snapshot list --json | jq length)" 3
}

@test "removing a box names the risky files that nobody has accepted" {
	aibox box create default --share work
	git init -q work
	in_library guard/scan 'config_load; guard_baseline'
	echo 'touch ran' >work/.git/hooks/pre-commit
	run -0 aibox box remove default --yes
	contains "$output" pre-commit
}

@test "in a repository that has no box, a person is told that the default box answers" {
	aibox box create default --share shared
	git init -q shared/inside
	git init -q outside
	mkdir plain
	review_in() {
		terminal_stop
		cd "$HOME/$1"
		terminal_start "$AIBOX_ROOT/aibox" "${@:2}" review
		terminal_shows 'ended with 0'
		terminal_has "This repository is in no box's share, so box 'default' is used"
	}

	review_in outside
	run -1 review_in outside -b default
	equals "$output" ''
	for folder in shared/inside plain; do
		run -1 review_in "$folder"
		equals "$output" ''
	done
	lacks "$(cd "$HOME/outside" && aibox review 2>&1)" "no box's share"
}
