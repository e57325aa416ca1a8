"""proxy_mock.py FOLDER: the outside world for the proxy's tests, on every address of a private network.

    80, 8000, and 443 with TLS   HTTP; each request goes to FOLDER/requests
    7                            echoes, and says "bye" after the client's end
    25                           speaks first, then ends its own side and counts what comes
    53                           DNS for *.rebind.test and *.dns.test; each question goes to FOLDER/questions
"""
import hashlib
import http.server
import socket
import socketserver
import ssl
import struct
import sys
import threading

FOLDER = sys.argv[1]
BULK = hashlib.shake_128(b"bulk").digest(8 << 20)
RAW_ANSWERS = {
    "/unframed": b"HTTP/1.0 200 OK\r\n\r\nto the end",
    "/chunked": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\none\r\n3;x\r\ntwo\r\n0\r\n\r\n",
    "/cut-short": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\none\r\n",
    "/two-framings": b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    "/early": b"HTTP/1.1 413 Too large\r\nContent-Length: 4\r\n\r\nstop",
    "/unasked-switch": b"HTTP/1.1 101 Switching\r\n\r\n",
    "/silence": b"",
}


def record(name, line):
    with open(f"{FOLDER}/{name}", "a") as log:
        print(line, file=log)


def echo(connection):
    while data := connection.recv(1 << 16):
        connection.sendall(data)


class Web(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    served = 0

    def read_body(self):
        if not self.headers["Transfer-Encoding"]:
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        pieces = []
        while size := int(self.rfile.readline(), 16):
            pieces.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(pieces)

    def content(self):
        if self.command == "POST":
            return self.read_body()
        return {
            "/bulk": BULK,
            "/headers": str(self.headers).encode(),
            "/count": b"%d;" % self.served,
            "/address": self.connection.getsockname()[0].removeprefix("::ffff:").encode(),
        }.get(self.path, b"hello from %s" % self.headers["Host"].encode())

    def answer(self):
        record("requests", f"{self.command} {self.headers['Host']} {self.path}")
        if self.headers["Proxy-Authorization"]:
            record("requests", f"CREDENTIALS {self.headers['Proxy-Authorization']}")
        self.served += 1
        if self.path == "/first-only" and self.served > 1:
            self.close_connection = True
        elif self.path in RAW_ANSWERS:
            self.close_connection = True
            self.wfile.write(RAW_ANSWERS[self.path])
        elif self.path == "/never-close":
            self.close_connection = False
            self.wfile.write(RAW_ANSWERS["/chunked"])
        elif self.path == "/hold":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nheld\n")
        elif self.headers["Upgrade"] == "websocket":
            self.close_connection = True
            self.wfile.write(b"HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nfirst;")
            echo(self.connection)
        else:
            content = self.content()
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(content))
            if self.command != "HEAD":
                self.wfile.write(content)

    do_GET = do_HEAD = do_POST = answer


class SecureWeb(Web):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{FOLDER}/server.pem", f"{FOLDER}/server.key")
    context.sni_callback = lambda _socket, name, _context: record("requests", f"TLS {name}")

    def setup(self):
        self.request = self.context.wrap_socket(self.request, server_side=True)
        super().setup()


class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        echo(self.request)
        self.request.sendall(b"bye")


class Greeter(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.sendall(b"220 ready")
        self.request.shutdown(socket.SHUT_WR)
        record("requests", f"COUNTED {sum(map(len, iter(lambda: self.request.recv(1 << 16), b'')))}")


class Names(socketserver.BaseRequestHandler):
    """A name under rebind.test is public when first asked for, and loopback from then on."""

    asked = set()

    def handle(self):
        query, connection = self.request
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1:at + 1 + query[at]].decode())
            at += 1 + query[at]
        name, answer = ".".join(labels), b""
        known = name.endswith((".rebind.test", ".dns.test"))
        if query[at + 1:at + 3] == b"\0\1":
            record("questions", name)
            address = "127.0.0.1" if name in self.asked and ".rebind." in name else "203.0.113.77"
            self.asked.add(name)
            if known:
                answer = struct.pack("!HHHIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(address)
        head = query[:2] + struct.pack("!5H", 0x8180 if known else 0x8183, 1, bool(answer), 0, 0)
        connection.sendto(head + query[12:at + 5] + answer, self.client_address)


class Server(socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6
    daemon_threads = True
    request_queue_size = 2048

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


servers = [Server(("::", port), handler) for port, handler in
           ((80, Web), (8000, Web), (443, SecureWeb), (7, Echo), (25, Greeter))]
for server in servers + [socketserver.UDPServer(("127.0.0.1", 53), Names)]:
    threading.Thread(target=server.serve_forever).start()
with open(f"{FOLDER}/bulk", "wb") as copy:
    copy.write(BULK)
record("ready", "ready")
