#: aibox doctor [--json] [--full] [GROUP|CHECK...]
#:
#: Check this host, and prove each protection of the box.
#:
#: Each line says "passed", "failed" or "not available here", with the fix if there
#: is one. The status is 1 if any failed. The probes aim only at fixtures that
#: doctor makes and removes again. It repairs nothing, and starts no box.
#:
#:   GROUP    only these checks: host, share, network, keys, processes or locked
#:   CHECK    only the line of that name
#:   --full   search for keys to the end, and not for 30 s in each place
#:   --json   print it as JSON
#:
#:   aibox doctor host
#:   aibox doctor --full keys

use base/options settings/boxes doctor/run

cmd_doctor() {
	local word format=text names
	options_read '--json --full' "$@"
	if has_option --json; then format=json; fi
	doctor_list_checks
	names=("${DOCTOR_GROUPS[@]}" "${DOCTOR_CHECKS[@]}")
	for word in "${OPERANDS[@]}"; do
		if [[ $word == *' '* || " ${names[*]} " != *" $word "* ]]; then reject_word check "$word" "${names[@]}"; fi
	done
	if [[ -n $NAMED_BOX ]]; then box_select; else doctor_choose_box; fi
	doctor_run "$format" "${OPERANDS[@]}"
}

# Finding the box of a folder takes a helper, and doctor has to work before those are built.
doctor_choose_box() {
	if [[ -x $AIBOX_BIN/aibox-config ]]; then box_choose; else box_paths default; fi
}
