# The plan: all the tasks that one "aibox task" gives, as one JSON object. Their first records are made from it, here and
# on a machine that runs them (planned_record in lib/fork/fork.jq).
#
#   version, id                  the ID is that of the batch and of the job, if there is one
#   box, repository, from, base, follows, clean, history, dirty, locked, check, limits, batch, on
#                                as in a task's record
#   folder                       the job folder, if Slurm's nodes read it in place
#   tasks                        id, harness, model, payer, title and group of each

use fork/record task/record

# plan_write_records PLAN: one run of jq makes them all, since a batch has up to a thousand.
plan_write_records() {
	local id record
	while IFS= read -rd '' id && IFS= read -rd '' record; do
		write_file "$TASKS_DIR/$id/result.json" printf '%s\n' "$record"
		: >"$TASKS_DIR/$id/progress.log"
	done < <(fork_jq 'planned_record(range(.tasks | length)) | .id, "\u0000", ., "\u0000"' -j "$1")
	wait "$!"
}
