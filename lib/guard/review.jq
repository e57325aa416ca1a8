# Builds the document that `aibox review --json` prints, and shows it as text.
# The input is the parts that lib/guard/confined-git.sh describes, with every control character escaped.

def unindented: split("\n") | map(ltrimstr("    ")) | join("\n");
def trimmed: if startswith("\n") then .[1:] | trimmed elif endswith("\n") then .[:-1] | trimmed else . end;
def words: trimmed | unindented;
def lines: words | if . == "" then [] else split("\n") end;
def patch: trimmed | ltrimstr("---\n") | if . == "" then . else . + "\n" end;

def parts:
	split("\n::")[1:][]
	| (.[:40] | split("\n")[0]) as $name
	| {$name, text: .[$name | length:]};

# Git names one of the refs that have a commit. The branch that is checked out is preferred, if it has the commit too.
def with_refs:
	. as {$branch, $checked_out}
	| del(.checked_out)
	| .commits |= map(if $branch and (.id | IN($checked_out[]?)) then .ref = "refs/heads/\($branch)" else . end);

def add_part($name; $text):
	if $name == "branch" then .branch = ($text | lines[0])
	elif $name == "note" or $name == "problem" then .[$name + "s"] += [$text | words]
	elif $name == "flagged" or $name == "ignored" or $name == "checked_out" then .[$name] = ($text | lines)
	elif $name == "staged" or $name == "unstaged" or $name == "since_snapshot" then .[$name] = ($text | patch)
	elif $name == "commit" then .commits += [{id: ($text | words), ref: "", author: "", date: "", message: "", diff: ""}]
	elif $name == "patch" then .commits[.commits | length - 1].diff = ($text | patch)
	elif $name == "ref" or $name == "author" or $name == "date" or $name == "message" then
		.commits[.commits | length - 1][$name] = ($text | words)
	else . end;

def new_repository($path):
	{$path, branch: null, commits: [], staged: "", unstaged: "", since_snapshot: "",
	 flagged: [], ignored: [], notes: [], problems: []};

# Each "finding" part holds an ID, and then that finding's diff.
def document($findings; $box; $since):
	[parts] as $parts
	| ([$parts[] | select(.name == "finding") | .text | {key: .[1:33], value: (.[33:] | patch)}] | from_entries) as $diffs
	| [$findings[] | select($diffs[.id]) | .diff = $diffs[.id]] as $chosen
	| {$box, since: (if $since == "" then null else $since end),
	   risky: ($chosen | map(select(.by != "host"))), own: ($chosen | map(select(.by == "host"))),
	   repositories: (reduce ($parts[] | select(.name != "finding")) as $part ([];
		if $part.name == "repository" then . + [new_repository($part.text | words)]
		else .[length - 1] |= add_part($part.name; $part.text) end) | map(with_refs))};

def paint($code): if $ENV.REVIEW_COLOUR == "true" then "\u001b[\($code)m\(.)\u001b[m" else . end;

def show_diff:
	select(. != "") | rtrimstr("\n")
	| if $ENV.REVIEW_COLOUR != "true" then . else
		split("\n")[]
		| if startswith("diff ") then paint(1) elif startswith("@@") then paint(36)
		  elif startswith("+") then paint(32) elif startswith("-") then paint(31) else . end
	  end;

def author_text: {box: "made by the box", host: "made on this computer", unknown: "counted as the box's, since the journal does not cover it"}[.by];

def show_finding:
	(if .urgent then "!! \(.change) \(.path)" | paint("1;31")
	 elif .by == "host" then "   \(.change) \(.path)" | paint(1)
	 else " ! \(.change) \(.path)" | paint("1;33") end),
	"   \(.reason); \(author_text)", "     \(.details[])", (.diff | show_diff), "";

def show_commit:
	("commit \(.id), on \(.ref | ltrimstr("refs/heads/"))" | paint(33)), "\(.author), \(.date)", "", "    \(.message | split("\n")[])", "", (.diff | show_diff), "";

def show_changes($title): select(. != "") | ($title | paint(1)), show_diff, "";
def show_list($title): select(. != []) | $title, "    \(.[])", "";
def has_news: .commits != [] or .problems != [] or .staged + .unstaged + .since_snapshot != "";

def show_repository($since):
	("== \(.path) (\(.branch // "no branch")), new commits: \(.commits | length)" | paint(1)),
	(.problems[] | "Incomplete: " + (split("\n") | join("\n    ")) | paint(31)),
	(.notes[] | "Note: " + (split("\n") | join("\n    "))), "",
	(.commits[] | show_commit),
	(.staged | show_changes("Staged")),
	(.unstaged | show_changes("Not staged, and untracked")),
	(.since_snapshot | show_changes("Files changed since snapshot \($since)")),
	(.flagged | show_list("Marked in the index so that git status skips them (compared here all the same):")),
	(.ignored | show_list("Ignored by git, and not shown:"));

def show:
	.since as $since
	| (if .risky == [] then "No risky changes." else "== Risky changes: \(.risky | length)" | paint(1) end), "",
	  (.risky[] | show_finding),
	  (.own | select(. != []) | ("== Your own changes to such files: \(length)" | paint(1)), "", (.[] | show_finding)),
	  (.repositories[] | select(has_news) | show_repository($since)),
	  (.repositories | map(select(has_news | not)) | length | select(. > 0) | "Repositories with nothing new: \(.)");

# The parts of one run: those about its files, and then its repositories'.
def run_document($box; $run; $plan):
	reduce parts as $part ({$box, $run, folders: [$plan], diff: null, problems: [], repositories: []};
		if $part.name == "repository" then .repositories += [new_repository($part.text | words)]
		elif .repositories != [] then .repositories[.repositories | length - 1] |= add_part($part.name; $part.text)
		elif $part.name == "files" then .diff = ($part.text | patch)
		else add_part($part.name; $part.text) end)
	| .repositories |= map(with_refs);

def show_run:
	(.problems[] | "", ("Incomplete: \(.)" | paint(31))), "",
	(.repositories[] | select(has_news) | show_repository(null)),
	(.diff // "" | show_changes("== All that the run did to the files, committed or not"));
