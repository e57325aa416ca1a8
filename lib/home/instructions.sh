# The user's instruction files and skills for each agent. services/harness/NAME/bring lists them, from the home:
#
#   instructions FILE   becomes a marked section of the agent's own file in the box
#   files PATH          is copied

use settings/harness settings/harness-folders settings/read share/mounts home/bring

# As far as Claude Code follows them.
IMPORT_DEPTH=5

# Prints each PATH of an "@PATH" outside code.
print_imports() {
	awk '/^ *(```|~~~)/ { fenced = !fenced; next }
		!fenced { gsub(/`[^`]*`/, ""); for (at = 1; at <= NF; at++) if ($at ~ /^@./) print substr($at, 2) }' | sort -u
}

# bring_imports SETTINGS_FOLDER HOST_FILE GUEST_FILE [DEPTH]: the files that a Markdown file imports, and theirs.
bring_imports() {
	local name host guest text
	bring_text text "$1" "$2"
	[[ $text == *@* && ${4:-0} -lt $IMPORT_DEPTH ]] || return 0
	while IFS= read -r name; do
		case $name in
		\~/*) host=$HOME/${name#*/} guest=$GUEST_HOME/${name#*/} ;;
		/*) host=$name guest=$name ;;
		*) host=${2%/*}/$name guest=${3%/*}/$name ;;
		esac
		[[ -f $host ]] || continue
		guest=$(realpath -sm -- "$guest")
		# The guest's instruction file is its own, and has the host's as a section.
		if [[ -e $1/files$guest || $guest == "$GUEST_HOME/.claude/CLAUDE.md" ]]; then continue; fi
		bring "$1" "$host" "$guest"
		if [[ -e $1/files$guest ]]; then bring_imports "$1" "$host" "$guest" $((${4:-0} + 1)); fi
	done < <(print_imports <<<"$text")
}

# bring_agent_setup SETTINGS_FOLDER
bring_agent_setup() {
	local name kind path text
	[[ ${CONFIG['agent-setup']} == true ]] || return 0
	for name in "${HARNESSES[@]}"; do
		harness_has "$name" bring || continue
		harness_is_wanted "$name" || continue
		while read -r kind path; do
			[[ $kind != '#'* && -e $HOME/$path && ! -e $1/files$GUEST_HOME/$path ]] || continue
			if [[ $kind == files ]]; then
				bring "$1" "$HOME/$path" "$GUEST_HOME/$path"
			else
				bring_text text "$1" "$HOME/$path"
				printf '%s' "$text" >"$1/$name-instructions"
			fi
		done <"${HARNESS_FOLDER[$name]}/bring"
	done
}
