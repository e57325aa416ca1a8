# Reading and showing the records of lib/history.sh, and the plans of lib/checkpoint-restore.sh.

def checked: if .version == 1 then . else error("\(input_filename) has an unknown version") end;

# A name from a guest: one with a control character is quoted, so that it stays on its line.
def shown: if any(explode[]; . < 32) then tojson else . end;

def count($noun): "\(.) \($noun)\(if . == 1 then "" else "s" end)";

def age:
	(now - . | floor) as $seconds
	| if $seconds < 60 then "just now"
	elif $seconds < 3600 then "\($seconds / 60 | floor) min ago"
	elif $seconds < 172800 then "\($seconds / 3600 | floor) h ago"
	else "\($seconds / 86400 | floor) days ago" end;

def size:
	def scaled($units): if . < 1024 or ($units | length) == 1 then "\(. * 10 | round / 10)\($units[0])" else . / 1024 | scaled($units[1:]) end;
	scaled(["B", "K", "M", "G", "T"]);

def change_word($tense):
	if $tense == "since" then .change
	else {added: "restore", deleted: "delete", modified: "replace", touched: "touch"}[.change] end;

def kept_words: {
	edited: "changed since",
	history: "the history has moved on since",
	unsaved: "could not be saved",
	blocked: "something that stays is in the way",
	failed: "could not be written"
}[.reason];

def line($word; $text): "  \($word)\(" " * (10 - ($word | length)))\($text)";

# The files of a git folder become one line, but for those that the host may run.
def folded:
	def plain: .git == null or (.path[(.git | length):] | . == "/config" or startswith("/hooks/") and (endswith(".sample") | not));
	map(select(plain)) + (map(select(plain | not)) | group_by(.git) | map(
		(if any(.[]; .path == .git and .change != "modified") then .[0] else .[0] + {change: "modified"} end)
		+ {path: .[0].git, type: "folder", paths: length}));

def path_text: (.path | shown) + (if .type == "folder" then "/" else "" end) + (if .paths then " (\(.paths | count("path")))" else "" end);

def rest_text: group_by(.change) | map("\(length) more to \(.[0] | change_word("todo"))") | join(", ");

def plan_lines($tense; $most):
	select(.changes != [] or .kept != [])
	| "\(.host | shown):",
	(.changes | folded | (.[:$most][] | line(change_word($tense); path_text)),
		if $most and length > $most then "  ... and \(.[$most:] | rest_text) (--dry-run lists them all)" else empty end),
	(.kept | folded[] | line("leave"; "\(path_text): \(kept_words)"));

# How many files a plan changes. A change of time alone is none.
def plan_counts:
	[.changes[] | select(.change != "touched")] as $all
	| [$all[] | select(.git == null and .type != "folder") | .change] as $files
	| def of($change): [$files[] | select(. == $change)] | length;
	{added: of("added"), modified: of("modified"), deleted: of("deleted"), git: any($all[]; .git != null), paths: ($all | length)};

def counts_text:
	[(to_entries[] | select(.key | IN("added", "modified", "deleted")) | select(.value > 0) | "\(.value) \(.key)"),
		if .git then "git data" else empty end] as $parts
	| if $parts != [] then $parts | join(", ") elif .paths > 0 then "folders only" else "none" end;

def folder_text:
	(.host | shown) as $host
	| if .covered | not then "NOT \($host) (\({limit: "over the limit", space: "no space", error: "failed"}[.reason]))"
	else (if .only == [] then $host else "\(.only | length | count("path")) in \($host)" end)
		+ (if .unsaved > 0 then " (but \(.unsaved | count("path")))" else "" end) end;

def covers: [if .disk then "disk" else empty end, (.folders[] | folder_text)] | join(", ");

# A run as "undo --list --json" gives it.
def run_view($live): {
	id, kind, harness, folder, started: .created, ended, undoes, undone_by,
	state: (if .undone_by then "undone" elif .ended then "ended" elif .id | IN($live[]) then "running" else "interrupted" end),
	covered: (.before != null), reason, files, receipt
};

def run_name: if .kind == "undo" then "undo of \(.undoes)" else .harness end;

def run_title: "Run \(.id) (\(run_name)) in \(.folder | shown)";

def run_row:
	[.id, (.started | age), run_name, .state,
		(if .files then .files | counts_text elif .covered then "unknown" else "NOT covered" end), (.folder | shown)]
	| map(tostring) | join("\t");

def some($most): (.[:$most] | join(", ")) + (if length > $most then " and \(length - $most) more" else "" end);

def hosts_text: if . == [] then "none" else map(.host) | unique | some(4) end;

def duration: if . < 120 then "\(.) s" elif . < 7200 then "\(. / 60 | floor) min" else "\(. / 360 | floor / 10) h" end;

def grouped: tostring | if length > 3 then (.[:-3] | grouped) + "," + .[-3:] else . end;

# $aibox is the start of a command for this box.
def receipt_lines($aibox):
	"\(run_title), \(.ended - .created | duration)",
	line("Files"; if .files then .files | counts_text elif .reason == "read-only" then "none (read-only)" else "unknown" end),
	(.receipt
		| line("Risky"; .risky | if . == null then "unknown" elif . == [] then "none" else "\(map(.path) | some(3)); look: \($aibox)review" end),
		line("Reached"; .network | if . then .allowed | hosts_text else "unknown" end),
		(.network.blocked // [] | select(. != []) | line("Blocked"; "\(hosts_text); look: \($aibox)net log --blocked")),
		line("Tokens"; .tokens | if . == null then "unknown" elif . == 0 then "none through the key broker" else grouped end)),
	if .reason == "read-only" or .files.paths == 0 then empty
	else line("Undo"; if .before then "\($aibox)undo \(.id)" else "not possible: the run had no checkpoint" end) end;
