# shellcheck shell=bash disable=SC2034 # Sets variables that lib/history/checkpoint.sh and the commands read.
# Comparing checkpoints with their folders, and putting them back. A plan is the JSON
# {"host": ROOT, "changes": [...], "kept": [...], "branches": [...]}; docs/snapshots.md describes it.

use history/store

# A question shows this many changes, and says how to see the rest.
PREVIEW_LINES=40
declare -ga PLANS=()

# checkpoint_is_shared ID: whether the box still has that folder. Only then is it ours to read or change.
checkpoint_is_shared() {
	local roots root
	checkpoint_roots roots
	checkpoint_key "$1"
	for root in "${roots[@]}"; do
		[[ $root == "$CHECKPOINT_ROOT" ]] || continue
		[[ -d $root ]] || die "the shared folder $root is missing" "make it, then try again: mkdir -p $(quoted "$root")" \
			"or if it was moved: $(box_command config set share FOLDER)"
		pins_warn_if_other "$HISTORY/checkpoints/$1/pin" "$root"
		return 0
	done
	return 1
}

# checkpoint_look VARIABLE LIKE [SCOPE...]: the folder as it is now, to compare with; nothing is copied.
checkpoint_look() {
	checkpoint_new_like "$@"
	ln -s /share "$HISTORY/checkpoints/${!1}/tree"
	checkpoint_scan "${!1}" manifest || die "cannot list $CHECKPOINT_ROOT" "$ROOM_ADVICE"
}

checkpoint_forget() {
	rm -rf -- "${HISTORY:?}/checkpoints/$1"
}

# checkpoint_with_host ID PLAN
checkpoint_with_host() {
	checkpoint_key "$1"
	printf '{%s,%s\n' "$(json_members host "$CHECKPOINT_ROOT")" "${2#\{}"
}

# checkpoint_plan_words ARRAY FROM TO [RUN_END] [OPTION...]: for the helper, whose usage lists the options.
checkpoint_plan_words() {
	local -n plan_words=$1
	plan_words=()
	while shift && [[ ${1--} != -* ]]; do plan_words+=("/checkpoints/$1"); done
	plan_words+=("$@")
}

# checkpoint_plan FROM TO [RUN_END] [OPTION...]
checkpoint_plan() {
	local plan words
	checkpoint_plan_words words "$@"
	plan=$(checkpoint_helper "$1" plan "${words[@]}") || die "cannot compare the checkpoints in $HISTORY"
	checkpoint_with_host "$1" "$plan"
}

checkpoint_name_sessions() {
	local live
	vm_running || return 0
	use session/sessions
	live=$(sessions_describe)
	[[ -z $live ]] || note "These are running in box '$BOX', and their files may change under them:" "$live"
}

# Dies unless all the DRAFTS were made: nothing is replaced that has not been saved.
checkpoint_require_saved() {
	local id lines where
	for id in "${DRAFTS[@]}"; do
		[[ -n ${CHECKPOINT_FAULT[$id]-} ]] || continue
		checkpoint_explain lines "$id"
		checkpoint_folder where "$id"
		die "nothing was changed, since $where could not be saved first: ${lines[0]}" "${lines[@]:1}"
	done
}

# checkpoint_gather STAGING SAVED TO [RUN_END] [OPTION...]: copies what is to come back into a folder in the share.
checkpoint_gather() {
	local wanted=$HISTORY/checkpoints/$2/wanted report words
	checkpoint_plan_words words "${@:2}"
	checkpoint_key "$2"
	write_file "$HISTORY/staging" printf '%s\0' "$CHECKPOINT_ROOT" "$1" &&
		checkpoint_helper "$2" wanted "${words[@]}" >"$wanted" || return
	if [[ -s $wanted ]] && ! report=$(checkpoint_rsync /tree "/share/$1" --read "$HISTORY/checkpoints/$3/tree" /tree \
		--write "$CHECKPOINT_ROOT" /share <"$wanted" 2>&1); then
		note "${report:0:1000}"
		return 1
	fi
	rm -f -- "$wanted"
}

# checkpoint_restore SAVED TO [RUN_END] [OPTION...]: adds what was done to PLANS. The guest must be paused or off.
checkpoint_restore() {
	local staging=.aibox-restore-$SRANDOM$SRANDOM plan words status=0 CHECKPOINT_SHARE_ACCESS=--write
	checkpoint_plan_words words "$@"
	if ! checkpoint_gather "$staging" "$@"; then
		checkpoint_remove_staging
		die "nothing in $CHECKPOINT_ROOT was changed, since the saved files could not be copied there" \
			"$ROOM_ADVICE" 'then run this command again'
	fi
	plan=$(checkpoint_helper "$1" apply /share "$staging" "${words[@]}") || status=$?
	checkpoint_remove_staging
	((status == 0)) || die "some files in $CHECKPOINT_ROOT could not be restored; nothing is lost" "remove the cause, then run this command again"
	sync -f -- "$CHECKPOINT_ROOT" 2>/dev/null || true
	PLANS+=("$(checkpoint_with_host "$1" "$plan")")
}

# plans_jq FILTER [JQ ARGUMENT...]: the filter gets the array of PLANS.
plans_jq() {
	printf '%s\n' "${PLANS[@]}" | history_jq "$1" -s "${@:2}"
}

plans_change_nothing() {
	local plan
	for plan in "${PLANS[@]}"; do [[ $plan == *',"changes":[],"kept":['* ]] || return 1; done
}

# plans_show since|todo [LINES]: in the past tense, or as things to do.
plans_show() {
	plans_jq '.[] | plan_lines($tense; $most)' -r --arg tense "$1" --argjson most "${2:-null}" | printable_stream
}

plans_warn_kept() {
	local lines
	lines=$(plans_jq '.[] | select(.kept != []) | .changes = [] | .branches |= map(select(.reason)) | plan_lines("todo"; null)' -r)
	[[ -z $lines ]] || warn 'some paths were left as they are:' "$lines"
}
