# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""doctor tells apart the reasons why nothing is seen, and its remedies work."""

import pytest

from support import Dump
from support.doctor import Findings, as_user, examine

pytestmark = pytest.mark.guest(icount=True)

ALL = ("bpf", "perfmon", "dac_read_search", "sys_admin")
LOAD = "gpusim load name=game job=2ms period=5ms"


def without(capability, *others):
    return as_user(*(name for name in ALL if name not in (capability, *others)))


def words(job):
    return " ".join(job.stdout.split())


def test_no_driver(guest):
    found = examine(guest, status=3)
    assert not found["observable"] and all(check["available"] for check in found["checks"])
    assert {source["code"] for name, source in found.sources.items()
            if name != "kernel.tasks"} == {
        "no-driver", "no-apps", "not-asked"}
    assert "no driver that gpu-top knows is loaded" in words(
        guest.run("gpu-top doctor -d 1ms", check=False))
    done = guest.run("gpu-top hist -d 1", check=False)
    assert done.returncode == 3 and "no supported GPU driver" in done.stderr


def test_a_gpu_that_is_idle_and_then_at_work(guest):
    guest.load("gpusim")
    idle = guest.run("gpu-top doctor -d 1ms")
    assert "GPU mali0: kbase" in idle.stdout and "(simulated)" in idle.stdout
    assert "kbase.jobs silent its events exist, but none has fired" in words(idle)
    assert "no event came" in words(idle)
    busy = words(guest.run(f"{LOAD} for=9999 >&2 & gpu-top doctor -d 50ms"))
    assert "kbase.jobs active" in busy and busy.endswith("gpu-top can observe this machine.")


@pytest.mark.parametrize("feed", ["bpf", "tracefs"])
def test_tracepoints_that_are_compiled_out_name_their_option(guest, feed):
    guest.load("gpusim_nogator")
    done = guest.run(f"gpu-top doctor --json -d 1ms --feed {feed}", check=False)
    jobs = Findings(done.stdout).sources["kbase.jobs"]
    assert (jobs["state"], jobs["code"]) == ("missing", "compiled-out")
    assert "mali_job_slots_event" in jobs["why"] and "CONFIG_MALI_GATOR_SUPPORT" in jobs["remedy"]


def test_events_that_exist_and_never_fire(guest):
    guest.load("gpusim_csf")
    done = guest.run(f"{LOAD} for=9999 >&2 & gpu-top doctor --json -d 50ms")
    jobs = Findings(done.stdout).sources["kbase.jobs"]
    assert (jobs["state"], jobs["code"]) == ("silent", "never-fires") and "CSF" in jobs["why"]


def test_no_tracefs_leaves_the_jobs_and_the_remedy_mounts_it(guest):
    guest.load("gpusim")
    guest.run("umount -R /sys/kernel/tracing /sys/kernel/debug")
    found = examine(guest)
    assert found.checks["tracefs"]["code"] == "no-tracefs"
    assert found.sources["kbase.jobs"]["feed"] == "bpf"
    assert examine(guest, flags="--feed tracefs", status=3).checks["tracefs-feed"]["code"] == (
        "no-tracefs")
    guest.run(found.checks["tracefs"]["remedy"])
    assert examine(guest, flags="--feed tracefs").checks["tracefs"]["available"]


@pytest.mark.guest(btf=False)
def test_no_btf_costs_only_what_needs_types(guest):
    guest.load("gpusim")
    found = examine(guest)
    assert "CONFIG_DEBUG_INFO_BTF" in found.checks["btf"]["remedy"]
    faults = found.sources["kbase.faults"]
    assert (faults["feed"], faults["code"]) == ("bpf", "no-btf") and "no owners" in faults["why"]
    assert found.sources["kbase.jobs"]["code"] == "silent"


def test_a_btf_file_that_is_none_is_bad_usage(guest):
    done = guest.run("gpu-top doctor --btf /etc/passwd", check=False)
    assert done.returncode == 2 and "/etc/passwd" in done.stderr


def test_a_plain_user_is_told_what_each_feed_needs(guest):
    guest.load("gpusim")
    found = examine(guest, as_user(), status=3)
    assert "CAP_BPF and CAP_PERFMON" in found.checks["bpf-feed"]["why"]
    assert "CAP_DAC_OVERRIDE" in found.checks["tracefs-feed"]["why"]
    # Some drivers show only in the list of events, which this user cannot read.
    assert {source["code"] for source in found["sources"]} == {"no-permission"}
    text = words(guest.run(f"{as_user()} gpu-top doctor", check=False))
    assert "until one of the feeds works" in text and "no driver" not in text
    done = guest.run(f"{as_user()} gpu-top hist -d 1", check=False)
    assert done.returncode == 3 and "CAP_BPF" in done.stderr
    found = examine(guest, as_user("dac_override"))
    assert found.sources["kbase.jobs"]["feed"] == "tracefs"


@pytest.mark.parametrize("missing", ["bpf", "perfmon"])
def test_a_capability_that_bpf_needs_is_named_alone(guest, missing):
    guest.load("gpusim")
    found = examine(guest, without(missing, "sys_admin"), status=3)
    assert found.checks["bpf-feed"]["why"] == f"loading BPF programs needs CAP_{missing.upper()}"


@pytest.mark.parametrize("missing, source, named", [
    ("dac_read_search", "kernel.tasks", "CAP_DAC_READ_SEARCH"),
    ("sys_admin", "kbase.faults", "kernel.perf_event_paranoid is 3")])
def test_a_capability_that_one_probe_needs_costs_only_that(guest, missing, source, named):
    guest.load("gpusim")
    dump = Dump.parse(guest.run(
        f"{without(missing)} gpu-top hist --json -- {LOAD} count=5").stdout)
    assert dump.source("kbase.jobs")["feed"] == "bpf"
    assert dump.count("job_run_seconds", comm="game") == 5
    assert named in examine(guest, without(missing)).sources[source]["why"]


def test_the_sysctl_that_it_names_is_the_only_one_that_matters(guest):
    guest.load("gpusim")
    guest.run("sysctl kernel.unprivileged_bpf_disabled=2 kernel.kptr_restrict=2")
    remedy = examine(guest, without("sys_admin")).sources["kbase.faults"]["remedy"]
    guest.run(remedy[remedy.index("sysctl "):].split(";")[0])
    found = examine(guest, without("sys_admin"))
    assert not [source for source in found["sources"] if source.get("code") == "no-permission"]


@pytest.mark.slow
def test_the_setcap_line_gives_everything(guest):
    guest.load("gpusim")
    guest.load("vkms")
    remedy = examine(guest, as_user(), status=3).checks["bpf-feed"]["remedy"]
    guest.run(f"cp build/gpu-top /tmp; cd /tmp; {remedy[remedy.index('setcap '):]}")
    theirs, roots = examine(guest, f"PATH=/tmp:$PATH {as_user()}"), examine(guest)
    assert theirs["programs"] == roots["programs"] != []
