"""connect_proxy.py LOG: a stand-in for the host's proxy on 127.0.0.1:3128, which logs each CONNECT target.

Hosts named blocked.* are refused. The port chooses a built-in service, or else the same port on loopback.
"""
import socket
import socketserver
import struct
import sys
import threading
import time

ESTABLISHED = b"HTTP/1.1 200 Connection established\r\n\r\n"


def copy(source, sink):
    while data := source.recv(65536):
        sink.sendall(data)
    sink.shutdown(socket.SHUT_WR)


def echo(client):
    client.sendall(ESTABLISHED)
    copy(client, client)


def greet_then_count(client):
    client.sendall(ESTABLISHED + b"hello\n")
    total = sum(map(len, iter(lambda: client.recv(65536), b"")))
    time.sleep(0.2)
    client.sendall(b"%d\n" % total)


def reset(client):
    client.sendall(ESTABLISHED)
    client.recv(1)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


def forward(client, port):
    with socket.create_connection(("127.0.0.1", port)) as server:
        client.sendall(ESTABLISHED)
        upload = threading.Thread(target=copy, args=(client, server))
        upload.start()
        copy(server, client)
        upload.join()


def refuse(client, host):
    body = f"{host} is not allowed.\nAsk for: aibox net allow {host}\n".encode()
    client.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        target = self.rfile.readline().split()[1].decode()
        while self.rfile.readline().strip():
            pass
        self.rfile.close()
        with open(sys.argv[1], "a") as log:
            print(target, file=log)
        host, port = target.rsplit(":", 1)
        service = {"7": echo, "25": greet_then_count, "9": reset}.get(port)
        if host.startswith("blocked."):
            refuse(self.request, host)
        elif service:
            service(self.request)
        else:
            forward(self.request, int(port))


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024


Server(("127.0.0.1", 3128), Handler).serve_forever()
