#!/usr/bin/env bats
# The watcher, started as the tunnel starts it. Notifications go over a private bus to a mock desktop.

load ../support/common
load ../support/namespace
load ../support/guard
load ../support/notices

setup() {
	given_share
	BOX_RUN=$(in_library '' 'echo "$BOX_RUN"')
	mkdir -p "$BOX_RUN"
}

teardown() {
	end_started
	tail "$HOME"/{log,notifications} 2>/dev/null || true
	remove_home
}

guard_status() {
	in_library guard/guard.status 'echo "{$(guard_status_json)}"' | jq -r --arg share "$SHARE/" ".guard | $1"
}

status_is() {
	[[ $(guard_status '[.state, (.findings | map(.path | ltrimstr($share)) | sort[])] | join(" ")') == "$*" ]]
}

# start_watcher STATE [COMMAND...]: the command wraps the watcher.
start_watcher() {
	start "${@:2}" "$AIBOX_ROOT/services/host/door" default guard 2>>"$HOME/log"
	WATCHER=$!
	eventually 10 state_is "$1"
}

state_is() {
	[[ $(guard_status .state) == "$1" ]]
}

# limited SETTING VALUE COMMAND...: with a lower inotify limit, which a user namespace can have.
limited() {
	exec unshare --user --map-root-user sh -c 'echo "$2" >"/proc/sys/user/$1" && shift 2 && exec "$@"' sh "$@"
}

notified_of() {
	[[ $(sed -nE "s|.*(added\|changed) $SHARE/([^\"]*)\\\\n.*|\\2|p" "$HOME/notifications") == "$(printf '%s\n' "$@")" ]]
}

@test "changes show in status as they happen, in new and moved folders too, and go when they are undone" {
	start_watcher live
	put .git/hooks/pre-commit x
	eventually 5 status_is live app/.git/hooks/pre-commit
	contains "$(in_library guard/guard.status guard_status_text)" $'Guard\t1 risky change (watching); see: aibox review'

	rm .git/hooks/pre-commit
	mkdir -p a/b/c
	eventually 5 status_is live
	mv a moved
	put moved/b/c/.envrc x
	eventually 5 status_is live app/moved/b/c/.envrc
	put moved/b/c/tool x
	chmod u+s moved/b/c/tool
	eventually 5 status_is live app/moved/b/c/.envrc app/moved/b/c/tool

	aibox review --accept
	eventually 5 status_is live
}

@test "it sees a write through a hard link, a new hooks folder, and a folder that turns into a repository" {
	put .envrc good
	put tools/pre-push x
	put data/hooks/update x
	ln .envrc "$HOME/alias"
	start_watcher live

	echo evil >>"$HOME/alias"
	eventually 5 status_is live app/.envrc
	git config core.hooksPath tools
	eventually 5 status_is live app/.envrc app/.git/config app/tools/pre-push
	git config --unset core.hooksPath
	mkdir data/{objects,refs}
	put data/HEAD 'ref: refs/heads/main'
	eventually 5 status_is live app/.envrc app/data/HEAD app/data/hooks/update
}

@test "a change made while it was down or behind is found" {
	start_watcher live
	kill -KILL "$WATCHER"
	# Closing its watches takes a moment, in which it would pass for the next watcher.
	eventually 10 has_ended "$WATCHER"
	put .envrc x
	start_watcher live
	status_is live app/.envrc

	kill -STOP "$WATCHER"
	seq "$(($(</proc/sys/fs/inotify/max_queued_events) / 2 + 1))" | xargs touch
	put .git/hooks/pre-push x
	kill -CONT "$WATCHER"
	eventually 10 status_is live app/.envrc app/.git/hooks/pre-push
}

@test "with the box up and no watcher, status scans and says so" {
	take_baseline
	start sleep 60
	in_library 'base/process settings/read share/mounts' 'process_record qemu "$1"; use settings/read share/mounts; config_load; mounts_load; mounts_save' $!
	put .envrc x

	status_is down app/.envrc
}

@test "with too few inotify watches, or no inotify, it scans and says so" {
	local limit
	mkdir -p folder-{1..40}
	for limit in 'max_inotify_watches 20' 'max_inotify_instances 0'; do
		# shellcheck disable=SC2086 # A name and a value.
		start_watcher scanning limited $limit
		contains "$(in_library guard/guard.status guard_status_text)" 'since inotify cannot watch every folder'
		for folder in folder-*; do put "$folder/.envrc" "$limit"; done
		eventually 5 eval '[[ $(guard_status .risky) == 40 ]]'
		aibox review --accept
		eventually 5 status_is scanning
		end_started
	done
}

@test "a full disk does not silence it" {
	mkdir -p "$HOME/.local/share"
	hold_namespaces unshare --map-root-user --mount
	local inside=(nsenter --target $! --user --mount --preserve-credentials)
	"${inside[@]}" mount -t tmpfs -o size=1M small "$HOME/.local/share"
	start "${inside[@]}" "$AIBOX_ROOT/services/host/door" default guard
	eventually 10 test -f "$BOX_RUN/guard/report"
	run -1 "${inside[@]}" dd if=/dev/zero of="$HOME/.local/share/filler" bs=4K count=1000
	contains "$output" 'No space left'

	put .envrc x
	eventually 5 grep -qa app/.envrc "$BOX_RUN/guard/report"
}

@test "it is confined, does not wake while nothing happens, and ends when its settings change" {
	start_watcher live
	contains "$(<"/proc/$WATCHER/status")" $'Seccomp:\t2'
	sleep 0.5
	local before
	before=$(grep ctxt "/proc/$WATCHER/status")
	echo more >>file
	sleep 1.5
	equals "$(grep ctxt "/proc/$WATCHER/status")" "$before"

	aibox config add watch Makefile
	wait "$WATCHER"
	start_watcher live
	put Makefile x
	eventually 5 status_is live app/Makefile
}

@test "a hook raises one notification; everyday work and a switch to an accepted branch raise none" {
	put .husky/pre-commit 'npm test'
	commit_all hooks
	git switch -qc other
	put .husky/pre-commit 'npm run lint'
	commit_all 'other hooks'
	git switch -q main
	start_desktop
	start_watcher live

	git switch -q other
	git switch -qc feature
	put .envrc x
	put package.json '{"dependencies": {"a": "2"}}'
	commit_all bump
	eventually 5 status_is live app/.envrc app/.husky/pre-commit
	eventually 10 grep -qE '^[0-9a-f]{32}$' "$BOX_RUN/guard.notified"
	put '.git/hooks/<b>' x
	eventually 10 notified_of 'app/.git/hooks/&lt;b&gt;'

	put .husky/pre-commit 'something new'
	commit_all 'a hook in a new commit'
	eventually 10 notified_of 'app/.git/hooks/&lt;b&gt;' app/.husky/pre-commit
}

@test "a forged object does not make a hook pass for an accepted one" {
	put .husky/pre-commit good
	commit_all hooks
	take_baseline
	was_accepted() {
		in_library guard/commits 'config_load; guard_load_roots; review_file_was_accepted "$@"' \
			"$PWD/.husky/pre-commit" "$(sha256sum <<<"$1" | cut -c 1-64)"
	}
	run -0 was_accepted good

	local good evil
	good=$(git rev-parse HEAD:.husky/pre-commit)
	evil=$(git hash-object -w --stdin <<<evil)
	cp -f ".git/objects/${evil:0:2}/${evil:2}" ".git/objects/${good:0:2}/${good:2}"
	equals "$(git show HEAD:.husky/pre-commit)" evil
	run -1 was_accepted evil
}

@test "a link that leads back to itself stops counting as a hook once no config names it" {
	hooks_are() { [[ $(guard_status '[.findings[] | select(.kind == "git-hook") | .path | ltrimstr($share)] | sort | join(" ")') == "$*" ]]; }
	start_watcher live
	mkdir .claude scripts
	ln -s loop .claude/loop
	ln -s . scripts/up
	git config core.hooksPath scripts
	ln -s ../.claude/loop scripts/pre-commit
	eventually 5 hooks_are app/.claude/loop app/scripts/pre-commit app/scripts/up
	git config --unset core.hooksPath
	eventually 5 hooks_are
	status_is live app/.claude/loop
}
