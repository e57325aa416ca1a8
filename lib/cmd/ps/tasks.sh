# The rows of "aibox ps" for tasks, from the host's records.

use keys/token-usage task/record job/sent

# The record gets the count only when the task ends.
ps_print_task_tokens() (
	box_paths "task-$1"
	usage_between "$2" 0
)

# ps_print_tasks BOX: one JSON object a row, for that box's tasks, or with '' for all. One that was taken over is a workspace.
ps_print_tasks() {
	local id created tokens rows counts=''
	sent_attend
	# shellcheck disable=SC2016 # For jq.
	rows=$(task_query_all "$1" '.[] | select(is_active or (.host.fetched // .host.taken_over) == null) | is_active as $active
		| {kind: "task", name: .id, id, box: "task-\(.id)", project: .box, harness, on,
			state: ({queued: "queued", starting: "starting", running: "working", collecting: "working", finished: "finished"}[.state] // "stopped"),
			since: (if .state == "queued" then (select(.follow_ups | not or . == 0).host.created // null) elif .state == "starting" then null
				elif $active then .host.started else .host.ended end | if . then floor else . end),
			branch, tokens: .host.tokens, folder: .repository, title, attached: false, tokens_shared: false,
			outcome: (if $active then null else .state end), box_state: null,
			count_from: (select($active and .payer == "key" and .state != "queued").host.created // null)}')
	for id in $(task_damaged_ids); do warn "the record of task $id cannot be read, so it is left out" "see why: aibox tasks show $id"; done
	[[ -n $rows ]] || return 0
	while read -r id created; do
		if tokens=$(ps_print_task_tokens "$id" "$created"); then counts+="{\"$id\":$tokens}"; fi
	done < <(jq -r 'select(.count_from) | "\(.id) \(.count_from | floor)"' <<<"$rows")
	jq -c --slurpfile counts <(printf '%s' "$counts") '.tokens = (($counts | add)[.id] // .tokens) | del(.count_from)' <<<"$rows"
}
