# A box's rules for brokered APIs, from the setting "apis" and from those with a time limit. All need config_load.

use settings/kinds settings/read net/timed-rules api/profile

# One "NAME allow|approve EXPIRY RULE" line for each, sorted by name, with tabs between.
api_rules() {
	local name names kind rule rules expiry
	box_gets brokered-apis && ! box_is_locked && [[ ${CONFIG['apis.#']:-0} != 0 || -e $BOX_DATA/apis ]] || return 0
	config_list names apis
	{
		for name in "${names[@]}"; do
			for kind in allow approve; do
				config_list rules "apis.$name.$kind"
				for rule in "${rules[@]}"; do printf '%s\t%s\t0\t%s\n' "$name" "$kind" "$rule"; done
			done
		done
		while IFS=$'\t' read -r kind rule expiry; do
			printf '%s\t%s\t%s\t%s\n' "${rule%% *}" "$kind" "$expiry" "${rule#* }"
		done < <(timed_rules "$BOX_DATA/apis")
	} | sort -s -k 1,1
}

# api_each COMMAND...: runs it with the name and the rules of each API that the box has rules for, after api_profile_load.
# One that cannot be used is passed over, and "aibox api list" says why.
api_each() {
	local rules name
	rules=$(api_rules)
	[[ -n $rules ]] || return 0
	for name in $(cut -f 1 <<<"$rules" | uniq); do
		api_profile_load "$name" || continue
		"$@" "$name" "$(grep "^$name"$'\t' <<<"$rules")"
	done
}

# api_print_broker_rules RULES: as helpers/broker/api_rules.h describes them.
api_print_broker_rules() {
	local kind expiry rule call
	while IFS=$'\t' read -r _ kind expiry rule; do
		while read -r call; do
			[[ -z $call ]] || printf '%s %s %s %s\n' "$call" "$kind" "$expiry" "$rule"
		done < <(api_profile_expand "$rule")
	done <<<"$1"
}
