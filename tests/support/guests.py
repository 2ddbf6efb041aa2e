# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Turns a test's `guest` marker into the guests that it runs in, and keeps one of them alive."""

from typing import NamedTuple

import pytest

from vm import KERNELS, Guest, VmError

QUICK_KERNELS = ("6.1", "6.12")


class Spec(NamedTuple):
    kernel: str
    icount: bool
    systemd: bool
    btf: bool

    @property
    def machine(self):
        """What cannot change in a running guest."""
        return self[:3]

    def __str__(self):
        return "-".join([self.kernel, "icount" if self.icount else "smp",
                         *["systemd"] * self.systemd, "btf" if self.btf else "nobtf"])


def choices(matrix, kernels=("6.1",), icount=False, btf=None, systemd=False, only=False,
            exclude=()):
    """The parameters of the `guest` fixture. `matrix` is the kernels to widen the test to."""
    kernels = [kernels] if isinstance(kernels, str) else list(kernels)
    assert set(kernels) | set(exclude) <= set(KERNELS), f"the kernels are {list(KERNELS)}"
    widen = matrix and not only and not systemd
    if widen:
        kernels = [kernel for kernel in matrix if kernel not in exclude]
    shown = [True, False] if btf == "both" or (btf is None and widen) else [btf in (None, True)]
    specs = [Spec(kernel, icount, systemd, each) for kernel in kernels for each in shown]
    return [pytest.param(spec, id=str(spec),
                         marks=[] if spec.kernel in QUICK_KERNELS else pytest.mark.slow)
            for spec in specs]


class Pool:
    """Tests are sorted by guest, so each worker needs only the current one."""

    def __init__(self):
        self.guest = self.machine = None

    def take(self, spec):
        if self.machine != spec.machine:
            self.close()
            self.guest = Guest(spec.kernel, spec.icount, systemd=spec.systemd)
            self.machine = spec.machine
        if not spec.btf:
            self.guest.hide_btf()
        self.env = dict(self.guest.env)
        return self.guest

    def give_back(self, failed):
        """A guest that cannot be cleaned is replaced; so is one that a failure may have wedged."""
        self.guest.env = self.env
        if failed or self.guest.systemd:
            return self.close()
        try:
            self.guest.clean()
        except VmError:
            self.close()

    def close(self):
        if self.guest:
            self.guest.close()
        self.guest = self.machine = None
