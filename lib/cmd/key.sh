#: aibox key set PROVIDER [--command COMMAND]
#: aibox key list [--json]
#: aibox key remove PROVIDER
#:
#: Keep API keys, which boxes can use and cannot read.
#:
#:   --command COMMAND   save no key; run COMMAND, such as a password manager,
#:                       when one is needed
#:   --json              print JSON, which never holds a key
#:
#: 'set' reads the key from a hidden prompt or stdin. It stays on the host, for all
#: boxes, and running ones use it at once. PROVIDER is anthropic, openai, deepseek,
#: one that the setting 'providers' defines, or the token of an API or an MCP
#: server. A box gets those only by 'aibox api allow' or 'aibox mcp add'.
#:
#:   aibox key set anthropic
#:   aibox key set openai --command 'pass show openai'
#:   aibox config set providers.anthropic.daily-tokens 20M

use base/json base/lines base/options settings/boxes settings/read keys/payer keys/store api/profile box/apply-settings

# shellcheck disable=SC2034 # Read by action_read.
declare -gA KEY_ACTIONS=(
	[list]='--json 0 any'
	[set]='--command 1 any a provider, such as anthropic'
	[remove]='- 1 any a provider, such as anthropic'
)

cmd_key() {
	options_read '--command= --json' "$@"
	# A stray argument may be a key, so these checks repeat none in a message.
	[[ ${OPERANDS[0]-list} =~ ^[a-z]{1,12}$ ]] || usage_error 'the action is set, list or remove'
	action_read KEY_ACTIONS
	set -- "${OPERANDS[@]}"
	if [[ $ACTION == list ]]; then
		(($# == 0)) || usage_error "'key list' takes no argument"
		if has_option --json; then key_list_json; else key_list_text; fi
	elif [[ $# != 1 || ! $1 =~ $PROVIDER_NAME_FORM ]]; then
		usage_error "'key $ACTION' takes just a provider's name; a key goes in at the prompt or on stdin"
	elif has_option --command; then
		key_set_command "$1" "${OPTIONS['--command']}"
	else
		"key_$ACTION" "$1"
	fi
}

key_load_providers() {
	box_choose
	if [[ -f $BOX_CONFIG ]]; then config_load; else config_load "$GLOBAL_CONFIG" ''; fi
	config_list "$1" providers
}

# Prints "KEY ADDRESS" for each brokered API and MCP server that takes a token. Needs config_load.
key_print_other_uses() {
	local name names
	for name in $(api_print_names); do
		if api_profile_load "$name"; then printf '%s %s\n' "${PROFILE[key]}" "${PROFILE[upstream]}"; else printf '%s\n' "${PROFILE[key]}"; fi
	done
	config_list names mcp
	for name in "${names[@]}"; do
		[[ -z ${CONFIG[mcp.$name.key]-} ]] || printf '%s %s\n' "${CONFIG[mcp.$name.key]}" "${CONFIG[mcp.$name.url]}"
	done
}

key_require_provider() {
	local providers guess
	key_load_providers providers
	[[ -z ${CONFIG[providers.$1.upstream]-} ]] || return 0
	mapfile -t providers < <({ print_lines "${providers[@]}" && key_print_other_uses; } | awk '!seen[$1]++ { print $1 }')
	[[ " ${providers[*]} " != *" $1 "* ]] || return 0
	guess=$(nearest "$1" "${providers[@]}")
	if [[ $1 == claude ]]; then guess=anthropic; fi
	die "there is no such provider${guess:+; did you mean "'$guess'"?}" "the config has: ${providers[*]}" \
		"to add one: aibox config set --global providers.NAME.upstream https://HOST" \
		"for an MCP server, add that first: aibox mcp add NAME --tools A,B --url URL"
}

key_set() {
	key_require_provider "$1"
	secret_ask "$1 API key"
	if [[ $SECRET == sk-ant-oat* ]]; then
		die "that is a Claude subscription token and not an API key, so nothing was saved" "save it with: aibox login claude"
	fi
	key_save "$1" key "$SECRET"
}

key_set_command() {
	if [[ $2 != *[![:space:]]* || $2 == *$'\n'* ]]; then usage_error "--command needs a command of one line"; fi
	key_require_provider "$1"
	use keys/command
	key_command_run "$2" ||
		die "the command failed or did not print a key as its first line, so nothing was saved" \
			"it runs in /, for at most $KEY_COMMAND_SECONDS s, with no input and no shared folder on its PATH"
	key_save "$1" command "$2"
}

key_save() {
	# Adding a first key must not move Claude Code off the subscription by itself.
	if [[ $1 == anthropic ]] && subscription_pays; then secret_save claude.payer choice subscription; fi
	secret_save "$@"
	note "Saved the $2 for $1. It stays on the host."
	key_changed "$1"
}

key_remove() {
	key_is_set "$1" || die "no key is set for $1" "see the keys: aibox key list"
	rm -f -- "$KEYS_DIR/$1"
	note "Removed the key for $1. It is still valid at the provider."
	key_changed "$1"
}

key_changed() {
	if [[ $1 == anthropic ]] && login_is_set claude; then payer_announce_claude; fi
	live_apply_all
}

# Prints "PROVIDER SOURCE UPSTREAM" for the configured providers, and for any other that has a key.
key_rows() {
	local providers provider source address
	local -A addresses=()
	key_load_providers providers
	for provider in $(key_names); do
		[[ -n ${CONFIG[providers.$provider.upstream]-} ]] || providers+=("$provider")
	done
	while read -r provider address; do addresses[$provider]=${addresses[$provider]:-$address}; done < <(key_print_other_uses)
	for provider in "${providers[@]}"; do
		source=none
		if key_is_set "$provider"; then
			source=damaged
			if secret_load "$provider" && [[ $SECRET_KIND =~ ^(key|command)$ ]]; then source=$SECRET_KIND; fi
		fi
		printf '%s %s %s\n' "$provider" "$source" "${CONFIG[providers.$provider.upstream]-${addresses[$provider]-}}"
	done
}

key_list_json() {
	local rows provider source upstream values=() payer subscription=false
	rows=$(key_rows)
	while read -r provider source upstream; do values+=("$provider" "$source" "$upstream"); done <<<"$rows"
	payer_of payer anthropic claude
	if login_is_set claude; then subscription=true; fi
	jq_rows 'name source upstream' "{providers: ., claude: {subscription: $subscription, payer: \"$payer\"}}" "${values[@]}"
}

key_list_text() {
	local rows provider source upstream
	local -A shown=([none]='not set' [key]=saved [command]='from a command' [damaged]=damaged)
	rows=$(key_rows)
	{
		printf 'PROVIDER\tKEY\tUPSTREAM\n'
		while read -r provider source upstream; do
			printf '%s\t%s\t%s\n' "$provider" "${shown[$source]}" "${upstream:-(not in this box\'s config)}"
		done <<<"$rows"
	} | table
	if subscription_pays; then
		printf '\nClaude Code runs on the saved subscription.\n'
	elif login_is_set claude; then
		printf '\nClaude Code runs on the API key, and not on the saved subscription.\n'
	fi
}
