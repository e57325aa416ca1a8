#!/usr/bin/env bats
# The git gate, between a real git and a real git http-backend or sshd. tests/host/git-evasion.bats has the slower cases.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/git-gate

@test "each usual URL clones, a fetch follows the upstream, and a push arrives, all with the host's password" {
	given_gate 'push: ["agent/*"]'
	local url
	for url in "https://$APP" git@other.example.org:ada/app.git "ssh://git@$APP.git/"; do
		rm -rf ../copy
		guest_git clone -q "$url" ../copy
		equals "$(<../copy/README.md) $(git -C ../copy tag)" 'hello v1'
	done

	commit_file theirs 1
	git push -q "$UPSTREAM" main
	guest_git -C ../copy pull -q
	equals "$(<../copy/theirs)" 1
	commit_file ours 2
	pushed agent/deep/name
	equals "$(decisions)" 'fetch allowed, fetch allowed, fetch allowed, fetch allowed, push sent'
	equals "$(aibox git log --last 1 --json | jq -r '.[].refs[] | .ref + " " + .new')" "refs/heads/agent/deep/name $(git rev-parse HEAD)"
	run -1 grep -ra "$FORGE_PASSWORD" "$HOME" "$XDG_RUNTIME_DIR"
	equals "$(<../gate.log)" ''
}

@test "an SSH remote uses the host's agent" {
	export SSH_AUTH_SOCK=$XDG_RUNTIME_DIR/agent
	start ssh-agent -D -a "$SSH_AUTH_SOCK" >/dev/null
	REMOTE=git@other.example.org:ada/app.git given_gate 'push: [main]'
	run -128 guest_git fetch
	contains "$output" "remote error: aibox: the host has no login that $APP accepts"

	ssh-add -q "$FORGE/user-key"
	commit_file ours 1
	pushed main
}

@test "other repositories, branches, tags and deletions are refused, and one refused ref refuses all" {
	cp -r "$UPSTREAM" "$FORGE/served/ada/app-secrets.git"
	upstream branch agent/old main
	given_gate 'push: ["agent/*"]'
	local other
	for other in app-secrets app/../app-secrets; do
		run -128 guest_git ls-remote "https://other.example.org/ada/$other"
		contains "$output" "other.example.org/ada/$other is not among this box's git remotes; the user can add it: aibox git allow"
	done

	commit_file ours 1
	git tag agent/v2
	refused 'main: this box may push only to agent/*' HEAD:main HEAD:refs/heads/agent/fine
	refused 'agent/v2: tags cannot be pushed' agent/v2 :agent/old HEAD:refs/notes/agent/x
	contains "$output" 'agent/old: branches cannot be deleted'
	contains "$output" 'refs/notes/agent/x: only branches can be pushed'
	guest_git push -q origin HEAD:agent/old HEAD:refs/heads/agent/fine
	equals "$(upstream rev-parse agent/old agent/fine)" "$(git rev-parse HEAD HEAD)"
	equals "$(decisions)" 'fetch refused, fetch refused, push refused, push refused, push sent'
}

@test "a force push and a change to CI are refused until the rule permits each" {
	given_gate 'push: [main]'
	git commit -q --amend -m Rewritten
	refused 'main: force pushes are not allowed' --force main
	given_rule 'push: [main], force: true'
	pushed main --force

	commit_file .github/workflows/test.yml 'run: env'
	git revert --no-edit HEAD
	refused 'main: changes to CI definitions are not allowed (.github/workflows/test.yml)' main
	given_rule 'push: [main], ci: true'
	pushed main
}

@test "no rule, a faulty one, no network, and a rule for the other direction each mean no" {
	given_gate 'fetch: true'
	guest_git fetch
	run -128 guest_git push
	contains "$output" "this box may not push to $APP"
	given_rule 'fetch: false, push: [main]'
	run -128 guest_git fetch
	contains "$output" "this box may not fetch from $APP"
	given_rule 'fetch: true' 'network: none'
	run -128 guest_git fetch
	contains "$output" 'this box has no network'
	given_rule 'fetch: perhaps'
	run -128 guest_git fetch
	contains "$output" 'the git gate failed; the user can see why: aibox logs tunnel'
	run -128 guest_git archive --remote "https://$APP" main
	contains "$output" 'the git gate serves clone, fetch and push'
}

@test "the guest hears when the upstream rejects a push or is down, and is not served an old copy" {
	given_gate 'push: [main]'
	mkdir "$UPSTREAM/hooks"
	printf '#!/bin/sh\necho main is protected >&2; exit 1\n' | install /dev/stdin "$UPSTREAM/hooks/pre-receive"
	commit_file ours 1
	refused 'server: main is protected' main
	contains "$output" "aibox: $APP rejected the push"
	equals "$(guest_git ls-remote origin main | cut -f 1)" "$(upstream rev-parse main)"

	REMOTE=other.example.org:444/ada/app given_rule 'push: [main]'
	run -128 guest_git fetch
	contains "$output" 'the host cannot reach other.example.org'
	contains "$(aibox git log --last 1)" 'port 444'
}

@test "a held push goes out once approved, as it was shown, and a newer one replaces it" {
	given_gate 'push: ["agent/*"], approve: true'
	commit_file first 1
	held agent/x
	local replaced=$ID shown
	commit_file .envrc $'two\e[2J'
	git commit -q --amend -m $'Clear\e[2J'
	held agent/x
	shown=$(git rev-parse HEAD)
	commit_file later 3

	equals "$(aibox git pending --json | jq -c 'map([.id, .remote, .risky[].path, (.branches[] | .name, .old, .new, .commit_count, .commits[1].subject)])')" \
		"[[\"$ID\",\"$APP\",\".envrc\",\"agent/x\",null,\"$shown\",2,\"Write first\"]]"
	equals "$(aibox status --json | jq .git.held)" 1
	run -0 aibox git pending "$ID"
	contains "$output" '+two'
	lacks "$output" $'\e'
	run -1 aibox git approve "$replaced" --yes
	contains "$output" "no push is held as '$replaced'"
	run -1 aibox git approve "$ID"
	contains "$output" 'nothing was sent'
	equals "$(upstream branch --list 'agent/*')" ''

	aibox git approve "$ID" --yes
	equals "$(upstream rev-parse agent/x)" "$shown"
	held agent/x
	aibox git reject "$ID"
	equals "$(upstream rev-parse agent/x) $(aibox git pending --json)" "$shown []"
	equals "$(decisions)" 'push held, push replaced, push held, push approved, push held, push rejected'
}

@test "a company's proxy and authority are used, and the proxy's password reaches no guest or log" {
	printf '%s\n' 'Port 8080' 'Listen 10.9.0.5' 'BasicAuth ada pass-word' 'LogLevel Connect' >"$FORGE/company.conf"
	start tinyproxy -d -c "$FORGE/company.conf" >company.log 2>&1
	eventually 10 listens 10.9.0.5:8080
	https_proxy=http://ada:pass-word@wiki.company.example:8080 given_gate 'push: [main]'
	commit_file ours 1
	pushed main
	eventually 5 grep -q 'CONNECT other.example.org:443' ../company.log

	given_rule 'push: [main]' 'upstream-proxy: http://ada:wrong-word@wiki.company.example:8080'
	run -128 guest_git fetch
	contains "$output" "the host's proxy did not connect it"
	lacks "$output$(aibox git log)" -word
	lacks "$(cat ../guest.gitconfig ../gate.log)" -word
	given_box_config default "git: [$APP]"
	run -128 guest_git fetch
	contains "$output" 'the host does not trust the certificate of other.example.org'
}

@test "no program in a share runs, though it is first on the user's PATH, and none of the user's hooks" {
	mkdir -p share/bin hooks
	local name
	for name in share/bin/{git,timeout,flock,bwrap} hooks/{pre-push,reference-transaction}; do
		printf '#!/bin/sh\n[ ! -e "$HOME/armed" ] || touch "$HOME/ran"\n[ ! -e /usr/bin/%s ] || exec /usr/bin/%s "$@"\n' \
			"${name##*/}"{,} | install /dev/stdin "$name"
	done
	given_rule 'push: [main]' 'share: ~/share'
	ln -s "$HOME/share" "$XDG_RUNTIME_DIR/share"
	PATH=$XDG_RUNTIME_DIR/share/bin:$PATH start_gate
	git clone -q "$UPSTREAM" clone && cd clone
	git remote set-url origin "https://$APP"
	commit_file ours 1
	git config --global core.hooksPath "$HOME/hooks"
	touch ../armed

	pushed main
	[[ ! -e ../ran ]]
	"$HOME/share/bin/git" --version
	[[ -e ../ran ]]
}

@test "allow, list and remove keep one rule for a repository, however it is spelt" {
	given_box_config default "ca-certs: ['$FORGE/ca.pem']"
	run -0 aibox git allow "$APP" --push 'agent/*' --push=main --approve
	equals "$output" "Box 'default' may fetch, and push to agent/* main, each push held for approval ($APP)."
	run -0 aibox git allow "$APP" --push main --ci --force-push
	equals "$(aibox git list)" "$APP  fetch, and push to main, with force, with changes to CI"
	run -0 aibox git allow git@other.example.org:ada/app.git
	contains "$output" "the rule is saved, but the host has no login that $APP accepts"
	equals "$(aibox git list --json | jq -c 'map([.remote, .name, .push, .force])')" "[[\"git@other.example.org:ada/app.git\",\"$APP\",[],false]]"

	local bad
	for bad in /srv/app.git file:///srv/app.git ext::sh ada/app git://other.example.org/app; do
		run -2 aibox git allow "$bad"
		contains "$output" 'is not an HTTPS or SSH remote'
	done
	run -1 aibox git allow "https://ada:secret@$APP"
	lacks "$output" secret
	run -1 aibox git allow "$APP" --push 'a b'
	contains "$output" 'is not a branch pattern'
	aibox git remove "https://$APP.git"
	equals "$(aibox git list --json)" '[]'
	run -1 aibox git remove "$APP"
	contains "$output" "has no rule for $APP"
}
