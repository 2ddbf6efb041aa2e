# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Makes a folder pass for another device's tracefs: its formats, and pages laid out by them."""

import re
import shutil
import struct

FIELD = re.compile(r"field:(.*?)(\w+)(?:\[\w*\])?;\s*offset:(\d+);\s*size:(\d+);")
PAGE_SIZE = 4096
LARGEST_STEP_NS = (1 << 27) - 1
FIRST_EVENT_SECONDS = 100000
SETTINGS = {"current_tracer": "nop\n", "tracing_on": "0\n", "set_event": "",
            "trace_clock": "[local] global mono\n", "buffer_size_kb": "1408\n"}


def record(folder, event, values):
    """A field that this device's event lacks is left out."""
    text = (folder / event / "format").read_text()
    fields = [(kind, name, int(offset), int(size))
              for kind, name, offset, size in FIELD.findall(text)]
    values = {"common_type": int(re.search(r"ID: (\d+)", text)[1]), **values}
    data = bytearray(max(offset + size for *_, offset, size in fields))
    for kind, name, offset, size in fields:
        value = values.get(name, 0)
        if isinstance(value, str):
            assert "__data_loc" in kind
            string, value = value.encode() + b"\0", len(value) + 1 << 16 | len(data)
            data += string
        data[offset:offset + size] = value.to_bytes(size, "little")
    return bytes(data) + bytes(-len(data) % 4)


def pages(folder, events):
    """One page for each few events, so that records cross from one to the next."""
    header = (folder / "header_page").read_text()
    word = int(re.search(r"commit;\s*offset:8;\s*size:(\d)", header)[1])
    for first in range(0, len(events), 4):
        start_ns = last_ns = events[first][0]
        body = b""
        for time_ns, event, values in events[first:first + 4]:
            data = record(folder, event, values)
            assert 0 <= time_ns - last_ns <= LARGEST_STEP_NS
            step = time_ns - last_ns << 5
            body += (struct.pack("<I", step | len(data) // 4) if len(data) <= 112 else
                     struct.pack("<II", step, len(data) + 4)) + data
            last_ns = time_ns
        head = struct.pack("<Q", FIRST_EVENT_SECONDS * 10**9 + start_ns)
        yield (head + len(body).to_bytes(word, "little") + body).ljust(PAGE_SIZE, b"\0")


def header_page(word):
    return ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
            f"\tfield: local_t commit;\toffset:8;\tsize:{word};\tsigned:1;\n"
            "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
            f"\tfield: char data;\toffset:{8 + word};\tsize:{PAGE_SIZE - 8 - word};\tsigned:0;\n")


def watch_device(guest, formats, events, work):
    """What `hist` makes of (nanoseconds, "SYSTEM/EVENT", fields) in that device's trace buffer."""
    tracing = work / "device/sys/kernel/tracing"
    folder = shutil.copytree(formats, tracing / "events")
    if not (folder / "header_page").exists():
        (folder / "header_page").write_text(header_page(8))
    for path in folder.glob("*/*/format"):
        path.with_name("enable").write_text("0\n")
    for name, text in SETTINGS.items():
        (tracing / name).write_text(text)
    (tracing / "per_cpu/cpu0").mkdir(parents=True)
    (tracing / "per_cpu/cpu0/trace_pipe_raw").write_bytes(b"".join(pages(folder, events)))
    shutil.make_archive(guest.scratch / "device", "tar", work, "device")
    # A time namespace starts the monotonic clock shortly before the first event.
    return guest.run(
        "tar -C /tmp -xmf $SCRATCH/device.tar; "
        "read up _ </proc/uptime; GPU_TOP_ROOT=/tmp/device "
        f"unshare --time --monotonic=$(({FIRST_EVENT_SECONDS - 10} - ${{up%.*}})) --fork "
        "gpu-top hist --json --feed tracefs --global-trace-buffer -d 11").stdout
