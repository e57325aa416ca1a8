# What a guest says about its agents. It may lie or flood, so all of it is bounded, and its text is made harmless here,
# once. services/guest/agent-states sends the line "agents", a line for each agent, and a NUL:
#
#   PID-START SESSION HARNESS STATE CHANGE running|ended none|open|silent BRANCH FOLDER
#
# services/host/agents keeps the latest in BOX_RUN/claims, with the host's own times, so that no reader waits for a guest.

use settings/harness vm/link

CLAIMS_LIMIT=32
# shellcheck disable=SC2034 # Read by services/host/agents.
CLAIMS_REPORT_BYTES=16384
CLAIM_TEXT_BYTES=200
# An agent's first request may come before the report of it, so its own word for its start is taken, so far back.
CLAIM_EARLIER_SECONDS=60
CLAIM_FORM='^([0-9]{1,10}-[1-9][0-9]{0,11}) ([0-9]{1,10}) ([^ ]{0,40}) (unknown|ready|working|waiting|failed|finished) ([0-9]{1,10}) (running|ended) (none|open|silent) ([^ ]*) (.*)$'
# Bytes that are whole characters of UTF-8.
CLAIM_TEXT_FORM=$'^([ -~]|[\302-\337][\200-\277]|(\340[\240-\277]|[\341-\354\356\357][\200-\277]|\355[\200-\237])[\200-\277]|(\360[\220-\277]|[\361-\363][\200-\277]|\364[\200-\217])[\200-\277][\200-\277])*'

# SESSION is the pid of the aibox command that it was started under, or 0. Its tokens count from "began". "since" is when the
# host first saw its state. "shared" is true once another agent has run beside it. "news" is what the user has yet to be told.
CLAIM_FIELDS=(id session harness state change life terminal branch folder began since shared news)

declare -ga CLAIM_IDS=()
# By "ID.FIELD".
declare -gA CLAIM=()
# Whether the guest is being followed, so that the claims are of now.
CLAIMS_ARE_CURRENT=false
# Before this time the box has used up its notices (lib/activity/notices.sh).
CLAIMS_NOTICE_CLOCK=0

claims_print() {
	local id field
	echo "aibox-claims 1 $CLAIMS_ARE_CURRENT $CLAIMS_NOTICE_CLOCK"
	for id in "${CLAIM_IDS[@]}"; do
		for field in "${CLAIM_FIELDS[@]}"; do printf '%s\037' "${CLAIM[$id.$field]}"; done
		echo
	done
}

# claims_save true|false: whether they are current. Not by write_file, which would make the folder of a stopped box again.
claims_save() {
	CLAIMS_ARE_CURRENT=$1
	claims_print >"$BOX_RUN/claims.partial"
	mv -fT -- "$BOX_RUN/claims.partial" "$BOX_RUN/claims"
}

claims_load() {
	local lines=() line values index current
	CLAIM_IDS=() CLAIM=() CLAIMS_ARE_CURRENT=false CLAIMS_NOTICE_CLOCK=0
	{ mapfile -t lines <"$BOX_RUN/claims"; } 2>/dev/null || true
	[[ ${lines[0]-} == 'aibox-claims 1 '* ]] || return 0
	read -r _ _ current CLAIMS_NOTICE_CLOCK <<<"${lines[0]}"
	if $current && process_alive tunnel/agents && link_is_up; then CLAIMS_ARE_CURRENT=true; fi
	for line in "${lines[@]:1}"; do
		IFS=$'\037' read -ra values <<<"$line"
		CLAIM_IDS+=("${values[0]}")
		for index in "${!CLAIM_FIELDS[@]}"; do CLAIM[${values[0]}.${CLAIM_FIELDS[index]}]=${values[index]-}; done
	done
}

# claims_set_notice_clock TIME
claims_set_notice_clock() {
	CLAIMS_NOTICE_CLOCK=$1
}

# claim_set ID FIELD VALUE
claim_set() {
	CLAIM[$1.$2]=$3
}

# claim_set_text ID FIELD TEXT: with "?" for control characters and for those that hide or reorder text. It ends before
# the first byte that is not UTF-8.
claim_set_text() {
	local text=${3:0:CLAIM_TEXT_BYTES}
	if [[ $text == *[^\ -~]* ]]; then
		printable text "${text//$'\t'/?}"
		text=${text//$'\342\200'[$'\213'-$'\217'$'\250'-$'\256']/?}
		text=${text//$'\342\201'[$'\246'-$'\251']/?}
		[[ $text =~ $CLAIM_TEXT_FORM ]] && text=${BASH_REMATCH[0]}
	fi
	CLAIM[$1.$2]=$text
}

# claim_find_record VARIABLE ID: the host's record of that agent's terminal session (lib/session/agents.sh), if it has one.
claim_find_record() {
	local claim_records=("$BOX_RUN"/agents/*-"${CLAIM[$2.session]}".what)
	((${#claim_records[@]})) && printf -v "$1" '%s' "${claim_records[0]%.what}"
}

claim_is_detached() {
	local record
	claim_find_record record "$1" && process_gone "$record"
}

# claim_take ID SESSION HARNESS STATE CHANGE LIFE TERMINAL BRANCH FOLDER
claim_take() {
	local id=$1 harness=$3 began=${1#*-} now=$EPOCHSECONDS
	if [[ -z ${CLAIM[$id.id]-} ]]; then
		began=$((began > now ? now : began < now - CLAIM_EARLIER_SECONDS ? now - CLAIM_EARLIER_SECONDS : began))
		CLAIM+=([$id.id]=$id [$id.began]=$began [$id.shared]=false [$id.news]='' [$id.state]='' [$id.change]='')
	fi
	if [[ "$4 $5" != "${CLAIM[$id.state]} ${CLAIM[$id.change]}" ]]; then
		CLAIM[$id.since]=$EPOCHSECONDS CLAIM[$id.news]=''
		if [[ $4 == @(waiting|failed|finished) ]]; then CLAIM[$id.news]=$4; fi
	fi
	harness_is_agent "$harness" || harness=
	CLAIM+=([$id.session]=$2 [$id.harness]=$harness [$id.state]=$4 [$id.change]=$5 [$id.life]=running [$id.terminal]=$7)
	claim_set_text "$id" branch "$8"
	claim_set_text "$id" folder "$9"
	if [[ $6 == ended ]]; then claim_end "$id"; fi
}

# An end in the middle of the work is news, unless the user sat at the agent's terminal.
claim_end() {
	local state=${CLAIM[$1.state]}
	[[ ${CLAIM[$1.life]} == running ]] || return 0
	CLAIM[$1.life]=ended
	[[ $state == finished ]] || CLAIM[$1.since]=$EPOCHSECONDS
	if [[ $state == working && ${CLAIM[$1.terminal]} == none ]] || { [[ $state == @(working|unknown) ]] && claim_is_detached "$1"; }; then
		CLAIM[$1.news]=ended
	elif [[ ${CLAIM[$1.news]} == waiting ]]; then
		CLAIM[$1.news]=''
	fi
}

# Those that have ended are kept for their news and their rows, the latest first, as far as there is room.
claims_keep_ended() {
	local id field room=$CLAIMS_LIMIT
	for id; do
		claim_end "$id"
		if ((room-- > 0)); then
			CLAIM_IDS+=("$id")
		else
			for field in "${CLAIM_FIELDS[@]}"; do unset "CLAIM[$id.$field]"; done
		fi
	done
}

# claims_take REPORT: a line that is no claim is passed over.
claims_take() {
	local lines line id earlier=("${CLAIM_IDS[@]}") gone=() running=()
	local -A listed=()
	mapfile -t -s 1 -n "$CLAIMS_LIMIT" lines <<<"$1"
	CLAIM_IDS=()
	for line in "${lines[@]}"; do
		[[ $line =~ $CLAIM_FORM && -z ${listed[${BASH_REMATCH[1]}]-} ]] || continue
		id=${BASH_REMATCH[1]}
		listed[$id]=1 CLAIM_IDS+=("$id")
		claim_take "${BASH_REMATCH[@]:1}"
		[[ ${CLAIM[$id.life]} == ended ]] || running+=("$id")
	done
	for id in "${earlier[@]}"; do [[ -n ${listed[$id]-} ]] || gone+=("$id"); done
	claims_keep_ended "${gone[@]}"
	((${#running[@]} < 2)) || for id in "${running[@]}"; do CLAIM[$id.shared]=true; done
}
