#!/usr/bin/env python3
"""broker_clients.py SOCKET KIND COUNT: ill-behaved clients of the broker. Prints "ready", then holds them open."""
import random
import resource
import signal
import socket
import sys

HEAD = b"POST /anthropic/v1/messages HTTP/1.1\r\nHost: broker\r\n"
WAITING = b'{"messages":[{"role":"user","content":"PACE: 3600"}]}'
MIB = 1 << 20


def garbage(number):
    """Noise, or a good request with some of its bytes changed."""
    chance = random.Random(number)
    data = bytearray(HEAD + b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n")
    for _ in range(chance.randint(1, 4)):
        data[chance.randrange(len(data))] = chance.randrange(256)
    return data if number % 2 else chance.randbytes(chance.randrange(100000))


KINDS = {
    "idle": lambda _: b"",
    "garbage": garbage,
    "long-head": lambda _: HEAD + b"X-Padding: " + b"x" * 65000,
    "short-body": lambda _: HEAD + b"Content-Length: 1000000\r\n\r\n" + b" " * 100000,
    "huge-body": lambda _: HEAD + b"Content-Length: %d\r\n\r\n" % (64 * MIB) + b" " * (63 * MIB),
    "waiting": lambda _: HEAD + b"Content-Length: %d\r\n\r\n" % len(WAITING) + WAITING,
}


def main(path, kind, count):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    clients = [socket.socket(socket.AF_UNIX) for _ in range(int(count))]
    for number, client in enumerate(clients):
        client.connect(path)
        try:
            client.sendall(KINDS[kind](number))
        except ConnectionError:
            pass
    print("ready", flush=True)
    signal.pause()


main(*sys.argv[1:])
