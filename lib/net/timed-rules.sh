# Rules with a time limit. They stay out of the user's config file, in FOLDER/timed-rules, where
# FOLDER is BOX_DATA or, for all boxes, DATA_DIR. After the header, each line is "KIND RULE EXPIRY".
# Those of brokered APIs are in BOX_DATA/apis, where RULE starts with the API's name.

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
			[[ $kind =~ ^(allow|private|approve)$ && $expiry =~ ^[1-9][0-9]{0,17}$ ]] || continue
			((expiry <= EPOCHSECONDS)) || printf '%s\t%s\t%s%s\n' "$kind" "$rule" "$expiry" "${2:+$'\t'$2}"
		done
		[[ -z $kind ]] || warn "ignoring the end of $1/timed-rules, which is cut short"
	} <"$1/timed-rules"
}

timed_rules_replaced() {
	local rule kind expiry
	local -A replaced=()
	printf '%s\n' "$TIMED_RULES_HEADER"
	for rule in "${@:4}"; do replaced[$rule]=1; done
	while IFS=$'\t' read -r kind rule expiry; do
		[[ $kind == "$2" && -n ${replaced[$rule]-} ]] || printf '%s\t%s\t%s\n' "$kind" "$rule" "$expiry"
	done < <(timed_rules "$1")
	[[ -n $3 ]] || return 0
	for rule in "${@:4}"; do printf '%s\t%s\t%s\n' "$2" "$rule" "$3"; done
}

# timed_rules_set FOLDER KIND EXPIRY RULE...: with an empty expiry, removes the rules.
timed_rules_set() {
	(($# > 3)) || return 0
	lock timed-rules "the rules with a time limit"
	write_file "$1/timed-rules" timed_rules_replaced "$@"
	unlock timed-rules
}
