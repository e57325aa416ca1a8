#!/usr/bin/env bats
# The console's Agents tab, with tasks and workspaces that run without a VM: tests/browser/console-agents.js.
# shellcheck disable=SC2016 # The scripts are for the agent.

load ../support/common
load ../support/task
load ../support/web

setup_file() {
	given_stand_in_install
}

setup() {
	given_project
	export PROJECT MARKUP='<img src=x onerror=alert(1)><b>bold'
}

teardown() {
	remove_console
	remove_project
}

@test "a task is started once, followed, stopped, read, fetched and discarded" {
	given_console --no-open

	in_browser console-agents task

	equals "$(git show "$(git for-each-ref --format='%(refname)' refs/heads/aibox):.envrc")" "$MARKUP"
}

# bats test_tags=slow
@test "a long prompt arrives whole and in no job's record, its task outlives the console, and the lists cover every box" {
	local prompt id
	given_box_config other 'share: none' 'memory: 512M'
	prompt=$(printf '%s\n' 'until [[ -e ../go ]]; do sleep 0.1; done; echo é >made' $'#\t--yes $(touch ~/ran) \e[31m' && seq -f '# %g' 7000)
	given_console --no-open

	api tasks/start -d "$(jq -n --arg prompt "$prompt" --arg folder "$PROJECT" '{$prompt, $folder, box: "other"}')"
	eventually 60 job_is 1 'done'
	lacks "$BODY" 'touch'
	api tasks/list
	equals "$BODY" $'[]\n'
	api 'tasks/all?box=default'
	equals "$BODY" $'[]\n'
	api tasks/all
	id=$(jq -er '.[0].id' <<<"$BODY")
	api ps
	equals "$(jq -c 'map([.id, .project])' <<<"$BODY")" "[[\"$id\",\"other\"]]"
	remove_console

	equals "$(<"$TASKS/$id/prompt.txt")" "$prompt"
	eventually 60 touch "$HOME/.local/share/aibox/boxes/task-$id/home/go"
	eventually 60 task_is "$id" finished
	equals "$(git show "$(aibox tasks fetch "$id"):made")" é
}

# bats test_tags=slow
@test "attempts are started with every option, compared, continued and discarded" {
	echo uncommitted >dirty
	given_console --no-open
	in_browser console-agents attempts
}

# bats test_tags=slow
@test "a diff of thousands of files that is cut says so, and all that it has can be reached" {
	aibox task -f - <<-'END' 3>&-
		mkdir many
		for number in $(seq -w 3000); do echo "file $number" >many/$number; done
		{ seq 2500; head -c 3000 /dev/zero | tr '\0' x; echo hidden-at-the-end; } >long
		printf 'a\0b' >binary
		echo first >$'same\xfe'; echo second >$'same\xff'
		printf '%s\n' '++ b/forged' $'a\xe2\x80\x8bb' >$'evil\n\xe2\x80\xaename'
		ln -s /etc/passwd link
		seq 1500000 >y-huge
		echo late >z-last
	END
	given_console --no-open
	in_browser console-agents large
}

# bats test_tags=slow
@test "a workspace is read, fetched and synced, and removed only after a true warning" {
	aibox workspace create fix 3>&-
	aibox workspace create idle 3>&-
	in_clone fix 'echo "$MARKUP" >new; git add new; git commit -qm "$MARKUP"; echo x >.envrc'
	aibox -w fix shutdown
	given_console --no-open

	in_browser console-agents workspace

	equals "$(git ls-tree --name-only aibox/fix | xargs)" '.envrc new tracked'
	equals "$(aibox workspace list --json)" '[]'
}

# bats test_tags=slow
@test "the board shows each agent's claims as text, and the rest when they cannot be had" {
	aibox workspace create fix 3>&-
	touch ~/no-boot
	run -1 aibox task 'echo never' 3>&-
	given_console --no-open
	in_browser console-agents board
}

# bats test_tags=slow
@test "a refused result is salvaged, a diff that failed is asked for again, and old tasks are listed on request" {
	echo 'not a bundle' >~/forged
	run -1 aibox task 'echo kept >new' 3>&-
	given_console --no-open

	in_browser console-agents faults

	equals "$(git show "$(git for-each-ref --format='%(refname)' refs/heads/aibox):new")" kept
}

# bats test_tags=slow
@test "a result shows its error and its blocked hosts, and can be fetched again once its branch is gone" {
	local folder
	run -1 --separate-stderr aibox task 'echo x >new; [[ $* =~ --answer\ ([^ ]+) ]]; echo All done >"${BASH_REMATCH[1]}"; echo no credit >&2; exit 1' 3>&-
	folder=$output
	# These tasks have no proxy, so its refusals are put into the record.
	jq '.host.network.blocked = [range(12) | {host: "host\(.).example", port: 443}]' "$folder/result.json" >~/record
	mv ~/record "$folder/result.json"
	aibox tasks fetch "$folder"
	given_console --no-open

	in_browser console-agents result

	equals "$(git show main:new)" x
}
