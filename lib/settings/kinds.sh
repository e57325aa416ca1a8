# The kinds of box, and what each gets, whatever its settings say. Files in BOX_DATA tell the kind:
#
#   project       has none of these. The user made it, and it lasts
#   workspace     has "workspace/name", and is named ws-ID. Its settings are read over its project's
#   task          has "task". The throw-away box of a task, with a copy of its project's settings
#   job           has "task" and "job", and is named job-ID. That of a task which another computer has sent
#   opened        has "sealed". A throw-away copy of a snapshot, for study
#   sealed-task   has "task" and "sealed". A task's box whose agent has ended or was stopped
#
# What this table does not name, no box gets. So a new door stays shut until it is listed here.

declare -gA KINDS_THAT_GET=(
	['door-proxy']='project workspace task job'
	['door-broker']='project workspace task job'
	# It may ask the user, and wait for the answer.
	['door-inbox']='project workspace'
	# A workspace does not inherit the settings that open these five (helpers/config/schema.c).
	['brokered-apis']='project workspace'
	['door-mcp']='project workspace'
	['door-gate']='project workspace'
	['door-ide']='project workspace'
	['door-clipboard']='project workspace'
	['door-guard']='project workspace task job opened sealed-task'
	# The folder of the doors' sockets, in the sandbox of the SSH master.
	['door-sockets']='project workspace task job'
	['writable-folders']='project'
	['services']='project workspace'
	# The settings of all boxes, the configured mounts, and the installing of packages and harnesses.
	['settings']='project workspace task job'
	# Its file is all that it has, but for the keys that describe this machine (helpers/config/schema.c).
	['job-settings']='job'
	# A change to its project's file is copied to it while it runs.
	['copied-settings']='task'
	['global-timed-rules']='project workspace task opened sealed-task'
	['git-settings']='project workspace task opened sealed-task'
	# Without systemd units, a VM stays among its task's own processes, so that whatever ends those ends it too.
	['units']='project workspace opened'
	# A task works on its own clone, and must be able to hand that over when a mounted folder has moved.
	['moved-folder-check']='project opened'
	# A shell is let in although the guest is in emergency mode, since the box is there to be looked into.
	['study']='opened sealed-task'
	# A fork's box is listed, counted, reset and removed only with its task or workspace.
	['own-listing']='project opened'
	# It is updated, can start tasks, and keeps logins that are worth a warning when they are lost.
	['long-life']='project'
	['task-note']='task job sealed-task'
	['workspace-note']='workspace'
	# "aibox ps" lists it by its name and branch, with or without an agent.
	['workspace-row']='workspace'
	# The host follows what its guest says about its agents. A task's state is in the host's own record.
	['agent-claims']='project workspace'
	# The setting "idle-shutdown" applies to it.
	['idle-shutdown']='project workspace'
	# It stops when idle unless that is switched off, so a command that needs it starts it.
	['start-on-use']='workspace'
	# It may start although the host has too little memory left for it.
	['overcommit']='project opened sealed-task'
)

# box_gets NAME: for the current box.
box_gets() {
	local kind=project data=${BOX_DATA-/nonexistent}
	if [[ ${BOX-} == ws-* && -f $data/workspace/name ]]; then
		kind=workspace
	elif [[ -f $data/task && -f $data/sealed ]]; then
		kind=sealed-task
	elif [[ -f $data/job ]]; then
		kind=job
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

# kind_make_job DATA_FOLDER MACHINE_BOX JOB_FOLDER
kind_make_job() {
	write_file "$1/job" printf 'aibox-job 1 %s\n%s\0' "$2" "$3"
	kind_make_task "$1"
}

# kind_read_job BOX_VARIABLE FOLDER_VARIABLE: of the current box. Fails if it is no job's.
kind_read_job() {
	[[ -f $BOX_DATA/job ]] && { read -r _ _ "$1" && IFS= read -rd '' "$2"; } <"$BOX_DATA/job"
}

# kind_lock DATA_FOLDER: for good, and before the box first starts. A task or a workspace can be locked (docs/locked.md).
kind_lock() {
	write_file "$1/locked" echo 'aibox-locked 1'
}

box_is_locked() {
	[[ -f ${BOX_DATA-/nonexistent}/locked ]]
}

# kind_make_workspace DATA_FOLDER NAME PROJECT_BOX
kind_make_workspace() {
	write_file "$1/workspace/name" echo "aibox-workspace 1 $2 $3"
}

# kind_read_workspace NAME_VARIABLE PROJECT_VARIABLE [DATA_FOLDER]: by default of the current box. Fails if it is no
# workspace.
kind_read_workspace() {
	local workspace_data=${3-${BOX_DATA-}}
	[[ ${workspace_data##*/} == ws-* && -f $workspace_data/workspace/name ]] || return 1
	read -r _ _ "$1" "$2" <"$workspace_data/workspace/name" || true
}

# kind_seal DATA_FOLDER COMMAND...: the command prints the only folders that the box gets, as mounts_save writes them.
kind_seal() {
	write_file "$1/sealed" "${@:2}"
}

kind_unseal() {
	rm -f -- "$BOX_DATA/sealed"
}

kind_sealed_mounts_file() {
	printf '%s' "$BOX_DATA/sealed"
}
