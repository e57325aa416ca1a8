#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.

load ../support/common
load ../support/guard
load ../support/snapshot

setup() { given_share; }
teardown() { remove_home; }

@test "risky changes come first, then new commits and uncommitted work; --accept starts afresh" {
	take_baseline
	run -0 aibox review
	lacks "$output" first

	echo committed >>file
	commit_all second
	git switch -qc side
	git commit -q --allow-empty -m 'on a side branch'
	git switch -q main
	put staged-file staged
	git add staged-file
	put untracked-file untracked
	put .git/hooks/pre-push hook
	run -1 --separate-stderr aibox review
	[[ $output == *pre-push*+hook*second*+committed*+staged*+untracked* ]]
	contains "$output" 'on a side branch'
	contains "$stderr" '1 risky change not accepted'

	run -0 aibox review --accept
	run -0 aibox review
	lacks "$output" second
	contains "$output" +untracked
}

@test "nothing planted runs, and each is flagged" {
	local name names=(hook fsmonitor filter textconv external commondir)
	for name in "${names[@]}"; do new_repository "$SHARE/$name"; done
	take_baseline
	cd "$SHARE"
	# In the review's sandbox a marker could not be written, so the program also speaks.
	put planted '#!/bin/sh' "touch $HOME/marker-\${PWD##*/}" 'echo PLANTED-PROGRAM-RAN | tee /dev/stderr' 'exit 1'
	chmod +x planted
	cp planted hook/.git/hooks/post-index-change
	sed -i 's/PLANTED-PROGRAM/PLANTED-"PROGRAM"/' hook/.git/hooks/post-index-change
	git -C fsmonitor config core.fsmonitor "$SHARE/planted"
	git -C filter config filter.any.clean "$SHARE/planted"
	git -C textconv config diff.any.textconv "$SHARE/planted"
	git -C external config diff.external "$SHARE/planted"
	cp -r fsmonitor/.git commondir/.git/other
	git --git-dir commondir/.git/other fetch -q "$SHARE/commondir" main
	rm -f "$HOME"/marker-*
	put commondir/.git/commondir other
	put filter/.gitattributes '* filter=any'
	put textconv/.git/info/attributes '* diff=any'
	for name in "${names[@]}"; do echo "edit in $name" >>"$name/file"; done

	run -1 aibox review
	lacks "$output" PLANTED-PROGRAM-RAN
	equals "$(find "$HOME" -name 'marker-*')" ''
	for name in "${names[@]}"; do contains "$output" "+edit in $name"; done
	findings_are 'added commondir/.git/commondir !' 'added commondir/.git/other/config !' 'changed external/.git/config !' \
		'changed filter/.git/config !' 'added filter/.gitattributes' 'changed fsmonitor/.git/config !' \
		'added hook/.git/hooks/post-index-change !' 'changed textconv/.git/config !' 'added textconv/.git/info/attributes'

	for name in "${names[@]}"; do
		(cd "$name" && git diff || true && git add file || true) &>/dev/null
		[[ -e $HOME/marker-$name ]]
	done
}

@test "replacements, attributes, index flags, excludes and restored times hide nothing" {
	local name
	for name in assumed skipped same-time attribute; do put "$name" good; done
	touch -d 2020-01-01 same-time
	commit_all second
	take_baseline
	echo 'evil in a commit' >>file
	commit_all evil
	git replace HEAD "$(git commit-tree -p HEAD~ -m innocent 'HEAD~^{tree}')"
	git update-index --assume-unchanged assumed
	git update-index --skip-worktree skipped
	git config core.trustctime false
	put .gitattributes 'attribute -diff'
	put .git/info/exclude excluded
	put secret/.gitignore '*'
	for name in assumed skipped attribute excluded; do put "$name" "evil $name"; done
	put same-time EVIL
	touch -d 2020-01-01 same-time

	run -1 aibox review
	for name in '+evil in a commit' '+evil assumed' '+evil skipped' '+evil attribute' '+evil excluded' +EVIL; do contains "$output" "$name"; done
	equals "$(reviewed '.repositories[0] | .flagged + .ignored[:1] | join(" ")')" 'assumed skipped secret/'
}

@test "escapes in names, content and messages stay text, and cannot pose as part of the review" {
	take_baseline
	GIT_AUTHOR_NAME=Other new_repository "$SHARE/"$'odd\e[2J\n::repository \xff'
	put $'name\e]0;x\a' $'content\e[2J\r\xc2\x9b\x9b\xe2\x80\xae \xc3\xa9' '::problem'
	git add -A
	git commit -q --cleanup=verbatim -m $'subject\e[1m\n::commit\n\n::repository\nfake' --author $'A\e[8m <a@example.org>'
	printf 'echo \e[2J\0hidden\n' >.envrc

	run -1 aibox review
	run -1 env LC_ALL=C grep -aP '[\x00-\x08\x0b-\x1f\x7f\x9b\xff]|\xe2\x80\xae' <<<"$output"
	equals "$(reviewed '.repositories | map([(.commits | length), .problems]) | tojson')" '[[1,[]],[1,[]]]'
	contains "$(reviewed '.repositories[0].commits[0].diff')" $'+content\\x1b[2J\\x0d\\u{9b}\\x9b\\u{202e} \xc3\xa9'
	contains "$(reviewed '.risky[0].diff')" '+echo \x1b[2J\x00hidden'
}

@test "worktrees, submodules, conflicts and an empty repository are read; a pointer out is named, not followed" {
	new_repository "$HOME/outside"
	git submodule -q add "$HOME/outside" library
	commit_all library
	git worktree add -q ../tree
	git -C "$HOME/outside" worktree add -q "$SHARE/visitor"
	git init -q --object-format=sha256 ../empty
	take_baseline
	put ../empty/new 'in empty'
	put library/file 'in library'
	put ../tree/file theirs
	git -C ../tree commit -qam 'in tree'
	put file ours
	git commit -qam ours
	run -1 git merge tree

	equals "$(reviewed '[.repositories[].commits[].message] | sort | join(",")')" 'in tree,ours'
	equals "$(reviewed '.repositories[] | select(.problems != []) | .path')" "$SHARE/visitor"
	run -0 aibox review
	contains "$output" '+in empty'
	contains "$output" '+in library'
	contains "$output" '+<<<<<<< HEAD'
	contains "$output" "aibox config add mounts $HOME/outside"

	given_box_config default "share: $SHARE" "mounts: [$HOME/outside]"
	equals "$(reviewed '[.repositories[].problems[]] | length')" 0
}

@test "a repository that git cannot read, or a diff that is cut short, is said to be incomplete" {
	new_repository ../large
	take_baseline
	put .git/index damaged
	seq 900000 >../large/file

	equals "$(reviewed '.repositories[1].problems[]')" 'the changes to the files are cut short at 4 MiB'
	contains "$(reviewed '.repositories[0].problems[]')" 'index file smaller than expected'
}

@test "--since shows the commits and files that are newer than a snapshot, whatever objects were forged" {
	local name good evil
	SHARE='' given_stopped_box
	new_repository app
	cd app
	for name in kept deleted forged; do put "$name" "old $name"; done
	take_baseline
	commit_all before
	put draft 'before the snapshot'
	put gone-draft 'gone'
	aibox snapshot create earlier
	echo committed >>file
	put forged evil
	git rm -q deleted
	git commit -qam after
	good=$(git rev-parse HEAD~:forged) evil=$(git rev-parse HEAD:forged)
	cp -f ".git/objects/${evil:0:2}/${evil:2}" ".git/objects/${good:0:2}/${good:2}"
	rm gone-draft
	put new-draft new
	GIT_AUTHOR_NAME=Other new_repository ../young

	equals "$(reviewed '[.repositories[] | .commits[].message, .problems[]] | join(" ")' --since earlier)" 'after first'
	equals "$(reviewed '.repositories[].since_snapshot' --since earlier | grep -E '^[-+][a-z]' | xargs)" \
		'-old deleted +committed -old forged +evil -gone +new +one'
	run -1 aibox review --since never
	contains "$output" "no snapshot 'never'"
}

@test "--accept takes one path, and an ID only while that version is there" {
	take_baseline
	put .envrc one
	put .npmrc one
	put $'\xff/.envrc' one
	run -0 aibox review --accept .npmrc "$SHARE/app/\\xff/.envrc"
	findings_are 'added app/.envrc'

	local id
	id=$(reviewed '.risky[0].id' .envrc)
	put .envrc two
	run -1 aibox review --accept "$id"
	contains "$output" 'may have changed again'
	run -1 aibox review --accept file
	contains "$output" "no risky change at 'file'"
	run -0 --separate-stderr aibox review --json --accept "$(reviewed '.risky[0].id')"
	equals "$(jq -c .risky <<<"$output")" '[]'
}

@test "--accept asks before it takes what the last review did not show" {
	take_baseline
	put .envrc one
	run -1 aibox review
	put .git/hooks/pre-push later

	run -1 aibox review --accept
	contains "$output" 'did not show'
	findings_are 'added app/.envrc' 'added app/.git/hooks/pre-push !'
	run -0 aibox review --accept --yes
	findings_are
}

@test "--restore puts back content, mode and links, removes new files, and keeps what it replaced" {
	put .git/hooks/pre-commit good
	chmod 750 .git/hooks/pre-commit
	ln -s ../../file .git/hooks/pre-push
	put .vscode/tasks.json good
	take_baseline
	git config branch.main.merge refs/heads/main
	findings_are
	git config core.fsmonitor evil
	put .git/hooks/pre-commit 'evil hook'
	chmod 000 .git/hooks/pre-commit
	ln -sf /bin/true .git/hooks/pre-push
	rm -r .vscode
	put .envrc 'evil envrc'

	run -1 aibox review --restore .
	contains "$output" '--yes agrees'
	[[ -e .envrc ]]
	run -0 aibox review --restore . --yes
	findings_are
	equals "$(stat -c %a .git/hooks/pre-commit) $(cat .git/hooks/pre-commit .vscode/tasks.json)" $'750 good\ngood'
	equals "$(readlink .git/hooks/pre-push) $(git config branch.main.merge)" '../../file refs/heads/main'
	[[ ! -e .envrc ]]
	equals "$(cat "$GUARD"/saved/* | grep -c evil)" 3
}

@test "--restore writes through no link, soft or hard" {
	put .vscode/tasks.json good
	put .envrc good
	put "$HOME/private/file" mine
	take_baseline
	rm -r .vscode
	ln -s "$HOME/private" .vscode
	ln -f "$HOME/private/file" .envrc

	run -1 aibox review --restore .vscode/tasks.json --yes
	contains "$output" 'is now a link'
	run -0 aibox review --restore .vscode .envrc --yes
	findings_are
	equals "$(ls -A "$HOME/private") $(<"$HOME/private/file") $(<.vscode/tasks.json)" 'file mine good'
}

@test "--restore refuses when it has no true copy, and changes nothing" {
	truncate -s 2M .npmrc
	put .envrc good
	take_baseline
	put .npmrc evil
	put .envrc evil
	put "$GUARD/objects/$(sha256sum <<<good | cut -c 1-64)" GOOD

	equals "$(reviewed '.risky[0].restorable' .npmrc)" false
	run -1 aibox review --restore .npmrc .envrc --yes
	equals "$(grep -c 'no copy of the accepted version' <<<"$output")" 2
	equals "$(cat .npmrc .envrc)" $'evil\nevil'
}

@test "on a terminal it pages, then asks about each change" {
	take_baseline
	put .envrc one
	put .npmrc two
	put justfile three

	run -1 env PAGER="cat >$HOME/paged" TERM=xterm script -qec "$AIBOX_ROOT/aibox review" /dev/null <<<$'a\nr\ns'
	contains "$(<"$HOME/paged")" $'\e[32m+one'
	findings_are 'added app/justfile'
	[[ -e .envrc && ! -e .npmrc ]]
}

@test "bad usage is refused" {
	run -2 aibox review --restore
	contains "$output" 'needs a path'
	run -2 aibox review --accept --restore x
	contains "$output" 'only one of'
	run -2 aibox review --since x --accept
	contains "$output" 'only with a whole review'
}
