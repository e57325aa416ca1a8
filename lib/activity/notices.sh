# Telling the user that a box's agent has finished or waits. A guest can claim that without end, so a box has a few
# notices at once and then one a minute. News that has to wait is told later if it still holds, all in one notice.

use settings/kinds settings/read notify/send activity/claims

NOTICE_BURST=5
NOTICE_SECONDS=60

declare -gA NOTICE_WORDS=([finished]='has finished' [waiting]='waits for you' [failed]='has stopped on an error' [ended]='has ended')

# notices_find_news ARRAY: the agents that have some.
notices_find_news() {
	local -n notices_ids=$1
	local id
	notices_ids=()
	for id in "${CLAIM_IDS[@]}"; do [[ -z ${CLAIM[$id.news]} ]] || notices_ids+=("$id"); done
}

notices_are_due() {
	local ids
	notices_find_news ids
	((${#ids[@]}))
}

# notice_send ID...: the title is the host's words alone. The settings are read now, so a change needs no restart.
notice_send() {
	local kind=box name=$BOX project=$BOX body='' news=${CLAIM[$1.news]}
	if kind_read_workspace name project; then kind=workspace; fi
	[[ -z ${CLAIM[$1.folder]} ]] || body+="Folder: ${CLAIM[$1.folder]}"$'\n'
	[[ -z ${CLAIM[$1.branch]} ]] || body+="Branch: ${CLAIM[$1.branch]}"$'\n'
	if (($# > 1)); then body+="There is news of $(counted $(($# - 1)) 'more agent'). "; fi
	config_load
	notify_send "aibox: ${CLAIM[$1.harness]:-an agent} ${NOTICE_WORDS[$news]} in $kind '$name'" "${body}See: aibox ps" \
		"AIBOX_EVENT=$news" "AIBOX_KIND=$kind" "AIBOX_NAME=$name" "AIBOX_PROJECT=$project" "AIBOX_HARNESS=${CLAIM[$1.harness]}"
}

# One notice is under way at a time, and in the background, since the user's program may be slow.
notices_tell() {
	local id ids clock=$CLAIMS_NOTICE_CLOCK now=$EPOCHSECONDS
	notices_find_news ids
	((${#ids[@]})) && process_gone tunnel/notice || return 0
	# The second case is a host's clock that was set back.
	if ((clock < now || clock > now + NOTICE_BURST * NOTICE_SECONDS)); then clock=$now; fi
	((clock - now <= (NOTICE_BURST - 1) * NOTICE_SECONDS)) || return 0
	claims_set_notice_clock $((clock + NOTICE_SECONDS))
	notice_send "${ids[@]}" &
	process_record tunnel/notice $!
	for id in "${ids[@]}"; do claim_set "$id" news ''; done
	claims_save "$CLAIMS_ARE_CURRENT"
}
