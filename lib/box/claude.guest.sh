# The parts of the user's own Claude Code setup that a box is given. services/harness/claude/run takes them up.

use base/path-identity settings/harness settings/read share/mounts

CLAUDE_HOST_FOLDER=$HOME/.claude

claude_brings() {
	harness_is_wanted claude && [[ ${CONFIG[claude.$1]} == true ]]
}

claude_guest_mounts() {
	local part
	for part in skills agents commands; do
		if claude_brings "$part" && [[ -d $CLAUDE_HOST_FOLDER/$part ]]; then
			mounts_add "$CLAUDE_HOST_FOLDER/$part" "/home/agent/.claude/$part" false
		fi
	done
}

# claude_may_copy FILE. Dotfiles are often links into a repository. If a box can write there, it can
# put a link to any of the user's files in this one's place.
claude_may_copy() {
	local folder
	[[ -f $1 && -r $1 ]] || return 1
	[[ -L $1 || -L $CLAUDE_HOST_FOLDER ]] || return 0
	use share/safety && vet_load_other_boxes '' || return 1
	for folder in "${OTHER_FOLDERS[@]}"; do
		folder_steers "$folder" "$1" || continue
		warn "$1 is not copied into the box: it leads into $folder, which a box can write"
		return 1
	done
}

# Only settings that start no program and hold no secret, and only in the shape that they should have.
claude_harmless_settings() {
	local file=$CLAUDE_HOST_FOLDER/settings.json
	claude_may_copy "$file" && [[ -s $file ]] || return 0
	jq -cs '.[0] | objects | {
			model: (.model | strings // null), theme: (.theme | strings // null),
			outputStyle: (.outputStyle | strings // null),
			includeCoAuthoredBy: ([.includeCoAuthoredBy | booleans][0]),
			alwaysThinkingEnabled: ([.alwaysThinkingEnabled | booleans][0]),
			attribution: (.attribution | objects // null | if . then map_values(strings, booleans) else . end)
		} | with_entries(select(.value != null))' "$file" 2>/dev/null ||
		warn "$file is not valid JSON, so none of its settings reach the box"
}

claude_guest_settings() {
	if claude_brings claude-md && claude_may_copy "$CLAUDE_HOST_FOLDER/CLAUDE.md"; then
		printf '%s\n' "$(<"$CLAUDE_HOST_FOLDER/CLAUDE.md")" >"$1/claude-md"
	fi
	if claude_brings settings; then claude_harmless_settings >"$1/claude-settings.json"; fi
}
