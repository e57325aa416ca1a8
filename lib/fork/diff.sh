# Showing a checked result. Its names and lines are a guest's, so they are only ever shown as text.

use guard/review fork/record fork/result

FORK_PATCH_BYTES=$((8 << 20))

# fork_print_as_text NAME: that file of .work/out, also without the characters that turn the direction of text.
fork_print_as_text() {
	printable_stream <"$FORK_WORK/out/$1" | sed 's/\xe2\x80[\xaa-\xae]/?/g; s/\xe2\x81[\xa6-\xa9]/?/g'
}

# After fork_check.
fork_print_diff_json() {
	local out=$FORK_WORK/out name cut=false
	fork_in_result describe "$FORK_BRANCH" "$FORK_PATCH_BYTES" </dev/null || die "git cannot compare the result of $FORK_WORDS: $FORK_SAID"
	for name in patch subjects; do [[ -f $out/$name && ! -L $out/$name ]] || die "git wrote no $name for $FORK_WORDS"; done
	if (($(stat -c %s -- "$out/patch") >= FORK_PATCH_BYTES)); then cut=true; fi
	fork_diff_jq 'diff($sizes; $patch; $subjects; $cut)' -c --argjson cut "$cut" --rawfile sizes "$out/sizes" \
		--rawfile patch <(fork_print_as_text patch) --rawfile subjects <(fork_print_as_text subjects) "$out/facts.json"
}

# fork_show_diff JSON STAT: after fork_check.
fork_show_diff() {
	local colour=false text
	if $1; then
		fork_print_diff_json
		return
	fi
	if [[ -t 1 ]]; then colour=$FANCY; fi
	fork_print_diff_json | fork_diff_jq 'diff_text($stat | not; $colour)' -r --argjson stat "$2" --argjson colour "$colour" >"$FORK_WORK/diff.txt"
	# A pager may stay open for hours, and must not keep other commands from the fork.
	exec {text}<"$FORK_WORK/diff.txt"
	fork_tidy
	trap - EXIT
	unlock_all
	review_page "/dev/fd/$text"
}

# fork_show_no_diff JSON
fork_show_no_diff() {
	if $1; then fork_diff_jq 'empty_diff($base)' -nc --arg base "${FORK[base]}"; else note "${FORK_WORDS^} has changed nothing."; fi
}
