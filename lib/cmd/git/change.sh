# `aibox git allow` and `remove`.

use base/options settings/read git/remote git/rules box/apply-settings box/change-settings

# git_read_remote VARIABLE TEXT
git_read_remote() {
	local git_remote
	git_remote=$(config_normalise git.0.remote "$2")
	gate_parse_remote "$git_remote" ||
		usage_error "'$2' is not an HTTPS or SSH remote, such as github.com/ada/app or git@github.com:ada/app.git"
	printf -v "$1" '%s' "$git_remote"
}

git_describe_new_rule() {
	local pattern given patterns='' option
	option_values given --push
	for pattern in "${given[@]}"; do
		pattern=$(config_normalise git.0.push "${pattern#refs/heads/}")
		patterns+="${patterns:+, }'$pattern'"
	done
	printf "{remote: '%s'" "$1"
	if has_option --no-fetch; then printf ', fetch: false'; fi
	[[ -z $patterns ]] || printf ', push: [%s]' "$patterns"
	for option in approve force-push ci; do
		if has_option "--$option"; then printf ', %s: true' "${option%-push}"; fi
	done
	printf '}'
}

# Tries the remote with the user's login, so that a fault shows now and not when an agent is working alone.
git_try_remote() {
	local output=$BOX_DATA/gate/trial.$$ hints=()
	gate_prepare_login
	if ! gate_host_git "$output" --seconds 20 ls-remote -- "$REMOTE_URL" HEAD; then
		gate_explain_failure "$output" || true
		if [[ $REMOTE_URL == https://* ]]; then hints=("if you use SSH there, give that URL: git@$REMOTE_HOST:${REMOTE_NAME#*/}.git"); fi
		warn "the rule is saved, but $GATE_PROBLEM" ${GATE_DETAIL:+"$GATE_DETAIL"} "${hints[@]}"
	fi
	rm -f -- "$output"
}

# git_drop_rules NAME [KEPT_REMOTE]: under the settings' lock.
git_drop_rules() {
	local rule rules
	gate_rules rules
	for rule in "${rules[@]}"; do
		rule=${CONFIG[$rule.remote]}
		if [[ $rule != "${2-}" ]] && gate_parse_remote "$rule" && [[ $REMOTE_NAME == "$1" ]]; then
			config_change "$BOX_CONFIG" remove git "$rule"
		fi
	done
}

git_allow() {
	local remote name rule option
	for option in --approve --force-push --ci --no-fetch; do
		if has_option "$option" && ! has_option --push; then usage_error "$option needs --push PATTERN"; fi
	done
	git_read_remote remote "$1"
	name=$REMOTE_NAME
	rule=$(git_describe_new_rule "$remote")
	lock config 'the settings'
	config_load
	config_change "$BOX_CONFIG" add git "$rule"
	git_drop_rules "$name" "$remote"
	unlock config
	live_apply
	config_load
	gate_find_rule "$name"
	note "Box '$BOX' may $(gate_describe_rule) ($name)."
	if [[ ${CONFIG[network]} == none ]]; then
		warn "the rule has no effect while 'network' is 'none'" "change that: $(box_command config set network allowlist)"
	else
		git_try_remote
	fi
}

git_remove() {
	local remote name
	lock config 'the settings'
	config_load
	git_read_remote remote "$1"
	name=$REMOTE_NAME
	gate_find_rule "$name" || die "box '$BOX' has no rule for $name" "see its rules: $(box_command git list)"
	git_drop_rules "$name"
	unlock config
	gate_lock_mirror
	rm -rf -- "$GATE_MIRROR" "$GATE_MIRROR"={new,output}
	gate_unlock_mirror
	live_apply
	note "Box '$BOX' no longer reaches $name."
}
