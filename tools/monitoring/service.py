# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""A server process on loopback, and requests to it."""

import http.client
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeVar

PATIENCE_SECONDS = 120.0  # the host may be busy with other things
Result = TypeVar("Result")


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def fetch(port: int, path: str, headers: Mapping[str, str] | None = None, method: str = "GET",
          body: bytes | None = None) -> Reply:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method, path, body, dict(headers or {}))
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read())
    finally:
        connection.close()


def eventually(probe: Callable[[], Result | None], what: object = "") -> Result:
    """Repeats `probe` until it gives something true. A failed connection counts as not yet."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            if result := probe():
                return result
        except ConnectionError:
            pass
        time.sleep(0.05)
    raise TimeoutError(f"still waiting after {PATIENCE_SECONDS:g} s for {what}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class Service:
    """Use it in a `with`, which ends it."""

    port = 0

    def __init__(self, command: Sequence[object], **options: Any) -> None:
        self._log = tempfile.NamedTemporaryFile()
        options.setdefault("stdin", subprocess.DEVNULL)
        self.process = subprocess.Popen([str(word) for word in command], stdout=self._log,
                                        stderr=self._log, **options)

    @property
    def log(self) -> str:
        with open(self._log.name, errors="replace") as file:
            return file.read()

    def __repr__(self) -> str:
        return f"{self.process.args!r}, which said:\n{self.log[-3000:]}"

    def wait_until(self, probe: Callable[[], Result | None]) -> Result:
        def while_alive() -> Result | None:
            if self.process.poll() is not None:
                raise ChildProcessError(f"status {self.process.returncode} from {self!r}")
            return probe()

        try:
            return eventually(while_alive, self)
        except BaseException:
            self.stop()
            raise

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> Reply:
        return fetch(self.port, path, headers)

    def stop(self) -> int:
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
