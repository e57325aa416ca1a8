"""proxy_clients.py SOCKET SCENARIO [ARGUMENT...]: guests that curl cannot play. Each prints what it saw."""
import os
import random
import resource
import select
import socket
import ssl
import sys
import threading
import time

LIMIT = 1024
GOOD_REQUEST = b"GET http://good.test/ HTTP/1.1\r\nConnection: close\r\n\r\n"


def connect(data=b""):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(sys.argv[1])
    connection.settimeout(60)
    connection.sendall(data)
    return connection


def read_until(connection, ending):
    data = b""
    while not data.endswith(ending) and (byte := connection.recv(1)):
        data += byte
    return data


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


def first_line(connection):
    return read_until(connection, b"\r\n").decode().strip()


def tunnel(target):
    connection = connect(b"CONNECT %s HTTP/1.1\r\n\r\n" % target)
    head = read_until(connection, b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200"), head
    return connection


def print_memory(process):
    with open(f"/proc/{process}/status") as status:
        sizes = [int(line.split()[1]) for line in status if line.startswith(("VmHWM", "VmPTE"))]
    print("megabytes", sum(sizes) // 1024)


def scattered_hello(name, prefix=""):
    """A real ClientHello in records of 7 bytes, sent in three pieces. Prints the first record's type."""
    outgoing = ssl.MemoryBIO()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(ssl.MemoryBIO(), outgoing, False, name).do_handshake()
    except ssl.SSLWantReadError:
        hello = outgoing.read()[5:]
    parts = [hello[at:at + 7] for at in range(0, len(hello), 7)]
    data = bytes.fromhex(prefix) + b"".join(b"\x16\3\1\0%c%s" % (len(part), part) for part in parts)
    connection = tunnel(b"good.test:443")
    for piece in data[:3], data[3:100], data[100:]:
        connection.sendall(piece)
        time.sleep(0.02)
    print({b"\x16": "handshake", b"\x15": "alert"}[connection.recv(1)])


def websocket():
    connection = connect(b"GET http://good.test/ HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
    seen = read_until(connection, b"first;")
    connection.sendall(b"second;")
    print((seen + read_until(connection, b";")).decode())


def both_ways():
    """Bulk in both directions at once, through more tunnels than the proxy has pipes."""
    data = os.urandom(2 << 20)
    connections = [tunnel(b"good.test:7") for _ in range(40)]

    def send(connection):
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)

    for connection in connections:
        threading.Thread(target=send, args=(connection,)).start()
    print(sum(read_all(connection) == data + b"bye" for connection in connections), "whole")


def send_after_server_end():
    connection = tunnel(b"good.test:25")
    print(read_all(connection).decode())
    connection.sendall(bytes(1000000))


def garbage():
    chance = random.Random(1)
    samples = [GOOD_REQUEST, b"CONNECT good.test:443 HTTP/1.1\r\n\r\n\x16\3\1\0\x08\1\0\0\4abcd",
               b"POST http://good.test/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n"]
    for _ in range(600):
        data = bytearray(chance.choice(samples + [chance.randbytes(300)]))
        data[chance.randrange(len(data))] = chance.randrange(256)
        connect(data[:chance.randrange(2 * len(data))]).close()
    print(first_line(connect(GOOD_REQUEST)))


def idle_crowd(process):
    """Half say nothing, and half stop just short of the largest head."""
    crowd = [connect(b"GET / HTTP/1.1\r\nX: " + b"x" * 65000 if index % 2 else b"") for index in range(LIMIT)]
    print("newcomer", first_line(connect(GOOD_REQUEST)))
    print("oldest", first_line(crowd[0]))
    crowd[-2].sendall(GOOD_REQUEST)
    print("newest", first_line(crowd[-2]))
    print_memory(process)


def tunnel_crowd(process):
    crowd = [tunnel(b"good.test:7") for _ in range(LIMIT)]
    for connection in crowd:
        connection.sendall(bytes(40000) + b"!")
    for connection in crowd:
        while not connection.recv(1 << 16).endswith(b"!"):
            pass
    print("over", first_line(connect(GOOD_REQUEST)))
    print_memory(process)
    crowd.pop().close()
    for _ in range(100):
        if " 503 " not in (line := first_line(connect(GOOD_REQUEST))):
            break
        time.sleep(0.05)
    print("after", line)


def slow_head_and_quiet_stream():
    """A head that trickles in is refused at its deadline, while streams may stay silent for longer."""
    quiet, held = tunnel(b"good.test:7"), connect(b"GET http://good.test/hold HTTP/1.1\r\n\r\n")
    read_until(held, b"held\n")
    time.sleep(1)
    began = time.monotonic()
    slow = connect(b"GET http://good.test/ HTTP/1.1\r\nX: ")
    in_time = connect(GOOD_REQUEST[:-1])
    time.sleep(20)
    in_time.sendall(GOOD_REQUEST[-1:])
    print(first_line(in_time))
    for _ in range(30):
        if select.select([slow], [], [], 0.7)[0]:
            break
        slow.sendall(b"x")
    print(first_line(slow))
    assert time.monotonic() - began > 29
    quiet.sendall(b"still here;")
    print(read_until(quiet, b";").decode(), "closed" if select.select([held], [], [], 0)[0] else "open")


resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
globals()[sys.argv[2]](*sys.argv[3:])
