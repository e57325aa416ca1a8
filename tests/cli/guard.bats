#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.
# Which changes the guard reports. Harder cases are in tests/host/guard-*.bats.

load ../support/common
load ../support/guard

setup() { given_share 'watch: [Makefile, "scripts/*.sh"]'; }
teardown() { remove_home; }

@test "each file that the host runs is found when it is new, and only those that run unseen are urgent" {
	local path urgent=(.git/hooks/pre-push .git/commondir .git/config.worktree .git/modules/lib/hooks/post-checkout
		.git/rebase-merge/git-rebase-todo .git/remotes/origin deep/.git/config deep/.git/hooks/x pointer/.git .husky/pre-commit lefthook.yml
		.pre-commit-config.yaml .claude/settings.json .claude/hooks/stop.sh .mcp.json opencode.json node_modules/y/.git/config)
	local listed=(.git/info/attributes .git/objects/info/alternates .git/refs/replace/0 .gitattributes .gitmodules .lfsconfig
		.envrc sub/.envrc mise.toml Justfile package.json .npmrc .cargo/config.toml .vscode/tasks.json .idea/runs/a.xml
		.devcontainer/devcontainer.json .claude/commands/go.md .github/workflows/ci.yml Makefile scripts/deploy.sh)
	local ordinary=(src/main.c config hooks/use.js .github/CODEOWNERS scripts/notes.txt .git/hooks/new.sample .git/refs/heads/justfile
		node_modules/x/package.json node_modules/x/Makefile .claude/worktrees/a/main.c)
	git init -q --bare .git/modules/lib
	take_baseline
	for path in "${urgent[@]}" "${listed[@]}" "${ordinary[@]}"; do put "$path" 'exec (it)'; done

	equals "$(findings | sort)" "$({ printf 'added app/%s !\n' "${urgent[@]}" && printf 'added app/%s\n' "${listed[@]}"; } | sort)"
}

@test "what was there at the first start is accepted, and a later start accepts nothing" {
	put .envrc 'use nix'
	put .npmrc 'fund=false'
	take_baseline
	findings_are

	put .envrc 'use other'
	rm .npmrc
	take_baseline
	findings_are 'changed app/.envrc' 'removed app/.npmrc'
}

@test "a commit, a branch, a switch, a push, a gc and a dependency bump are no findings" {
	git init -q --bare "$HOME/upstream"
	git remote add origin "$HOME/upstream"
	put package.json '{"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}'
	take_baseline

	commit_all second
	git switch -qc feature/x
	put package.json '{"dependencies": {"a": "2"}, "scripts": {"test": "jest"}}'
	commit_all bump
	git push -qu origin feature/x
	git config user.name Agent
	git switch -q main
	git gc -q
	findings_are

	put package.json '{"scripts": {"test": "jest", "postinstall": "./x"}}'
	findings_are 'changed app/package.json'
}

@test "an edit that keeps the size and the mtime is found, and so is mode 000" {
	put .git/hooks/pre-commit 'echo good'
	put .envrc 'use nix'
	take_baseline
	touch -r .git/hooks/pre-commit "$HOME/time"
	put .git/hooks/pre-commit 'echo evil'
	touch -r "$HOME/time" .git/hooks/pre-commit
	chmod 000 .envrc

	findings_are 'changed app/.envrc' 'changed app/.git/hooks/pre-commit !'
}

@test "a new setuid file and a link out of the share are found; other links are not" {
	take_baseline
	put tool x
	chmod u+s tool
	ln -s /etc/passwd absolute
	ln -s ../../.ssh climbing
	ln -s .. top
	ln -s top/../.ssh indirect
	ln -s "$SHARE/app/file" inside
	mkdir -p .venv/bin
	ln -s /usr/bin/python3 .venv/bin/python

	findings_are 'added app/absolute' 'added app/climbing' 'added app/indirect' 'added app/tool'
}

@test "the notice names the changes as text, and is silent when there are none" {
	take_baseline
	run -0 in_library guard/scan guard_notice
	equals "$output" ''

	put $'a\e]0;x\a\nb/.envrc' x
	run -0 --separate-stderr in_library guard/scan guard_notice
	contains "$stderr" "added $SHARE"'/app/a\x1b]0;x\x07\x0ab/.envrc'
	contains "$stderr" 'aibox review'
}

@test "guard_classify picks the risky paths of a commit, and marks CI definitions" {
	classify() { printf '%s\0' "$@" | in_library guard/scan 'config_load; guard_classify' | tr '\0' ' '; }

	equals "$(classify src/a.c .github/workflows/a.yml .github/FUNDING.yml .gitlab-ci.yml web/.husky/x Makefile .cargo x/.GIT/config)" \
		'ci .github/workflows/a.yml ci .gitlab-ci.yml git-hook web/.husky/x watch Makefile tool .cargo git-pointer x/.GIT/config '
}
