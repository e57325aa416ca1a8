# A machine that the user's own ssh reaches, with their settings and keys. It runs "aibox job" there.

use share/user-env job/folder

SSH_GREETING=aibox-job
SSH_SAID_BYTES=4000

# The machine is given nothing but the job, whatever the user's settings forward to it. One connection serves all calls.
# shellcheck disable=SC2054 # One word an option.
SSH_JOB_OPTIONS=(-T -a -x -e none -o{ClearAllForwardings=yes,Tunnel=no,GSSAPIDelegateCredentials=no,RemoteCommand=none,PermitLocalCommand=no}
	-o{ConnectTimeout=15,ServerAliveInterval=10,ServerAliveCountMax=3,ControlMaster=auto,ControlPersist=30})

# What the machine's start-up files print comes before the greeting.
ssh_skip_to_answer() {
	local line
	for _ in {1..1000}; do
		IFS= read -r -n 4096 line || break
		if [[ $line == "$SSH_GREETING" ]]; then exec cat; fi
	done
}

# ssh_ask HOST ACTION WORD...: the words are IDs and numbers, which no shell changes. A command without a login may lack
# the folder in which setup puts aibox.
ssh_ask() {
	local ssh options=("${SSH_JOB_OPTIONS[@]}" "-oControlPath=$RUN_DIR/ssh-%C")
	caller_find_program ssh ssh || die 'ssh is not installed' 'install it: aibox setup packages'
	{ : </dev/tty; } 2>/dev/null || options+=(-oBatchMode=yes)
	mkdir -p -- "$RUN_DIR" || die "cannot make $RUN_DIR"
	as_caller "$ssh" "${options[@]}" -- "$1" "sh -c 'PATH=\$PATH:\$HOME/.local/bin; echo; echo $SSH_GREETING; exec aibox job ${*:2}'" | ssh_skip_to_answer
}

# ssh_tell HOST ACTION WORD...: ssh_ask, for a user who waits. Dies with the cause in our words, and then the machine's.
ssh_tell() {
	local status=0 said
	said=$(ssh_ask "$@" 2>&1 | tr -d '\0\r' | tail -c "$SSH_SAID_BYTES" | sed -E 's/^aibox: (warning: )?//') || status=$?
	case $status in
	0) [[ -z $said ]] || warn "$1 says:" "$said" ;;
	127) die "$1 has no aibox, neither on the PATH of a command over ssh nor in ~/.local/bin" 'install it there, and run its ./setup.sh' ;;
	2) die "the aibox of $1 is too old to read the job" "update it: ssh -t $1 aibox update scripts" ;;
	1) die "$1 cannot run the job. It says, of commands to run there:" "$said" ;;
	*) note "Cannot reach $1:" ${said:+"$said"} && return 255 ;;
	esac
}

# ssh_check HOST PLAN
ssh_check() {
	local status
	attempt status ssh_tell "$1" check <"$2"
	((status != 255)) || die 'nothing was started' "see whether this works: ssh $1 true"
	((status == 0)) || exit 1
}

# ssh_send HOST JOB
ssh_send() {
	ssh_tell "$1" take "$2" < <(tar -c -C "$JOB_FOLDER" .)
}
