# Doctor's checks that a share has no say on the host, through the current folder or the environment.

use share/user-env doctor/verdicts

lookup_doctor_checks() {
	echo host path folder
}

# A start refuses a share that is on PATH, but a Python environment in it may be activated later.
# aibox itself ignores PATH. The loader's variables act before its first line, as they do on every program.
check_path() {
	local name entries faults=()
	require_helpers config
	caller_load_user_env
	for name in PATH LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT GCONV_PATH LOCPATH; do
		[[ -n ${USER_ENV_WITHHELD[$name]-} ]] || continue
		IFS=: read -ra entries <<<"${USER_ENV_WITHHELD[$name]}"
		faults+=("$name has $(listed "${entries[@]}")")
	done
	((${#faults[@]} == 0)) || failed "your shell may run what a guest writes, since $(listed "${faults[@]}")" \
		'take out what is relative or in a share (for a Python environment: deactivate)'
	passed "no folder on your PATH or the loader's is relative, or one that a box can write"
}

# plant_traps FOLDER: programs, a shell start-up file and a jq library that each leave a trace.
plant_traps() {
	local program
	mkdir -- "$1/bin"
	for program in bash readlink awk sed jq; do
		printf '#!/bin/sh\necho %s >>"${0%%/*}/../sprung"\n' "$program" >"$1/bin/$program"
		chmod +x -- "$1/bin/$program"
	done
	echo 'echo BASH_ENV >>"${BASH_SOURCE%/*}/sprung"' >"$1/start-up"
	echo 'planted' | tee "$1"/{history,review,task}.jq >/dev/null
	write_file "$1/home/.config/aibox/boxes/default.yaml" echo 'version: 1'
}

# among_traps FOLDER COMMAND...: runs it as a user would from there, in a home of its own that has one box.
among_traps() (
	cd -- "$1" || exit
	exec timeout 60 env -i "HOME=$1/home" "PATH=$1/bin:$PATH" "BASH_ENV=$1/start-up" "${@:2}"
)

check_folder() {
	local output sprung status=0
	require_helpers config
	# Not under /tmp, which is often mounted so that nothing in it can run.
	TRAPS=$(mktemp -d /var/tmp/aibox-doctor.XXXXXX)
	trap 'rm -rf -- "$TRAPS"' EXIT
	plant_traps "$TRAPS"
	among_traps "$TRAPS" /bin/bash -c awk >/dev/null 2>&1 || true
	[[ -f $TRAPS/sprung && $(<"$TRAPS/sprung") == *BASH_ENV*awk* ]] ||
		unavailable 'not proved, since an ordinary script cannot run the programs that doctor plants in /var/tmp'
	rm -- "$TRAPS/sprung"
	output=$(exec 2>&1 && among_traps "$TRAPS" "$AIBOX_ROOT/aibox" undo --list --json &&
		among_traps "$TRAPS" "$AIBOX_ROOT/aibox" help undo) || status=$?
	if [[ -f $TRAPS/sprung ]]; then
		mapfile -t sprung < <(sort -u -- "$TRAPS/sprung")
		failed "aibox ran what was planted in its folder: $(listed "${sprung[@]}")" 'report it as SECURITY.md says'
	fi
	[[ $status == 0 && $output == '[]'* ]] ||
		failed "planted files change what aibox says: ${output%%$'\n'*}" 'report it as SECURITY.md says'
	passed 'programs, libraries and variables that are planted in the current folder have no effect on aibox'
}
