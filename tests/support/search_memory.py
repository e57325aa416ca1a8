"""search_memory.py QEMU_PID: prints each line of stdin that occurs in the guest's memory.

The search runs on the host, since a search inside the guest would put the text there.
"""
import glob
import mmap
import os
import sys


def used_ranges(fd):
    end = 0
    while True:
        try:
            start = os.lseek(fd, end, os.SEEK_DATA)
        except OSError:
            return
        end = os.lseek(fd, start, os.SEEK_HOLE)
        yield start, end


def is_guest_memory(path):
    try:
        return os.readlink(path).startswith("/memfd:memory-backend")
    except FileNotFoundError:
        return False


fd = os.open(next(filter(is_guest_memory, glob.glob(f"/proc/{sys.argv[1]}/fd/*"))), os.O_RDONLY)
memory = mmap.mmap(fd, 0, prot=mmap.PROT_READ)
for text in sys.stdin.read().split():
    if any(memory.find(text.encode(), start, end) >= 0 for start, end in used_ranges(fd)):
        print(text)
