#: aibox review [--since SNAPSHOT] [--risky] [--json] [PATH|ID...]
#: aibox review --run RUN [--json] [PATH...]
#: aibox review --accept [PATH|ID...] [--yes]
#: aibox review --restore PATH|ID... [--yes]
#:
#: Show what changed in the share, risky changes first.
#:
#: A risky change is one to a file that this computer runs without asking, such as
#: a git hook. After those come each repository's new commits and uncommitted
#: changes. None of it is run. The status is 1 until each risky change is accepted.
#: Your own changes to such files are listed apart, and do not count.
#:
#:   --since SNAPSHOT   commits and files since then, and not since --accept
#:   --run RUN          only what that run changed, whatever has happened since;
#:                      the status is then 0
#:   --risky            only the risky changes; a PATH or ID shows just that one
#:   --accept           accept the named changes; with no name, all of them and
#:                      the new commits
#:   --restore          put the accepted version back, or remove a new file; a
#:                      copy is kept
#:
#: A folder stands for all below it. An ID, from --json, is one version of a file.

use base/options settings/boxes settings/read share/mounts guard/commits guard/folders guard/review guard/scan

cmd_review() {
	local action=show since json risky names
	use history/snapshot
	options_read '--accept --restore --since= --run= --json --risky --yes' "$@"
	since=${OPTIONS['--since']-} json=${OPTIONS['--json']-false} risky=${OPTIONS['--risky']-false} names=("${OPERANDS[@]}")
	(($(options_count --accept --restore) <= 1)) || usage_error 'give only one of --accept and --restore'
	[[ -n ${OPTIONS['--since']-none} ]] || usage_error "--since needs a snapshot's name"
	if has_option --accept; then action=accept; fi
	if has_option --restore; then action=restore; fi
	if has_option --run; then
		(($(options_count --accept --restore --risky --since) == 0)) || usage_error '--run goes only with --json and paths'
		use history/review-run
		review_run "${OPTIONS['--run']}" "$json" "${names[@]}"
		return
	fi
	((${#names[@]} == 0)) || risky=true
	if [[ $action == restore && ${#names[@]} == 0 ]]; then usage_error '--restore needs a path or an ID'; fi
	[[ -z $since || $action-$risky == show-false ]] || usage_error '--since goes only with a whole review'

	box_select
	config_load
	if [[ -n $since ]]; then use history/snapshot && snapshot_require "$since"; fi
	review_begin
	if ((${#names[@]} > 0)); then review_choose "${names[@]}"; else review_choose_all; fi
	case $action in
	show) review_show "$json" "$risky" "$since" ;;
	accept) if $risky; then review_accept_chosen; else review_accept_all; fi ;;
	restore) review_confirm_restore && review_restore_chosen ;;
	esac
	# What is left, for a caller that keeps a list.
	if [[ $action != show ]] && $json; then
		guard_scan "$REVIEW_WORK/findings"
		review_choose_all
		attempt _ review_show true true ''
	fi
}

review_begin() {
	[[ -e $BOX_DATA/guard/baseline || -e $BOX_DATA/guard/seen/scan ]] || note 'The guard has no record of this share yet, so it is accepted as it is now.'
	review_make_work_folder
	guard_scan "$REVIEW_WORK/findings"
	if has_share && [[ ! -d ${CONFIG[share]} ]]; then
		die "the share ${CONFIG[share]} is missing" "if it was moved: $(box_command config set share FOLDER)"
	fi
}

# review_show JSON RISKY_ONLY SNAPSHOT
review_show() {
	# shellcheck disable=SC2034 # The repositories are passed by name.
	local colour=false repositories root tree copies=()
	review_finding_parts >"$REVIEW_WORK/parts"
	review_list_repositories repositories
	guard_unlock
	for root in ${3:+"${GUARD_ROOTS[@]}"}; do
		use history/snapshot
		snapshot_tree tree "$3" "$root" || die "snapshot '$3' does not cover $root" "see what each covers: $(box_command snapshot list)"
		copies+=("$tree" "$root")
	done
	$2 || review_repository_parts repositories "${copies[@]}" >>"$REVIEW_WORK/parts"
	review_document "$REVIEW_WORK" "$3" >"$REVIEW_WORK/document"
	if $1; then
		cat -- "$REVIEW_WORK/document"
		((GUARD_COUNT == 0))
		return
	fi
	if [[ -t 1 ]]; then colour=$FANCY; fi
	REVIEW_COLOUR=$colour review_jq show --raw-output <"$REVIEW_WORK/document" >"$REVIEW_WORK/text"
	$2 || write_file "$BOX_DATA/guard/shown" review_shown_print
	review_page "$REVIEW_WORK/text"
	if interactive && [[ -t 1 ]] && ! $ASSUME_YES; then review_ask_each; fi
	((GUARD_COUNT == 0)) || die "$(counted "$GUARD_COUNT" 'risky change') not accepted" \
		"put one back: $(box_command review --restore PATH)" "accept one, or all: $(box_command review --accept '[PATH]')"
}

review_shown_print() {
	echo 'aibox-guard-shown 1'
	review_chosen id
	sed -n '/^::tips$/,/^$/s/^    //p' -- "$REVIEW_WORK/parts" | review_only_ids
}

# Asks about each finding. It acts by ID, so that an answer holds only for the version that was shown.
review_ask_each() {
	local index answer accept=() restore=()
	for index in "${REVIEW_CHOSEN[@]}"; do
		guard_finding "$index"
		if [[ ${FINDING[by]} == host ]]; then continue; fi
		read -r -p "$BOLD${FINDING[change]} ${FINDING[shown]}$PLAIN: [a]ccept, [r]estore, [S]kip, [q]uit? " answer || break
		case ${answer,,} in
		a | accept) accept+=("${FINDING[id]}") ;;
		r | restore) restore+=("${FINDING[id]}") ;;
		q | quit) break ;;
		esac
	done
	((${#accept[@]} + ${#restore[@]} > 0)) || return 0
	guard_scan
	review_choose "${accept[@]}"
	review_accept_chosen
	((${#restore[@]} > 0)) || return 0
	review_choose "${restore[@]}"
	review_restore_chosen
}

# Asks before accepting changes that the last review did not show, since the guest may have gone on working while the
# user read it.
review_confirm_unseen() {
	local shown=$BOX_DATA/guard/shown unseen
	[[ -f $shown ]] || return 0
	review_accepted_commits >"$REVIEW_WORK/accepted"
	unseen=$({ review_chosen id && cat -- "$REVIEW_WORK/tips"; } | grep -cvxF -f "$shown" -f "$REVIEW_WORK/accepted") || true
	((unseen > 0)) || return 0
	guard_unlock
	confirm 'There are risky changes or commits that your last review did not show. Accept those too?' ||
		die 'nothing was accepted' "see them: $(box_command review)"
	guard_lock
}

review_accept_all() {
	# shellcheck disable=SC2034 # The repositories are passed by name.
	local repositories mounts
	review_list_repositories repositories
	review_mount_options mounts
	review_tips repositories "${mounts[@]}" >"$REVIEW_WORK/tips"
	review_confirm_unseen
	review_accept_chosen
	review_accept_commits <"$REVIEW_WORK/tips"
	rm -f -- "$BOX_DATA/guard/shown"
	note 'The next review starts from the present commits.'
}

review_confirm_restore() {
	local paths
	if $ASSUME_YES; then return 0; fi
	mapfile -t paths < <(review_chosen shown)
	note 'These go back to their accepted versions, or are removed if they are new. A copy of each is kept.' "${paths[@]}"
	guard_unlock
	confirm 'Restore them?' || exit 1
	guard_lock
}
