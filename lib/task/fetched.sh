# Whether the user's repository still has the work that was fetched into it. A task's record cannot know that, since the
# user may delete the branch at any time.

use fork/record fork/repository task/record

# task_locate_fetched <RECORDS: the same array, with host.fetched_in, which docs/tasks.md describes. git runs once for
# each repository.
task_locate_fetched() {
	local records repository pairs places=''
	records=$(cat)
	while IFS= read -rd '' repository && read -rd '' -a pairs; do
		places+=$(fork_locate "$repository" "${pairs[@]}")/
	done < <(fork_jq 'fetched_by_repository[] | .[0].repository, (map(.branch, .host.head) | join(" ")) | . + "\u0000"' -j <<<"$records")
	fork_jq 'with_fetched_in($places)' -c --rawfile places <(printf '%s' "$places") <<<"$records"
}

# task_located_json FILTER [JQ ARGUMENT...]: as task_json, with host.fetched_in.
task_located_json() {
	task_json '[.]' -c | task_locate_fetched | fork_jq ".[0] | $1" "${@:2}"
}
