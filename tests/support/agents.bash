# shellcheck shell=bash
# For tests that run a real agent in the shared box, after given_model.

source "${BASH_SOURCE[0]%/*}/box.bash"

given_repository() {
	given_box
	git init -q
	: >"$MODEL_LOG"
}

# agent_task AGENT PROMPT [OPTION...]: the agent's last message ends up in ./answer.
agent_task() {
	aibox exec "/aibox/services/$1/task" --answer answer "${@:3}" <<<"$2"
}

# model_saw TEXT
model_saw() {
	jq -es --arg text "$1" 'any(.[].body | .. | strings; contains($text))' "$MODEL_LOG" >/dev/null ||
		fail_with 'no request to the model held: %s\n' "$1"
}

# commits_unattended AGENT [OPTION...]
commits_unattended() {
	local note
	note=$(aibox exec head -n 1 /aibox/settings/note.md)
	run -0 --separate-stderr agent_task "$1" "RUN: git commit --allow-empty -m by-$1" "${@:2}"
	equals "$(git log --format=%s)" "by-$1"
	equals "$(<answer)" MOCK_DONE
	# shellcheck disable=SC2154 # Set by run.
	equals "$(jq -r type <<<"$output" | sort -u)" object
	model_saw "${note:?}"
}
