"""first_event.py SOCKET CA_FILE: times the first event of a stream, directly and through the broker, by turns."""
import json
import socket
import ssl
import statistics
import sys
import time

HOST = "api.anthropic.com"
ROUNDS = 200


def request(path, size):
    """A conversation of many short turns, which costs the broker more than one long string."""
    turn = {"role": "assistant", "content": [{"type": "text", "text": 'print("a line of code")\n' * 20}]}
    turns = [turn] * (size // len(json.dumps(turn))) + [{"role": "user", "content": "hello"}]
    body = json.dumps({"stream": True, "max_tokens": 1000, "messages": turns}).encode()
    return f"POST {path} HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def first_event_ms(connect, data):
    start = time.perf_counter()
    connection = connect()
    connection.sendall(data)
    reply, elapsed = b"", None
    while not reply.endswith(b"\r\n0\r\n\r\n"):
        reply += connection.recv(65536) or sys.exit(f"the reply ended early: {reply}")
        if elapsed is None and b"}\n\n" in reply:
            elapsed = time.perf_counter() - start
    return elapsed * 1000


def connect_to_broker():
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(sys.argv[1])
    return connection


def main():
    context = ssl.create_default_context(cafile=sys.argv[2])
    warm = context.wrap_socket(socket.create_connection((HOST, 443)), server_hostname=HOST)
    warm.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    cold = first_event_ms(connect_to_broker, request("/anthropic/v1/messages", 1000))
    print(f"Milliseconds to the first event, with a cap set; medians of {ROUNDS}")
    print(f"{'request':>8} {'direct':>8} {'broker':>8} {'added':>8} {'added, p95':>12}")
    for size in 1000, 60000, 1000000:
        plain, brokered = request("/v1/messages", size), request("/anthropic/v1/messages", size)
        pairs = [(first_event_ms(lambda: warm, plain), first_event_ms(connect_to_broker, brokered))
                 for _ in range(ROUNDS)]
        direct, broker = map(statistics.median, zip(*pairs))
        added = statistics.quantiles([second - first for first, second in pairs], n=20)
        print(f"{size // 1000:5} kB {direct:8.2f} {broker:8.2f} {added[9]:8.2f} {added[18]:12.2f}")
    print(f"The broker's first request, with TLS set-up: {cold:.1f}")


main()
