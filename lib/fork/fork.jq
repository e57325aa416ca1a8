# The record of a task or a workspace, and its agent's events. All under "guest", and every event, is hostile text.

def is_active: .state | IN("queued", "starting", "running", "collecting");

def as_of($live): if is_active and ($live | not) then .state = "interrupted" else . end;

# KEY\0VALUE\0, for the shell.
def fields:
	{state, box, repository, base, from, follows, harness, model, title, last_title, history, locked, check, group, batch, on, follow_ups: (.follow_ups // 0)}
	+ (.job | {job: .id, job_index: .index, job_folder: .folder}) + .limits + (.host | {node, created, started, work, fetched, tips: (.tips // [] | join(" "))})
	| to_entries[] | .key, ([0] | implode), (.value // "" | tostring), ([0] | implode);

def one_line($width): gsub("\\s+"; " ") | if length > $width then .[:$width - 3] + "..." else . end;

def or_null: select(. != "") // null;

def title: first(split("\n")[] | select(test("\\S"))) // "" | .[:1000] | one_line(100);

def claim_text: (strings | .[:65536] | select(. != "")) // null;

def claim_status: (numbers | select(. == floor and . >= 0 and . < 256)) // null;

# The input is NAME\0TEXT\0 for each claim.
def claims:
	def status: (tonumber? | claim_status) // null;
	(. / "\u0000") as $words | [range(0; $words | length - 1; 2) | {($words[.]): $words[. + 1]}] | add
	| {status: (.status | status), answer: (.answer | claim_text), error: (.error | claim_text),
		check: (((.check_status | status | values) as $status | {$status, output: (.check_output | claim_text)}) // null)};

# A new record. The input has the members that only its kind has.
def new_record($id; $box; $repository; $from; $base; $branch):
	{version: 1, $id, $box, $repository, $from, $base, $branch} + . + {
		host: {created: now, started: null, ended: null, fetched: null, stopped_by: null, error: null, tokens: null,
			work: "none", head: null, commits: 0, files: 0, added: 0, removed: 0, risky: [], network: null},
		guest: {status: null, answer: null, error: null, check: null}};

# The first record of one of a plan's tasks. lib/task/plan.sh describes the plan.
def planned_record($index):
	. as $plan | .tasks[$index] as $task
	| {state: "queued"} + ($task | {harness, model, payer, title, group}) + {follows, clean, history, dirty, locked, check, batch, on, limits}
		+ {job: (if .on then {id, $index, folder} else null end), follow_ups: 0}
	| new_record($task.id; $plan.box; $plan.repository; $plan.from; $plan.base; "aibox/task-" + $task.id)
	# The lists go by this time, and must keep the order of tasks that were given together.
	| .host.created += $index / 1e6;

def without_work: .host += {work: "none", error: null, head: null, fetched: null, commits: 0, files: 0, added: 0, removed: 0, risky: []};

def fetched_by_repository: map(select(.host.fetched and .host.head)) | group_by(.repository);

# $places has a line for each record of fetched_by_repository, or none for its whole repository, and a "/" after each repository.
def with_fetched_in($places):
	([[fetched_by_repository, $places / "/"] | transpose[] | (.[1] // "" | . / "\n") as $lines | .[0] // [] | to_entries[]
		| {key: .value.id, value: ($lines[.key] // "unknown")}] | from_entries) as $found
	| map(.host.fetched_in = $found[.id]);

def needs_fetching: .host | .work != "none" and (.fetched == null or (.fetched_in | IN("gone", "unknown")));

def succeeded: .state == "finished" and (.check == null or .guest.check.status == 0);

def outcome:
	if .host.stopped_by == "timeout" then "timed-out"
	elif .host.stopped_by == "cancel" then "cancelled"
	elif .host.stopped_by | IN("command-ended", "box-ended") then "interrupted"
	elif .host.stopped_by == "tokens" then "out-of-tokens"
	elif .host.stopped_by or .host.error then "failed"
	elif .guest.status == 0 then "finished"
	elif .guest.status == 3 then "out-of-turns"
	else "failed" end;

def tool($name; $input):
	"> \($name): \($input | ((fromjson? | objects) // .) | (objects | .command // .file_path // .filePath // .path // .pattern // .url) // . | tostring)";

# What one event of any of the agents shows as progress.
def progress:
	try (fromjson |
		if .type == "assistant" or .type == "assistant/message" then
			(.data // .).message.content[] | if .type == "text" then .text elif .name then tool(.name; .input // .arguments) else empty end
		elif .type == "text" then .part.text
		elif .type == "tool_use" then tool(.part.tool; .part.state.input)
		elif .type == "item.completed" and .item.type == "agent_message" then .item.text
		elif .type == "item.completed" and .item.type == "file_change" then tool("edit"; .item.changes[].path)
		elif .type == "item.started" and .item.type == "command_execution" then tool("shell"; .item.command)
		else empty end
		| strings | .[:1000] | one_line(200) | select(test("\\S")) | "  | " + .)
	catch empty;

def count($number; $noun): "\($number) \($noun)\(if $number == 1 then "" else "s" end)";

def fetched_words:
	{elsewhere: ", fetched and now on another branch", gone: ", fetched but its branch is gone", unknown: ", fetched but its repository cannot be read"}[.fetched_in // ""]
	// ", fetched";

def work:
	.host | if .work == "bundle" then "\(count(.commits; "commit")), \(count(.files; "file"))\(if .fetched then fetched_words else "" end)"
	elif .work == "disk" then "on its disk"
	elif .work == "refused" then "refused"
	else "none" end;

def place: .on + (.host.node | if . then " (\(.))" else "" end);

def row: [.id, .state, (.host.created | floor | strflocaltime("%Y-%m-%d %H:%M")), .box + (if .on then " on " + .on else "" end), work, (.title | one_line(50))] | join("\t");

def risky_lines: .host.risky[] | "\(.path | one_line(200)) (\(.kind))";

def check_result:
	if .check == null then null elif .guest.check == null then "did not end"
	elif .guest.check.status == 0 then "passed" else "failed (\(.guest.check.status))" end;

def seconds_taken: .host | select(.started and .ended) | "\(.ended - .started | round) s";

def attempt_row:
	[.id, ([.harness, .model | values] | join(" ") | one_line(40)), .state, check_result // "-",
		(.host | if .work == "bundle" then "\(count(.files; "file")), +\(.added) -\(.removed)" else null end) // work,
		(if .host.work == "bundle" then .host.risky | length else "-" end), .host.tokens // "-", seconds_taken // "-",
		(select(.batch).title | one_line(40))]
	| map(tostring) | join("\t");

def details:
	def row($name; value): value | values | "\($name)\t\(tostring | one_line(2000))";
	row("Task"; "\(.id), \(.state)"),
	row("Prompt"; .title),
	row("From"; "\(.from) (\(.base[:12])) of \(.repository)"),
	row("Agent"; "\(.harness)\(if .model then " with " + .model else "" end), from box '\(.box)'"),
	row("On"; select(.on) | place),
	row("Waits for"; select(.state == "queued").host.waits_for),
	row("Time"; seconds_taken),
	row("Tokens"; .host.tokens),
	row("Stopped by"; .host.stopped_by),
	row("Error"; .host.error),
	row("Work"; work),
	row("Check"; select(.check and (is_active | not)) | "\(check_result), says the guest: \(.check)"),
	row("Check's output"; .guest.check | select(.status != 0).output | values | .[-1000:]),
	row("Attempts"; .group | values | "aibox tasks compare \(.)"),
	row("Batch"; .batch | values | "aibox tasks compare \(.)"),
	row("Taken over"; select(.host.taken_over) | "aibox run -w task-\(.id)"),
	row("Risky"; risky_lines),
	row("Blocked"; [.host.network.blocked[]? | "\(.host):\(.port)"] | select(length > 0) | join(", ")),
	row("Guest's error"; select(.guest.status != 0).guest.error),
	row("Agent's answer"; .guest.answer),
	row("Next"; select((is_active | not) and needs_fetching) | "aibox tasks \(if .host.work == "bundle" then "diff \(.id), then aibox tasks " else "" end)fetch \(.id)");
