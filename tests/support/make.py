# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Runs make as a user would, free of the make that may have started the tests."""

import os
import subprocess


def make(folder, *arguments):
    done = subprocess.run(["make", "-C", folder, "SETUP=no", *arguments], text=True,
                          env={"PATH": os.environ["PATH"]}, capture_output=True)
    assert not done.returncode, done.stdout[-3000:] + done.stderr[-3000:]
