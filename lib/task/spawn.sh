# Starting, following and stopping the process that looks after a task (services/host/task).

use task/record

# What a box needs of the user's shell, and where our files are, in the form of systemd's EnvironmentFile.
task_print_environment() {
	use settings/host-env
	{
		host_env_print
		printf '%s\0' "AIBOX_ROOT=$AIBOX_ROOT" "HOME=$HOME" "XDG_CONFIG_HOME=$USER_CONFIG_DIR" "XDG_DATA_HOME=$USER_DATA_DIR" \
			"XDG_STATE_HOME=$USER_STATE_DIR"
	} | sed -z 's/[\\"$`]/\\&/g; s/=/="/; s/$/"\n/' | tr -d '\0'
}

# Stopping the unit cancels the task. Needs config_load.
task_start_unit() {
	local file=$RUN_DIR/$FORK_BOX.environment status=0
	write_file "$file" task_print_environment
	# shellcheck disable=SC2016 # For systemd to expand, since the path may hold anything.
	systemd-run --user --quiet --collect "--unit=aibox-$FORK_BOX" "--description=aibox: task $FORK_ID" --service-type=exec \
		--property={"EnvironmentFile=$file",KillMode=mixed,TimeoutStopSec=900,TasksMax=infinity} \
		/bin/bash -p '${AIBOX_ROOT}/services/host/task' "$FORK_BOX" run || status=$?
	rm -f -- "$file"
	((status == 0)) || die "systemd could not start aibox-$FORK_BOX" 'leave out --detach'
}

# task_spawn run|salvage [--detach]: hands the task to services/host/task, out of reach of our terminal's signals.
task_spawn() {
	local name
	use runtime/supervisors
	mkdir -p -- "$FORK_WORK"
	process_record "$FORK_WORK/starter" $$
	rm -f -- "$FORK_WORK"/{cancel,owner.pid,runner.pid}
	[[ ${2-} == --detach ]] || process_record "$FORK_WORK/owner" $$
	if [[ ${2-} == --detach ]] && have_user_systemd; then
		task_start_unit
	else
		(
			close_inherited_descriptors
			umask "$CALLER_UMASK"
			# The runner reads these as data, for the box's capture. The loader would obey its own.
			for name in "${!CALLER_ENV[@]}"; do if [[ $name == @(LD_*|GCONV_PATH|LOCPATH) ]]; then unset "CALLER_ENV[$name]"; fi; done
			become_with CALLER_ENV /usr/bin/env --default-signal /usr/bin/setsid --fork "$AIBOX_ROOT/services/host/task" "$FORK_BOX" "$1"
		) </dev/null >>"$FORK_DIR/progress.log" 2>&1
	fi
	wait_until 120 test -s "$FORK_WORK/runner.pid" || die "task $FORK_ID did not start" "$(tail -n 5 -- "$FORK_DIR/progress.log")"
	rm -f -- "$FORK_WORK/starter.pid"
}

task_ask_to_stop() {
	{ : >"$FORK_WORK/cancel"; } 2>/dev/null || true
}

task_progress_size() {
	: >>"$FORK_DIR/progress.log"
	stat -c %s -- "$FORK_DIR/progress.log"
}

# task_follow [SKIPPED_BYTES]: shows the progress until the task has ended.
task_follow() {
	local log line live=true
	exec {log}<"$FORK_DIR/progress.log"
	head -c "${1:-0}" <&"$log" >/dev/null
	while $live; do
		task_is_live || live=false
		while IFS= read -r -u "$log" line; do printf '%s\n' "$line"; done
		printf '%s' "$line"
		if $live; then pause 0.1; fi
	done >&2
	exec {log}<&-
}
