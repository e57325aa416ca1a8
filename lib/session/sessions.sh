# What is running in a box for the user: shells and commands, recorded in BOX_RUN/sessions under
# the pid of their aibox command, and agents, which live on in the guest without one.

use settings/workspaces runtime/running share/mounts share/pins vm/link ports/host-ports desktop/terminal activity/in-use

AGENTS_IN_GUEST=/run/aibox/agents
SESSION_CLIENT=

# session_begin DESCRIPTION
session_begin() {
	[[ -d $BOX_RUN/sessions ]] || mkdir -p -- "$BOX_RUN/sessions"
	printf '%s\n' "${1//$'\n'/ }" >"$BOX_RUN/sessions/$$.what"
	process_record "sessions/$$" $$
	in_use_record
}

session_end() {
	local had_forwards=false
	# The terminal must be the user's again before their prompt appears.
	if [[ -n $SESSION_CLIENT ]] && kill "$SESSION_CLIENT" 2>/dev/null; then wait "$SESSION_CLIENT" || true; fi
	terminal_tidy
	terminal_repeat_paste_fault
	if [[ -e $BOX_RUN/sessions/$$.forwards ]]; then had_forwards=true; fi
	rm -f -- "$BOX_RUN/sessions/$$".*
	$had_forwards || return 0
	use box/forwards
	forwards_sync
}

# session_forward PORT|HOST:GUEST...: for as long as this session lasts. Needs config_load.
session_forward() {
	local pair
	(($#)) || return 0
	use box/forwards
	for pair; do
		parse_port_pair "$pair"
		if is_console_port "$HOST_PORT"; then
			die "port $HOST_PORT is kept for the web console" "use another on the host, as in: 1$HOST_PORT:$GUEST_PORT"
		fi
		local_forward "$HOST_PORT" "$GUEST_PORT" >>"$BOX_RUN/sessions/$$.forwards"
	done
	forwards_sync
	for pair; do
		parse_port_pair "$pair"
		if forward_is_active "$(local_forward "$HOST_PORT" "$GUEST_PORT")"; then
			note "http://127.0.0.1:$HOST_PORT leads to port $GUEST_PORT in the box."
		fi
	done
}

# session_folder VARIABLE: the current folder when the box has it, else the share or the clone, else the guest's home.
# Dies if the guest has another folder there than the host.
session_folder() {
	pins_require
	guest_path_of "$1" "$CALLER_DIR" && return 0
	clone_read _ "$1" && return 0
	if [[ ${MOUNT_WRITABLE[0]-} == true ]]; then printf -v "$1" '%s' "${MOUNT_GUESTS[0]}"; else printf -v "$1" /home/agent; fi
}

# session_script VARIABLE FOLDER SCRIPT: SCRIPT, run in that folder with the box's variables. AIBOX_SESSION
# comes back in what the guest says of an agent that is started there (lib/activity/claims.sh).
session_script() {
	local session_words session_clone
	shell_words session_words "$2"
	# A clone lacks the folders that git does not track.
	if clone_read _ session_clone; then
		shell_words session_clone "$session_clone"
		session_words+=" 2>/dev/null || cd -- $session_clone"
	fi
	printf -v "$1" '. /run/aibox/enter.sh; export AIBOX_SESSION=%s; cd -- %s || exit 125; %s' $$ "$session_words" "$3"
}

# ssh ends with 255 both when the link is lost and when the command does.
session_lost_link() {
	local pid
	(($1 == 255)) || return 1
	pause 0.2
	process_id pid tunnel/master || pid=gone
	[[ $pid != "$SESSION_MASTER" ]]
}

# session_ssh -T|-tt SCRIPT [resumable]: sets SESSION_STATUS. In the background, so that a trap can run
# meanwhile. A resumable program keeps its terminal modes when the link is lost.
# shellcheck disable=SC2034 # Read by the callers.
session_ssh() {
	local relay
	terminal_relay relay "$1"
	link_client_command
	process_id SESSION_MASTER tunnel/master || SESSION_MASTER=
	SESSION_STATUS=0
	"${relay[@]}" "${LINK_SSH[@]}" "$1" guest "$2" <&0 &
	SESSION_CLIENT=$!
	wait "$SESSION_CLIENT" || SESSION_STATUS=$?
	# A trapped signal ends the first wait early, and the relay must have restored the terminal before we go on.
	((${#relay[@]} == 0)) || wait "$SESSION_CLIENT" 2>/dev/null || true
	SESSION_CLIENT=
	terminal_relay_ended "$SESSION_STATUS"
	[[ ${3-} == resumable ]] || terminal_tidy
}

# session_command -T|-tt FOLDER WORDS: one command, which ends with this process. Sets SESSION_STATUS.
session_command() {
	local script
	SESSION_TAG=aibox-$$-$SRANDOM
	# The guest's shell stays as the command's parent, and turns a death by signal into an exit status, which sshd would
	# not do. Its own message about that is dropped.
	session_script script "$2" "{ (exec -- $3 2>&3 3>&-); } 3>&2 2>/dev/null; exit"
	trap 'session_pass_signal INT' INT
	trap 'session_pass_signal TERM' TERM
	trap 'session_pass_signal HUP' HUP
	session_ssh "$1" ": $SESSION_TAG; $script"
	trap - INT TERM HUP
	if session_lost_link "$SESSION_STATUS"; then
		warn "the link to box '$BOX' was lost while the command ran" "see: $(box_command status)"
	fi
}

# ssh does not pass signals on, so the signal is sent by a second command. SESSION_TAG, in the command line of the
# guest's shell, finds the process group.
session_pass_signal() {
	trap - INT TERM HUP
	link_run 30 "kill -$1 -- -\$(pgrep -of ' -c [:] $SESSION_TAG;')" </dev/null >/dev/null 2>&1 || true
	kill "$SESSION_CLIENT" 2>/dev/null || true
}

# The agents that the host started and nobody is attached to, less those that the guest says have ended.
detached_agents() {
	local records=("$BOX_RUN"/agents/*.what) record alive
	((${#records[@]})) || return 0
	alive=$(link_run 30 "ls $AGENTS_IN_GUEST; true" </dev/null 2>/dev/null | head -c 65536 | tr -d '\0') ||
		alive=${records[*]/%.what/.socket}
	for record in "${records[@]}"; do
		record=${record##*/}
		record=${record%.what}
		if process_gone "agents/$record" && [[ $alive == *"$record.socket"* ]]; then echo "$record"; fi
	done
}

sessions_describe() {
	local pid record
	for record in "$BOX_RUN"/sessions/*.what; do
		record=${record##*/}
		if process_id pid "sessions/${record%.what}" && ((pid != $$)); then
			printf '%s (process %s)\n' "$(<"$BOX_RUN/sessions/$record")" "$pid"
		fi
	done
	for record in $(detached_agents); do printf '%s (detached)\n' "$(<"$BOX_RUN/agents/$record.what")"; done
}

# sessions_confirm_end VERB: dies unless nothing is running, or the user agrees to end it.
sessions_confirm_end() {
	local live
	vm_running || return 0
	live=$(sessions_describe)
	[[ -n $live ]] || return 0
	note "These are running in box '$BOX':" "$live"
	confirm "End them and $1?" || die 'nothing was changed' 'to go ahead without the question, add --yes'
}

# What the user should know when a shell or an agent ends. session_notices SINCE
session_notices() {
	use net/log guard/scan
	netlog_blocked_notice "$1"
	pins_warn
	guard_notice
}
