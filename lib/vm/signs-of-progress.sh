# Telling a slow guest from a stuck one. A hostile guest can show progress for ever, so each wait also has a limit.

# Prints something else whenever the guest has written to a disk, used its share, or said more on its console. While
# systemd waits for a unit it counts the seconds there, which is progress only if that wait has an end.
signs_of_progress() {
	local pid daemon='' console
	stat -c '%s %y' -- "$BOX_DATA"/{layers/,}*.qcow2 2>/dev/null || true
	if process_id pid virtiofsd; then
		{ read -r daemon _ <"/proc/$pid/task/$pid/children"; } 2>/dev/null || true
		grep -s wchar "/proc/$daemon/io" || true
	fi
	console=$(tail -c 200 -- "$BOX_LOGS/console.log" 2>/dev/null | tr -d '\0') || true
	[[ $console == *'/ no limit)'* ]] || printf '%s\n' "$console"
}
