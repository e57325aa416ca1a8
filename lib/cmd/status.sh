#: aibox status [--json] [--check] [--resources]
#:
#: Show the state of the box.
#:
#:   --json        print it as JSON
#:   --check       print nothing; exit 0 only when the box runs, its link is up and
#:                 it has no problem
#:   --resources   also ask the guest how much CPU, memory and disk it is using

use base/json base/options base/parts settings/boxes settings/read runtime/needs-restart runtime/running share/pins
use vm/health vm/link vm/resources vm/sandbox vm/state

declare -gA STATUS_SIZE=()

cmd_status() {
	local format=text
	options_read '--json --check --resources' "$@"
	operands_at_most 0
	if has_option --json; then format=json; fi
	box_select
	status_read
	if ! has_option --check || has_option --json; then
		parts_call status begin
		config_load
		status_read_size
		"status_print_$format"
	fi
	if has_option --check; then [[ $STATUS_STATE == running && $STATUS_TUNNEL == up && ${#MOVED_PATHS[@]} == 0 ]]; fi
}

# status_each_problem COMMAND: runs COMMAND KIND CAUSE FIX... for each.
status_each_problem() {
	local kind lines index
	if [[ $STATUS_STATE == broken ]] && health_fault_kind kind; then
		health_explain lines "$kind"
		"$1" "$kind" "$(health_fault_text "$kind")" "${lines[@]:1}"
	elif [[ $STATUS_STATE == broken ]]; then
		vm_explain_cut_off lines
		"$1" runtime "${lines[@]}"
	fi
	for index in "${!MOVED_PATHS[@]}"; do
		pins_explain lines "$index"
		"$1" folder "${lines[@]}"
	done
}

# status_problem_json KIND CAUSE FIX...: one object, followed by a comma.
status_problem_json() {
	local fix fixes=
	for fix in "${@:3}"; do
		json_string fix "$fix"
		fixes+=${fixes:+,}$fix
	done
	printf '{%s,"fixes":[%s]},' "$(json_members kind "$1" cause "$2")" "$fixes"
}

status_problem_text() {
	local lines=("${@//[$'\t\n']/ }")
	printf 'Problem\t%s\n' "${lines[1]}"
	printf '\t%s\n' "${lines[@]:2}"
}

status_read() {
	STATUS_STATE=$(vm_state) STATUS_TUNNEL=stopped STATUS_SUPERVISOR='' STATUS_ACCELERATOR=''
	if [[ $STATUS_STATE == stopped ]]; then return 0; fi
	sandbox_read
	pins_compare
	if link_is_up; then
		STATUS_TUNNEL=up
	elif process_alive tunnel; then
		STATUS_TUNNEL=connecting
	fi
	{ read -r STATUS_SUPERVISOR <"$BOX_RUN/supervisor" && read -r STATUS_ACCELERATOR <"$BOX_RUN/accelerator"; } 2>/dev/null || true
}

# What the VM has now, which a change to the settings does not alter until a restart.
status_read_size() {
	local key
	for key in cpus memory disk; do
		STATUS_SIZE[$key]=${CONFIG[$key]}
		[[ $STATUS_STATE == stopped ]] || pending_in_force "STATUS_SIZE[$key]" "$key"
	done
}

status_sandbox_json() {
	case $SANDBOX in
	'') echo null ;;
	off) echo '{"enabled":false,"landlock_abi":0}' ;;
	*) printf '{"enabled":true,"landlock_abi":%d}\n' "$SANDBOX" ;;
	esac
}

status_print_json() {
	local share=${CONFIG[share]} parts part keys=() key pending=() problems members=
	[[ $STATUS_STATE == stopped ]] || pending_boot_keys keys
	if [[ $share == none ]]; then share=; fi
	for key in "${keys[@]}"; do pending+=("\"$key\""); done
	part_names parts status
	for part in "${parts[@]}"; do members+=,$(part_call status "$part" json "$STATUS_STATE"); done
	if has_option --resources; then members+=,\"resources\":$(resources_json); fi
	problems=$(status_each_problem status_problem_json)
	printf '{'
	json_members box "$BOX" state "$STATUS_STATE" accelerator "$STATUS_ACCELERATOR" share "$share" network "${CONFIG[network]}"
	printf ',"problems":[%s],"sandbox":%s' "${problems%,}" "$(status_sandbox_json)"
	printf ',"cpus":%s,"memory":%s,"disk":%s,"tunnel":{' "${STATUS_SIZE[cpus]}" "${STATUS_SIZE[memory]}" "${STATUS_SIZE[disk]}"
	json_members state "$STATUS_TUNNEL" supervisor "$STATUS_SUPERVISOR"
	local IFS=,
	printf '},"restart_needed":[%s]%s}\n' "${pending[*]}" "$members"
}

status_print_text() {
	{
		printf 'Box\t%s\n' "$BOX"
		printf 'State\t%s\n' "$STATUS_STATE${STATUS_ACCELERATOR:+ ($STATUS_ACCELERATOR)}"
		if [[ $STATUS_STATE == paused ]]; then
			printf 'Paused\tby a full disk on the host; free some space (see: aibox disk), then: %s\n' "$(box_command start)"
		fi
		status_each_problem status_problem_text
		printf 'Tunnel\t%s\n' "$STATUS_TUNNEL${STATUS_SUPERVISOR:+ ($STATUS_SUPERVISOR)}"
		[[ -z $SANDBOX ]] || printf 'Sandbox\t%s\n' "$(sandbox_describe)"
		printf 'Size\t%s CPUs, %s of memory, %s of disk\n' "${STATUS_SIZE[cpus]}" "$(human_size "${STATUS_SIZE[memory]}")" "$(human_size "${STATUS_SIZE[disk]}")"
		if has_option --resources; then resources_text; fi
		printf 'Share\t%s\nNetwork\t%s\n' "${CONFIG[share]}" "${CONFIG[network]}"
		parts_call status text "$STATUS_STATE"
		[[ $STATUS_STATE == stopped ]] || pending_advice | sed 's/^/Waiting\t/'
	} | table
}
