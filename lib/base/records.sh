# Reading many JSON records of one kind, so that one that is damaged hides no other.

# The jq definitions. A record is readable if it is one object of version 1 for which "is_whole" holds.
# shellcheck disable=SC2016 # For jq.
RECORDS_JQ='
	def stored: $stored / "\u001e" | [range(0; length - 1; 2) as $at | {file: .[$at], record: (.[$at + 1] | try fromjson catch null)}];
	def is_readable: .record | try (.version == 1 and is_whole) catch false;
	def readable: stored | map(select(is_readable).record);
	def unreadable: stored[] | select(is_readable | not).file;'

# shellcheck disable=SC2016,SC2034 # For jq, in the libraries whose records hold paths.
RECORDS_MOVE_JQ='def moved_path($old; $new): if . + "/" | startswith($old + "/") then $new + ltrimstr($old) else . end;'

# records_print FILE...: each name and content, ended by a control character that JSON cannot hold. Another command
# may remove a record at any moment, so one that has gone is left out.
records_print() {
	local file text
	for file; do
		text=
		{ IFS= read -rd '' text <"$file"; } 2>/dev/null || [[ -e $file ]] || continue
		printf '%s\036' "${file//$'\036'/?}" "${text//$'\036'/$'\001'}"
	done
}

# records_jq JQ_COMMAND FILES_ARRAY IS_WHOLE FILTER [JQ ARGUMENT...]: the filter can use "readable", an array of
# records, and "unreadable", which gives file names.
records_jq() {
	local -n records_files=$2
	"$1" "def is_whole: $3; $RECORDS_JQ $4" -rn --rawfile stored <(records_print "${records_files[@]}") "${@:5}"
}

# record_fault FILE: why it cannot be read, as a sentence for the user.
record_fault() {
	if [[ ! -e $1 ]]; then
		echo "$1 is missing"
	elif record_is_newer "$1"; then
		echo "$1 was written by a newer aibox"
	else
		echo "$1 is damaged"
	fi
}

record_is_newer() {
	[[ $(jq '.version | numbers > 1' "$1" 2>/dev/null) == true ]]
}
