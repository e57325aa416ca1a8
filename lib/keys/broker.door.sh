# The key broker's door. helpers/broker/settings.h reads what is written here.

use settings/company-proxy settings/read share/certificates keys/store keys/token-usage

broker_door_forwards() {
	printf '3129 %s\n' "$BOX_RUN/doors/broker.sock"
}

# OpenSSL reads a folder of hashed names one authority at a time, while parsing a whole bundle costs each new connection
# 100 ms. So the folder is used where there is one.
broker_print_trust() {
	local hashed=(/etc/ssl/certs/*.0) certificates
	if ((${#hashed[@]})); then
		printf 'ca-folder=/etc/ssl/certs\0'
		certificates=$(certificates_print_extra) || return
	else
		certificates=$(certificates_print_all) || return
	fi
	printf 'ca-certificates=%s\0' "$certificates"
}

broker_print_settings() {
	local providers provider upstream
	company_proxy_load
	usage_account_load
	config_list providers providers
	for provider in "${providers[@]}"; do
		upstream=${CONFIG[providers.$provider.upstream]}
		printf '%s\0' "$provider.upstream=$upstream" "$provider.api=${CONFIG[providers.$provider.api]}" \
			"$provider.daily-tokens=${USAGE_CAPS[$provider]-}" "$provider.workspace=${CONFIG[providers.$provider.workspace]-}"
		provider_is_loopback "$upstream" || printf '%s\0' "$provider.proxy=$COMPANY_PROXY"
	done
	printf '%s\0' "no-proxy=$COMPANY_NO_PROXY" "network=${CONFIG[network]}" "command=aibox -b $USAGE_BOX" \
		"task=$USAGE_TASK" "task-tokens=$USAGE_TASK_TOKENS" "task-start=$USAGE_TASK_START"
	broker_print_trust && printf 'version=1\0'
}

broker_door_configure() {
	write_file "$BOX_RUN/broker/settings" broker_print_settings
}

broker_door_serve() {
	[[ -f $BOX_RUN/broker/settings ]] || broker_door_configure
	usage_account_load
	mkdir -p -- "$USAGE_LEDGER" "$BOX_RUN/doors"
	exec "$AIBOX_BIN/aibox-broker" serve "$BOX_RUN/doors/broker.sock" "$BOX_RUN/broker/settings" "$USAGE_LEDGER" \
		"$KEYS_DIR" "$AIBOX_ROOT/services/host/key-command" "$BOX"
}
