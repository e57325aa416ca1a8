# The tokens that a box has spent. Its broker keeps the ledger; docs/keys.md gives the formats.

use settings/read keys/store

declare -gA USAGE_CAPS=()
USAGE_TASK_FORM='^[A-Za-z0-9][A-Za-z0-9._-]{0,94}$'

# usage_charge_to PROJECT_BOX SPENDER [TOKENS [SINCE]]: before the current box starts, makes it a fork that spends from
# that box's daily caps, and at most TOKENS in all since that time. SPENDER is its ID, or GROUP.ID for attempts that
# share those tokens. After a project's cap changes, live_apply on the fork's box carries it over.
usage_charge_to() {
	[[ $1 =~ $BOX_NAME_FORM && $2 =~ $USAGE_TASK_FORM ]] || die "cannot count task '$2' against box '$1': bad name"
	[[ ${3-} =~ ^[0-9]{0,16}$ ]] || die "'$3' is not a number of tokens"
	write_file "$BOX_DATA/account" printf 'aibox-account 1 %s %s %s %s\n' "$1" "$2" "${4:-$EPOCHSECONDS}" "${3-}"
}

# Sets USAGE_BOX (whose ledger and caps apply), USAGE_LEDGER, USAGE_TASK ("-" for a box's own
# spending), USAGE_TASK_START and USAGE_TASK_TOKENS.
# shellcheck disable=SC2034 # Read by the callers.
usage_ledger_find() {
	local kind version
	USAGE_BOX=$BOX USAGE_TASK=- USAGE_TASK_START='' USAGE_TASK_TOKENS=''
	if [[ -e $BOX_DATA/account ]]; then
		read -r kind version USAGE_BOX USAGE_TASK USAGE_TASK_START USAGE_TASK_TOKENS <"$BOX_DATA/account" || kind=
		[[ "$kind $version" == 'aibox-account 1' && $USAGE_BOX =~ $BOX_NAME_FORM && $USAGE_TASK =~ $USAGE_TASK_FORM &&
			$USAGE_TASK_START:$USAGE_TASK_TOKENS =~ ^[0-9]+:[0-9]*$ ]] ||
			die "$BOX_DATA/account is damaged, so this task's tokens cannot be counted" "start the task again"
	fi
	USAGE_LEDGER=$DATA_DIR/boxes/$USAGE_BOX/usage
}

# The same, and USAGE_CAPS by provider. Needs config_load.
usage_account_load() {
	local providers provider
	usage_ledger_find
	if [[ $USAGE_BOX != "$BOX" ]]; then
		local -A CONFIG=()
		config_load "$GLOBAL_CONFIG" "$CONFIG_DIR/boxes/$USAGE_BOX.yaml"
	fi
	model_providers providers
	USAGE_CAPS=()
	for provider in "${providers[@]}"; do USAGE_CAPS[$provider]=${CONFIG["providers.$provider.daily-tokens"]-}; done
}

# Today, for each provider with a key: [{"provider","tokens","held","cap","hours":[24 counts]}]. Needs config_load.
usage_json() {
	local providers provider asked=()
	usage_account_load
	model_providers providers
	for provider in "${providers[@]}"; do
		if key_is_set "$provider"; then asked+=("$provider=${USAGE_CAPS[$provider]-}"); fi
	done
	if ((${#asked[@]})); then helper broker today "$USAGE_LEDGER" "${asked[@]}"; else printf '[]\n'; fi
}

# usage_between SINCE UNTIL [TASK]: prints the tokens of the requests that began in that span of epoch
# seconds (UNTIL 0 is now): the current box's own, or those of one of its tasks.
usage_between() {
	usage_ledger_find
	helper broker between "$USAGE_LEDGER" "$1" "$2" "${3:-$USAGE_TASK}"
}

# usage_number VARIABLE NUMBER: with commas between thousands.
usage_number() {
	local usage_digits=$2
	while [[ $usage_digits =~ ^([0-9]+)([0-9]{3}.*) ]]; do usage_digits=${BASH_REMATCH[1]},${BASH_REMATCH[2]}; done
	printf -v "$1" '%s' "$usage_digits"
}

# Prints "PROVIDER TOKENS CAP" for each of usage_json's entries; CAP may be empty.
usage_rows() {
	local rest
	rest=$(usage_json)
	while [[ $rest =~ \"provider\":\"([^\"]+)\",\"tokens\":([0-9]+),\"held\":[0-9]+,\"cap\":([0-9]*)(.*) ]]; do
		printf '%s %s %s\n' "${BASH_REMATCH[@]:1:3}"
		rest=${BASH_REMATCH[4]}
	done
}

# usage_describe VARIABLE TOKENS CAP
usage_describe() {
	local usage_spent usage_cap usage_end=''
	usage_number usage_spent "$2"
	usage_number usage_cap "$3"
	if [[ -n $3 ]] && (($2 >= $3)); then usage_end=': the cap is reached'; fi
	printf -v "$1" '%s' "$usage_spent${3:+ of $usage_cap} tokens today$usage_end"
}
