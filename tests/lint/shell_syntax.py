"""Shell scripts as shfmt's syntax trees."""
import json
import subprocess


def parse(script, dialect="bash"):
    """The statements of a script, which is given as bytes."""
    text = subprocess.check_output(["shfmt", "-ln", dialect, "--to-json"], input=script)
    return json.loads(text).get("Stmts", [])


def parse_file(path):
    with open(path, "rb") as source:
        return parse(source.read(), "bats" if path.endswith(".bats") else "bash")


def walk(node):
    """Yields the node and each one below it."""
    if isinstance(node, list):
        for child in node:
            yield from walk(child)
    elif isinstance(node, dict) and "Offset" not in node:
        yield node
        for child in node.values():
            yield from walk(child)


def literal(word):
    """The text of a word that has no quotes and no expansion, or None."""
    parts = word["Parts"]
    return parts[0]["Value"] if len(parts) == 1 and parts[0]["Type"] == "Lit" else None


AND, OR = [statement["Cmd"]["Op"] for statement in parse(b"a && b; a || b")]
