# The kinds of box, and what each gets, whatever its settings say. Two files in BOX_DATA tell the kind:
#
#   project       has neither. The user made it, and it lasts
#   task          has "task". The throw-away box of a task, with a copy of its project's settings
#   opened        has "sealed". A throw-away copy of a snapshot, for study
#   sealed-task   has both. A task's box whose agent was stopped, kept until its commits are collected
#
# What this table does not name, no box gets. So a new door stays shut until it is listed here.

declare -gA KINDS_THAT_GET=(
	['door-proxy']='project task'
	['door-broker']='project task'
	['door-gate']='project'
	['door-ide']='project'
	['door-clipboard']='project'
	['door-guard']='project task opened sealed-task'
	# The folder of the doors' sockets, in the sandbox of the SSH master.
	['door-sockets']='project task'
	['writable-folders']='project'
	['services']='project'
	# The settings of all boxes, the configured mounts, and the installing of packages and harnesses.
	['settings']='project task'
	# Without systemd units, a VM stays among its task's own processes, so that whatever ends those ends it too.
	['units']='project opened'
	# A task works on its own clone, and must be able to hand that over when a mounted folder has moved.
	['moved-folder-check']='project opened'
	# A shell is let in although the guest is in emergency mode, since the box is there to be looked into.
	['study']='opened sealed-task'
	# A task's box is listed, counted and removed with its task.
	['own-listing']='project opened'
	# It is updated, can start tasks, and keeps logins that are worth a warning when they are lost.
	['long-life']='project'
	['task-note']='task sealed-task'
)

# box_gets NAME: for the current box.
box_gets() {
	local kind=project data=${BOX_DATA-/nonexistent}
	if [[ -f $data/task && -f $data/sealed ]]; then
		kind=sealed-task
	elif [[ -f $data/task ]]; then
		kind=task
	elif [[ -f $data/sealed ]]; then
		kind=opened
	fi
	[[ " ${KINDS_THAT_GET[$1]-} " == *" $kind "* ]]
}

# kind_make_task DATA_FOLDER
kind_make_task() {
	write_file "$1/task" echo 'aibox-task 1'
}

# kind_seal DATA_FOLDER COMMAND...: the command prints the only folders that the box gets, as mounts_save writes them.
kind_seal() {
	write_file "$1/sealed" "${@:2}"
}

kind_sealed_mounts_file() {
	printf '%s' "$BOX_DATA/sealed"
}
