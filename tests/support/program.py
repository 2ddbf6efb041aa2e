# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Runs gpu-top on the host. Anything that watches a kernel belongs in a guest."""

import os
import subprocess
from pathlib import Path

from . import schema
from .dumps import Dump


class GpuTop:
    def __init__(self, path):
        self.path = path

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    def __call__(self, *arguments, status=0, input=None, text=True, env=None, timeout=120,
                 **options):
        """Gives the CompletedProcess, after checking its status (None accepts all but a crash).

        `input` is text or bytes, and `env` adds to the environment.
        """
        if input is None:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([self.path, *map(str, arguments)], stderr=subprocess.PIPE,
                              input=input.encode() if isinstance(input, str) else input,
                              env={**os.environ, **(env or {})}, timeout=timeout, **options)
        errors = done.stderr.decode(errors="replace")
        schema.check_output(done.stdout or b"")
        if "-o" in arguments[:-1] and not done.returncode:
            result = Path(options.get("cwd", ""), arguments[arguments.index("-o") + 1])
            schema.check_output(result.read_bytes() if result.is_file() else b"")
        if text:
            # Strict, so that output which is not UTF-8 fails the test.
            done.stdout, done.stderr = (done.stdout or b"").decode(), errors
        accepted = range(5) if status is None else [status]
        assert done.returncode in accepted, f"{done.args}: status {done.returncode}\n{errors}"
        return done

    def dump(self, *arguments, **options):
        return Dump.parse(self(*arguments, **options).stdout)

    def hist(self, trace, *arguments, **options):
        return self.dump("hist", "--json", "--from", trace, *arguments, **options)
