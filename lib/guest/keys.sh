# shellcheck shell=bash
# What a guest is told about who pays: the providers that have a key, and the subscription's token.

use keys

keys_guest_settings() {
	local providers provider
	config_list providers providers
	for provider in "${providers[@]}"; do
		if key_is_set "$provider"; then printf '%s\n' "$provider"; fi
	done >"$1/brokered"
	# The broker refuses more kinds of tool unless the network is open, so a harness has to leave those out.
	printf '%s\n' "${CONFIG[network]}" >"$1/network"
	if subscription_pays; then login_token claude >"$1/claude-token"; fi
}
