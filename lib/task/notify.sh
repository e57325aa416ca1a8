# Telling the user that a detached task has ended. The attempts of one task, and the tasks of a batch, have one notice,
# from the last to end.

use settings/read notify/send fork/record task/record

# From here on the task has ended for every command, those that the user's program runs among them. The record is spoilt
# and not removed, since the command that started the task may still be waiting to see it.
task_stop_being_live() {
	echo ended >"$FORK_WORK/runner.pid"
}

# task_group_is_live GROUP
task_group_is_live() {
	local id
	for id in $(task_query_attempts "$1" '.[].id'); do
		if [[ $id != "$FORK_ID" ]] && task_is_live "$TASKS_DIR/$id/.work"; then return 0; fi
	done
	return 1
}

# task_send_notice NAME HARNESS TITLE BODY EVENT: by the settings of the project's box, since the task's own are gone.
task_send_notice() {
	config_load "$GLOBAL_CONFIG" "$CONFIG_DIR/boxes/${FORK[box]}.yaml"
	notify_send "$3" "$4" "AIBOX_EVENT=$5" AIBOX_KIND=task "AIBOX_NAME=$1" "AIBOX_PROJECT=${FORK[box]}" "AIBOX_HARNESS=$2"
}

task_notify_alone() {
	local event=ended words="has ended (${FORK[state]})" body
	task_stop_being_live
	[[ ${FORK[state]} != cancelled ]] || return 0
	if [[ ${FORK[state]} == finished ]]; then event=finished words='has finished'; fi
	body=$(fork_query '"Task: \(.title)", "Work: \(work)", (check_result | values | "Check: \(.)"), "See: aibox tasks show \(.id)"' -r | printable_stream)
	task_send_notice "$FORK_ID" "${FORK[harness]}" "aibox: task $FORK_ID $words" "$body" "$event"
}

# task_notify_group GROUP WORDS: WORDS follow their number.
task_notify_group() {
	local counts all good cancelled event=ended title
	# Under the lock, exactly one attempt finds itself the last.
	lock tasks 'the tasks'
	task_stop_being_live
	if task_group_is_live "$1"; then return 0; fi
	unlock tasks
	counts=$(task_query_attempts "$1" '[length, (map(select(succeeded)), map(select(.state == "cancelled")) | length)] | join(" ")')
	read -r all good cancelled <<<"$counts"
	((cancelled < all)) || return 0
	((good == 0)) || event=finished
	printable title "${FORK[title]}"
	task_send_notice "$1" '' "aibox: the $all $2 $1 have ended" \
		"Task: $title"$'\n'"Succeeded: $good of $all"$'\n'"See: aibox tasks compare $1" "$event"
}

# For the task's supervisor, once the record is closed.
task_notify_end() {
	fork_load
	if ((FORK['follow_ups'] > 0)) || [[ -z ${FORK[batch]}${FORK[group]} ]]; then
		task_notify_alone
	elif [[ -n ${FORK[batch]} ]]; then
		task_notify_group "${FORK[batch]}" 'tasks of batch'
	else
		task_notify_group "${FORK[group]}" 'attempts of task'
	fi
}
