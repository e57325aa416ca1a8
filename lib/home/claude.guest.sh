# The parts of the user's own Claude Code setup that a box is given. services/harness/claude/run takes them up.

use settings/harness settings/read share/mounts home/bring home/instructions home/left-behind home/mcp

CLAUDE_HOST_FOLDER=$HOME/.claude
CLAUDE_MOUNTED_PARTS=(skills agents commands rules)

claude_brings() {
	harness_is_wanted claude && [[ ${CONFIG[claude.$1]} == true ]]
}

claude_guest_mounts() {
	local part
	for part in "${CLAUDE_MOUNTED_PARTS[@]}"; do
		if claude_brings "$part" && [[ -d $CLAUDE_HOST_FOLDER/$part ]]; then
			mounts_add "$CLAUDE_HOST_FOLDER/$part" "$GUEST_HOME/.claude/$part" false
		fi
	done
}

# claude_bring_settings SETTINGS_FOLDER: only settings that start no program and hold no secret, and only in the shape
# that they should have.
claude_bring_settings() {
	local file=$CLAUDE_HOST_FOLDER/settings.json text lines
	bring_text text "$1" "$file"
	[[ -n $text ]] || return 0
	if ! text=$(jq -rcs '.[0] | objects | ({
			model: (.model | strings // null), theme: (.theme | strings // null),
			outputStyle: (.outputStyle | strings // null),
			includeCoAuthoredBy: ([.includeCoAuthoredBy | booleans][0]),
			alwaysThinkingEnabled: ([.alwaysThinkingEnabled | booleans][0]),
			attribution: (.attribution | objects // null | if . then map_values(strings, booleans) else . end)
		} | with_entries(select(.value != null))) as $harmless
		| $harmless, [.permissions | objects | .deny | arrays[] | strings],
			(keys - ($harmless | keys) - ["$schema", "permissions"] + [.permissions | objects | keys[] | select(. != "deny") | "permissions.\(.)"]
				| join(", "))' <<<"$text" 2>/dev/null); then
		leave_behind "$1" "$file" 'it is not valid JSON'
		return 0
	fi
	mapfile -t lines <<<"$text"
	printf '%s\n' "${lines[0]}" >"$1/claude-settings.json"
	[[ ${lines[1]:-[]} == '[]' ]] || printf '%s\n' "${lines[1]}" >"$1/claude-deny.json"
	[[ -z ${lines[2]-} ]] || leave_behind "$1" "$file" "its ${lines[2]}"
	if [[ -d $CLAUDE_HOST_FOLDER/output-styles ]]; then bring "$1" "$CLAUDE_HOST_FOLDER/output-styles" "$GUEST_HOME/.claude/output-styles"; fi
}

claude_guest_settings() {
	local part text
	mounts_load_running
	for part in "${CLAUDE_MOUNTED_PARTS[@]}"; do
		if claude_brings "$part" && is_mounted_in_guest "$GUEST_HOME/.claude/$part"; then
			bring_link_targets "$1" "$CLAUDE_HOST_FOLDER/$part" "$GUEST_HOME/.claude/$part"
		fi
	done
	if claude_brings claude-md; then bring_text text "$1" "$CLAUDE_HOST_FOLDER/CLAUDE.md"; fi
	if [[ -n ${text-} ]]; then
		printf '%s\n' "$text" >"$1/claude-md"
		bring_imports "$1" "$CLAUDE_HOST_FOLDER/CLAUDE.md" "$GUEST_HOME/.claude/CLAUDE.md"
	fi
	if claude_brings settings; then claude_bring_settings "$1"; fi
	if harness_is_wanted claude; then mcp_bring "$1"; fi
}
