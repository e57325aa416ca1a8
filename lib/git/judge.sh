# The rules for a push. Its objects are the guest's, so a confined git reads them, and its refs
# are taken from GATE_UPDATES alone. All need gate_find_rule and a fresh mirror.

use base/confined settings/read git/push git/rules

GATE_INSPECT_SECONDS=600
GATE_MEMORY_KILOBYTES=$((4 << 20))
GATE_SCRIPTS=$AIBOX_ROOT/services/host/git-gate.d

# gate_confined ARGUMENT...: "confined", with a limit on memory, since a small pack can unfold into objects of any size.
gate_confined() (
	unlock_all
	ulimit -d "$GATE_MEMORY_KILOBYTES" 2>/dev/null || true
	confined --read "$GATE_SCRIPTS" /scripts "$@"
)

# gate_inspect PUSH_FOLDER QUESTION [ARGUMENT...]: see git-gate.d/inspect.
gate_inspect() {
	local mirror=/gate/mirrors/${GATE_MIRROR##*/}
	gate_confined --seconds "$GATE_INSPECT_SECONDS" --read "$GATE_MIRROR" "$mirror" --read "$1/objects" /gate/pushes/one/objects \
		--env GIT_DIR "$mirror" --env GIT_OBJECT_DIRECTORY /gate/pushes/one/objects -- /scripts/inspect "${@:2}"
}

gate_branch_is_allowed() {
	local pattern patterns
	config_list patterns "$GATE_RULE.push"
	for pattern in "${patterns[@]}"; do
		# shellcheck disable=SC2053 # A pattern, whose only special character is "*".
		if [[ $1 == $pattern ]]; then return 0; fi
	done
	return 1
}

# gate_judge_name NEW REF
gate_judge_name() {
	local branch=${2#refs/heads/} patterns
	if [[ $2 == refs/tags/* ]]; then
		push_refuse "${2#refs/tags/}: tags cannot be pushed"
	elif [[ $2 != refs/heads/* ]]; then
		push_refuse "$2: only branches can be pushed"
	elif [[ $1 != *[!0]* ]]; then
		push_refuse "$branch: branches cannot be deleted"
	elif [[ $branch == -* || $branch == HEAD || $branch == refs/* ]] || ! git -C / check-ref-format "$2"; then
		push_refuse "$branch: this is no name for a branch"
	elif ! gate_branch_is_allowed "$branch"; then
		config_list patterns "$GATE_RULE.push"
		push_refuse "$branch: this box may push only to ${patterns[*]}"
	fi
}

# gate_judge_paths PUSH_FOLDER OLD NEW BRANCH: adds to the folder's list of risky files.
gate_judge_paths() {
	local kind path count=0 shown=''
	if ! gate_inspect "$1" paths "$2" "$3" | helper guard classify >"$1/kinds"; then
		push_refuse "$4: its changes could not be listed"
		return
	fi
	cat -- "$1/kinds" >>"$1/risky" || exit
	if gate_permits ci; then return 0; fi
	while IFS= read -rd '' kind && IFS= read -rd '' path; do
		if [[ $kind == ci ]] && ((++count <= 3)); then shown+="${shown:+, }${path:0:200}"; fi
	done <"$1/kinds"
	((count <= 3)) || shown+=", and $((count - 3)) more"
	((count == 0)) || push_refuse "$4: changes to CI definitions are not allowed (${shown//$'\n'/?})"
}

# gate_judge_commits PUSH_FOLDER INDEX: writes INDEX.commits, a word and then the commits that the branch gains.
gate_judge_commits() {
	local old new ref relation=unreadable
	read -r old new ref <<<"${GATE_UPDATES[$2]}"
	if gate_inspect "$1" relation "$old" "$new" "$ref" >"$1/$2.commits"; then read -r relation <"$1/$2.commits"; fi
	if [[ $relation == forced ]] && ! gate_permits force; then
		push_refuse "${ref#refs/heads/}: force pushes are not allowed; add commits on top, or push a new branch"
		return
	fi
	case $relation in
	there) ;;
	forward | forced) gate_judge_paths "$1" "$old" "$new" "${ref#refs/heads/}" ;;
	stale) push_refuse "${ref#refs/heads/}: it has moved on $REMOTE_NAME since this push began" ;;
	*) push_refuse "${ref#refs/heads/}: it does not lead to a complete commit" ;;
	esac
}

# gate_judge_names, gate_judge_contents PUSH_FOLDER: each fails if GATE_REFUSALS then holds any.
gate_judge_names() {
	local update new ref
	local -A seen=()
	for update in "${GATE_UPDATES[@]}"; do
		read -r _ new ref <<<"$update"
		[[ -z ${seen[$ref]-} ]] || push_refuse "$ref: it is named twice"
		seen[$ref]=1
		gate_judge_name "$new" "$ref"
	done
	! push_is_refused
}

gate_judge_contents() {
	local index
	: >"$1/risky" || exit
	for index in "${!GATE_UPDATES[@]}"; do gate_judge_commits "$1" "$index"; done
	! push_is_refused
}

gate_log_refusals() {
	local reasons
	printf -v reasons '%s; ' "${GATE_REFUSALS[@]}"
	gate_log push "$1" refused "${reasons:0:${#reasons}-2<4000?${#reasons}-2:4000}"
}
