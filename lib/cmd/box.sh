#: aibox box list [--json]
#: aibox box create NAME [--share DIR] [--from FILE] [--yes]
#: aibox box clone FROM NEW [--share DIR] [--yes]
#: aibox box export [FILE] [--yes]
#: aibox box reset [NAME] [--logout] [--yes]
#: aibox box remove NAME [--yes]
#:
#: List, make, copy, reset and remove boxes.
#:
#: 'create' makes a stopped box with the default settings, and no share unless one
#: is given. 'reset' takes a snapshot, then returns the disk to the newest clean
#: image. It keeps logins and conversations, unless --logout is given. 'remove'
#: deletes the box's disks, snapshots and settings. Neither touches the share.
#:
#: 'clone' copies a box's disk and settings, without the agents' logins. 'export'
#: writes a box's settings and set-up scripts as one file for others.
#: 'create --from' shows all that such a file grants, and asks.
#:
#:   aibox box create shop --share ~/code/shop
#:   aibox box clone shop blog --share ~/code/blog

use base/json base/options settings/boxes settings/kinds settings/read settings/workspaces image/store vm/disk vm/disk-layers
use vm/disk-record vm/state install/image-prune box/lifecycle session/sessions setup/new-box

# shellcheck disable=SC2034 # Read by action_read.
declare -gA BOX_ACTIONS=(
	[list]='--json,--yes 0 0'
	[create]="--share,--from,--yes 1 1 the box's name"
	[clone]="--share,--yes 2 2 the box to copy, and a name for the new one"
	[export]='--yes 0 1 a file'
	[reset]="--logout,--yes 0 1 the box's name"
	[remove]="--yes 1 1 the box's name"
)

cmd_box() {
	options_read '--share= --from= --logout --json --yes' "$@"
	action_read BOX_ACTIONS
	[[ $ACTION == export ]] || box_name_as_chosen "${OPERANDS[1]-${OPERANDS[0]-$NAMED_BOX}}"
	case $ACTION in
	list) box_list "${OPTIONS['--json']-false}" ;;
	export) box_export "${OPERANDS[0]:--}" ;;
	create | clone) box_make "${OPTIONS['--share']:-none}" ;;
	reset) box_reset "${OPTIONS['--logout']-false}" ;;
	remove) box_remove ;;
	esac
}

box_list() {
	local name share used rows=()
	local -A shares=()
	while IFS= read -rd '' name && IFS= read -rd '' share; do shares[$name]=$share; done < <(config_shares)
	for name in $(box_names); do
		box_paths "$name"
		box_gets own-listing || continue
		used=$(du -sB1 -- "$BOX_DATA" 2>/dev/null | cut -f 1) || true
		if $1; then
			rows+=("$name" "$(vm_state)" "${shares[$name]-}" "${used:-0}")
		else
			rows+=("$name"$'\t'"$(vm_state)"$'\t'"$(human_size "${used:-0}")"$'\t'"${shares[$name]:-none}")
		fi
	done
	if $1; then
		jq_rows 'name state share disk_used' 'map(.disk_used |= tonumber)' "${rows[@]}"
	elif ((${#rows[@]})); then
		printf '%s\n' $'NAME\tSTATE\tDISK USED\tSHARE' "${rows[@]}" | table
	else
		note 'There is no box yet. Make one: aibox setup'
	fi
}

box_make() {
	local file
	box_paths "$NAMED_BOX"
	if [[ $ACTION == clone ]]; then
		use setup/clone
		box_clone "${OPERANDS[0]}" "$1"
	elif has_option --from; then
		use setup/box-file
		caller_path file "${OPTIONS['--from']}"
		box_create_from "$file" "$1"
	else
		box_create "$1"
	fi
	note "Box '$BOX' is made. Open a shell in it: aibox -b $BOX"
}

# box_export FILE|-
box_export() {
	local text file partial
	use setup/box-file
	box_select
	config_load
	text=$(box_file_print)
	box_file_tell_omissions
	[[ $1 != - ]] || { printf '%s\n' "$text" && return; }
	caller_path file "$1"
	if [[ -e $file || -L $file ]] && ! confirm "Replace $file?"; then die 'nothing was changed'; fi
	# The folder may be a share, so the file is made anew, and a link in its place is not followed.
	partial=$file.$SRANDOM.partial
	(umask "$CALLER_UMASK" && dd of="$partial" conv=excl status=none <<<"$text" && mv -fT -- "$partial" "$file") ||
		{ rm -f -- "$partial" && die "cannot write $file" 'name a file in a folder of yours'; }
	note "Wrote $file. To make a box from it: aibox box create NAME --share DIR --from $(quoted "${file##*/}")"
}

box_reset() {
	local image lost='everything installed in it'
	use box/restart history/snapshot
	box_select
	box_refuse_workspace
	config_load
	image_warn_damaged "${CONFIG[distro]}"
	image=$(image_newest "${CONFIG[distro]}") || die 'there is no base image to reset to' 'build it: aibox setup image'
	if disk_exists; then disk_repair; fi
	restart_check --image "$image"
	if $1; then lost+=', and for good its logins and conversations'; fi
	confirm "Reset box '$BOX'? It loses $lost." || die 'nothing was changed'
	sessions_confirm_end 'reset the box'
	restart_stop
	disk_create
	snapshot_automatic reset
	lock images 'the base images'
	image=$(image_newest "${CONFIG[distro]}")
	disk_start_from_image "$image"
	if $1; then disk_make_state; fi
	disk_collect
	image_prune
	unlock images
	restart_finish
	note "Box '$BOX' is reset."
}

box_refuse_workspace() {
	local name
	kind_read_workspace name _ || return 0
	die "box '$BOX' is the workspace '$name', and holds its clone" "to give that up: aibox workspace remove ${BOX#ws-}"
}

box_remove() {
	local workspaces=()
	box_select
	box_refuse_workspace
	workspace_add_boxes_of workspaces "$BOX"
	((${#workspaces[@]} == 0)) || die "box '$BOX' has $(counted "${#workspaces[@]}" workspace), whose settings build on its own" \
		"see them: $(box_command workspace list)" 'remove each: aibox workspace remove NAME'
	# Risky changes and unfinished work are reported now, since the records that show them go with the box.
	use guard/scan history/store
	guard_notice
	history_warn_unfinished
	confirm "Remove box '$BOX' with its disks, logins, snapshots and undo history? Its shared folder is kept." || die 'nothing was changed'
	sessions_confirm_end 'remove the box'
	box_delete
	lock images 'the base images'
	image_prune
	note "Box '$BOX' is removed."
}
