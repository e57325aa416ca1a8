# shellcheck shell=bash
# JSON text without jq, for commands whose speed matters: jq 1.6 takes 30 ms to start.

# json_string VARIABLE TEXT
json_string() {
	local json_text=${2//\\/\\\\} json_code
	json_text=${json_text//\"/\\\"}
	while [[ $json_text =~ [$'\001'-$'\037'$'\177'] ]]; do
		printf -v json_code '\\u%04x' "'${BASH_REMATCH[0]}"
		json_text=${json_text//"${BASH_REMATCH[0]}"/$json_code}
	done
	printf -v "$1" '"%s"' "$json_text"
}

# json_members NAME TEXT [NAME TEXT]...: prints "NAME":"TEXT" pairs with commas between. Empty text is null.
json_members() {
	local separator='' value
	while (($#)); do
		if [[ -n $2 ]]; then json_string value "$2"; else value=null; fi
		printf '%s"%s":%s' "$separator" "$1" "$value"
		separator=,
		shift 2
	done
}
