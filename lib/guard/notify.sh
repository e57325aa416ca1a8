# Desktop notifications, for the findings that run unseen. Each is told once in a boot.

use notify/desktop guard/scan

NOTIFY_GAP_SECONDS=2
NOTIFY_FINDING_LIMIT=200

# A watched file whose content is that of an accepted commit has only changed by a switch of branch, which is worth no
# notification.
guard_finding_is_from_accepted_commit() {
	if [[ ${FINDING[path]} == */.git/* || ${FINDING[after_mode]} != 100??? ]]; then return 1; fi
	[[ ${FINDING[after_object]} =~ ^[0-9a-f]{64}$ ]] || return 1
	use guard/commits
	review_file_was_accepted "${FINDING[path]}" "${FINDING[after_object]}"
}

guard_notify_new() {
	local index id ids=() news=() record=$BOX_RUN/guard.notified
	local -A told=()
	guard_read live "$NOTIFY_FINDING_LIMIT" || return 0
	if [[ -f $record ]]; then while read -r id; do told[${id:-none}]=1; done <"$record"; fi
	for ((index = 0; index < GUARD_LOADED && index < GUARD_URGENT_COUNT; index++)); do
		guard_finding "$index"
		[[ ${FINDING[id]} =~ ^[0-9a-f]+$ ]] || continue
		ids+=("${FINDING[id]}")
		[[ -z ${told[${FINDING[id]}]-} ]] || continue
		if ((${#news[@]} > 0)) || ! guard_finding_is_from_accepted_commit; then
			news+=("${FINDING[change]} ${FINDING[shown]}")
		fi
	done
	if ((${#news[@]} > 0)); then
		local text=${news[0]}
		((${#news[@]} == 1)) || text+=", and $((${#news[@]} - 1)) more"
		log_event "guard: $text"
		desktop_notify critical "aibox: a risky change in box '$BOX'" "$text"$'\n'"Before you use git there: $(box_command review)" ||
			log_event 'guard: no desktop notification could be shown; that needs notify-send and a desktop session'
	fi
	printf '%s\n' "${ids[@]}" >"$record"
	((${#news[@]} == 0)) || pause "$NOTIFY_GAP_SECONDS"
}

# Reads the watcher's output, which has a line for each new report, and ends with it.
guard_notify_loop() {
	while read -r _; do
		while read -r -t 0 && read -r _; do :; done
		guard_notify_new || log_event 'guard: could not work out what to notify of'
	done
}
