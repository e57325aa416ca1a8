# shellcheck shell=bash
# Killing a command at its Nth step, and running it on a disk that is nearly full.

# killed_at_step N ARGUMENT...: runs aibox, and kills all its processes just before the Nth program that can
# change anything, or with KILL_AT set, the Nth run of that program. Fails if the command ends before that.
killed_at_step() {
	local shims=$BATS_TEST_TMPDIR/shims program status=0
	if [[ ! -d $shims ]]; then
		mkdir "$shims"
		for program in bwrap ln mkdir mv qemu-img rm sync virsh; do
			[[ $program == "${KILL_AT:-$program}" ]] || continue
			cat >"$shims/$program" <<-END
				#!/bin/sh
				read -r left <${shims@Q}/left
				echo \$((left - 1)) >${shims@Q}/left
				[ "\$left" != 1 ] || kill -KILL "-\$(cat ${shims@Q}/group)"
				exec $(command -v "$program") "\$@"
			END
			chmod +x "$shims/$program"
		done
	fi
	echo "$1" >"$shims/left"
	# Not through with_programs, from whose user namespace a running QEMU's sandbox cannot be entered.
	printf '#!/bin/bash -p\nsource %q\nPATH=%q:$PATH\nuse cmd/dispatch/commands\ndispatch "$@"\n' "$AIBOX_ROOT/lib/entry.sh" "$shims" >"$shims/aibox"
	chmod +x "$shims/aibox"
	setsid --wait sh -c 'echo $$ >"$0/group" && exec "$@"' "$shims" "$shims/aibox" "${@:2}" \
		>"$shims/output" 2>&1 || status=$?
	((status == 137 || status == 0)) || { cat "$shims/output" >&2 && exit 1; }
	((status == 137))
}

# killed_at_call CALL N ARGUMENT...: kills any process of the command at its Nth system call of that name.
killed_at_call() {
	strace -f -qq -o "$BATS_TEST_TMPDIR/trace" -e trace="$1" -e inject="$1:signal=KILL:when=$2" "$AIBOX_ROOT/aibox" "${@:3}" \
		>/dev/null 2>&1 || true
	grep -q 'killed by SIGKILL' "$BATS_TEST_TMPDIR/trace"
}

# on_small_disk FUNCTION [ARGUMENT...]: runs it with a 24 MiB file system as HOME.
on_small_disk() {
	unshare --map-root-user --mount bash -c 'mount -t tmpfs -o size=24M small "$HOME" && cd "$HOME" &&
		exec unshare --map-user=1000 --map-group=1000 bash -ec "$0" - "$@"' \
		"$(declare -f aibox in_library given_box_config contains lacks equals require_clean_end fail_with "$1")
		source \"\$AIBOX_ROOT/tests/support/snapshot.bash\"; source \"\$AIBOX_ROOT/tests/support/interrupt.bash\"
		trap 'echo \"failed: \$BASH_COMMAND\" >&2' ERR; set -E; \"\$@\"" "$@"
}

# leave_free KIB: fills the small disk until only that much is left.
leave_free() {
	rm -f "$HOME/filler"
	fallocate -l "$(($(df -k --output=avail "$HOME" | tail -n 1) - $1))K" "$HOME/filler"
}

# The states that the interrupted commands move between. Sets GOOD and BROKEN, and leaves the box broken.
given_good_then_broken() {
	mkdir -p folder/inner
	head -c 300K /dev/urandom | tee folder/inner/data >edited
	ln -s edited link
	write_disk 1
	GOOD=$(content)
	aibox snapshot create good >/dev/null 2>&1
	rm -r folder link
	head -c 200K /dev/urandom | tee edited folder >new
	mkdir link
	write_disk 2
	BROKEN=$(content)
}

# After an interrupted revert to 'good': the next one finishes it, and the broken state was not lost.
revert_recovers() {
	local first_save
	if [[ $(content) != "$BROKEN" && $(content) != "$GOOD" ]]; then
		contains "$(aibox snapshot list 2>&1)" "the revert from snapshot 'good' was interrupted"
	fi
	aibox snapshot revert good --yes 2>/dev/null
	equals "$(content)" "$GOOD"
	disk_holds 1
	store_is_tidy
	read -r _ first_save _ < <(snapshot_names)
	aibox snapshot revert "$first_save" --yes 2>/dev/null
	equals "$(content)" "$BROKEN"
	disk_holds 2
	# shellcheck disable=SC2046 # One word a name.
	aibox snapshot delete $(snapshot_names | cut -d ' ' -f 2-) --yes 2>/dev/null
}
