# How much disk space and memory the host has left.

# free_bytes FOLDER
free_bytes() {
	local product
	product=$(stat -f -c '%a * %S' -- "$1") && echo $((product))
}

# require_free_space FOLDER BYTES PURPOSE [COMMAND_TO_REPEAT]
require_free_space() {
	local free
	free=$(free_bytes "$1")
	((free >= $2)) ||
		die "the disk that holds $1 is too full: $3 needs $(human_size "$2") free, and it has $(human_size "$free")" \
			"see what takes its space: aibox disk" "free some space, then${4:+: }${4:- run the command again}"
}

# proc_bytes VARIABLE FILE LABEL: a figure that a file of /proc gives in kB, or 0.
proc_bytes() {
	local proc_text=''
	{ IFS= read -rd '' proc_text <"$2"; } 2>/dev/null || true
	[[ $proc_text =~ $3:[[:space:]]+([0-9]+) ]] || true
	printf -v "$1" '%d' "$((${BASH_REMATCH[1]:-0} << 10))"
}
