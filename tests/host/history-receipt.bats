# The receipt, and the two checkpoints around a run.

load ../support/common
load ../support/snapshot
load ../support/terminal

setup() {
	given_home
	given_stopped_box
	given_repository app
}

teardown() {
	terminal_stop
	remove_stopped_box
}

@test "the receipt says what it did not cover, and names what has gone of that" {
	given_box_config default "share: \"$SHARE\"" "mounts: [{host: \"$HOME/data\", writable: true}]"
	given_repository sibling
	mkdir -p "$HOME/data" stays app/{data/target,node_modules/pad,.venv}
	run -0 agent_run app 'rm -rf data/target ../sibling node_modules/pad; mkdir target'
	contains "$output" 'Files     none of those that are covered'
	contains "$output" "Gone      app/data/target/, sibling/ in $SHARE: not covered"
	contains "$output" "Uncovered app/node_modules/ (changed), app/target/ (new), app/.venv/; the rest of $SHARE; $HOME/data; the box's disk"
	equals "$(aibox undo --list --json | jq -c '.[0].uncovered | [.gone, .count, .paths[1]]')" \
		'[2,5,{"path":"sibling","reason":"outside","change":"deleted"}]'

	run -0 agent_run . 'rm -r app/.venv; touch app/.venv'
	contains "$output" 'Gone      app/.venv/ in'
	lacks "$output" 'the rest of'
	run -0 agent_run app true
	lacks "$output" Gone
}

@test "many uncovered folders are counted, and a name stays text" {
	mkdir -p app/{1..120}/target app/$'\e[2J\n'/target
	run -0 agent_run app 'rm -r ./*/'
	contains "$output" 'Gone      "app/\u001b[2J\n/target"/, app/1/target/'
	contains "$output" ' and 111 more in '
}

# A scan asks git about a new folder named target, and git waits on a pipe until release_scan opens it.
HOLD_SCAN='mkdir target; mv .git/index .git/real; mkfifo .git/index'

release_scan() {
	mv app/.git/index pipe
	mv app/.git/real app/.git/index
	: <>pipe
}

@test "Ctrl-C after the agent has ended does not stop the closing checkpoint, which shows its progress" {
	export -f agent_run in_library
	terminal_start bash -c 'trap : INT; agent_run app "$1"' - "echo agent >a.txt; $HOLD_SCAN"
	terminal_shows 'Saving the closing checkpoint of run 1 ('
	terminal_shows 's): listing the files'
	terminal send-keys C-c C-c
	terminal_shows 'Run 1 is still being saved'
	terminal send-keys C-c C-c
	release_scan
	terminal_shows 'Undo      aibox undo 1'
	equals "$(aibox undo --list --json | jq -c '.[0] | [.state, .files.modified]')" '["ended",1]'
}

@test "the closing checkpoint outlives its window" {
	export -f agent_run in_library
	terminal_start bash -c 'agent_run app "$1"' - "echo agent >a.txt; $HOLD_SCAN"
	terminal_shows 'Saving the closing checkpoint'
	terminal_stop
	release_scan
	eventually 30 jq -e '.receipt and .files.modified == 1' "$BOX_DATA/history/runs/1.json"
	aibox undo --yes
	equals "$(cat app/a.txt)" a
}

@test "a slow first checkpoint is announced once where there is no terminal" {
	(cd app && bash -c "$HOLD_SCAN")
	agent_run app true 2>"$HOME/said" 3>&- &
	eventually 30 grep -qF "Saving a checkpoint of $SHARE/app..." "$HOME/said"
	release_scan
	wait "$!"
	equals "$(grep -c 'Saving a checkpoint' "$HOME/said")" 1
}
