# shellcheck shell=bash
# Boots a new host, or takes the one that a run with AIBOX_TEST_KEEP=1 has left up, and gives it the tree under test.

setup_suite() {
	source "${BASH_SOURCE[0]%/*}/../support/kvm.bash"
	if machine_is_off; then
		machine_make_disks
		machine_start 1
	fi
	log_in
	as_ada 'cat >aibox.bundle' <"$AIBOX_TEST_KVM_SOURCE"
	# Compiling every helper takes the virtual host a quarter of an hour, so it is given all objects but one helper's.
	tar -c -C "$AIBOX_ROOT" --exclude=helpers/lan --exclude='*.[ad]' build/obj | as_ada 'cat >objects.tar'
	as_ada 'git init -q --bare -b main upstream.git && git -C upstream.git fetch -q ../aibox.bundle "+refs/heads/*:refs/heads/*"
		git config --global user.name Ada && git config --global user.email ada@example.org
		[[ ! -d aibox/build ]] || { cd aibox && git fetch -q && git reset -q --hard origin/main && tar -xmf ~/objects.tar && make -s; }'
}

teardown_suite() {
	[[ -n ${AIBOX_TEST_KEEP-} ]] || machine_remove
}
