# What a running box's doors hold until the user decides. helpers/common/inbox.h has the format. A door faces the guest,
# so all that is read here is checked and shown as text. Held pushes outlast a stop, and are in lib/git/held.sh.

INBOX_ID_FORM='^[0-9a-f]{8}$'
# shellcheck disable=SC2034 # Read by the callers.
declare -gA INBOX_KIND_WORDS=([host]='a connection' [api]='an API call' [tool]='a tool call' [push]='a push')

# inbox_prepare host|api|tool: before that door starts. Nobody waits for what an earlier one left.
inbox_prepare() {
	rm -rf -- "$BOX_RUN/inbox/$1"
	mkdir -p -- "$BOX_RUN/inbox/$1"
	inbox_make_bell
}

# A byte in this pipe wakes services/host/inbox. Two doors may make it at once.
inbox_make_bell() {
	mkdir -p -- "$BOX_RUN/inbox"
	mkfifo -- "$BOX_RUN/inbox/bell" 2>/dev/null || [[ -p $BOX_RUN/inbox/bell ]]
}

inbox_ring() {
	if [[ -p $BOX_RUN/inbox/bell ]] && process_alive tunnel/inbox; then echo 1<>"$BOX_RUN/inbox/bell"; fi
}

# inbox_is_awaited FILE: whoever waits for it has a lock. A door that was killed leaves its items behind.
inbox_is_awaited() {
	local status=0
	{ flock -n -E 3 0 || status=$?; } 2>/dev/null <"$1" || return
	((status == 3))
}

# inbox_list_files ARRAY: those of the current box's items that have no answer yet.
inbox_list_files() {
	local -n inbox_files=$1
	local file
	inbox_files=()
	for file in "$BOX_RUN"/inbox/{host,api,tool}/*; do
		if [[ ${file##*/} =~ $INBOX_ID_FORM ]] && inbox_is_awaited "$file"; then inbox_files+=("$file"); fi
	done
}

# inbox_read MAP FILE: fills in id, kind, time, expires and title. Fails if the item has gone or expired.
inbox_read() {
	local -n inbox_item=$1
	local header title kind=${2%/*}
	kind=${kind##*/}
	{ read -r -n 100 header && IFS= read -r -n 1000 title; } 2>/dev/null <"$2" || return 1
	[[ $header =~ ^aibox-inbox\ 1\ 0*([1-9][0-9]{0,11})\ 0*([1-9][0-9]{0,11})$ ]] || return 1
	inbox_item=([id]=${2##*/} [kind]=$kind [time]=${BASH_REMATCH[1]} [expires]=${BASH_REMATCH[2]} [title]=${title//[^ -~]/?})
	# A host's title becomes a rule, so it must be no wildcard or preset.
	[[ $kind != host || $title =~ ^([a-z0-9_.-]+|\[[0-9a-f:.]+\]):[0-9]{1,5}$ ]] && ((inbox_item[expires] > EPOCHSECONDS))
}

# inbox_print_detail FILE
inbox_print_detail() {
	tail -n +3 -- "$1" | helper guard visible
}

# inbox_answer FILE yes|no: fails if the item has gone, or nobody waits for it.
inbox_answer() {
	inbox_is_awaited "$1" && mv -T -- "$1" "$1.$2" 2>/dev/null
}

# One JSON object for each item of the current box.
inbox_print_items() {
	local file files values=()
	local -A item=()
	use base/json
	inbox_list_files files
	for file in "${files[@]}"; do
		if inbox_read item "$file"; then
			values+=("${item[id]}" "$BOX" "${item[kind]}" "${item[title]}" "${item[time]}" "${item[expires]}")
		fi
	done
	((${#values[@]} == 0)) || jq_rows 'id box kind title time expires' '.[] | (.time, .expires) |= tonumber' "${values[@]}"
}
