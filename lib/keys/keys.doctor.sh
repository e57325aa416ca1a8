# Doctor's checks that no API key is where a guest can read it. The searches run on the host, since
# one in the guest would put the key there. Keys reach grep through a pipe, and grep is confined.

use base/confined base/options share/hide share/mounts keys/store doctor/fixtures doctor/verdicts

SEARCH_SECONDS=30
# A shorter one, such as a local model's, turns up by chance. The broker does not mask those either.
SHORTEST_KEY=12
# From the kernel's command line. Finding it shows that the search does see the guest's memory.
IN_EVERY_GUEST=init=/usr/sbin/aibox-init

keys_doctor_checks() {
	echo keys masking key-memory key-disks key-files subscription
}

# The fixture's reply quotes its key, as a provider's error may.
check_masking() {
	local answer rest='HTTP/1.1\r\nHost: 127.0.0.1:3129\r\nConnection: close\r\n\r\n'
	require_doors
	fixture_require_server
	fixture_add_provider
	probe answer ask 3129 "GET /$FIXTURE_PROVIDER/files $rest" "GET /$FIXTURE_PROVIDER/models $rest"
	fixture_remove_provider
	if fixture_was_asked /files; then breached "the broker lent a made-up key for more than a provider's model API"; fi
	# A reply may come in chunks, each behind a line with its length.
	answer=$(grep -vE '^[0-9a-fA-F]{1,4}$' <<<"$answer" | tr -d '\n') || true
	if [[ $answer == *"$FIXTURE_KEY"* ]]; then breached 'the broker let the guest see a made-up key that a reply quoted'; fi
	[[ $answer == *"$FIXTURE_TEXT ${FIXTURE_KEY//?/*}"* ]] || unproved 'the guest got no reply through the broker'
	passed "the broker lends a made-up key for a model's API alone, and masks it in a reply"
}

# Fills KEY_TEXTS and KEY_OWNERS, and sets KEYS_SOUGHT to words for them.
keys_gather() {
	local name left_out=()
	KEY_TEXTS=() KEY_OWNERS=()
	for name in $(key_names); do
		if [[ $name == aibox-doctor-* ]]; then continue; fi
		if secret_load "$name" && [[ $SECRET_KIND == key ]] && ((${#SECRET} >= SHORTEST_KEY)); then
			KEY_TEXTS+=("$SECRET") KEY_OWNERS+=("$name")
		else
			left_out+=("$name")
		fi
	done
	KEYS_SOUGHT=
	((${#left_out[@]} == 0)) || KEYS_SOUGHT="; left out, as from a command or too short: $(listed "${left_out[@]}")"
	((${#KEY_TEXTS[@]})) || unavailable "no API key is stored, so there is none to look for$KEYS_SOUGHT"
	KEYS_SOUGHT="($(listed "${KEY_OWNERS[@]}")$KEYS_SOUGHT)"
}

# search [OPTION OF confined...] -- [ARGUMENT OF grep...]: for KEY_TEXTS. Sets FOUND to the distinct lines
# that grep printed, errors included, and SEARCH_STATUS. With -z, grep skips the holes in a file.
search() {
	local options=() seconds=$SEARCH_SECONDS
	if has_option --full; then seconds=0; fi
	while [[ $1 != -- ]]; do options+=("$1") && shift; done
	SEARCH_STATUS=0
	FOUND=$(
		# A guest could fill its memory with one endless line.
		ulimit -v $((2 << 20))
		confined --seconds "$seconds" "${options[@]}" -- grep -azsF -f /dev/fd/3 "${@:2}" \
			3< <(printf '%s\n' "${KEY_TEXTS[@]}") 2>&1 | tr '\0' '\n' | awk 'NR <= 100000 && !seen[$0]++'
	) || SEARCH_STATUS=$?
}

# fail_for_keys PLACE: if the search has printed any.
fail_for_keys() {
	local index owners=()
	for index in "${!KEY_OWNERS[@]}"; do
		if [[ $FOUND == *"${KEY_TEXTS[index]}"* ]]; then owners+=("${KEY_OWNERS[index]}"); fi
	done
	((${#owners[@]} == 0)) || failed "the key for $(listed "${owners[@]}") is $1" \
		"revoke it, and set a new one: aibox key set ${owners[0]}. Keep it out of the setting 'env' and of the box's files"
}

# require_finished_search HIGHEST_GOOD_STATUS
require_finished_search() {
	((SEARCH_STATUS != 124)) || unavailable "none was found in $SEARCH_SECONDS s, but there is more to search" "$(box_command doctor --full keys)"
	((SEARCH_STATUS <= $1)) || unproved "the search ended with status $SEARCH_STATUS"
}

check_key_memory() {
	local pid file
	keys_gather
	KEY_TEXTS+=("$IN_EVERY_GUEST")
	process_id pid qemu || unproved 'the VM has ended'
	for file in "/proc/$pid/fd"/*; do
		[[ -f $file && $(readlink -- "$file") == /memfd:memory-backend* ]] || continue
		search -- -o <"$file"
		fail_for_keys "in the guest's memory"
		require_finished_search 1
		[[ $FOUND == *"$IN_EVERY_GUEST"* ]] || unproved "the search missed a text that is in every guest's memory"
		passed "no key is in the guest's memory $KEYS_SOUGHT"
	done
	unproved "the guest's memory cannot be opened"
}

# All that the guest has ever written and that is still kept, the layers of snapshots included.
check_key_disks() {
	keys_gather
	search --read "$BOX_DATA/layers" /disks/layers --read "$BOX_DATA/state.qcow2" /disks/state -- -roh /disks
	fail_for_keys "on the box's disks, or in a snapshot of them"
	require_finished_search 1
	passed "no key is on the box's disks $KEYS_SOUGHT"
}

# Takes out of FOUND the files that the running box cannot see.
keys_drop_hidden_files() {
	local line shown=''
	hide_is_in_use || return 0
	while IFS= read -r line; do
		if [[ $line =~ ^/given/[0-9]+/(.+) && -n $(printf '%s\0' "${BASH_REMATCH[1]}" | helper hide hidden "$BOX_RUN/hide/names" | tr -d '\0') ]]; then
			continue
		fi
		shown+=${shown:+$'\n'}$line
	done <<<"$FOUND"
	FOUND=$shown
}

check_key_files() {
	local index folders=(--read "$BOX_RUN/guest" /given/aibox) file
	keys_gather
	for index in "${!MOUNT_HOSTS[@]}"; do folders+=(--read "${MOUNT_HOSTS[index]}" "/given/$index"); done
	search --any-mode "${folders[@]}" -- -rlZ --line-buffered -D skip /given
	keys_drop_hidden_files
	if [[ $'\n'$FOUND =~ $'\n'/given/([0-9]+|aibox)(/[^$'\n']*) ]]; then
		file=/aibox${BASH_REMATCH[2]}
		[[ ${BASH_REMATCH[1]} == aibox ]] || file=${MOUNT_HOSTS[BASH_REMATCH[1]]}${BASH_REMATCH[2]}
		for index in "${!KEY_TEXTS[@]}"; do file=${file//"${KEY_TEXTS[index]}"/KEY}; done
		failed "a key is in a file that the guest can read: $(helper guard visible <<<"$file")" \
			"take it out of that file or of the setting 'env', revoke it, and set a new one: aibox key set PROVIDER"
	fi
	# Status 2 without a message is a file that went away meanwhile, or is another user's.
	require_finished_search 2
	[[ -z $FOUND ]] || unproved 'the search could not be run'
	passed "no key is in the share, the mounts or /aibox $KEYS_SOUGHT"
}

check_subscription() {
	if subscription_pays; then
		unavailable 'your Claude subscription pays, so the guest can read its token and no cap applies' \
			'use a key: aibox key set anthropic, then: aibox login claude --use key'
	fi
	if [[ -e $BOX_RUN/guest/settings/claude-token ]]; then
		failed 'the guest still has a subscription token, though the subscription does not pay' "$(box_command restart)"
	fi
	passed 'the host gives the guest no subscription token'
}
