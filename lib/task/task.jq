# A task's record, and its agent's events. All under "guest", and every event, is hostile text.

def is_active: .state | IN("queued", "starting", "running", "collecting");

def as_of($live): if is_active and ($live | not) then .state = "interrupted" else . end;

# KEY\0VALUE\0, for the shell.
def fields:
	{state, box, repository, base, harness, model} + .limits + (.host | {created, stopped_by, work, fetched})
	| to_entries[] | .key, ([0] | implode), (.value // "" | tostring), ([0] | implode);

def one_line($width): gsub("\\s+"; " ") | if length > $width then .[:$width - 3] + "..." else . end;

def claims:
	def text: (strings | .[:65536] | select(. != "")) // null;
	(fromjson? | objects) // {}
	| {status: ((.status | numbers | select(. == floor and . >= 0 and . < 256)) // null), answer: (.answer | text), error: (.error | text)};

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

def work:
	.host | if .work == "bundle" then "\(count(.commits; "commit")), \(count(.files; "file"))\(if .fetched then ", fetched" else "" end)"
	elif .work == "disk" then "on its disk"
	elif .work == "refused" then "refused"
	else "none" end;

def row: [.id, .state, (.host.created | floor | strflocaltime("%Y-%m-%d %H:%M")), .box, work, (.title | one_line(50))] | join("\t");

def risky_lines: .host.risky[] | "\(.path | one_line(200)) (\(.kind))";

def details:
	def row($name; value): value | values | "\($name)\t\(tostring | one_line(2000))";
	row("Task"; "\(.id), \(.state)"),
	row("Prompt"; .title),
	row("From"; "\(.from) (\(.base[:12])) of \(.repository)"),
	row("Agent"; "\(.harness)\(if .model then " with " + .model else "" end), from box '\(.box)'"),
	row("Time"; .host | select(.started and .ended) | "\(.ended - .started | round) s"),
	row("Tokens"; .host.tokens),
	row("Stopped by"; .host.stopped_by),
	row("Error"; .host.error),
	row("Work"; work),
	row("Risky"; risky_lines),
	row("Blocked"; [.host.network.blocked[]? | "\(.host):\(.port)"] | select(length > 0) | join(", ")),
	row("Guest's error"; select(.guest.status != 0).guest.error),
	row("Agent's answer"; .guest.answer),
	row("Next"; select((is_active | not) and .host.work != "none" and .host.fetched == null) | "aibox tasks fetch \(.id)");
