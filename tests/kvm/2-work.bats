#!/usr/bin/env bats
# A day's work in the box that setup has started.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/kvm
load ../support/git
load ../support/web

@test "Claude Code commits from a terminal with no warning, and its run is reviewed and undone" {
	given_ada_box
	given_model_for_ada
	given_project tides

	ada_types 'aibox run claude -- --print "$1"' 'RUN: systemd-detect-virt >virt && git add virt && git commit -m by-claude'
	terminal_ends_well
	terminal_has MOCK_DONE
	terminal_has 'aibox undo'
	lacks "$(terminal capture-pane -pJ -S -500)" 'extra certs'
	equals "$(jq -r .key "$MODEL_LOG" | sort -u)" "$MODEL_KEY"
	equals "$(as_ada 'git log --format="%s by %an"; stat -c %U virt')" $'by-claude by Ada\nfirst by Ada\nada'

	run -0 aibox review --run "$(aibox undo --list --json | jq '.[-1].id')"
	contains "$output" by-claude
	contains "$output" +kvm
	aibox undo --yes
	equals "$(as_ada 'git log --format=%s; git status --short; ls')" $'first\ntracked'
}

@test "a snapshot of the running box brings back its disk and its share" {
	given_ada_box
	given_project saved
	in_box 'echo before >~/note'
	aibox snapshot create before
	in_box 'echo after | tee ~/note >tracked'

	aibox snapshot revert before --yes

	equals "$(in_box 'cat ~/note tracked')" $'before\nfirst'
	box_runs_under kvm
}

@test "a push goes through the gate with her password, to the branches of the rule alone" {
	given_ada_box
	given_project pushed
	start_forge "$BATS_TEST_TMPDIR/forge"
	given_upstream
	as_host_root 'ip address replace "$1/32" dev lo; grep -q "$2" /etc/hosts || echo "$1 $2" >>/etc/hosts' "$FORGE_ADDRESS" other.example.org
	machine_forward "$FORGE_ADDRESS:443"
	as_ada 'cat >~/forge.pem' <"$FORGE/ca.pem"
	as_ada 'git config --global http.sslCAInfo ~/forge.pem; git config --global credential.helper store; cat >~/.git-credentials' \
		<<<"https://ada:$FORGE_PASSWORD@other.example.org"
	aibox git allow "$APP" --push 'agent/*'

	run -1 in_box 'git clone -q "https://$1" app && cd app && git commit -q --allow-empty -m Work
		git push -q origin HEAD:refs/heads/agent/work && git push origin main' "$APP"

	contains "$output" 'this box may push only to agent/*'
	equals "$(upstream log -1 --format=%s agent/work), $(upstream log -1 --format=%s main)" 'Work, Write README.md'
}

@test "the console shows the box and changes it, for its token alone" {
	given_ada_box
	ada_types 'aibox web --no-open --port 8787'
	eventually "$PATIENCE" terminal_has_or_ended '#token='
	[[ $(terminal capture-pane -pJ) =~ (http://[0-9.:]+)/#token=([^[:space:]]+) ]]
	# shellcheck disable=SC2034 # Read by api.
	ORIGIN=${BASH_REMATCH[1]} TOKEN=${BASH_REMATCH[2]}
	machine_forward_back "${ORIGIN#http://}"

	contains "$(curl -fsS "$ORIGIN/")" '<title>aibox'
	request status
	answered 401
	api status
	answered 200 '"accelerator":"kvm"'
	api net/allow -d '{"rule": "clicked.example.org"}'
	is_allowed() { [[ $(aibox config get allow) == *clicked.example.org* ]]; }
	eventually 300 is_allowed

	terminal send-keys C-c
	terminal_ends_well
}

@test "doctor proves each protection" {
	given_ada_box
	examine 0
	contains "$(lines_with held)" 'kvm logout namespaces apparmor selinux landlock'
	contains "$(lines_with held)" 'qemu share-daemon ssh broker'
}
