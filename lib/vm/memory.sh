# Whether a guest has run out of memory since it started. It says so on its console, so the names are its own claim.
# BOX_RUN/memory.marks has "TIME COUNT" for each start of a run, since the console's lines have no time of day.

use settings/read

# The programs that were ended, one a line.
memory_print_kills() {
	{ grep -asoE 'Out of memory: Killed process [0-9]+ \([^)]{1,32}\)' "$BOX_LOGS/console.log" || true; } |
		sed 's/^[^(]*(//; s/)$//; s/[^ -~]/?/g'
}

memory_mark() {
	local count
	count=$(memory_print_kills | wc -l)
	echo "$EPOCHSECONDS $count" >>"$BOX_RUN/memory.marks"
}

# Twice what the box has. Needs config_load.
memory_advice() {
	box_command config set memory "$(((CONFIG['memory'] * 2 + (1 << 30) - 1) >> 30))G"
}

# memory_since_json TIME: fails if the box has stopped since.
memory_since_json() {
	local earlier kills
	earlier=$(awk -v since="$1" '$1 <= since { count = $2 } END { if (count == "") exit 1; print count }' "$BOX_RUN/memory.marks" 2>/dev/null)
	kills=$(memory_print_kills | tail -n "+$((earlier + 1))" | tail -n 100)
	[[ -n $kills ]] || { echo '{"killed":[]}' && return; }
	jq -Rnc --arg fix "$(memory_advice)" '{killed: [inputs], $fix}' <<<"$kills"
}
