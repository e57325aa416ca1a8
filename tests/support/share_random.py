#!/usr/bin/env python3
"""share_random.py SEED STEPS FOLDER MODEL: one run's worth of random changes by the guest and by the host.

The guest acts through the real daemon (tests/support/share-daemon.bash), and the host directly. MODEL gets what an undo
must leave in FOLDER, which is a folder of the share. It comes from this program's own notes of who touched what, and
never from the journal.
"""
import collections
import json
import os
import random
import stat
import sys
import time

FOLDERS = ["", "a/", "b/", "a/c/"]
NAMES = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
HIDDEN = ".env"
# File times tick every few milliseconds, and the journal tells two writers apart by them.
TICK_SECONDS = 0.012


def files():
    """Each file below the current folder: its mode, and its content or target."""
    found = {}
    for folder in FOLDERS:
        for name in NAMES + [HIDDEN]:
            path = folder + name
            if os.path.islink(path):
                found[path] = ["link", os.readlink(path)]
            elif os.path.exists(path):
                with open(path) as file:
                    found[path] = [oct(stat.S_IMODE(os.stat(path).st_mode)), file.read()]
    return found


class Guest:
    def __init__(self, folder):
        self.prefix = f"mounts/0/{folder}/"
        self.asks = open(os.environ["GUEST"] + "/in", "w", buffering=1)
        self.answers = open(os.environ["GUEST"] + "/out")

    def ask(self, *words):
        print(*words, sep="\t", file=self.asks)
        return self.answers.readline().startswith("ok")

    def do(self, action, path, other):
        if action in ("rename", "unlink"):
            self.ask("look", self.prefix + path)
        if action == "symlink":
            return self.ask(action, other, self.prefix + path)
        return self.ask(action, self.prefix + path, self.prefix + other if action == "rename" else other)


class Host:
    def do(self, action, path, other):
        if action in ("create", "write"):
            with open(path, "w" if action == "create" else "r+") as file:
                file.write(other)
        elif action == "chmod":
            os.chmod(path, int(other, 8))
        elif action == "symlink":
            os.symlink(other, path)
        elif action == "rename":
            os.rename(path, other)
        else:
            os.unlink(path)
        return True


def choose(chance, present, text):
    """The calls of one change that the present files allow, and the paths that it touches."""
    path, other = (chance.choice(FOLDERS) + chance.choice(NAMES + [HIDDEN]) for _ in range(2))
    saved = [("create", path + ".tmp", text), ("rename", path + ".tmp", path)]
    if path not in present:
        return chance.choice([[("create", path, text)], [("symlink", path, text)], saved]), [path]
    choices = [([("unlink", path, "")], [path]), (saved, [path])]
    if other != path:
        choices.append(([("rename", path, other)], [path, other]))
    if present[path][0] != "link":
        # Never a mode that the file had before, since a change that is taken back again leaves no mark.
        mode = f"{0o600 + (int(present[path][0], 8) + 1) % 0o100:o}"
        choices += [([call], [path]) for call in [("write", path, text), ("create", path, text), ("chmod", path, mode)]]
    return chance.choice(choices)


class Model:
    """Who had a hand in each path."""

    def __init__(self):
        self.start = files()
        self.touched = collections.defaultdict(set)
        # Who wrote or moved the file that is now at a path.
        self.carried = collections.defaultdict(set)
        # Where the guest has left nothing, a file of the host's that has gone again leaves no mark.
        self.vacant = {folder + name for folder in FOLDERS for name in NAMES + [HIDDEN]} - set(self.start)

    def note(self, who, calls, paths):
        for path in paths:
            if who == "guest":
                self.touched[path] |= {who} | self.carried[path]
                self.vacant.discard(path)
                self.vacant |= set() if os.path.lexists(path) else {path}
            elif path not in self.vacant:
                self.touched[path].add(who)
        earlier = set() if len(calls) == 2 else self.carried[paths[0]]
        self.carried[paths[0]] = set()
        if os.path.lexists(paths[-1]):
            self.carried[paths[-1]] = earlier | {who}

    def result(self):
        end = files()
        result = {"start": self.start, "end": end, "guest": [], "host": [], "both": []}
        for path in sorted(set(self.start) | set(end)):
            authors = self.touched[path] | self.carried[path]
            if self.start.get(path) != end.get(path):
                result["both" if len(authors) == 2 else authors.pop()].append(path)
        return result


def main():
    seed, steps, folder, model_file = sys.argv[1:]
    chance, actors, model = random.Random(seed), {"guest": Guest(folder), "host": Host()}, Model()
    for step in range(int(steps)):
        who, present = chance.choice(["guest", "host"]), files()
        calls, paths = choose(chance, present, f"{seed}-{step}-{who}")
        time.sleep(TICK_SECONDS)
        print(who, calls)
        if who == "guest" and any(path.endswith(HIDDEN) for path in paths):
            assert not actors[who].do(*calls[-1]) and files() == present, "the guest reached a hidden file"
            continue
        for call in calls:
            assert actors[who].do(*call), "refused"
        model.note(who, calls, paths)
    with open(model_file, "w") as file:
        json.dump(model.result(), file)


if __name__ == "__main__":
    if sys.argv[1:] == ["--files"]:
        print(json.dumps(files()))
    else:
        main()
