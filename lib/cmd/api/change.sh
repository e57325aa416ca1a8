# "aibox api allow" and "aibox api remove".

use base/lines base/options settings/kinds settings/read runtime/running keys/store net/timed-rules api/profile api/rules
use box/apply-settings box/change-settings box/lifecycle box/provision

api_require() {
	local names guess
	api_profile_load "$1" && return 0
	if api_exists "$1"; then
		die "${PROFILE[fault]}" "name its address: aibox config set --global providers.$1 '{upstream: https://HOST, api: http}'"
	elif [[ $1 =~ $PROVIDER_NAME_FORM && -n ${CONFIG[providers.$1.api]-} ]]; then
		die "$1 is a model's provider, which needs no rule" "if it is another kind of API: aibox config set --global providers.$1.api http"
	fi
	mapfile -t names < <(api_print_names)
	guess=$(nearest "$1" "${names[@]}")
	die "there is no API '$1'${guess:+; did you mean "'$guess'"?}" "there are: ${names[*]}" \
		"to add one: aibox config set --global providers.NAME '{upstream: https://HOST, api: http}'"
}

# api_read_rules ARRAY RULE...: all are checked before any is used.
api_read_rules() {
	local lines
	[[ ${2^^} != @(GET|POST|PUT|PATCH|DELETE) ]] || usage_error "put each rule in quotes, as in '$2 ${3-/PATH}'"
	lines=$(config_helper normalise apis.api.allow "${@:2}" | awk '!seen[$0]++') || exit
	mapfile -t "$1" <<<"$lines"
}

api_require_sets() {
	local rule
	for rule in "${@:2}"; do
		api_profile_expand "$rule" >/dev/null && continue
		has_line "$(api_profile_print_sets)" "${rule%%:*}" ||
			die "$1 has no set '${rule%%:*}'" "it has: $(api_profile_print_sets | paste -sd ' ')" "or give a method and a path: 'GET /PATH'"
		die "'${rule#*:}' is no scope for the set ${rule%%:*} of $1" "${PROFILE[scope]:+a scope has the form ${PROFILE[scope]}, and some sets take none; }see: docs/apis.md"
	done
}

# api_drop NAME allow|approve lasting|timed RULE...: those of the rules that the box has in that way. Needs config_load.
api_drop() {
	local kind expiry rule found=()
	while IFS=$'\t' read -r _ kind expiry rule; do
		[[ $kind == "$2" && $3:$expiry == @(lasting:0|timed:[1-9]*) ]] || continue
		if has_line "$(print_lines "${@:4}")" "$rule"; then found+=("$rule"); fi
	done < <(api_rules | grep "^$1"$'\t' || true)
	((${#found[@]})) || return 0
	if [[ $3 == timed ]]; then
		timed_rules_set "$BOX_DATA/apis" "$2" '' "${found[@]/#/$1 }"
	else
		config_change "$BOX_CONFIG" remove "apis.$1.$2" "${found[@]}"
	fi
}

# api_change_and_apply COMMAND...: what it did save comes into force also when it fails.
api_change_and_apply() {
	local status
	attempt status "$@"
	live_apply
	((status == 0)) || exit "$status"
	config_load
	if box_is_ready && provision_is_due; then with_box_lock box_run_provisioner; fi
}

# api_save_allowed NAME SECONDS RULE...: a rule replaces itself, with or without approval.
api_save_allowed() {
	local kind=allow other=approve rules=("${@:3}")
	if has_option --approve; then kind=approve other=allow; fi
	api_drop "$1" "$other" timed "${rules[@]}"
	if [[ -n $2 ]]; then
		timed_rules_set "$BOX_DATA/apis" "$kind" "$((EPOCHSECONDS + $2 + 1))" "${rules[@]/#/$1 }"
		return
	fi
	api_drop "$1" "$kind" timed "${rules[@]}"
	config_change "$BOX_CONFIG" add "apis.$1.$kind" "${rules[@]}"
	api_drop "$1" "$other" lasting "${rules[@]}"
}

# api_tell_reach NAME RULE...: what the rules give away beyond the obvious.
api_tell_reach() {
	local rule calls free
	calls=$(for rule in "${@:2}"; do api_profile_expand "$rule"; done)
	if has_line "$calls" 'graphql query'; then
		warn "a GraphQL query can read all that the token can: only the token's own scope limits it"
	fi
	if has_line "$calls" 'graphql mutation'; then
		warn 'a GraphQL mutation can change all that the token can, a repository too, past the git gate'
	fi
	free=$(api_print_broker_rules "$(api_rules | grep "^$1"$'\t' || true)" | awk '$3 == "allow" && $1 != "GET" && $2 != "query" { print $1, $2 }')
	if has_option --approve && [[ -n $free ]]; then note 'These writes still go out with no question:' "$free"; fi
}

api_tell_obstacles() {
	key_is_set "${PROFILE[key]}" || warn "there is no token for $1 yet" "save one: aibox key set ${PROFILE[key]}"
	[[ ${CONFIG[network]} != none ]] ||
		warn "the rules have no effect while 'network' is 'none'" "change that: $(box_command config set network allowlist)"
}

# api_refuse_lasting NAME RULE...: a time limit would promise an end that does not come. A rule with approval may be
# relaxed for a time.
api_refuse_lasting() {
	local rule rules
	rules=$(api_rules)
	for rule in "${@:2}"; do
		if has_line "$rules" "$1"$'\tallow\t0\t'"$rule" || { has_option --approve && has_line "$rules" "$1"$'\tapprove\t0\t'"$rule"; }; then
			die "box '$BOX' has '$rule' already, with no time limit" "remove that first: $(box_command api remove "$1" "$(quoted "$rule")")"
		fi
	done
}

api_allow() {
	local rules seconds='' until='' is_first=true
	box_gets brokered-apis || die "box '$BOX' is a throw-away box, which gets no API"
	provision_refuse_locked 'it cannot be given an API'
	config_load
	api_require "$1"
	api_read_rules rules "${@:2}"
	api_require_sets "$1" "${rules[@]}"
	if has_option --for; then
		api_refuse_lasting "$1" "${rules[@]}"
		seconds=$(config_normalise duration "${OPTIONS[--for]}")
		printf -v until ' until %(%F %T)T' "$((EPOCHSECONDS + seconds + 1))"
	fi
	[[ $'\n'$(api_rules) != *$'\n'"$1"$'\t'* ]] || is_first=false
	api_change_and_apply api_save_allowed "$1" "$seconds" "${rules[@]}"
	note "Box '$BOX' may call $1 with your token$until${OPTIONS[--approve]:+, and each write waits for your approval}:" "${rules[@]}"
	api_tell_reach "$1" "${rules[@]}"
	api_tell_obstacles "$1"
	if $is_first && vm_running; then note 'An agent or a shell that is open in the box gets it when you start that again.'; fi
}

api_save_removed() {
	local kind
	for kind in allow approve; do api_drop "$1" "$kind" timed "${@:2}"; done
	for kind in allow approve; do api_drop "$1" "$kind" lasting "${@:2}"; done
	config_load
	[[ ${CONFIG[apis.$1.allow.#]-}:${CONFIG[apis.$1.approve.#]-} != 0:0 ]] || config_change "$BOX_CONFIG" unset "apis.$1"
}

api_remove() {
	local rule rules held
	config_load
	held=$(api_rules | NAME=$1 awk -F '\t' '$1 == ENVIRON["NAME"] && !seen[$4]++ { print $4 }')
	[[ -n $held ]] || die "box '$BOX' has no rule for '$1'" "see its rules: $(box_command api list)"
	if (($# > 1)); then api_read_rules rules "${@:2}"; else mapfile -t rules <<<"$held"; fi
	for rule in "${rules[@]}"; do
		has_line "$held" "$rule" || die "box '$BOX' has no rule '$rule' for $1, so nothing was removed" "see its rules: $(box_command api list)"
	done
	api_change_and_apply api_save_removed "$1" "${rules[@]}"
	note "Removed from $1:" "${rules[@]}"
}
