# The guard: which of the files that the host runs without asking differ from what the user accepted.

use base/moved-folders settings/read guard/baseline guard/folders

GUARD_NOTICE_LIMIT=10

declare -ga GUARD_FIELDS=()
declare -gA FINDING=()

guard_settings_print() {
	local value values
	printf 'aibox-guard-settings 1\0'
	for value in "${GUARD_ROOTS[@]}"; do printf 'root\0%s\0' "$value"; done
	config_list values watch
	for value in "${values[@]}"; do printf 'watch\0%s\0' "$value"; done
	config_list values snapshots.skip
	for value in "${values[@]}"; do printf 'skip\0%s\0' "$value"; done
}

# Takes the guard's lock, and brings its records up to date with the settings. What a new mount or a new `watch` entry
# covers is accepted as it is found, and so are that mount's commits.
guard_prepare() {
	local folder=$BOX_DATA/guard
	use guard/commits
	[[ -v 'CONFIG[share]' ]] || config_load
	guard_lock
	guard_load_roots
	[[ -d $folder/seen && -d $folder/objects ]] || mkdir -p -- "$folder"/{objects,seen} || guard_fail
	guard_note_other_boxes
	guard_mend_commits
	guard_find_moves
	if [[ ! -f $folder/baseline || -e $folder/adopting ]] || ((${#MOVES[@]} > 0)) || ! guard_settings_print | cmp -s - "$folder/settings"; then
		guard_adopt
	fi
	moves_save "$folder/folders"
}

guard_note_other_boxes() {
	local file others=() note=$BOX_DATA/guard/other-box
	for file in "$DATA_DIR"/boxes/*/guard/settings; do
		[[ $file == "$BOX_DATA/guard/settings" ]] || others+=("$file")
	done
	if ((${#others[@]} > 0 && ${#GUARD_ROOTS[@]} > 0)) && grep -qszxF "${GUARD_ROOTS[@]/#/--regexp=}" -- "${others[@]}"; then
		: >>"$note"
	elif [[ -e $note ]]; then
		rm -- "$note"
	fi
}

guard_adopt() {
	local folder=$BOX_DATA/guard is_first=true
	if [[ -e $folder/settings ]]; then is_first=false; fi
	: >"$folder/adopting"
	write_file "$folder/settings" guard_settings_print
	if guard_baseline_is_lost; then guard_replace_baseline; fi
	guard_follow_moves "$is_first"
	guard_helper adopt || guard_fail
	use guard/commits
	review_adopt_commits
	# The last scan's list of repositories marks new ones as "first sight", whose commits were accepted just now. It is
	# removed, so that commits which the guest adds later are not accepted in the same way.
	rm -f -- "$folder/adopting" "$folder/seen/repositories"
}

# Records the first baseline. Call it before the guest runs, or the guest's changes would become part of it. A damaged
# baseline only gives a warning, since nothing is accepted through it.
guard_baseline() {
	if [[ -f $BOX_DATA/guard/baseline ]] && guard_baseline_is_unreadable; then
		guard_report_fault warn
		return
	fi
	guard_prepare
	guard_unlock
}

# After guard_prepare. "No findings" must not be said of a folder that was not looked at.
guard_sees_every_folder() {
	local root
	for root in "${GUARD_WANTED_ROOTS[@]}"; do
		if [[ -e $root ]]; then continue; fi
		warn "the guard cannot check $root, which is missing" "if it was moved, name its new path: $(box_command config edit)"
		return 1
	done
}

# guard_findings_json [SINCE_EPOCH]: scans, and prints the risky changes that first appeared at or after then.
guard_findings_json() (
	guard_prepare
	guard_sees_every_folder && guard_helper scan "${1:-0}"
)

# guard_read scan|live [LIMIT]: loads a report (helpers/guard/report.h), or its first LIMIT risky changes.
# The user's own changes come last, and GUARD_COUNT leaves them out.
# Sets GUARD_COUNT, GUARD_URGENT_COUNT, GUARD_SCAN_SECONDS and GUARD_LOADED.
# shellcheck disable=SC2034 # Read by the callers.
guard_read() {
	local fields=0 file=$BOX_DATA/guard/seen/scan
	[[ $1 == scan ]] || file=$BOX_DATA/guard/live/report
	[[ -z ${2-} ]] || fields=$((4 + $2 * 12))
	[[ -f $file ]] || return 1
	mapfile -d '' -n "$fields" GUARD_FIELDS <"$file"
	[[ ${GUARD_FIELDS[0]-} == 'aibox-guard-seen 1' && ${GUARD_FIELDS[*]:1:3} =~ ^[0-9]+\ [0-9]+\ [0-9]+$ ]] || return 1
	GUARD_SCAN_SECONDS=${GUARD_FIELDS[1]} GUARD_COUNT=${GUARD_FIELDS[2]} GUARD_URGENT_COUNT=${GUARD_FIELDS[3]}
	GUARD_LOADED=$(((${#GUARD_FIELDS[@]} - 4) / 12))
	if [[ -n ${2-} ]] && ((GUARD_LOADED > GUARD_COUNT)); then GUARD_LOADED=$GUARD_COUNT; fi
}

# guard_finding INDEX: fills FINDING from the loaded report. "shown" is the path, made safe to print.
guard_finding() {
	local name field=$((4 + $1 * 12))
	for name in id since urgent change kind reason path shown {before,after}_{mode,object}; do
		FINDING[$name]=${GUARD_FIELDS[field++]}
	done
	case ${FINDING[urgent]} in
	*' box') FINDING[by]=box ;;
	*' host') FINDING[by]=host ;;
	*) FINDING[by]=unknown ;;
	esac
	FINDING[urgent]=${FINDING[urgent]% *}
}

# The loaded finding in a few words. Nothing is said of an author who is unknown.
guard_finding_line() {
	printf '%s %s' "${FINDING[change]}" "${FINDING[shown]}"
	[[ ${FINDING[by]} != box ]] || printf ' (by the box)'
}

# guard_scan [JSON_FILE]: scans and loads the report. The lock stays held.
# shellcheck disable=SC2120 # Only review wants the file.
guard_scan() {
	guard_prepare
	guard_sees_every_folder || true
	guard_helper scan 0 own >"${1:-/dev/null}" || guard_fail
	guard_read scan || guard_fail
}

# For the end of a shell or a run. Says nothing when all is well, and never fails.
guard_notice() (
	local index status lines=()
	attempt status guard_scan
	if ((status != 0)) || ! guard_read scan "$GUARD_NOTICE_LIMIT"; then
		warn 'the guard could not check the share' "try: $(box_command review)"
		return 0
	fi
	((GUARD_COUNT > 0)) || return 0
	for ((index = 0; index < GUARD_LOADED; index++)); do
		guard_finding "$index"
		lines+=("$(guard_finding_line)")
	done
	((GUARD_COUNT == GUARD_LOADED)) || lines+=("and $((GUARD_COUNT - GUARD_LOADED)) more")
	warn "$(counted "$GUARD_COUNT" 'risky change') to files that this computer runs without asking:" \
		"${lines[@]}" "before you use git or open an editor there: $(box_command review)"
)

# guard_classify: reads NUL-ended paths within a repository, as from `git diff --name-only -z`, and
# prints KIND\0PATH\0 for each risky one, judged by name alone. CI definitions have the kind "ci".
guard_classify() {
	local patterns
	config_list patterns watch
	helper guard classify "${patterns[@]}"
}
