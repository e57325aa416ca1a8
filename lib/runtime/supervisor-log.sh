# Where the output of a supervisor and its children goes.

# log_to NAME: sends this process's output to the box's bounded log of that name.
log_to() {
	mkdir -p -- "$BOX_LOGS"
	LOG_FILE=$BOX_LOGS/$1.log LOG_WRITER=
	# The shell reports a killed writer to that very writer.
	trap : PIPE
	exec > >(:) 2>&1
	log_keep_writer
}

# A killed writer is replaced on the same pipe, or each process that logs would die of SIGPIPE.
log_keep_writer() {
	local reader
	if [[ -n $LOG_WRITER && -d /proc/$LOG_WRITER ]]; then return 0; fi
	exec {reader}<"/proc/$$/fd/1"
	(
		trap '' TERM INT HUP
		exec "$AIBOX_BIN/aibox-log" "$LOG_FILE"
	) <&"$reader" >/dev/null 2>&1 &
	LOG_WRITER=$!
	exec {reader}<&-
}
