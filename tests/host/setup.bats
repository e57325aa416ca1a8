#!/usr/bin/env bats
# The guided setup, up to the start of the box.

load ../support/image
load ../support/terminal

setup() {
	given_home
	given_empty_image
}

teardown() {
	terminal_stop
	remove_home
}

state_of() {
	aibox setup --status --json | jq -r --arg step "$1" '.[] | select(.step == $step).state'
}

settings_files() {
	find "$HOME" -path '*/.config/aibox/*' -type f
}

# choices BOX
choices() {
	aibox -b "$1" config show --json | jq -c '[.memory / 1048576, .cpus, .harnesses, .network]'
}

# A Ctrl-C between readline's prompt and its wait is acted on only at the next key.
waits_for_a_key() {
	[[ $(ps -o stat= --ppid "$(terminal display-message -p '#{pane_pid}')") == S* ]]
}

@test "each answer is checked, none is saved before the last, and after Ctrl-C only the rest is asked" {
	terminal_start "$AIBOX_ROOT/setup.sh" box
	terminal_shows 'Folder to share [~/aibox-share]'
	terminal_type '~'
	terminal_shows 'it is your home folder'
	terminal_type "$HOME/my work"
	terminal_shows 'Memory ['
	terminal_type '2 GB'
	terminal_shows 'CPUs ['
	eventually 60 waits_for_a_key
	terminal send-keys C-c
	terminal_shows 'go on where it stopped'
	terminal_stop
	equals "$(settings_files)" ''

	terminal_start "$AIBOX_ROOT/setup.sh" box share
	terminal_shows 'CPUs ['
	run ! terminal_has 'Folder to share'
	terminal_type 1
	terminal_shows 'Disk ['
	terminal_type ''
	terminal_shows 'Install ['
	terminal_type 'claude, codex'
	terminal_shows 'Network ['
	terminal_type none
	terminal_shows 'ended with 0'
	equals "$(aibox config show --json | jq -c '[.share, .memory, .cpus, .harnesses, .network]')" \
		"[\"$HOME/my work\",2147483648,1,[\"claude\",\"codex\"],\"none\"]"
	[[ -d "my work" ]]

	aibox box create project
	equals "$(choices project) $(aibox -b project config get share)" '[2048,1,["claude","codex"],"none"] none'
}

@test "an answer that cannot work is asked for again at once, and a folder may be typed as for a shell" {
	touch file
	mkdir -m 555 closed
	terminal_start "$AIBOX_ROOT/setup.sh" box
	terminal_shows 'Folder to share ['
	terminal_type "$HOME/file"
	terminal_shows 'is a file, and the share must be a folder'
	terminal_type "$HOME/closed/new"
	terminal_shows "you may not write in $HOME/closed"
	# shellcheck disable=SC2016 # For setup to expand.
	terminal_type '$HOME/my\ work'
	terminal_shows 'Memory ['
	terminal_type 15T
	terminal_shows 'this computer has only'
	terminal_type 1G
	terminal_shows 'CPUs ['
	terminal send-keys C-d
	terminal_shows "go on where it stopped: $AIBOX_ROOT/aibox setup"
	aibox setup box --yes
	equals "$(aibox config show --json | jq -c '[.share, .memory]')" "[\"$HOME/my work\",1073741824]"
}

@test "a slip of the finger is not taken for a no, and advice says how to run a checkout that is not on PATH" {
	terminal_start bash -c '"$0" --network opne; "$0" path' "$AIBOX_ROOT/setup.sh"
	terminal_shows "type it as: $AIBOX_ROOT/aibox"
	terminal_shows 'Make the link'
	terminal_type yy
	terminal_shows 'Answer y or n'
	terminal_type y
	terminal_shows 'ended with 0'
	[[ .local/bin/aibox -ef $AIBOX_ROOT/aibox ]]
	run -1 env PATH="$HOME/.local/bin:$PATH" aibox setup </dev/null
	contains "$output" 'take the defaults: aibox setup --yes'
}

@test "with no terminal, setup needs --yes" {
	run -1 aibox setup </dev/null
	contains "$output" 'aibox setup --yes'
	aibox setup box --yes --share none --harness none </dev/null
	equals "$(aibox config show --json | jq -c '[.share, .harnesses]')" '["none",[]]'
}

@test "a step runs alone, and --status follows" {
	equals "$(state_of image) $(state_of box) $(state_of ssh-key)" 'done todo todo'
	aibox setup box --yes
	equals "$(state_of box) $(state_of ssh-key) $(state_of path)" 'done todo todo'
	aibox setup path --yes
	equals "$(state_of path)" 'done'
	.local/bin/aibox version
	run -2 aibox setup imgae
	contains "$output" "did you mean 'image'"
}

@test "a bad option value names its cause and makes no box" {
	run -1 aibox setup --yes --network opne
	contains "$output" open
	run -1 aibox setup --yes --harness cluade
	contains "$output" claude
	run -1 aibox setup --yes --share work --harness codex --network opne
	run -1 aibox setup --yes --network open --share "$HOME"
	equals "$(settings_files)" ''

	aibox setup box --yes
	equals "$(aibox config show --json | jq -c '[.share, .network]')" "[\"$HOME/aibox-share\",\"allowlist\"]"
}

@test "--answers lists what --yes takes, and memory and CPUs are options" {
	answers() { aibox setup --answers --json | jq -c '.answers | [.share, .memory, .cpus, .harnesses, .network]'; }
	equals "$(aibox setup --answers --json | jq -c '[.answers.network, (.harnesses[] | select(.name | test("claude|docker")).agent)]')" \
		'["allowlist",true,false]'
	run -1 aibox setup box --yes --memory 15T
	contains "$output" 'this computer has only'
	equals "$(settings_files)" ''

	aibox setup box --yes --share none --memory 1536M --cpus 1 --harness none --network none

	equals "$(choices default)" '[1536,1,[],"none"]'
	equals "$(answers)" '["none","1536M","1","none","none"]'
}

@test "options outlast a setup that could not ask, but for one that no longer passes" {
	run -1 aibox setup box --network none --share work </dev/null
	touch work

	run -0 aibox setup box --yes
	contains "$output" 'your earlier answer for share was dropped'
	equals "$(aibox config show --json | jq -c '[.share, .network]')" "[\"$HOME/aibox-share\",\"none\"]"
}

@test "a later answer changes no other box, and one for a second box is not a default" {
	aibox setup box --yes --network none --harness none
	aibox box create old
	aibox -b wide setup box --yes --network open
	aibox box create second
	equals "$(aibox -b wide config get network) $(aibox -b second config get network)" 'open none'

	run -0 aibox setup box --network open --harness codex
	contains "$output" "Box 'old' keeps its network: none"
	aibox box create new
	equals "$(for box in default old new; do choices "$box"; done | jq -sc 'map(.[2:])')" \
		'[[["codex"],"open"],[[],"none"],[["codex"],"open"]]'
}

@test "a new box takes the answers that the released setup saved, but not an open network" {
	given_box_config default 'memory: 1G' 'cpus: 1' 'harnesses: [codex]' 'network: none'
	aibox -b asked setup box --yes
	aibox box create made
	equals "$(choices asked) $(choices made)" '[1024,1,["codex"],"none"] [1024,1,["codex"],"none"]'

	aibox config set network open
	aibox -b later setup box --yes
	equals "$(choices later)" '[1024,1,["codex"],"allowlist"]'
}

@test "a file of all boxes that cannot be written does not stop setup" {
	mkdir -p .config/aibox
	install -m 444 /dev/null .config/aibox/config.yaml
	run -0 aibox setup box --yes --network none
	contains "$output" 'not as the defaults of new boxes'
	equals "$(aibox config get network)" none
}

@test "Enter and --yes allow no host where anyone can receive data" {
	mkdir -p {one,two}/.github
	touch {one,two}/{Cargo.toml,go.mod}

	run -0 aibox setup box --yes --share one
	contains "$output" 'preset:github is a way out'
	contains "$output" 'aibox net allow preset:github'
	equals "$(aibox config get allow | xargs)" 'preset:apt preset:npm preset:cargo'

	terminal_start "$AIBOX_ROOT/aibox" box create two --share two
	terminal_shows 'Set it up that way? [Y/n]'
	terminal_has 'account on GitHub'
	terminal_type ''
	terminal_shows 'ended with 0'
	equals "$(aibox -b two config get allow | xargs)" 'preset:apt preset:npm preset:cargo'
}

@test "missing packages are named for apt, dnf and pacman" {
	missing() {
		in_library install/packages 'have() { [[ $1 != @(bwrap|qemu-img) ]] && command -v "$1"; }; install_command "$1" $(missing_packages "$1")' "$1"
	}
	contains "$(missing apt)" 'install -y --no-install-recommends bubblewrap qemu-utils'
	equals "$(missing dnf)" 'dnf install -y bubblewrap qemu-img'
	equals "$(missing pacman)" 'pacman -S --needed --noconfirm bubblewrap qemu-img'
}

@test "gcc is asked for where cc cannot link OpenMP, and not where it can" {
	mkdir bin
	cat >bin/cc <<-END
		#!/bin/sh
		case " \$* " in *' -fopenmp '*) exit 1 ;; esac
		exec $(command -v cc) "\$@"
	END
	chmod +x bin/cc
	equals "$(in_library install/packages 'PATH=$HOME/bin:$PATH; missing_packages apt' | xargs)" 'gcc libc6-dev'
	run -0 in_library install/packages 'missing_packages apt'
	equals "$output" ''
}

@test "a system that is too old is refused before anything runs as root" {
	mkdir bin
	given_system() {
		printf '#!/bin/sh\nexit 1\n' >bin/pkg-config
		printf '#!/bin/sh\necho "  Candidate: %s"\n' "$1" >bin/apt-cache
		printf '#!/bin/sh\necho "setpriv from util-linux %s"\n' "$2" >bin/setpriv
		chmod +x bin/*
	}
	rm -r "$IMAGE"
	while read -r libcurl util_linux said; do
		given_system "$libcurl" "$util_linux"
		run -1 with_programs "$HOME/bin" "$AIBOX_ROOT/setup.sh" packages </dev/null
		contains "$output" "$said"
		if [[ $said != 'This will'* ]]; then lacks "$output" 'as root'; fi
	done <<-'END'
		7.81.0-1ubuntu1.20 2.39.3 it has libcurl 7.81.0, and aibox needs 7.85
		8.5.0-2ubuntu10 2.37.2 it has util-linux 2.37.2, and aibox needs 2.38
		7.85.0-1 2.38 This will run as root
	END
}

@test "a failed step shows its cause, its log and the next command" {
	run -1 in_library base/progress 'run_logged Building "$HOME/log" "aibox setup image" sh -c "echo ==\> Fetching; echo no route; exit 3"'
	contains "$output" 'no route'
	contains "$output" "log: $HOME/log"
	contains "$output" 'aibox setup image'
}

@test "settings that a file already has are kept, whatever its encoding, and the box is registered" {
	mkdir -p .config/aibox/boxes work
	printf 'share: ~/work\r\nnetwork: none\r\n' | iconv -t UTF-16 >.config/aibox/boxes/default.yaml
	aibox setup box --yes
	equals "$(aibox config show --json | jq -c '[.share, .network]')" "[\"$HOME/work\",\"none\"]"

	echo '{share: none, memory: 1G, cpus: 1, disk: 8G, harnesses: [], network: open}' >.config/aibox/config.yaml
	aibox -b other setup box </dev/null
	equals "$(aibox -b other status --json | jq -r .network)" open
}
