#: aibox task [PROMPT...] [-f FILE] [OPTION...]
#:
#: Give an agent unattended work in a throw-away box.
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
#:   --batch FILE     a task for each line; words and -f go before every line
#:   --on HOST        run it on that machine, over your ssh
#:   --on slurm[:PARTITION]   or submit it to Slurm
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

use base/options settings/boxes settings/kinds settings/read keys/payer fork/give fork/record fork/repository
use fork/result task/box task/plan task/record cmd/dispatch/commands cmd/task/follow cmd/task/planning cmd/task/request cmd/task/words

cmd_task() {
	local arguments repository base follows subject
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
	if has_option --on; then
		use cmd/task/send
		task_check_place
	fi
	task_has_dashes "$@" || task_confirm_prompt "${OPERANDS[@]}"
	box_select
	box_gets long-life || die "box '$BOX' is a copy of another itself" "name the project's: aibox -b NAME task"
	config_load
	fork_find_repository repository "$CALLER_DIR"

	task_begin 1
	task_plan_prompts "${OPERANDS[@]}"
	task_plan_payers
	fork_open_repository "$repository"
	fork_resolve base follows "${TASK_REQUEST[from]}"
	task_begin "$((${#TASK_PROMPTS[@]} * ${#TASK_HARNESSES[@]} - 1))"
	task_print_plan "$base" "$follows" >"$FORK_WORK/plan"
	subject="Task $FORK_ID"
	((${#TASK_IDS[@]} == 1)) || subject="Each of the ${#TASK_IDS[@]} attempts"
	if has_option --batch; then subject="Each task of the batch (${#TASK_IDS[@]})"; fi
	subject+=" starts from ${TASK_REQUEST[from]} (${base:0:12})"
	if has_option --on; then
		task_send "$base" "$subject"
	else
		task_make_boxes "$base"
		note "$subject. $PAYER_NOTICE"
		task_run "${TASK_IDS[@]}"
	fi
}

# task_make_boxes COMMIT: the others start with the very files and disk of the first, which has not run yet.
task_make_boxes() {
	local first=${TASK_IDS[0]} id name
	task_write_prompts "$TASKS_DIR" prompt.txt .work/prompt
	plan_write_records "$FORK_WORK/plan"
	fork_load
	fork_prepare task "$1" "${OPTIONS['--history']-false}" "${OPTIONS['--dirty']-false}" task_box_make "${OPTIONS['--clean']-false}"
	fork_keep_given_as_base
	for id in "${TASK_IDS[@]:1}"; do
		task_paths "$id"
		fork_load
		cp -al -- "$TASKS_DIR/$first/.work/given" "$FORK_WORK/"
		fork_keep_given_as_base
		mkdir -p -- "$DATA_DIR/boxes/$FORK_BOX"
		for name in clone place-in-share; do
			[[ ! -e $DATA_DIR/boxes/task-$first/$name ]] || cp -- "$DATA_DIR/boxes/task-$first/$name" "$DATA_DIR/boxes/$FORK_BOX/"
		done
		(
			box_paths "task-$first"
			task_box_make false
		)
	done
}
