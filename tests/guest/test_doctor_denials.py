# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Root itself can be refused. Each refusal here is the kernel's own, and doctor says whose."""

import errno
import struct
import subprocess

import pytest

from support.doctor import examine
from vm import Guest

pytestmark = [pytest.mark.slow, pytest.mark.guest(icount=True)]

# All that it does not mention is allowed. The confined domain may not load BPF programs or enter
# tracefs, like an Android shell.
POLICY = """
(handleunknown allow) (mls false)
(class process (transition dyntransition)) (class bpf (prog_load)) (class dir (search))
(classorder (process bpf dir))
(sid kernel) (sid security) (sid unlabeled) (sid fs) (sid file)
(sidorder (kernel security unlabeled fs file))
(sensitivity s0) (sensitivityorder (s0))
(user u) (role r) (userrole u r) (userlevel u (s0)) (userrange u ((s0) (s0)))
(type free) (type shell) (type tracing) (roletype r free) (roletype r shell) (roletype r tracing)
(context anything (u r free ((s0) (s0))))
(sidcontext kernel anything) (sidcontext security anything) (sidcontext unlabeled anything)
(sidcontext fs anything) (sidcontext file anything)
(genfscon tracefs / (u r tracing ((s0) (s0))))
(allow free shell (process (all))) (allow free free (bpf (all)))
(allow free free (dir (all))) (allow free shell (dir (all))) (allow free tracing (dir (all)))
(allow shell free (dir (all))) (allow shell shell (dir (all)))
"""
BPF_SYSCALL = 321


def refuse_bpf(guest, number):
    """The prefix that runs a command under a seccomp filter: bpf() fails with this errno."""
    code = [(0x20, 0, 0, 0), (0x15, 0, 1, BPF_SYSCALL), (6, 0, 0, 0x50000 | number),
            (6, 0, 0, 0x7fff0000)]
    (guest.scratch / "filter").write_bytes(b"".join(struct.pack("HBBI", *step) for step in code))
    return "3<$SCRATCH/filter bwrap --dev-bind / / --cap-add ALL --seccomp 3"


def test_selinux(tmp_path):
    (tmp_path / "policy.cil").write_text(POLICY)
    with Guest(icount=True, boot="security=selinux") as guest:
        subprocess.run(["secilc", "-o", guest.scratch / "policy", "-f", "/dev/null",
                        tmp_path / "policy.cil"], check=True)
        guest.load("gpusim")
        guest.run("mount -t selinuxfs none /sys/fs/selinux && "
                  "dd if=$SCRATCH/policy of=/sys/fs/selinux/load bs=1M && "
                  "echo 1 >/sys/fs/selinux/enforce")
        confined = "printf u:r:shell >/proc/self/attr/current &&"
        found = examine(guest, confined, status=3)
        for feed in "bpf-feed", "tracefs-feed":
            assert found.checks[feed]["code"] == "selinux"
            assert "u:r:shell" in found.checks[feed]["why"]
        assert examine(guest).checks["bpf-feed"]["available"]
        guest.run("echo 0 >/sys/fs/selinux/enforce")
        assert examine(guest, confined).checks["bpf-feed"]["available"]


def test_lockdown():
    with Guest(icount=True) as guest:
        guest.load("gpusim")
        guest.run("mount -t securityfs none /sys/kernel/security && "
                  "echo integrity >/sys/kernel/security/lockdown")
        assert examine(guest).sources["kbase.jobs"]["feed"] == "bpf"
        guest.run("echo confidentiality >/sys/kernel/security/lockdown")
        # Programs that read no kernel memory still load.
        assert examine(guest).sources["kbase.faults"]["code"] == "lockdown"
        found = examine(guest, flags="--feed tracefs", status=3)
        assert found.checks["tracefs-feed"]["code"] == "lockdown"


@pytest.mark.parametrize("number, code", [(errno.EPERM, "seccomp"), (errno.ENOSYS, "no-bpf")])
def test_without_the_bpf_system_call_tracefs_serves(guest, number, code):
    guest.load("gpusim")
    found = examine(guest, refuse_bpf(guest, number))
    assert found.checks["bpf-feed"]["code"] == code
    assert found.sources["kbase.jobs"]["feed"] == "tracefs" and not found["programs"]


def test_root_of_a_user_namespace(guest):
    guest.load("gpusim")
    found = examine(guest, "unshare --user --map-root-user", "--feed bpf", status=3)
    assert found.checks["bpf-feed"]["code"] == "user-namespace"


@pytest.mark.guest(kernels=["5.10"])
def test_a_low_memlock_limit(guest):
    guest.load("gpusim")
    found = examine(guest, "ulimit -l 64; setpriv --bounding-set=-sys_resource")
    assert found.checks["bpf-feed"]["code"] == "memlock"
    assert "64 KiB" in found.checks["bpf-feed"]["why"]
    assert examine(guest, "ulimit -l 64;").checks["bpf-feed"]["available"]
