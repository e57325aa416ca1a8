# How much of its CPUs, memory and disk a box is using. The guest reports it, so only digits are believed.

use vm/link

# Sets RESOURCES to: percent of CPU, bytes of memory, bytes of disk used, bytes of disk.
resources_read() {
	local report number='(0|[1-9][0-9]{0,17})'
	link_is_up || return 1
	report=$(link_run 10 /aibox/services/guest/resources </dev/null 2>/dev/null | head -c 200 | tr -d '\0') || return 1
	[[ $report =~ ^$number\ $number\ $number\ $number$ ]] && RESOURCES=("${BASH_REMATCH[@]:1}")
}

resources_json() {
	if resources_read; then
		printf '{"cpu_percent":%s,"memory_used":%s,"disk_used":%s,"disk_total":%s}' "${RESOURCES[@]}"
	else
		printf null
	fi
}

resources_text() {
	resources_read || return 0
	printf 'In use\t%s%% of the CPUs, %s of memory, %s of disk\n' "${RESOURCES[0]}" "$(human_size "${RESOURCES[1]}")" "$(human_size "${RESOURCES[2]}")"
}
