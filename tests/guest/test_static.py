# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The static builds, each in a guest of its own architecture. `make test-all` builds them."""

import pytest

from monitoring.exporter import Metrics
from support import Dump
from support.truth import Truth
from vm import BUILD

pytestmark = [pytest.mark.slow, pytest.mark.guest(
    kernels=["6.1", "6.1-arm64", "6.1-armhf"], icount=True, only=True)]

IN_EMPTY_ROOT = "/run/busybox chroot /tmp/empty /gpu-top"
LOAD = ("gpusim load name=game job=4ms period=16ms count=60 fault=200us fault-every=10"
        " + name=compute slot=1 job=1ms..5ms depth=2 count=100")
# One job of 2 ms on slot 0. The event's top byte is 1 for START and 2 for STOP.
TRACE = """\
game-70 [000] d..1. 5.000000: mali_job_slots_event: gpu=0 event=16777216 tgid=70 pid=70 job_id=1
<idle>-0 [000] d.h1. 5.002000: mali_job_slots_event: gpu=0 event=33554432 tgid=0 pid=0 job_id=0
"""


@pytest.fixture(autouse=True)
def empty_root(guest):
    program = BUILD / f"static-{guest.kernel.arch.name}/gpu-top"
    assert program.exists(), f"run `make static ARCH={guest.kernel.arch.name}`"
    guest.run(f"mkdir /tmp/empty && cp '{program}' /tmp/empty")


def test_it_reads_a_trace_in_an_empty_root(guest):
    done = guest.run(f"{IN_EMPTY_ROOT} hist --json --from - <<END\n{TRACE}END")
    run = Dump.parse(done.stdout).one("job_run_seconds", pid=70, engine="fragment")
    assert (run["count"], run["sum"]) == (1, 0.002)


@pytest.mark.parametrize("term", ["xterm-256color", "no-such-terminal"])
def test_it_draws_the_live_view_with_no_terminal_database(guest, term):
    guest.run(f"cat >/tmp/empty/trace <<END\n{TRACE}END")
    job = guest.start(f"TERM={term} exec {IN_EMPTY_ROOT} top --from /trace", terminal=(30, 100))
    job.wait_for("game").type(b"q")
    assert "\x1b[" in job.wait().stdout


@pytest.mark.parametrize("feed", ["bpf", "tracefs"])
def test_it_measures_a_load(guest, feed):
    check_load(guest, feed)


@pytest.mark.guest(kernels=["6.1-arm64"])
@pytest.mark.parametrize("feed", ["bpf", "tracefs"])
def test_the_32_bit_build_measures_it_on_a_64_bit_kernel(guest, feed):
    guest.run(f"cp '{BUILD}/static-armhf/gpu-top' /tmp/empty")
    check_load(guest, feed)


def check_load(guest, feed):
    guest.load("gpusim")
    guest.run(f"cp {guest.program('gpusim')} /tmp")
    done = guest.run(f"/tmp/empty/gpu-top hist --json --feed {feed} -- /tmp/{LOAD}")
    dump, truth = Dump.parse(done.stdout), Truth.read(guest)
    assert dump.source("kbase.jobs")["feed"] == feed
    for comm, jobs in (("game", 60), ("compute", 100)):
        process = {"comm": comm, "pid": truth.pid(comm)}
        assert dump.count("job_run_seconds", **process) == len(truth.runs(comm=comm)) >= jobs
        assert dump.count("job_latency_seconds", **process) == jobs
        assert dump.total("job_run_seconds", **process) == pytest.approx(
            truth.seconds(comm=comm), rel=0.02)
    assert dump.total("gpu_busy_seconds_total") == pytest.approx(truth.busy_seconds(), rel=0.02)
    assert dump.total("page_faults_total") == len(truth.select("fault")) > 0
    assert dump.total("power_ups_total", domain="shader") == len(truth.select("power", how="on"))


def test_it_serves_and_pushes(guest):
    guest.load("gpusim", "tick_ms=0")
    serve = "/tmp/empty/gpu-top serve --by name --listen 127.0.0.1:24610 --push"
    done = guest.run(rf"""cp {guest.program('gpusim')} /tmp; cd /tmp; : >pushed
        /run/busybox nc -ll -p 9090 -e sh -c 'printf "HTTP/1.1 204 OK\r\n\r\n"; cat >>pushed' &
        receiver=$!
        {serve} http://127.0.0.1:9090/ -i 1 & agent=$!
        until grep -q gputop_ pushed; do sleep 1; done
        ./gpusim load name=game count=20
        /run/busybox wget -q -O - http://127.0.0.1:24610/metrics
        kill $agent; wait $agent && kill $receiver""")
    metrics = Metrics.parse(done.stdout)
    assert metrics.by("job_run_seconds_count", "app") == {"game": 20}
    assert metrics.total("agent_pushes_total", outcome="sent") > 0
