# shellcheck shell=bash
# For the scripts that start an agent. They run at each start, so they start few programs.

source "${BASH_SOURCE[0]%/*}/announce.sh"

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

# print_mcp_servers TEXT: prints it for each of the host's MCP servers, with NAME and COMMAND filled in.
print_mcp_servers() {
	local name entry
	[[ -f $SETTINGS/mcp-servers ]] || return 0
	while read -r name; do
		entry=${1//COMMAND//aibox/services/guest/mcp}
		printf '%s' "${entry//NAME/$name}"
	done <"$SETTINGS/mcp-servers"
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

# put_note FILE [HARNESS]: tells the agent where it is, after the user's own instructions for that harness.
put_note() {
	[[ -z ${2-} ]] || put_section "$1" "the host's instructions" "$SETTINGS/$2-instructions"
	put_section "$1" 'this box' "$SETTINGS/note.md"
}

# put_defaults FILE JSON: merges our values into a settings file, around the owner's. A value is ours
# to change or take back only while it is absent or still as we left it, which FILE.aibox records.
put_defaults() {
	local file=$1 record=$1.aibox before='{}' own='{}' merged
	[[ ! -s $record ]] || before=$(<"$record")
	[[ $before != "$2" || ! -s $file ]] || return 0
	[[ ! -s $file ]] || own=$(<"$file")
	if ! merged=$(jq -s --arg before "$before" --argjson now "$2" '
		def merge($before; $now): reduce ($before + $now | keys[]) as $key (.;
			[.[$key], $before[$key], $now[$key]] as [$own, $old, $new]
			| if $own == null or $own == $old then .[$key] = $new
			elif all($own, $old // {}, $new // {}; type == "object") then .[$key] |= merge($old // {}; $new // {})
			else . end
			| if .[$key] == null then del(.[$key]) else . end);
		if map(type) == ["object"] then .[0] else error end | merge(($before | fromjson? | objects) // {}; $now)' <<<"$own" 2>/dev/null); then
		printf 'aibox: %s is not a JSON object, so this box'\''s defaults were left out of it\n' "$file" >&2
		return 0
	fi
	put_text "$file" "$merged"
	put_text "$record" "$2"
}

# take_model ARGUMENT...: sets MODEL to the value of --model or -m, and ARGUMENTS to the rest.
take_model() {
	MODEL='' ARGUMENTS=()
	while (($#)) && [[ $1 != -- ]]; do
		if [[ $1 == --model=* ]]; then
			MODEL=${1#*=}
		elif [[ ($1 == --model || $1 == -m) && $# -ge 2 ]]; then
			MODEL=$2
			shift
		else
			ARGUMENTS+=("$1")
		fi
		shift
	done
	ARGUMENTS+=("$@")
}

# find_local_model ARGUMENT...: true for "--model SERVER/NAME", where services/guest/model-servers
# lists SERVER. Then LOCAL_URL is the server, MODEL is NAME, and ARGUMENTS are the rest.
# shellcheck disable=SC2034 # Read by the scripts.
find_local_model() {
	local server port
	take_model "$@"
	while read -r server port; do
		[[ $MODEL == "$server"/?* ]] || continue
		{ : <>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null ||
			fail "this box cannot reach $server; on the host: aibox -b $HOSTNAME net allow 127.0.0.1:$port"
		LOCAL_SERVER=$server LOCAL_URL=http://127.0.0.1:$port MODEL=${MODEL#*/}
		return 0
	done </aibox/services/guest/model-servers
	return 1
}
