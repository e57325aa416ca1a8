#!/usr/bin/env python3
"""errexit.py FILE...: names each call that switches "set -e" off for a function that relies on it.

Bash ignores "set -e" in all that runs under "if", "while", "!", "&&" or "||". A function relies on it if it calls
"attempt", writes a file from a function, or goes on after a step that changes files without testing that step.
"""
import sys

from shell_syntax import AND, OR, parse_file

CHANGING_PROGRAMS = {"cp", "mv", "ln", "mkdir", "chmod", "install", "rsync", "sync", "qemu-img", "tar"}
PRINTING_COMMANDS = {"cat", "echo", "jq", "printf", "true"}


def step_name(call):
    """A write_file of one plain command dies by itself, so it counts as that command."""
    words = [word["Parts"][0].get("Value") for word in call.get("Args", [])] or [None]
    return words[2] if words[0] == "write_file" and len(words) > 2 and words[2] in PRINTING_COMMANDS else words[0]


def calls(node, tested=False, last=True):
    """Yields (name, line, whether its status is tested, whether its status is that of the whole node)."""
    if isinstance(node, list):
        for index, child in enumerate(node):
            yield from calls(child, tested, last and index == len(node) - 1)
    elif isinstance(node, dict) and "Offset" not in node and node.get("Type") != "FuncDecl":
        if node.get("Type") == "CallExpr":
            yield step_name(node), node["Pos"]["Line"], tested, last
        for arm in node.get("Items", []):
            yield from calls(arm, tested, last)
        for key in node.keys() - {"Items"}:
            is_condition = key == "Cond" or (key == "X" and node.get("Op") in (AND, OR) and "Y" in node)
            yield from calls(node[key], tested or is_condition or "Negated" in node, last and key != "Do")


def find_reliant(functions):
    """Maps each function that relies on "set -e" to the step that shows it."""
    reliant = {"attempt": "attempt", "attempt_capture": "attempt"}
    while found := {name: reliant.get(step, f"{step} in {name}")
                    for name, steps in functions.items() if name not in reliant
                    for step, _, tested, last in steps
                    if not tested and (step in reliant or (step in CHANGING_PROGRAMS and not last))}:
        reliant |= found
    return reliant


def main(paths):
    functions, every_call = {}, []
    for path in paths:
        for statement in parse_file(path):
            command = statement.get("Cmd", {})
            is_function = command.get("Type") == "FuncDecl"
            steps = list(calls(command["Body"] if is_function else statement))
            if is_function:
                functions[command["Name"]["Value"]] = steps
            every_call += [(path, *step) for step in steps]
    reliant = find_reliant(functions)
    return "\n".join(f'{path}:{line}: "set -e" is off for {name}, which needs it for {reliant[name]}'
                     for path, name, line, tested, _ in every_call if tested and name in reliant) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
