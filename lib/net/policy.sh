# A box's network rules, gathered from its settings, its harnesses and the rules with a time limit.
# helpers/proxy/policy.h describes what the proxy is given. All need config_load.

use settings/harness-folders settings/kinds settings/read net/presets net/timed-rules

# One "KIND RULE EXPIRY SOURCE" line for each rule, with tabs between. KIND is allow or private.
policy_rules() {
	local rules harnesses harness project
	config_list rules allow
	((${#rules[@]} == 0)) || printf 'allow\t%s\t0\tconfig\n' "${rules[@]}"
	config_list rules allow-private
	((${#rules[@]} == 0)) || printf 'private\t%s\t0\tconfig\n' "${rules[@]}"
	config_list harnesses harnesses
	for harness in "${harnesses[@]}"; do
		if harness_has "$harness" hosts; then printf 'allow\tpreset:%s\t0\tharness\n' "$harness"; fi
	done
	if box_gets global-timed-rules; then timed_rules "$DATA_DIR" global; fi
	if kind_read_workspace _ project; then timed_rules "$DATA_DIR/boxes/$project" project; fi
	timed_rules "$BOX_DATA" box
}

# policy_expand KIND RULE EXPIRY: the proxy's lines for one rule.
policy_expand() {
	local kind=$1 hosts host
	if [[ $2 != preset:* ]]; then
		printf '%s\t%s\t%s\t-\n' "$@"
		return
	fi
	if preset_is_mirror "${2#preset:}"; then
		while read -r kind host; do printf '%s\t%s\t%s\t%s\n' "$kind" "$host" "$3" "$2"; done < <(preset_mirrors "${2#preset:}")
		return
	fi
	preset_hosts hosts "${2#preset:}"
	for host in "${hosts[@]}"; do printf '%s\t%s\t%s\t%s\n' "$kind" "$host" "$3" "$2"; done
}

policy_print() {
	local rules rule brokered host mode=${CONFIG[network]}
	use keys/store settings/company-proxy
	company_proxy_load
	rules=$(policy_rules) && brokered=$(keys_brokered_hosts) || return
	if [[ $mode == ask ]] && ! box_gets door-inbox; then mode=allowlist; fi
	printf 'aibox-policy 1\nnetwork\t%s\n' "$mode"
	[[ $BOX == default ]] || printf 'command\taibox -b %s\n' "$BOX"
	while IFS=$'\t' read -r -a rule; do
		((${#rule[@]} == 0)) || policy_expand "${rule[@]:0:3}"
	done <<<"$rules"
	for host in $brokered; do printf 'brokered\t%s\n' "$host"; done
	if [[ -n $COMPANY_PROXY ]]; then
		printf 'upstream\t%s\ndirect\t%s\n' "${COMPANY_PROXY//[[:cntrl:]]/}" "${COMPANY_NO_PROXY//[[:space:]]/,}"
	fi
	printf 'end\n'
}

# policy_brokered_under ARRAY BROKERED PATTERN...: those of the brokered HOST:PORT lines that the patterns cover. The proxy
# blocks them whatever the rules say, and with port 443 it blocks port 80 too.
policy_brokered_under() {
	local -n brokered_under=$1
	local place pattern host port
	brokered_under=()
	for place in $2; do
		for pattern in "${@:3}"; do
			host=$pattern port=443
			if [[ $pattern =~ ^(.*):([0-9]+)$ ]]; then host=${BASH_REMATCH[1]} port=${BASH_REMATCH[2]}; fi
			[[ $port == "${place##*:}" || $port:${place##*:} == 80:443 ]] || continue
			[[ ${place%:*} == "$host" || ($host == '*.'* && ${place%:*} == *"${host#'*'}") ]] || continue
			brokered_under+=("$place")
			break
		done
	done
}

# policy_has_preset NAME
policy_has_preset() {
	[[ $(policy_rules) == *$'\tpreset:'"$1"$'\t0\t'* ]]
}

# policy_suggestions FOLDER|none: "PRESET FILE" lines for the presets that it calls for and the box lacks.
policy_suggestions() {
	local preset file
	if [[ $1 == none ]]; then return 0; fi
	while IFS=$'\t' read -r preset file; do
		policy_has_preset "$preset" || printf '%s\t%s\n' "$preset" "$file"
	done < <(presets_for_folder "$1")
}
