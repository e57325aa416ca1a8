#: aibox task [PROMPT...] [-f FILE] [OPTION...]
#:
#: Give an agent a job in a throw-away box.
#:
#: The agent works on a clone of one commit. The command prints the result's
#: folder, whose name is the task's ID. Nothing in your repository changes until
#: 'aibox tasks fetch ID'. The status is 0 only if the agent ended without error.
#:
#:   -f FILE          the prompt, or more of it; '-' is stdin
#:   -C FOLDER        as if started there
#:   --from REF       the commit to start from (default HEAD)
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
#:   aibox task --timeout 20m 'Make the tests in tests/parser pass'

use base/options base/text settings/boxes settings/harness settings/kinds settings/read keys/payer keys/store
use task/box task/git task/record task/spawn cmd/dispatch/commands cmd/task/words

TASK_PROMPT_BYTES=$((1 << 20))

# What the options come to: defaults filled in, numbers read, and paths made absolute.
declare -gA TASK_REQUEST=([file]='' [folder]='' [from]=HEAD [harness]='' [model]='' ['max-turns']='' ['max-tokens']='' [timeout]=1h)

cmd_task() {
	local arguments name detach clean repository base
	if task_is_action "$@"; then
		task_do_action "$@"
		return
	fi
	task_put_options_first arguments "$@"
	options_read '-f,--file= -C,--folder= --from= --harness= --model= --max-turns= --max-tokens= --timeout= --detach --clean --yes -h,--help' "${arguments[@]}"
	if has_option --help; then command_help task && return; fi
	for name in "${!TASK_REQUEST[@]}"; do
		has_option "--$name" || continue
		[[ -n ${OPTIONS["--$name"]} ]] || usage_error "--$name needs a value"
		TASK_REQUEST[$name]=${OPTIONS["--$name"]}
	done
	detach=${OPTIONS['--detach']+--detach} clean=${OPTIONS['--clean']-false}
	task_check_options "${OPERANDS[@]}"
	task_has_dashes "$@" || task_confirm_prompt "${OPERANDS[@]}"
	box_select
	box_gets long-life || die "box '$BOX' is a throw-away box itself" "name the project's: aibox -b NAME task"
	config_load
	[[ -n ${TASK_REQUEST[harness]} ]] || TASK_REQUEST[harness]=$(harness_default_agent)
	task_find_repository repository "$CALLER_DIR"

	task_begin
	task_save_prompt "${OPERANDS[@]}"
	task_check_payer
	task_open_repository "$repository"
	task_resolve base "${TASK_REQUEST[from]}"
	task_list_uncommitted
	task_export "$base"
	task_create "$base" "$clean"
	task_box_make "$clean"
	note "Task $TASK_ID starts from ${TASK_REQUEST[from]} (${base:0:12}). $PAYER_NOTICE"
	# A second Ctrl-C leaves the task to end by itself.
	trap 'task_ask_to_stop; trap - INT' INT
	task_spawn run "$detach"
	trap - EXIT
	printf '%s\n' "$TASK_DIR"
	[[ -z $detach ]] || { note "It runs by itself. Follow it: aibox tasks show $TASK_ID --follow" && return; }
	task_follow
	task_json details -r | table >&2
	task_load
	[[ ${TASK[state]} == finished ]]
}

# task_take_number NAME KIND EXAMPLE: read as the config reads that kind of value.
task_take_number() {
	local number
	[[ -n ${TASK_REQUEST[$1]} ]] || return 0
	number=$(config_normalise "$2" "${TASK_REQUEST[$1]}" 2>/dev/null) || number=''
	[[ $number =~ ^[1-9][0-9]{0,15}$ ]] || usage_error "--$1 takes $3, not '${TASK_REQUEST[$1]}'"
	TASK_REQUEST[$1]=$number
}

# task_check_options WORD...
task_check_options() {
	(($#)) || [[ -n ${TASK_REQUEST[file]} ]] || usage_error 'a task needs a prompt: words, or -f FILE'
	[[ -z ${TASK_REQUEST[harness]} ]] || harness_check_agent "${TASK_REQUEST[harness]}"
	[[ ${TASK_REQUEST['max-turns']} =~ ^([1-9][0-9]{0,8})?$ ]] || usage_error "--max-turns takes a number above 0, not '${TASK_REQUEST['max-turns']}'"
	task_take_number timeout duration 'a time such as 90s or 2h'
	task_take_number max-tokens providers.anthropic.daily-tokens 'a number such as 500000 or 2M'
	[[ ${TASK_REQUEST[file]:--} == - ]] || caller_path 'TASK_REQUEST[file]' "${TASK_REQUEST[file]}"
	[[ -n ${TASK_REQUEST[folder]} ]] || return 0
	caller_path 'TASK_REQUEST[folder]' "${TASK_REQUEST[folder]}"
	caller_enter "${TASK_REQUEST[folder]}" || die "there is no folder ${TASK_REQUEST[folder]}"
}

# Until the task is handed over, whatever ends this command takes back all that it made.
task_begin() {
	local id
	printf -v id '%08x' "$SRANDOM"
	task_paths "$id"
	mkdir -p -- "$TASKS_DIR"
	lock tasks 'the tasks'
	mkdir -- "$TASK_DIR" "$TASK_WORK"
	process_record "$TASK_WORK/starter" $$
	unlock tasks
	# The trap runs a new process, since inside a trap, a bare "return" gives the status from before the trap.
	trap 'unlock_all; rm -f -- "$TASK_WORK/starter.pid"; "$AIBOX_ROOT/aibox" tasks clean "$TASK_ID" --yes 2>/dev/null || true' EXIT
}

# task_save_prompt WORD...
task_save_prompt() {
	local prompt=$TASK_DIR/prompt.txt file=${TASK_REQUEST[file]} decoded=true
	[[ -z $file || $file == - || (-r $file && ! -d $file) ]] || die "cannot read the prompt in $file"
	{
		(($# == 0)) || printf '%s\n' "$*"
		# UTF-16 takes up to twice the bytes, after its mark.
		[[ -z $file ]] || head -c "$((2 * TASK_PROMPT_BYTES + 8))" -- "$file" | text_decode || decoded=false
	} >"$prompt"
	(($(stat -c %s -- "$prompt") <= TASK_PROMPT_BYTES)) || die 'the prompt is longer than 1 MiB' 'commit the long part, and name that file in the prompt'
	if ! $decoded || grep -aqP '\x00' "$prompt"; then die "the prompt in $file is not text" 'save it as UTF-8'; fi
	grep -aq '[^[:space:]]' "$prompt" || usage_error 'the prompt is empty'
	iconv -f UTF-8 -t UTF-8 <"$prompt" &>/dev/null || warn 'the prompt is not UTF-8, so the agent may misread its accents and symbols'
}

task_model_is_local() {
	local server
	while read -r server _; do
		if [[ ${TASK_REQUEST[model]} == "$server"/?* ]]; then return 0; fi
	done <"$AIBOX_ROOT/services/guest/model-servers"
	return 1
}

# A login that was made inside the project's box stays on its state disk, which a task does not get.
task_check_payer() {
	local harness=${TASK_REQUEST[harness]} provider payer names fixes
	provider=$(harness_provider "$harness")
	if [[ $harness == opencode ]] && ! key_is_set "$provider"; then
		mapfile -t names < <(key_names)
		provider=${names[0]-$provider}
	fi
	fixes=("set a key: aibox key set $provider")
	payer_of payer "$provider" "$harness"
	if task_model_is_local; then
		payer_choose_local
	elif [[ $payer == guest ]]; then
		if [[ $harness == claude ]]; then fixes+=('or use your subscription: aibox login claude'); fi
		die "$harness has no credential for a task, which cannot use a login made inside a box" "${fixes[@]}"
	else
		payer_choose "$provider" "$harness"
	fi
	if [[ -z ${TASK_REQUEST['max-tokens']} || $PAYER == key ]]; then return 0; fi
	if [[ $PAYER == subscription ]]; then fixes+=('and let it pay: aibox login claude --use key'); fi
	die '--max-tokens needs an API key to pay, since the host counts no other tokens' 'use --max-turns or --timeout instead' "or ${fixes[0]}" "${fixes[@]:1}"
}

# task_create COMMIT CLEAN
task_create() {
	write_file "$TASK_DIR/result.json" task_jq '{version: 1, id: $id, state: "queued", box: $box, repository: $repository, from: $from,
		base: $base, branch: $branch, harness: $harness, model: (($model | select(. != "")) // null), payer: $payer,
		title: ($prompt | first(split("\n")[] | select(test("\\S"))) // "" | .[:1000] | one_line(100)), clean: $clean,
		limits: {seconds: $seconds, tokens: $tokens, turns: $turns},
		host: {created: now, started: null, ended: null, fetched: null, stopped_by: null, error: null, tokens: null,
			work: "none", head: null, commits: 0, files: 0, risky: [], network: null},
		guest: {status: null, answer: null, error: null}}' -n \
		--arg id "$TASK_ID" --arg box "$BOX" --arg repository "$TASK_REPOSITORY" --arg from "${TASK_REQUEST[from]}" --arg base "$1" \
		--arg branch "$TASK_BRANCH" --arg harness "${TASK_REQUEST[harness]}" --arg model "${TASK_REQUEST[model]}" --arg payer "$PAYER" \
		--rawfile prompt "$TASK_DIR/prompt.txt" --argjson clean "$2" --argjson seconds "${TASK_REQUEST[timeout]}" \
		--argjson tokens "${TASK_REQUEST['max-tokens']:-null}" --argjson turns "${TASK_REQUEST['max-turns']:-null}"
	: >"$TASK_DIR/progress.log"
	task_load
}
