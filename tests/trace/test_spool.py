# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""--spool: pushes outlast an outage, a restart and a damaged file, within a cap."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from monitoring.exporter import Exporter
from monitoring.servers import Prometheus, VictoriaMetrics
from monitoring.service import eventually, free_port
from support import ROOT, apps
from support.mocks import Mock
from support.pushes import jobs, outcomes, stamp, total


def work(count):
    return apps.dump(apps.runs(count, pid=1, comm="game"))


def files(spool):
    return sorted(spool.glob("pushes/0*"))


def await_pushes(spool, count=2):
    """Until so many more have been written."""
    def newest():
        return max((int(path.name[:16], 16) for path in files(spool)), default=-1)

    before = newest()
    eventually(lambda: newest() >= before + count)


@contextmanager
def killed_at_the_end(agent):
    """Both processes, so that neither gets to tidy up."""
    with agent:
        yield agent
        os.kill(agent.network_pid, signal.SIGKILL)
        agent.process.kill()
        agent.process.wait()


def totals_by_run(requests):
    """The last count of each start of the agent."""
    return list({start: jobs(request) for request in requests
                 if (start := total(request, "agent_start_time_seconds"))}.values())


@pytest.mark.parametrize("push, path, kind", [("--push", "api/v1/write", Prometheus),
                                              ("--push-otlp", "opentelemetry", VictoriaMetrics)])
def test_a_day_away_and_a_sigkill_end_with_the_exact_totals(gpu_top, tmp_path, push, path, kind):
    """The agent's wall clock leaps an hour at a time, and the receiver comes at the end."""
    spool, behind, port = tmp_path / "spool", tmp_path / "behind", free_port()
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tmp_path / "clock.so",
                    ROOT / "tests/support/wall_clock.c"], check=True)

    def set_hour(hour):
        behind.with_suffix(".new").write_text(str((24 - hour) * 3600))
        behind.with_suffix(".new").rename(behind)

    def start(hour):
        set_hour(hour)
        return Exporter(gpu_top, "-", push, f"http://127.0.0.1:{port}/{path}", "-i", "50ms",
                        "--spool", spool, first_input=apps.dump([]),
                        env={"LD_PRELOAD": tmp_path / "clock.so", "WALL_CLOCK_BEHIND": behind,
                             "ASAN_OPTIONS": "verify_asan_link_order=0"})

    def live(agent, hours):
        for hour in hours:
            set_hour(hour)
            agent.feed(work(100 + hour))
            done = sum(100 + past for past in hours if past <= hour)
            eventually(lambda: agent.metrics().total("job_run_seconds_count") == done)
            await_pushes(spool)

    with killed_at_the_end(start(0)) as agent:
        live(agent, range(13))
    with start(13) as agent:
        live(agent, range(13, 24))
    # Another device has moved the server's clock on, so the whole day arrives out of order.
    trace = apps.trace(tmp_path / "trace.txt", {"other": [0.002]})
    with kind(tmp_path / "store", version=3, port=port) as store, Exporter(
            gpu_top, trace, "--push", store.write_url, "--label", "instance=other"):
        assert store.value("gputop_build_info")
        with start(24) as agent:
            eventually(lambda: not files(spool) and outcomes(agent)["sent"], agent)
            assert not any(outcomes(agent)[lost] for lost in ("rejected", "dropped", "damaged"))
        query = 'gputop_engine_busy_seconds_total{app="game"}[2d]'
        (found,) = eventually(lambda: store.api("query", query=query)["result"])
    counts = [round(float(value) / 0.002) for _, value in found["values"] if value != "NaN"]
    gains = [now - before if now >= before else now for before, now in zip([0, *counts], counts)]
    assert [gain for gain in gains if gain] == [100 + hour for hour in range(24)]
    assert found["values"][-1][0] - found["values"][0][0] > 23 * 3600


def test_past_the_cap_only_detail_is_lost(gpu_top, tmp_path):
    with Mock(listening=False) as receiver:
        flags = "--push", receiver.url, "-i", "10ms", "--spool", tmp_path, "--spool-size", "64K"
        for count in 3, 5:
            with killed_at_the_end(Exporter(gpu_top, "-", *flags, first_input=work(1))) as agent:
                agent.feed(work(count - 1))
                eventually(lambda: agent.metrics().total("job_run_seconds_count") == count)
                await_pushes(tmp_path, 40)
                assert outcomes(agent)["dropped"]
            used = sum(path.stat().st_blocks * 512 for path in files(tmp_path))
            assert 32 << 10 < used <= 64 << 10
        receiver.listen()
        with Exporter(gpu_top, "-", *flags, first_input=work(7)):
            eventually(lambda: 7 in map(jobs, receiver.requests))
    assert totals_by_run(receiver.requests) == [3, 5, 7]
    stamps = list(map(stamp, receiver.requests))
    assert stamps == sorted(set(stamps)) and not list(tmp_path.glob("pushes/.*"))


def test_a_damaged_file_costs_only_itself(gpu_top, tmp_path):
    with Mock(listening=False) as receiver:
        flags = "--push-otlp", receiver.url, "--spool", tmp_path
        with Exporter(gpu_top, "-", *flags, "-i", "10ms", first_input=work(3)) as agent:
            await_pushes(tmp_path, 10)
        assert "pushes wait in" in agent.log
        kept = files(tmp_path)
        whole = kept[1].read_bytes()
        assert whole.startswith(b"gpu-top-spool/1 ")
        harms = [b"", whole[:-1], whole[:99] + bytes([whole[99] ^ 1]) + whole[100:],
                 bytes(len(whole)), whole.replace(b"spool/1", b"spool/9")]
        for path, harm in zip(kept[1:], harms):
            path.write_bytes(harm)
        (tmp_path / "pushes/notes.txt").write_text("someone else's")
        receiver.listen()
        with Exporter(gpu_top, "-", *flags, first_input=work(1)) as agent:
            eventually(lambda: outcomes(agent)["sent"] == len(kept) - len(harms) + 1, agent)
            assert outcomes(agent)["damaged"] == len(harms)
    assert totals_by_run(receiver.requests) == [3, 1] and "damaged" in agent.log
    assert [path.name for path in tmp_path.glob("pushes/*")] == ["notes.txt"]


def test_a_push_that_hangs_is_spooled_and_one_that_passes_is_not(gpu_top, tmp_path):
    with Mock() as receiver, Exporter(gpu_top, "-", "--push", receiver.url, "-i", "100ms",
                                      "--spool", tmp_path, first_input=work(3)) as agent:
        before = (tmp_path / "pushes").stat().st_mtime_ns
        eventually(lambda: outcomes(agent)["sent"])
        assert (tmp_path / "pushes").stat().st_mtime_ns == before
        receiver.seconds = 3
        eventually(lambda: files(tmp_path))
        assert not outcomes(agent)["retried"]
        receiver.seconds = 0


@pytest.mark.parametrize("flags, message", [
    ("--spool {0}", "need --push or --push-otlp"),
    ("--push {1} --spool-size 1M", "needs --spool"),
    ("--push {1} --spool {0} --spool-size 12", "a size from 64K to 2G"),
    ("--push {1} --spool {0}/no/such", "create the folder above it first"),
    ("--push {1} --spool LICENSE", "Not a directory"),
    ("--push-otlp {1} --push-native", "needs --push;")])
def test_bad_settings_are_refused(gpu_top, tmp_path, flags, message):
    with Mock(listening=False) as receiver:
        words = flags.format(tmp_path, receiver.url).split()
        assert message in gpu_top("serve", "--from", "-", *words, input="", status=2).stderr


def test_two_agents_cannot_share_a_spool(gpu_top, tmp_path):
    with Mock() as receiver:
        flags = "--push", receiver.url, "--spool", tmp_path
        with Exporter(gpu_top, "-", *flags, first_input=work(1)):
            assert "another gpu-top uses it" in gpu_top("serve", "--from", "-", *flags, input="",
                                                        status=2).stderr
