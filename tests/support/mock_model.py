#!/usr/bin/env python3
"""A model provider for tests: Anthropic Messages, OpenAI Chat Completions and OpenAI Responses.

It listens on 127.0.0.1 and prints its port when it is ready. It keeps no state. Lines in the
prompt steer each reply, so one server serves many tests:

  RUN: COMMAND      call the harness's shell tool with COMMAND, then close with the text
  CALL: TOOL JSON   call that tool with these arguments instead
  THEN: RUN: ...    a further RUN or CALL, made once the one before it has its result
  SAY: TEXT         the closing text (MOCK_DONE)
  USAGE: IN OUT     the tokens to report (10 5); "USAGE: none" reports nothing
  PACE: SECONDS     wait between streamed events, or before a reply that is not streamed
  STATUS: CODE      fail with this status, quoting the key as careless gateways do
  CUT: EVENTS       drop the connection after this many events
  GZIP: yes         compress a reply that is not streamed, asked for or not

The log has one JSON line a request, with its headers and body: give it made-up keys only.
"""
import argparse
import gzip
import itertools
import json
import re
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DIRECTIVE = re.compile(r"\b(RUN|CALL|THEN|SAY|USAGE|PACE|STATUS|CUT|GZIP): (.*)")
SHELL_TOOLS = {"bash", "exec_command", "shell_command", "shell"}
serial = itertools.count(1)


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings_in(child)


def unquoted(text):
    """opencode wraps a prompt that has spaces in double quotes."""
    return text.strip()[1:-1].replace('\\"', '"') if re.fullmatch(r'".*"\s*', text, re.S) else text


def is_tool_result(turn):
    blocks = turn.get("content") if isinstance(turn.get("content"), list) else []
    return (turn.get("role") == "tool" or turn.get("type", "").endswith("_call_output")
            or any(block.get("type") == "tool_result" for block in blocks))


class Script:
    """What one request asks the model to do."""

    def __init__(self, request, options):
        self.request = request
        self.id = next(serial)
        turns = request.get("messages") or request.get("input") or []
        self.turns = [{"role": "user", "content": turns}] if isinstance(turns, str) else turns
        self.orders = {"RUN": options.command, "SAY": "MOCK_DONE", "USAGE": "10 5", "PACE": options.pace}
        later = []
        for turn in self.turns:
            if is_tool_result(turn):
                self.orders["RUN"] = self.orders["CALL"] = None
                self.orders.update(DIRECTIVE.findall(later.pop(0)) if later else [])
            elif turn.get("role") == "user":
                for text in strings_in(turn):
                    found = DIRECTIVE.findall(unquoted(text))
                    self.orders.update(found)
                    later += [value for name, value in found if name == "THEN"]
        self.text = self.orders["SAY"]
        self.words = re.findall(r"\s*\S+", self.text)

    def usage(self, input_name, output_name, total=True):
        if self.orders["USAGE"] == "none":
            return None
        taken, made = map(int, self.orders["USAGE"].split())
        return {input_name: taken, output_name: made, **({"total_tokens": taken + made} if total else {})}

    def tools(self):
        """Codex lists its tools among the turns, some of them in namespaces."""
        groups = list(self.request.get("tools") or [])
        for turn in self.turns:
            groups += turn.get("tools", [])
        return [tool.get("function", tool) for group in groups for tool in group.get("tools", [group])]

    def tool_call(self):
        name, _, arguments = (self.orders.get("CALL") or "").partition(" ")
        if any(tool.get("name") == name for tool in self.tools()):
            return name, json.loads(arguments)
        return self.shell_call()

    def shell_call(self):
        command = self.orders["RUN"]
        tool = next((tool for tool in self.tools() if tool.get("name", "").lower() in SHELL_TOOLS), None)
        if not command or not tool:
            return None
        fields = (tool.get("input_schema") or tool.get("parameters") or {}).get("properties", {})
        field = "cmd" if "cmd" in fields else "command"
        arguments = {field: ["bash", "-c", command] if fields.get(field, {}).get("type") == "array" else command}
        if "description" in fields:
            arguments["description"] = "Run the test's command"
        return tool["name"], arguments


def messages_reply(script):
    """Like its two siblings, returns the whole reply and the same reply as events."""
    call = script.tool_call()
    if call:
        opening = {"type": "tool_use", "id": f"toolu_{script.id}", "name": call[0], "input": {}}
        block = dict(opening, input=call[1])
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(call[1])}]
    else:
        opening = {"type": "text", "text": ""}
        block = dict(opening, text=script.text)
        deltas = [{"type": "text_delta", "text": word} for word in script.words]
    usage = script.usage("input_tokens", "output_tokens", total=False)
    whole = {"id": f"msg_{script.id}", "type": "message", "role": "assistant", "model": script.request.get("model"),
             "content": [block], "stop_reason": "tool_use" if call else "end_turn", "usage": usage}
    start = dict(whole, content=[], stop_reason=None, usage=usage and dict(usage, output_tokens=1))
    return whole, [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]},
         "usage": usage and {"output_tokens": usage["output_tokens"]}},
        {"type": "message_stop"}]


def chat_reply(script):
    call = script.tool_call()
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        message = {"role": "assistant",
                   "tool_calls": [{"index": 0, "id": f"call_{script.id}", "type": "function", "function": function}]}
        deltas = [message]
    else:
        message = {"role": "assistant", "content": script.text}
        deltas = [dict(message, content=word) for word in script.words]
    finish = "tool_calls" if call else "stop"
    usage = script.usage("prompt_tokens", "completion_tokens")
    chunk = {"id": f"chatcmpl-{script.id}", "object": "chat.completion.chunk", "created": int(time.time()),
             "model": script.request.get("model")}
    events = [dict(chunk, choices=[{"index": 0, "delta": delta, "finish_reason": None}]) for delta in deltas]
    events.append(dict(chunk, choices=[{"index": 0, "delta": {}, "finish_reason": finish}]))
    # As at OpenAI, a stream has usage only on request.
    if (script.request.get("stream_options") or {}).get("include_usage"):
        events.append(dict(chunk, choices=[], usage=usage))
    whole = dict(chunk, object="chat.completion", usage=usage,
                 choices=[{"index": 0, "message": message, "finish_reason": finish}])
    return whole, events + ["[DONE]"]


def responses_reply(script):
    call = script.tool_call()
    item = {"id": f"item_{script.id}", "status": "completed"}
    if call:
        item.update(type="function_call", call_id=f"call_{script.id}", name=call[0], arguments=json.dumps(call[1]))
    elif script.orders["RUN"] and any(tool.get("name") == "exec" for tool in script.tools()):
        program = "text(await tools.exec_command(%s))" % json.dumps({"cmd": script.orders["RUN"]})
        item.update(type="custom_tool_call", call_id=f"call_{script.id}", name="exec", input=program)
    else:
        item.update(type="message", role="assistant",
                    content=[{"type": "output_text", "text": script.text, "annotations": []}])
    whole = {"id": f"resp_{script.id}", "object": "response", "status": "completed", "output": [item],
             "usage": script.usage("input_tokens", "output_tokens")}
    return whole, [
        {"type": "response.created", "response": dict(whole, status="in_progress", output=[], usage=None)},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole}]


DIALECTS = {"/messages": messages_reply, "/chat/completions": chat_reply, "/responses": responses_reply}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pieces = []
        while not pieces or pieces[-1]:
            pieces.append(self.rfile.read(int(self.rfile.readline(), 16)))
            self.rfile.readline()
        return b"".join(pieces)

    def send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, status, value, headers=None, compress=False):
        data = json.dumps(value).encode()
        headers = {"Content-Type": "application/json", **(headers or {})}
        if compress or "gzip" in self.headers.get("Accept-Encoding", ""):
            data, headers["Content-Encoding"] = gzip.compress(data), "gzip"
        self.send_head(status, {**headers, "Content-Length": len(data)})
        if self.command != "HEAD":
            self.wfile.write(data)

    def send_failure(self, status, message, headers=None):
        self.send_json(status, {"type": "error", "error": {"type": "mock_error", "message": message}}, headers)

    def send_events(self, events, script):
        self.send_head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for index, event in enumerate(events):
            if str(index) == script.orders.get("CUT"):
                self.close_connection = True
                return
            if index:
                time.sleep(float(script.orders["PACE"]))
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def send_model_reply(self, dialect, request, key):
        script = Script(request, self.server.options)
        if "STATUS" in script.orders:
            headers = {"Location": "/redirected", "Request-Id": key, "Retry-After": 7}
            return self.send_failure(int(script.orders["STATUS"]), f"failed as asked, for key {key}", headers)
        whole, events = dialect(script)
        if request.get("stream"):
            return self.send_events(events, script)
        time.sleep(float(script.orders["PACE"]))
        self.send_json(200, whole, compress="GZIP" in script.orders)

    def serve(self):
        try:
            request = json.loads(self.read_body() or "{}")
        except ValueError:
            return self.send_failure(400, "the body is not JSON")
        key = self.headers.get("X-Api-Key") or self.headers.get("Authorization", "").removeprefix("Bearer ")
        self.server.record(method=self.command, path=self.path, key=key, client_port=self.client_address[1],
                           headers=[[name.lower(), value] for name, value in self.headers.items()], body=request)
        path = self.path.partition("?")[0]
        dialect = next((reply for ending, reply in DIALECTS.items() if path.endswith(ending)), None)
        if self.server.options.key not in (None, key):
            self.send_failure(401, "wrong key")
        elif self.command == "POST" and dialect:
            self.send_model_reply(dialect, request, key)
        elif path.endswith("/count_tokens"):
            self.send_json(200, {"input_tokens": 10})
        elif path.endswith("/models"):
            self.send_json(200, {"object": "list", "data": [{"id": "mock", "object": "model"}]})
        else:
            self.send_failure(404, "no such path")

    do_GET = do_HEAD = do_POST = serve


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, options):
        super().__init__((options.address, options.port), Handler)
        self.options = options
        self.log_lock = threading.Lock()
        if options.tls_cert:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(options.tls_cert, options.tls_key)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def record(self, **entry):
        if self.options.log:
            with self.log_lock, open(self.options.log, "a") as log:
                print(json.dumps(entry), file=log)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--address", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0, help="0, the default, takes a free one")
    parser.add_argument("--key", help="answer 401 to any other key")
    parser.add_argument("--log", help="append requests to this file")
    parser.add_argument("--command", help="what to run when the prompt has no RUN line")
    parser.add_argument("--pace", default="0", help="seconds between events when the prompt has no PACE line")
    parser.add_argument("--tls-cert")
    parser.add_argument("--tls-key")
    server = Server(parser.parse_args())
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
