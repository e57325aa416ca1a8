# What a fork's guest gets beyond any other: the folder of its clone, and a note that tells the agent where its work goes.

use settings/kinds settings/read settings/workspaces

# The guest's init runs services/guest/clone-folder if it finds this file.
fork_guest_root() {
	local folder place='' names
	clone_read _ folder || return 0
	# An earlier version's task has its clone there already, which must not be set aside.
	[[ $folder != "/home/agent/$BOX" ]] || return 0
	if [[ -f $BOX_DATA/place-in-share ]]; then place=$(<"$BOX_DATA/place-in-share"); fi
	config_list names guest-only
	printf '%s\n' "$folder" "${place//$'\n'/?}" "${names[@]}" >"$1/run/aibox/clone"
}

fork_guest_note() {
	local folder name
	clone_read _ folder || return 0
	if box_gets task-note; then
		cat <<-END

			# This is an unattended task

			Nobody will answer a question. \`$folder\` is a clone of the user's repository, which may lack its history.
			Only what you commit there, or leave there to be committed, goes back to the user, and nothing from inside
			a submodule. If something blocks you, say so in your last message.
		END
	elif box_gets workspace-note && kind_read_workspace name _; then
		cat <<-END

			# This is a workspace

			\`$folder\` is your own clone of the user's repository, and they do not see your changes as you make them.
			They take the branch that you are on, with what is uncommitted, by \`aibox workspace fetch $name\`, and
			send you their newer commits by \`aibox workspace sync $name\`. Nothing from inside a submodule goes back.
		END
	fi
}
