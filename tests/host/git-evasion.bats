#!/usr/bin/env bats
# The git gate's slower cases: large and damaged pushes, the ways round the rules, and interruptions. They need no VM.
# shellcheck disable=SC2030,SC2031,SC2153 # The fixtures set UPSTREAM and GATE for each test.

load ../support/git-gate

CI_REFUSAL='changes to CI definitions are not allowed'

# upstream_commit BRANCH PATH TEXT: someone else's push.
upstream_commit() {
	rm -rf "$HOME/theirs"
	git clone -q "$UPSTREAM" "$HOME/theirs"
	(cd "$HOME/theirs" && commit_file "$2" "$3" && git push -q origin "HEAD:refs/heads/$1")
	git fetch -q "$UPSTREAM" '+refs/heads/*:refs/remotes/origin/*'
}

packet() {
	printf '%04x%s\0%s' "$((${#1} + ${#2} + 5))" "$1" "$2"
}

# raw_push PACK_FILE UPDATE...: a client that git's own checks do not hold back.
raw_push() {
	local update
	{
		packet "git-receive-pack /$APP" ''
		for update in "${@:2}"; do packet "$update" report-status; done
		printf 0000
		cat "$1"
	} | socat -t 60 - "UNIX:$BOX_RUN/doors/gate.sock" | tr -d '\0'
}

nothing_is_arriving() {
	[[ -z $(ls -A "$HOME/.local/share/aibox/boxes/default/gate/incoming") ]]
}

# bats test_tags=slow
@test "50 MB go out over HTTPS and over SSH, and come back in a clone" {
	export SSH_AUTH_SOCK=$XDG_RUNTIME_DIR/agent
	start ssh-agent -D -a "$SSH_AUTH_SOCK" >/dev/null
	given_gate 'push: [main]'
	ssh-add -q "$FORGE/user-key"
	local remote
	for remote in "$APP" git@other.example.org:ada/app.git; do
		REMOTE=$remote given_rule 'push: [main]'
		head -c 50000000 /dev/urandom >large
		git add large && git commit -q -m Large
		pushed main
	done
	guest_git clone -q "https://$APP" ../copy
	cmp large ../copy/large
	eventually 10 nothing_is_arriving
}

# bats test_tags=slow
@test "a push of over 2 GiB is refused and leaves nothing, and the next one arrives" {
	given_gate 'push: [main]'
	git config core.compression 0
	truncate -s 2049M huge
	git add huge && git commit -q -m Huge
	refused 'exceeds maximum allowed size' main
	eventually 30 nothing_is_arriving
	contains "$(aibox git log)" 'over the limit of 2 GiB'

	git reset -q --hard HEAD~
	commit_file small 1
	pushed main
}

@test "shallow and partial clones work, and push" {
	given_gate 'push: ["agent/*"]'
	upstream_commit main README.md changed
	guest_git clone -q --depth 1 "https://$APP" ../shallow
	guest_git clone -q --filter=blob:none "https://$APP" ../partial
	guest_git -c protocol.version=0 clone -q "https://$APP" ../old
	equals "$(git -C ../shallow rev-list --count HEAD) $(git -C ../partial rev-list --objects --missing=print --all | grep -c '^?')" '1 1'
	local kind
	for kind in shallow partial old; do
		cd "../$kind"
		commit_file "$kind" 1
		pushed "agent/$kind"
	done
}

@test "an empty repository takes its first push, and SHA-256 works" {
	local format
	given_gate 'push: [trunk]'
	for format in sha1 sha256; do
		git init -q --bare -b trunk --object-format "$format" "$FORGE/served/ada/$format.git"
		UPSTREAM=$FORGE/served/ada/$format.git
		git init -q --object-format "$format" "../$format" && cd "../$format"
		git remote add origin "https://other.example.org/ada/$format.git"
		REMOTE=other.example.org/ada/$format given_rule 'push: [trunk]'
		# Git 2.39, as the client, misreads an empty SHA-256 repository.
		if [[ $format == sha256 ]]; then commit_file start 0 && git push -q "$UPSTREAM" HEAD:refs/heads/trunk; fi
		commit_file first 1
		pushed trunk
		guest_git clone -q "https://other.example.org/ada/$format" "../$format-copy"
		equals "$(<"../$format-copy/first")" 1
	done
}

@test "the mirror follows deleted and rewound branches, and a new default branch" {
	upstream branch old main
	given_gate 'fetch: true'
	guest_git fetch -q
	upstream branch -D old
	upstream branch old/below main~
	upstream branch -m main trunk
	equals "$(guest_git ls-remote --symref origin)" "$(git ls-remote --symref "$UPSTREAM")"

	upstream symbolic-ref HEAD refs/heads/old/below
	touch "$BOX_RUN/mounts"
	equals "$(guest_git ls-remote --symref origin)" "$(git ls-remote --symref "$UPSTREAM")"
}

@test "catching up with CI changes on the default branch passes" {
	given_gate 'push: ["agent/*"], force: true'
	commit_file ours 1
	pushed agent/merged
	pushed agent/rebased
	upstream_commit main .github/workflows/test.yml 'on: pull_request'
	git merge -q --no-edit origin/main
	pushed agent/merged
	git reset -q --hard HEAD^ && git rebase -q origin/main
	pushed agent/rebased --force
	commit_file .github/CODEOWNERS ada
	pushed agent/rebased
}

@test "CI cannot be changed by a merge, a move, a link, a rename or a rewind" {
	given_gate 'push: [main, "agent/*"], force: true'
	commit_file ours 1
	local ours
	ours=$(git rev-parse HEAD)
	upstream_commit main .github/workflows/test.yml fixed
	upstream_commit experiment .gitlab-ci.yml theirs

	git merge -q -s ours --no-edit origin/main
	refused "$CI_REFUSAL (.github/workflows/test.yml)" HEAD:refs/heads/agent/undone
	git reset -q --hard "$ours" && git merge -q --no-commit origin/main && commit_file Jenkinsfile hidden
	refused "$CI_REFUSAL (Jenkinsfile)" HEAD:refs/heads/agent/evil
	refused "$CI_REFUSAL (.gitlab-ci.yml)" origin/experiment:main
	refused "$CI_REFUSAL (.github/workflows/test.yml)" --force origin/main~:main

	upstream branch agent/fixed main
	refused "$CI_REFUSAL (.github/workflows/test.yml)" --force "$ours:refs/heads/agent/fixed"

	git reset -q --hard origin/main && git mv .github elsewhere && git commit -q -m Move
	refused "$CI_REFUSAL" HEAD:main
	git reset -q --hard origin/main && ln -s elsewhere .gitea && git add .gitea && git commit -q -m Link
	refused "$CI_REFUSAL (.gitea)" HEAD:main
	git checkout -q --orphan apart && git rm -qrf . && commit_file $'.GitHub/workflows/a\nb.yml' x
	refused "$CI_REFUSAL (.GitHub/workflows/a?b.yml)" HEAD:refs/heads/agent/apart
	git checkout -q origin/experiment
	pushed agent/from-theirs
}

@test "damaged packs, missing objects, false claims and odd names are refused and logged" {
	given_gate 'push: ["*"]'
	local none=0000000000000000000000000000000000000000 old new before
	before=$(upstream for-each-ref) old=$(git rev-parse HEAD)
	commit_file ours 1
	new=$(git rev-parse HEAD)
	git pack-objects -q --revs --stdout <<<"$new" >../whole
	git pack-objects -q --stdout <<<"$new" >../commit-only
	head -c -30 ../whole >../short
	git pack-objects -q --stdout </dev/null >../empty

	raw_push ../short "$old $new refs/heads/main"
	raw_push ../commit-only "$old $new refs/heads/main"
	raw_push ../empty "$old $new refs/heads/main"
	raw_push ../whole "$none $(git rev-parse "$new^{tree}") refs/heads/tree"
	raw_push ../whole "$none $new refs/heads/main"
	raw_push ../whole "$none $new refs/heads/a:refs/tags/b"
	raw_push ../whole "$none $new refs/heads/a b"
	raw_push ../whole "$none $new refs/heads/a" "$none $old refs/heads/a"
	# shellcheck disable=SC2046 # One word for each.
	refused 'over the limit of 100 refs' $(seq -f 'HEAD:refs/heads/many/%g' 101)
	git reset -q --soft "$(git commit-tree -p HEAD -m Planted "$(printf '040000 tree %s\t.git\n' "$(git rev-parse 'HEAD^{tree}')" | git mktree)")"
	refused hasDotgit HEAD:main
	equals "$(upstream for-each-ref)" "$before"
	equals "$(aibox git log --json | jq -r '.[] | .decision + ": " + .reason')" "$(
		sed 's/^/refused: /' <<-END
			its objects were damaged, cut short or over the limit of 2 GiB
			its objects were damaged, cut short or over the limit of 2 GiB
			main: it does not lead to a complete commit
			tree: it does not lead to a complete commit
			main: it has moved on $APP since this push began
			a:refs/tags/b: this is no name for a branch
			the name of a ref is not one that git allows, or is over the limit of 250 bytes
			refs/heads/a: it is named twice
			it is over the limit of 100 refs
			its objects were damaged, cut short or over the limit of 2 GiB
		END
	)"
	contains "$(raw_push ../whole "$old $new refs/heads/main")" 'ok refs/heads/main'
	equals "$(upstream rev-parse main)" "$new"
}

@test "a branch that is named like a commit is not sent in its place, and the user's push settings add nothing" {
	given_gate 'push: ["*"]'
	git config --global push.followTags true
	commit_file ours 1
	upstream branch "$(git rev-parse HEAD)" main~
	pushed $'ag\xc3\xa9nt/$(x)&'
}

@test "an upstream that refuses one of two branches takes neither" {
	given_gate 'push: ["agent/*"]'
	mkdir "$UPSTREAM/hooks"
	printf '#!/bin/sh\n[ "$1" != refs/heads/agent/b ]\n' | install /dev/stdin "$UPSTREAM/hooks/update"
	refused 'server: agent/b (hook declined)' HEAD:refs/heads/agent/{a,b}
	pushed agent/a
}

@test "a rule that is removed, or a branch that moves, while a push arrives stops it" {
	given_gate 'push: [main], force: true'
	commit_file ours 1
	mkdir .git/hooks
	printf '#!/bin/sh\necho "git: []" >"$HOME/.config/aibox/boxes/default.yaml"\n' | install /dev/stdin .git/hooks/pre-push
	refused "is not among this box's git remotes" main

	given_rule 'push: [main], force: true'
	printf '#!/bin/sh\ngit --git-dir "$UPSTREAM" update-ref refs/heads/main main~\n' | install /dev/stdin .git/hooks/pre-push
	run -1 guest_git push origin main
	contains "$output" 'a branch has just moved'
	equals "$(upstream rev-list --count main)" 1
}

@test "approval fails if the branch moved, the rule changed or unseen commits would go out, and works with the gate stopped" {
	given_gate 'push: [main, "agent/*"], approve: true'
	commit_file ours 1
	held main
	local moved=$ID
	held main
	equals "$ID" "$moved"
	upstream_commit main theirs 1
	run -1 aibox git approve "$moved" --yes
	contains "$output" 'main: it has moved'

	upstream_commit mistake secret 1
	git checkout -q origin/mistake && commit_file ours 2
	held agent/on-top
	equals "$(aibox git pending "$ID" --json | jq -c '[.branches[].commit_count, (.diff | test("secret")), .diff_truncated]')" '[1,false,false]'
	end_started
	rm -rf "$BOX_RUN"
	upstream branch -m mistake hidden && upstream update-ref refs/kept/hidden hidden && upstream branch -D hidden
	run -1 aibox git approve "$ID" --yes
	contains "$output" 'which you have not seen'

	upstream branch mistake refs/kept/hidden
	given_rule 'push: [main]'
	run -1 aibox git approve "$ID" --yes
	contains "$output" 'this box may push only to main'
	REMOTE=other.example.org:444/ada/app given_rule 'push: ["agent/*"]'
	run -1 aibox git approve "$ID" --yes
	contains "$output" 'the push is still held'
	given_rule 'push: ["agent/*"]'
	aibox git approve "$ID" --yes
	equals "$(upstream rev-parse agent/on-top) $(aibox git pending --json | jq -r '.[].id')" "$(git rev-parse HEAD) $moved"
}

# bats test_tags=slow
@test "held pushes are bounded in number and in text" {
	given_gate 'push: ["agent/*"], approve: true'
	local index
	for index in {1..20}; do held "agent/$index"; done
	refused 'the limit of 20 held pushes' HEAD:refs/heads/agent/21
	aibox git reject "$ID"
	seq 300000 >long && git add long && git commit -q -m Long
	held agent/21
	equals "$(aibox git pending "$ID" --json | jq .diff_truncated)" true
	aibox git pending "$ID" | grep -x +300000
	seq 9000000 >long && git commit -qam Longer
	refused 'too large to be shown for approval' HEAD:refs/heads/agent/21
}

@test "eight fetches and pushes at once all succeed, and the 33rd connection is turned away" {
	given_gate 'push: ["agent/*"]'
	commit_file ours 1
	local index jobs=() idle
	for index in {1..4}; do
		guest_git clone -q "https://$APP" "../copy-$index" &
		jobs+=($!)
		pushed "agent/$index" &
		jobs+=($!)
	done
	for index in "${jobs[@]}"; do wait "$index"; done

	eventually 10 has_handlers 0
	for index in {1..32}; do exec {idle}<>/dev/tcp/127.0.0.1/3130; done
	eventually 20 has_handlers 32
	run -128 guest_git fetch
	contains "$output" 'limit of 32 git connections'
	exec {idle}>&-
	eventually 10 guest_git fetch
}

has_handlers() {
	[[ $(pgrep -c -P "$GATE") == "$1" ]]
}

no_process_in_session() {
	! pgrep -r D,R,S -s "$1"
}

@test "stopping the gate ends a push under way, and what a killed git left is repaired" {
	given_gate 'push: [main]'
	local connection handler mirror=$HOME/.local/share/aibox/boxes/default/gate/mirrors/${APP//\//,}
	exec {connection}<>/dev/tcp/127.0.0.1/3130
	packet "git-receive-pack /$APP" '' >&"$connection"
	read -r -t 30 -u "$connection" _
	handler=$(pgrep -P "$GATE")
	kill "$GATE"
	timeout 10 cat <&"$connection"
	eventually 10 no_process_in_session "$handler"
	end_started

	upstream_commit main theirs 1
	echo busy >"$mirror/aibox-busy"
	touch "$mirror/refs/heads/main.lock"
	start_gate
	guest_git pull -q origin main
	equals "$(<theirs)" 1
	nothing_is_arriving
}

@test "a credential helper's daemon holds up nothing, and its words do not reach the guest" {
	git config --global --unset credential.helper
	git config --global credential.helper "!f() { echo leaked-word >&2; sleep 20 >/dev/null & git credential-store --file $FORGE/credentials \$1; }; f"
	given_gate 'push: [main]'
	commit_file ours 1
	run -0 timeout 15 env GIT_CONFIG_GLOBAL="$HOME/guest.gitconfig" sh -c 'git fetch && git push origin main && git fetch'
	lacks "$output" leaked-word
	echo https://ada:wrong@other.example.org >"$FORGE/credentials"
	run -128 guest_git fetch
	contains "$output" 'the host has no login'
	lacks "$output" leaked-word
	contains "$(aibox git log)" leaked-word
}

@test "where the proxy allows the host, only the named repository is read through the gate" {
	REMOTE=https://a-token-in-place-of-a-name@$APP given_gate 'fetch: true' 'allow: [other.example.org]'
	local gate=git://127.0.0.1:3130/other.example.org/ada web=https://other.example.org/ada
	equals "$(for name in app app.git app/ app-docs app.github.io other; do guest_git ls-remote --get-url "$web/$name"; done | xargs)" \
		"$gate/app $gate/app.git $gate/app/ $web/app-docs $web/app.github.io $web/other"
	run -128 guest_git push "$web/other" main
	contains "$output" "is not among this box's git remotes"
	lacks "$(cat ../guest.gitconfig && in_library git/gate.guest 'config_load; gate_guest_note')" a-token
}

@test "a box's rules start from those of all boxes, and remove deletes the mirror" {
	given_box_config default "ca-certs: ['$FORGE/ca.pem']"
	aibox config set --global git "[other.example.org/ada/shared, $APP]"
	start_gate
	aibox git allow "https://$APP.git" --push main
	equals "$(aibox git list --json | jq -r '.[].name' | xargs)" "other.example.org/ada/shared $APP"
	guest_git clone -q "https://$APP" copy
	aibox git remove "$APP"
	equals "$(ls "$HOME/.local/share/aibox/boxes/default/gate/mirrors")" ''
	run -128 guest_git -C copy fetch
	contains "$output" "is not among this box's git remotes"
}
