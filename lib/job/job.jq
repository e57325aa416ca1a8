# A job, and the report of its end. The machine and home each take the other's words as hostile.

include "fork";

def is_text($form): type == "string" and test("\\A(?:" + $form + ")\\z");

def is_count: type == "number" and . == floor and . > 0 and . < 1e16;

def is_id: is_text("[0-9a-f]{8}");

def is_whole_job:
	(.id | is_id) and (.base | is_text("[0-9a-f]{40}|[0-9a-f]{64}")) and all(.history, .locked; type == "boolean")
	and (.limits | keys == ["seconds", "tokens", "turns"] and (.seconds | is_count) and all(.tokens, .turns | values; is_count))
	and all(.check, .from, .follows, (.tasks[] | .model, .title) | values; is_text("[^\\x00]*")) and (.settings | type) == "object"
	and .tasks != [] and all(.tasks[]; all(.id, (.group | values); is_id) and (.harness | is_text("[a-z0-9_-]+")));

def asked_settings: {network, allow, packages, harnesses, memory, cpus, disk};

# An address could be a port of the host or lie in a private network. The proxy judges where a name leads.
def is_public_rule: test("^(\\[|[0-9.]+(:|$)|localhost(:|$))") | not;

def covers($rule): . == $rule or (.[1:] as $domain | startswith("*.") and ($rule | endswith($domain)));

# The input is what the job asks for. Gives the settings of its boxes, and a line for each thing that they go without.
def bounded_by($machine):
	. as $asked | ["none", "allowlist", "open"] as $modes
	| ([., $machine | .network as $mode | $modes | index($mode) // 1] | $modes[min]) as $network
	| (if .network == "open" and $network != "open" then $machine.allow else .allow end) as $wanted
	| [$wanted[] | . as $rule | select(is_public_rule and ($machine.network == "open" or any($machine.allow[]; covers($rule))))] as $allow
	| (reduce ("memory", "cpus", "disk") as $key ({}; .[$key] = ([$asked[$key], $machine[$key]] | min))) as $sizes
	| {settings: ($sizes + {version: 1, $network, $allow, packages, "agent-setup": false,
			harnesses: [.harnesses[] | select(. == "docker" and IN($machine.harnesses[]))],
			claude: {skills: false, agents: false, commands: false, rules: false, "claude-md": false, settings: false}}),
		lacks: [
			(select($network != .network and [.network, $network] != ["ask", "allowlist"]) | "network: \(.network), of which it gives \($network)"),
			(select($network != "none").allow[] | select((IN($allow[]) or ($network == "open" and is_public_rule)) | not) | "the rule \(.)"),
			(.harnesses[] | select(. == "docker" and (IN($machine.harnesses[]) | not))),
			($sizes | to_entries[] | select(.value < $asked[.key])
				| "some of its \(.key), of which it gives \(if .key == "cpus" then .value else "\(.value / 1048576 | floor)M" end)")]};

def ended_states: "finished", "failed", "timed-out", "out-of-tokens", "out-of-turns", "cancelled", "interrupted";

def node_name: select(is_text("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) // null;

def network_summary:
	def number: (numbers | select(. >= 0 and . < 1e18)) // 0;
	def text: (strings | .[:255]) // "";
	def entries: [arrays | .[:1000][] | objects];
	(objects | {
		allowed: (.allowed | entries | map({host: (.host | text), rule: (.rule | text)} + ({port, connections, sent, received} | map_values(number)))),
		# The machine's own advice is left out, since the user may run it.
		blocked: (.blocked | entries | map({host: (.host | text), reason: (.reason | text), command: null} + ({port, count, last} | map_values(number))))
	}) // null;

# The input is the text of the machine's record of a task. Home takes only these members, and each only in its shape.
def report:
	def time: (numbers | select(. > 0 and . < 1e11)) // null;
	def member($name): (.[$name] | objects) // {};
	((fromjson? | objects) // {}) as $said | ($said | member("host")) as $host | ($said | member("guest")) as $guest
	| {} | .state = (($said.state | select(IN(ended_states))) // "failed")
	| .payer = (($said.payer | select(IN("key", "subscription"))) // null)
	| .host = ($host | {started: (.started | time), ended: ((.ended | time) // now), node: (.node | node_name), waits_for: null,
		stopped_by: ((.stopped_by | select(IN("timeout", "tokens", "cancel", "command-ended", "box-ended", "transcript-limit"))) // null),
		error: (if $said.state | IN(ended_states) then .error | claim_text else "the machine's record of the task cannot be read" end),
		tokens: ((.tokens | select(. == 0 or is_count)) // null), network: (.network | network_summary),
		# Only "none" lets the machine's copy go. Commits count once they have arrived and passed the checks.
		work: ((.work | select(IN("none", "disk"))) // "refused")})
	| .guest = ($guest | {status: (.status | claim_status), answer: (.answer | claim_text), error: (.error | claim_text),
		check: ((member("check") | (.status | claim_status | values) as $status | {$status, output: (.output | claim_text)}) // null)});
