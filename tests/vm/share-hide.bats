#!/usr/bin/env bats
# Hidden files and the journal, with a real guest's root. tests/host/share-hide.bats and history-journal.bats have the cases at length.

load ../support/box

setup() {
	given_box
	git init -q
	echo code >main.c
	git add . && git commit -qm first
}

teardown() {
	cd / && rm -rf "$PROJECT"
	restore_box_settings
}

@test "root can neither see nor touch a hidden file, however the host saves it" {
	mkdir api
	echo sesame >api/.env
	equals "$(in_box 'cat api/.env')" sesame
	aibox hide add .env
	echo saved >api/new && mv api/new api/.env

	run -0 as_box_root 'mv api moved; ln -s moved/.env link; echo other >other
		for try in "cat moved/.env" "cat moved/.ENV" "cat link" "ln moved/.env out" "mv moved/.env out" "mv other moved/.env" \
			"cp other moved/.env" "rm moved/.env" "rm -r moved" "mkdir .env"; do
			if $try 2>/dev/null; then echo "could $try"; fi
		done
		rm link other; ls -lA moved; git -c safe.directory="*" status --short -uall; touch .env 2>&1 || true'
	equals "$output" $'total 0\ntouch: cannot touch \'.env\': Operation not permitted'
	equals "$(<moved/.env)" saved
	contains "$(in_box 'cat /aibox/settings/note.md')" 'aibox config add env NAME'
	aibox cp moved/.env box:/tmp/chosen
	equals "$(in_box 'cat /tmp/chosen')" saved
}

@test "undo takes back the guest's commit and mapped write, and leaves what the user wrote meanwhile" {
	local id
	echo 0000 >mapped
	echo old >shared
	id=$(in_library 'settings/read history/runs' 'config_load; runs_begin "$1" claude; echo "$RUN_ID"' "$PWD")
	in_box 'sed -i s/code/agent/ main.c; git commit -qam agent; echo agent >shared; echo agent >../beside
		python3 -c "import mmap, os; os.setxattr(\"mapped\", \"user.note\", b\"1\"); file = open(\"mapped\", \"r+b\"); mmap.mmap(file.fileno(), 4)[:] = b\"1111\""'
	echo mine >mine
	echo user >>shared
	git status >/dev/null
	run -0 in_library 'settings/read history/runs' 'config_load; runs_end "$1"' "$id"
	rm ../beside
	contains "$output" '3 modified, git data'
	contains "$output" "Elsewhere $SHARE/beside: changed by the box"

	run -0 aibox undo "$id" --yes
	contains "$output" 'shared: you changed it too'
	equals "$(cat main.c mapped mine shared | xargs)" 'code 0000 mine agent user'
	equals "$(git log --format=%s && git status --short | xargs)" $'first\n?? mapped ?? mine ?? shared'
}
