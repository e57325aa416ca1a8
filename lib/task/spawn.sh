# Starting, following and stopping the process that looks after a task (services/host/task).

use runtime/supervisors task/record

# What a box needs of the user's shell, and where our files are, in the form of systemd's EnvironmentFile.
task_print_environment() {
	use settings/host-env
	{
		host_env_print
		printf '%s\0' "AIBOX_ROOT=$AIBOX_ROOT" "HOME=$HOME" "XDG_CONFIG_HOME=$USER_CONFIG_DIR" "XDG_DATA_HOME=$USER_DATA_DIR" \
			"XDG_STATE_HOME=$USER_STATE_DIR"
	} | sed -z 's/[\\"$`]/\\&/g; s/=/="/; s/$/"\n/' | tr -d '\0'
}

# task_start_unit SCRIPT NAME ACTION...: runs that script of services/host in the unit aibox-NAME. Stopping the unit cancels
# its tasks. Needs config_load.
task_start_unit() {
	local file=$RUN_DIR/$2.environment status=0
	write_file "$file" task_print_environment
	# AIBOX_ROOT is for systemd to expand, since the path may hold anything.
	systemd-run --user --quiet --collect "--unit=aibox-$2" "--description=aibox: ${2/-/ }" --service-type=exec \
		--property={"EnvironmentFile=$file",KillMode=mixed,TimeoutStopSec=900,TasksMax=infinity} \
		/bin/bash -p "\${AIBOX_ROOT}/services/host/$1" "${@:2}" || status=$?
	rm -f -- "$file"
	((status == 0)) || die "systemd could not start aibox-$2" 'leave out --detach'
}

# task_start_process SCRIPT NAME ACTION...: the same as a background process, with the user's variables as data.
task_start_process() (
	local name
	close_inherited_descriptors
	umask "$CALLER_UMASK"
	# The loader would obey its own variables.
	for name in "${!CALLER_ENV[@]}"; do if [[ $name == @(LD_*|GCONV_PATH|LOCPATH) ]]; then unset "CALLER_ENV[$name]"; fi; done
	become_with CALLER_ENV /usr/bin/env --default-signal /usr/bin/setsid --fork "$AIBOX_ROOT/services/host/$1" "${@:2}"
) </dev/null

# task_spawn run|salvage [--detach]: hands the task to services/host/task, out of reach of our terminal's signals.
task_spawn() {
	mkdir -p -- "$FORK_WORK"
	process_record "$FORK_WORK/starter" $$
	rm -f -- "$FORK_WORK"/{cancel,owner.pid,runner.pid}
	[[ ${2-} == --detach ]] || process_record "$FORK_WORK/owner" $$
	if [[ ${2-} == --detach ]] && have_user_systemd; then
		task_start_unit task "$FORK_BOX" "$1"
	else
		task_start_process task "$FORK_BOX" "$1" >>"$FORK_DIR/progress.log" 2>&1
	fi
	wait_until 120 test -s "$FORK_WORK/runner.pid" || die "task $FORK_ID did not start" "$(tail -n 5 -- "$FORK_DIR/progress.log")"
	rm -f -- "$FORK_WORK/starter.pid"
}

task_ask_to_stop() {
	local sent
	{ : >"$FORK_WORK/cancel"; } 2>/dev/null || true
	if task_find_sent sent; then { : >"$sent/cancel"; } 2>/dev/null || true; fi
}

task_progress_size() {
	: >>"$FORK_DIR/progress.log"
	stat -c %s -- "$FORK_DIR/progress.log"
}

# task_contact_fault VARIABLE: why nothing is heard of the current task, if it is away. Otherwise nothing.
task_contact_fault() {
	local contact_sent contact_text=''
	if task_find_sent contact_sent; then
		task_read_job_fault contact_text "$contact_sent"
		task_job_is_followed "$contact_sent" || [[ ! -e $FORK_WORK/away ]] ||
			contact_text="the process that follows it has ended; this starts another: aibox tasks list"
	fi
	printf -v "$1" '%s' "$contact_text"
}

# task_follow [SKIPPED_BYTES [--unless-cut-off]]: shows the progress until the task has ended, or with that option until
# its machine cannot be reached.
task_follow() {
	local log line live=true fault told=''
	exec {log}<"$FORK_DIR/progress.log"
	head -c "${1:-0}" <&"$log" >/dev/null
	while $live; do
		task_is_live || live=false
		while IFS= read -r -u "$log" line; do printf '%s\n' "$line"; done
		printf '%s' "$line"
		task_contact_fault fault
		if [[ -n $fault && -n ${2-} ]]; then break; fi
		[[ -z $fault || -n $told ]] || note "Task $FORK_ID goes on, but nothing is heard of it for now:" "$fault"
		told=$fault
		if $live; then pause 0.1; fi
	done >&2
	exec {log}<&-
}
