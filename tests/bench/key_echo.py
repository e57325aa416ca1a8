"""key_echo.py COMMAND...: the median time in microseconds until a key comes back. COMMAND runs a program in a box."""
import os
import pty
import statistics
import sys
import time

KEYS = 101
GUEST = ["sh", "-c", f"stty raw -echo; printf R; dd bs=1 count={KEYS} status=none"]

pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[1], sys.argv[1:] + GUEST)
assert os.read(terminal, 1) == b"R"
echoes = []
for _ in range(KEYS):
    time.sleep(0.1)
    started = time.perf_counter()
    os.write(terminal, b"k")
    assert os.read(terminal, 1) == b"k"
    echoes.append(time.perf_counter() - started)
os.waitpid(pid, 0)
print(round(statistics.median(echoes) * 1e6))
