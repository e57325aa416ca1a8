# Reading and showing the records of lib/history/store.sh, and the plans of lib/history/checkpoint-restore.sh.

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
	failed: "could not be written",
	database: "its database cannot go back as a whole",
	"work-tree": "another worktree is using it",
	both: "you changed it too, during the run",
	damaged: "its saved copy is missing or damaged"
}[.reason];

def line($word; $text): "  \($word)\(" " * (10 - ($word | length)))\($text)";

# Of the files in a git folder, the host may run these.
def git_risk:
	.path[(.git | length):] | if . == "/config" then "git-config" elif startswith("/hooks/") and (endswith(".sample") | not) then "git-hook" else null end;

def judged_by_name: select(.git == null and .type != "folder" and .change != "touched");

# $kinds is what guard_classify says of the plan's paths.
def with_risks($kinds):
	($kinds / "\u0000" | [range(1; length; 2) as $at | {key: .[$at], value: .[$at - 1]}] | from_entries) as $kind_of
	| def marked: ((select(.git and .change != "touched") | git_risk) // (judged_by_name | $kind_of[.path]) // null) as $risky
		| if $risky then . + {$risky} else . end;
	.changes |= map(marked) | .kept |= map(marked);

# The files of a git folder become one line, but for those that the host may run.
def folded:
	def plain: .git == null or git_risk;
	map(select(plain)) + (map(select(plain | not)) | group_by(.git) | map(
		(if any(.[]; .path == .git and .change != "modified") then .[0] else .[0] + {change: "modified"} end)
		+ {path: .[0].git, type: "folder", paths: length}));

def path_text: (.path | shown) + (if .type == "folder" then "/" else "" end) + (if .paths then " (\(.paths | count("path")))" else "" end);

def risk_text: if .risky then " (risky)" else "" end;

# A list that is cut must not hide what matters most.
def gravest_first: map(select(.risky)) + (map(select(.risky | not)) | map(select(.change == "deleted")) + map(select(.change != "deleted")));

def rest_text: group_by(.change) | map("\(length) more to \(.[0] | change_word("todo"))") | join(", ");

def branch_change: if .from == null then "added" elif .to == null then "deleted" else "modified" end;

def branch_line($tense):
	"branch \(.name | shown) of \(.git | shown)/" as $branch
	| if .reason == "work-tree" then line("leave"; "\($branch): another worktree has it checked out")
	elif .reason then line("leave"; "\($branch): \(kept_words)")
	elif .from and .to then line(if $tense == "since" then "moved" else "move" end; "\($branch) from \(.from[:7] | shown) to \(.to[:7] | shown)")
	else line({change: branch_change} | change_word($tense); "\($branch), at \((.from // .to)[:7] | shown)") end;

def plan_lines($tense; $most):
	select(.changes != [] or .kept != [])
	| "\(.host | shown):",
	(.changes | folded | if $most and length > $most then gravest_first else . end
		| (.[:$most][] | line(change_word($tense); path_text + risk_text + if .forced then ", which has changed since" else "" end)),
		if $most and length > $most then "  ... and \(.[$most:] | rest_text) (--dry-run lists them all)" else empty end),
	(.kept | folded[] | line("leave"; "\(path_text): \(kept_words)")),
	(.branches[] | branch_line($tense));

# How many files a plan changes. A change of time alone is none.
def plan_counts:
	[.changes[] | select(.change != "touched")] as $all
	| [$all[] | select(.git == null and .type != "folder") | .change] as $files
	| def of($change): [$files[] | select(. == $change)] | length;
	{added: of("added"), modified: of("modified"), deleted: of("deleted"), git: any($all[]; .git != null), paths: ($all | length)};

# What a run's record keeps of the plan from its start to its end.
def run_outcome($uncovered): {
	files: plan_counts,
	branches: [.branches[] | select(.reason == null) | {name, git, change: branch_change}],
	uncovered: (.host as $host | $uncovered + {$host})
};

# What of a run its undo has left, from the plan that was carried out.
def undo_left:
	select(.kept != []) | {
		paths: (.kept | map(select(.git == null)) | length), git: any(.kept[]; .git != null),
		branches: [.branches[] | select(.reason) | {name, git}]
	};

# A run's record at its end. $reports are what it changed elsewhere and, if it has an end, its plan and what is uncovered.
def run_closed($after; $journal; $reports):
	. + (if $after == "" then {after: null} else $reports[1] | run_outcome($reports[2]) + {$after} end)
	+ {ended: (now | ceil), elsewhere: $reports[0], journal: (if $journal == "" then null else $journal end)};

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
	covered: (.before != null), reason, files, branches, uncovered, overlaps, only, receipt, journal, elsewhere,
	left: (if .undone_by then .left else null end)
};

def within($folder): . + "/" | startswith($folder + "/");

def changed_nothing: (.reason | IN("read-only", "clone")) or .files.paths == 0;

def run_name: if .kind == "undo" then "undo of \(if .only then "part of " else "" end)\(.undoes)" else .harness end;

def run_title: "Run \(.id) (\(run_name)) in \(.folder | shown)";

def run_row:
	[.id, (.started | age), run_name, (if .left then "undone in part" else .state end),
		(if .files then .files | counts_text elif .covered then "unknown" else "NOT covered" end), (.folder | shown)]
	| map(tostring) | join("\t");

# Up to $most of them, where $all also counts those that the list lacks.
def some_of($most; $all): (.[:$most] | join(", ")) + ($all - (.[:$most] | length) | if . > 0 then " and \(.) more" else "" end);

def some($most): some_of($most; length);

def hosts_text: if . == [] then "none" else map(.host) | unique | some(4) end;

def duration: if . < 120 then "\(.) s" elif . < 7200 then "\(. / 60 | floor) min" else "\(. / 360 | floor / 10) h" end;

def grouped: tostring | if length > 3 then (.[:-3] | grouped) + "," + .[-3:] else . end;

# Runs as "overlaps" lists them, for a reader who is in $box.
def overlaps_text($box): map("run \(.id) (\(.what))" + if .box == $box then "" else " of box '\(.box)'" end) | some(10);

def uncovered_text: (.path | shown) + (if .reason == "unsaved" then "" else "/" end);

def gone_line:
	.uncovered | select(.gone > 0) | .gone as $all
	| line("Gone"; "\(.paths[:$all] | map(uncovered_text) | some_of(10; $all)) in \(.host | shown): not covered, so undo cannot restore that");

def elsewhere_line:
	.elsewhere | select(.count > 0) | .count as $all
	| .paths | map((.path | shown) + if .changes > 1 then "/ (\(.changes | count("path")))" else "" end)
	| line("Elsewhere"; "\(some_of(6; $all)): changed by the box, and undo cannot take that back");

def journal_line:
	select(.journal == "incomplete")
	| line("Journal"; "incomplete, so every change counts as the box's, yours too, and what it changed elsewhere is unknown");

def overlap_line($box):
	(.journal == "complete") as $journal | .overlaps | select(length > 0)
	| line("Overlaps"; "\(overlaps_text($box)): changes made there meanwhile count as "
		+ if $journal and all(.[]; .box != $box) then "yours" else "this run's too" end);

# $roots are the box's writable folders.
def uncovered_line($roots):
	(if .files then .folder else "" end) as $folder
	| line("Uncovered"; [
		(.uncovered | select(.count > .gone) | (.count - .gone) as $all | .paths[.gone:]
			| map(uncovered_text + ({modified: " (changed)", added: " (new)"}[.change // ""] // "")) | some_of(4; $all)),
		(select(.repository) | "this worktree's commits"),
		($roots[] | if . == $folder then empty elif . as $root | $folder | within($root) then "the rest of \(shown)" else shown end),
		"the box's disk"
	] | join("; "));

def branches_line:
	.branches | select(length > 0)
	| line("Branches"; map("\(.name | shown) (\({added: "new", deleted: "deleted", modified: "moved"}[.change]))") | some(10));

def files_text:
	if .reason == "read-only" then "none in this folder, which is read-only"
	elif .reason == "clone" then "none of yours, since the agent has a clone"
	elif .files == null then "unknown: they were not checked"
	elif .files.paths == 0 then "none of those that are covered"
	else .files | counts_text end;

def risky_line($aibox):
	line("Risky"; .risky | if . == null then "unknown" elif . == [] then "none" else "\(map(.path) | some(3)); look: \($aibox)review" end);

# A run of an earlier version has no such member, and its box had no such calls.
def calls_lines($member; $title; $look):
	select(has($member)) | .[$member]
	| if . == null then line($title; "unknown") else .[] | line($title; "\(.name): \(.sent) sent\(
		.calls | map(select(.verdict != "refused").call) | if . == [] then "" else " (\(some(3)))" end)\(
		if .refused > 0 then ", \(.refused) refused" else "" end); look: \($look)") end;

# $aibox is the start of a command for this box, and $damaged a file of its first checkpoint, or "".
def receipt_lines($aibox; $box; $roots; $damaged):
	"\(run_title), \(.ended - .created | duration)",
	line("Files"; files_text),
	(select(.reason != "clone")
		| branches_line, gone_line, elsewhere_line, uncovered_line($roots), journal_line, overlap_line($box), (.receipt | risky_line($aibox))),
	(.receipt
		| line("Reached"; .network | if . then .allowed | hosts_text else "unknown" end),
		(.network.blocked // [] | select(. != []) | line("Blocked"; "\(hosts_text); look: \($aibox)net log --blocked")),
		calls_lines("apis"; "API"; "\($aibox)api log"), calls_lines("tools"; "Tools"; "\($aibox)mcp log"),
		(.memory | select(.killed | length > 0)
			| line("Memory"; "ran out, so \(.killed | unique | some(3)) was ended; give the box more: \(.fix), then \($aibox)restart")),
		line("Tokens"; .tokens | if . == null then "unknown" elif . == 0 then "none through the key broker" else grouped end)),
	if changed_nothing then empty
	elif $damaged != "" then line("Undo"; "not possible: \($damaged) is missing or damaged")
	elif .before then line("Review"; "\($aibox)review --run \(.id)"), line("Undo"; "\($aibox)undo \(.id)")
	else line("Undo"; "not possible: the run had no checkpoint") end;
