# shellcheck shell=bash
# aibox as a newcomer gets it.

# given_clone: clones these very files, committed or not, from a git URL into ~/aibox, and enters it. Nothing is built.
given_clone() {
	local origin=(git --git-dir "$BATS_TEST_TMPDIR/aibox.git")
	"${origin[@]}" init -q --bare -b main
	"${origin[@]}" --work-tree "$AIBOX_ROOT" -C "$AIBOX_ROOT" add --all
	"${origin[@]}" --work-tree "$AIBOX_ROOT" -c user.name=Ada -c user.email=ada@example.org commit -qm Release
	git clone -q "file://$BATS_TEST_TMPDIR/aibox.git" "$HOME/aibox"
	cd "$HOME/aibox" || return
	[[ ! -e build ]]
}
