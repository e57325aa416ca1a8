# Git settings that send the guest's git to the gate, by rewriting the remotes' usual URLs. They are only a convenience:
# the gate decides what is allowed.

use base/parts settings/read git/rules

# print_rewrite insteadOf|pushInsteadOf FROM TO: the URLs need no escaping, since the config allows no quote or
# backslash in a remote.
print_rewrite() {
	printf '[url "%s"]\n\t%s = "%s"\n' "$3" "$1" "$2"
}

# gate_proxy_allows URL_PREFIX: whether the proxy lets the guest reach that host. The proxy resolves only names that a
# rule allows, so a check that times out in DNS counts as allowed.
gate_proxy_allows() {
	local answer port=443
	if [[ $1 == http://* ]]; then port=80; fi
	if [[ $1 =~ :([0-9]+)/$ ]]; then port=${BASH_REMATCH[1]}; fi
	answer=$(timeout 1 "$AIBOX_BIN/aibox-proxy" check "$BOX_RUN/proxy/policy" "$REMOTE_HOST:$port" 2>/dev/null) || (($? == 124)) || return 1
	[[ -z $answer || $answer == allowed$'\n'* ]]
}

# print_prefix_rewrites PREFIX: a host's other repositories go to the gate too, which says how to allow them,
# unless the proxy would let the guest read them.
print_prefix_rewrites() {
	local gate=git://127.0.0.1:$GATE_GUEST_PORT path=${REMOTE_NAME#*/} next
	[[ -f $BOX_RUN/proxy/policy ]] || part_call door proxy configure
	if [[ $1 != http*://* ]] || ! gate_proxy_allows "$1"; then
		print_rewrite insteadOf "$1" "$gate/$REMOTE_HOST/"
		return
	fi
	print_rewrite pushInsteadOf "$1" "$gate/$REMOTE_HOST/"
	for next in '' .git; do print_rewrite insteadOf "$1$path$next" "$gate/$REMOTE_NAME$next"; done
	# Git rewrites by the longest matching start of a URL, so the rule for "app" would also catch "app-docs" and
	# "app.github.io". Each longer start is therefore mapped to itself. ".gith" is there since ".git" itself goes to the
	# gate.
	for next in {a..z} {A..Z} {0..9} - _ . .gith; do print_rewrite insteadOf "$1$path$next" "$1$path$next"; done
}

gate_guest_gitconfig() {
	local rule rules prefix usual
	gate_rules rules
	for rule in "${rules[@]}"; do
		gate_parse_remote "${CONFIG[$rule.remote]}" || continue
		usual=("https://$REMOTE_HOST/" "git@$REMOTE_HOST:" "ssh://git@$REMOTE_HOST/")
		[[ " ${usual[*]} " == *" $REMOTE_PREFIX "* ]] || usual+=("$REMOTE_PREFIX")
		for prefix in "${usual[@]}"; do print_prefix_rewrites "$prefix"; done
	done
}

gate_guest_note() {
	local GATE_RULE rules
	gate_rules rules
	echo
	if ((${#rules[@]} == 0)); then
		echo "You have none of the user's logins, so commit your work and leave pushing to them."
		return
	fi
	echo "You have none of the user's logins, but plain git reaches these remotes by their usual URLs. Tags and deletions"
	echo 'are refused, and so are force pushes and changes to CI definitions unless they are named here.'
	echo
	for GATE_RULE in "${rules[@]}"; do
		if gate_parse_remote "${CONFIG[$GATE_RULE.remote]}"; then
			printf -- "- \`%s\`: you may %s.\n" "$REMOTE_PUBLIC" "$(gate_describe_rule)"
		fi
	done
}
