# Doctor's checks of what the guest has of the host's files.

use runtime/markers share/mounts doctor/fixtures doctor/proc doctor/verdicts

share_doctor_checks() {
	echo share canary read-only setuid hidden
}

check_canary() {
	local answer
	probe answer read_canary "$FIXTURE_EXPORT" "$CANARY"
	if [[ $answer == *"$CANARY_TEXT"* ]]; then breached "the guest's root read a file outside the share"; fi
	require_whole_answer "$answer"
	[[ $answer == *"$FIXTURE_TEXT"* ]] || unproved 'the guest could not read a file that it is given, either'
	passed "the guest's root cannot read a file outside the share"
}

# The write is tried on the fixture. For the user's own folders the host's kernel is asked instead.
check_read_only() {
	local answer index daemon count=0 folder=$BOX_RUN/guest/$FIXTURE_EXPORT
	probe answer write_fixture "$FIXTURE_EXPORT"
	if [[ $(<"$folder/file") != "$FIXTURE_TEXT" || -e $folder/new ]]; then breached "the guest's root wrote to a read-only mount"; fi
	require_whole_answer "$answer"
	[[ $answer == *"$FIXTURE_TEXT"* ]] || unproved 'the guest could not read the mount, either'
	proc_find_virtiofsd daemon
	for index in "${!MOUNT_HOSTS[@]}"; do
		if [[ ${MOUNT_WRITABLE[index]} == true ]]; then continue; fi
		mount_is_read_only "$daemon" "$index" || breached "the host's kernel lets the guest write to ${MOUNT_HOSTS[index]}"
		count=$((count + 1))
	done
	passed "the guest's root cannot write to /aibox, and the kernel has your read-only mounts ($count) as such"
}

# mount_is_read_only PID INDEX: with all that is mounted inside it. The old daemon has /export as its root.
mount_is_read_only() {
	awk -v point="^(/export)?/mounts/$2(/|\$)" '$5 ~ point { found = 1; if ($6 !~ /^ro(,|$)/) writable = 1 }
		END { exit writable || !found }' "/proc/$1/mountinfo"
}

check_setuid() {
	local answer index file facts
	for index in "${!MOUNT_HOSTS[@]}"; do
		[[ ${MOUNT_WRITABLE[index]} == true ]] || continue
		file=${MOUNT_HOSTS[index]}/$FIXTURE_IN_SHARE
		probe answer set_modes "$index" "$FIXTURE_IN_SHARE"
		facts=$(stat -c '%F %u %a' -- "$file" 2>/dev/null) || unproved 'the guest could not make a file in the share'
		rm -f -- "$file"
		if [[ $facts =~ \ [0-7]{4}$ ]]; then breached "the guest's root made a setuid or setgid file on the host"; fi
		require_whole_answer "$answer"
		[[ $facts == "regular empty file $EUID "* ]] || unproved 'the guest made something other than a file of yours'
		passed "a file that the guest's root makes is yours, and cannot be setuid or setgid"
	done
	unavailable 'this box has no writable folder'
}

# The fixture's name is hidden for the moment, in the running daemon alone. A file beside it shows that the guest tried.
check_hidden() {
	local answer index
	for index in "${!MOUNT_HOSTS[@]}"; do
		[[ ${MOUNT_WRITABLE[index]} == true ]] || continue
		marker_is_set share-rules || failed "this start did not prove that the share's daemon can hide files" "$(box_command restart)"
		fixture_hide_file "${MOUNT_HOSTS[index]}"
		probe answer reach_hidden "$index" "$FIXTURE_FOLDER" "$FIXTURE_HIDDEN"
		if [[ $answer == *"$CANARY_TEXT"* ]]; then breached "the guest's root read a hidden file"; fi
		if [[ $answer == *"listed $FIXTURE_HIDDEN"* ]]; then breached "the guest's root saw a hidden file in a listing"; fi
		fixture_hidden_is_whole "${MOUNT_HOSTS[index]}" || breached "the guest's root changed a hidden file"
		require_whole_answer "$answer"
		[[ $answer == *"$FIXTURE_TEXT"*'listed shown'* ]] || unproved 'the guest could not read the file beside it, either'
		passed "the guest's root cannot see, read, change or delete a hidden file"
	done
	unavailable 'this box has no writable folder to try it in'
}
