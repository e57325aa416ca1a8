# Making JSON from shell words. jq_rows is the usual way. The other two need no jq. They are for what must be quick, such as
# "aibox status", since jq 1.6 takes 30 ms to start, and for setup and doctor, which work before jq is installed.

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

# jq_rows 'NAME...' FILTER VALUE...: the filter gets an array of objects with those members. Empty text is null.
jq_rows() {
	local values=("${@:3}")
	# Each value gets a first character, so that jq takes none for an option.
	jq -nc --arg names "$1" '($names / " ") as $names | ($names | length) as $width | $ARGS.positional
		| map(.[1:] | if . == "" then null else . end)
		| [range(0; length; $width) as $at | [$names, .[$at:$at + $width]] | transpose | map({key: .[0], value: .[1]}) | from_entries]
		| '"$2" --args "${values[@]/#/=}"
}
