# Which tasks an "aibox task" comes to: each attempt of each prompt. lib/task/plan.sh describes the result.

use base/options settings/harness keys/payer fork/record task/payer task/record cmd/task/request

TASK_ATTEMPT_LIMIT=32
# A task here has a disk and a process from the moment that it is given. Slurm's arrays hold 1,001 unless they are raised.
TASK_LIMIT_HERE=100 TASK_LIMIT_AWAY=1000

# The last three have an entry for each attempt. Most tasks have one.
declare -ga TASK_IDS=() TASK_PROMPTS=() TASK_HARNESSES=() TASK_MODELS=() TASK_PAYERS=()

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

# task_plan_prompts WORD...
task_plan_prompts() {
	local start='' line limit=$TASK_LIMIT_HERE count
	if (($#)) || has_option --file; then
		task_save_text "$FORK_WORK/prompt" "${TASK_REQUEST[file]}" "$@"
		IFS= read -rd '' start <"$FORK_WORK/prompt" || true
	fi
	has_option --batch || { TASK_PROMPTS=("$start") && return; }
	task_save_text "$FORK_WORK/prompt" "${TASK_REQUEST[batch]}"
	[[ -z $start || $start == *$'\n' ]] || start+=$'\n'
	if has_option --on; then limit=$TASK_LIMIT_AWAY; fi
	count=$(($(grep -ac '[^[:space:]]' "$FORK_WORK/prompt") * ${#TASK_HARNESSES[@]}))
	((count <= limit)) || die "the batch comes to $count tasks, and the most is $TASK_LIMIT_HERE, or $TASK_LIMIT_AWAY with --on" 'split its file'
	while IFS= read -r line; do TASK_PROMPTS+=("$start$line"$'\n'); done < <(grep -a '[^[:space:]]' "$FORK_WORK/prompt")
}

# For every attempt, before any of them costs money. Another machine chooses for itself.
task_plan_payers() {
	local index
	for index in "${!TASK_HARNESSES[@]}"; do
		[[ -n ${TASK_HARNESSES[index]} ]] || TASK_HARNESSES[index]=$(harness_default_agent)
		has_option --on || task_check_payer "${TASK_HARNESSES[index]}" "${TASK_MODELS[index]}" "${TASK_REQUEST['max-tokens']}"
		TASK_PAYERS+=("$PAYER")
	done
}

# task_begin COUNT: makes the folders of so many more tasks, and the first of all the current fork. Until the tasks are
# handed over, whatever ends this command takes them back.
task_begin() {
	local id folders=()
	local -A chosen=()
	mkdir -p -- "$TASKS_DIR"
	lock tasks 'the tasks'
	while ((${#chosen[@]} < $1)); do
		printf -v id '%08x' "$SRANDOM"
		[[ -e $TASKS_DIR/$id ]] || chosen[$id]=1
	done
	trap task_take_back EXIT
	for id in "${!chosen[@]}"; do TASK_IDS+=("$id") folders+=("$TASKS_DIR/$id/.work"); done
	(($1 == 0)) || mkdir -p -- "${folders[@]}"
	for id in "${folders[@]}"; do process_record "$id/starter" $$; done
	unlock tasks
	task_paths "${TASK_IDS[0]}"
}

# A new process removes those that have a box, since inside a trap, a bare "return" gives the status from before the trap.
task_take_back() {
	local id with_box=() unwanted=()
	unlock_all
	for id in "${TASK_IDS[@]}"; do
		if [[ -e $DATA_DIR/boxes/task-$id ]]; then with_box+=("$id") unwanted+=("$TASKS_DIR/$id/.work/starter.pid"); else unwanted+=("$TASKS_DIR/$id"); fi
	done
	rm -rf -- "${unwanted[@]}"
	((${#with_box[@]} == 0)) || "$AIBOX_ROOT/aibox" tasks clean "${with_box[@]}" --yes 2>/dev/null || true
}

# task_write_prompts FOLDER NAME...: each task's prompt, as FOLDER/ID/NAME.
task_write_prompts() {
	local index name
	for index in "${!TASK_IDS[@]}"; do
		for name in "${@:2}"; do printf '%s' "${TASK_PROMPTS[index / ${#TASK_HARNESSES[@]}]}" >"$1/${TASK_IDS[index]}/$name"; done
	done
}

# task_print_plan COMMIT BRANCH: the branch is the one that a sync follows, if a task is taken over. In a batch, a task's
# title is its own line.
task_print_plan() {
	local id index attempts=()
	printf -v id '%08x' "$SRANDOM"
	for index in "${!TASK_HARNESSES[@]}"; do attempts+=("${TASK_HARNESSES[index]}" "${TASK_MODELS[index]}" "${TASK_PAYERS[index]}"); done
	fork_jq 'def words($text): $text / "\u0000" | .[:-1];
		($ids / " ") as $ids | (words($attempts) | map(or_null) | [range(0; length; 3) as $at | .[$at:$at + 3]]) as $attempts | ($attempts | length) as $count
		| {version: 1, $id, $box, $repository, $from, $base, $follows, $clean, $history, $dirty, $locked, check: ($check | or_null),
			limits: {$seconds, $tokens, $turns}, batch: (if $batch != "" then $id else null end), on: ($on | or_null), folder: null,
			tasks: [words($prompts) | to_entries[] | (.key * $count) as $first | (.value | title) as $title
				| $attempts | to_entries[] | .value as [$harness, $model, $payer]
				| {id: $ids[$first + .key], $harness, $model, $payer, $title, group: (if $count > 1 then $ids[$first] else null end)}]}' -n \
		--arg id "$id" --arg ids "${TASK_IDS[*]}" --arg box "$BOX" --arg repository "$FORK_REPOSITORY" --arg from "${TASK_REQUEST[from]}" \
		--arg base "$1" --arg follows "$2" --arg check "${TASK_REQUEST[check]}" --arg on "${TASK_REQUEST[on]}" \
		--rawfile attempts <(printf '%s\0' "${attempts[@]}") --rawfile prompts <(task_print_title_sources) \
		--arg batch "${TASK_REQUEST[batch]}" --argjson clean "${OPTIONS['--clean']-false}" \
		--argjson history "${OPTIONS['--history']-false}" --argjson dirty "${OPTIONS['--dirty']-false}" \
		--argjson locked "${OPTIONS['--locked']-false}" --argjson seconds "${TASK_REQUEST[timeout]}" \
		--argjson tokens "${TASK_REQUEST['max-tokens']:-null}" --argjson turns "${TASK_REQUEST['max-turns']:-null}"
}

task_print_title_sources() {
	if has_option --batch; then grep -a '[^[:space:]]' "$FORK_WORK/prompt" | tr '\n' '\0'; else printf '%s\0' "${TASK_PROMPTS[0]}"; fi
}
