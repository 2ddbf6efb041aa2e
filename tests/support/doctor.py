# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Reads what `doctor --json` writes."""

import json


class Findings(dict):
    def __init__(self, text):
        super().__init__(json.loads(text))
        self.sources = {source["name"]: source for source in self["sources"]}
        self.checks = {check["name"]: check for check in self["checks"]}

    def verified_instructions(self, source):
        return [program["verified_instructions"] for program in self["programs"]
                if program["source"] == source]


def examine(guest, prefix="", flags="", status=0):
    """Runs doctor for a moment, behind a command such as setpriv."""
    done = guest.run(f"{prefix} gpu-top doctor --json -d 1ms {flags}", check=False)
    assert done.returncode == status, done
    return Findings(done.stdout)


def as_user(*capabilities):
    listed = ",".join(f"+{name}" for name in capabilities) or "-all"
    return ("setpriv --reuid 1000 --regid 1000 --clear-groups "
            f"--inh-caps={listed} --ambient-caps={listed}")
