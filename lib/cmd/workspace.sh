#: aibox workspace list [--json]
#: aibox workspace create NAME [--from REF | --dirty] [--locked]
#: aibox workspace diff NAME [--stat | --json]
#: aibox workspace fetch NAME
#: aibox workspace sync NAME [--from REF]
#: aibox workspace remove NAME [--yes]
#:
#: Review, fetch and remove the agents' own copies.
#:
#: A workspace is a copy of the project's box with its own clone of the repository,
#: and no folder of yours to write. 'aibox run -w NAME' makes one and starts an
#: agent in it; 'create' only makes it. With -w NAME, any command works on it.
#:
#: 'diff' shows its work as text, and changes nothing. 'fetch' commits what is
#: uncommitted there, checks it all, and makes or advances your branch aibox/NAME.
#: 'sync' merges into it the newer commits of the branch that it started from, and
#: those that you added to aibox/NAME. 'remove' asks before it loses work.
#:
#:   aibox run -w parser
#:   aibox exec -w parser make test
#:   aibox workspace fetch parser

use base/options settings/boxes settings/workspaces fork/record workspace/record

# shellcheck disable=SC2034 # Read by action_read.
declare -gA WORKSPACE_ACTIONS=(
	[list]='--json,--yes 0 0'
	[create]="--from,--dirty,--locked,--yes 1 1 the workspace's name"
	[diff]="--json,--stat,--yes 1 1 the workspace's name"
	[fetch]="--yes 1 1 the workspace's name"
	[sync]="--from,--yes 1 1 the workspace's name"
	[remove]="--yes 1 1 the workspace's name"
)

cmd_workspace() {
	options_read '--json --stat --from= --dirty --locked --yes' "$@"
	if [[ -n $NAMED_WORKSPACE && ${#OPERANDS[@]} == 1 && ${OPERANDS[0]} != @(list|ls) ]]; then operands_add "$NAMED_WORKSPACE"; fi
	action_read WORKSPACE_ACTIONS
	"workspace_${ACTION}_command" "${OPERANDS[@]}"
}

workspace_list_command() {
	local box boxes=() rows=''
	workspace_add_boxes_of boxes "$NAMED_BOX"
	for box in "${boxes[@]}"; do rows+=$(workspace_print_row "$box"); done
	if has_option --json; then
		jq -sc 'sort_by(-.created)' <<<"$rows"
	elif [[ -n $rows ]]; then
		fork_jq 'def time: if . then floor | strflocaltime("%Y-%m-%d %H:%M") else "never" end;
			"NAME\tID\tSTATE\tCREATED\tFETCHED\tREPOSITORY",
			(sort_by(-.created)[] | [.name, .id, .state, (.created, .fetched | time), (.repository | one_line(200))] | join("\t"))' -sr <<<"$rows" | table
	elif ((${#boxes[@]} == 0)); then
		note 'There is no workspace. Start an agent in one: aibox run -w NAME'
	fi
}

workspace_create_command() {
	local exists
	use workspace/make cmd/workspace/create
	workspace_open exists "$1"
	if $exists && [[ ${1#task-} == "$FORK_ID" ]]; then return 0; fi
	if $exists; then die "$FORK_WORDS exists already" "work in it: aibox run -w $1"; fi
	workspace_check_request "$1"
	box_select_project
	workspace_create "$1"
	note "${FORK_WORDS^} is running. Start an agent in it: aibox run -w $1"
}

workspace_diff_command() {
	use fork/diff workspace/exchange
	workspace_select "$1"
	workspace_collect look
	if [[ -n $FORK_TIP ]]; then
		fork_show_diff "${OPTIONS['--json']-false}" "${OPTIONS['--stat']-false}"
	else
		fork_show_no_diff "${OPTIONS['--json']-false}"
	fi
}

workspace_fetch_command() {
	use workspace/exchange
	workspace_select "$1"
	workspace_fetch
}

workspace_sync_command() {
	use workspace/exchange
	[[ -n ${OPTIONS['--from']-HEAD} ]] || usage_error '--from needs a value'
	workspace_select "$1"
	workspace_sync "${OPTIONS['--from']-}"
}

# A stopped workspace is not started to be looked into, since it may not fit, or may be broken.
workspace_confirm_removal() {
	local status unfetched
	use runtime/running fork/give workspace/exchange workspace/make
	if $ASSUME_YES; then return 0; fi
	if fork_is_readable && workspace_is_unfinished; then return 0; fi
	if vm_running && fork_is_readable; then
		fork_load
		attempt_capture status unfetched workspace_print_unfetched
		if ((status == 0)) && [[ -z $unfetched ]]; then return 0; fi
		if ((status == 0)); then fork_note_lines "Only $FORK_WORDS has this work:" "$unfetched"; fi
	else
		note "${FORK_WORDS^} was not looked into, so it may hold work that was not fetched. To see: aibox workspace diff $1"
	fi
	confirm "Remove $FORK_WORDS with its work and its conversations?" || die 'nothing was changed' "to keep its work: aibox workspace fetch $1"
}

workspace_remove_command() {
	use session/sessions workspace/make
	workspace_choose_box "$1"
	workspace_enter "$BOX"
	workspace_lock
	workspace_confirm_removal "$1"
	sessions_confirm_end 'remove the workspace'
	workspace_remove
	note "${FORK_WORDS^} is removed."
}
