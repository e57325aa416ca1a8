# A fork's commits on their way into the user's repository. All need fork_load.
#
# The guest never names a file or hands over an archive. The host asks for one stream at a time, and cuts each at its
# limit, so no link, path or device can come back.

use base/records guard/scan fork/ask-guest fork/record fork/repository

FORK_BUNDLE_BYTES=$((2 << 30))
# The most commits that a bundle may build on, and the most tips of earlier fetches that a record keeps.
FORK_BASE_LIMIT=100

# fork_diff_jq FILTER [JQ ARGUMENT...]: jq with the functions in lib/fork/diff.jq.
fork_diff_jq() {
	jq -L "$AIBOX_ROOT/lib/fork" "include \"diff\"; $1" "${@:2}"
}

# fork_receive COMMAND...: takes the bundle that it prints, into .work/received, which is empty if there is no new commit.
# Fails with a complaint.
fork_receive() {
	local received=$FORK_WORK/received status=0
	{ "$@" </dev/null | head -c "$((FORK_BUNDLE_BYTES + 1))" >"$received"; } 2>&1 | fork_keep_complaint || status=$?
	# A bundle that was cut at the limit is refused for that.
	((status == 0 || $(stat -c %s -- "$received") > FORK_BUNDLE_BYTES)) || return "$status"
}

# fork_export_bases BUNDLE: the commits that it builds on, without their history, into .work/base. Fails if the fork was
# never given one of them.
fork_export_bases() {
	local bases=() status=0
	if [[ ${FORK[history]} == true ]]; then
		mapfile -t bases < <(head -c 65536 -- "$1" | sed -nE "/^\$/q; s/^-([0-9a-f]{${#FORK[base]}})( .*)?\$/\\1/p" | head -n "$FORK_BASE_LIMIT")
	fi
	((${#bases[@]})) || bases=("${FORK[base]}")
	if [[ -f $FORK_WORK/base/commits && $(<"$FORK_WORK/base/commits") == "${bases[*]}" ]]; then return 0; fi
	{ rm -rf -- "$FORK_WORK/base" && mkdir -p -- "$FORK_WORK/base"; } || exit
	fork_open_repository "${FORK[repository]}"
	fork_in_repository --read --write "$FORK_WORK/base" /.fork/base -- export_bases "${FORK[base]}" "${bases[@]}" || status=$?
	((status == 0 || status == 3)) || fork_repository_fail
	return "$status"
}

# With no history, what the guest is given is the one base that its result can have. Keeping that saves packing it again,
# and lets the result be collected whatever has become of the repository.
fork_keep_given_as_base() {
	[[ ${FORK[history]} != true ]] || return 0
	mkdir -- "$FORK_WORK/base"
	cp -al -- "$FORK_WORK/given/0/pack" "$FORK_WORK/base/"
	echo "${FORK[base]}" >"$FORK_WORK/base/commits"
}

# fork_in_result ACTION ARGUMENT...: in a sandbox that has the result and its bases, and not the user's repository.
fork_in_result() {
	fork_sandbox --read "$FORK_WORK/base" /.fork/base --write "$FORK_WORK/out" /.fork/out -- "$@"
}

# KIND\0PATH\0 for each risky file among the checked changes, in which a path follows each field that starts with a colon.
# A symlink or a submodule is risky whatever its name.
fork_print_risky() {
	local changes=$FORK_WORK/out/changes kind
	sed -zn '/^\n*:/{n;p}' "$changes" | sort -zu | guard_classify
	for kind in 120000:link 160000:submodule; do
		sed -znE "/^\\n*:+([0-7]{6} )+${kind%:*} [0-9a-f]{7}/{n;p;d}; /^\\n*:/n" "$changes" | sort -zu | sed -z "s/^/${kind#*:}\\x00/"
	done
}

# fork_check BUNDLE: needs config_load. Leaves a bundle of our own making in .work/out, and its facts in facts.json
# there, and sets FORK_TIP. On refusal the status is 1, and FORK_SAID is why.
fork_check() {
	local out=$FORK_WORK/out name
	FORK_SAID='it is not a plain file'
	[[ -f $1 && ! -L $1 ]] || return 1
	FORK_SAID="it is larger than $(human_size "$FORK_BUNDLE_BYTES")"
	(($(stat -c %s -- "$1") <= FORK_BUNDLE_BYTES)) || return 1
	fork_export_bases "$1" || return 1
	{ rm -rf -- "$out" && mkdir -- "$out"; } || exit
	fork_in_result check "$FORK_BRANCH" <"$1" || return 1
	for name in bundle changes sizes pointers; do [[ -f $out/$name && ! -L $out/$name ]] || return 1; done
	[[ ${FORK_SAID##*$'\n'} =~ ^([0-9a-f]+)\ ([0-9a-f]+)\ ([0-9]+)$ ]] || return 1
	FORK_TIP=${BASH_REMATCH[1]}
	local base=${BASH_REMATCH[2]} facts=(--arg head "$FORK_TIP" --arg base "${BASH_REMATCH[2]}" --argjson commits "${BASH_REMATCH[3]}")
	if [[ $base != "${FORK[base]}" ]]; then
		fork_open_repository "${FORK[repository]}"
		fork_in_repository --read --read "$out" /.fork/out -- require_true_base "${FORK[base]}" "$FORK_TIP" "$base" || return 1
	fi
	fork_print_risky >"$FORK_WORK/risky" || die "cannot tell which of the files of $FORK_WORDS are risky"
	rm -f -- "$out/facts.json"
	fork_diff_jq '{$head, compared_with: $base, $commits} + ($sizes | file_sizes | totals) + {risky: ($risky | risky_files)}' -n "${facts[@]}" \
		--rawfile sizes "$out/sizes" --rawfile risky "$FORK_WORK/risky" >"$out/facts.json" || exit
}

# The reason for a refusal: ours, then git's.
fork_refusal() {
	printf '%s' "the result was refused: ${FORK_SAID##*$'\n'}"
	if [[ $FORK_SAID == *$'\n'* ]]; then printf ' (%.300s)' "${FORK_SAID%%$'\n'*}"; fi
}

# Reads the guest's answer for each "SUM SIZE" in .work/wanted: "n", or "y" and that many bytes.
fork_read_large_files() {
	local sum size has partial=$FORK_DIR/lfs/.partial
	while read -r -u 3 sum size; do
		has=$(head -c 1 | tr -c yn '?')
		if [[ $has == n ]]; then continue; fi
		[[ $has == y && $(head -c "$size" | tee -- "$partial" | sha256sum) == "$sum "* ]] || return 1
		sync -- "$partial" && mv -fT -- "$partial" "$FORK_DIR/lfs/$sum" || return 1
	done 3<"$FORK_WORK/wanted"
}

fork_ask_for_large_files() {
	fork_guest "$FORK_TRANSFER_SECONDS" clone print_large_files
}

# fork_receive_large_files [COMMAND...]: after fork_check, takes the files of Git LFS that the new commits point to, from
# the guest or from that command. Each is named by its sum, so nothing else can be sent. On refusal the status is 1, and
# FORK_SAID is why.
# shellcheck disable=SC2120 # The command is optional.
fork_receive_large_files() {
	local sum size total=0
	[[ -s $FORK_WORK/out/pointers ]] || return 0
	mkdir -p -- "$FORK_DIR/lfs" || exit
	FORK_SAID="its files of Git LFS are larger than $(human_size "$FORK_BUNDLE_BYTES")"
	while read -r sum size; do
		[[ "$sum $size" =~ ^[0-9a-f]{64}\ [1-9][0-9]{0,14}$ && ! -e $FORK_DIR/lfs/$sum ]] || continue
		(((total += size) <= FORK_BUNDLE_BYTES)) || return 1
		echo "$sum $size"
	done <"$FORK_WORK/out/pointers" >"$FORK_WORK/wanted"
	FORK_SAID='a file of Git LFS does not match its pointer'
	((total == 0)) || fork_read_large_files < <("${@:-fork_ask_for_large_files}" <"$FORK_WORK/wanted" 2>/dev/null)
}

fork_keep_bundle() {
	sync -- "$FORK_WORK/out/bundle"
	ln -fT -- "$FORK_WORK/out/bundle" "$FORK_DIR/result.bundle"
}

# After fork_check: makes it the fork's result.
fork_keep_result() {
	fork_keep_bundle
	fork_update '(if .host.head == $facts[0].head then . else .host.fetched = null end) | .host += $facts[0] + {work: "bundle", error: null}' \
		--slurpfile facts "$FORK_WORK/out/facts.json"
}

# fork_check_kept: fork_check on the fork's result, or dies.
fork_check_kept() {
	local bundle=$FORK_DIR/result.bundle
	[[ -s $bundle ]] || die "$(record_fault "$bundle"), and with it the work of $FORK_WORDS"
	fork_check "$bundle" || die "$bundle: $(fork_refusal)" 'your repository is unchanged'
}

# fork_import [NEXT COMMAND]: after fork_check, makes or advances the branch, and prints its name. NEXT COMMAND is
# the way on when the user has commits of their own there.
fork_import() {
	local tips status=0 risky options=(--read "$FORK_WORK/out" /.fork/out)
	if [[ -d $FORK_DIR/lfs ]]; then options+=(--read "$FORK_DIR/lfs" /.fork/lfs); fi
	read -ra tips <<<"${FORK[tips]}"
	fork_open_repository "${FORK[repository]}"
	# Recorded first, so that after an interruption the branch is still known for ours.
	fork_update '.host.tips = ([$tip] + ((.host.tips // []) - [$tip]))[:$kept]' --arg tip "$FORK_TIP" --argjson kept "$FORK_BASE_LIMIT"
	# The new files get the modes that the user's own git would give them.
	fork_in_repository --write "${options[@]}" -- with_umask "$CALLER_UMASK" import "$FORK_BRANCH" "$FORK_TIP" "${tips[@]}" || status=$?
	((status != 4)) || die "your branch $FORK_BRANCH has commits that $FORK_WORDS lacks, so it was not moved" ${1:+"$1"} \
		"to keep them apart, rename it and fetch again: git branch -m $FORK_BRANCH NAME"
	((status == 0)) || fork_repository_fail
	fork_update '.host.fetched = now'
	printf '%s\n' "$FORK_BRANCH"
	[[ -z $FORK_SAID ]] || warn "$FORK_SAID"
	risky=$(fork_jq '{host: .} | risky_lines' -r "$FORK_WORK/out/facts.json")
	[[ -z $risky ]] || warn 'it touches files that this computer or your CI may run without asking:' "$risky"
	note "Read it before you check it out: git log -p $(jq -r '.compared_with[:12]' "$FORK_WORK/out/facts.json")..$FORK_BRANCH"
}

# Frees the space that collecting, checking and showing a result took in the work folder.
fork_tidy() {
	rm -rf -- "$FORK_WORK"/{base,out,received,wanted,diff.txt}
}

fork_forget_tip() {
	FORK_TIP=
}
