#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; "$" in quotes is meant for another reader.

load ../support/config

@test "set, add, remove and unset keep comments, layout and mode" {
	given_box_config default '# Mine' 'memory: 4G   # plenty' '' 'packages: [jq] # tools' 'ide: yes'
	chmod 640 "$FILE"
	run -0 aibox config set memory '2 GB'
	equals "$output" ''
	aibox config add packages curl,git
	aibox config remove packages jq
	aibox config unset ide
	aibox config set providers.anthropic.daily-tokens 5M
	holds "$FILE" 'version: 1' '# Mine' 'memory: 2G   # plenty' '' 'packages: [curl, git] # tools' \
		'providers:' '  anthropic:' '    daily-tokens: 5000000'
	equals "$(stat -c %a "$FILE")" 640
	refused "network: unknown value 'opne'; did you mean 'open'?" set network opne
}

@test "a BOM, CRLF and UTF-16 are read, and written back as they came" {
	local encoding
	for encoding in UTF-8 UTF-16LE UTF-16BE; do
		printf '\xef\xbb\xbf# caf\xc3\xa9\r\nide: no\r\n' | iconv -f UTF-8 -t "$encoding" >"$FILE"
		aibox config set disk 50G
		printf '\xef\xbb\xbf# caf\xc3\xa9\r\nide: no\r\ndisk: 50G\r\n' | iconv -f UTF-8 -t "$encoding" | cmp - "$FILE"
	done
	setting disk 50G
	printf x >>"$FILE"
	refused 'this is not UTF-16BE text' check
}

@test "punctuation in a value stays text, and a relative path starts in the current folder" {
	local value=$'A=$(touch made) `id` "\'\\ #: [é], {&}' folder='a b: #"é'
	aibox config add env "$value"
	run -0 in_library settings/read 'config_load; config_list items env; echo "${items[@]}"'
	equals "$output" "$value"
	[[ ! -e made ]]
	mkdir "$folder"
	aibox config set share "$folder"
	setting share "$HOME/$folder"
}

@test "the first global rule keeps the default presets, in a private file" {
	rm -r "$HOME/.config"
	aibox config add --global allow a.org
	holds "$GLOBAL" 'version: 1' 'allow:' '  - preset:apt' '  - preset:npm' '  - a.org'
	equals "$(stat -c %a "$GLOBAL")" 600
}

@test "a box cannot drop a rule that all boxes have, and is told so" {
	given_box_config default 'allow: [preset:apt, a.org]'
	run -0 aibox config remove allow preset:apt
	contains "$output" "'preset:apt' still applies"
	refused 'remove it there with --global' remove allow preset:apt
	run -0 aibox config set allow none
	contains "$output" 'the settings of all boxes add to this list'
	run -0 aibox config remove --global allow preset:apt
	equals "$output" ''
	setting allow preset:npm
}

@test "a global change that would break a box is refused" {
	echo 'services.web.port: 8080' >"$GLOBAL"
	given_box_config default 'services.web.lan: no'
	refused "would break box 'default'" unset --global services.web
	given_box_config default 'broken: already'
	aibox config unset --global services.web
	equals "$(<"$GLOBAL")" ''
}

@test "changes made at once are all kept" {
	local number pids=()
	for number in {1..8}; do
		aibox config add packages "p$number" &
		pids+=("$!")
	done
	for number in "${pids[@]}"; do wait "$number"; done
	equals "$(aibox config get packages | sort | xargs)" 'p1 p2 p3 p4 p5 p6 p7 p8'
	equals "$(ls "${FILE%/*}")" default.yaml
}

@test "a linked file is changed where it lies; a read-only or lost one is an error" {
	mkdir dotfiles
	echo 'ide: no' >dotfiles/aibox.yaml
	ln -s ../../dotfiles/aibox.yaml "$GLOBAL"
	aibox config set --global ide yes
	[[ -L $GLOBAL ]]
	holds dotfiles/aibox.yaml 'ide: true'
	chmod 444 dotfiles/aibox.yaml
	refused "cannot change $HOME/dotfiles/aibox.yaml" set --global ide no
	setting ide true
	chmod 000 dotfiles/aibox.yaml
	refused 'cannot read it: Permission denied' show
	rm -f dotfiles/aibox.yaml
	refused "$GLOBAL: this link leads to no file" show
}

@test "edit keeps a bad draft, goes on with it, and saves it once it is valid" {
	export VISUAL='sed -i "\$a memory: lots"'
	refused 'what you typed is kept in' edit
	contains "$stderr" ":2: memory: 'lots' is not a size"
	VISUAL='sed -i s/lots/1G/' run -0 aibox config edit
	holds "$FILE" 'version: 1' 'memory: 1G'
	VISUAL=false refused 'the editor failed' edit
	equals "$(find "$HOME/.local/state/aibox/drafts" -type f)" ''
}

@test "edit does not overwrite a change made meanwhile" {
	VISUAL='"$AIBOX_ROOT/aibox" config set ide on && echo "cpus: 1" >>' run -1 aibox config edit
	contains "$output" 'changed while you were editing it'
	holds "$FILE" 'version: 1' 'ide: true'
	VISUAL=true run -0 aibox config edit
	holds "${output##* }" 'version: 1' 'cpus: 1'
}

@test "a folder that a box may not have is refused, however the change is made" {
	mkdir work
	refused 'it is your home folder' set share '~'
	refused "would break box 'default'" add --global mounts '~'
	VISUAL='sed -i "\$a share: ~"' refused 'it is your home folder' edit
	aibox config set share work
	rmdir work
	refused 'there is no such folder' check
	aibox config set share none
}

@test "a change that a started box cannot take says that it waits for a restart" {
	in_library 'settings/read runtime/needs-restart' 'config_load; mkdir -p "$BOX_RUN"; pending_settle "${BOOT_KEYS[@]}" "${PROVISION_KEYS[@]}"'
	run -0 aibox config set network open
	equals "$output" 'aibox was updated while this box ran, and only a restart completes that: aibox restart'
	in_library runtime/markers 'marker_set layout'
	run -0 aibox config set network none
	equals "$output" ''
	run -0 aibox config set --global memory 1G
	equals "$output" 'Changes to memory wait for a restart: aibox restart'
	run -0 aibox config set memory 4G
	equals "$output" ''
	aibox config set memory 2G
	run -0 aibox config set disk 100G
	equals "$output" 'Changes to memory, disk wait for a restart: aibox restart'
}
