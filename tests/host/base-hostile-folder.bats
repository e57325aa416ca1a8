#!/usr/bin/env bats
# The current folder and the environment have no say. tests/vm/base-hostile-folder.bats has the commands that need a guest.
# shellcheck disable=SC2154 # bats sets stderr.

load ../support/common
load ../support/hostile-folder
load ../support/snapshot

setup() { given_home; }
teardown() { remove_stopped_box; }

# A day's work on a stopped box, with each command at least once. The box's image cannot boot.
COMMANDS='version
help undo
completion -- snap
status --json
box list
config set memory 2G
config check notes.yaml
config show
key set openai
key list
login claude --use key
net allow example.org
net list
net suggest
hide add a.txt
hide list
git allow example.org/ada/app
git list
api allow github read
api list
mcp add notes --tools read --yes -- true
mcp list
inbox
service add app 43117
service edit app 43118
service list
service logs app
service open app --no-open
service password app
service restart app
service remove app
tunnel status
logs
snapshot create first
review
snapshot diff first
snapshot list
undo --list
undo --yes
snapshot revert first --yes
snapshot delete first --yes
image list
disk
disk prune --dry-run
tasks list
job list
task -f absent.txt
workspace list
workspace create new --from absent
ps
exec true
cp notes.yaml box:/tmp
shell 0
run nobody
start
restart
shutdown
vscode absent
ssh-config
web --port 80
check-updates --absent
update absent
setup --status
doctor packages helpers settings folder
uninstall'

# work_through RUNNER [harmless]: prints what each command said, in a new home at the same path.
work_through() {
	local words status
	cd /
	rm -rf "$HOME"
	mkdir "$HOME"
	given_stopped_box
	given_repository app
	given_plants app "${2-}"
	echo 'memory: 3G' >app/notes.yaml
	git -C app add .
	git -C app commit -qm plants
	aibox review --accept --yes >/dev/null 2>&1
	agent_run app 'echo agent >a.txt; mkdir .git/hooks; echo planted >.git/hooks/pre-commit' 2>/dev/null
	cd app || return
	while read -ra words; do
		status=0
		echo "\$ aibox ${words[*]}"
		"$1" "$AIBOX_ROOT/aibox" "${words[@]}" <<<sk-made-up 2>&1 || status=$?
		echo "status $(printf '%d' "$status" | tr 0-9 a-j)"
	done <<<"$COMMANDS" | sed -E 's/\b[0-9a-f]{6,}\b/ID/g; s/[0-9.]+[BKMG]?/N/g; s/N min ago/just now/; s/ +/ /g' |
		# A step's title is shown only if it takes over a second.
		grep -vE '^(Undoing run|Saving .*checkpoint|Reading the files)'
}

# A start does some steps side by side, so their lines come in any order.
sort_each_command() {
	# A failed start stops its supervisor just as that ends by itself. In any folder, bash 5.2 may then log a fault of
	# its own, or skip the supervisor's last line.
	awk '/^\$ aibox / { command = $0 } !/: trap: line N: unexpected EOF|^N-N-N N:N:N stopped$/ { print command ": " $0 }' | sort
}

@test "every command, run among a guest's plants, gives the clean result" {
	local clean hostile command
	for command in "$AIBOX_ROOT"/lib/cmd/*.sh; do
		grep -qE "^$(basename "$command" .sh)( |$)" <<<"$COMMANDS" || fail_with 'COMMANDS lacks %s\n' "$command"
	done
	clean=$(work_through env harmless)
	contains "$clean" 'hooks/pre-commit'
	contains "$clean" 'To take this back'

	hostile=$(work_through among_plants)

	diff <(sort_each_command <<<"$clean") <(sort_each_command <<<"$hostile")
	SPRUNG=$BATS_TEST_TMPDIR/sprung nothing_planted_ran
}

@test "the plants do catch an ordinary script" {
	given_plants project
	cd project
	among_plants /usr/bin/env -u FUNCNEST -u EXECIGNORE -u POSIXLY_CORRECT /bin/bash -c 'awk; cd /' 2>/dev/null
	contains "$(<"$SPRUNG")" node_modules/.bin/awk
	contains "$(<"$SPRUNG")" ./trap
	run ! jq -L "$AIBOX_ROOT/lib/history" -n 'include "history"; 1'
	contains "$output" 'syntax error'
}

@test "setup.sh, a link to aibox, a relative path and 'bash aibox' start as cleanly" {
	given_plants project
	ln -s "$AIBOX_ROOT/aibox" project/linked
	cd project
	run -0 aibox version
	equals "$(among_plants ./linked version)" "$output"
	equals "$(among_plants "$(realpath --relative-to . "$AIBOX_ROOT/aibox")" version)" "$output"
	equals "$(cd "$AIBOX_ROOT" && bash aibox version)" "$output"
	equals "$(among_plants "$AIBOX_ROOT/setup.sh" --help)" "$(aibox setup --help)"
	nothing_planted_ran
}

@test "a folder that was deleted is known as such, and commands work from it" {
	given_box_config default
	mkdir gone
	cd gone
	rmdir ../gone
	run -0 --separate-stderr aibox config get memory
	printf '#!/bin/bash -p\nsource %q\necho "$CALLER_DIR $CALLER_DIR_IS_GONE $PWD"\n' "$AIBOX_ROOT/lib/entry.sh" >"$HOME/script"
	run -0 --separate-stderr bash "$HOME/script"
	equals "$output" "$HOME/gone true /"
}

@test "settings are not read from a share, though an XDG variable points there" {
	given_stopped_box 'memory: 1G'
	mkdir -p {.config,"$HOME/elsewhere"}/aibox/boxes
	echo 'memory: 2G' | tee {.config,"$HOME/elsewhere"}/aibox/boxes/default.yaml
	XDG_CONFIG_HOME=$SHARE/.config run -0 aibox config get memory
	equals "$output" 1G
	XDG_CONFIG_HOME=$HOME/elsewhere run -0 aibox config get memory
	equals "$output" 2G
}

@test "the user's ~/.jq is not loaded" {
	given_stopped_box
	echo 'def length: 7; broken' >"$HOME/.jq"
	run ! jq -n 1
	run -0 aibox undo --list --json
	equals "$output" '[]'
}

@test "our variables reach no program, though the user has exported their names" {
	given_box_config default
	mkdir spies
	printf '#!/bin/sh\n/usr/bin/env >>%q\nexec /bin/mv "$@"\n' "$HOME/seen" >spies/mv
	chmod +x spies/mv
	SECRET=old BOX=old OTHER=unrelated with_programs "$HOME/spies" "$AIBOX_ROOT/aibox" key set openai <<<sk-made-up-new
	grep -q sk-made-up-new .local/share/aibox/keys/openai
	equals "$(cut -d = -f 1 seen | sort -u | xargs)" 'HOME LC_ALL PATH PWD SHLVL TERM XDG_RUNTIME_DIR _'
}

@test "the user's program gets their variables, less what leads into a share, and starts in /" {
	given_stopped_box
	given_plants "$SHARE"
	mkdir "$HOME/bin"
	ln -s "$SHARE/node_modules/.bin" "$HOME/linked"
	printf '#!/bin/sh\n{ pwd; umask; env; } >%q\n' "$HOME/seen" >"$HOME/bin/my-editor"
	chmod +x "$HOME/bin/my-editor"
	umask 027

	/usr/bin/env "PATH=$SHARE/node_modules/.bin:$HOME/linked:.::$HOME/bin:/usr/bin" "VISUAL=$SHARE/trap" EDITOR=my-editor \
		"PYTHONPATH=$SHARE:/opt/lib" "NODE_OPTIONS=--require $SHARE/trap" CONFIG=mine BOX=mine "NOTES=$SHARE-notes" \
		GIT_SSH_COMMAND='ssh -i key' LC_ALL=C.UTF-8 "$AIBOX_ROOT/aibox" config edit

	nothing_planted_ran
	equals "$(head -n 2 "$HOME/seen" | xargs)" '/ 0027'
	equals "$(grep -E '^(PATH|VISUAL|PYTHONPATH|NODE_OPTIONS|CONFIG|BOX|NOTES|GIT_SSH_COMMAND|LC_ALL)=' "$HOME/seen" | sort)" "BOX=mine
CONFIG=mine
GIT_SSH_COMMAND=ssh -i key
LC_ALL=C.UTF-8
NOTES=$SHARE-notes
PATH=$HOME/bin:/usr/bin
PYTHONPATH=/opt/lib"
}

@test "doctor proves it, and fails for a copy of aibox that stays where it was started" {
	load ../support/doctor
	examine 0 folder
	line_says folder held
	mkdir copy
	cp -R "$AIBOX_ROOT"/{aibox,lib,services} copy/
	ln -s "$AIBOX_ROOT/build" copy/build
	echo 'cd "$CALLER_DIR"' >>copy/lib/entry.sh
	DOCTOR_ROOT=$HOME/copy examine 1 folder
	line_says folder failed 'planted files change what aibox says'
	echo 'caller_export PATH' >>copy/lib/entry.sh
	DOCTOR_ROOT=$HOME/copy examine 1 folder
	line_says folder failed 'aibox ran what was planted' jq

	LD_LIBRARY_PATH=:/opt/lib examine 1 path
	line_says path failed 'LD_LIBRARY_PATH has .'
	LD_LIBRARY_PATH=/opt/lib examine 0 path
}
