# Who pays for a task, found out before it starts.

use settings/harness keys/payer keys/store

# task_model_is_local MODEL
task_model_is_local() {
	local server
	while read -r server _; do
		if [[ $1 == "$server"/?* ]]; then return 0; fi
	done <"$AIBOX_ROOT/services/guest/model-servers"
	return 1
}

# task_check_payer HARNESS MODEL TOKEN_LIMIT: sets PAYER.
# A login that was made inside the project's box stays on its state disk, which a task does not get.
task_check_payer() {
	local harness=$1 provider payer name names fixes
	provider=$(harness_provider "$harness")
	if [[ $harness == opencode ]] && ! key_is_set "$provider"; then
		model_providers names
		for name in $(key_names); do
			if [[ " ${names[*]} " == *" $name "* ]]; then provider=$name && break; fi
		done
	fi
	fixes=("set a key: aibox key set $provider")
	payer_of payer "$provider" "$harness"
	if task_model_is_local "$2"; then
		payer_choose_local
	elif [[ $payer == guest ]]; then
		if [[ $harness == claude ]]; then fixes+=('or use your subscription: aibox login claude'); fi
		die "$harness has no credential for a task, which cannot use a login made inside a box" "${fixes[@]}"
	else
		payer_choose "$provider" "$harness"
	fi
	if [[ -z $3 || $PAYER == key ]]; then return 0; fi
	if [[ $PAYER == subscription ]]; then fixes+=('and let it pay: aibox login claude --use key'); fi
	die '--max-tokens needs an API key to pay, since the host counts no other tokens' 'use --max-turns or --timeout instead' "or ${fixes[0]}" "${fixes[@]:1}"
}
