# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What `make lint` refuses of includes, on small trees."""

import os
import subprocess
import sys

import pytest

from lint import layers
from support import ROOT

SOUND = {
    "user/main.c": ["commands/top.h"], "user/commands/top.h": ["views/top/grid.h"],
    "user/views/top/grid.h": ["views/text/table.h", "util/log.h"], "user/views/text/table.h": [],
    "user/drivers/a/a.h": ["a/a.h", "kernel/side.h", "a.skel.h"], "user/frames/late.h": [],
    "user/ledger/names.h": [], "user/kernel/side.h": ["util/log.h"],
    "user/util/log.h": ["model/types.h"], "bpf/model/types.h": [],
    "bpf/kernel/side.h": ["model/types.h"], "bpf/drivers/a/a.h": ["kernel/side.h", "b/b.h"],
    "bpf/drivers/b/b.h": ["c/c.h"], "bpf/drivers/c/c.h": []}


def plant(root, more):
    for name, included in {**SOUND, **more}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(f'#include "{each}"\n' for each in included))
    return root


def test_includes_may_point_down(tmp_path):
    assert layers.faults(plant(tmp_path, {})) == []


@pytest.mark.parametrize("source, included, why", [
    ("user/util/x.c", "views/top/grid.h", "user/views is above user/util"),
    ("user/util/x.c", "../views/top/grid.h", "user/views is above user/util"),
    ("user/frames/x.h", "drivers/a/a.h", "user/drivers is above user/frames"),
    ("user/frames/x.h", "b/b.h", "user/frames is below the drivers"),
    ("user/ledger/x.c", "kernel/side.h", "user/kernel is beside user/ledger"),
    ("bpf/model/x.h", "kernel/side.h", "bpf/kernel is above bpf/model"),
    ("bpf/kernel/x.h", "c/c.h", "bpf/drivers is above bpf/kernel"),
    ("bpf/drivers/c/x.h", "util/log.h", "user/util is above bpf/drivers")])
def test_an_include_that_points_up_or_across_is_refused(tmp_path, source, included, why):
    [fault] = layers.faults(plant(tmp_path, {source: [included]}))
    assert fault.startswith(f"{source}:1: includes ") and why in fault


@pytest.mark.parametrize("back, files", [("b", {"b/b.h", "c/x.h"}),
                                         ("a", {"a/a.h", "b/b.h", "c/x.h"})])
def test_drivers_may_not_include_each_other(tmp_path, back, files):
    faults = layers.faults(plant(tmp_path, {"bpf/drivers/c/x.h": [f"{back}/{back}.h"]}))
    assert {fault.split(":")[0].removeprefix("bpf/drivers/") for fault in faults} == files


def test_a_new_folder_fails_lint_and_is_told_where_to_be_listed(tmp_path):
    done = subprocess.run([sys.executable, "-B", "-m", "lint.lint", "user/novel/x.h"], text=True,
                          cwd=plant(tmp_path, {"user/novel/x.h": []}), capture_output=True,
                          env={"PATH": fake_formatter(tmp_path), "PYTHONPATH": ROOT / "tools"})
    assert done.returncode == 1, done
    assert "user/novel: belongs to no layer; list it in LAYERS in tools/lint/" in done.stdout


def fake_formatter(folder):
    """`make test` does not install the linters."""
    (folder / "clang-format").symlink_to("/bin/true")
    return f"{folder}:{os.environ['PATH']}"
