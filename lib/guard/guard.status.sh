# The guard's part of `aibox status`.

use base/json runtime/running share/pins guard/scan

GUARD_STATUS_LIMIT=5
GUARD_IS_BLIND=false

# guard_status_load BOX_STATE: sets GUARD_STATE and loads the report that goes with it; GUARD_COUNT is empty if there is none.
guard_status_load() {
	local live=$BOX_DATA/guard/live/report report=scan status
	GUARD_COUNT='' GUARD_URGENT_COUNT='' GUARD_LOADED=0
	# The watcher's report is then of another folder than the guest's, or there is no watcher.
	if ((${#MOVED_PATHS[@]})) || { [[ $1 == broken ]] && vm_is_cut_off; }; then
		GUARD_STATE=down GUARD_IS_BLIND=true
		return
	fi
	if [[ $live -nt $BOX_DATA/guard/seen/scan ]]; then report=live; fi
	if process_alive guard; then
		GUARD_STATE=starting
		[[ $BOX_RUN/guard.pid -nt $live ]] || GUARD_STATE=live report=live
	elif process_alive qemu; then
		GUARD_STATE=down report=scan
		attempt status guard_scan 2>/dev/null
		((status == 0)) || return 0
	else
		GUARD_STATE=off
	fi
	guard_read "$report" "$GUARD_STATUS_LIMIT" || return 0
	if [[ $GUARD_STATE == live && $GUARD_SCAN_SECONDS != 0 ]]; then GUARD_STATE=scanning; fi
}

guard_status_json() {
	local index seconds=null separator=''
	guard_status_load "${1-}"
	if [[ $GUARD_STATE == scanning ]]; then seconds=$GUARD_SCAN_SECONDS; fi
	printf '"guard":{"state":"%s","scan_seconds":%s,"risky":%s,"urgent":%s,"findings":[' \
		"$GUARD_STATE" "$seconds" "${GUARD_COUNT:-null}" "${GUARD_URGENT_COUNT:-null}"
	for ((index = 0; index < GUARD_LOADED; index++)); do
		guard_finding "$index"
		printf '%s{' "$separator"
		json_members id "${FINDING[id]}" path "${FINDING[shown]}" kind "${FINDING[kind]}" change "${FINDING[change]}" by "${FINDING[by]}"
		if [[ ${FINDING[urgent]} == true ]]; then printf ',"urgent":true}'; else printf ',"urgent":false}'; fi
		separator=,
	done
	printf ']}'
}

guard_status_text() {
	local index how
	guard_status_load "${1-}"
	case $GUARD_STATE in
	live) how=watching ;;
	starting) how=starting ;;
	scanning) how="scanning every $GUARD_SCAN_SECONDS s, since inotify cannot watch every folder; see fs.inotify.max_user_watches" ;;
	down) how="not watching: $(box_command tunnel restart)" ;;
	off) how='as last checked' ;;
	esac
	if $GUARD_IS_BLIND; then how='see the problem above'; fi
	case $GUARD_COUNT in
	'') [[ $GUARD_STATE == off ]] || printf 'Guard\tnot checked (%s)\n' "$how" ;;
	0) printf 'Guard\tno risky changes (%s)\n' "$how" ;;
	*) printf 'Guard\t%s (%s); see: %s\n' "$(counted "$GUARD_COUNT" 'risky change')" "$how" "$(box_command review)" ;;
	esac
	for ((index = 0; index < GUARD_LOADED; index++)); do
		guard_finding "$index"
		printf '\t' && guard_finding_line && echo
	done
}
