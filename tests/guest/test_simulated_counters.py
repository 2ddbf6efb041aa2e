# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The simulator's counter interfaces answer as the real drivers did."""

import pytest

from support import transcripts

# The module and its parameters, the samples, and those to leave out: g18p0 on CSF loses the counts
# of the sample that STOP adds.
DRIVERS = {
    "g52-r51p0-kinstr": ("gpusim", "core_mask=3", 6, ""),
    "g52-g18p0-vinstr": ("gpusim", "core_mask=1 interface_minor=38", 5, ""),
    "g610-g18p0-kinstr": ("gpusim_csf", "interface_minor=18", 6, "4"),
    "g610-g18p0-vinstr": ("gpusim_csf", "interface_minor=18", 5, ""),
}


@pytest.mark.guest(icount=True)
@pytest.mark.parametrize("name", DRIVERS)
def test_each_call_and_each_sample_is_the_real_drivers(guest, shared, name):
    module, parameters, samples, left_out = DRIVERS[name]
    guest.load(module, parameters)
    done = guest.run(f"/usr/bin/python3 -IS {transcripts.__file__} {shared}/counters/{name}.txt"
                     f" /sys/module/{module}/parameters/inject {left_out}")
    assert int(done.stdout) == samples
