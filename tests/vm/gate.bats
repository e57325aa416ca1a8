#!/usr/bin/env bats
# The git gate from a real guest. tests/host/git.bats has the rules.

load ../support/box
load ../support/git

setup() {
	given_box
	cp "$HOME/.gitconfig" "$BATS_TEST_TMPDIR/gitconfig"
	start_forge "$BATS_TEST_TMPDIR/forge"
	given_upstream
	given_git_login
}

teardown() {
	end_started
	cp "$BATS_TEST_TMPDIR/gitconfig" "$HOME/.gitconfig"
	restore_box_settings
}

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

@test "a guest pushes 50 MB to an SSH remote with the host's key, and fetches what follows" {
	start_forge_sshd
	git config --global core.sshCommand "$(git config --global core.sshCommand) -i $FORGE/user-key"
	aibox git allow git@other.example.org:ada/app.git --push main
	head -c 50000000 /dev/urandom >large

	in_box 'git clone -q -c core.compression=0 git@other.example.org:ada/app.git app && cd app
		cp ../large . && git add large && git commit -q -m Large && git push -q origin main'

	upstream cat-file blob main:large | cmp - large
	upstream branch later main~
	equals "$(in_box 'cd app && git fetch -q && git rev-parse origin/later')" "$(upstream rev-parse later)"
}
