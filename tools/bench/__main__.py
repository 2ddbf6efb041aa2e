# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Runs the named benchmarks, or all. Exits 1 if one fails or misses a target."""

import importlib
import re
import sys
import traceback
from pathlib import Path

from . import figures


def run(names: list[str]) -> int:
    known = [path.stem for path in sorted(Path(__file__).parent.glob("*.py"))
             if re.search(r"^def main\(", path.read_text(), re.M)]
    if unknown := set(names) - set(known):
        print(f"no benchmark {', '.join(unknown)}; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    del sys.argv[1:]
    failed = []
    for name in names or known:
        print(f"\n== {name}", flush=True)
        try:
            importlib.import_module(f"bench.{name}").main()
        except Exception:
            traceback.print_exc()
            failed.append(name)
    missed = [figure for figure in figures if figure.verdict == "MISSED"]
    print(f"\n{sum(figure.verdict == 'met' for figure in figures)} met, {len(missed)} missed",
          *missed, *(f"{name} FAILED to run" for name in failed), sep="\n")
    return 1 if failed or missed else 0


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
