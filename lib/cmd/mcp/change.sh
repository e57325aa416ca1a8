# "aibox mcp add" and "aibox mcp remove".

use base/lines base/options settings/kinds settings/read runtime/running share/user-env keys/store mcp/server mcp/trial
use box/apply-settings box/change-settings

# Agents put the name in each tool's, and dsh takes no longer one.
MCP_NAME_FORM='^[a-z][a-z0-9_-]{0,31}$'

# mcp_read_command ARRAY WORD...: the server starts in "/", so a path from the current folder is made a full one. The
# program is saved by its full path too, since a box that systemd starts has another PATH.
mcp_read_command() {
	local -n mcp_words=$1
	local word path program
	mcp_words=()
	for word in "${@:2}"; do
		[[ $word =~ ^[^[:space:]](.*[^[:space:]])?$ && $word != *[[:cntrl:]]* ]] ||
			usage_error 'a word of the command is empty, has a line break, or has a space at its end; put such a command in a script'
		caller_path path "$word"
		if [[ $word == @(.|..|./*|../*) || (-f $path && ($word == */* || ${#mcp_words[@]} != 0)) ]]; then word=$(realpath -ms -- "$path"); fi
		mcp_words+=("$word")
	done
	caller_load_user_env
	mcp_find_program program "${mcp_words[@]}"
	mcp_words[0]=$program
}

# mcp_read_key VARIABLE NAME
mcp_read_key() {
	local models mcp_key=${OPTIONS[--key]-$2}
	model_providers models
	[[ " ${models[*]} " != *" $mcp_key "* ]] || die "the key '$mcp_key' is a model's, and is not sent to a server" 'name another: --key KEY, or: --key none'
	if [[ $mcp_key == none ]]; then mcp_key=; else mcp_key=$(config_normalise mcp.server.key "$mcp_key"); fi
	printf -v "$1" '%s' "$mcp_key"
}

mcp_check_request() {
	[[ $1 =~ $MCP_NAME_FORM ]] || usage_error "'$1' is not a server's name: use 1 to 32 of a-z, 0-9, '-' and '_', starting with a letter"
	(($# - 1 == OPERANDS_AFTER_DASHES)) || usage_error "the server's command goes after --"
	[[ ${OPTIONS[--tools]-} == *[!\ ,]* ]] || usage_error "'mcp add' needs --tools with the tools that the box may call"
	if has_option --url; then
		(($# == 1)) || usage_error '--url does not go with a command'
	else
		(($# > 1)) || usage_error "'mcp add' needs a command after --, or --url"
		if has_option --key; then usage_error '--key goes with --url'; fi
	fi
	box_gets door-mcp || die "box '$BOX' is a throw-away box, which gets no MCP server"
}

# mcp_ask TOOLS URL KEY WORD...
mcp_ask() {
	local word command='' calls='as often as it likes, with any arguments'
	if has_option --approve; then calls='each time that you approve'; fi
	for word in "${@:4}"; do command+=${command:+ }$(quoted "$word"); done
	if [[ -z $2 ]]; then
		note 'This runs on your computer, outside the box, with all your rights:' "$command"
	elif [[ -n $3 ]]; then
		note "This server gets your token '$3', and acts with all of its rights:" "$2"
	else
		note "This server is reached from your computer, past the box's network rules:" "$2"
	fi
	note "Anything in box '$BOX' can then call these tools, $calls:" "$1"
	confirm 'Add it?' || die 'nothing was added'
}

mcp_add() {
	local tools given words=() url='' key='' record
	mcp_check_request "$@"
	# A box's settings are read over the global ones, whose token would then go to this server.
	config_load "$GLOBAL_CONFIG" ''
	[[ -z ${CONFIG[mcp.$1.approve]-} ]] || die "the settings of all boxes have a server $1" "choose another name, or remove that: aibox config unset --global mcp.$1"
	config_load
	option_values given --tools
	IFS=', ' read -ra given <<<"${given[*]}"
	tools=$(config_helper normalise mcp.server.tools "${given[@]}" | awk '!seen[$0]++') || exit
	if has_option --url; then
		url=$(config_normalise mcp.server.url "${OPTIONS[--url]}")
		mcp_read_key key "$1"
	else
		mcp_read_command words "${@:2}"
	fi
	mcp_ask "${tools//$'\n'/, }" "$url" "$key" "${words[@]}"
	record=$(print_lines "${words[@]}" | jq -Rnc --arg tools "$tools" --argjson approve "${OPTIONS[--approve]-false}" --arg url "$url" --arg key "$key" \
		'{tools: ($tools / "\n"), $approve, command: [inputs], $url, $key} | with_entries(select(.value != "" and .value != []))')
	config_change "$BOX_CONFIG" set "mcp.$1" "$record"
	live_apply
	note "Box '$BOX' has the MCP server $1."
	if vm_running; then note 'An agent that is open in the box gets it when you start that again.'; fi
	if [[ -n $key ]] && ! key_is_set "$key"; then
		warn "there is no token '$key' yet" "save one: aibox key set $key" 'or, if the server needs none, add it again with: --key none'
	else
		mcp_try "$1" "$tools"
	fi
}

mcp_remove() {
	local names
	config_load
	config_list names mcp
	[[ " ${names[*]} " == *" $1 "* ]] || die "box '$BOX' has no MCP server '$1'" "see its servers: $(box_command mcp list)"
	config_change "$BOX_CONFIG" unset "mcp.$1"
	live_apply
	config_load
	[[ -z ${CONFIG[mcp.$1.approve]-} ]] || die "the server $1 is in the settings of all boxes" "remove it there: aibox config unset --global mcp.$1"
	note "Box '$BOX' no longer has the MCP server $1."
}
