#!/usr/bin/env bats
# Settings, keys and certificates, as people's editors and shells save them.
# shellcheck disable=SC2016,SC2154 # Scripts for in_library; setup sets $FILE, and bats $stderr.

load ../support/config
load ../support/certificate
load ../support/saved-as

SETTINGS=$'# café\nmemory: 2G\nide: true\nenv: [NAME=é]\nclaude:\n  skills: false\nallow:\n  - a.org\n'
KEY=sk-ant-api03-made-up

# read_from FILE: stdin becomes that file, the only one with settings, and those in force are printed.
read_from() {
	: >"$GLOBAL"
	: >"$FILE"
	cat >"$1"
	aibox config show --json | jq -c '[.memory, .ide, .env, .claude.skills, .allow[-1]]'
}

# reads_cleanly TEXT [FORM]
reads_cleanly() {
	local file
	for file in "$GLOBAL" "$FILE"; do
		equals "$(printf '%s' "$1" | saved_as "${2-plain}" | read_from "$file")" '[2147483648,true,["NAME=é"],false,"a.org"]'
	done
}

# is_named TEXT LINE_AND_CAUSE
is_named() {
	local file
	for file in "$GLOBAL" "$FILE"; do
		: >"$GLOBAL"
		printf '%s\n' "$1" >"$file"
		refused "$file:$2" show
	done
}

saved_key() {
	tail -n +2 "$HOME/.local/share/aibox/keys/$1"
}

@test "either config file is read with a BOM, any line ending, and as UTF-16" {
	local form
	for form in "${SAVED_FORMS[@]}" cr; do reads_cleanly "$SETTINGS" "$form"; done
}

@test "either config file is read with tabs, odd case in values, any quoting and empty values" {
	reads_cleanly $'memory:\t2G\t# a tab\nide:\ttrue \t\nenv:\t[\tNAME=é\t]\nclaude: {skills:\tfalse}\nallow: a.org'
	reads_cleanly $'memory: 2 gB\nide: TRUE\nenv: NAME=é\nclaude.skills: oFF\nallow: HTTPS://A.Org/\nnetwork: AllowList'
	reads_cleanly $'---\n"memory": \'2G\'\n\'ide\': "true"\nenv: ["NAME=\\u00e9"]\n"claude.skills": "no"\nallow: [\'a.org\']\n...'
	reads_cleanly "$SETTINGS"$'disk:\ncpus: ~\nnetwork: ""\nshare: null\npackages: []\nservices: {}\nwatch:\n  -\n'
}

@test "what either config file cannot be read with is named, with its line" {
	is_named $'claude:\n\tskills: no' '2: YAML does not allow a tab here'
	is_named $'ide: no\nMEMORY: 2G' "2: unknown key 'MEMORY'; did you mean 'memory'?"
	is_named $'ide: no\nmemory: “2G”' '2: memory: '
	contains "$stderr" 'curly quote'
	is_named $'ide: no\n# caf\xe9 ' '2: this is not UTF-8 text; save the file as UTF-8'
}

@test "a key or a token is taken from a file in each form, and a command's key may have a BOM and CRLF" {
	local form
	for form in "${SAVED_FORMS[@]}"; do
		saved_as "$form" <<<"$KEY-$form" | aibox key set anthropic
		saved_as "$form" <<<"sk-ant-oat01-$form" | aibox login claude
		equals "$(saved_key anthropic) $(saved_key claude.login)" "$KEY-$form sk-ant-oat01-$form"
	done
	saved_as bom <<<"$KEY"$'\r\nuser: ada' >key.txt
	equals "$(in_library keys/command 'key_command_run "cat ~/key.txt"; echo "$SECRET"')" "$KEY"
}

@test "a key of 4,000 bytes is saved, and one that is longer or not text is not" {
	local longest input
	longest=$(printf '%04000d' 0)
	saved_as utf-16le <<<"$longest" | aibox key set openai
	echo "${longest}0" >longer
	iconv -t UTF-16LE <<<"$KEY" >unmarked

	for input in longer unmarked /dev/zero; do
		run -1 aibox key set openai <"$input"
		contains "$output" '4000 bytes, so nothing was saved'
	done
	equals "$(saved_key openai)" "$longest"
}

@test "ca-certs gives every certificate of a file in each form, and of files that were joined" {
	local form certificates='config_load; certificates_print_extra | sed -n "1,$1p"'
	make_certificate "$HOME" company.example
	given_box_config default "ca-certs: [$HOME/company.pem]"
	cat ca.pem server.pem >both.pem

	for form in "${SAVED_FORMS[@]}"; do
		saved_as "$form" <both.pem >company.pem
		in_library share/certificates "$certificates" "$(wc -l <both.pem)" | diff - both.pem
	done
	{ saved_as bom <ca.pem && saved_as bom <server.pem; } >company.pem
	in_library share/certificates "$certificates" "$(wc -l <both.pem)" | diff - both.pem

	openssl x509 -in ca.pem -outform der -out company.pem
	run -1 in_library share/certificates "$certificates" 1
	contains "$output" 'holds no PEM certificate'
}

@test "a guest's lines, passed on or inside an error, cannot pass for a warning of aibox's" {
	local forged=$'failed\naibox: warning: forged'
	equals "$(in_library '' 'quote_guest <<<"$1"; warn real' "$forged" 2>&1)" $'  failed\n  aibox: warning: forged\naibox: warning: real'
	run -1 in_library '' 'die "$1"' "$forged"
	equals "$output" $'aibox: failed\n  aibox: warning: forged'
}
