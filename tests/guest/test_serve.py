# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The exporter on a live kernel, scraped from the host."""

import math
import signal

import pytest
from pytest import approx

from monitoring.agent import PORT, Agent, statuses
from monitoring.servers import NodeExporter, Prometheus, promtool
from monitoring.service import Service, eventually, fetch
from support import Dump, apps
from support.truth import Truth

RUNS = "job_run_seconds_count"
NO_CAPABILITIES = dict.fromkeys(["CapInh", "CapPrm", "CapEff", "CapAmb"], "0" * 16)
pytestmark = pytest.mark.guest(exclude=["6.1-arm64", "6.1-armhf"])


@pytest.mark.guest(btf=True, exclude=["5.10", "6.1-arm64", "6.1-armhf"])
def test_prometheus_sees_what_the_simulator_did(guest, tmp_path):
    guest.load("vkms")
    guest.load("gpusim", "tick_ms=0")
    agent = Agent(guest, "--by name --label release=2.4 --textfile $SCRATCH/gpu.prom -i 1")
    with NodeExporter(guest.scratch) as node, Prometheus(
            tmp_path, [agent.port], interval="2s",
            more_jobs={"text": [agent.port], "node": [node.port]}) as prometheus:
        # The spikes keep p99 clear of the odd job that a busy host stretches.
        guest.run("gpusim load name=game job=4ms..12ms count=333 spike=80ms spike-every=30")
        truth = Truth.read(guest)
        runs = [run.seconds for run in truth.runs(comm="game")]
        for metric, values in ("run", runs), ("latency", truth.latencies(comm="game")):
            native = f'gputop_job_{metric}_seconds{{job="gpu-top",app="game"}}'
            assert prometheus.value(f"histogram_count({native}) == 333")
            for share in 0.5, 0.9, 0.99:
                assert prometheus.value(f"histogram_quantile({share}, {native})") == approx(
                    apps.quantile(values, share), rel=0.05)
        fine = Dump.parse(fetch(agent.port, "/dump.json").body).one("job_run_seconds")["buckets"]
        for job in "text", "node":
            assert prometheus.value(f'gputop_{RUNS}{{job="{job}",app="game"}} == 333')
            classic = f'gputop_job_run_seconds_bucket{{job="{job}",app="game"}}'
            for labels, count in prometheus.query(classic):
                top = 16 * math.log2(float(labels["le"])) + 0.001
                assert count == sum(number for index, number in fine if index <= top)
            assert prometheus.value(f"histogram_quantile(0.5, {classic})") == approx(
                apps.quantile(runs, 0.5), rel=0.05)

        guest.start("exec kmsflip name=ui job=2ms frames=10 rounds=0 + hog=25ms + frames=5")
        for rule in ("release:gputop_late_frames:ratio5m",
                     "release_app:gputop_process_busy:ratio5m",
                     'release_blocker:gputop_late_frames:rate5m{blocker!=""}',
                     'release_app:gputop_app_frame_interval_seconds:p99_30m{app="ui"}'):
            eventually(lambda: prometheus.query(f"{rule} > 0"), rule)
        assert not [rule for group in prometheus.api("rules")["groups"] for rule in group["rules"]
                    if rule.get("lastError")]
    assert promtool("check", "metrics", text=fetch(agent.port, "/metrics").body) == ""
    agent.stop()


def test_it_starts_before_the_driver_and_the_network_has_no_privileges(guest):
    agent = Agent(guest)
    assert "waiting for a GPU driver" in agent.job.stderr
    assert agent.metrics().total("source_state", source="kbase.jobs", state="missing") == 1
    guest.load("gpusim")
    eventually(lambda: agent.metrics().total("source_state", source="kbase.jobs", state="silent"))
    guest.run("gpusim load job=100us count=20")
    metrics = agent.metrics()
    assert metrics.total(RUNS) == len(Truth.read(guest).runs()) >= 20
    assert metrics.total("device_info", driver="kbase", simulated="true") == 1
    context = Dump.parse(fetch(agent.port, "/dump.json").body)["context"]
    assert metrics.total("agent_bpf_memory_bytes") > context["bpf_map_bytes"] > 1e6

    collector, network = statuses(guest, agent.job.pid)
    assert network.items() >= {**NO_CAPABILITIES, "CapBnd": "0" * 16, "NoNewPrivs": "1"}.items()
    assert set(network["Uid"].split() + network["Gid"].split()) == {"65534"}
    held = [guest.run(f"ls -l /proc/{status['Pid']}/fd").stdout for status in (collector, network)]
    assert "bpf" in held[0] and "bpf" not in held[1]
    assert held[0].count("socket:") == 1  # the channel between the two

    agent.stop()
    guest.run(f"test ! -e /proc/{network['Pid']}")
    guest.unload("gpusim")


@pytest.mark.parametrize("rounds", [4, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.guest(only=True)
def test_totals_are_exact_after_many_short_lived_clients(guest, rounds):
    """A round is 100 clients, more than there are places; and pids are reused all the time."""
    guest.load("gpusim", "tick_ms=0")
    guest.run("echo 500 >/proc/sys/kernel/pid_max")
    agent = Agent(guest, "--by name --max-apps 32")
    load = guest.start(
        "for ten in 0 1 2 3 4 5 6 7 8 9; do set --; for one in 0 1 2 3 4 5 6 7 8 9; do"
        f' set -- "$@" + name=tool$ten$one job=50us rounds={rounds}; done;'
        ' shift; gpusim load "$@" || exit; done')
    before = agent.metrics()
    while load.returncode is None:
        guest.poll(1)
        now = agent.metrics()
        assert not now.fallen_since(before)
        before = now
    load.wait()
    truth, metrics = Truth.read(guest), agent.metrics()
    assert len({run.pid for run in truth.runs()}) < min(500, 100 * rounds)
    assert metrics.total(RUNS) == len(truth.runs()) == 100 * rounds
    counts = metrics.by(RUNS, "app")
    assert 28 < len(counts) <= 32 + 2 and len(metrics) < 34 * 100
    assert all(count <= rounds for name, count in counts.items() if name.startswith("tool"))
    assert Dump.parse(fetch(agent.port, "/dump.json").body).count("job_run_seconds") == 100 * rounds
    assert agent.megabytes() < 15


def test_a_container_never_names_the_wrong_process(guest):
    guest.load("gpusim")
    # Inside, sleepers hold the very pids that the clients are about to get outside.
    decoys = ("echo 4999 >/proc/sys/kernel/ns_last_pid;"
              ' for n in 1 2 3 4 5 6; do sleep 1000 & done; exec "$@"')
    agent = Agent(guest, launcher=f"unshare --pid --fork --mount-proc sh -c '{decoys}' sh")
    load = guest.start("echo 4999 >/proc/sys/kernel/ns_last_pid;"
                       " exec gpusim load name=game job=1ms count=10 linger=3")
    while load.returncode is None:
        assert set(agent.metrics().by(RUNS, "app")) <= {"game", "unknown"}
        guest.poll(0.3)
    assert 5000 <= Truth.read(guest).pid("game") <= 5005
    counts = agent.metrics().by(RUNS, "app")
    assert set(counts) <= {"game", "unknown"} and sum(counts.values()) == 10


def test_processes_are_grouped_by_cgroup(guest):
    guest.load("gpusim", "tick_ms=0")
    agent = Agent(guest, "--by name,cgroup")
    pods = """unshare -m sh -ec 'mount -t cgroup2 none /sys/fs/cgroup; cd /sys/fs/cgroup
        for pod in 3 5; do mkdir -p pod$pod; (echo 0 >pod$pod/cgroup.procs
            exec gpusim load name=game job=1ms count=$pod clients=2 linger=2) & done; wait'"""
    hist = Dump.parse(guest.run(f"gpu-top hist --json --by cgroup -- {pods}").stdout)
    expected = {"/pod3": 6, "/pod5": 10}
    assert {pod: hist.count("job_run_seconds", cgroup=pod) for pod in expected} == expected
    assert agent.metrics().by(RUNS, "cgroup") == expected
    assert agent.metrics().by(RUNS, "app") == {"game": 16}


@pytest.mark.guest(icount=True, only=True)
def test_an_agent_that_dozes_is_roused_to_look_at_a_brief_client(guest):
    """The cgroup is only in /proc, and each client is gone before a dozing agent's next tick."""
    guest.load("gpusim", "tick_ms=0")
    guest.start("exec gpu-top serve --by name,cgroup").wait_for("serving")
    guest.run("""unshare -m sh -ec 'mount -t cgroup2 none /sys/fs/cgroup; cd /sys/fs/cgroup
        for pod in 1 2 3 4 5; do mkdir -p pod$pod; sleep 8.$pod; (echo 0 >pod$pod/cgroup.procs
            exec gpusim load name=game job=1ms count=$pod linger=300ms); done'""")
    scrape = guest.run(f"/run/busybox wget -q -O - http://127.0.0.1:{PORT}/dump.json").stdout
    dump = Dump.parse(scrape)
    for pod in range(1, 6):
        assert dump.count("job_run_seconds", cgroup=f"/pod{pod}") == pod


@pytest.mark.guest(icount=True, only=True)
def test_an_agent_dozes_beside_many_clients_that_stay(guest):
    """A phone has hundreds. Only a crowd that comes and goes needs 40 looks a second."""
    guest.load("gpusim", "tick_ms=0")
    agent = guest.start("exec gpu-top serve").wait_for("serving")
    wakes = f"grep ^voluntary /proc/{agent.pid}/status"
    before, after = guest.run(
        "gpusim load clients=200 job=100us count=1 linger=25 >/dev/null & sleep 13;"
        f" {wakes}; sleep 10; {wakes}; wait").stdout.split()[1::2]
    assert int(after) - int(before) < 20
    scrape = guest.run(f"/run/busybox wget -q -O - http://127.0.0.1:{PORT}/dump.json").stdout
    assert Dump.parse(scrape).count("job_run_seconds") == 200


def test_hist_and_top_watch_the_guest_from_the_host(guest, gpu_top, tmp_path):
    guest.load("gpusim", "tick_ms=0")
    agent = Agent(guest)
    guest.run("gpusim load name=earlier job=1ms count=7")
    with Service([gpu_top, "hist", "--from", agent.url, "-o", tmp_path / "a.json"]) as hist:
        served = agent.metrics().total("agent_requests_total")
        # Each of our own looks counts too, so the watch has begun once the count runs ahead.
        looks = iter(range(1, 1 << 30))
        eventually(lambda: agent.metrics().total("agent_requests_total") > served + next(looks))
        guest.run("gpusim load name=game job=2ms count=25")
        hist.process.send_signal(signal.SIGINT)
        assert hist.process.wait(60) == 0, hist
    dump = Dump.parse((tmp_path / "a.json").read_text())
    assert dump.one("job_run_seconds", comm="game")["count"] == dump.count("job_run_seconds") == 25
    assert dump["context"]["host"] == "guest"
    guest.start("exec gpusim load name=steady job=2ms period=10ms for=1000")
    eventually(lambda: "steady" in gpu_top("top", "--from", agent.url, "-n", 1).stdout)


# The guest's own name server, which knows every name once /tmp/known exists.
NAME_SERVER = r"""
import os, socket
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind(("127.0.0.1", 53))
print("ready", flush=True)
while True:
    query, asker = server.recvfrom(512)
    known = os.path.exists("/tmp/known")
    found = known and query[-3] == 1
    record = bytes.fromhex("c00c 0001 0001 00000001 0004 7f000001") * found
    head = bytes([0x81, 0x80 if known else 0x83, 0, 1, 0, found, 0, 0, 0, 0])
    server.sendto(query[:2] + head + query[12:] + record, asker)
"""


@pytest.mark.slow
@pytest.mark.guest(only=True)
def test_a_push_waits_for_its_receivers_name(guest):
    guest.start(f"exec /usr/bin/python3 -S -c '{NAME_SERVER}'").wait_for("ready")
    guest.start(r"exec /run/busybox nc -ll -p 9090 -e sh -c"
                r""" 'printf "HTTP/1.1 204 OK\r\n\r\n"; cat >>/tmp/pushed'""")
    guest.run("echo nameserver 127.0.0.1 >/tmp/resolv.conf")
    agent = Agent(guest, "--push http://metrics.test:9090/write -i 1", launcher=(
        """unshare -m sh -ec 'mount --bind /tmp/resolv.conf /etc/resolv.conf; exec "$@"' sh"""))
    agent.job.wait_for("its name was not found")
    assert agent.metrics().total("agent_pushes_total", outcome="sent") == 0
    guest.run("touch /tmp/known")
    eventually(lambda: agent.metrics().total("agent_pushes_total", outcome="sent") > 3)
    guest.run("until grep -qa 'Host: metrics.test:9090' /tmp/pushed; do sleep 0.2; done")
    agent.stop()
