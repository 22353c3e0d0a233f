"""A scripted model on 127.0.0.1, for real agent programs: model.py PORT LOG.

It reads its script from one line of stdin, prints a line once it listens, and ends when stdin does.
The script is a JSON list of steps. Each request takes the first unused step that applies, which is one of:

    {"say": "text"}                       answer, and end the turn
    {"shell": "command"}                  call the client's shell tool
    {"write": "path", "content": "text"}  write a file with the client's edit tool
    {"tool": "name", "input": {...}}      call any tool; for Codex, with "namespace" if it has one
    {"http_error": 429}                   fail; "error" (an object) and "headers" are optional

A step may also have:

    "when": "text", "unless": "text"      applies only if the request holds, or lacks, the text
    "repeat": N                           serves N requests; -1 is for ever
    "delay": seconds                      waits before it answers
    "usage": {"input": N, ...}            in place of USAGE

A request for a title or the like, and one past the end of the script, gets a fixed text.
"""

import json
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from wire import ROUTES

USAGE = {"input": 100, "cached": 40, "output": 10}  # of each reply; the input excludes what was cached
ERROR_NAMES = {  # by status: Anthropic's type, and Google's status
    400: ("invalid_request_error", "INVALID_ARGUMENT"),
    401: ("authentication_error", "UNAUTHENTICATED"),
    404: ("not_found_error", "NOT_FOUND"),
    429: ("rate_limit_error", "RESOURCE_EXHAUSTED"),
    529: ("overloaded_error", "UNAVAILABLE"),
}


class Script:
    def __init__(self, steps, log):
        self.steps = [{"repeat": 1, **step} for step in steps]
        self.log = log
        self.lock = threading.Lock()

    def take(self, wire, text):
        with self.lock, open(self.log, "a") as log:
            step = {"say": "A title"} if wire.is_housekeeping() else self.next_step(text)
            print(json.dumps({"path": wire.path, "body": wire.body, "step": step}), file=log)
            return step

    def next_step(self, text):
        for step in self.steps:
            if step["repeat"] and step.get("when", "") in text and not ("unless" in step and step["unless"] in text):
                step["repeat"] -= 1
                return step
        return {"say": "The script has ended."}


def server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def send(self, status, text, kind="application/json", headers=None):
        data = text.encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": kind, "Content-Length": len(data), **(headers or {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(data)

    def fail(self, status, error=None, headers=None):
        kind, name = ERROR_NAMES.get(status, ("api_error", "UNKNOWN"))
        error = error or {"type": kind, "status": name, "code": status, "message": f"scripted error {status}"}
        self.send(status, json.dumps({"type": "error", "error": error}), headers=headers)

    def do_GET(self):
        self.fail(404)

    do_HEAD = do_GET

    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        route = self.path.partition("?")[0].lower()
        if route.endswith("/count_tokens"):
            return self.send(200, json.dumps({"input_tokens": USAGE["input"]}))
        kind = next((kind for ending, kind in ROUTES.items() if route.endswith(ending)), None)
        if not kind:
            return self.fail(404)
        wire = kind(self.path, json.loads(text))
        step = self.server.script.take(wire, text)
        time.sleep(step.get("delay", 0))
        if "http_error" in step:
            return self.fail(step["http_error"], step.get("error"), step.get("headers"))
        whole, events = wire.answer(step, {**USAGE, **step.get("usage", {})})
        if not wire.stream:
            return self.send(200, json.dumps(whole))
        return self.send(
            200, "".join(map(server_sent, events)) + wire.trailer, "text/event-stream", step.get("headers")
        )


def main(port, log):
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), Handler)
    server.script = Script(json.loads(sys.stdin.readline()), log)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print("listening", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
