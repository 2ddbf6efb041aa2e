# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""A web server on loopback that answers as a test tells it to, and keeps what it was sent."""

import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes
    time: float


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, answer = self.server.answer()
        self.server.requests.append(Request(self.path, self.headers, body, time.monotonic()))
        time.sleep(self.server.seconds)
        self.send_response(status)
        for key, value in {"Content-Length": len(answer), **headers}.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(answer)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


class Mock(ThreadingHTTPServer):
    """Gives each (status, headers, body) of `script` once, and then `usual`, in `seconds`."""

    def __init__(self, script=(), usual=(204, {}, b""), certificate=None, listening=True,
                 seconds=0):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.script, self.usual, self.requests, self.thread = list(script), usual, [], None
        self.seconds = seconds
        self.server_bind()
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        if listening:
            self.listen()

    def listen(self):
        """Until then the port is held, and refuses connections."""
        self.server_activate()
        self.thread = threading.Thread(target=self.serve_forever, args=[0.02])
        self.thread.start()

    def handle_error(self, *arguments):
        """A client may leave before its answer."""

    def answer(self):
        return self.script.pop(0) if self.script else self.usual

    def __exit__(self, *exception):
        if self.thread:
            self.shutdown()
        self.server_close()


def certificate(path, names):
    """Writes one that signs itself, for names such as "DNS:localhost", and its key beside it."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-days", "2",
                    "-addext", f"subjectAltName={names}", "-out", path,
                    "-keyout", path.with_suffix(".key")], check=True, capture_output=True)
    return path
