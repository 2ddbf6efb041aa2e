# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Pushes, against a receiver that does as it is told. test_fleet.py has the real ones."""

import os
import re
import socket
import time
from pathlib import Path

import pytest

from monitoring.exporter import Exporter
from monitoring.service import eventually
from support import apps
from support.mocks import Mock, certificate
from support.pushes import by_the_schema, jobs, outcomes, points, stamp

PROTOCOLS = pytest.mark.parametrize("push", ["--push", "--push-otlp"])


@pytest.fixture
def trace(tmp_path):
    return apps.trace(tmp_path / "trace.txt", {"game": [0.002] * 5})


def test_a_push_is_as_the_protocol_asks(gpu_top, trace, tmp_path):
    headers = tmp_path / "headers"
    headers.write_bytes(b"# the fleet's\r\nAuthorization: Bearer s3cret \r\n\r\nX-Scope-OrgID:7")
    headers.chmod(0o600)
    with Mock() as receiver, Exporter(gpu_top, trace, "--push", f"{receiver.url}/write?db=a",
                                      "--push-headers", headers, "--label", "release=2.4") as agent:
        request = eventually(lambda: receiver.requests)[0]
    assert request.path == "/write?db=a" and request.headers["User-Agent"].startswith("gpu-top/")
    assert dict(request.headers).items() >= {
        "Content-Encoding": "snappy", "Content-Type": "application/x-protobuf",
        "X-Prometheus-Remote-Write-Version": "0.1.0", "Authorization": "Bearer s3cret",
        "X-Scope-OrgID": "7", "Host": f"127.0.0.1:{receiver.port}"}.items()
    instance = re.search(r"as instance (\S+)", agent.log)[1]
    for labels, *_ in points(request):
        assert list(labels) == sorted(labels) and all(labels.values())
        assert labels.items() >= {"instance": instance, "job": "gpu-top", "release": "2.4"}.items()
    assert jobs(request) == 5 and "s3cret" not in agent.log


def test_the_instance_is_stable_and_a_devices_own(gpu_top, trace, tmp_path):
    def instance(machine_id, *flags):
        (tmp_path / "etc").mkdir(exist_ok=True)
        (tmp_path / "etc/machine-id").write_text(machine_id)
        with Mock() as receiver, Exporter(gpu_top, trace, "--push", receiver.url, *flags,
                                          env={"GPU_TOP_ROOT": tmp_path}) as agent:
            assert "instance" not in agent.metrics()[0].labels
            return points(eventually(lambda: receiver.requests)[0])[0].labels["instance"]

    assert instance("a" * 32) == instance("a" * 32) != instance("b" * 32)
    assert "aaaa" not in instance("a" * 32)
    assert instance("a" * 32, "--label", "instance=kiosk-7") == "kiosk-7"


@pytest.mark.parametrize("path", ["/otlp", "/otlp/", "/otlp/v1/metrics"])
def test_otlp_is_as_its_protocol_asks(gpu_top, trace, path):
    with Mock() as receiver, Exporter(gpu_top, trace, "--push-otlp", f"{receiver.url}{path}?a=b",
                                      "--label", "release=2.4", "--label", "instance=kiosk-7"):
        request = eventually(lambda: receiver.requests)[0]
    assert request.path == "/otlp/v1/metrics?a=b"
    assert request.headers["Content-Type"] == "application/x-protobuf"
    assert all(point.labels["release"] == "2.4" for point in points(request))
    text = by_the_schema(request)
    for expected in (
            'key: "service.name" value { string_value: "gpu-top" }',
            'key: "service.instance.id" value { string_value: "kiosk-7" }',
            'unit: "s" sum {', "AGGREGATION_TEMPORALITY_CUMULATIVE is_monotonic: true",
            # 2 ms lies in (2^(-144/16), 2^(-143/16)].
            "count: 5 sum: 0.01 scale: 4 positive { offset: -144 bucket_counts: 5 } max: 0.002"):
        assert expected in text


@PROTOCOLS
def test_only_what_may_pass_is_retried_and_order_is_kept(gpu_top, trace, push):
    script = [(503, {}, b"busy"), (429, {"Retry-After": "2"}, b""), (204, {}, b""),
              (400, {}, b"out of order\x1b[2J\nmore"), (401, {}, b""),
              (302, {"Location": "/"}, b"")]
    with Mock(script) as receiver, Exporter(gpu_top, trace, push, receiver.url,
                                            "-i", "100ms") as agent:
        eventually(lambda: len(receiver.requests) > 10)
        counts = outcomes(agent)
    stamps = [stamp(request) for request in receiver.requests]
    assert receiver.requests[0].body == receiver.requests[1].body == receiver.requests[2].body
    assert stamps[2:] == sorted(set(stamps[2:]))
    times = [request.time for request in receiver.requests]
    assert times[1] - times[0] > 0.24 and times[2] - times[1] > 1.9
    assert (counts["retried"], counts["rejected"], counts["dropped"]) == (2, 3, 0)
    for said in r"400 'out of order\x1b[2J'", "credentials", "redirects", "again\n":
        assert said in agent.log


@pytest.mark.parametrize("push, outcome", [("--push", "retried"), ("--push-otlp", "rejected")])
def test_each_protocol_has_its_own_rule_for_500(gpu_top, trace, push, outcome):
    with Mock([(500, {}, b"")]) as receiver, Exporter(gpu_top, trace, push, receiver.url) as agent:
        assert eventually(lambda: outcomes(agent)[outcome]) == 1


def test_what_an_otlp_receiver_objects_to_is_told(gpu_top, trace):
    script = [(200, {}, b"\x0a\x0b\x08\x03\x12\x07too old"), (400, {}, b"\x08\x03\x12\x03bad")]
    with Mock(script) as receiver, Exporter(gpu_top, trace, "--push-otlp", receiver.url,
                                            "-i", "50ms") as agent:
        eventually(lambda: outcomes(agent)["sent"])
        assert outcomes(agent)["rejected"] == 2
    assert "only a part of a push: 'too old'" in agent.log and "400 'bad'" in agent.log


@pytest.mark.parametrize("form", ["%a, %d %b %Y %T GMT", "%A, %d-%b-%y %T GMT", "%a %b %e %T %Y"])
def test_retry_after_may_be_a_date(gpu_top, trace, form):
    then = int(time.time()) + 3
    script = [(429, {"Retry-After": time.strftime(form, time.gmtime(then))}, b"")]
    with Mock(script) as receiver, Exporter(gpu_top, trace, "--push", receiver.url):
        eventually(lambda: len(receiver.requests) > 1)
        assert time.time() > then - 0.1


def test_a_receiver_that_is_away_holds_up_no_other(gpu_top, trace):
    with Mock(listening=False) as away, Mock() as there, Exporter(
            gpu_top, trace, "--push", away.url, "--push-otlp", there.url, "-i", "20ms"):
        eventually(lambda: len(there.requests) > 5)
        away.listen()
        assert jobs(eventually(lambda: away.requests)[0]) == jobs(there.requests[0]) == 5


def test_the_queue_is_bounded_and_drains_when_the_receiver_comes(gpu_top, tmp_path):
    crowd = apps.crowd(tmp_path / "a.json", 300)
    with Mock(listening=False) as receiver, Exporter(gpu_top, crowd, "--max-apps", 400, "--push",
                                                     receiver.url, "-i", "50ms") as agent:
        eventually(lambda: outcomes(agent)["dropped"] > 3)
        assert 1 << 20 < agent.metrics().total("agent_push_queue_bytes") <= 2 << 20
        assert agent.log.count("cannot push") == 1
        receiver.listen()
        eventually(lambda: len(receiver.requests) > 5)
    stamps = [stamp(request) for request in receiver.requests]
    assert stamps == sorted(set(stamps)) and jobs(receiver.requests[0]) == 300


def test_a_receiver_that_never_answers_stalls_nothing(gpu_top, trace):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        with Exporter(gpu_top, trace, "--push", url, "-i", "20ms") as agent:
            first = eventually(lambda: agent.metrics().total("agent_push_queue_bytes"))
            eventually(lambda: agent.metrics().total("agent_push_queue_bytes") > first)
            assert outcomes(agent)["sent"] == 0
        assert "did not reach" in agent.log


@PROTOCOLS
def test_the_last_totals_are_pushed_at_the_end_and_then_every_series_ends(gpu_top, push):
    with Mock() as receiver, Exporter(
            gpu_top, "-", push, receiver.url, "-i", "1h",
            first_input=apps.dump(apps.runs(3, pid=1, comm="game"))) as agent:
        agent.feed(apps.dump(apps.runs(4, pid=1, comm="game")))
        eventually(lambda: agent.metrics().total("job_run_seconds_count") == 7)
    _, last, end = receiver.requests
    assert jobs(last) == 7 and stamp(end) > stamp(last)
    assert [point.labels for point in points(end) if point.ended] == [
        point.labels for point in points(last) if not point.ended]


@PROTOCOLS
def test_a_gauge_that_goes_is_ended_once(gpu_top, push):
    def clocks():
        return [point.ended for request in receiver.requests for point in points(request)
                if point.labels.items() >= {"__name__": "gputop_frequency_hertz",
                                            "gpu": "mali0"}.items()]

    clock = {"name": "frequency_hertz", "kind": "gauge", "labels": {"gpu": "mali0"}, "value": 1e8}
    with Mock() as receiver, Exporter(gpu_top, "-", push, receiver.url, "-i", "50ms",
                                      first_input=apps.dump([clock])) as agent:
        eventually(clocks)
        agent.feed(apps.dump([]))
        eventually(lambda: clocks()[-1])
    assert clocks().count(True) == 1


def test_the_final_totals_overtake_a_backlog(gpu_top):
    with Mock(listening=False, seconds=0.3) as receiver, Exporter(
            gpu_top, "-", "--push", receiver.url, "-i", "10ms",
            first_input=apps.dump(apps.runs(3, pid=1, comm="game"))) as agent:
        eventually(lambda: agent.metrics().total("agent_push_queue_bytes") > 100_000)
        agent.feed(apps.dump(apps.runs(4, pid=1, comm="game")))
        eventually(lambda: agent.metrics().total("job_run_seconds_count") == 7)
        receiver.listen()
    assert max(map(jobs, receiver.requests)) == 7


def test_on_android_it_pushes_as_a_user_whom_the_firewall_spares(gpu_top, trace, tmp_path):
    (tmp_path / "system").mkdir()
    (tmp_path / "system/build.prop").touch()
    with Exporter(gpu_top, trace, env={"GPU_TOP_ROOT": tmp_path}) as agent:
        status = Path(f"/proc/{agent.network_pid}/status").read_text()
    assert re.search(rf"Uid:\s+{os.getuid() or 9999}\s", status)
    assert os.getuid() or re.search(r"Groups:\s+3003\s*\n", status)


@pytest.mark.parametrize("names, host, trusted, fault", [
    ("DNS:localhost", "localhost", True, None),
    ("IP:127.0.0.1", "127.0.0.1", True, None),
    ("DNS:localhost", "localhost", False, "self-signed certificate"),
    ("DNS:other.example", "localhost", True, "hostname mismatch"),
    ("DNS:localhost", "127.0.0.1", True, "IP address mismatch")])
def test_https_verifies_the_certificate(gpu_top, trace, tmp_path, names, host, trusted, fault):
    pem = certificate(tmp_path / "server.pem", names)
    with Mock(certificate=pem) as receiver, Exporter(
            gpu_top, trace, "--push", f"https://{host}:{receiver.port}/",
            *["--push-ca", pem] * trusted) as agent:
        if fault:
            eventually(lambda: f"its certificate is refused: {fault}" in agent.log, agent)
        else:
            eventually(lambda: outcomes(agent)["sent"], agent)
    assert [jobs(request) for request in receiver.requests] == ([] if fault else [5, 5, 0])


def test_a_second_cause_of_failure_is_told_too(gpu_top, trace, tmp_path):
    pem = certificate(tmp_path / "server.pem", "IP:127.0.0.1")
    with Mock(certificate=pem, listening=False) as receiver, Exporter(
            gpu_top, trace, "--push", f"https://127.0.0.1:{receiver.port}/") as agent:
        eventually(lambda: "cannot push" in agent.log, agent)
        receiver.listen()
        eventually(lambda: "its certificate is refused" in agent.log, agent)


def test_https_never_falls_back_to_plain_text(gpu_top, trace):
    with Mock() as receiver, Exporter(gpu_top, trace, "--push",
                                      f"https://127.0.0.1:{receiver.port}/") as agent:
        eventually(lambda: "cannot push" in agent.log, agent)
    assert not receiver.requests


@pytest.mark.parametrize("url, headers, flags, message", [
    ("127.0.0.1:{}", "", "", "is no URL"),
    ("ftp://127.0.0.1:{}", "", "", "is no URL"),
    ("http://me:s3cret@127.0.0.1:{}", "", "", "holds a password"),
    ("http://127.0.0.1:{}", "A: b\ns3cret", "", "line 2: expected 'Name: value'"),
    ("http://127.0.0.1:{}", "A: s3cret\rB: c", "", "control character"),
    ("http://127.0.0.1:{}", "content-type: s3cret", "", "the protocol sets this header"),
    ("http://127.0.0.1:{}", "A: " + "s3cret" * 3000, "", "at most 16384 bytes"),
    ("http://127.0.0.1:{}", "", "--push-headers no-such", "cannot read no-such"),
    ("http://127.0.0.1:{}", "", "--push-ca LICENSE", "give an https URL"),
    ("https://127.0.0.1:{}", "", "--push-ca LICENSE", "give a PEM file")],
    ids=lambda value: value[:24])
def test_bad_settings_are_refused_and_show_no_secret(gpu_top, trace, tmp_path, url, headers, flags,
                                                     message):
    (tmp_path / "headers").write_text(headers)
    with Mock(listening=False) as receiver:
        errors = gpu_top("serve", "--from", trace, "--push", url.format(receiver.port),
                         "--push-headers", tmp_path / "headers", *flags.split(), status=2).stderr
    assert message in errors and "s3cret" not in errors and len(errors.splitlines()) == 1
