# Pushes that wait for the user. A held push never changes, so its ID names what the user saw. Its folder has:
#
#   version, remote, updates   the format, the repository's name, and "OLD NEW REF" lines
#   objects/                   what the guest sent
#   seen                       the commits that the branches gain
#   summary.json, diff         what `aibox git pending` shows
#   sums                       the SHA-256 of those files, which the first release did not keep

use base/records settings/read inbox/items git/judge git/push git/remote git/rules

GATE_HELD_FILES=(version remote updates seen summary.json diff)
GATE_HELD_LIMIT=20
GATE_HELD_KILOBYTES=$((4 << 20))
GATE_DIFF_BYTES=$((64 << 20))
GATE_LISTED_LIMIT=100

gate_lock_held() {
	lock "gate-$BOX" "the held pushes of box '$BOX'"
}

# gate_print_gained PUSH_FOLDER: after gate_judge_contents.
gate_print_gained() {
	local index
	for index in "${!GATE_UPDATES[@]}"; do tail -n +2 -- "$1/$index.commits" || return; done | awk '!seen[$0]++'
}

# NUL-ended fields become lines in which nothing is invisible.
gate_visible_lines() {
	tr '\n\0' ' \n' | helper guard visible
}

# gate_describe_commits PUSH_FOLDER <IDS: four lines for each of the first ones.
gate_describe_commits() {
	sed -n "1,${GATE_LISTED_LIMIT}p" | gate_inspect "$1" describe | gate_visible_lines
}

# gate_print_branch PUSH_FOLDER INDEX
gate_print_branch() {
	local old new ref relation count lost='' lost_count=0
	read -r old new ref <<<"${GATE_UPDATES[$2]}"
	read -r relation <"$1/$2.commits"
	count=$(wc -l <"$1/$2.commits")
	ref=$(helper guard visible <<<"${ref#refs/heads/}")
	if [[ $relation == forced ]]; then
		gate_inspect "$1" lost "$old" "$new" </dev/null >"$1/$2.lost"
		lost_count=$(wc -l <"$1/$2.lost")
		lost=$(gate_describe_commits "$1" <"$1/$2.lost")
	fi
	tail -n +2 -- "$1/$2.commits" | gate_describe_commits "$1" |
		jq -Rn --arg name "$ref" --arg old "$old" --arg new "$new" --arg relation "$relation" --argjson count "$count" \
			--rawfile lost <(printf '%s' "$lost") --argjson lost_count "$lost_count" '
			def commits: [range(0; length; 4) as $at | .[$at:] | {id: .[0], author: .[1], date: .[2], subject: (.[3] // "")}];
			{
				$name, old: (if $old | test("^0+$") then null else $old end), new: $new,
				forced: ($relation == "forced"), commit_count: ($count - 1), commits: ([inputs] | commits),
				$lost_count, lost: ($lost | split("\n") | commits)
			}'
}

gate_print_summary() {
	local index
	for index in "${!GATE_UPDATES[@]}"; do gate_print_branch "$1" "$index"; done >"$1/branches"
	gate_visible_lines <"$1/risky" | jq -Rnc --arg id "$GATE_ID" --arg remote "$REMOTE_NAME" --argjson time "$EPOCHSECONDS" \
		--argjson limit "$GATE_LISTED_LIMIT" --slurpfile branches "$1/branches" '
		[inputs] as $fields | {
			$id, $time, $remote, $branches,
			risky: ([range(0; $fields | length; 2) as $at | {kind: $fields[$at], path: $fields[$at + 1]}]
				| unique | sort_by(.kind != "ci") | .[:$limit])
		}'
}

# gate_held_fault FOLDER: a sentence that names a damaged file of that held push, or nothing. The user must not approve
# on the strength of half a diff.
gate_held_fault() {
	local name sums
	if [[ $(cat -- "$1/version" 2>/dev/null) =~ ^([2-9]|[1-9][0-9]+)$ ]]; then
		echo "push ${1##*/} was held by a newer aibox"
		return
	fi
	for name in "${GATE_HELD_FILES[@]}"; do
		# Each is made of whole lines, and only a push that brings no commit has none in seen and diff.
		[[ -f $1/$name && -z $(tail -c 1 -- "$1/$name") && (-s $1/$name || $name == @(seen|diff)) ]] && continue
		record_fault "$1/$name"
		return
	done
	[[ -e $1/sums ]] || return 0
	sums=$(env -C "$1" sha256sum -- "${GATE_HELD_FILES[@]}")
	if [[ $sums == "$(<"$1/sums")" ]]; then return 0; fi
	name=$(grep -vxFf "$1/sums" <<<"$sums" | head -n 1) || true
	if grep -q " ${name:66}\$" -- "$1/sums"; then record_fault "$1/${name:66}"; else record_fault "$1/sums"; fi
}

# gate_same_branches FOLDER FOLDER
gate_same_branches() {
	[[ -f $2/updates ]] && cmp -s -- "$1/remote" "$2/remote" && [[ $(cut -d ' ' -f 3 -- "$1/updates" | sort) == "$(cut -d ' ' -f 3 -- "$2/updates" | sort)" ]]
}

# gate_discard FOLDER: the push is renamed away first, so that an interrupted removal leaves no half of a held push.
gate_discard() {
	mkdir -p -- "$BOX_DATA/gate/incoming"
	mv -T -- "$1" "$BOX_DATA/gate/incoming/${1##*/}.gone"
	rm -rf -- "$BOX_DATA/gate/incoming/${1##*/}.gone"
}

# gate_describe_push PUSH_FOLDER: or adds to GATE_REFUSALS.
gate_describe_push() {
	echo 1 >"$1/version"
	echo "$REMOTE_NAME" >"$1/remote"
	printf '%s\n' "${GATE_UPDATES[@]}" >"$1/updates"
	gate_print_gained "$1" >"$1/seen"
	if ! gate_inspect "$1" diff <"$1/seen" | helper guard visible | head -c "$((GATE_DIFF_BYTES + 1))" >"$1/diff" ||
		(($(stat -c %s -- "$1/diff") > GATE_DIFF_BYTES)); then
		push_refuse 'it is too large to be shown for approval: the limit is 64 MiB of changed text'
	fi
}

# gate_hold PUSH_FOLDER: sets GATE_ID, or adds to GATE_REFUSALS. It replaces a held push of the same branches.
gate_hold() {
	local held=$BOX_DATA/gate/held folder replaced=() others=() kilobytes
	gate_describe_push "$1"
	if push_is_refused; then return 0; fi
	gate_lock_held
	for folder in "$held"/*; do
		if ! gate_same_branches "$1" "$folder"; then
			others+=("$folder")
		elif cmp -s -- "$1/updates" "$folder/updates" && cmp -s -- "$1/seen" "$folder/seen" && [[ -z $(gate_held_fault "$folder") ]]; then
			GATE_ID=${folder##*/}
			unlock "gate-$BOX"
			return
		else
			replaced+=("$folder")
		fi
	done
	kilobytes=$(du -skc -- "$1"/{objects,diff} "${others[@]}" | tail -n 1 | cut -f 1)
	if ((${#others[@]} >= GATE_HELD_LIMIT || kilobytes > GATE_HELD_KILOBYTES)); then
		push_refuse "the limit of $GATE_HELD_LIMIT held pushes, or 4 GiB, is reached; the user can decide them: $(box_command git pending)"
	else
		gate_store_held "$1"
		for folder in "${replaced[@]}"; do gate_replace_held "${folder##*/}" "$GATE_ID"; done
	fi
	unlock "gate-$BOX"
}

# gate_replace_held OLD_ID NEW_ID: in a subshell, since the log names the push that is loaded.
gate_replace_held() (
	GATE_ID=$1
	push_load_updates "$BOX_DATA/gate/held/$1/updates"
	gate_discard "$BOX_DATA/gate/held/$1"
	gate_log push "$REMOTE_NAME" replaced "by $2"
)

gate_store_held() {
	printf -v GATE_ID '%08x' "$SRANDOM"
	gate_print_summary "$1" >"$1/summary.json"
	mkdir -p -- "$1/kept" "$BOX_DATA/gate/held"
	mv -- "${GATE_HELD_FILES[@]/#/"$1/"}" "$1/objects" "$1/kept"
	env -C "$1/kept" sha256sum -- "${GATE_HELD_FILES[@]}" >"$1/kept/sums"
	find "$1/kept" -type f -exec sync -- {} +
	mv -T -- "$1/kept" "$BOX_DATA/gate/held/$GATE_ID"
	inbox_ring
}

# One JSON object for each held push. One may be decided or replaced at this moment.
gate_print_held_summaries() {
	local folder fault
	for folder in "$BOX_DATA"/gate/held/*; do
		fault=$(gate_held_fault "$folder" 2>/dev/null) || continue
		if [[ -z $fault ]]; then
			cat -- "$folder/summary.json" 2>/dev/null || true
		elif [[ -d $folder ]]; then
			warn "$fault, so it is left out" "$(gate_held_advice "${folder##*/}")"
		fi
	done
}

# gate_find_held ID: sets GATE_ID and GATE_PUSH.
gate_find_held() {
	GATE_ID=$1 GATE_PUSH=$BOX_DATA/gate/held/$1
	[[ $1 =~ ^[0-9a-f]{8}$ && -d $GATE_PUSH ]] ||
		die "no push is held as '$1'; a newer push of the same branches replaces an older" "see those that are: $(box_command git pending)"
}

# gate_held_advice ID
gate_held_advice() {
	echo "its commits are still in the box; to drop it, and then push again: $(box_command git reject "$1")"
}

# gate_open_held ID: also sets GATE_HELD_REMOTE and GATE_UPDATES.
gate_open_held() {
	local fault
	gate_find_held "$1"
	fault=$(gate_held_fault "$GATE_PUSH")
	[[ -z $fault ]] || die "$fault" "$(gate_held_advice "$1")"
	GATE_HELD_REMOTE=$(<"$GATE_PUSH/remote")
	push_load_updates "$GATE_PUSH/updates"
}

gate_approval_failed() {
	gate_log push "$GATE_HELD_REMOTE" failed "$GATE_PROBLEM" "$GATE_DETAIL"
	die "$GATE_PROBLEM" "$GATE_DETAIL" "the push is still held; to try again: $(box_command git approve "$GATE_ID")"
}

# gate_approve ID: the rules and the remote may have changed since it was held, so it is judged again.
gate_approve() {
	gate_lock_held
	gate_open_held "$1"
	config_load
	if gate_admit push "$GATE_HELD_REMOTE"; then
		gate_prepare_login
		gate_refresh || gate_approval_failed
		if gate_judge_names && gate_judge_contents "$GATE_PUSH" </dev/null; then
			gate_print_gained "$GATE_PUSH" | sort >"$GATE_PUSH/gained"
			sort -- "$GATE_PUSH/seen" | comm -13 - "$GATE_PUSH/gained" >"$GATE_PUSH/unseen"
			if [[ -s $GATE_PUSH/unseen ]]; then
				push_refuse "it would bring back commits that have left $REMOTE_NAME, which you have not seen"
			fi
		fi
	else
		push_refuse "$GATE_PROBLEM"
	fi
	if push_is_refused; then
		gate_log_refusals "$GATE_HELD_REMOTE"
		die "push $1 can no longer go out as it was shown" "${GATE_REFUSALS[@]}" "to drop it: $(box_command git reject "$1")"
	fi
	gate_deliver "$GATE_PUSH" || gate_approval_failed
	gate_log push "$GATE_HELD_REMOTE" approved
	gate_discard "$GATE_PUSH"
}

gate_reject() {
	gate_lock_held
	gate_find_held "$1"
	GATE_HELD_REMOTE=unknown
	[[ -n $(gate_held_fault "$GATE_PUSH") ]] || gate_open_held "$1"
	gate_log push "$GATE_HELD_REMOTE" rejected
	gate_discard "$GATE_PUSH"
}
