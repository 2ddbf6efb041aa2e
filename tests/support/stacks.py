# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""How much stack a BPF object's deepest chain of calls takes, as a verifier would count it."""

import struct

SYMBOLS, RELOCATIONS, FUNCTION = 2, 9, 2
FRAME_POINTER, LOAD, STORES, MOVE, ADD, CALL, LOCAL_CALL = 10, 1, (2, 3), 0xbf, 0x07, 0x85, 1
ROUNDING = 32


def functions(data):
    """Each function's bytes of stack and the functions that it calls, by (section, offset)."""
    table, size, count = struct.unpack_from("<Q10xHH", data, 40)
    sections = [struct.unpack_from("<4xI16xQQ4xI", data, table + n * size) for n in range(count)]

    def rows(kind, form):
        return [(target, row) for its_kind, at, length, target in sections if its_kind == kind
                for row in struct.iter_unpack(form, data[at:at + length])]

    symbols = [row for _, row in rows(SYMBOLS, "<4xBxHQQ")]
    moved = {(target, at): symbols[n] for target, (at, n) in rows(RELOCATIONS, "<Q4xI")}
    found = {}
    for _, section, start, length in (each for each in symbols if each[0] & 15 == FUNCTION):
        depth, calls, copies = 0, set(), set()
        for at in range(start, start + length, 8):
            code, registers, offset, constant = struct.unpack_from(
                "<BBhi", data, sections[section][1] + at)
            source, target = divmod(registers, 16)
            address = source if code & 7 == LOAD else target if code & 7 in STORES else None
            if address == FRAME_POINTER:
                depth = max(depth, -offset)
            elif code == MOVE and source == FRAME_POINTER:
                copies.add(target)
            elif code == ADD and target in copies:
                copies.remove(target)
                depth = max(depth, -constant)
            elif code == CALL and source == LOCAL_CALL:
                _, its_section, base, _ = moved.get((section, at), (0, section, at, 0))
                calls.add((its_section, base + 8 * (constant + 1)))
        found[section, start] = depth, calls
    return found


def deepest(path):
    found = functions(path.read_bytes())

    def depth_of(key):
        own, calls = found[key]
        return -(-max(own, 1) // ROUNDING) * ROUNDING + max(map(depth_of, calls), default=0)

    return max(map(depth_of, found))
