# The changes in a fork's result. Every name, subject and line is a guest's.

def nul_fields: . / ([0] | implode) | .[:-1];

# From "git diff-tree --numstat -z", which has "-" for the counts of a binary file.
def file_sizes: nul_fields | map(. / "\t" | {path: (.[2:] | join("\t")), added: (.[0] | tonumber? // null), removed: (.[1] | tonumber? // null)});

def totals: {files: length, added: (map(.added) | add // 0), removed: (map(.removed) | add // 0)};

def risky_files: nul_fields | [range(0; length; 2) as $at | {kind: .[$at], path: .[$at + 1]}] | unique_by(.path);

# One text for each file. A file that became a symlink has two parts under the same first line.
def file_patches:
	("\n" + .) / "\ndiff --git " | .[1:] | map({header: (.[:9000] / "\n")[0], text: ("diff --git " + rtrimstr("\n") + "\n")})
	| . as $parts
	| [range(length) | select(. == 0 or $parts[.].header != $parts[. - 1].header)
		| $parts[.].text + if $parts[. + 1].header == $parts[.].header then $parts[. + 1].text else "" end];

def change_of($patch):
	($patch[:20000] / "\n")[1] // "" | if startswith("new file") then "added" elif startswith("deleted file") then "deleted" else "modified" end;

# The input is the facts of the check. With $cut the last patch may be incomplete, so it is left out with those after it.
def diff($sizes; $patch; $subjects; $cut):
	($patch | file_patches | if $cut then .[:-1] else . end) as $patches
	| (.risky | map({key: .path, value: .kind}) | from_entries) as $risky
	| {base: .compared_with, head, added, removed, risky, $cut, commit_count: .commits,
		commits: ($subjects / "\n" | map(select(. != "") | index(" ") as $at | {id: .[:$at], subject: (.[$at + 1:] | sub(" +$"; ""))})),
		files: ($sizes | file_sizes | to_entries | map($patches[.key] as $text
			| .value + {risky: $risky[.value.path], change: (if $text then change_of($text) else null end),
				patch: (if .value.added and ($text // "" | .[:20000] | contains("\nBinary files ")) then null else $text end)}))}
	| .cut = ($cut or any(.files[]; .patch == null));

def empty_diff($base): {$base, head: $base, added: 0, removed: 0, risky: [], cut: false, commit_count: 0, commits: [], files: []};

# Control characters, and those that turn the direction of text, could make one name look like another.
def shown: explode | map(if . < 32 or (. >= 127 and . < 160) or (. >= 8234 and . <= 8238) or (. >= 8294 and . <= 8297) then 63 else . end) | implode;

def diff_text($with_patch; $colour):
	def paint($code): if $colour then "\u001b[\($code)m\(.)\u001b[m" else . end;
	def painted_patch:
		rtrimstr("\n") | if $colour | not then . else (. / "\n")[]
			| if startswith("diff ") then paint(1) elif startswith("@@") then paint(36)
			  elif startswith("+") then paint(32) elif startswith("-") then paint(31) else . end end;
	(.risky[] | "risky: \(.path | shown) (\(.kind))" | paint("1;31")),
	(select(.risky != []) | ""),
	(.commits[] | "\(.id[:12] | paint(33)) \(.subject)"),
	(.commit_count - (.commits | length) | select(. > 0) | "and \(.) more"),
	"",
	(.files[] | "\(if .added then "+\(.added) -\(.removed)" else "binary" end | . + (" " * (14 - length) // " "))\(.path | shown)"),
	(select($with_patch) | "", (.files[].patch | values | painted_patch),
		(select(.cut) | "These files are not shown, since one is over 1 MiB or all are over 8 MiB:" | paint("1;31")),
		(select(.cut).files[] | select(.patch == null) | "  \(.path | shown)"));
