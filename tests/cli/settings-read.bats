#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; "$" in quotes is meant for another reader.

load ../support/config

@test "the manual's example is valid, and its table has exactly the schema's keys" {
	local manual=$AIBOX_ROOT/docs/configuration.md
	awk '/^```/ { inside = /yaml/; next } inside' "$manual" >example.yaml
	run -0 aibox config check example.yaml --json
	equals "$(jq -c '[.memory, .mounts[1].guest]' <<<"$output")" '[8589934592,"/mnt/notes"]'
	diff <("$AIBOX_ROOT/build/bin/aibox-config" keys | sort) \
		<(sed -n '/^## Keys/,/^## [^K]/s/^| `\([^`]*\)`.*/\1/p' "$manual" | sort)
}

@test "check FILE needs no box, and its JSON reads back as the same settings" {
	rm -r "$HOME/.config"
	printf '%s\n' 'memory: 2 GB' 'ide: On' 'allow: HTTPS://Example.org/x' 'services.web: 80' >my.yaml
	aibox config check my.yaml --json >my.json
	equals "$(jq -c '[.memory, .ide, .allow, .services.web."guest-port"]' my.json)" \
		'[2147483648,true,["preset:apt","preset:npm","example.org"],80]'
	aibox config check my.json --json | cmp - my.json
	run -1 aibox config check absent.yaml
	contains "$output" "there is no file 'absent.yaml'"
	run -1 aibox config show
	contains "$output" 'aibox setup'
}

@test "a mistake is named with its file, line and nearest spelling, as plain text" {
	given_box_config default '' 'netwrok: open'
	refused "$FILE:3: unknown key 'netwrok'; did you mean 'network'?" show
	contains "$stderr" 'aibox -b default config edit'
	printf '%s\n' '"\e[2J": 1' >"$GLOBAL"
	refused "$GLOBAL:1: unknown key '?[2J'" check
	contains "$stderr" 'aibox config edit --global'
}

@test "a box overrides the global file key by key, and four lists add to it" {
	printf '%s\n' 'memory: 1G' 'disk: 9G' 'packages: [a]' 'allow: [a.org]' 'env: [A=1, B=1]' 'watch: [a]' \
		'mounts: [/opt]' 'claude: {skills: no}' >"$GLOBAL"
	given_box_config default 'memory: 2G' 'disk:' 'packages: [b]' 'allow: [b.org]' 'env: [B=2]' 'watch: [b]' \
		'mounts: [/srv]' 'claude.agents: no'
	equals "$(aibox config show --json | jq -c '[.memory, .disk, .packages, .allow, .env, .watch, [.mounts[].host], [.claude[]]]')" \
		'[2147483648,9663676416,["b"],["a.org","b.org"],["A=1","B=2"],["a","b"],["/opt","/srv"],[false,false,true,true,true,true,[]]]'
	equals "$(aibox config get --global memory)" 1G
	setting mounts.1.host /srv
	equals "$(aibox config get mirrors.apt --json)" null
}

@test "a proxy's password is hidden from show and get, and reaches the code that needs it" {
	given_box_config default 'upstream-proxy: http://ada:hunter2@proxy.example:8080'
	lacks "$(aibox config show && aibox config show --json)" hunter2
	setting upstream-proxy 'http://ada:***@proxy.example:8080'
	run -0 in_library settings/read 'config_load; echo "${CONFIG[upstream-proxy]}"'
	equals "$output" http://ada:hunter2@proxy.example:8080
}

@test "durations are read as people type them" {
	run -0 in_library settings/read 'for text; do config_normalise duration "$text"; done' 90s 2H 1h30m '1.5 hours' '1d 1s'
	equals "${lines[*]}" '90 7200 5400 5400 86401'
	run -1 in_library settings/read 'config_normalise duration 30'
	contains "$output" "'30' needs a unit"
}

@test "bad usage exits with 2" {
	run -2 aibox config shwo
	contains "$output" "did you mean 'show'?"
	run -2 aibox config set memory
	contains "$output" 'needs a key and a value'
	run -2 aibox config set ide on --json
	contains "$output" 'has no --json'
}

@test "a file holds 1 MiB, and no edit takes it past that" {
	{ printf 'ide: no\n#' && head -c $((1048576 - 9)) /dev/zero | tr '\0' x; } >"$FILE"
	setting ide false
	refused 'at most 1 MiB' set ide true
	echo >>"$FILE"
	refused "$FILE: a config file holds at most 1 MiB" check
	refused 'at most 1 MiB' check /dev/zero
}

@test "a file has 16 levels, and no anchors or tags" {
	given_box_config default 'ide: [[[[[[[[[[[[[[[]]]]]]]]]]]]]]]'
	refused 'ide: expected a single value' check
	given_box_config default 'ide: [[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]'
	refused "$FILE:2: a config file has at most 16 levels" check
	given_box_config default 'env: &a [A]'
	refused "$FILE:2: anchors (&) are not supported" check
	given_box_config default 'ide: !!bool yes'
	refused "$FILE:2: tags (!) are not supported" check
	given_box_config default 'env: ["A=&a !b *c"]'
	setting env 'A=&a !b *c'
}

@test "a file lists 10,000 rules and 1,000 services" {
	{ echo allow: && seq -f '- h%g.example' 10000 && seq -f 'services.s%g: 80' 1000; } >"$FILE"
	setting allow.10001 h10000.example
	refused 'aibox: allow: a list holds at most 10,000 items' add allow more.example
	refused 'at most 1,000' set services.more 80
	sed -i '2i - more.example' "$FILE"
	refused "$FILE:10002: allow: a list holds at most 10,000 items" check
}
