"""A web site of the test's own, on this machine."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit


@contextmanager
def site():
    """Set `routes[path]` to (status, headers, body), or to a function from a request to that.

    A body may be a list of chunks, which are sent slowly. `requests` holds what was asked.
    """
    routes, requests = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            request = SimpleNamespace(
                path=url.path,
                query=dict(parse_qsl(url.query)),
                headers=self.headers,
                body=self.rfile.read(int(self.headers.get("Content-Length", 0))),
                time=time.monotonic(),
            )
            requests.append(request)
            route = routes.get(url.path, (404, {}, b""))
            status, headers, body = route(request) if callable(route) else route
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                for chunk in body if isinstance(body, list) else [body]:
                    self.wfile.write(chunk)
                    time.sleep(0.1 * isinstance(body, list))

        do_POST = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield SimpleNamespace(url=url, routes=routes, requests=requests)
        server.shutdown()
