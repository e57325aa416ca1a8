# Tells the guest which of the host's model servers it may reach, so that opencode can list their models.

use settings/read

models_guest_settings() {
	local rules server port
	config_list rules allow
	while read -r server port; do
		if [[ " ${rules[*]} " == *" 127.0.0.1:$port "* ]]; then printf '%s %s\n' "$server" "$port"; fi
	done <"$AIBOX_ROOT/services/guest/model-servers" >"$1/model-servers"
}
