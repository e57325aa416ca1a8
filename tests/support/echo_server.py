"""echo_server.py PORT: answers each request with what it saw of it, and echoes after an upgrade."""
import hashlib
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def echo(self):
        self.send_response(101)
        self.end_headers()
        while data := self.rfile.read1():
            self.wfile.write(data)
        self.close_connection = True

    def do_GET(self):
        if "Upgrade" in self.headers:
            return self.echo()
        seen = {name.lower(): value for name, value in self.headers.items()}
        answer = json.dumps({**seen, "path": self.path, "sha256": hashlib.sha256(self.read_body()).hexdigest()})
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer.encode())

    do_POST = do_GET


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
# Like opencode, it listens a moment before it answers.
never_answered = server.socket.accept()
server.serve_forever()
