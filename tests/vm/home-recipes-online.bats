#!/usr/bin/env bats
# Each block of docs/recipes.md, as it is written.
# bats file_tags=slow

load ../support/box

setup() {
	given_box
}

teardown_file() {
	rm -f "$HOME/.claude.json"
	restore_box_settings
	aibox restart
}

# follow HEADING
follow() {
	local block
	block=$(sed -n "/^## $1\$/,/^## /p" "$AIBOX_ROOT/docs/recipes.md" | sed -n '/^```sh$/,/^```$/{/^```/!p}')
	[[ $block == *aibox* ]]
	PATH=$AIBOX_ROOT:$PATH bash -ec "$block" </dev/null 3>&-
}

@test "Node, also with pnpm, whose store stays out of the share" {
	echo '{"scripts": {"test": "node -p \"require(`is-number`)(42) + ` on ` + process.versions.node\""}, "dependencies": {"is-number": "7"},
		"packageManager": "pnpm@10.28.0"}' |
		tr '`' "'" >package.json
	run -0 follow Node
	contains "$output" 'true on 24.'
	in_box 'rm -r node_modules/*; pnpm install; pnpm test'
	equals "$(find "$SHARE" -name '.pnpm-store')" ''
}

@test "Python" {
	: >requirements.txt
	aibox config add env PIP_DISABLE_PIP_VERSION_CHECK=1
	printf '%s\n' 'import unittest' 'class T(unittest.TestCase):' '    def test(self): pass' >test_one.py
	run -0 follow Python
	contains "$output" 'Ran 1 test'
}

@test "Go" {
	printf 'module one\ngo 1.19\n' >go.mod
	printf '%s\n' 'package one' 'import "testing"' 'func TestOne(t *testing.T) {}' >one_test.go
	run -0 follow Go
	contains "$output" $'ok  \tone'
}

@test "Rust" {
	printf '%s\n' '[package]' 'name = "one"' 'version = "0.1.0"' '[lib]' 'path = "one.rs"' 'doctest = false' >Cargo.toml
	echo '#[test] fn one() {}' >one.rs
	run -0 follow Rust
	contains "$output" '1 passed'
}

@test "C" {
	# Autoconf refuses the punctuation in the share's path.
	aibox config add mounts "{host: $BATS_TEST_TMPDIR, guest: /mnt/plain, writable: true}"
	aibox restart
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' 'AC_INIT([one], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC 'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >configure.ac
	printf '%s\n' 'check_PROGRAMS = one' 'TESTS = one' >Makefile.am
	echo 'int main(void) { return 0; }' >one.c
	run -0 follow 'C, with submodules'
	contains "$output" 'PASS: one'
}

@test "a database" {
	run -0 follow 'A database'
	contains "$output" '(1 row)'
	as_box_root 'systemctl disable --now postgresql'
}

@test "an MCP server" {
	in_box 'sudo npm install --global @modelcontextprotocol/server-memory'
	jq -n '{mcpServers: {memory: {command: "/host/bin/mcp-server-memory"}}}' >"$HOME/.claude.json"
	# The harness is given no way out.
	aibox config set network none
	aibox config add env MCP_TIMEOUT=180000
	run -0 follow 'An MCP server'
	[[ $output == *'memory: mcp-server-memory'*Connected* ]]
}

@test "handing a box to a team-mate" {
	follow 'Handing a box to a team-mate'
	aibox box create mate --from box.json --yes
	equals "$(aibox -b mate config get packages)" "$(aibox config get packages)"
	aibox box remove mate --yes
}
