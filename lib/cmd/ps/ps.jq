# The order and the table of "aibox ps".

# What needs the user comes first, and within a state what has been in it longest.
def in_order:
	sort_by({waiting: 0, finished: 1, working: 2, unknown: 3, starting: 4, queued: 5, stopped: 6}[.state], .since // infinite, .name);

def duration:
	[., 0] | max | floor
	| if . < 60 then "\(.)s" elif . < 3600 then "\(. / 60 | floor)m"
	elif . < 86400 then "\(. / 3600 | floor)h\(. % 3600 / 60 | floor)m" else "\(. / 86400 | floor)d\(. % 86400 / 3600 | floor)h" end;

def amount: if . < 1000 then "\(.)" elif . < 999500 then "\(. / 1000 | round)k" else "\(. / 100000 | round / 10)M" end;

def cut($width): gsub("\\s"; " ") | if length > $width then .[:$width - 3] + "..." else . end;

def state_words: if .state == "stopped" and .box_state == "running" and .since == null then "no agent" else .outcome // .state end;

def table_rows:
	"KIND\tNAME\tAGENT\tSTATE\tFOR\tBRANCH\tTOKENS\tWHAT",
	(.[] | [.kind + (if .on then " on " + .on else "" end), .name, .harness, state_words, (.since | values | now - . | duration) // null, (.branch | values | cut(40)) // null,
		((if .tokens_shared then "<=" else "" end) + (.tokens | values | amount)) // null, (.title // .folder | values | cut(60)) // null]
		| map(. // "-") | join("\t"));
