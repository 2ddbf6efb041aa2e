# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The kernel matrix: which tests run on all of it, and its table of source by kernel."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase

from vm import KERNELS

from .places import ROOT

WIDENED = [line for line in (ROOT / "tests/guest/matrix.txt").read_text().splitlines()
           if line and not line.startswith("#")]
PROPERTY = "matrix"
LEGEND = """\
A number: the source was active, and the verifier walked so many instructions for its largest
program (the limit is 1,000,000). In brackets: attached to the real driver, with no GPU under it.
yes: active with no program. -: this kernel cannot serve it. Blank: not tried."""


def names_a_test(pattern):
    """A test that is renamed must not drop out of the matrix unnoticed."""
    file, test = pattern.split("::")
    text = (ROOT / "tests/guest" / file).read_text()
    return any(fnmatchcase(name, test) for name in re.findall(r"^def (test_\w+)", text, re.M))


assert all(map(names_a_test, WIDENED)), "tests/guest/matrix.txt lists a test that does not exist"


def is_widened(node_id):
    return any(fnmatchcase(node_id.rpartition("/")[2], pattern) for pattern in WIDENED)


class Table:
    """A pytest plug-in. Cells come as properties of tests, which is how they leave a worker."""

    def __init__(self):
        self.cells = defaultdict(list)
        self.releases = {}

    def pytest_runtest_logreport(self, report):
        for name, found in report.user_properties:
            if name == PROPERTY and report.when == "call":
                self.releases[found["kernel"]] = found["release"]
                for source, cell in found["cells"].items():
                    self.cells[source, found["kernel"], found["btf"]].append(cell)

    def cell(self, *key):
        """The worst of what the tests found."""
        found = self.cells.get(key, [""])
        counts = [cell for cell in found if isinstance(cell, int)]
        if "FAILED" in found:
            return "FAILED"
        return f"{max(counts):,}" if counts else "yes" if "yes" in found else found[0]

    def lines(self):
        columns = [(kernel, btf) for kernel in KERNELS if kernel in self.releases
                   for btf in (True, False)]
        rows = [["", *(kernel for kernel, _ in columns)],
                ["source", *("BTF" if btf else "no BTF" for _, btf in columns)]]
        rows += [[source, *(self.cell(source, *column) for column in columns)]
                 for source in sorted({key[0] for key in self.cells})]
        first, *widths = [max(map(len, column)) for column in zip(*rows)]
        return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]

    def pytest_terminal_summary(self, terminalreporter):
        if self.cells:
            text = "\n".join([*self.lines(), "", LEGEND, "", *(
                f"{kernel}: Linux {self.releases[kernel]}"
                for kernel in KERNELS if kernel in self.releases)])
            (ROOT / "build/matrix.txt").write_text(text + "\n")
            terminalreporter.section("sources by kernel (kept as build/matrix.txt)")
            terminalreporter.write_line(text)
