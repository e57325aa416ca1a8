#!/usr/bin/env bats
# The user's own setup in a real guest: git, tools, dotfiles and set-up scripts.

load ../support/box

setup() {
	given_box
	cp "$HOME/.gitconfig" "$BATS_TEST_TMPDIR/gitconfig"
}

teardown() {
	cp "$BATS_TEST_TMPDIR/gitconfig" "$HOME/.gitconfig"
	restore_box_settings
}

given_repository() {
	git init -q
	touch file-{1..20}
	touch -d '1 minute ago' file-*
	git add .
	git commit -qm first
}

@test "a commit in the guest has the right identity, no ignored secret, a pointer for a large file and no signature" {
	echo .env >"$HOME/ignore"
	printf '[user]\nemail = work@example.org\n' >"$HOME/work.gitconfig"
	git config --global core.excludesFile "$HOME/ignore"
	git config --global "includeIf.gitdir:$PROJECT/.path" work.gitconfig
	given_repository
	git config commit.gpgSign true
	echo secret | tee .env >large.bin
	aibox start

	in_box 'git lfs track "*.bin"; git add -A; git commit -m second; test -x .git/hooks/post-commit'

	equals "$(git log -1 --format='%ae %G?' --name-only | xargs)" 'work@example.org N .gitattributes large.bin'
	contains "$(git cat-file -p HEAD:large.bin)" 'oid sha256:'
	rm -rf .git
}

@test "neither side's git status makes the other read the files again" {
	given_repository
	git status
	equals "$(in_box 'git diff-files --name-only; git status --short')" ''
	equals "$(git diff-files --name-only)" ''
	echo changed >file-1
	eventually 20 in_box 'test "$(git diff-files --name-only)" = file-1'
}

@test "a worktree outside the share survives prune and gc, and one that is really gone is pruned" {
	given_repository
	git worktree add -q "$BATS_TEST_TMPDIR/beside"
	git worktree add -q deleted
	rm -r deleted
	touch -d '1 year ago' .git/worktrees/*/*

	in_box 'git gc -q; git worktree add -q /tmp/own; rm -r /tmp/own; git -C . worktree prune'

	equals "$(ls .git/worktrees)" beside
	git -C "$BATS_TEST_TMPDIR/beside" status
}

@test "a new box has a current Node and the everyday tools" {
	contains "$(in_box 'node --version')" v24.
	in_box 'command -v corepack pnpm gh zip sqlite3 fd pipx python mise xdg-open'
	echo 22.11.0 >.nvmrc
	equals "$(in_box 'mise ls --current --json' | jq -r '.node[0].requested_version')" 22.11.0
}

@test "dotfiles follow the host, and a set-up script runs when it has changed and says when it fails" {
	echo one | tee "$HOME/.inputrc" >"$HOME/.edited"
	echo 'echo "==> Greeting"; echo "$USER" >>ran; sleep 300 &' >"$HOME/script"
	aibox config set dotfiles '[~/.inputrc, ~/.edited]'
	aibox config add setup "$HOME/script"
	run -0 aibox start
	contains "$output" Greeting
	in_box 'echo own >~/.edited'
	echo two >"$HOME/.inputrc"
	aibox start
	equals "$(in_box 'cd; cat .inputrc .edited ran' | xargs)" 'two own agent'

	mv "$HOME/script" "$HOME/first-script"
	echo 'echo no luck; exit 7' >"$HOME/script"
	run -1 aibox run claude -- --version
	contains "$output" 'no luck'
	contains "$output" 'the set-up script script ended with status 7'
	mv "$HOME/first-script" "$HOME/script"
	aibox start
	equals "$(in_box 'cat ~/ran' | xargs)" 'agent agent'

	# As if it had been brought before its folder was shared.
	echo mine >own
	as_box_root 'cd /; sha256sum ".$1/own" >>/var/lib/aibox/.files.sums' "$PROJECT"
	restore_box_settings
	aibox start
	equals "$(<own)" mine
	equals "$(in_box 'cd; ls -d .inputrc .edited 2>/dev/null; rm .edited ran; pkill -x sleep || true')" .edited
}

@test "user attributes work in the share, and no other kind reaches the host" {
	local attributes='import os, sys; print(*sorted(os.listxattr("file")))'
	touch file
	as_box_root 'python3 -c "$1"' '
import os, struct
os.setxattr("file", "user.colour", b"blue")
acl = struct.pack("<I" + "HHI" * 5, 2, 1, 6, 0, 2, 6, 1000, 4, 4, 0, 16, 6, 0, 32, 4, 0)
for name, value in {"trusted.x": b"1", "security.x": b"1", "system.posix_acl_access": acl,
                    "security.capability": struct.pack("<5I", 0x2000001, 1 << 7, 0, 0, 0)}.items():
    try: os.setxattr("file", name, value)
    except OSError: pass
assert os.getxattr("file", "user.colour") == b"blue"'
	[[ $(python3 -c "$attributes") == ?('user.aibox.security.capability ')user.colour ]]
	in_box 'echo more >>file; cp -a file copy; ls -l 2>&1 | grep -c "^-" | grep -x 2'
}
