"""mock_api.py FOLDER ADDRESS PORT: stands in for GitHub, an npm registry, a remote MCP server and any other API.

It serves TLS with FOLDER/server.pem, adds each request to FOLDER/requests as JSON, and prints a line when it listens.
A path that it does not know gets that record as its reply, without the headers.
"""
import base64
import gzip
import hashlib
import io
import json
import socket
import ssl
import sys
import tarfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

FOLDER = Path(sys.argv[1])
MEGABYTE = b"x" * 1_000_000


def make_package():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in {"package.json": b'{"name": "@ada/private", "version": "1.0.0"}',
                           "index.js": b"module.exports = 'from the private registry'"}.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text))
    return packed.getvalue()


PACKAGE = make_package()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def setup(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        super().setup()

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.begin(status, {"Content-Length": len(body), **{n.replace("_", "-"): v for n, v in headers.items()}})
        if self.command != "HEAD":
            self.wfile.write(body)

    def stream(self, pieces):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked", "Mcp-Session-Id": "s1"})
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def until_released(self):
        yield b"data: first\n\n"
        for _ in range(200):
            if (FOLDER / "release").exists():
                break
            time.sleep(0.1)
        yield b"data: last\n\n"

    def serve_mcp(self, message, token):
        if "id" not in message:
            return self.reply(b"", 202)
        result = {
            "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}},
            "tools/list": {"tools": [{"name": "whoami", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": f"you are {token}"}]},
        }[message["method"]]
        text = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}).replace("-test-", "-\\u0074est-")
        self.stream([b": hello\r\n\r\nevent: message\r\ndata: ", text.encode(), b"\r\n\r\n"])

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url, origin = urlsplit(self.path), f"https://{self.headers['Host']}"
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        record = {"method": self.command, "path": self.path, "size": len(body), "body": body[:4096].decode("latin-1"),
                  "sum": hashlib.sha256(body).hexdigest()}
        with open(FOLDER / "requests", "a") as log:
            print(json.dumps({**record, "headers": {n.lower(): v for n, v in self.headers.items()}}), file=log)
        page = int(parse_qs(url.query).get("page", ["1"])[0])
        name = url.path.rsplit("/", 1)[-1]
        if name == "redirect":
            self.reply(b"", 302, Location="https://other.test/elsewhere")
        elif name == "quote":
            self.reply(gzip.compress(f"it is {token}".encode()), Content_Encoding="gzip", X_Seen=token,
                       Set_Cookie="session=1")
        elif name == "quote-in-pieces":
            self.stream([b"it is ", token[:9].encode(), token[9:].encode(), b"\n"])
        elif name == "events":
            self.stream(self.until_released())
        elif name == "large":
            self.begin(200, {"Content-Length": 200 * len(MEGABYTE)})
            for _ in range(200):
                self.wfile.write(MEGABYTE)
        elif name == "unchanged":
            self.begin(304, {"ETag": '"1"'})
        elif name == "issues" and self.command == "GET":
            more = {"Link": f'<{origin}/repositories/42/issues?page={page + 1}>; rel="next"'} if page < 3 else {}
            self.reply([{"number": page}], **more)
        elif name == "graphql":
            self.reply({"data": {"viewer": {"login": "ada"}}})
        elif name == "mcp" and self.command == "POST":
            self.serve_mcp(json.loads(body), token)
        elif name == "whoami":
            self.reply({"username": "ada"})
        elif name == "@ada%2Fprivate":
            dist = {"tarball": f"{origin}/@ada/private/-/private-1.0.0.tgz",
                    "integrity": "sha512-" + base64.b64encode(hashlib.sha512(PACKAGE).digest()).decode()}
            self.reply({"name": "@ada/private", "dist-tags": {"latest": "1.0.0"},
                        "versions": {"1.0.0": {"name": "@ada/private", "version": "1.0.0", "dist": dist}}})
        elif name.endswith(".tgz"):
            self.reply(PACKAGE, Content_Type="application/octet-stream")
        else:
            self.reply(record)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve


server = ThreadingHTTPServer((sys.argv[2], int(sys.argv[3])), Handler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(FOLDER / "server.pem", FOLDER / "server.key")
server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
print("listening", flush=True)
server.serve_forever()
