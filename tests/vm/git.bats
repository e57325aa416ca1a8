#!/usr/bin/env bats
# The git gate from a real guest. tests/host/git.bats has the rules.

load ../support/box
load ../support/git

setup() { given_box_and_forge; }
teardown() { remove_forge; }

@test "a guest clones and pushes with the host's password, which it is never given" {
	git config --global http.sslCAInfo "$FORGE/ca.pem"
	aibox git allow "$APP" --push 'agent/*'

	run -0 in_box 'git clone -q git@other.example.org:ada/app.git app && cd app
		git commit -q --allow-empty -m Work
		git rev-parse HEAD >/dev/shm/pushed-commit
		git push -q "https://$1" HEAD:refs/heads/agent/work
		git push origin main || echo "status $?"
		env; git config --list; grep -rah "" /aibox/settings' "$APP"
	equals "$(upstream log -1 --format=%s agent/work) $(upstream log -1 --format=%s main)" 'Work Write README.md'
	contains "$output" 'main: this box may push only to agent/*'
	contains "$output" 'status 1'
	contains "$output" 'you may fetch, and push to agent/*'
	lacks "$output" "$FORGE_PASSWORD"
	# The commit's ID shows that the search can succeed.
	local commit
	commit=$(upstream rev-parse agent/work)
	equals "$(python3 "$AIBOX_ROOT/tests/support/search_memory.py" "$(box_pid qemu)" \
		<<<"$FORGE_PASSWORD $(printf 'ada:%s' "$FORGE_PASSWORD" | base64) $commit")" "$commit"
}
