"""api_calls.py SOCKET CA_FILE BROKER_PID: times whole calls, directly and through the broker, by turns."""
import http.client
import re
import socket
import ssl
import statistics
import sys
import time
from pathlib import Path

HOST = "api.github.com"
ROUNDS = 200
TRUST = ssl.create_default_context(cafile=sys.argv[2])


def connect_to_broker():
    connection = http.client.HTTPConnection(HOST)
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.connect(sys.argv[1])
    return connection


def call_ms(connect, method, path, body=None):
    start = time.perf_counter()
    connection = connect()
    connection.request(method, path, body, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    while reply.read(1 << 20):
        pass
    if reply.status != 200:
        sys.exit(f"{method} {path} gave status {reply.status}")
    return (time.perf_counter() - start) * 1000


def peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{sys.argv[3]}/status").read_text())[1]) / 1000


def main():
    warm = http.client.HTTPSConnection(HOST, context=TRUST)
    print(f"Milliseconds for a whole call, against a warm direct connection; medians of {ROUNDS}")
    print(f"{'':16} {'direct':>8} {'broker':>8} {'added':>8} {'added, p95':>12}")
    for title, *call in (
            ("GET", "GET", "/repos/ada/app"),
            ("GraphQL query", "POST", "/graphql", b'{"query": "{viewer{login}}"}'),
            ("POST", "POST", "/repos/ada/app/issues", b'{"title": "x"}')):
        pairs = [(call_ms(lambda: warm, *call), call_ms(connect_to_broker, *call)) for _ in range(ROUNDS)]
        direct, broker = map(statistics.median, zip(*pairs))
        added = statistics.quantiles([second - first for first, second in pairs], n=20)
        print(f"{title:16} {direct:8.2f} {broker:8.2f} {added[9]:8.2f} {added[18]:12.2f}")
    before = peak_megabytes()
    direct, broker = (call_ms(each, "GET", "/repos/ada/app/large") for each in (lambda: warm, connect_to_broker))
    print(f"A download of 200 MB: {direct:.0f} ms directly, {broker:.0f} ms through the broker, "
          f"whose peak memory went from {before:.1f} to {peak_megabytes():.1f} MB")


main()
