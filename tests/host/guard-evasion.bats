#!/usr/bin/env bats
# Ways around the guard, each beside the ordinary work that it resembles.

load ../support/common
load ../support/guard

setup() { given_share; }
teardown() {
	chmod -R u+rwx "$SHARE"
	remove_home
}

@test "git config is read as git reads it, however a key is spelled" {
	local spelling
	take_baseline
	cp .git/config "$HOME/config"
	for spelling in '[CORE] FSmonitor = ./x' '[user]\nname = a\\\\\n[core]\nfsmonitor = ./x' '[user] name = "a;b" ; c\\\n[core]fsmonitor=./x' \
		'[branch "a\\"]"] merge = b\r\n[core]\r\n\rfsmonitor = ./\\\r\nx' '[user][core]fsmonitor = "."/x # c'; do
		{ cat "$HOME/config" && printf '%b' "$spelling"; } >.git/config
		equals "$(git config core.fsmonitor)" ./x
		equals "$(reviewed '.risky[].details[]' --risky)" 'core.fsmonitor = ./x'
	done

	{ cat "$HOME/config" && printf '[user]\nname = a\\\n[core] fsmonitor = ./x\n'; } >.git/config
	run -1 git config core.fsmonitor
	findings_are
}

@test "a changed URL is urgent, a path as a branch's remote too, and a new clone is only listed" {
	git remote add origin https://example.org/app
	new_repository ../other
	take_baseline
	git remote set-url origin https://example.net/app
	git -C ../other config branch.main.remote ../app
	new_repository ../clone
	git -C ../clone remote add origin git@example.org:ada/clone

	findings_are 'changed app/.git/config !' 'added clone/.git/config' 'changed other/.git/config !'
}

@test "a bare repository is found under any name, with its hooks" {
	take_baseline
	git init -q --bare docs/images
	put docs/images/hooks/pre-receive x

	findings_are 'added app/docs/images/HEAD' 'added app/docs/images/hooks/pre-receive !'
}

@test "what an accepted file names is watched: a hooks folder, an include, a link's target" {
	git worktree add -q ../tree
	git config core.hooksPath tools/hooks
	git config include.path ../shared.config
	put shared.config '[include]' 'path = shared.config' 'path = second.config'
	put scripts/check good
	mkdir -p real/hooks elsewhere
	ln -s real tools
	ln -s ../../scripts/check .git/hooks/pre-commit
	ln -s elsewhere .cargo
	take_baseline

	put real/hooks/pre-push x
	put real/other x
	put ../tree/tools/hooks/pre-push x
	put second.config '[core]' 'pager = x'
	put scripts/check evil
	put elsewhere/config.toml x
	findings_are 'added app/elsewhere/config.toml' 'added app/real/hooks/pre-push !' 'changed app/scripts/check !' \
		'added app/second.config !' 'added tree/tools/hooks/pre-push !'
}

@test "a new submodule is listed but not urgent, and a pointer that moves is" {
	new_repository "$HOME/library"
	take_baseline
	git worktree add -q ../tree
	git submodule -q add "$HOME/library" library
	git config submodule.library.url https://example.org/library
	git -C library remote set-url origin https://example.org/library
	put outward/.git "gitdir: $HOME/.git/worktrees/x"
	findings_are 'changed app/.git/config !' 'added app/.git/modules/library/config' 'added app/.gitmodules' \
		'added app/library/.git' 'added app/outward/.git !'

	aibox review --accept
	put ../tree/.git "gitdir: $SHARE/app/.git/modules/library"
	findings_are 'changed tree/.git !'
}

@test "an agent's permissions and a pre-commit revision are listed; their hooks are urgent" {
	put .claude/settings.local.json '{"hooks": {"Stop": "a"}}'
	put .pre-commit-config.yaml 'repos:' '- repo: a' '  rev: v1'
	take_baseline
	put .claude/settings.local.json '{"permissions": {"allow": ["Read"]}, "hooks": {"Stop": "a"}}'
	put .pre-commit-config.yaml 'repos:' '- repo: a' '  rev: v2'
	findings_are 'changed app/.claude/settings.local.json' 'changed app/.pre-commit-config.yaml'

	put .claude/settings.local.json '{"hooks": {"Stop": "a"}, "\u0068ooks": {"Stop": "b"}}'
	put .pre-commit-config.yaml 'repos:' '- repo: b' '  rev: v2'
	findings_are 'changed app/.claude/settings.local.json !' 'changed app/.pre-commit-config.yaml !'
}

@test "a replacement that is packed, and a hook that becomes executable, are found" {
	put .git/hooks/pre-commit x
	git commit -q --allow-empty -m second 2>/dev/null
	take_baseline
	git replace HEAD HEAD~
	git pack-refs --all
	chmod +x .git/hooks/pre-commit

	findings_are 'changed app/.git/hooks/pre-commit !' 'added app/.git/packed-refs'
}

@test "a pipe, a huge file, a folder that cannot be listed and a very deep one are findings, not obstacles" {
	take_baseline
	mkfifo .envrc
	truncate -s 100G .git/hooks/post-merge
	put hidden/.git/config '[core]' 'fsmonitor = x'
	chmod 100 hidden
	mkdir -p "$(printf 'd/%.0s' {1..200})"

	findings_are 'added app/.envrc' 'added app/.git/hooks/post-merge !' "added app$(printf '/d%.0s' {1..127}) !" 'added app/hidden !'
}

@test "nothing is read through a link" {
	put "$HOME/private/settings.json" 'the secret'
	take_baseline
	ln -s "$HOME/private" .claude
	ln -s "$HOME/private/settings.json" .envrc

	findings_are 'added app/.claude !' 'added app/.envrc'
	(
		# shellcheck disable=SC2317 # Called by findings_are.
		aibox() { AIBOX_TEST_LANDLOCK_ABI=0 in_library '' 'dispatch "$@"' "$@"; }
		findings_are 'added app/.claude !' 'added app/.envrc'
	)
	run -1 aibox review
	lacks "$output" 'the secret'
	run -1 grep -r 'the secret' "$GUARD"
}

@test "a new mount or watch entry is taken as found, without accepting anything else" {
	put Makefile one
	put "$HOME/notes/.envrc" one
	take_baseline
	put .envrc x
	git commit -q --allow-empty -m later
	given_box_config default "share: $SHARE" 'watch: [Makefile]' \
		"mounts: [{host: $HOME/notes, writable: true}, $HOME/.config/git]"
	findings_are 'added app/.envrc'
	equals "$(reviewed '.repositories[].commits[].message')" later

	put Makefile two
	put "$HOME/notes/.envrc" two
	put "$HOME/.config/git/.envrc" 'in a read-only mount'
	findings_are "changed $HOME/notes/.envrc" 'added app/.envrc' 'changed app/Makefile'
}

@test "a repository is watched in full even if it has a dependency folder's name" {
	new_repository ../target
	take_baseline
	put ../target/.envrc x
	put target/.envrc x

	findings_are 'added target/.envrc'
}

@test "a project that is gone is no finding, and is compared as before when it returns" {
	put .envrc one
	take_baseline
	cd "$HOME"
	mv "$SHARE/app" away
	findings_are

	put away/.envrc two
	mv away "$SHARE/app"
	findings_are 'changed app/.envrc'
}

@test "a finding keeps the time at which it first appeared" {
	take_baseline
	put .envrc x
	findings_are 'added app/.envrc'
	local later=$((EPOCHSECONDS + 1))
	sleep 1.1
	put .npmrc x

	equals "$(findings "$later")" 'added app/.npmrc'
}

@test "a damaged or newer baseline is an error, and is left as it is" {
	take_baseline
	truncate -s -4 "$GUARD/baseline"
	run -1 aibox review
	contains "$output" "'baseline' is damaged"

	printf 'aibox-guard-baseline 2\0end\0' | tee "$HOME/newer" >"$GUARD/baseline"
	run -1 aibox review --accept
	contains "$output" 'from a newer aibox'
	cmp "$HOME/newer" "$GUARD/baseline"
	run -0 in_library guard/scan guard_notice
	contains "$output" 'could not check the share'
}
