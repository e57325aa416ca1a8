# "aibox inbox approve" and "reject". Each gets what inbox_find gave.

use base/options settings/read inbox/items cmd/inbox/report

inbox_approve() {
	local seconds='' lasting
	local -A item=([kind]=push)
	lasting=$(options_count --for --always)
	((lasting < 2)) || usage_error '--for does not go with --always'
	if has_option --for; then seconds=$(config_normalise duration "${OPTIONS[--for]}"); fi
	[[ -d $1 ]] || inbox_read item "$1" || inbox_fail_as_gone "${1##*/}"
	[[ $lasting == 0 || ${item[kind]} == host ]] || usage_error "--for and --always are for a host, and this is ${INBOX_KIND_WORDS[${item[kind]}]}"
	if [[ -d $1 ]]; then
		use cmd/git/report
		git_approve "${1##*/}"
		return
	fi
	$ASSUME_YES || inbox_page "$1"
	confirm "Let this through (${item[title]})?" || die 'it still waits' "to refuse it: aibox inbox reject ${item[id]}"
	inbox_answer "$1" yes || inbox_fail_as_gone "${item[id]}"
	note "Approved ${item[title]}."
	((lasting)) || return 0
	use cmd/net/change
	net_change_and_apply net_save_allowed allow "$seconds" "${item[title]}"
}

inbox_reject() {
	local -A item=()
	if [[ -d $1 ]]; then
		use cmd/git/report
		git_reject "${1##*/}"
		return
	fi
	if ! inbox_read item "$1" || ! inbox_answer "$1" no; then inbox_fail_as_gone "${1##*/}"; fi
	note "Refused ${item[title]}."
}
