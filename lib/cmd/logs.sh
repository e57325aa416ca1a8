# shellcheck shell=bash
#: aibox logs [NAME...] [-n LINES] [--follow] [--json]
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
#:   -n LINES       how many of each (40)
#:   -f, --follow   keep printing as they grow

use box/lifecycle

LOG_NAMES=(console vm qemu tunnel provision)

log_file() {
	if [[ $1 == qemu ]]; then virt_qemu_log; else printf '%s/%s.log' "$BOX_LOGS" "$1"; fi
}

cmd_logs() {
	local names=() lines=40 follow=() json=false name files=()
	while (($#)); do
		case $1 in
		-n | --lines) need_value "$@" && lines=$2 && shift ;;
		-f | --follow) follow=(-f) ;;
		--json) json=true ;;
		-*) reject_argument "$1" ;;
		*) names+=("$1") ;;
		esac
		shift
	done
	[[ $lines =~ ^[0-9]{1,9}$ ]] || usage_error "-n needs a number, not '$lines'"
	for name in "${names[@]}"; do
		[[ " ${LOG_NAMES[*]} guest " == *" $name "* ]] || reject_word log "$name" "${LOG_NAMES[@]}" guest
	done
	((${#names[@]})) || names=("${LOG_NAMES[@]}")
	[[ ${names[*]} == guest || ${names[*]} != *guest* ]] || usage_error "the log 'guest' is shown by itself"
	if $json && ((${#follow[@]})); then usage_error '--json cannot follow'; fi
	box_select
	[[ ${names[*]} != guest ]] || box_require_up

	if $json; then
		for name in "${names[@]}"; do
			log_print "$name" | jq -Rn --arg name "$name" '{($name): [inputs]}'
		done | jq -s add
	elif [[ ${names[*]} == guest ]]; then
		log_print guest
	else
		for name in "${names[@]}"; do
			name=$(log_file "$name")
			[[ ! -e $name ]] || files+=("$name")
		done
		((${#files[@]})) || die "box '$BOX' has no such log yet" "start it: $(box_command start)"
		tail -n "$lines" "${follow[@]/-f/-F}" -- "${files[@]}" | printable_stream
	fi
}

log_print() {
	if [[ $1 == guest ]]; then
		link_run 0 "journalctl --no-pager -n $lines ${follow[*]}" </dev/null
	else
		tail -n "$lines" -- "$(log_file "$1")" 2>/dev/null || true
	fi | printable_stream
}
