"""terminal_times.py RELAY SSH...: medians with and without the relay, taken in turns."""
import os
import pty
import statistics
import sys
import time

FLOOD_BYTES = 20_000_000
KEYS = 200
GUEST = f"stty raw -echo; printf R; dd bs=1 count={KEYS} status=none; yes some text | head -c {FLOOD_BYTES}"


def session(command):
    """Seconds to the first output, for a key's echo, and for the flood."""
    started = time.perf_counter()
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvp(command[0], command + [GUEST])
    os.read(terminal, 1)
    ready = time.perf_counter() - started
    time.sleep(0.2)
    echoes = []
    for _ in range(KEYS):
        started = time.perf_counter()
        os.write(terminal, b"k")
        os.read(terminal, 1)
        echoes.append(time.perf_counter() - started)
    started, left = time.perf_counter(), FLOOD_BYTES
    while left > 0:
        left -= len(os.read(terminal, 65536))
    flood = time.perf_counter() - started
    os.waitpid(pid, 0)
    os.close(terminal)
    return ready, statistics.median(echoes), flood


def main():
    relay, ssh = sys.argv[1], sys.argv[2:]
    rounds = [(session(ssh), session([relay, "session", "--"] + ssh)) for _ in range(9)]
    for index, name in enumerate(("first output", "a key's echo", "20 MB of output")):
        plain, relayed = (statistics.median(pair[side][index] for pair in rounds) * 1000 for side in (0, 1))
        print(f"{name}: {plain:.3f} ms with ssh alone, {relayed:.3f} ms with the relay, ratio {relayed / plain:.2f}")


main()
