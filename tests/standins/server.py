"""A real HTTP server on loopback with a quota and faults. What it serves is invented, not recorded."""

import json
import random
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


@dataclass
class Response:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False
    stall: float = 0
    trickle: float = 0


class StandIn:
    """`script(request)` may return a response that takes the place of the usual one."""

    def __init__(self, calls=10**9, seconds=1.0):
        self.calls, self.seconds = calls, seconds
        self.requests, self.breaches = [], 0
        self.script = lambda request: None
        self.fault_rate, self.faults, self.stall_seconds = 0.0, Counter(), 1.0
        self._arrivals, self._random, self._lock = deque(), random.Random(0), threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def paths(self, prefix=""):
        return [request.path for request in self.requests if request.path.startswith(prefix)]

    def answer(self, request):
        return Response({})

    def counts_against_quota(self, request):
        return True

    def over_quota(self):
        return Response({}, 429)

    def fault_kinds(self, request):
        return {
            "429": lambda: Response({}, 429, {"Retry-After": "0"}),
            "5xx": lambda: Response(b"<html>Bad gateway</html>", 502),
            "cut": lambda: Response(self.answer(request).body, cut=True),
            "stall": lambda: Response({}, 504, stall=self.stall_seconds),
            "quota": self.over_quota,
        }

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            if self.counts_against_quota(request):
                now = time.monotonic()
                self._arrivals.append(now)
                while self._arrivals[0] <= now - self.seconds:
                    self._arrivals.popleft()
                if len(self._arrivals) > self.calls:
                    self.breaches += 1
                    return self.over_quota()
            if self._random.random() < self.fault_rate:
                name, fault = self._random.choice(list(self.fault_kinds(request).items()))
                self.faults[name] += 1
                return fault()
        return self.script(request) or self.answer(request)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    block_on_close = False

    def handle_error(self, request, client_address):
        """Clients that are killed or time out are part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), dict(self.headers), sent)
        response = self.server.stand_in.respond(request)
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        time.sleep(response.stall)
        with suppress(OSError):
            self.send_response(response.status)
            for name, value in {"Content-Length": len(body), **response.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if response.cut:
                body, self.close_connection = body[: len(body) // 2], True
            for piece in [body[at : at + 1] for at in range(len(body))] if response.trickle else [body]:
                self.wfile.write(piece)
                time.sleep(response.trickle)

    do_POST = do_GET

    def log_message(self, *_):
        pass
