#!/usr/bin/env python3
"""layout.py FILE...: holds the shell code to the map in docs/contributing.md.

Each file names with "use" the libraries whose functions and variables it needs, and no others. It assigns no other
file's variable. It uses only its own folder and those above it on the map, and no two files depend on each other.
"""
import graphlib
import re
import sys

from shell_syntax import OR, literal, parse_file, walk

# Text that only one file may hold, since that file owns the format behind it.
OWNERS = {
    r"disk\.(copy\.)?json": "lib/vm/disk-record.sh",
    r"\bdisk_(query|update|read)\b": "lib/vm/disk",
    r"BOX_RUN\"?/\{?(ready|stopping|failure|paused|link\.up|switching|grow-to)\b": "lib/runtime/markers.sh",
    r"BOX_DATA\"?/(task|sealed)\b": "lib/settings/kinds.sh",
}
# The first runs before "use" exists, and only an earlier release loads the second.
NO_LIBRARIES = {"entry", "setup/helpers"}
# A part is loaded by the folder that calls its hooks, and may use whatever that folder may.
PART_LOADERS = {
    "door": "box", "guest": "box", "move": "workspace", "step": "setup", "doctor": "doctor", "status": "cmd",
}


def assigned_names(statement):
    """The variables that it assigns, less those that it makes local."""
    names, own = set(), set()
    for node in walk(statement):
        if "Name" in node and "Type" not in node:
            names.add(node["Name"]["Value"])
        elif node.get("Variant", {}).get("Value") == "local":
            own |= {argument["Name"]["Value"] for argument in node["Args"] if "Name" in argument}
    return names - own


class Script:
    def __init__(self, path):
        self.path = path
        self.name = path.removeprefix("lib/").removesuffix(".sh")
        self.part = self.name.partition(".")[2]
        self.folder = self.name.split("/")[0] if path.startswith("lib/") else "cmd"
        self.statements = parse_file(path)
        self.defines, self.assigns, self.uses, self.needs = set(), set(), {}, {}
        for statement in self.statements:
            self.read(statement.get("Cmd", {}), statement)

    def read(self, command, statement):
        """Notes what a top-level statement defines, uses and needs. Its scope is its function, or "" for the file."""
        scope = command["Name"]["Value"] if command.get("Type") == "FuncDecl" else ""
        assigned = set(filter(str.isupper, assigned_names(statement)))
        self.defines |= {scope} if scope else assigned
        self.assigns |= assigned
        uses, needs = self.uses.setdefault(scope, set()), self.needs.setdefault(scope, set())
        needs |= assigned
        for node in walk(statement):
            words = [literal(word) for word in node.get("Args", [])] if node.get("Type") == "CallExpr" else []
            if words[:1] == ["use"]:
                uses |= set(filter(None, words[1:]))
            if words[:1] == ["source"]:
                path = node["Args"][1]["Parts"][-1].get("Parts", [{}])[-1].get("Value", "")
                uses |= set(re.findall(r"/lib/(\w+/[\w-]+)\.sh$", path))
            # Only a name with "_" counts as an argument, since "note" or "table" may be plain words there.
            needs |= {*words[:1], *(word for word in words[1:] if word and ("_" in word or word.isupper()))}
            if node.get("Type") == "WordIter":
                needs |= {word for word in map(literal, node.get("Items", [])) if word and "_" in word}
            if words[:1] == ["trap"]:
                needs |= set(re.findall(r"\w+_\w+", node["Args"][1]["Parts"][0].get("Value", "")))
            # A variable is named by an expansion, or as a bare word in arithmetic.
            operands = [literal(side) for side in (node.get("X", {}), node.get("Y", {})) if "Parts" in side]
            needs |= {name for name in [node.get("Param", {}).get("Value"), *operands] if name and name.isupper()}


def find_homes(scripts):
    """Maps each function and variable of a library to the library's name."""
    homes = {}
    for script in scripts:
        if script.path.startswith("lib/") and script.name not in NO_LIBRARIES:
            for name in script.defines:
                homes.setdefault(name, []).append(script.name)
    return homes


def needed_libraries(script, homes, scope):
    return {homes[name][0]: name for name in script.needs[scope] - script.defines if len(homes.get(name, ())) == 1}


def check_uses(script, homes, always_loaded):
    everywhere = set()
    for scope in script.needs:
        needed = needed_libraries(script, homes, scope)
        everywhere |= needed.keys()
        for library in needed.keys() - script.uses[scope] - script.uses.get("", set()) - always_loaded:
            yield f"{scope or 'the file'} needs {needed[library]}, so add: use {library}"
    for name in script.assigns - script.defines - {"PATH", "LC_ALL"}:
        if name in homes:
            yield f"it assigns {name}, which belongs to {homes[name][0]}"
    for library in set().union(*script.uses.values()) - everywhere:
        if script.name not in ("core", "entry") and not library.startswith(f"{script.name}/"):
            yield f"it uses {library}, and needs nothing of it"


def check_direction(script, folders):
    own = PART_LOADERS.get(script.part, script.folder)
    for library in set().union(*script.uses.values()):
        folder = library.split("/")[0]
        if "." in library:
            yield f"it uses {library}, which only its hooks may lead to"
        elif script.name in ("core", "entry") or folder == script.folder:
            continue
        elif folder not in folders[:folders.index(own) + 1]:
            yield f"it uses {library}, and {folder}/ is not above {own}/ on the map"


def check_text(script):
    with open(script.path) as source:
        code = re.sub(r"(?m)^\s*#.*", "", source.read())
    for pattern, owner in OWNERS.items():
        if not script.path.startswith(owner) and (found := re.search(pattern, code)):
            yield f"{found[0]} belongs to {owner}"
    bodies = [node.get(key, []) for node in walk(script.statements) for key in ("Stmts", "Then", "Do")]
    for command in (statement.get("Cmd", {}) for body in [script.statements, *bodies] for statement in body):
        if command.get("Type") == "BinaryCmd" and command["Op"] == OR and command["X"].get("Negated"):
            yield f'line {command["Pos"]["Line"]}: write "! A || B" as "if A; then B; fi"'


def main(paths):
    with open("docs/contributing.md") as page:
        folders = re.findall(r"(?m)^\| `lib/(\w+)/` \|", page.read())
    scripts = [Script(path) for path in paths]
    homes = find_homes(scripts)
    always_loaded = {"core"} | next(script.uses[""] for script in scripts if script.name == "core")
    faults = [f"{name} is defined in {' and '.join(places)}" for name, places in homes.items() if len(places) > 1]
    for script in scripts:
        found = [*check_uses(script, homes, always_loaded), *check_direction(script, folders), *check_text(script)]
        faults += [f"{script.path}: {fault}" for fault in sorted(found)]
    graph = {script.name: {name for scope in script.needs for name in needed_libraries(script, homes, scope)} - {"core"}
             for script in scripts}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        faults.append("these depend on each other: " + " <- ".join(error.args[1]))
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
