#!/usr/bin/env bats
# shellcheck disable=SC2016 # The backquotes are Markdown's.
# Holds the manual to the product: its links, its table of commands, and the commands, options and output that it shows.

load ../support/common

setup() {
	given_home
	PAGES=("$AIBOX_ROOT"/*.md "$AIBOX_ROOT"/docs/*.md)
}

teardown() { remove_home; }

# anchors PAGE: one for each heading, spelt as the forges do.
anchors() {
	awk '/^```/ { code = !code } !code && sub(/^#+ /, "") { $0 = tolower($0); gsub(/[^a-z0-9 _-]/, ""); gsub(/ /, "-"); print }' "$1"
}

broken_links() {
	local page link file
	for page; do
		while read -r link; do
			file=${page%/*}/${link%%#*}
			[[ $link != '#'* ]] || file=$page
			[[ -e $file && ($link != *'#'* || $'\n'$(anchors "$file")$'\n' == *$'\n'"${link#*#}"$'\n'*) ]] || echo "${page##*/}: $link"
		done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
	done
}

# Each "aibox COMMAND WORD..." in code, up to where the words stop being aibox's own.
command_lines() {
	awk '/^```/ { code = !code; shell = /^```(sh|console)/; next }
		code && shell && sub(/^(\$ )?(\.\/)?aibox /, "") { print }
		code && shell && sub(/^\.\/setup\.sh/, "setup") { print }
		!code { count = split($0, parts, "`"); for (i = 2; i <= count; i += 2) if (sub(/^aibox /, "", parts[i])) print parts[i] }' "$@" |
		sed -E 's/^-b [^ ]+ ?//; s/ (--|#|\\?\|)( .*|$)//; s/^exec .*/exec/; s/[][]//g' | grep '^[a-z]' | sort -u
}

unknown_words() {
	local words word help
	while read -ra words; do
		help=$(sed -n 's/^#://p' "$AIBOX_ROOT/lib/cmd/${words[0]}.sh" 2>/dev/null) || {
			echo "${words[0]}"
			continue
		}
		for word in "${words[@]:1}"; do
			# An option, or the action of a command that has actions.
			[[ $word == -* || ($word == "${words[1]}" && $word =~ ^[a-z]+$ && $help =~ ^\ aibox\ [a-z]+\ [a-z]) ]] || continue
			[[ $help =~ [^a-z-]"$word"([^a-z-]|$) ]] || echo "${words[0]} $word"
		done
	done < <(command_lines "$@")
}

@test "every link leads to a file and a heading, and the README lists every page" {
	equals "$(broken_links "${PAGES[@]}")" ''
	local page
	for page in "$AIBOX_ROOT"/docs/*.md; do
		contains "$(<"$AIBOX_ROOT/README.md")" "](docs/${page##*/}) |"
	done
	printf '%s\n' '## The `top`' '[a](#the-top) [b](page.md#end) [c](gone.md) [d](page.md)' >page.md
	equals "$(broken_links ./page.md)" $'page.md: page.md#end\npage.md: gone.md'
}

@test "the table of commands says what 'aibox help' does" {
	run -0 aibox help --all
	contains "$output" '  run  '
	diff <(sed -nE 's/^  ([a-z-]+) +/\1 /p; s/^([A-Z].*):$/\1/p' <<<"$output") \
		<(sed -nE 's/^\| \[?`([a-z-]+)`[^|]*\| (.*) \|$/\1 \2/p; s/^## //p' "$AIBOX_ROOT/docs/commands.md")
}

@test "each command, action and option that the manual names is in the help" {
	equals "$(unknown_words "${PAGES[@]}")" ''
	printf '%s\n' 'Try `aibox stop` or `aibox -b a net deny x`.' '```sh' 'aibox net log --block --json # --no' '```' >page.md
	equals "$(unknown_words page.md)" $'net deny\nnet --block\nstop'
}

@test "the manual's receipt is what a run prints" {
	cat >run.json <<-'END'
		{"id": 7, "kind": "run", "harness": "claude", "folder": "/home/ada/work/app", "created": 0, "ended": 720, "before": "x",
		 "files": {"added": 2, "modified": 5, "git": true, "paths": 8},
		 "branches": [{"name": "fix", "change": "added"}, {"name": "main", "change": "modified"}],
		 "elsewhere": {"count": 2, "paths": [{"path": "/home/ada/work/app/node_modules", "changes": 312},
		                                     {"path": "/home/ada/work/lib/x.c", "changes": 1}]},
		 "uncovered": {"host": "/home/ada/work", "count": 2, "gone": 1,
		               "paths": [{"path": "app/data/target"}, {"path": "app/node_modules", "change": "modified"}]},
		 "receipt": {"risky": [{"path": "/home/ada/work/app/.envrc"}], "tokens": 184220,
		             "network": {"allowed": [{"host": "docs.example.org"}], "blocked": [{"host": "example.net"}]}}}
	END
	run -0 in_library history/receipt 'CONFIG[share]=/home/ada/work; receipt_show run.json'
	equals "$output" "$(sed -n '/^Run 7/,/Undo/p' "$AIBOX_ROOT/docs/snapshots.md")"
}
