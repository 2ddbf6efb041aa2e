# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Makes Perfetto traces. The numbers are those of Perfetto's trace.proto."""

from collections.abc import Mapping

from .wire import Value, field

Message = dict[int, Value]
Fields = Mapping[str, int | str]
GENERIC, FIRST_DENSE = 327, 65536


def packet(content: Mapping[int, Value], at_ns: int | None = None, sequence: int = 2) -> bytes:
    return field(1, {8: at_ns, **content, 10: sequence})


def bundle(cpu: int, events: list[Message], more: Message | None = None) -> bytes:
    return packet({1: {1: cpu, 2: events, **(more or {})}})


def typed(at_ns: int, tid: int, number: int, *values: Value) -> Message:
    return {1: at_ns, 2: tid, number: dict(enumerate(values, 1))}


def generic(at_ns: int, tid: int, name: str, fields: Fields) -> Message:
    pairs: list[Value] = [{1: key, 3 if isinstance(value, str) else 4 if value < 0 else 5: value}
                          for key, value in fields.items()]
    return {1: at_ns, 2: tid, GENERIC: {1: name, 2: pairs}}


class Dense:
    """Makes dense events as generic() makes others. A bundle must carry its descriptors()."""

    def __init__(self) -> None:
        self.known: dict[str, list[str]] = {}

    def __call__(self, at_ns: int, tid: int, name: str, fields: Fields) -> Message:
        keys = self.known.setdefault(name, list(fields))
        return typed(at_ns, tid, FIRST_DENSE + list(self.known).index(name), *map(fields.get, keys))

    def descriptors(self) -> Message:
        return {11: [{1: number, 2: {1: name, 2: [{1: key, 3: column}
                                                  for column, key in enumerate(keys, 1)]}}
                     for number, (name, keys) in enumerate(self.known.items(), FIRST_DENSE)]}


def clocks(boot_ns: int, others: Mapping[int, int] | None = None, sequence: int = 1) -> bytes:
    pairs = {6: boot_ns, **(others or {})}
    return packet({6: {1: [{1: clock, 2: ns} for clock, ns in pairs.items()]}}, sequence=sequence)


def processes(at_ns: int, *listed: tuple[int, str, int],
              threads: Mapping[int, int] | None = None) -> bytes:
    """Each is a pid, its program and its uid. `threads` gives their processes."""
    return packet({2: {1: [{1: pid, 3: program, 5: uid} for pid, program, uid in listed],
                       2: [{1: tid, 3: pid} for tid, pid in (threads or {}).items()]}}, at_ns, 3)
