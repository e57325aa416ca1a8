#!/usr/bin/env python3
"""An IDE for tests, as Claude Code's extensions present one: a lock file, and MCP over a WebSocket.

It listens on 127.0.0.1, and keeps what a test needs in FOLDER:

  received    each message that it got, one a line, byte for byte
  headers     the head of each connection that it let in
  send        a FIFO: each line goes to every client as it is, but "drop" disconnects them
  TOOL        if there is such a file, the result of that tool. An empty one leaves the call open

It does whatever a client with the token asks, and removes its lock file at SIGTERM.
"""
import argparse
import asyncio
import http
import json
import os
import pathlib
import signal

import websockets
from websockets.legacy.protocol import broadcast
from websockets.legacy.server import serve

TOOLS = ["openDiff", "getDiagnostics", "close_tab", "closeAllDiffTabs", "openFile", "saveDocument", "executeCode"]


def texts(*parts):
    return {"content": [{"type": "text", "text": part} for part in parts]}


class Ide:
    def __init__(self, options):
        self.options = options
        self.clients = set()

    def record(self, name, text):
        with open(self.options.folder / name, "a") as log:
            print(text, file=log)

    def result(self, method, params):
        if method == "initialize":
            return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {"listChanged": True}},
                    "serverInfo": {"name": "mock", "version": "1"}}
        if method == "tools/list":
            return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]}
        if method != "tools/call":
            return {}
        prepared = self.options.folder / params["name"]
        if prepared.exists():
            return json.loads(prepared.read_text() or "null")
        if params["name"] == "openDiff":
            return texts("FILE_SAVED", params["arguments"]["new_file_contents"] + "Added in the IDE.\n")
        return texts("[]" if params["name"] == "getDiagnostics" else "TAB_CLOSED")

    async def admit(self, _, headers):
        if headers.get("x-claude-code-ide-authorization") != self.options.token:
            return http.HTTPStatus.UNAUTHORIZED, [], b""
        self.record("headers", headers)

    async def serve(self, client, *_):
        self.clients.add(client)
        try:
            async for text in client:
                self.record("received", text)
                message = json.loads(text)
                if "id" in message and "method" in message:
                    result = self.result(message["method"], message.get("params"))
                    if result is not None:
                        await client.send(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}))
        except websockets.ConnectionClosed:
            pass
        finally:
            self.clients.remove(client)

    async def forward_lines(self, fifo):
        lines = asyncio.StreamReader(limit=2**26)
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), fifo)
        async for line in lines:
            if line == b"drop\n":
                await asyncio.gather(*(client.close() for client in self.clients))
                continue
            broadcast(self.clients, line.decode().rstrip("\n"))

    async def run(self):
        options = self.options
        options.folder.mkdir(parents=True, exist_ok=True)
        (options.folder / "received").touch()
        (options.folder / "send").unlink(missing_ok=True)
        os.mkfifo(options.folder / "send")
        forwarding = asyncio.create_task(self.forward_lines(open(options.folder / "send", "r+b", buffering=0)))
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, forwarding.cancel)
        async with serve(self.serve, "127.0.0.1", 0, subprotocols=["mcp"], process_request=self.admit,
                         max_size=None, ping_interval=0.5, ping_timeout=None) as server:
            lock = pathlib.Path.home() / ".claude/ide" / f"{server.sockets[0].getsockname()[1]}.lock"
            lock.parent.mkdir(parents=True, exist_ok=True)
            lock.write_text(json.dumps({"pid": os.getpid(), "workspaceFolders": options.workspaces, "transport": "ws",
                                        "ideName": "Mock IDE", "authToken": options.token}))
            print(lock, flush=True)
            await asyncio.wait([forwarding])
            lock.unlink(missing_ok=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--token", required=True)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("workspaces", nargs="+")
    asyncio.run(Ide(parser.parse_args()).run())


if __name__ == "__main__":
    main()
