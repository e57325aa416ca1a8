# Checks the manifest of an image archive, read with --slurp, and keeps only the members that are known.
# $distros lists the systems, and $architecture is the host's. A fault is an error that names the member, and repeats no unchecked text.

def text($name; $form): if type == "string" and test("\\A(" + $form + ")\\z") then . else error("its \($name) is not valid") end;
def list($name): if type == "array" and length <= 16 then . else error("its \($name) is not a short list") end;
def member($name): if type == "object" then .[$name] else null end;
def sum($name): text("sum of " + $name; "[0-9a-f]{64}");
def version($name): text($name; "[0-9][0-9A-Za-z.+~:-]{0,63}");

# No login, query or wildcard.
def mirrors($tool): member("mirrors") | member($tool) | list("list of mirrors") | map(text("address of a mirror";
	"https?://([A-Za-z0-9][A-Za-z0-9._-]{0,252}|\\[[0-9A-Fa-f:]{2,39}\\])(:[0-9]{1,5})?(/[A-Za-z0-9._~%/+=-]{0,200})?"));

if length == 1 and (.[0] | type) == "object" then .[0] else error("it is not one JSON object") end
| if .version == 1 then . elif (.version | type) == "number" and .version > 1
	then error("it was written by a newer aibox") else error("its version is not valid") end
| {
	version,
	architecture: (if has("architecture") then .architecture else "x86_64" end | text("architecture"; "[a-z0-9_]{1,20}")
		| if . == $architecture then . else error("it is for the architecture \(.), and this computer is \($architecture)") end),
	distro: (if .distro | IN($distros | split(" ")[]) then .distro else error("its distro is not one of: \($distros)") end),
	built: (.built | if type == "number" and . >= 0 and . < 1e11 then floor else error("its time of building is not valid") end),
	harnesses: (.harnesses | list("list of harnesses") | map(text("name of a harness"; "[a-z][a-z0-9-]{0,39}"))),
	mirrors: {apt: mirrors("apt"), npm: mirrors("npm")},
	disk: {sha256: (member("disk") | member("sha256") | sum("disk.qcow2"))},
	boot: (.boot | {
		release: (member("release") | version("kernel release")),
		package_version: (member("package_version") | version("kernel version")),
		sha256: (member("sha256") | {
			vmlinuz: (member("vmlinuz") | sum("vmlinuz")),
			initrd: (member("initrd") | sum("initrd")),
			"modules.img": (member("modules.img") | sum("modules.img"))
		})
	})
}
