# shellcheck shell=bash
#: aibox status [--json] [--check] [--resources]
#:
#: Show the state of the box.
#:
#:   --json        print it as JSON
#:   --check       print nothing; exit 0 only when the box runs and its link is up
#:   --resources   also ask the guest how much CPU, memory and disk it is using

use box config vm json parts pending sandbox

cmd_status() {
	local option format=text check=false resources=false
	for option; do
		case $option in
		--json) format=json ;;
		--check) check=true ;;
		--resources) resources=true && use resources ;;
		*) reject_argument "$option" ;;
		esac
	done
	box_select
	status_read
	if ! $check || [[ $format == json ]]; then
		parts_call status status_begin
		config_load
		"status_print_$format"
	fi
	! $check || [[ $STATUS_STATE == running && $STATUS_TUNNEL == up ]]
}

status_read() {
	STATUS_STATE=$(vm_state) STATUS_TUNNEL=stopped STATUS_SUPERVISOR='' STATUS_ACCELERATOR='' SANDBOX=''
	[[ $STATUS_STATE != stopped ]] || return 0
	sandbox_read
	if link_is_up; then
		STATUS_TUNNEL=up
	elif process_alive tunnel; then
		STATUS_TUNNEL=connecting
	fi
	{ read -r STATUS_SUPERVISOR <"$BOX_RUN/supervisor" && read -r STATUS_ACCELERATOR <"$BOX_RUN/accelerator"; } 2>/dev/null || true
}

status_sandbox_json() {
	case $SANDBOX in
	'') echo null ;;
	off) echo '{"enabled":false,"landlock_abi":0}' ;;
	*) printf '{"enabled":true,"landlock_abi":%d}\n' "$SANDBOX" ;;
	esac
}

status_print_json() {
	local share=${CONFIG[share]} functions function keys=() key pending=() members=
	[[ $STATUS_STATE == stopped ]] || pending_keys keys "${BOOT_KEYS[@]}"
	[[ $share != none ]] || share=
	for key in "${keys[@]}"; do pending+=("\"$key\""); done
	parts_list functions status status_json
	for function in "${functions[@]}"; do members+=,$("$function"); done
	! $resources || members+=,\"resources\":$(resources_json)
	printf '{'
	json_members box "$BOX" state "$STATUS_STATE" accelerator "$STATUS_ACCELERATOR" share "$share" network "${CONFIG[network]}"
	printf ',"sandbox":%s' "$(status_sandbox_json)"
	printf ',"cpus":%s,"memory":%s,"disk":%s,"tunnel":{' "${CONFIG[cpus]}" "${CONFIG[memory]}" "${CONFIG[disk]}"
	json_members state "$STATUS_TUNNEL" supervisor "$STATUS_SUPERVISOR"
	local IFS=,
	printf '},"restart_needed":[%s]%s}\n' "${pending[*]}" "$members"
}

status_print_text() {
	{
		printf 'Box\t%s\n' "$BOX"
		printf 'State\t%s\n' "$STATUS_STATE${STATUS_ACCELERATOR:+ ($STATUS_ACCELERATOR)}"
		[[ $STATUS_STATE != paused ]] || printf 'Paused\tby a full disk on the host; free some space, then: %s\n' "$(box_command start)"
		printf 'Tunnel\t%s\n' "$STATUS_TUNNEL${STATUS_SUPERVISOR:+ ($STATUS_SUPERVISOR)}"
		[[ -z $SANDBOX ]] || printf 'Sandbox\t%s\n' "$(sandbox_describe)"
		printf 'Size\t%s CPUs, %s of memory, %s of disk\n' "${CONFIG[cpus]}" "$(human_size "${CONFIG[memory]}")" "$(human_size "${CONFIG[disk]}")"
		! $resources || resources_text
		printf 'Share\t%s\nNetwork\t%s\n' "${CONFIG[share]}" "${CONFIG[network]}"
		parts_call status status_text
		[[ $STATUS_STATE == stopped ]] || pending_advice | sed 's/^/Waiting\t/'
	} | table
}
