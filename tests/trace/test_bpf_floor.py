# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The BPF programs hold no instruction that Linux 5.10 lacks. Only the matrix boots that kernel."""

import struct

from support import ROOT, stacks

ATOMIC_OPCODES = (0xc3, 0xdb)
PLAIN_ADD = 0
EXECUTABLE = 4


def instructions(path):
    """(opcode, immediate) from each code section of an ELF file."""
    data = path.read_bytes()
    table, size, count = struct.unpack_from("<Q10xHH", data, 40)
    for number in range(count):
        flags, offset, length = struct.unpack_from("<8xQ8xQQ", data, table + number * size)
        if flags & EXECUTABLE:
            yield from struct.iter_unpack("<B3xi", data[offset:offset + length])


def test_the_only_atomic_operation_is_a_plain_add(gpu_top):
    found = {(source.name, operation) for source in (ROOT / "bpf").rglob("*.bpf.c")
             for opcode, operation in instructions(
                 gpu_top.path.parent / source.relative_to(ROOT).with_suffix(".o"))
             if opcode in ATOMIC_OPCODES}
    assert found and not {each for each in found if each[1] != PLAIN_ADD}


def test_no_chain_of_calls_outgrows_the_stack(gpu_top):
    depths = {source.name: stacks.deepest(
        gpu_top.path.parent / source.relative_to(ROOT).with_suffix(".o"))
        for source in (ROOT / "bpf").rglob("*.bpf.c")}
    assert 256 < max(depths.values()) <= 512, depths
