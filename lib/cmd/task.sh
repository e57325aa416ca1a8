#: aibox task [PROMPT...] [-f FILE] [OPTION...]
#:
#: Give an agent a job in a throw-away box.
#:
#: The agent works on a clone of one commit. The command prints the result's
#: folder, whose name is the task's ID. Nothing in your repository changes until
#: 'aibox tasks fetch ID'. The status is 0 only if the agent ended without error,
#: and the check, if there is one, passed.
#:
#:   -f FILE          the prompt, or more of it; '-' is stdin
#:   -C FOLDER        as if started there
#:   --from REF       the commit to start from (default HEAD)
#:   --history        give the clone that commit's history and tags
#:   --dirty          take your uncommitted work along
#:   --locked         for code that you do not trust: no sudo, a read-only system
#:   --check CMD      run this in the clone after the agent, such as the tests
#:   --attempts N     try N times, within one --max-tokens, and compare them.
#:                    Repeat --harness or --model to have them take turns
#:   --harness NAME   the agent (default: the box's first)
#:   --model MODEL    the agent's model (default: its own)
#:   --max-turns N    stop after so many rounds of tools
#:   --max-tokens N   stop at so many tokens, such as 2M; needs an API key
#:   --timeout TIME   stop after so long (default 1h)
#:   --detach         return at once, and leave the task running
#:   --clean          start from the bare image, without the project box's tools
#:   --yes            take the words as a prompt, though they look like a command
#:
#: 'aibox task list', and each other action of 'aibox tasks', does that action.
#: All that follows -- is the prompt.
#:
#:   aibox task --check 'make test' 'Make the tests in tests/parser pass'

use base/options settings/boxes settings/harness settings/kinds settings/read keys/payer fork/give fork/record
use fork/repository fork/result task/box task/record cmd/dispatch/commands cmd/task/follow cmd/task/request cmd/task/words

TASK_ATTEMPT_LIMIT=32

# For each attempt. Most tasks have one.
declare -ga TASK_IDS=() TASK_HARNESSES=() TASK_MODELS=() TASK_PAYERS=()

cmd_task() {
	local arguments repository base follows index subject
	if task_is_action "$@"; then
		task_do_action "$@"
		return
	fi
	task_put_options_first arguments "$@"
	options_read "$TASK_OPTIONS" "${arguments[@]}"
	if has_option --help; then command_help task && return; fi
	task_read_request "${OPERANDS[@]}"
	task_plan_attempts
	if has_option --dirty && has_option --from; then usage_error '--dirty builds on HEAD, so it does not go with --from'; fi
	task_has_dashes "$@" || task_confirm_prompt "${OPERANDS[@]}"
	box_select
	box_gets long-life || die "box '$BOX' is a copy of another itself" "name the project's: aibox -b NAME task"
	config_load
	fork_find_repository repository "$CALLER_DIR"

	task_begin
	task_save_prompt "${OPERANDS[@]}"
	task_choose_payers
	fork_open_repository "$repository"
	fork_resolve base follows "${TASK_REQUEST[from]}"
	task_create 0 "$base" "$follows"
	fork_prepare task "$base" "${OPTIONS['--history']-false}" "${OPTIONS['--dirty']-false}" task_box_make "${OPTIONS['--clean']-false}"
	fork_keep_given_as_base
	for ((index = 1; index < ${#TASK_HARNESSES[@]}; index++)); do task_add_attempt "$index" "$base" "$follows"; done
	if ((${#TASK_IDS[@]} > 1)); then subject="Each of the ${#TASK_IDS[@]} attempts"; else subject="Task $FORK_ID"; fi
	note "$subject starts from ${TASK_REQUEST[from]} (${base:0:12}). $PAYER_NOTICE"
	task_run "${TASK_IDS[@]}"
}

# Fills TASK_HARNESSES and TASK_MODELS. Without --attempts, the last of a repeated option counts.
task_plan_attempts() {
	local count=${TASK_REQUEST[attempts]:-1} index harnesses=("${TASK_REQUEST[harness]}") models=("${TASK_REQUEST[model]}")
	[[ $count =~ ^[1-9][0-9]?$ && $count -le $TASK_ATTEMPT_LIMIT ]] || usage_error "--attempts takes a number from 1 to $TASK_ATTEMPT_LIMIT, not '$count'"
	if has_option --attempts && has_option --harness; then option_values harnesses --harness; fi
	if has_option --attempts && has_option --model; then option_values models --model; fi
	((${#harnesses[@]} <= count && ${#models[@]} <= count)) || usage_error "--attempts $count is too few for that many harnesses or models"
	((${#harnesses[@]} == 1 || ${#models[@]} == 1 || ${#harnesses[@]} == ${#models[@]})) ||
		usage_error 'give one --model for all the harnesses, or one for each'
	for ((index = 0; index < count; index++)); do
		TASK_HARNESSES+=("${harnesses[index % ${#harnesses[@]}]}") TASK_MODELS+=("${models[index % ${#models[@]}]}")
		[[ -z ${TASK_HARNESSES[index]} ]] || harness_check_agent "${TASK_HARNESSES[index]}"
	done
}

# For every attempt, before any of them costs money.
task_choose_payers() {
	local index
	for index in "${!TASK_HARNESSES[@]}"; do
		[[ -n ${TASK_HARNESSES[index]} ]] || TASK_HARNESSES[index]=$(harness_default_agent)
		task_check_payer "${TASK_HARNESSES[index]}" "${TASK_MODELS[index]}"
		TASK_PAYERS+=("$PAYER")
	done
}

# Until the tasks are handed over, whatever ends this command takes back all that it made.
task_begin() {
	local id
	printf -v id '%08x' "$SRANDOM"
	task_paths "$id"
	mkdir -p -- "$TASKS_DIR"
	lock tasks 'the tasks'
	mkdir -- "$FORK_DIR" "$FORK_WORK"
	process_record "$FORK_WORK/starter" $$
	unlock tasks
	TASK_IDS+=("$id")
	# The trap runs a new process, since inside a trap, a bare "return" gives the status from before the trap.
	trap 'unlock_all; for id in "${TASK_IDS[@]}"; do rm -f -- "$TASKS_DIR/$id/.work/starter.pid"; done
		"$AIBOX_ROOT/aibox" tasks clean "${TASK_IDS[@]}" --yes 2>/dev/null || true' EXIT
}

# task_add_attempt INDEX COMMIT BRANCH: it starts with the very files and disk of the first, which has not run yet.
task_add_attempt() {
	local first=${TASK_IDS[0]} name
	task_begin
	cp -al -- "$TASKS_DIR/$first/.work"/{given,prompt} "$FORK_WORK/"
	task_create "$@"
	fork_keep_given_as_base
	mkdir -p -- "$DATA_DIR/boxes/$FORK_BOX"
	for name in clone place-in-share; do
		[[ ! -e $DATA_DIR/boxes/task-$first/$name ]] || cp -- "$DATA_DIR/boxes/task-$first/$name" "$DATA_DIR/boxes/$FORK_BOX/"
	done
	(
		box_paths "task-$first"
		task_box_make false
	)
}

# task_create INDEX COMMIT BRANCH: the branch is the one that a sync follows, if the task is taken over.
task_create() {
	local group=''
	((${#TASK_HARNESSES[@]} == 1)) || group=${TASK_IDS[0]}
	cp -- "$FORK_WORK/prompt" "$FORK_DIR/prompt.txt"
	write_file "$FORK_DIR/result.json" fork_jq '{state: "queued", $harness, model: ($model | or_null), $payer, title: ($prompt | title),
		$follows, $clean, $history, $dirty, $locked, check: ($check | or_null), group: ($group | or_null), follow_ups: 0, limits: {$seconds, $tokens, $turns}}
		| new_record($id; $box; $repository; $from; $base; $branch)' -n \
		--arg id "$FORK_ID" --arg box "$BOX" --arg repository "$FORK_REPOSITORY" --arg from "${TASK_REQUEST[from]}" --arg base "$2" \
		--arg branch "$FORK_BRANCH" --arg harness "${TASK_HARNESSES[$1]}" --arg model "${TASK_MODELS[$1]}" --arg payer "${TASK_PAYERS[$1]}" \
		--rawfile prompt "$FORK_DIR/prompt.txt" --arg check "${TASK_REQUEST[check]}" --arg group "$group" --arg follows "$3" \
		--argjson clean "${OPTIONS['--clean']-false}" --argjson history "${OPTIONS['--history']-false}" --argjson dirty "${OPTIONS['--dirty']-false}" \
		--argjson locked "${OPTIONS['--locked']-false}" --argjson seconds "${TASK_REQUEST[timeout]}" --argjson tokens "${TASK_REQUEST['max-tokens']:-null}" --argjson turns "${TASK_REQUEST['max-turns']:-null}"
	: >"$FORK_DIR/progress.log"
	fork_load
}
