# The key broker's door. helpers/broker/settings.h reads what is written here.

use settings/read inbox/items keys/broker-settings keys/store keys/token-usage api/profile api/rules

broker_door_forwards() {
	printf '3129 %s\n' "$BOX_RUN/doors/broker.sock"
}

# broker_print_api NAME RULES. A rule for a path never covers GraphQL, so its usual places count for every API.
broker_print_api() {
	local word scheme='' base=${PROFILE[base]} graphql=''
	[[ ${PROFILE[header]} != *:* ]] || scheme="${PROFILE[header]#*: } "
	[[ ${PROFILE[graphql]-} == none ]] || graphql="$base/graphql $base/api/graphql${PROFILE[graphql]:+ $base${PROFILE[graphql]}}${base:+ ${base%/*}/graphql}"
	for word in origin host base key headers keeps-slashes page-alias; do printf '%s\0' "api:$1.$word=${PROFILE[$word]-}"; done
	printf '%s\0' "api:$1.header=${PROFILE[header]%%:*}" "api:$1.scheme=$scheme" "api:$1.rules=$(api_print_broker_rules "$2")" \
		"api:$1.graphql=$graphql"
	broker_print_route "api:$1" "${PROFILE[upstream]}"
}

broker_print_api_name() {
	printf '%s ' "$1"
}

broker_print_settings() {
	local providers provider upstream apis
	usage_account_load
	model_providers providers
	for provider in "${providers[@]}"; do
		upstream=${CONFIG[providers.$provider.upstream]}
		printf '%s\0' "$provider.upstream=$upstream" "$provider.api=${CONFIG[providers.$provider.api]}" \
			"$provider.daily-tokens=${USAGE_CAPS[$provider]-}" "$provider.workspace=${CONFIG[providers.$provider.workspace]-}"
		broker_print_route "$provider" "$upstream"
	done
	apis=$(api_each broker_print_api_name)
	[[ -z $apis ]] || api_each broker_print_api
	printf '%s\0' "apis=$apis" "network=${CONFIG[network]}" "command=aibox -b $USAGE_BOX" "own-command=aibox -b $BOX" \
		"task=$USAGE_TASK" "task-tokens=$USAGE_TASK_TOKENS" "task-start=$USAGE_TASK_START"
	broker_print_ending
}

broker_door_configure() {
	local status
	attempt status write_file "$BOX_RUN/broker/settings" broker_print_settings
	((status == 0)) && return 0
	# The old rules may allow what the new ones do not, so no API stays.
	[[ ! -f $BOX_RUN/broker/settings ]] || sed -zi '/^apis=/d' -- "$BOX_RUN/broker/settings"
	return "$status"
}

broker_door_serve() {
	[[ -f $BOX_RUN/broker/settings ]] || broker_door_configure
	usage_account_load
	inbox_prepare api
	mkdir -p -- "$USAGE_LEDGER" "$BOX_RUN/doors" "$BOX_LOGS/api"
	exec "$AIBOX_BIN/aibox-broker" serve "$BOX_RUN/doors/broker.sock" "$BOX_RUN/broker/settings" "$USAGE_LEDGER" \
		"$BOX_LOGS/api" "$BOX_RUN/inbox/api" "$KEYS_DIR" "$AIBOX_ROOT/services/host/key-command" "$BOX"
}
