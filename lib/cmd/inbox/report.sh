# Finding, listing and showing the items of "aibox inbox". A held push is a folder, and any other item a file.

use base/options settings/boxes settings/kinds inbox/items

INBOX_JSON_DETAIL_BYTES=$((1 << 20))

inbox_choose_boxes() {
	local -n inbox_boxes=$1
	if [[ -n $NAMED_BOX$NAMED_WORKSPACE ]]; then
		box_select
		inbox_boxes=("$BOX")
	else
		paths_warn_if_followed
		# shellcheck disable=SC2034 # The caller's array.
		mapfile -t inbox_boxes < <(box_names)
	fi
}

inbox_fail_as_gone() {
	die "nothing waits as '$1'; it may have been decided, given up or out of time" 'see what does: aibox inbox'
}

# inbox_find VARIABLE ID: also makes the item's box the current one.
inbox_find() {
	local box boxes path owner found=()
	[[ $2 =~ $INBOX_ID_FORM ]] || usage_error "'$2' is not the ID of an item, such as 3fa9c1d2"
	inbox_choose_boxes boxes
	for box in "${boxes[@]}"; do
		box_paths "$box"
		for path in "$BOX_RUN"/inbox/{host,api,tool}/"$2" "$BOX_DATA/gate/held/$2"; do
			if [[ -e $path ]]; then found+=("$path") owner=$box; fi
		done
	done
	((${#found[@]})) || inbox_fail_as_gone "$2"
	((${#found[@]} == 1)) || die "several items have the ID $2" "name the box: aibox -b NAME inbox $2"
	box_paths "$owner"
	printf -v "$1" '%s' "${found[0]}"
}

inbox_print_pushes() {
	local held=("$BOX_DATA"/gate/held/*)
	((${#held[@]})) || return 0
	use git/held
	gate_print_held_summaries | jq -c --arg box "$BOX" \
		'{id, $box, kind: "push", title: "\(.remote): \(.branches | map(.name) | join(", "))", time, expires: null, push: .}'
}

# inbox_print_rows ROWS: as JSON or as a table, oldest first.
inbox_print_rows() {
	if [[ -z $1 ]] && has_option --json; then
		echo '[]'
	elif [[ -z $1 ]]; then
		note 'Nothing waits for you.'
	elif has_option --json; then
		jq -s 'sort_by(.time)' <<<"$1"
	else
		jq -rs '["ID", "BOX", "KIND", "LEFT", "WHAT"], (sort_by(.time)[]
			| [.id, .place // .box, .kind, (if .expires then "\([.expires - now, 0] | max | floor) s" else "-" end), .title]) | join("\t")' <<<"$1" | table
		note 'To see one: aibox inbox ID' 'to decide it: aibox inbox approve ID, or: aibox inbox reject ID'
	fi
}

# A workspace is shown by its name, in "place".
inbox_print_box() {
	local rows name
	box_paths "$1"
	rows=$(inbox_print_items && inbox_print_pushes)
	[[ -n $rows ]] || return 0
	kind_read_workspace name _ || name=$BOX
	jq -c --arg place "$name" '. + {$place}' <<<"$rows"
}

inbox_list() {
	local box boxes rows=''
	inbox_choose_boxes boxes
	for box in "${boxes[@]}"; do rows+=$(inbox_print_box "$box"); done
	inbox_print_rows "$rows"
}

# inbox_print_whole FILE: for a person.
inbox_print_whole() {
	local -A item=()
	inbox_read item "$1" || inbox_fail_as_gone "${1##*/}"
	printf "%s: %s from box '%s', until %(%T)T\n%s\n" "${item[id]}" "${INBOX_KIND_WORDS[${item[kind]}]}" "$BOX" "${item[expires]}" "${item[title]}"
	[[ ${item[kind]} != host ]] || return 0
	echo
	inbox_print_detail "$1" || inbox_fail_as_gone "${1##*/}"
}

inbox_show_json() {
	local detail truncated=false
	local -A item=()
	inbox_read item "$1" || inbox_fail_as_gone "${1##*/}"
	detail=$(inbox_print_detail "$1") || inbox_fail_as_gone "${1##*/}"
	((${#detail} <= INBOX_JSON_DETAIL_BYTES)) || truncated=true
	printf '%s' "${detail:0:INBOX_JSON_DETAIL_BYTES}" | jq -Rs --arg id "${item[id]}" --arg box "$BOX" --arg kind "${item[kind]}" \
		--arg title "${item[title]}" --argjson time "${item[time]}" --argjson expires "${item[expires]}" --argjson detail_truncated "$truncated" \
		'{$id, $box, $kind, $title, $time, $expires, detail: ., $detail_truncated}'
}

# inbox_page FILE
inbox_page() {
	local whole
	use guard/review
	whole=$(inbox_print_whole "$1")
	review_page <(printf '%s\n' "$whole")
}

inbox_show() {
	if [[ -d $1 ]]; then
		use cmd/git/report
		git_show_held "${1##*/}"
	elif has_option --json; then
		inbox_show_json "$1"
	else
		inbox_page "$1"
		note "To let it through: aibox inbox approve ${1##*/}" "or to refuse it: aibox inbox reject ${1##*/}"
	fi
}
