#: aibox disk [list] [--json]
#: aibox disk prune [--damaged] [--dry-run] [--yes]
#:
#: Show what takes space on this computer, and free what can go.
#:
#: 'prune' shows its plan and asks. It removes each repository's older runs, older
#: snapshots from updates, ended tasks with no work left to fetch, unused images,
#: and what interrupted commands left. It keeps the snapshots that you made, the
#: saves of revert, restore and reset, and each repository's newest run. With -b it
#: keeps to that box.
#:
#:   --damaged   also remove the files whose record is damaged or missing
#:   --dry-run   show the plan, and remove nothing
#:
#:   aibox disk
#:   aibox -b shop disk prune

use base/options base/records settings/boxes history/folder space/measure

# shellcheck disable=SC2034 # Read by action_read.
declare -gA DISK_ACTIONS=(
	[list]='--json 0 0'
	[prune]='--damaged,--dry-run,--yes 0 0'
)

declare -gA DISK_PLAN_WORDS=(
	[run]='Runs that can then not be undone'
	[snapshot]='Automatic snapshots'
	['damaged-run']='Runs with no readable record'
	['damaged-snapshot']='Snapshots with no readable record'
	[checkpoint]='Checkpoints that no record names'
	[task]='Tasks that have ended'
	['damaged-task']='Tasks with no readable record, and their work'
	[image]='Images that no box uses'
)

cmd_disk() {
	options_read '--json --damaged --dry-run --yes' "$@"
	action_read DISK_ACTIONS
	[[ -z $NAMED_BOX ]] || box_select
	"disk_${ACTION}_command"
}

disk_list_command() {
	local space file
	space=$(space_json)
	if has_option --json; then
		printf '%s\n' "$space"
		return
	fi
	history_jq 'def row($what): "\($what)\t\(.bytes | size)";
		"WHAT\tSIZE\tOF WHICH",
		(.boxes | sort_by(-.bytes)[] | row("box \(.name)") + "\t"
			+ (del(.name, .bytes) | to_entries | map(select(.value > 0) | "\(.key) \(.value | size)") | join(", "))),
		(.images[] | row("image \(.id)")),
		(.tasks | select(. != []) | length as $count | (max_by(.bytes) | "the largest, \(.id), \(.bytes | size)") as $largest
			| {bytes: (map(.bytes) | add)} | row($count | count("task")) + (if $count > 1 then "\t" + $largest else "" end)),
		({bytes: .other} | row("other")), row("total"), ({bytes: .free} | row("free"))' -r <<<"$space" | table
	while IFS= read -r file; do warn "$(record_fault "$file"); what it stood for is kept"; done < <(jq -r '.damaged[]' <<<"$space")
	note 'To free what can go: aibox disk prune' 'snapshots that you made: aibox snapshot list' 'a whole box: aibox box remove NAME'
}

disk_show_plan() {
	local key where
	use space/prune
	for key in "${PRUNE_KEYS[@]}"; do
		where=", in box '${key#* }'"
		if [[ ${key#* } == - ]]; then where=; fi
		printf '%s%s: %s\n' "${DISK_PLAN_WORDS[${key% *}]}" "$where" "${PRUNE_PLAN[$key]//$'\n'/, }"
	done | printable_stream
}

disk_prune_command() {
	local before after
	use space/prune
	before=$(space_total)
	prune_plan "${OPTIONS['--damaged']-false}"
	disk_show_plan
	((${#PRUNE_KEYS[@]} > 0 || PRUNE_STATUS != 0)) || note 'No run, snapshot, task or image can go.'
	if has_option --dry-run; then return "$PRUNE_STATUS"; fi
	((${#PRUNE_KEYS[@]} == 0)) || confirm 'Remove these for good?' || die 'nothing was removed'
	prune_apply
	after=$(space_total)
	note "Freed $(human_size "$((before > after ? before - after : 0))"). To see what is left: aibox disk"
	((PRUNE_STATUS == 0)) || die 'some of it could not be pruned, as said above'
}
