# shellcheck shell=bash
# Namespaces that last for one test. Call end_started in teardown.

STARTED=()

# start COMMAND...: runs a program in the background until the test ends. Its process is $!.
start() {
	"$@" 3>&- &
	STARTED+=($!)
}

end_started() {
	((${#STARTED[@]} > 0)) || return 0
	kill "${STARTED[@]}" 2>/dev/null || true
	wait "${STARTED[@]}" 2>/dev/null || true
}

# hold_namespaces COMMAND...: keeps alive the namespaces that an unshare command makes, in process $!.
hold_namespaces() {
	start "$@" sleep 300
	eventually 5 grep -qx sleep "/proc/$!/comm"
}
