# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The Debian package under real systemd, and a build from a clone: each away from the checkout."""

import re
import subprocess

import pytest

from monitoring.agent import PORT, statuses
from monitoring.exporter import Metrics
from monitoring.service import eventually
from support import ROOT, Dump
from support.make import make
from vm.guest import ADDRESS

pytestmark = pytest.mark.slow
# With the host's packages, but not their lists of files, which take a guest minutes to read.
DPKG = "dpkg --admindir=/tmp/dpkg --no-triggers"


@pytest.mark.guest(systemd=True)
def test_the_package_runs_as_a_service_and_not_as_root(guest):
    make(ROOT, "deb", f"DEB_FOLDER={guest.scratch}")
    port = guest.forward(PORT)
    guest.env["PATH"] = "/usr/sbin:/usr/bin:/sbin:/bin"
    guest.run("mkdir -p /tmp/dpkg/info /tmp/dpkg/updates && cp /var/lib/dpkg/status /tmp/dpkg &&"
              f" cd / && {DPKG} -i $SCRATCH/gpu-top_*.deb")
    assert guest.run("systemctl is-active gpu-top", check=False).stdout == "inactive\n"
    guest.run(f"""echo 'ARGS="--listen {ADDRESS}:{PORT} --by name -i 1 --textfile'"""
              """ '/run/gpu-top/gpu-top.prom --push-otlp http://127.0.0.1:9090'"""
              " '--spool /var/lib/gpu-top --hitches'"
              """ '/var/lib/gpu-top/hitches"' >/etc/default/gpu-top
              systemctl enable --now gpu-top""")
    eventually(lambda: Metrics.scrape(port))

    guest.load("vkms")
    guest.load("gpusim", "tick_ms=0")
    for source in "kbase.jobs", "kbase.faults", "drm.flips", "drm.frames":
        eventually(lambda: not Metrics.scrape(port).total("source_state", source=source,
                                                          state="missing"), source)
    guest.run(f"{guest.program('tools/kms/kmsflip')} name=game job=2ms fault=100us frames=20")
    metrics = Metrics.scrape(port)
    assert metrics.by("job_run_seconds_count", "app") == {"game": 20}
    # An owner shows that kprobes and a module's types work under the unit.
    assert metrics.total("page_faults_total") == 20
    assert metrics.total("page_faults_total", app="game") > 0
    assert metrics.total("flips_total") >= 20 and metrics.total("flip_stage_seconds_count") >= 20
    guest.run("until grep -q game /run/gpu-top/gpu-top.prom; do sleep 0.2; done")
    guest.run("systemctl kill -s USR1 gpu-top; cd /var/lib/gpu-top;"
              " until ls hitches/*.pftrace pushes/*.otlp pushes/*.log; do sleep 1; done")

    pid = int(guest.run("systemctl show -P MainPID gpu-top").stdout)
    collector, network = statuses(guest, pid)
    assert "0" not in collector["Uid"].split() + network["Uid"].split()
    assert int(collector["CapEff"], 16) and collector["Seccomp"] == "2"
    assert not any(int(network[name], 16) for name in ("CapInh", "CapPrm", "CapEff", "CapAmb"))
    guest.run("systemctl stop gpu-top")
    assert guest.run("systemctl show -P Result -P NRestarts gpu-top").stdout.split() == [
        "success", "0"]

    assert Dump.parse(guest.run("cd / && gpu-top hist --json -- "
                                f"{guest.build}/gpusim load count=5").stdout).count(
                                    "job_run_seconds") == 5

    assert not metrics.select("hardware_counter_total")
    for flags, visible in ("", False), ("--counters", True):
        guest.run(f"sed -i 's/--by/{flags} --by/' /etc/default/gpu-top; systemctl restart gpu-top")
        eventually(lambda: Metrics.scrape(port))
        assert visible == ("mali0" in guest.run(
            "ls /proc/$(systemctl show -P MainPID gpu-top)/root/dev").stdout)
    guest.run(f"{guest.build}/gpusim load tiles=20 count=5")
    assert Metrics.scrape(port).total("hardware_counter_total", counter="tiles") == 100
    guest.run("systemctl stop gpu-top")

    # The manual's addition for a kernel without BPF.
    addition = re.search(r"(?s)    \[Service\].*?\n\n", (ROOT / "docs/fleet.md").read_text())[0]
    guest.run(f"""mkdir /run/systemd/system/gpu-top.service.d
              echo '{addition}' >/run/systemd/system/gpu-top.service.d/tracefs.conf
              sed -i 's/--by/--feed tracefs --by/' /etc/default/gpu-top
              systemctl daemon-reload && systemctl start gpu-top""")
    assert eventually(lambda: Metrics.scrape(port)).select("source_info", feed="tracefs")
    guest.run(f"{guest.build}/gpusim load count=5")
    eventually(lambda: Metrics.scrape(port).total("job_run_seconds_count") == 5)

    guest.run(f"{DPKG} --purge gpu-top")
    assert not guest.run("pgrep gpu-top; find /etc/systemd/system /etc/default /usr/bin"
                         " -name 'gpu-top*'").stdout


@pytest.mark.guest(only=True)
def test_a_build_from_a_git_url_does_the_main_job(guest, tmp_path):
    clone = tmp_path / "clone"
    subprocess.run(["git", "clone", "-q", ROOT.as_uri(), clone], check=True)
    make(clone, "-j2", "install", f"PREFIX={guest.scratch}/opt")
    subprocess.run(["rm", "-rf", clone], check=True)
    guest.load("gpusim", "tick_ms=0")
    done = guest.run("cd /; $SCRATCH/opt/bin/gpu-top hist --json -- gpusim load name=game count=5")
    assert Dump.parse(done.stdout).count("job_run_seconds", comm="game") == 5
