#: aibox check-updates [--all-boxes] [--json]
#:
#: Show what has a newer version.
#:
#: It looks at aibox, the guest's system, its kernel and each harness. It installs
#: nothing and starts no box. What it cannot find out, it calls unknown.
#:
#:   --all-boxes   every box, and not just the current one

use base/json base/options base/versions settings/read image/store vm/disk-record vm/link install/self-update
use install/updates

cmd_check_updates() {
	local all json boxes=() name rows
	options_read '--all-boxes --json' "$@"
	operands_at_most 0
	all=${OPTIONS['--all-boxes']-false} json=${OPTIONS['--json']-false}
	if [[ -n $NAMED_BOX || -n $(box_names) ]]; then updates_choose_boxes boxes "$all"; fi
	if $FANCY; then note 'Looking for updates...'; fi
	rows=$(
		check_scripts
		for name in "${boxes[@]}"; do check_box "$name"; done
	)
	if $json; then print_json <<<"$rows"; else print_table <<<"$rows"; fi
	if [[ $rows == *$'\037outdated\037'* ]] && ! $json; then note "To update: $(update_hint "$all")"; fi
}

update_hint() {
	if $1 || [[ -z ${BOX-} ]]; then echo 'aibox update all --all-boxes'; else box_command update all; fi
}

# row BOX TARGET INSTALLED AVAILABLE STATE DETAIL
row() {
	local IFS=$'\037'
	set -- "${@//[[:cntrl:]]/ }"
	printf '%s\n' "$*"
}

check_scripts() {
	use cmd/version
	checkout_compare
	if [[ -n $CHECKOUT_PROBLEM ]]; then
		row '' scripts "${CHECKOUT_HERE:-$AIBOX_VERSION}" '' unknown "$CHECKOUT_PROBLEM"
	elif ((CHECKOUT_BEHIND)); then
		row '' scripts "$CHECKOUT_HERE" "$CHECKOUT_THERE" outdated "$(counted "$CHECKOUT_BEHIND" 'new commit')"
	else
		row '' scripts "$CHECKOUT_HERE" "$CHECKOUT_THERE" current ''
	fi
}

check_box() {
	local harnesses target why='the box is not running'
	box_paths "$1"
	config_load
	config_list harnesses harnesses
	updates_forget
	if link_is_up; then
		updates_ask_guest os kernel "${harnesses[@]}"
		why="the box could not ask the registry; see $BOX_LOGS/versions.log"
	fi
	check_os "$why"
	updates_kernel
	local kernel_why=$why kernel_newest=${AVAILABLE['kernel']-}
	if disk_exists && [[ $(disk_image) != "$KERNEL_DISTRO"-* ]]; then
		kernel_newest=''
		kernel_why="it is from $KERNEL_DISTRO, whose packages this box does not see; try: $(box_command update kernel)"
	fi
	if [[ -n $KERNEL_WAITING ]] && ! version_is_newer "${kernel_newest:-0}" "$KERNEL_WAITING"; then
		row "$BOX" kernel "$KERNEL_INSTALLED" "$KERNEL_WAITING" pending 'fetched; the next start uses it'
	else
		check_version kernel "$kernel_why" "$KERNEL_INSTALLED" "$kernel_newest"
	fi
	for target in "${harnesses[@]}"; do check_version "$target" "$why" "${INSTALLED[$target]-}" "${AVAILABLE[$target]-}"; done
}

# Debian's version does not change with its updates, so the packages that have one are counted.
check_os() {
	case $OS_PACKAGES in
	'') row "$BOX" os "${INSTALLED['os']-}" '' unknown "$1" ;;
	0) row "$BOX" os "${INSTALLED['os']-}" "${AVAILABLE['os']-}" current '' ;;
	*) row "$BOX" os "${INSTALLED['os']-}" "$(counted "$OS_PACKAGES" package)" outdated '' ;;
	esac
}

# check_version TARGET WHY_UNKNOWN INSTALLED NEWEST
check_version() {
	local have=$3 newest=$4
	if [[ $have == - ]]; then
		row "$BOX" "$1" none "$newest" missing "install it: $(box_command setup "$1")"
	elif [[ -z $have || -z $newest ]]; then
		row "$BOX" "$1" "$have" "$newest" unknown "$2"
	elif version_is_newer "$newest" "$have"; then
		row "$BOX" "$1" "$have" "$newest" outdated ''
	else
		row "$BOX" "$1" "$have" "$newest" current ''
	fi
}

print_json() {
	local values
	mapfile -t values < <(tr '\037' '\n')
	jq_rows 'box target installed available state detail' . "${values[@]}"
}

print_table() {
	local box target have newest state detail
	{
		printf 'BOX\tTARGET\tINSTALLED\tAVAILABLE\tSTATE\n'
		while IFS=$'\037' read -r box target have newest state detail; do
			printf '%s\t%s\t%s\t%s\t%s\n' "${box:--}" "$target" "${have:-unknown}" "${newest:-unknown}" "$state${detail:+ ($detail)}"
		done
	} | table
}
