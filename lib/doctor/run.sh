# Running the checks of "aibox doctor". The hook "checks" of a part, lib/FOLDER/NAME.doctor.sh, prints a group and
# then its checks, and the part has a function check_CHECK for each. That runs in a subshell, and ends by calling
# passed, failed or unavailable. One that ends in any other way has proved nothing, and counts as failed.

use base/json base/parts settings/kinds settings/read runtime/running doctor/fixtures doctor/verdicts

DOCTOR_GROUPS=(host share network keys processes locked)
declare -ga DOCTOR_CHECKS=()
declare -gA DOCTOR_GROUP_OF=() DOCTOR_COUNTS=([passed]=0 [failed]=0 [unavailable]=0)
declare -gA DOCTOR_WORDS=([passed]=passed [failed]=failed [unavailable]='not available here')

doctor_list_checks() {
	local parts part group words check
	part_names parts doctor
	for group in "${DOCTOR_GROUPS[@]}"; do
		for part in "${parts[@]}"; do
			part_has doctor "$part" checks
			read -ra words <<<"$(part_call doctor "$part" checks)"
			[[ ${words[0]} == "$group" ]] || continue
			DOCTOR_CHECKS+=("${words[@]:1}")
			for check in "${words[@]:1}"; do DOCTOR_GROUP_OF[$check]=$group; done
		done
	done
}

# Readies the box for the probes, or sets DOCTOR_OBSTACLE to the result that all of them get.
doctor_approach_box() {
	use box/lifecycle
	DOCTOR_OBSTACLE=()
	if [[ ! -f $BOX_CONFIG ]]; then
		DOCTOR_OBSTACLE=(unavailable 'there is no box yet' 'aibox setup')
	elif ! vm_running; then
		DOCTOR_OBSTACLE=(unavailable "box '$BOX' is not running" "$(box_command start)")
	elif ! (config_load) 2>/dev/null; then
		DOCTOR_OBSTACLE=(failed 'not proved, since the settings have a fault' "$(box_command config check)")
	elif ! (box_require_up) 2>/dev/null; then
		DOCTOR_OBSTACLE=(failed 'not proved, since the link is down' "$(box_command tunnel restart)")
	else
		config_load
		fixtures_make
	fi
}

doctor_call() {
	if [[ ${DOCTOR_GROUP_OF[$1]} != host ]] && ((${#DOCTOR_OBSTACLE[@]})); then conclude "${DOCTOR_OBSTACLE[@]}"; fi
	# A new door gets its line without a function of its own.
	if declare -F "check_${1//-/_}" >/dev/null; then "check_${1//-/_}"; else part_call doctor processes door "$1"; fi
}

# doctor_run text|json [GROUP|CHECK...]
doctor_run() {
	local format=$1 wanted=" ${*:2} " check group fields approached=false members=()
	for check in "${DOCTOR_CHECKS[@]}"; do
		group=${DOCTOR_GROUP_OF[$check]}
		[[ $# == 1 || $wanted == *" $check "* || $wanted == *" $group "* ]] || continue
		# An ordinary box makes none of these promises, so it is held to them only on request.
		if [[ $group == locked && $# == 1 ]] && ! box_is_locked; then continue; fi
		if [[ $group != host ]] && ! $approached; then
			doctor_approach_box
			approached=true
		fi
		mapfile -d '' fields < <(doctor_call "$check" </dev/null)
		[[ ${#fields[@]} == 3 && ${fields[0]} =~ ^(passed|failed|unavailable)$ ]] || fields=(failed 'not proved, since the check broke off' '')
		DOCTOR_COUNTS[${fields[0]}]=$((DOCTOR_COUNTS[${fields[0]}] + 1))
		# The JSON's word for "passed" is "held".
		members+=("{$(json_members group "$group" name "$check" result "${fields[0]/passed/held}" detail "${fields[1]}" fix "${fields[2]}")}")
		if [[ $format == text ]]; then doctor_print_line "$group" "$check" "${fields[@]}"; fi
	done
	"doctor_finish_$format" "${members[@]}"
	((DOCTOR_COUNTS['failed'] == 0))
}

# doctor_print_line GROUP CHECK RESULT DETAIL FIX
doctor_print_line() {
	local detail fix end=''
	local -A colours=()
	if [[ -t 1 ]]; then colours=([passed]=$GREEN [failed]=$RED [unavailable]=$YELLOW) end=$PLAIN; fi
	[[ $1 == "${DOCTOR_HEADING-}" ]] || printf '%s%s\n' "${DOCTOR_HEADING:+$'\n'}" "$1"
	DOCTOR_HEADING=$1
	printable detail "${4//$'\n'/ }"
	printable fix "${5//$'\n'/ }"
	printf '  %-12s %s%s%s: %s\n' "$2" "${colours[$3]-}" "${DOCTOR_WORDS[$3]}" "$end" "$detail"
	# A stopped box has one fix for all its lines.
	[[ -z $fix || $4$fix == "${DOCTOR_LAST_FIX-}" ]] || printf '  %-12s fix: %s\n' '' "$fix"
	DOCTOR_LAST_FIX=$4$fix
}

doctor_finish_text() {
	printf '\n%s passed, %s failed, %s not available here\n' "${DOCTOR_COUNTS[passed]}" "${DOCTOR_COUNTS[failed]}" "${DOCTOR_COUNTS[unavailable]}"
}

doctor_finish_json() {
	local box=$BOX IFS=,
	[[ -f $BOX_CONFIG ]] || box=
	printf '{%s,"held":%s,"failed":%s,"unavailable":%s,"checks":[%s]}\n' "$(json_members box "$box")" \
		"${DOCTOR_COUNTS[passed]}" "${DOCTOR_COUNTS[failed]}" "${DOCTOR_COUNTS[unavailable]}" "$*"
}
