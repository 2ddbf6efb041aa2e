# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Connects a command in a guest to our own input and output."""

import os
import select
import signal
import sys
import termios
import tty
from contextlib import ExitStack

from .guest import Guest, Job


def size() -> tuple[int, int]:
    columns, rows = os.get_terminal_size(sys.stdout.fileno())
    return rows or 24, columns or 80


def _show(job: Job) -> None:
    for data, stream in ((job.output, sys.stdout), (job.errors, sys.stderr)):
        stream.buffer.write(data)
        stream.buffer.flush()
        data.clear()


def attach(guest: Guest, command: str, terminal: bool) -> int:
    """Runs `command` and gives its status. With `terminal`, it gets our keys and size."""
    keyboard = [0] if terminal and os.isatty(0) else []
    if terminal:
        guest.env.update({name: os.environ[name] for name in ("TERM", "COLORTERM", "NO_COLOR")
                          if name in os.environ})
    known_size = size() if terminal else None
    job = guest.start(command, known_size)
    with guest.running(), ExitStack() as undo:
        if keyboard:
            undo.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
            tty.setraw(0)
        # The first Ctrl-C goes to the command; a second one ends the guest.
        interrupts: list[int] = []
        undo.callback(signal.signal, signal.SIGINT,
                      signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number)))
        while job.returncode is None:
            ready = select.select([guest.qemu.channel.connection.fileno(), *keyboard], [], [], 0.2)
            if 0 in ready[0]:
                keys = os.read(0, 1024)
                job.type(keys)
                keyboard = keyboard if keys else []
            if interrupts:
                signal.signal(interrupts.pop(), signal.default_int_handler)
                job.signal(signal.SIGINT)
            if terminal and size() != known_size:
                known_size = size()
                job.resize(*known_size)
            guest.poll(0)
            _show(job)
    _show(job)
    return job.returncode or 0
