# "aibox api list".

use base/options settings/read keys/store api/profile api/rules

# api_describe NAME RULES: one JSON object.
api_describe() {
	local kind expiry rule calls has_key=false
	api_profile_load "$1" || true
	if key_is_set "${PROFILE[key]}"; then has_key=true; fi
	while IFS=$'\t' read -r _ kind expiry rule; do
		calls=$(api_profile_expand "$rule" | paste -sd ,) || true
		printf '%s\t%s\t%s\t%s\n' "$rule" "$kind" "$expiry" "$calls"
	done < <(grep "^$1"$'\t' <<<"$2" || true) | jq -Rn --arg name "$1" --arg upstream "${PROFILE[upstream]-}" --arg fault "${PROFILE[fault]}" \
		--arg key "${PROFILE[key]}" --argjson has_key "$has_key" --arg sets "$(api_profile_print_sets)" '{
			$name, upstream: (if $fault == "" then $upstream else null end), fault: (if $fault == "" then null else $fault end),
			$key, $has_key, sets: ($sets / "\n"),
			rules: [inputs / "\t" | {rule: .[0], approve: (.[1] == "approve"), expires: (.[2] | tonumber | if . == 0 then null else . end), calls: (.[3] / ",")}]}'
}

api_list() {
	local rules name described
	config_load
	rules=$(api_rules)
	described=$(for name in $({ api_print_names && cut -f 1 <<<"$rules"; } | sort -u); do api_describe "$name" "$rules"; done)
	if has_option --json; then
		jq -s . <<<"$described"
		return
	fi
	if [[ -z $rules ]]; then
		printf "Box '%s' has no rule, so it gets no token.\n" "$BOX"
	else
		jq -rs '["API", "RULE", "WRITES", "UNTIL"], (.[] | . as $api | .rules[] | [$api.name, .rule, if .approve then "after approval" else "at once" end,
			if $api.fault or .calls == [] then "never in force: \($api.fault // "no such set or scope")" else .expires | if . then strflocaltime("%F %T") else "-" end end])
			| join("\t")' <<<"$described" | table
	fi
	echo
	jq -rs '["API", "TOKEN", "ADDRESS", "SETS"], (.[] | [.name, if .has_key then "saved" else "not set" end, .upstream // "-", (.sets | join(" "))])
		| join("\t")' <<<"$described" | table
}
