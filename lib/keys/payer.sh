# Who pays for an agent's model calls, and saying so.

use keys/store keys/token-usage

PAYER='' PAYER_NOTICE=''

# payer_of VARIABLE PROVIDER HARNESS: "subscription", "key", or "guest" for a login made inside the box.
payer_of() {
	if [[ $3 == claude ]] && subscription_pays; then
		printf -v "$1" subscription
	elif key_is_set "$2"; then
		printf -v "$1" key
	else
		printf -v "$1" guest
	fi
}

payer_key_notice() {
	local rows provider tokens cap spent=''
	# Loading the key warns now if it is damaged, and not only when the agent's first request fails.
	(secret_load "$1") || true
	rows=$(usage_rows)
	while read -r provider tokens cap; do
		if [[ $provider == "$1" ]]; then usage_describe spent "$tokens" "$cap"; fi
	done <<<"$rows"
	PAYER_NOTICE="Your $1 API key pays, and stays on the host${spent:+ ($spent)}."
}

# payer_choose PROVIDER HARNESS: sets PAYER as payer_of does, and PAYER_NOTICE to one line for the
# user, which also points out a change since this box last ran that harness. Needs config_load.
payer_choose() {
	local record=$BOX_DATA/payers/$2 before=''
	local -A names=([key]='the API key' [subscription]='the subscription' [guest]="the box's own login")
	payer_of PAYER "$1" "$2"
	case $PAYER in
	key) payer_key_notice "$1" ;;
	subscription) PAYER_NOTICE='Your Claude subscription pays. The box can read its token, and no cap applies.' ;;
	guest) PAYER_NOTICE="No $1 key is set, so a login inside the box pays. To keep a key on the host: aibox key set $1" ;;
	esac
	[[ ! -f $record ]] || read -r _ _ before <"$record" || true
	if [[ $before == "$PAYER" ]]; then return 0; fi
	if [[ $before =~ ^(key|subscription|guest)$ ]]; then PAYER_NOTICE="Changed: last time ${names[$before]} paid. $PAYER_NOTICE"; fi
	write_file "$record" printf 'aibox-payer 1 %s\n' "$PAYER"
}

payer_choose_local() {
	PAYER=local PAYER_NOTICE='The model is a local one.'
}

# After a command that may have changed it: says what pays for Claude Code, and how to pick the other.
payer_announce_claude() {
	local payer other=key hint=()
	payer_of payer anthropic claude
	if [[ $payer == key ]]; then other=subscription; fi
	if key_is_set anthropic && login_is_set claude; then hint=("to switch: aibox login claude --use $other"); fi
	case $payer in
	key) note 'From its next start, Claude Code runs on the API key.' "${hint[@]}" ;;
	subscription) note 'From its next start, Claude Code runs on the subscription.' "${hint[@]}" ;;
	guest) note 'From its next start, Claude Code needs a login inside the box.' ;;
	esac
}
