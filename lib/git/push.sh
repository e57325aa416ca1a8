# The push that is being decided: the refs that it would move, and why it is refused. Only this file changes the two lists.

# "OLD NEW REF" lines.
declare -ga GATE_UPDATES=()
declare -ga GATE_REFUSALS=()

push_add_update() {
	GATE_UPDATES+=("$1")
}

# push_load_updates FILE
push_load_updates() {
	mapfile -t GATE_UPDATES <"$1"
}

# push_refuse REASON
push_refuse() {
	GATE_REFUSALS+=("$1")
}

push_is_refused() {
	((${#GATE_REFUSALS[@]} > 0))
}
