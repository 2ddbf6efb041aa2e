# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Runs make as a user would, free of the make that may have started the tests."""

import os
import subprocess


def make(folder, *arguments):
    # Other compilers would rebuild the program under the tests that are running.
    env = {name: os.environ[name] for name in ("PATH", "CC", "CLANG", "GPU_TOP_CACHE")
           if name in os.environ}
    done = subprocess.run(["make", "-C", folder, "SETUP=no", *arguments], text=True, env=env,
                          capture_output=True)
    assert not done.returncode, done.stdout[-3000:] + done.stderr[-3000:]
