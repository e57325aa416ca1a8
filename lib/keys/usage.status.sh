# Today's tokens, for each provider that has a key.

use keys/token-usage

usage_status_json() {
	local usage
	usage=$(usage_json)
	printf '"usage":%s' "$usage"
}

usage_status_text() {
	local rows provider tokens cap text
	rows=$(usage_rows)
	[[ -n $rows ]] || return 0
	while read -r provider tokens cap; do
		usage_describe text "$tokens" "$cap"
		printf 'Usage\t%s, %s\n' "$provider" "$text"
	done <<<"$rows"
}
