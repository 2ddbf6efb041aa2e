# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Makes the BTF of a kernel that is not at hand, by renaming things in a guest's."""

import re
import struct


def sections(btf):
    start, types_at, types_size, names_at, names_size = struct.unpack_from("<5I", btf, 4)
    return btf[start + types_at:][:types_size], btf[start + names_at:][:names_size]


class Btf:
    """The kernel's types and a module's, which go on from them, as one."""

    def __init__(self, guest, module):
        base = guest.kernel.btf.read_bytes()
        split = bytes(guest.run(f"cat /sys/kernel/btf/{module}").output)
        self.magic = base[:4]
        self.types, self.names = (bytearray(b"".join(parts))
                                  for parts in zip(sections(base), sections(split)))

    def offset(self, name):
        return self.names.index(f"\0{name}\0".encode()) + 1

    def rename(self, name, new_name, member=None):
        """Renames a struct, or one of its members."""
        # A struct's record starts with its name, its number of members, and kind 4.
        (found,) = re.finditer(re.escape(struct.pack("<I", self.offset(name)))
                               + b"(?=..\0[\x04\x84])", self.types, flags=re.S)
        at = found.start()
        while member and struct.unpack_from("<I", self.types, at) != (self.offset(member),):
            at += 12
        struct.pack_into("<I", self.types, at, len(self.names))
        self.names += new_name.encode() + b"\0"

    def save(self, path):
        sizes = struct.pack("<5I", 24, 0, len(self.types), len(self.types), len(self.names))
        path.write_bytes(self.magic + sizes + self.types + self.names)
