#!/usr/bin/env python3
"""assertions.py FILE...: names each assertion of absence that a crash could satisfy.

A command that crashes prints nothing, so 'lacks "$(COMMAND)" TEXT' and 'equals "$(COMMAND)" ""' would pass. Both
therefore fail if COMMAND did (tests/support/common.bash). Bash shows them only the status of the last substitution,
and of a pipeline's last command, so they may have just one substitution, with no pipeline or list in it.
"""
import sys

from shell_syntax import AND, literal, parse_file, walk


def is_empty(word):
    return all(part["Type"].endswith("Quoted") and not part.get("Value", part.get("Parts")) for part in word["Parts"])


def hides_a_failure(statements):
    command = statements[0].get("Cmd", {})
    if len(statements) == 1 and command.get("Type") == "BinaryCmd" and command["Op"] == AND:
        return hides_a_failure([command["X"]]) or hides_a_failure([command["Y"]])
    return len(statements) > 1 or command.get("Type") == "BinaryCmd"


def faults(path):
    for node in walk(parse_file(path)):
        words = node.get("Args", []) if node.get("Type") == "CallExpr" else []
        if len(words) == 3 and (literal(words[0]) == "lacks" or (literal(words[0]) == "equals" and is_empty(words[2]))):
            parts = [part for word in words[1:] for top in word["Parts"] for part in top.get("Parts", [top])]
            runs = [part["Stmts"] for part in parts if part["Type"] == "CmdSubst"]
            if len(runs) > 1 or any(map(hides_a_failure, runs)):
                yield f'{path}:{node["Pos"]["Line"]}: a crash could pass here; assert on one command, or on "$output"'


if __name__ == "__main__":
    sys.exit("\n".join(fault for path in sys.argv[1:] for fault in faults(path)) or None)
