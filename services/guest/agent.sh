# shellcheck shell=bash
# For the scripts that start an agent. They run at each start, so they start few programs.

SETTINGS=/aibox/settings
# shellcheck disable=SC2034 # Read by the scripts.
BROKER=http://127.0.0.1:3129 PLACEHOLDER=aibox-placeholder

fail() {
	printf 'aibox: %s\n' "$1" >&2
	exit "${2:-1}"
}

# is_brokered PROVIDER: whether the host holds a key for it.
is_brokered() {
	[[ -f $SETTINGS/brokered && $'\n'$(<"$SETTINGS/brokered")$'\n' == *$'\n'"$1"$'\n'* ]]
}

# put_text FILE TEXT: one rename, and only if the text differs. A link stays a link.
put_text() {
	local file=$1
	[[ ! -f $file || $(<"$file") != "$2" ]] || return 0
	[[ ! -L $file ]] || file=$(readlink -m -- "$file")
	[[ -d ${file%/*} ]] || mkdir -p -- "${file%/*}"
	(umask 077 && printf '%s\n' "$2" >"$file.$$")
	mv -fT -- "$file.$$" "$file"
}

# put_section FILE NAME SOURCE: keeps a marked copy of SOURCE in a Markdown file, and leaves the
# rest of the file to its owner. With no SOURCE, the section goes.
put_section() {
	local begin="<!-- aibox: $2. Replaced at each start: write outside these marks. -->" end="<!-- aibox: end of $2 -->"
	local text='' section='' before after=''
	[[ ! -f $1 ]] || text=$(<"$1")
	[[ ! -s $3 ]] || section=$begin$'\n'$(<"$3")$'\n'$end
	before=$text
	if [[ $text == *"$begin"*"$end"* ]]; then
		before=${text%%"$begin"*} after=${text##*"$end"}
	elif [[ -z $section ]]; then
		return 0
	fi
	while [[ $before == *$'\n' ]]; do before=${before%$'\n'}; done
	while [[ $after == $'\n'* ]]; do after=${after#$'\n'}; done
	text=$before
	[[ -z $section ]] || text+=${text:+$'\n\n'}$section
	[[ -z $after ]] || text+=${text:+$'\n\n'}$after
	if [[ -n $text ]]; then put_text "$1" "$text"; else rm -f -- "$1"; fi
}

# put_note FILE: tells the agent where it is.
put_note() {
	put_section "$1" 'this box' "$SETTINGS/note.md"
}
