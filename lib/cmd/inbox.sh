#: aibox inbox [ID] [--json]
#: aibox inbox approve ID [--for DURATION | --always] [--yes]
#: aibox inbox reject ID
#:
#: See and decide the pushes, calls and hosts that wait for you.
#:
#:   --for DURATION   for a host: also allow it for that time, such as 1h
#:   --always         for a host: also allow it until you remove the rule
#:
#: With no ID it lists the items of all boxes, or of the one that -b names. With
#: an ID it shows all that would be sent. An item never changes, so what you
#: approve is what you saw. A host waits for a minute, a call for ten, and a push
#: until you decide. Silence means no.
#:
#:   aibox inbox
#:   aibox inbox approve 3fa9c1d2 --for 1h

use base/options inbox/items cmd/inbox/decide cmd/inbox/report

# shellcheck disable=SC2034 # Read by action_read.
declare -gA INBOX_ACTIONS=(
	[list]='--json 0 0'
	[approve]='--for,--always,--yes 1 1 the ID of an item'
	[reject]='--yes 1 1 the ID of an item'
)

cmd_inbox() {
	local file
	options_read '--for= --always --json --yes' "$@"
	if [[ ${OPERANDS[0]-} == *[0-9]* || ${OPERANDS[0]-} =~ $INBOX_ID_FORM ]]; then
		operands_at_most 1
		[[ $(options_count --for --always) == 0 ]] || usage_error "--for and --always go with 'inbox approve'"
		inbox_find file "${OPERANDS[0]}"
		inbox_show "$file"
		return
	fi
	action_read INBOX_ACTIONS
	if [[ $ACTION == list ]]; then
		inbox_list
	else
		inbox_find file "${OPERANDS[0]}"
		"inbox_$ACTION" "$file"
	fi
}
