#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.

load ../support/common
load ../support/namespace

setup() {
	given_home
	given_box_config default 'harnesses: []'
	BOX_FILE=.config/aibox/boxes/default.yaml
	LOG=.local/state/aibox/boxes/default/net/net.log
}

teardown() {
	end_started
	remove_home
}

# The rules that are not there by default, as "RULE SOURCE PRIVATE TIMED".
rules() {
	aibox net list --json |
		jq -r '.rules[] | select(.rule | test("^preset:(apt|npm)$") | not) | "\(.rule) \(.source) \(.private) \(.expires != null)"'
}

# logged TIME ID EVENT HOST PORT DETAIL SENT RECEIVED FIX
logged() {
	mkdir -p "${LOG%/*}"
	printf '1\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$@" >>"$LOG"
}

given_log() {
	logged 100 a allowed good.test 443 preset:x 0 0 '' \
		110 b blocked bad.test 443 not-listed 0 0 'net allow bad.test'
	mv "$LOG" "$LOG.1"
	logged 120 c allowed good.test 443 preset:x 0 0 '' \
		130 a closed good.test 443 preset:x 2048 5000000000 '' \
		140 d failed dead.test 80 'said "no"' 0 0 '' \
		150 e blocked bad.test 443 not-listed 0 0 'net allow bad.test'
}

@test "allow stores rules in canonical form, in the place that the options name, and remove takes them out" {
	aibox net allow HTTPS://Example.ORG./page 'bücher.example:22'
	aibox net allow wiki.corp --private
	aibox net allow '*.all.example' --global --for 1h
	local expected=$'example.org box false false\nxn--bcher-kva.example:22 box false false\nwiki.corp box true false'
	equals "$(rules)" "$expected"$'\n*.all.example global false true'

	run -1 --separate-stderr aibox net remove example.org '*.all.example'
	contains "$stderr" "aibox net remove '*.all.example' --global"
	aibox net remove --global '*.all.example'
	aibox net remove wiki.corp
	equals "$(rules)" 'xn--bcher-kva.example:22 box false false'
}

@test "a rule with a time limit stays out of the config file, and ends or becomes permanent" {
	aibox net allow 203.0.113.1 203.0.113.2 --for=1h
	lacks "$(<"$BOX_FILE")" 203
	run -0 aibox net check 203.0.113.1
	aibox net allow 203.0.113.2
	sed -i 's/\t[0-9]*$/\t1000/' .local/share/aibox/boxes/default/timed-rules
	printf 'allow\tx.test\ta[$(touch planted)]\n' >>.local/share/aibox/boxes/default/timed-rules

	run -1 aibox net check 203.0.113.1
	equals "$(rules)" '203.0.113.2 box false false'
	[[ ! -e planted ]]
}

@test "bad input is refused by name, with nothing changed" {
	cp "$BOX_FILE" before
	run -1 --separate-stderr aibox net allow fine.example 'not a host'
	contains "$stderr" 'not a host'
	run -1 aibox net allow fine.example --for soon
	run -1 aibox net allow '*.corp.example' --private
	run -1 --separate-stderr aibox net remove absent.example
	contains "$stderr" 'there is no rule absent.example'
	run -2 --separate-stderr aibox net alow x
	contains "$stderr" "did you mean 'allow'"
	run -2 aibox net allow
	run -2 aibox net list --private
	run -2 aibox net check 'a..b'
	run -2 aibox net check '*.example.org'
	run -2 aibox net log --last 'x[0]'
	cmp before "$BOX_FILE"
}

@test "many rules are added all or none, up to the limit, and removed together" {
	local many
	mapfile -t many < <(seq -f 'a-host-with-a-long-name-%g.example' 9997)
	aibox net allow "${many[@]}" 2>/dev/null
	cp "$BOX_FILE" before

	run -1 aibox net allow '*.a.example' '[2001:db8::1]:22' 203.0.113.1 one-more.example
	contains "$output" 'at most 10,000 items'
	cmp before "$BOX_FILE"
	aibox net allow '*.a.example' '[2001:db8::1]:22' 203.0.113.1 203.0.113.1

	run -1 aibox net remove absent.example "${many[@]}"
	equals "${lines[0]}" 'aibox: there is no rule absent.example'
	equals "$(rules | cut -d ' ' -f 1)" $'*.a.example\n[2001:db8::1]:22\n203.0.113.1'
}

@test "remove can take one kind of a host's rules, and says that another stays" {
	aibox net allow a.example --for 1h
	aibox net allow a.example --private
	aibox config add allow a.example

	run -2 aibox net remove a.example --timed --lasting
	run -0 aibox net remove a.example --timed
	contains "$output" 'a.example is still allowed, by a rule of another kind'
	run -1 aibox net remove a.example --timed
	aibox net remove a.example --private

	equals "$(aibox net list --json | jq -c '[.rules[] | select(.rule == "a.example") | [.private, .expires]]')" '[[false,null]]'
}

@test "list marks the rules that cover a brokered host" {
	aibox key set anthropic <<<sk-made-up
	run -0 aibox net allow '*.anthropic.com' api.anthropic.com:80 api.anthropic.com:22 anthropic.com
	contains "$output" 'api.anthropic.com:443 stays blocked'

	equals "$(aibox net list --json | jq -c '[.rules[] | select(.source == "box" and .brokered != []).rule]')" '["*.anthropic.com","api.anthropic.com:80"]'
	contains "$(aibox net list | grep -F api.anthropic.com:80)" 'stays blocked, as brokered: api.anthropic.com:443'
}

@test "remove names each rule that the settings of all boxes still allow" {
	aibox net allow a.example b.example
	aibox net allow a.example b.example --global

	run -0 aibox net remove a.example b.example

	equals "$(grep -c "[ab].example.* still applies" <<<"$output")" 2
}

@test "check names the rule or the command, for the box that was asked about" {
	given_box_config web 'allow: ["203.0.113.9:22"]'

	run -0 aibox -b web net check 203.0.113.9:22
	equals "$output" '203.0.113.9:22 is allowed by 203.0.113.9:22'
	run -1 --separate-stderr aibox -b web net check http://Other.example/x
	equals "$output" 'other.example:80 is not on the allow list'
	equals "$stderr" 'To allow it: aibox -b web net allow other.example'
	run -1 aibox net check 203.0.113.9:22
}

@test "a harness brings its preset, which goes only with the harness" {
	given_box_config default 'harnesses: [claude]'

	equals "$(rules)" 'preset:claude harness false false'
	contains "$(aibox net list)" claude.ai:443
	run -1 --separate-stderr aibox net remove preset:claude
	contains "$stderr" 'aibox config remove harnesses claude'
}

@test "each harness brings its hosts" {
	local folder
	for folder in "$AIBOX_ROOT"/services/harness/*; do
		given_box_config default "harnesses: [${folder##*/}]"
		equals "$(rules)" "preset:${folder##*/} harness false false"
	done
}

@test "every line of every preset is a rule in canonical form" {
	local hosts
	hosts=$(grep -hEv '^(#|$)' "$AIBOX_ROOT"/services/presets/* "$AIBOX_ROOT"/services/harness/*/hosts | sort -u)
	jq -Rn '{allow: [inputs]}' <<<"$hosts" >all.yaml

	equals "$(aibox config check all.yaml --json | jq -r '.allow[] | select(startswith("preset:") | not)')" "$hosts"
}

@test "suggest goes by file names, follows no link, and a new box asks once" {
	mkdir -p share/{app,node_modules/x} elsewhere
	touch share/{package.json,app/Cargo.toml,pyproject.toml,node_modules/x/go.mod} elsewhere/pom.xml
	ln -s ../elsewhere share/link
	given_box_config default "share: $HOME/share"

	equals "$(aibox net suggest --json | jq -c .)" \
		'[{"rule":"preset:cargo","file":"Cargo.toml","warning":null},{"rule":"preset:pypi","file":"pyproject.toml","warning":null}]'
	run -0 in_library setup/offers 'config_load; offers_make' </dev/null
	contains "$output" 'aibox net allow preset:cargo preset:pypi'
	lacks "$(<"$BOX_FILE")" preset
	in_library setup/offers 'config_load; ASSUME_YES=true; offers_make'
	equals "$(aibox net suggest --json)" '[]'
}

@test "suggest and list warn of a preset where anyone can receive data" {
	mkdir share
	touch share/{go.mod,Cargo.toml}
	given_box_config default "share: $HOME/share" 'harnesses: []'

	run -0 --separate-stderr aibox net suggest
	contains "$stderr" 'preset:go is a way out for all that the box can read: large modules'
	lacks "$stderr" 'preset:cargo is'
	equals "$(aibox net suggest --json | jq -c 'map(.warning | type)')" '["null","string"]'

	aibox net allow preset:go preset:cargo
	run -0 aibox net list
	contains "$output" $'Anyone can receive data through: preset:npm preset:go\n'
	equals "$(aibox net list --json | jq -c '.rules | map(select(.warning).rule)')" '["preset:npm","preset:go"]'
	equals "$(aibox net list --json | jq '.rules[] | select(.rule == "preset:go").hosts | any(. == "storage.googleapis.com:443")')" true
}

@test "log joins each connection's lines across a rotation, and groups the refusals" {
	run -0 --separate-stderr aibox net log
	contains "$stderr" 'Nothing has been logged'
	given_log

	run -0 env TZ=UTC "$AIBOX_ROOT/aibox" net log
	equals "$(tr -s ' ' <<<"${lines[1]}")" '1970-01-01 00:01:40 good.test 443 allowed 2.0K 4.7G preset:x'
	equals "$(tr -s ' ' <<<"${lines[-1]}")" 'bad.test:443 2 not-listed aibox net allow bad.test'
	equals "$(aibox net log --json --last 3 | jq -c '[.connections[] | [.verdict, .open]]')" \
		'[["allowed",true],["failed",false],["blocked",false]]'
	lacks "$(aibox net log --blocked)" good.test
}

@test "a damaged or hostile log line is left out" {
	logged 100 a blocked $'bad\e[2J' 443 x 0 0 '' 100 b blocked x.test 443 x 0 0 'net allow x; reboot' \
		'a[1]' c blocked x.test 443 x 0 0 '' 100 d blocked x.test 04 x 0 0 '' 100 e failed y.test 1 "\\" 0 0 ''
	printf '1\t100\tf\tblo' >>"$LOG"

	equals "$(aibox net log --json | jq -c '[.connections[].host]')" '["y.test"]'
}

@test "the notice and the summary cover the time asked for" {
	given_log

	equals "$(in_library net/log 'netlog_blocked_notice 150' 2>&1)" 'Blocked bad.test:443. To allow it: aibox net allow bad.test'
	equals "$(in_library net/log 'netlog_blocked_notice 151' 2>&1)" ''
	equals "$(in_library net/log 'netlog_summary_json 100 125' | jq -c '[(.allowed[] | .connections, .received), .blocked[].count]')" \
		'[2,5000000000,1]'
	equals "$(in_library net/log 'netlog_summary_json 125' | jq -c .allowed)" '[]'
	logged 160 f blocked c.test 1 x 0 0 '' 160 g blocked d.test 1 x 0 0 '' 160 h blocked e.test 1 x 0 0 ''
	equals "$(in_library net/log 'netlog_blocked_notice 0' 2>&1)" \
		'Blocked bad.test:443, c.test:1, d.test:1 and 1 more. See why, and how to allow: aibox net log --blocked'
}

@test "log --follow prints each line as it comes" {
	start "$AIBOX_ROOT/aibox" net log --follow --blocked >text
	start "$AIBOX_ROOT/aibox" net log --follow --json >json

	logged 100 a allowed good.test 443 x 0 0 '' 110 b blocked bad.test 443 not-listed 0 0 'net allow bad.test'

	eventually 10 grep -q 'bad.test:443 .*aibox net allow bad.test' text
	eventually 10 grep -q bad.test json
	lacks "$(<text)" good.test
	equals "$(jq -r .verdict json)" $'allowed\nblocked'
}

@test "a change that cannot be carried into the running box fails, and is saved all the same" {
	local run
	run=$(in_library '' 'mkdir -p "$BOX_RUN/guest"; : >"$BOX_RUN/mounts"; echo "$BOX_RUN"')
	run -0 aibox net allow first.example
	# The guest's settings cannot be written there, and that is not the last step of applying them.
	rm -r "$run/guest/settings"
	touch "$run/guest/settings"

	run -1 aibox net allow second.example
	contains "$output" 'except as said above'
	grep -q second.example "$run/proxy/policy"
	run -1 aibox net remove first.example --global
	run -1 aibox net remove first.example
	contains "$output" 'except as said above'
	equals "$(rules)" 'second.example box false false'
}

@test "a file is not replaced by the output of a command that failed halfway" {
	echo before >file
	run -1 in_library '' 'halfway() { echo one; false; echo two; }; with_lock test test write_file "$HOME/file" halfway'
	equals "$(cat file*)" before
	in_library '' 'whole() { echo one; echo two; }; with_lock test test write_file "$HOME/file" whole'
	equals "$(cat file*)" $'one\ntwo'
}
