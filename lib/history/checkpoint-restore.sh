# Comparing checkpoints with their folders, and putting them back. A plan is the JSON
# {"host": ROOT, "changes": [...], "kept": [...], "branches": [...]}; docs/snapshots.md describes it.
# PLANS, as an argument, is any number of them, one after the other.

use base/folders base/json settings/read runtime/running share/mounts share/pins history/checkpoint history/delta
use history/folder

# A question shows this many changes, and says how to see the rest.
# shellcheck disable=SC2034 # Read by the commands.
PREVIEW_LINES=40

# checkpoint_is_shared ID: whether the box still has that folder. Only then is it ours to read or change.
checkpoint_is_shared() {
	local roots root saved
	checkpoint_roots roots
	checkpoint_root saved "$1"
	for root in "${roots[@]}"; do
		[[ $root == "$saved" ]] || continue
		[[ -d $root ]] || die "the shared folder $root is missing" "make it, then try again: mkdir -p $(quoted "$root")" \
			"or if it was moved: $(box_command config set share FOLDER)"
		pins_warn_if_other "$HISTORY/checkpoints/$1/pin" "$root"
		return 0
	done
	return 1
}

# checkpoint_look VARIABLE LIKE [SCOPE...]: the folder as it is now, to compare with; nothing is copied.
checkpoint_look() {
	local look_root
	checkpoint_root look_root "$2"
	checkpoint_new_like "$@"
	ln -s /share "$HISTORY/checkpoints/${!1}/tree"
	checkpoint_scan "${!1}" manifest || die "cannot list $look_root" "$FULL_DISK_ADVICE"
}

checkpoint_forget() {
	rm -rf -- "${HISTORY:?}/checkpoints/$1"
}

# checkpoint_with_host ID PLAN
checkpoint_with_host() {
	local root
	checkpoint_root root "$1"
	printf '{%s,%s\n' "$(json_members host "$root")" "${2#\{}"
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

# plan_mark_risky PLAN: the same, with "risky" on each file that the host may run, judged by its name. Needs config_load.
plan_mark_risky() {
	use guard/scan
	history_jq '.changes[], .kept[] | judged_by_name | .path + "\u0000"' -j <<<"$1" | guard_classify |
		history_jq 'with_risks($kinds)' -c --rawfile kinds /dev/stdin <(printf '%s\n' "$1")
}

checkpoint_name_sessions() {
	local live
	vm_running || return 0
	use session/sessions
	live=$(sessions_describe)
	[[ -z $live ]] || note "These are running in box '$BOX', and their files may change under them:" "$live"
}

# checkpoint_require_saved ID...: dies unless all were made, since nothing is replaced that has not been saved.
checkpoint_require_saved() {
	local id lines where
	for id; do
		[[ -n ${CHECKPOINT_FAULT[$id]-} ]] || continue
		checkpoint_explain lines "$id"
		checkpoint_folder where "$id"
		die "nothing was changed, since $where could not be saved first: ${lines[0]}" "${lines[@]:1}"
	done
}

# checkpoint_gather STAGING SAVED TO [RUN_END] [OPTION...]: copies what is to come back into a folder in the share.
checkpoint_gather() {
	local wanted=$HISTORY/checkpoints/$2/wanted root report words base source
	checkpoint_plan_words words "${@:2}"
	checkpoint_root root "$2"
	delta_base base "$3"
	write_file "$HISTORY/staging" printf '%s\0' "$root" "$1" || return
	for source in "wanted $3" ${base:+"wanted-of-base $base"}; do
		checkpoint_helper --write "$2" "${source% *}" "${words[@]}" >"$wanted" || return
		if [[ -s $wanted ]] && ! report=$(checkpoint_rsync /tree "/share/$1" --read "$HISTORY/checkpoints/${source#* }/tree" /tree \
			--write "$root" /share <"$wanted" 2>&1); then
			note "${report:0:1000}"
			return 1
		fi
	done
	rm -f -- "$wanted"
}

# checkpoint_restore VARIABLE SAVED TO [RUN_END] [OPTION...]: gives the plan that was carried out. The guest must be
# paused or off.
checkpoint_restore() {
	local result=$1 staging=.aibox-restore-$SRANDOM$SRANDOM root applied words status=0
	shift
	checkpoint_root root "$1"
	checkpoint_plan_words words "$@"
	if ! checkpoint_gather "$staging" "$@"; then
		checkpoint_remove_staging
		die "nothing in $root was changed, since the saved files could not be copied there" \
			"$FULL_DISK_ADVICE" 'then run this command again'
	fi
	applied=$(checkpoint_helper --write "$1" apply /share "$staging" "${words[@]}") || status=$?
	checkpoint_remove_staging
	((status == 0)) || die "some files in $root could not be restored; nothing is lost" "remove the cause, then run this command again"
	sync -f -- "$root" 2>/dev/null || true
	printf -v "$result" '%s' "$(checkpoint_with_host "$1" "$applied")"
}

# plans_jq PLANS FILTER [JQ ARGUMENT...]: the filter gets them as an array.
plans_jq() {
	history_jq "$2" -s "${@:3}" <<<"$1"
}

plans_change_nothing() {
	[[ $1 != *',"changes":[{'* ]]
}

# plans_show PLANS since|todo [LINES]: in the past tense, or as things to do.
plans_show() {
	plans_jq "$1" '.[] | plan_lines($tense; $most)' -r --arg tense "$2" --argjson most "${3:-null}" | printable_stream
}

plans_warn_kept() {
	local lines
	lines=$(plans_jq "$1" '.[] | select(.kept != []) | .changes = [] | .branches |= map(select(.reason)) | plan_lines("todo"; null)' -r)
	if [[ -n $lines ]]; then warn 'some paths were left as they are:' "$lines"; fi
}

# restore_resolve VARIABLE PATH: by spelling alone, since a link in a share is the guest's.
restore_resolve() {
	local resolved=$2 real
	[[ $resolved == /* ]] || resolved=$CALLER_DIR/$resolved
	IFS= read -rd '' resolved < <(realpath -zms -- "$resolved")
	if has_share && path_within "$resolved" "${CONFIG[share]}"; then
		IFS= read -rd '' real < <(realpath -zm -- "${CONFIG[share]}")
		resolved=$real${resolved#"${CONFIG[share]}"}
	fi
	printf -v "$1" '%s' "$resolved"
}
