# shellcheck shell=bash
# The fixtures of the git gate's tests that have no VM.

source "${BASH_SOURCE[0]%/*}/common.bash"
source "${BASH_SOURCE[0]%/*}/git.bash"

setup_file() {
	start_forge "$BATS_FILE_TMPDIR/forge"
	start_forge_sshd
}

teardown_file() {
	end_started
}

setup() {
	given_home
	HOME="$HOME/Ada's: home"
	mkdir "$HOME" && cd "$HOME" || return
	git config --global user.name Ada
	git config --global user.email ada@example.org
	given_git_login
	given_upstream
}

teardown() {
	end_started
	cat "$HOME/gate.log" 2>/dev/null || true
	remove_home
}
