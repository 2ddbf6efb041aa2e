# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Holds includes to the layers of docs/architecture.md: a folder uses only those below it."""

import os
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# From the top down. Folders on one line know nothing of each other.
LAYERS = """
    user/main.c
    user/commands
    user/serve
    user/views
    user/watch
    user/feeds
    user/observer
    user/drivers
    user/frames
    user/findings
    user/ledger user/kernel user/input
    user/snapshots
    user/net
    user/util
    bpf/drivers
    bpf/kernel
    bpf/model
"""
DEPTH = {folder: depth for depth, line in enumerate(LAYERS.split("\n")) for folder in line.split()}
# What a driver's programs declare is for its own half in the loader, and for the layers above.
BELOW_THE_DRIVERS = DEPTH["user/drivers"] + 1
# Both halves have a kernel/, and each finds its own.
INCLUDE_PATHS = {"user": ("user", "bpf", "bpf/drivers"), "bpf": ("bpf", "bpf/drivers", "user")}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def includes(root: Path, source: Path) -> Iterator[tuple[int, Path]]:
    """The line and the file of each include that the compiler would find in the project."""
    for number, line in enumerate((root / source).read_text(errors="replace").split("\n"), 1):
        if found := INCLUDE.match(line):
            beside = [str(source.parent)] if '"' in found[0] else []
            for folder in (*beside, *INCLUDE_PATHS[source.parts[0]]):
                path = Path(os.path.normpath(Path(folder, found[1])))
                if (root / path).is_file():
                    yield number, path
                    break


def layer(path: Path) -> str:
    return "/".join(path.parts[:2])


def objection(ours: str, theirs: str) -> str:
    if ours == theirs or theirs not in DEPTH:
        return ""
    if theirs == "bpf/drivers" and ours.startswith("user/") and DEPTH[ours] >= BELOW_THE_DRIVERS:
        return f"{ours} is below the drivers, and may know none"
    if DEPTH[theirs] < DEPTH[ours]:
        return f"{theirs} is above {ours}"
    return f"{theirs} is beside {ours}, not below it" if DEPTH[theirs] == DEPTH[ours] else ""


def faults(root: Path) -> list[str]:
    sources = sorted(path.relative_to(root) for top in ("user", "bpf")
                     for path in (root / top).rglob("*.[ch]"))
    found = [f"{unknown}: belongs to no layer; list it in LAYERS in tools/lint/layers.py, and in "
             "docs/architecture.md" for unknown in sorted(set(map(layer, sources)) - set(DEPTH))]
    drivers: dict[str, dict[str, str]] = {}
    for source in (source for source in sources if layer(source) in DEPTH):
        for number, target in includes(root, source):
            place = f"{source}:{number}: includes {target}"
            if why := objection(layer(source), layer(target)):
                found.append(f"{place}, but {why}")
            elif layer(source) == layer(target) == "bpf/drivers":
                if source.parts[2] != target.parts[2]:
                    drivers.setdefault(source.parts[2], {}).setdefault(target.parts[2], place)
    try:
        TopologicalSorter(drivers).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        found += [f"{drivers[ours][theirs]}, in the circle {' -> '.join(circle)}"
                  for ours, theirs in zip(circle, circle[1:])]
    return found
