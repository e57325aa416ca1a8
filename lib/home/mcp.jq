# The MCP servers of a ~/.claude.json, by name, as a box may have them. One that seems to hold a secret which cannot be
# taken out is null. $share is the box's share, and $secret matches a token.

def seems_secret:
	test($secret) or test("://[^/]*@|://.*[?]") or test("(key|token|secret|pass|pwd|auth|credential)[a-z_-]*(=|:|$)|bearer "; "i")
	or any(scan("[A-Za-z0-9_-]{24,}"); test("[0-9]") and test("[A-Za-z]"));

# Each variable keeps its name, and takes its value from the box's environment.
def without_values: with_entries(.value = "${\(.key):-}");

def carried:
	if (.command | type) == "string" then
		# The program is looked up in the box, where the host's path would lead nowhere.
		{command: (.command | sub("^/.*/"; "")), args: (.args // [] | map(tostring)), env: (.env // {} | without_values)}
		# To npx, "-p" names a package. To many other programs it is a password.
		| if any(.command, .args[]; seems_secret) or (.command != "npx" and any(.args[]; . == "-p")) then null else . end
	elif (.url | type) == "string" and (.url | seems_secret | not) then {type: (.type // "http"), url}
	else null end;

(.mcpServers // {}) + (.projects[$share].mcpServers // {}) | map_values(carried)
