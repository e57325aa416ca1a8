"""file_server.py FILE LOG [CERTIFICATE KEY]: serves FILE on a loopback port, which it prints. Logs each request.

The path chooses how: /whole honours ranges, /flaky drops the first answer half way, /gone does so and then fails
once, /plain drops the first and knows no ranges, /moved redirects to /whole, /to-file
redirects to FILE itself, and /endless has no length and sends 4 MiB. As a proxy, it serves every host itself.
"""
import collections
import http.server
import pathlib
import ssl
import sys
import urllib.parse

requests = collections.Counter()


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def send_file(self, path):
        data = pathlib.Path(sys.argv[1]).read_bytes()
        status, headers = 200, {}
        if "Range" in self.headers and path != "/plain":
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(data):
                return self.answer(416, {"Content-Range": f"bytes */{len(data)}"})
            status, headers = 206, {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"}
            data = data[start:]
        headers["Content-Length"] = len(data)
        self.answer(status, headers, data[:len(data) // 2] if path != "/whole" and requests[path] == 1 else data)

    def do_GET(self):
        path = urllib.parse.urlsplit(self.path).path
        requests[path] += 1
        with open(sys.argv[2], "a") as log:
            print(self.path, self.headers.get("Range", "-"), self.headers.get("Proxy-Authorization", "-"), file=log)
        if path == "/moved":
            self.answer(302, {"Location": "/whole"})
        elif path == "/to-file":
            self.answer(302, {"Location": pathlib.Path(sys.argv[1]).absolute().as_uri()})
        elif path == "/endless":
            self.answer(200, {}, bytes(4 << 20))
        elif path == "/gone" and requests[path] == 2:
            self.answer(503, {})
        elif path in ("/whole", "/flaky", "/gone", "/plain"):
            self.send_file(path)
        else:
            self.answer(404, {})


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
if len(sys.argv) > 3:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[3], sys.argv[4])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
