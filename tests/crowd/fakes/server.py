"""A JSON server on loopback that can throttle, and lose a response after doing the work."""

import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Failure(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


class FakeServer:
    """A subclass names each request with `route`, which gives (operation, function to run)."""

    THROTTLED: Failure

    def __init__(self):
        self.calls = Counter()
        self.throttle, self.lose = Counter(), Counter()  # operation -> how many more times
        self.after = lambda operation: None
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                if reply := fake._answer(self, json.loads(sent or "{}")):
                    status, body = reply[0], json.dumps(reply[1]).encode()
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_PATCH = do_DELETE = do_GET

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request, body):
        try:
            operation, run = self.route(request, body)
            if self.throttle[operation] > 0:
                self.throttle[operation] -= 1
                raise self.THROTTLED
            self.calls[operation] += 1
            result = run()
        except Failure as failure:
            return failure.status, failure.body
        self.after(operation)
        if self.lose[operation] > 0:
            self.lose[operation] -= 1
            return None
        return 200, result or {}
