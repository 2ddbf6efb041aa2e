# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The build on machines unlike this one: bare, without apt, or with other tools and libraries."""

import os
import re
import shutil
import subprocess

import pytest

from support import ROOT

CLANG = os.environ.get("CLANG", "clang")
BASICS = "sh make sed grep sort find head tr cat cut xargs fold dirname uname mkdir touch echo"
OBJECT = "bpf/drivers/tasks/tasks.bpf.o"


def make(build, *arguments, **env):
    return subprocess.run(["make", "-C", ROOT, f"BUILD={build}", *arguments], text=True,
                          env={"PATH": os.environ["PATH"], "CLANG": CLANG, **env},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def machine(folder, only=None, without=()):
    """A folder for PATH, with some of this machine's programs."""
    folder.mkdir()
    for name in set(only or os.listdir("/usr/bin")) - set(without):
        (folder / name).symlink_to(shutil.which(name, path="/usr/bin:/bin") or "absent")
    return str(folder)


@pytest.mark.parametrize("jobs", ["-j1", "-j8"])
def test_a_bare_machine_is_told_its_packages_first(tmp_path, jobs):
    done = make(tmp_path / "build", "-s", jobs, "BPFTOOL=bpftool", "CLANG=clang",
                PATH=machine(tmp_path / "bin", only=BASICS.split()))
    assert done.returncode and done.stdout.startswith("Missing programs:"), done.stdout
    assert {"gcc", "clang", "bpftool", "pkgconf", "libbpf-dev", "libjansson-dev", "zlib1g-dev",
            "protobuf-c-compiler", "libssl-dev"} <= set(done.stdout.split())
    assert not re.search("No such file|not found", done.stdout)


@pytest.mark.parametrize("version, accepted", [("0.5.0", False), ("1.0.0", True)])
def test_libbpf_must_be_1_0(tmp_path, version, accepted):
    (tmp_path / "libbpf.pc").write_text(f"Name: libbpf\nDescription: -\nVersion: {version}\n")
    done = make(tmp_path, f"{tmp_path}/checked", PKG_CONFIG_PATH=str(tmp_path))
    assert (done.returncode == 0) == accepted, done.stdout
    assert (f"needs libbpf 1.0 or later, and this is libbpf {version}" in done.stdout) != accepted


@pytest.mark.parametrize("target, program", [("test", "tmux"), ("demo", "cpio")])
def test_without_apt_set_up_names_what_is_missing_or_goes_on(tmp_path, target, program):
    path = machine(tmp_path / "bin", without=["apt-get", program])
    done = make(tmp_path, f"setup-{target}", PATH=path)
    assert done.returncode and re.findall(r"(?m)^    (.*)", done.stdout) == [
        f"program {program} (Debian's {program})"]
    (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    done = make(tmp_path, f"setup-{target}", PATH=path)
    assert not done.returncode and "no apt" in done.stdout, done.stdout


def test_no_listed_package_is_tied_to_one_release():
    names = [name for path in (ROOT / "tools/setup/packages").glob("*.txt")
             for name in re.sub("#.*", "", path.read_text()).split()]
    assert len(names) > 40
    assert not [name for name in names if re.search(r"-\d\d(-dev|$)|^lib\w+\d$", name)]


def test_clang_need_not_know_the_multiarch_folder(tmp_path):
    clang = script(tmp_path / "newer",
                   f'[ "$1" = -print-multiarch ] && exit 1; exec {CLANG} "$@"')
    done = make(tmp_path, f"{tmp_path}/{OBJECT}", f"CLANG={clang}")
    assert not done.returncode, done.stdout


def test_libbpf_may_define_likely(tmp_path):
    (tmp_path / "hints.h").write_text("#define likely(x) (__builtin_expect(!!(x), 1))\n"
                                      "#define unlikely(x) (__builtin_expect(!!(x), 0))\n")
    done = make(tmp_path, f"{tmp_path}/{OBJECT}", f"CLANG={CLANG} -include {tmp_path}/hints.h")
    assert not done.returncode, done.stdout


def test_the_programs_ask_for_no_ordered_add():
    """Which clang 20 and later would make a fetching one, whichever clang is here."""
    code = subprocess.run(
        [CLANG, "-target", "bpf", "-S", "-emit-llvm", "-o-", "-xc", "-", f"-I{ROOT}/bpf"],
        input='#include "model/types.h"\nvoid add(u64 *total) { atomic_add(total, 1); }',
        text=True, capture_output=True, check=True).stdout
    assert re.findall(r"atomicrmw add .* (\w+), align", code) == ["monotonic"]


def test_objects_of_another_compiler_are_not_reused(tmp_path):
    other = script(tmp_path / "other",
                   f'[ "$1" = --version ] && exec echo clang version 99; exec {CLANG} "$@"')
    # The skeleton stands for all that is made from an object.
    compiled = ["-target bpf" in make(tmp_path, f"{tmp_path}/gen/tasks/tasks.skel.h",
                                      f"CLANG={clang}").stdout
                for clang in (CLANG, CLANG, other, other, CLANG)]
    assert compiled == [True, False, True, False, True]
