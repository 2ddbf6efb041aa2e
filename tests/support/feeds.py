# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Watches one load in a guest on every feed at once."""

from .dumps import Dump


def watch_three_ways(guest, load):
    """The dumps of one shell command from the BPF feed, the tracefs feed and a recording."""
    guest.run("gpu-top hist --feed bpf -o /tmp/bpf.json -- "
              "gpu-top hist --feed tracefs -o /tmp/tracefs.json -- "
              f"gpu-top record -o /tmp/trace.txt -- sh -c 'sleep 0.05; {load}; sleep 0.05'")
    text = guest.run("cat /tmp/bpf.json /tmp/tracefs.json; "
                     "gpu-top hist --json --from /tmp/trace.txt").stdout
    dumps = Dump.parse_lines(text)
    for dump, feed in zip(dumps, ("bpf", "tracefs", "file"), strict=True):
        assert feed in {source.get("feed") for source in dump["sources"]}
    return dumps
