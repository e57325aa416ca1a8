#: aibox logs [NAME...] [--lines N] [--follow] [--json]
#:
#: Show the box's logs.
#:
#:   console     what the guest's kernel and init printed
#:   vm          libvirt, virtiofsd and the VM's supervisor
#:   qemu        QEMU
#:   tunnel      the link and the helpers behind it
#:   provision   the last installation of packages and harnesses
#:
#: These are shown only when named:
#:
#:   guest       the guest's journal, while the box runs
#:   update      the last update in the box
#:   versions    the last look for newer versions
#:   packages, helpers, image-build, kernel
#:               the last of each installation on this computer, for all boxes
#:
#:   -n, --lines N   how many of each (40)
#:   -f, --follow    keep printing as they grow

use base/options settings/boxes vm/libvirt vm/link box/lifecycle

LOG_NAMES=(console vm qemu tunnel provision)
HOST_LOG_NAMES=(packages helpers image-build kernel)
ALL_LOG_NAMES=("${LOG_NAMES[@]}" guest update versions "${HOST_LOG_NAMES[@]}")

log_is_of_host() {
	[[ " ${HOST_LOG_NAMES[*]} " == *" $1 "* ]]
}

log_file() {
	if [[ $1 == qemu ]]; then
		virt_qemu_log
	elif log_is_of_host "$1"; then
		printf '%s/%s.log' "$STATE_DIR" "$1"
	else
		printf '%s/%s.log' "$BOX_LOGS" "$1"
	fi
}

cmd_logs() {
	local names lines follow=() json name files=() needs_box=false
	options_read '-n,--lines= -f,--follow --json' "$@"
	names=("${OPERANDS[@]}") lines=${OPTIONS['--lines']-40} json=${OPTIONS['--json']-false}
	if has_option --follow; then follow=(-f); fi
	[[ $lines =~ ^[0-9]{1,9}$ ]] || usage_error "-n needs a number, not '$lines'"
	for name in "${names[@]}"; do
		[[ " ${ALL_LOG_NAMES[*]} " == *" $name "* ]] || reject_word log "$name" "${ALL_LOG_NAMES[@]}"
	done
	((${#names[@]})) || names=("${LOG_NAMES[@]}")
	if [[ ${names[*]} != guest && ${names[*]} == *guest* ]]; then usage_error "the log 'guest' is shown by itself"; fi
	if $json && ((${#follow[@]})); then usage_error '--json cannot follow'; fi
	for name in "${names[@]}"; do log_is_of_host "$name" || needs_box=true; done
	if $needs_box; then box_select; fi
	if [[ ${names[*]} == guest ]]; then box_require_up; fi

	if $json; then
		for name in "${names[@]}"; do
			log_print "$name" "$lines" | jq -Rn --arg name "$name" '{($name): [inputs]}'
		done | jq -s add
	elif [[ ${names[*]} == guest ]]; then
		log_print guest "$lines" "${follow[@]}"
	else
		for name in "${names[@]}"; do
			name=$(log_file "$name")
			if [[ -e $name ]]; then files+=("$name"); fi
		done
		((${#files[@]})) || $needs_box || die 'there is no such log yet'
		((${#files[@]})) || die "box '$BOX' has no such log yet" "start it: $(box_command start)"
		tail -n "$lines" "${follow[@]/-f/-F}" -- "${files[@]}" | printable_stream
	fi
}

# log_print NAME LINES [-f]
log_print() {
	if [[ $1 == guest ]]; then
		link_run 0 "journalctl --no-pager -n $2 ${3-}" </dev/null
	else
		tail -n "$2" -- "$(log_file "$1")" 2>/dev/null || true
	fi | printable_stream
}
