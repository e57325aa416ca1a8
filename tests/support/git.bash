# shellcheck shell=bash
# A git host for the gate's tests: other.example.org, in the private network of tests/run, over HTTPS with a
# password and over SSH with a key. Its files are in FORGE, and UPSTREAM is its repository ada/app.

source "${BASH_SOURCE[0]%/*}/certificate.bash"
source "${BASH_SOURCE[0]%/*}/namespace.bash"

FORGE_ADDRESS=203.0.113.11
export APP=other.example.org/ada/app

listens() {
	[[ -n $(ss -Hltn "src $1") ]]
}

# start_forge FOLDER
start_forge() {
	export FORGE=$1 UPSTREAM=$1/served/ada/app.git FORGE_PASSWORD=made-up-$SRANDOM$SRANDOM
	mkdir -p "$FORGE/served"
	echo "$FORGE_PASSWORD" >"$FORGE/password"
	make_certificate "$FORGE" other.example.org
	start python3 "$AIBOX_ROOT/tests/support/git_server.py" "$FORGE_ADDRESS" "$FORGE" 2>"$FORGE/https.log"
	(
		local GIT_CONFIG_GLOBAL=/dev/null
		export GIT_CONFIG_GLOBAL
		git init -q -b main "$FORGE/first" && cd "$FORGE/first" || exit
		commit_file .github/workflows/test.yml 'on: push'
		commit_file README.md hello
		git tag v1
		git clone -q --bare --template= . "$FORGE/first.git"
	)
	eventually 20 listens "$FORGE_ADDRESS:443"
}

start_forge_sshd() {
	ssh-keygen -q -t ed25519 -N '' -f "$FORGE/host-key"
	ssh-keygen -q -t ed25519 -N '' -f "$FORGE/user-key"
	echo "command=\"cd '$FORGE/served' && git-shell -c \\\"\$SSH_ORIGINAL_COMMAND\\\"\" $(<"$FORGE/user-key.pub")" >"$FORGE/authorized"
	echo "other.example.org $(<"$FORGE/host-key.pub")" >"$FORGE/known"
	start /usr/sbin/sshd -D -f /dev/null -E "$FORGE/sshd.log" -h "$FORGE/host-key" -o "ListenAddress=$FORGE_ADDRESS" \
		-o "AuthorizedKeysFile=$FORGE/authorized" -o StrictModes=no -o PidFile=none -o AcceptEnv=GIT_PROTOCOL
	eventually 20 listens "$FORGE_ADDRESS:22"
}

given_upstream() {
	rm -rf "$FORGE/served/ada"
	mkdir "$FORGE/served/ada"
	cp -r "$FORGE/first.git" "$UPSTREAM"
}

# The user's own git: a credential helper, and for SSH whichever key an agent holds.
given_git_login() {
	echo "https://ada:$FORGE_PASSWORD@other.example.org" >"$FORGE/credentials"
	git config --global credential.helper "store --file $FORGE/credentials"
	git config --global core.sshCommand "ssh -F none -o IdentityFile=none -o BatchMode=yes -o UserKnownHostsFile=$FORGE/known -l $(id -un)"
}

# commit_file PATH TEXT: in the current repository.
commit_file() {
	mkdir -p "$(dirname "$1")"
	echo "$2" >"$1"
	git add "$1"
	git -c user.name=Ada -c user.email=ada@example.org commit -q -m "Write $1"
}

upstream() {
	git --git-dir "$UPSTREAM" "$@"
}

# With the shared box of support/box.bash.
given_box_and_forge() {
	given_box
	cp "$HOME/.gitconfig" "$BATS_TEST_TMPDIR/gitconfig"
	start_forge "$BATS_TEST_TMPDIR/forge"
	given_upstream
	given_git_login
}

remove_forge() {
	end_started
	cp "$BATS_TEST_TMPDIR/gitconfig" "$HOME/.gitconfig"
	restore_box_settings
}

# With no VM: start_gate runs the door, and port 3130 leads to it as it does in a guest.
start_gate() {
	BOX_RUN=$(in_library '' 'echo "$BOX_RUN"')
	mkdir -p "$BOX_RUN"
	in_library settings/host-env 'config_load; host_env_capture'
	start "$AIBOX_ROOT/services/host/door" default gate 2>>"$HOME/gate.log"
	# shellcheck disable=SC2034 # Read by the tests.
	GATE=$!
	start socat -t 60 TCP-LISTEN:3130,bind=127.0.0.1,reuseaddr,fork,nodelay "UNIX:$BOX_RUN/doors/gate.sock"
	write_guest_git_settings
	eventually 10 test -S "$BOX_RUN/doors/gate.sock"
	eventually 10 listens 127.0.0.1:3130
}

write_guest_git_settings() {
	in_library home/git.guest 'config_load; git_guest_settings "$HOME"'
	mv "$HOME/gitconfig" "$HOME/guest.gitconfig"
}

# A git with the guest's settings and none of the user's.
guest_git() {
	env -u SSH_AUTH_SOCK -u https_proxy GIT_CONFIG_GLOBAL="$HOME/guest.gitconfig" GIT_TERMINAL_PROMPT=0 git "$@"
}

# given_rule MEMBERS [LINE...]: the box's settings, with one rule for ada/app.
given_rule() {
	given_box_config default "ca-certs: ['$FORGE/ca.pem']" "git: [{remote: '${REMOTE:-$APP}', $1}]" "${@:2}"
}

# given_gate MEMBERS [LINE...]: that, the door, and a clone to work in.
given_gate() {
	given_rule "$@"
	start_gate
	git clone -q --template= "$UPSTREAM" "$HOME/clone"
	cd "$HOME/clone" || return
	git remote set-url origin "https://$APP.git"
}

# refused TEXT PUSH_ARGUMENT...: git shows the text, and the upstream stays as it was.
# shellcheck disable=SC2154 # bats sets output.
refused() {
	local before
	before=$(upstream for-each-ref)
	run -1 guest_git push origin "${@:2}"
	contains "$output" "$1"
	equals "$(upstream for-each-ref)" "$before"
}

# pushed BRANCH [OPTION...]
pushed() {
	guest_git push -q "${@:2}" origin "HEAD:refs/heads/$1"
	equals "$(upstream rev-parse "refs/heads/$1")" "$(git rev-parse HEAD)"
}

# held BRANCH [OPTION...]: sets ID.
held() {
	refused 'the push is held as' "${@:2}" "HEAD:refs/heads/$1"
	[[ $output =~ held\ as\ ([0-9a-f]{8}) ]]
	# shellcheck disable=SC2034 # Read by the tests.
	ID=${BASH_REMATCH[1]}
}

decisions() {
	aibox git log --json | jq -r 'map("\(.action) \(.decision)") | join(", ")'
}
