# shellcheck shell=bash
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

use settings/harness keys/payer task/record task/box task/git task/spawn cmd/task/words base/text

TASK_PROMPT_BYTES=$((1 << 20))

declare -gA OPTION=([file]='' [folder]='' [from]=HEAD [harness]='' [model]='' ['max-turns']='' ['max-tokens']='' [timeout]=1h)

cmd_task() {
	local words=() detach='' clean=false repository base previous=''
	if task_is_action "$@"; then
		task_do_action "$@"
		return
	fi
	while (($#)); do
		if [[ $1 == -?* ]] && task_is_inside_sentence "$previous" "$1" "${2-}"; then
			words+=("$1")
			shift
			continue
		fi
		previous=''
		[[ $1 != --?*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
		case $1 in
		-f | --file) task_take_option file "$@" && shift ;;
		-C) task_take_option folder "$@" && shift ;;
		--from | --harness | --model | --max-turns | --max-tokens | --timeout) task_take_option "${1#--}" "$@" && shift ;;
		--detach) detach=--detach ;;
		--clean) clean=true ;;
		-y | --yes) assume_yes ;;
		-h | --help) command_help task && return ;;
		--) break ;;
		-b | --box) reject_argument "$1" ;;
		-?*) usage_error "unknown option '$1'; if it is part of the prompt, put the prompt in quotes or after --" ;;
		*) words+=("$1") && previous=$1 ;;
		esac
		shift
	done
	task_check_options "${words[@]}" "${@:2}"
	(($#)) || task_confirm_prompt "${words[@]}"
	words+=("${@:2}")
	box_select
	if box_is_task || box_is_sealed; then die "box '$BOX' is a throw-away box itself" "name the project's: aibox -b NAME task"; fi
	config_load
	[[ -n ${OPTION[harness]} ]] || OPTION[harness]=$(harness_default_agent)
	task_find_repository repository "$CALLER_DIR"

	task_begin
	task_save_prompt "${words[@]}"
	task_check_payer
	task_open_repository "$repository"
	task_resolve base "${OPTION[from]}"
	task_list_uncommitted
	task_export "$base"
	task_create "$base" "$clean"
	task_box_make "$clean"
	note "Task $TASK_ID starts from ${OPTION[from]} (${base:0:12}). $PAYER_NOTICE"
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

# task_take_option NAME "$@"
task_take_option() {
	[[ -n ${3-} ]] || usage_error "$2 needs a value"
	OPTION[$1]=$3
}

# task_take_number NAME KIND EXAMPLE: read as the config reads that kind of value.
task_take_number() {
	local number
	[[ -n ${OPTION[$1]} ]] || return 0
	number=$(config_normalise "$2" "${OPTION[$1]}" 2>/dev/null) || number=''
	[[ $number =~ ^[1-9][0-9]{0,15}$ ]] || usage_error "--$1 takes $3, not '${OPTION[$1]}'"
	OPTION[$1]=$number
}

# task_check_options WORD...
task_check_options() {
	(($#)) || [[ -n ${OPTION[file]} ]] || usage_error 'a task needs a prompt: words, or -f FILE'
	[[ -z ${OPTION[harness]} ]] || harness_check_agent "${OPTION[harness]}"
	[[ ${OPTION['max-turns']} =~ ^([1-9][0-9]{0,8})?$ ]] || usage_error "--max-turns takes a number above 0, not '${OPTION['max-turns']}'"
	task_take_number timeout duration 'a time such as 90s or 2h'
	task_take_number max-tokens providers.anthropic.daily-tokens 'a number such as 500000 or 2M'
	[[ ${OPTION[file]:--} == - ]] || caller_path 'OPTION[file]' "${OPTION[file]}"
	[[ -n ${OPTION[folder]} ]] || return 0
	caller_path 'OPTION[folder]' "${OPTION[folder]}"
	CALLER_DIR=$(cd -P -- "${OPTION[folder]}" 2>/dev/null && pwd) || die "there is no folder ${OPTION[folder]}"
}

# Until the task is handed over, whatever ends this command takes back all that it made.
task_begin() {
	local id
	printf -v id '%08x' "$SRANDOM"
	task_paths "$id"
	mkdir -p -- "$TASKS_DIR"
	lock tasks 'the tasks'
	mkdir -- "$TASK_DIR" "$TASK_WORK"
	task_process process_record starter $$
	unlock tasks
	# In a process of its own: inside a trap, a bare "return" gives the status from before the trap.
	trap 'unlock_all; rm -f -- "$TASK_WORK/starter.pid"; "$AIBOX_ROOT/aibox" tasks clean "$TASK_ID" --yes 2>/dev/null || true' EXIT
}

# task_save_prompt WORD...
task_save_prompt() {
	local prompt=$TASK_DIR/prompt.txt file=${OPTION[file]} decoded=true
	[[ -z $file || $file == - || (-r $file && ! -d $file) ]] || die "cannot read the prompt in $file"
	{
		(($# == 0)) || printf '%s\n' "$*"
		# UTF-16 takes up to twice the bytes, after its mark.
		[[ -z $file ]] || head -c "$((2 * TASK_PROMPT_BYTES + 8))" -- "$file" | text_decode || decoded=false
	} >"$prompt"
	(($(stat -c %s -- "$prompt") <= TASK_PROMPT_BYTES)) || die 'the prompt is longer than 1 MiB' 'commit the long part, and name that file in the prompt'
	if ! $decoded || grep -aqP '\x00' "$prompt"; then die "the prompt in $file is not text, or is broken UTF-16" 'save it as UTF-8'; fi
	grep -aq '[^[:space:]]' "$prompt" || usage_error 'the prompt is empty'
	iconv -f UTF-8 -t UTF-8 <"$prompt" &>/dev/null || warn 'the prompt is not UTF-8, so the agent may misread its accents and symbols'
}

task_model_is_local() {
	local server
	while read -r server _; do
		[[ ${OPTION[model]} != "$server"/?* ]] || return 0
	done <"$AIBOX_ROOT/services/guest/model-servers"
	return 1
}

# A login that was made inside the project's box stays on its state disk, which a task does not get.
task_check_payer() {
	local harness=${OPTION[harness]} provider names fixes
	provider=$(harness_provider "$harness")
	if [[ $harness == opencode ]] && ! key_is_set "$provider"; then
		mapfile -t names < <(key_names)
		provider=${names[0]-$provider}
	fi
	fixes=("set a key: aibox key set $provider")
	payer_of PAYER "$provider" "$harness"
	if task_model_is_local; then
		PAYER=local PAYER_NOTICE='The model is a local one.'
	elif [[ $PAYER == guest ]]; then
		[[ $harness != claude ]] || fixes+=('or use your subscription: aibox login claude')
		die "$harness has no credential for a task, which cannot use a login made inside a box" "${fixes[@]}"
	else
		payer_choose "$provider" "$harness"
	fi
	[[ -n ${OPTION['max-tokens']} && $PAYER != key ]] || return 0
	[[ $PAYER != subscription ]] || fixes+=('and let it pay: aibox login claude --use key')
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
		--arg id "$TASK_ID" --arg box "$BOX" --arg repository "$TASK_REPOSITORY" --arg from "${OPTION[from]}" --arg base "$1" \
		--arg branch "$TASK_BRANCH" --arg harness "${OPTION[harness]}" --arg model "${OPTION[model]}" --arg payer "$PAYER" \
		--rawfile prompt "$TASK_DIR/prompt.txt" --argjson clean "$2" --argjson seconds "${OPTION[timeout]}" \
		--argjson tokens "${OPTION['max-tokens']:-null}" --argjson turns "${OPTION['max-turns']:-null}"
	: >"$TASK_DIR/progress.log"
	task_load
}
