#!/usr/bin/env bats
# Forks of odd repositories, and agents and users who rewrite what they have shared.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; scripts are for the clone.

# bats file_tags=slow

load ../support/task

setup_file() { given_stand_in_install; }
setup() { given_project; }
teardown() { remove_project; }

@test "a check that was interrupted takes nothing from the next round" {
	local folder
	folder=$(aibox task --detach --check 'touch litter "$HOME/checking"; sleep 60' 'echo one >one' 3>&-)
	eventually 30 test -e "$HOME/.local/share/aibox/boxes/task-${folder##*/}/home/checking"
	kill -KILL "$(task_pid "$folder" worker)"
	aibox tasks show "$folder" --follow
	# The stand-in's processes outlive its box.
	rm "$HOME/.local/share/aibox/boxes/task-${folder##*/}/home/.task-${folder##*/}/running"

	run -1 aibox tasks continue "$folder" --timeout 3s 'echo two >two; sleep 60'

	equals "$(git ls-tree --name-only "$(aibox tasks fetch "$folder")" | xargs)" 'one tracked two'
}

@test "a repository inside the clone is named by diff, and remove asks about it" {
	aibox workspace create fix
	in_clone fix 'git init -q empty; echo x >empty/file; git init -q full; git -C full commit -q --allow-empty -m one'

	run -0 aibox workspace diff fix
	contains "$output" 'full is a submodule or a repository of its own'
	run -1 aibox workspace remove fix
	contains "$output" $'the repository empty\n  the repository full'

	in_clone fix 'rm -rf empty; git add full 2>/dev/null; git commit -qm link'
	aibox workspace fetch fix
	run -1 aibox workspace remove fix
	contains "$output" 'the repository full'
}

@test "--dirty leaves what any of git's lists ignores or a filter covers, and a planted link gives nothing away" {
	commit_file .gitattributes '*.key filter=crypt'
	commit_file one.key cipher
	mkdir -p "$HOME/.config/git"
	git config --file "$HOME/.config/git/config" core.excludesFile "$HOME/ignored"
	echo by-global >"$HOME/ignored"
	echo by-local >.git/own-ignored
	git config core.fileMode false
	chmod +x tracked
	echo plain | tee one.key by-global by-local >wanted
	printf '%040d\n' 7 >.git/token
	ln -s token .git/shallow

	git config core.excludesFile "$HOME/other"
	run -1 aibox workspace create fix --dirty
	contains "$output" 'which is not read for --dirty'
	git config core.excludesFile .git/own-ignored
	run -0 aibox workspace create fix --dirty

	contains "$output" 'one.key (it has a git filter)'
	equals "$(in_clone fix 'git status --short; test ! -e .git/shallow')" '?? wanted'
}

@test "a result cannot pass the user's commits off as its own, to undo them unseen" {
	local first tip
	first=$(git rev-parse HEAD)
	commit_file guard 'a fix'
	aibox workspace create fix
	tip=$(git commit-tree -p HEAD -m innocent "$first^{tree}")
	{
		printf '%s\n' '# v2 git bundle' "-$first" "$tip refs/heads/aibox/fix" ''
		git pack-objects -q --revs --stdout <<<"$tip"$'\n'"^$first"
	} >"$HOME/forged"

	run -1 aibox workspace diff fix
	contains "$output" 'does not build on one newest commit of yours'

	rm "$HOME/forged"
	in_clone fix 'git reset -q --hard HEAD~; echo x >older'
	equals "$(aibox workspace diff fix --json | jq -r '"\(.base) \(.files[].path)"')" "$first older"
}

@test "fetch follows an agent that drops a commit, and a user who amends one" {
	aibox workspace create fix
	in_clone fix 'for name in good bad; do echo x >$name; git add $name; git commit -qm $name; done'
	aibox workspace fetch fix
	in_clone fix 'git reset -q --hard HEAD~'
	run -0 aibox workspace fetch fix
	contains "$output" 'were rewritten since'
	equals "$(git log -1 --format=%s aibox/fix)" good

	git switch -q aibox/fix && git commit -q --amend -m better && git switch -q main
	run -1 aibox workspace fetch fix
	aibox workspace sync fix
	aibox workspace fetch fix
	contains "$(git log --format=%s aibox/fix)" better
}

@test "sync keeps the user's changes to submodules" {
	local name
	git init -q "$HOME/library" && (cd "$HOME/library" && commit_file code one)
	for name in moved removed; do git -c protocol.file.allow=always submodule -q add "$HOME/library" "$name"; done
	git commit -qm submodules
	aibox workspace create fix
	in_clone fix 'echo x >new'
	git switch -q "$(aibox workspace fetch fix)"
	(cd moved && commit_file code two)
	git commit -qam moved && git switch -q main
	git rm -q removed && git commit -qm removed

	aibox workspace sync fix
	aibox workspace fetch fix

	equals "$(git ls-tree -d aibox/fix | cut -d ' ' -f 3)" "$(git -C moved rev-parse HEAD)"$'\tmoved'
}

@test "a task that is taken over follows its own branch, and its fetch does not block the workspace's" {
	local id
	git switch -qc feature
	commit_file tracked second
	id=$(aibox task 'echo x >made') id=${id##*/}
	aibox workspace create "$id"
	aibox tasks fetch "$id"
	git commit -q --amend -m rewritten
	git switch -q main && commit_file elsewhere main

	aibox workspace sync "$id"
	aibox workspace fetch "$id"

	equals "$(git ls-tree --name-only "aibox/task-$id" | xargs)" 'made tracked'
	in_clone "task-$id" 'git fsck --strict --no-dangling'
}
