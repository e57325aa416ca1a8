# shellcheck disable=SC2154 # bats sets stderr.

load ../support/common
load ../support/snapshot

setup() {
	given_home
	given_stopped_box
	given_repository app
}

teardown() {
	remove_stopped_box
}

@test "a run's diff holds its commits and files, ignored ones too, and nothing from before or after" {
	echo .env >app/.gitignore
	echo by-user >app/b.txt
	git -C app commit -qam 'earlier commit'
	agent_run app 'echo committed >a.txt; git commit -qam "agent commit"; echo secret >.env; rm b.txt; ln -s /etc/passwd link
		mkdir .git/hooks; echo planted >.git/hooks/pre-push'
	agent_run app 'echo afterwards >a.txt; git commit -qam "later commit"'
	run -0 --separate-stderr aibox review --run 1
	equals "$stderr" ''
	[[ $output == "Run 1 (claude) in $SHARE/app"*'moved     branch main'*'new commits: 1'*'agent commit'*+committed* ]]
	for line in +secret +planted -by-user +/etc/passwd; do contains "$output" $'\n'"$line"; done
	for text in 'earlier commit' 'later commit' afterwards root: +by-user; do lacks "$output" "$text"; done

	rm -rf "$SHARE/app"
	run -0 aibox review --run=1 --json
	equals "$(jq -c '[.run.id, .repositories[].commits[].message, (.diff | contains("+secret")), .problems]' <<<"$output")" '[1,"agent commit",true,[]]'
	store_is_tidy
}

@test "paths narrow the diff, which needs no repository" {
	mkdir notes
	agent_run notes 'echo one >1.md; echo two >2.md'
	cd notes
	run -0 aibox review --run 1 2.md
	contains "$output" +two
	lacks "$output" +one
	run -1 aibox review --run 1 3.md
	contains "$output" "do not hold $SHARE/notes/3.md"
}

@test "nothing that the run planted runs, hides a change or reaches the terminal" {
	export MARK=$HOME/ran
	agent_run app 'printf "* -diff filter=x\n" | tee .gitattributes; git commit -q --allow-empty -m agent
		git config diff.external "touch $MARK"; git config filter.x.clean "touch $MARK"; git config core.fsmonitor "touch $MARK"
		printf "hidden \033[2J\n::repository\n" | tee a.txt "$(printf "\033[2J")"; mkfifo pipe'
	run -0 aibox review --run 1
	contains "$output" $'\n+hidden '
	contains "$output" 'fsmonitor = touch'
	lacks "$output" $'\e'
	lacks "$output" Incomplete
	[[ ! -e $MARK ]]
}

@test "a run that is still going is shown so far, and one that outgrew the limit by its names" {
	given_box_config default "share: \"$SHARE\"" 'snapshots: {share-limit: 1M}'
	run -0 agent_run app 'echo so-far >a.txt; "$AIBOX_ROOT/aibox" review --run 1; head -c 2M /dev/zero >big'
	contains "$output" 'run 1 has no recorded end'
	contains "$output" +so-far
	run -0 aibox review --run 1
	contains "$output" 'added     app/big'
	contains "$output" 'there is no diff'
	store_is_tidy
}

@test "bad usage and unknown runs are refused" {
	agent_run app true
	run -0 aibox review --run 1
	contains "$output" 'No covered file changed.'
	run -1 aibox review --run 2
	contains "$output" 'has no run 2'
	run -2 aibox review --run ''
	contains "$output" 'is not the number of a run'
	for option in --accept --risky --since=x; do
		run -2 aibox review --run 1 "$option"
		contains "$output" '--run goes only with'
	done
}
