# What a guest is told about who pays: the providers that have a key, and the subscription's token.

use keys/store

keys_guest_settings() {
	local providers provider
	model_providers providers
	for provider in "${providers[@]}"; do
		if key_is_set "$provider"; then printf '%s\n' "$provider"; fi
	done >"$1/brokered"
	if subscription_pays; then login_token claude >"$1/claude-token"; fi
}
