"""Random input for the guard's slow tests.

guard_random.py churn FOLDER SEED STEPS    changes files in FOLDER, as a busy guest might
guard_random.py configs FOLDER SEED COUNT  writes FOLDER/N/.git/config, and prints each N in which git finds core.pager
"""
import contextlib
import os
import random
import shutil
import subprocess
import sys
import time

FOLDERS = ["a", "b", ".git", "hooks", ".claude", "node_modules", "objects", "refs"]
FILES = ["config", "HEAD", ".envrc", "settings.json", "x", "commondir", ".git"]
CONTENTS = ["x", "[core]\nhooksPath = a\n", "[include]\npath = ../x\n", "gitdir: b\n", '{"hooks": 1}', "../a"]
PIECES = ["[core]", "[user]", '[branch "a"]', '[branch "', '"]', "[CORE]", "[core ", "]", "pager", "Pager=x", "name=",
          "merge =", "pager = x", "\n", "\n", "\n", "\r\n", "\r", "\\", "\\\n", '"', "#", ";", " ", "\t", "\v", "\f",
          "\0", "\ufeff", "=", "."]


def some_path(root, last):
    return os.path.join(root, *random.choices(FOLDERS, k=random.randrange(3)), random.choice(last))


def change(root):
    folder, file = some_path(root, FOLDERS), some_path(root, FILES)
    action = random.randrange(12)
    if action < 3:
        os.makedirs(folder)
    elif action < 7:
        with open(file, "w") as out:
            out.write(random.choice(CONTENTS))
    elif action == 7:
        os.rename(folder, some_path(root, FOLDERS))
    elif action == 8:
        os.symlink(random.choice(FOLDERS + FILES), random.choice([folder, file]))
    elif action == 9:
        os.link(file, some_path(root, FILES), follow_symlinks=False)
    elif action == 10:
        os.unlink(random.choice([folder, file]))
    elif random.randrange(3) == 0:
        shutil.rmtree(folder)


def churn(root, steps):
    for step in range(steps):
        with contextlib.suppress(OSError):
            change(root)
        if step % 20 == 0:
            time.sleep(0.05)


def configs(root, count):
    for number in range(count):
        path = f"{root}/{number}/.git/config"
        os.makedirs(os.path.dirname(path))
        pieces = ["[user]", "\n", "name=", "a", "\n", "[core]", "\n", "pager = x", "\n"]
        for _ in range(random.randrange(1, 5)):
            place = random.randrange(len(pieces))
            pieces[place:place + random.randrange(2)] = [random.choice(PIECES)]
        with open(path, "w", newline="", encoding="utf-8") as out:
            out.write("".join(pieces))
        if subprocess.run(["git", "config", "--file", path, "core.pager"], capture_output=True).returncode == 0:
            print(number)


random.seed(sys.argv[3])
{"churn": churn, "configs": configs}[sys.argv[1]](sys.argv[2], int(sys.argv[4]))
