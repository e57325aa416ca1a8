#: aibox uninstall [--yes]
#:
#: Remove all your boxes, images, keys, settings and logs.
#:
#: It also removes the systemd units, the link on your PATH and the line in
#: ~/.ssh/config. Shared folders are never touched. It ends by saying how to remove
#: the program itself.
#:
#:   --yes   do not ask

use base/options base/path-identity settings/boxes settings/read runtime/supervisors share/mounts vm/apparmor
use vm/logout vm/state install/image-build guard/scan desktop/ssh-entry box/lifecycle history/store task/record
use settings/kinds settings/workspaces task/spawn job/folder

# Each path is named, and not the folders above them, since people keep files of their own there, and even the checkout.
OUR_PATHS=("$DATA_DIR"/{boxes,images,jobs,keys,sent,tasks,timed-rules} "$GLOBAL_CONFIG" "$CONFIG_DIR/.data-home")
if [[ $STATE_DIR -ef $DATA_DIR || $STATE_DIR -ef $CONFIG_DIR ]]; then
	OUR_PATHS+=("$STATE_DIR"/{declined,drafts,libvirt,locks,remote-ssh-{accepted,offered},{helpers,image-build,kernel,packages}.log})
else
	OUR_PATHS+=("$STATE_DIR")
fi
PATH_LINK=$HOME/.local/bin/aibox

cmd_uninstall() {
	local name
	options_read --yes "$@"
	operands_at_most 0
	[[ -z $NAMED_BOX ]] || die "uninstall removes every box, so it takes none with -b or AIBOX_BOX" \
		"to remove one box: aibox box remove $(quoted "$NAMED_BOX")"
	box_paths default
	paths_warn_if_followed
	uninstall_check
	uninstall_announce
	confirm 'Remove them for good?' || die 'nothing was changed'
	uninstall_end_tasks
	for name in $({ box_names && box_names_with_data; } | sort -u); do (box_paths "$name" && box_delete); done
	uninstall_units
	ssh_entry_uninstall
	uninstall_files
	uninstall_farewell
}

# NAME\0FOLDER\0 for each folder that a box's settings name.
uninstall_shared_folders() {
	local name folder
	config_shares
	for name in $(lasting_box_names); do
		(
			box_paths "$name"
			config_load
			mounts_load
			for folder in "${MOUNT_HOSTS[@]}"; do printf '%s\0' "$name" "$folder"; done
		) 2>/dev/null || true
	done
}

# Refuses if aibox itself or a shared folder lies in what would be removed. No box starts with such a share, but an
# edited file can name one that has the user's work in it.
uninstall_check() {
	local name folder path
	config_shares >/dev/null
	for path in "${OUR_PATHS[@]}"; do
		if [[ -d $path ]] && folder_holds "$path" "$AIBOX_ROOT"; then
			die "aibox itself lies in $path, which would be removed" 'move it, then try again'
		fi
	done
	while IFS= read -rd '' name && IFS= read -rd '' folder; do
		for path in "${OUR_PATHS[@]}"; do
			if [[ -d $folder && -d $path ]] && folder_holds "$path" "$folder"; then
				die "box '$name' shares $folder, which lies in $path and would be removed" 'move that folder, then try again'
			fi
		done
	done < <(uninstall_shared_folders)
}

uninstall_announce() {
	local name path lines=() tasks jobs workspaces=()
	for name in $(lasting_box_names); do
		box_paths "$name"
		# Risky changes and unfinished work are reported now, since the records that show them go with the box.
		guard_notice
		history_warn_unfinished
		lines+=("box '$name' ($(vm_state)), with its settings, disks, logins, snapshots, undo history and held pushes")
	done
	workspace_add_boxes_of workspaces ''
	for path in "${workspaces[@]}"; do
		kind_read_workspace name _ "$DATA_DIR/boxes/$path"
		lines+=("workspace '$name', with any work that was not fetched")
	done
	tasks=$(task_ids | paste -sd ' ')
	[[ -z $tasks ]] || lines+=("these tasks, with any work that was not fetched: $tasks")
	jobs=$(job_ids | paste -sd ' ')
	[[ -z $jobs ]] || lines+=("these jobs, with any result that has not gone home: $jobs")
	for path in "${OUR_PATHS[@]}" "$UNITS_DIR"/aibox-{vm,tunnel}@.service; do
		if [[ -e $path ]]; then lines+=("$path"); fi
	done
	if path_link_is_ours; then lines+=("$PATH_LINK"); fi
	if ssh_include_is_there; then lines+=("the Include line in $USER_SSH_CONFIG"); fi
	((${#lines[@]})) || { uninstall_farewell && exit; }
	note 'These will be removed. Shared folders are kept.' "${lines[@]}"
}

uninstall_end_tasks() {
	local id
	for id in $(task_ids); do
		task_paths "$id"
		task_ask_to_stop
	done
	for id in $(task_ids); do
		task_paths "$id"
		if task_is_live && ! "$AIBOX_ROOT/aibox" tasks cancel "$id" 2>/dev/null; then
			die "task $id did not end" "stop it, then try again: aibox tasks cancel $id"
		fi
	done
	for id in $(job_ids); do "$AIBOX_ROOT/aibox" job remove "$id"; done
}

uninstall_units() {
	local files=("$UNITS_DIR"/{,*.wants/}aibox-{vm,tunnel}@*.service) file ours=false
	((${#files[@]})) || return 0
	if units_are_ours; then
		ours=true
		user_systemctl stop 'aibox-tunnel@*.service' 'aibox-vm@*.service'
		user_systemctl reset-failed 'aibox-tunnel@*.service' 'aibox-vm@*.service'
	fi
	for file in "${files[@]}"; do rm -f -- "$file"; done
	if $ours; then user_systemctl daemon-reload; fi
}

# Whether the link on PATH leads to this aibox, or to nothing. One that leads to another installation stays.
path_link_is_ours() {
	[[ -L $PATH_LINK && ($PATH_LINK -ef $AIBOX_ROOT/aibox || ! -e $PATH_LINK) && ! $AIBOX_ROOT -ef $HOME/.local/lib/aibox ]]
}

uninstall_files() {
	local path
	lock image-download 'the download of an image'
	lock images 'the base images'
	image_remove_partial
	for path in "${OUR_PATHS[@]}"; do
		if [[ -L $path ]]; then warn "$path was a link, and what it led to is kept: $(readlink -f -- "$path")"; fi
		rm -rf --one-file-system -- "$path"
	done
	if path_link_is_ours; then rm -- "$PATH_LINK"; fi
	# Each box took its own file. What is left in there is the user's.
	rmdir -- "$CONFIG_DIR/boxes" 2>/dev/null || true
	for path in "$CONFIG_DIR" "$DATA_DIR"; do
		if [[ -d $path ]] && ! rmdir -- "$path" 2>/dev/null; then
			note "$path is kept, since it is a link or holds files that aibox did not make."
		fi
	done
	# Another home of this user may have boxes in it.
	rmdir -- "$RUN_DIR" 2>/dev/null || true
}

uninstall_farewell() {
	local steps=() local_profile=$APPARMOR_FOLDER/local/$APPARMOR_PROFILE
	if [[ -f $AIBOX_ROOT/Makefile ]]; then
		steps+=("delete the folder $AIBOX_ROOT")
	elif dpkg-query --search "$AIBOX_ROOT/aibox" &>/dev/null; then
		steps+=('sudo apt-get remove aibox')
	else
		steps+=("in its source: make uninstall PREFIX=$(quoted "${AIBOX_ROOT%/lib/aibox}")")
	fi
	if [[ -f $APPARMOR_FOLDER/aibox ]]; then
		steps+=('sudo apparmor_parser --remove /etc/apparmor.d/aibox' 'sudo rm -r /etc/apparmor.d/aibox /usr/local/libexec/aibox')
	fi
	if grep -qs 'peer=aibox' -- "$local_profile"; then steps+=("as root, delete aibox's lines in $local_profile"); fi
	if [[ -f $LOGOUT_DROP_IN ]]; then steps+=("sudo rm $LOGOUT_DROP_IN"); fi
	note 'That is done. To remove the program itself:' "${steps[@]}"
}
