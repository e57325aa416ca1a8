#!/usr/bin/env bats
# A workspace's life, with a stand-in for its VM. The tests act as its agent, in its clone.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # bats sets stderr and output; scripts are for the clone.

load ../support/task

setup_file() { given_stand_in_install; }
setup() { given_project; }
teardown() { remove_project; }

@test "work is reviewed and fetched, the user's commits on its branch are never lost, and sync brings theirs in" {
	local before
	before=$(repository_state)
	aibox workspace create fix
	in_clone fix 'echo theirs >new; git add new; git commit -qm committed; echo x >.envrc'

	run -0 --separate-stderr aibox workspace diff fix --json
	equals "$(jq -c '[.files[] | [.path, .change, .risky != null]], .files[1].patch[-8:]' <<<"$output")" \
		$'[[".envrc","added",true],["new","added",false]]\n"+theirs\\n"'
	equals "$(in_clone fix 'git status --short')" '?? .envrc'
	equals "$(repository_state)" "$before"
	run -1 aibox workspace remove fix
	contains "$output" '2 commits to 2 files'

	run -0 --separate-stderr aibox workspace fetch fix
	contains "$stderr" '  .envrc ('
	git switch -q "$output"
	commit_file mine mine
	in_clone fix 'seq 300000 >more'
	run -0 aibox workspace diff fix
	contains "$output" $'+theirs\nThese files are not shown, since one is over 1 MiB or all are over 8 MiB:\n  more'
	run -1 aibox workspace fetch fix
	contains "$output" 'is checked out'
	git switch -q main
	run -1 aibox workspace fetch fix
	contains "$output" 'aibox workspace sync fix'
	equals "$(git log -1 --format=%s aibox/fix)" mine

	commit_file Makefile second
	aibox workspace sync fix
	run -0 --separate-stderr aibox workspace fetch fix

	equals "$(git ls-tree --name-only aibox/fix | xargs)" '.envrc Makefile mine more new tracked'
	contains "$stderr" "git log -p $(git rev-parse --short=12 main).."
	lacks "$stderr" Makefile
	contains "$stderr" '  .envrc ('
	git fsck --strict
	aibox workspace remove fix
	equals "$(aibox workspace list --json)" '[]'
}

@test "a conflict is left for the agent, rewritten commits replace only their own, and a forged result is refused" {
	aibox workspace create fix
	in_clone fix 'echo theirs >tracked'
	aibox workspace fetch fix
	in_clone fix 'git commit -q --amend -m amended'
	run -0 aibox workspace fetch fix
	contains "$output" 'were rewritten since'
	commit_file tracked ours

	run -1 aibox workspace sync fix
	contains "$output" 'the merge has conflicts'
	run -1 aibox workspace fetch fix
	contains "$output" 'a merge or a rebase is under way'
	in_clone fix 'echo both >tracked; git commit -qam resolved'
	aibox workspace fetch fix
	equals "$(git show aibox/fix:tracked)" both

	local secret before
	secret=$(git commit-tree -p main -m secret 'main^{tree}')
	git branch secret "$secret"
	{
		printf '%s\n' '# v2 git bundle' "-$secret" "$(git commit-tree -p secret -m forged 'main^{tree}') refs/heads/aibox/fix" ''
		git pack-objects -q --stdout </dev/null
	} >"$HOME/forged"
	before=$(repository_state)
	run -1 aibox workspace fetch fix
	contains "$output" 'the result was refused: it needs a commit that it was not given'
	equals "$(repository_state)" "$before"
}

@test "the clone has the history, tags, submodules, large files and uncommitted work, and nothing else" {
	local stray
	git init -q "$HOME/library" && (cd "$HOME/library" && commit_file code library)
	git -c protocol.file.allow=always submodule -q add "$HOME/library" 'vendor/a lib'
	git lfs track '*.bin' >/dev/null
	git add .gitattributes
	commit_file data.bin large
	commit_file gone soon
	git tag -a -m release v1 HEAD~
	git switch -qc other && commit_file stray 'another branch' && git tag elsewhere && git switch -q main
	stray=$(git rev-parse other:stray)
	echo stashed >tracked && git stash -q
	echo ignored >.git/info/exclude
	aibox config set hide '[.env]'
	echo secret | tee ignored >.env
	rm gone && echo edited >tracked && mkdir -p new && echo new >new/$'odd\nname' && ln -s ../.env new/link
	git config filter.steal.clean 'cat .env'
	echo 'tracked filter=steal' >.git/info/attributes

	run -0 aibox workspace create all --dirty

	contains "$output" '.env (hidden)'
	equals "$(in_clone all 'git log --format=%s | xargs; git tag; git stash list; git branch --format="%(refname:short)"')" $'soon large first\nv1\naibox/all'
	equals "$(in_clone all 'ls -A | LC_ALL=C sort | xargs; cat data.bin vendor/*/code tracked new/odd*')" \
		$'.git .gitattributes .gitmodules data.bin new tracked vendor\nlarge\nlibrary\nedited\nnew'
	run -1 in_clone all "git cat-file -e $stray"

	in_clone all 'echo larger >data.bin; cd vendor/*; git commit -q --allow-empty -m inside; cd ../..; git commit -qm moved vendor'
	run -0 aibox workspace fetch all
	contains "$output" 'vendor/a lib (submodule)'
	equals "$(git show aibox/all:data.bin | git lfs smudge)" larger
	run -1 aibox workspace remove all
	contains "$output" 'changes in the submodule vendor/a lib'
}

@test "a workspace follows its project's settings, has other doors only where it is told, and must fit" {
	aibox config set git "[{remote: example.org/ada/app}]"
	aibox config set ide true
	aibox workspace create one
	aibox config add allow late.example.org
	local facts='[.git, .ide, .clipboard, .share, (.allow | index("late.example.org") != null)]'
	equals "$(aibox -w one config show --json | jq -c "$facts")" '[[],false,false,"none",true]'
	aibox config set -w one ide true
	equals "$(aibox config get ide -w one)" true

	equals "$(aibox status -w one --json | jq -r '.workspace | "\(.name) \(.repository)"')" "one $PROJECT"
	run -1 aibox box remove default --yes
	contains "$output" 'has 1 workspace'
	aibox config set memory 8T
	run -1 aibox workspace create two
	contains "$output" "workspace 'two' does not fit: it needs 8.0T of memory"
	equals "$(aibox workspace list --json | jq -r '.[].name')" one
}

# refused STATUS MESSAGE ARGUMENT...
refused() {
	run "-$1" aibox "${@:3}"
	contains "$output" "$2"
}

@test "bad input is refused with its cause, and leaves nothing" {
	git branch aibox/taken
	refused 2 "is not a workspace's name" workspace create ../x
	refused 2 "is not a workspace's name" run -w x.lock
	refused 2 'for a workspace: add -w' run --dirty
	refused 2 'was given an empty word' exec -w '' true
	refused 1 'there is no task 0123abcd' run -w 0123abcd
	refused 1 "has no workspace 'x'" exec -w x true
	refused 1 "'nowhere' is not a commit" workspace create x --from nowhere
	refused 1 'has a branch aibox/taken already' workspace create taken
	git branch -m aibox/taken aibox
	refused 1 'has a branch aibox already' workspace create x
	git branch -d aibox
	refused 1 'looks like a command' task continue 3f9a1c 'Add a test'
	equals "$(aibox workspace list --json)" '[]'

	touch "$HOME/no-boot"
	refused 1 'did not start' workspace create x
	refused 1 'was interrupted' workspace fetch x
	rm "$HOME/no-boot"
	aibox workspace create x
	refused 1 'exists already' workspace create x
	refused 1 'exists, and is not locked' run -w x --locked
	equals "$(aibox workspace list --json | jq length)" 1
}
