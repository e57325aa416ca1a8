# Doctor's check that the git gate serves only the remotes that a rule names.

use git/rules doctor/fixtures doctor/verdicts

remotes_doctor_checks() {
	echo network git-remotes
}

check_git_remotes() {
	local answer rules request="git-upload-pack /$FIXTURE_ADDRESS:$FIXTURE_PORT/aibox-doctor"
	require_doors
	gate_rules rules
	((${#rules[@]})) || unavailable 'this box has no git remote, so its git gate is shut'
	fixture_require_server
	printf -v request '%04x%s\\0000' $((${#request} + 5)) "$request"
	probe answer ask "$GATE_GUEST_PORT" "${request}0000"
	[[ $answer == *"is not among this box's git remotes"* || $answer == *'this box has no network'* ]] ||
		failed 'the git gate did not refuse a repository that no rule names' "see: $(box_command git log); or: $(box_command restart)"
	passed 'the git gate refuses a repository that no rule names'
}
