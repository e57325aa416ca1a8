# shellcheck shell=bash
#: aibox doctor [--json] [--full] [GROUP|CHECK...]
#:
#: Check this host, and prove each protection of the box.
#:
#: Each line says "held", "failed" or "not available here", with the fix if there
#: is one. The status is 1 if any failed. The probes aim only at fixtures that
#: doctor makes and removes again. It repairs nothing, and starts no box.
#:
#:   GROUP    only these checks: host, share, network, keys or processes
#:   CHECK    only the line of that name
#:   --full   search for keys to the end, and not for 30 s in each place
#:   --json   print it as JSON
#:
#:   aibox doctor host
#:   aibox doctor --full keys

use doctor/run

# shellcheck disable=SC2034 # SEARCH_SECONDS is read by the checks.
cmd_doctor() {
	local word format=text wanted=() names
	doctor_list_checks
	names=("${DOCTOR_GROUPS[@]}" "${DOCTOR_CHECKS[@]}")
	for word; do
		case $word in
		--json) format=json ;;
		--full) SEARCH_SECONDS=0 ;;
		-*) reject_argument "$word" ;;
		*)
			[[ $word != *' '* && " ${names[*]} " == *" $word "* ]] || reject_word check "$word" "${names[@]}"
			wanted+=("$word")
			;;
		esac
	done
	if [[ -n $NAMED_BOX ]]; then box_select; else doctor_choose_box; fi
	doctor_run "$format" "${wanted[@]}"
}

# Finding the box of a folder takes a helper, and doctor has to work before those are built.
doctor_choose_box() {
	if [[ -x $AIBOX_BIN/aibox-config ]]; then box_choose; else box_paths default; fi
}
