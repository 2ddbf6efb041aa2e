# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The benchmarks: each file here that defines main() is one, and calls report() for its figures."""

from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    value: str
    target: str
    verdict: str

    def __str__(self) -> str:
        return f"{self.what:<62} {self.value:>18}  {self.target:<18} {self.verdict}".rstrip()


figures: list[Figure] = []


def _amount(value: float, unit: str) -> str:
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}") + (unit and f" {unit}")


def report(what: str, value: float, unit: str = "", at_most: float | None = None,
           at_least: float | None = None) -> bool:
    """Prints one figure, and returns whether it meets its target. A peer's figure has none."""
    limits = [f"{sign} {_amount(limit, '')}"
              for sign, limit in ((">=", at_least), ("<=", at_most)) if limit is not None]
    met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    verdict = "" if not limits else "met" if met else "MISSED"
    figures.append(Figure(what, _amount(value, unit), " ".join(limits), verdict))
    print(figures[-1], flush=True)
    return met
