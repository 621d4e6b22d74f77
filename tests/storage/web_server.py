"""A local web server that knows ranges, and can be told to misbehave."""

import re
import threading
from contextlib import contextmanager
from copy import copy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server = self.server
        server.requests.append(copy(self))  # one handler serves all requests of a connection
        fault = server.faults.pop(0) if server.faults else None
        data = server.files.get(unquote(self.path.partition("?")[0]))
        status, headers = 200, {"ETag": f'"{hash(data)}"'}
        if isinstance(fault, int) or data is None:
            status, data = fault or 404, b"{}"
        elif (asked := re.match(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))) and server.longest_range:
            start, size = int(asked[1]), len(data)
            data = memoryview(data)[start : int(asked[2] or size) + 1][: server.longest_range]
            status, headers["Content-Range"] = 206 if data else 416, f"bytes {start}-{start + len(data) - 1}/{size}"
        self.close_connection = fault in ("drop", "cut") or not server.states_length
        if server.states_length:
            headers["Content-Length"] = len(data)
        if fault != "drop":
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if fault == "cut" else data)

    def log_message(self, *_):
        pass


@contextmanager
def web_server():
    """`files` maps paths to bytes. Each request takes one of `faults`: a status, "drop", "cut" or None."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.faults, server.requests, server.longest_range = {}, [], [], 1 << 30
        server.states_length = True
        server.url, server.handle_error = f"http://127.0.0.1:{server.server_port}", lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
