#: aibox logs [NAME...] [--lines N] [--follow] [--json]
#:
#: Show the box's logs.
#:
#:   console     what the guest's kernel and init printed
#:   vm          libvirt, virtiofsd and the VM's supervisor
#:   qemu        QEMU
#:   tunnel      the link and the helpers behind it
#:   provision   the last installation of packages and harnesses
#:   guest       the guest's journal (only when named, and the box runs)
#:
#:   -n, --lines N   how many of each (40)
#:   -f, --follow    keep printing as they grow

use base/options settings/boxes vm/libvirt vm/link box/lifecycle

LOG_NAMES=(console vm qemu tunnel provision)

log_file() {
	if [[ $1 == qemu ]]; then virt_qemu_log; else printf '%s/%s.log' "$BOX_LOGS" "$1"; fi
}

cmd_logs() {
	local names lines follow=() json name files=()
	options_read '-n,--lines= -f,--follow --json' "$@"
	names=("${OPERANDS[@]}") lines=${OPTIONS['--lines']-40} json=${OPTIONS['--json']-false}
	if has_option --follow; then follow=(-f); fi
	[[ $lines =~ ^[0-9]{1,9}$ ]] || usage_error "-n needs a number, not '$lines'"
	for name in "${names[@]}"; do
		[[ " ${LOG_NAMES[*]} guest " == *" $name "* ]] || reject_word log "$name" "${LOG_NAMES[@]}" guest
	done
	((${#names[@]})) || names=("${LOG_NAMES[@]}")
	if [[ ${names[*]} != guest && ${names[*]} == *guest* ]]; then usage_error "the log 'guest' is shown by itself"; fi
	if $json && ((${#follow[@]})); then usage_error '--json cannot follow'; fi
	box_select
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
