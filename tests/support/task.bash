# shellcheck shell=bash
# Tasks with no VM (tests/support/task-stand-in.sh), and an agent that runs its prompt as a script.

source "${BASH_SOURCE[0]%/*}/image.bash"

# For setup_file.
given_stand_in_install() {
	local root=$BATS_FILE_TMPDIR/aibox
	mkdir "$root"
	cp -R "$AIBOX_ROOT"/{aibox,lib,services,web} "$root/"
	ln -s "$AIBOX_ROOT"/{build,tests} "$root/"
	cat "$AIBOX_ROOT/tests/support/task-stand-in.sh" >>"$root/lib/box/lifecycle.sh"
	echo 'TASK_TRANSCRIPT_BYTES=100000' >>"$root/lib/task/transcript.sh"
	printf '%s\n' '#!/bin/bash' 'exec bash -ec "$(cat)" agent "$@"' >"$root/services/harness/claude/task"
	# Where a guest has it.
	ln -s harness/claude "$root/services/claude"
}

# For setup: a box with a key, and in its share the repository PROJECT, with one commit.
given_project() {
	AIBOX_ROOT=$BATS_FILE_TMPDIR/aibox
	given_home
	given_empty_image debian-13-20260101-000000
	PROJECT="$HOME/share/my: \"app\"" TASKS=$HOME/.local/share/aibox/tasks
	given_box_config default "share: $HOME/share" 'memory: 512M'
	in_library keys/store 'secret_save anthropic key sk-made-up'
	printf '%s\n' '[user]' 'name = Test' 'email = test@example.org' '[init]' 'defaultBranch = main' >.gitconfig
	git init -q "$PROJECT"
	cd "$PROJECT" || return
	commit_file tracked first
}

remove_project() {
	local folder
	for folder in "$TASKS"/*/.work/prompt; do
		[[ ! -e $folder ]] || aibox tasks cancel "${folder%/.work/*}" 2>/dev/null || true
	done
	for folder in "$HOME"/.local/share/aibox/boxes/ws-*; do
		[[ ! -e $folder ]] || aibox workspace remove "${folder##*/}" --yes 2>/dev/null || true
	done
	remove_home
}

# commit_file NAME TEXT
commit_file() {
	echo "$2" >"$1" && git add -- "$1" && git commit -qm "$2"
}

# task_fact ID FILTER
task_fact() {
	aibox tasks show "$1" --json | jq -rc "$2"
}

# task_is ID STATE
task_is() {
	[[ $(task_fact "$1" .state) == "$2" ]]
}

# task_pid ID ROLE
task_pid() {
	cut -d ' ' -f 1 "$TASKS/${1##*/}/.work/$2.pid"
}

# The tasks' boxes that commands can still see.
boxes_left() {
	find "$HOME/.config/aibox/boxes" -maxdepth 1 -name 'task-*' 2>/dev/null || true
}

disks_left() {
	find "$HOME/.config/aibox/boxes" "$HOME/.local/share/aibox/boxes" -maxdepth 1 -name 'task-*' 2>/dev/null || true
}

repository_state() {
	find . -type f -exec cksum {} + | sort
}

# in_clone WORKSPACE SCRIPT: as the agent of a workspace that has a stand-in for its VM.
in_clone() {
	local name
	name=$(grep -l " $1 " "$HOME"/.local/share/aibox/boxes/ws-*/workspace/name)
	(cd "${name%/workspace/name}/home/clone" && bash -ec "$2")
}
