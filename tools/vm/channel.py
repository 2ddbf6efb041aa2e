# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The messages between the host and agent.c."""

import select
import socket
import struct
from enum import IntEnum

HEADER = struct.Struct("<III")
MAX_PAYLOAD_BYTES = 120000


class Kind(IntEnum):
    READY = 0
    STARTED = 1
    STDOUT = 2
    STDERR = 3
    EXITED = 4
    RUN = 5
    RUN_TTY = 6
    INPUT = 7
    RESIZE = 8
    SIGNAL = 9
    ENTER = 10


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._pending = bytearray()

    def send(self, kind: Kind, job: int, payload: bytes = b"") -> None:
        if len(payload) > MAX_PAYLOAD_BYTES:
            raise ValueError(f"a command holds at most {MAX_PAYLOAD_BYTES} bytes; "
                             "write it to the scratch folder")
        self.connection.sendall(HEADER.pack(kind, job, len(payload)) + payload)

    def receive(self, timeout: float) -> list[tuple[Kind, int, bytes]]:
        """The whole messages that one read completes. Raises EOFError once QEMU is gone."""
        if select.select([self.connection], [], [], max(timeout, 0))[0]:
            try:
                data = self.connection.recv(1 << 20)
            except ConnectionError:
                data = b""
            if not data:
                raise EOFError
            self._pending += data
        messages = []
        while len(self._pending) >= HEADER.size:
            kind, job, length = HEADER.unpack_from(self._pending)
            end = HEADER.size + length
            if len(self._pending) < end:
                break
            messages.append((Kind(kind), job, bytes(self._pending[HEADER.size:end])))
            del self._pending[:end]
        return messages
