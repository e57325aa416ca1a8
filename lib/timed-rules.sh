# shellcheck shell=bash
# Rules with a time limit. They stay out of the user's config file, in FOLDER/timed-rules, where
# FOLDER is BOX_DATA or, for all boxes, DATA_DIR. After the header, each line is "KIND RULE EXPIRY".

TIMED_RULES_HEADER='aibox-timed-rules 1'

# timed_rules FOLDER [SUFFIX]: the lines that have not expired, each with SUFFIX as a fourth field.
timed_rules() {
	local header kind rule expiry
	[[ -f $1/timed-rules ]] || return 0
	{
		if ! read -r header || [[ $header != "$TIMED_RULES_HEADER" ]]; then
			warn "ignoring $1/timed-rules, which is damaged or from a newer aibox"
			return 0
		fi
		while IFS=$'\t' read -r kind rule expiry; do
			[[ $kind =~ ^(allow|private)$ && $expiry =~ ^[1-9][0-9]{0,17}$ ]] || continue
			((expiry <= EPOCHSECONDS)) || printf '%s\t%s\t%s%s\n' "$kind" "$rule" "$expiry" "${2:+$'\t'$2}"
		done
	} <"$1/timed-rules"
}

# timed_rule_exists FOLDER KIND RULE
timed_rule_exists() {
	[[ $'\n'$(timed_rules "$1") == *$'\n'"$2"$'\t'"$3"$'\t'* ]]
}

timed_rules_replaced() {
	local line
	printf '%s\n' "$TIMED_RULES_HEADER"
	while IFS= read -r line; do
		[[ $line == "$2"$'\t'"$3"$'\t'* ]] || printf '%s\n' "$line"
	done < <(timed_rules "$1")
	[[ -z ${4-} ]] || printf '%s\t%s\t%s\n' "${@:2}"
}

# timed_rule_set FOLDER KIND RULE [EXPIRY]: with no expiry, removes the rule.
timed_rule_set() {
	lock timed-rules "the rules with a time limit"
	write_file "$1/timed-rules" timed_rules_replaced "$@" || die "cannot write $1/timed-rules"
	unlock timed-rules
}
