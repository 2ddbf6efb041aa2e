# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Remote write, against a receiver that does as it is told. test_fleet.py has the real ones."""

import re
import socket
import struct

import pytest
import snappy

from monitoring.exporter import Exporter
from monitoring.service import eventually
from support import apps
from support.mocks import Mock, certificate


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def fields(data):
    """Of a protobuf message, as (number, value)."""
    at = 0
    while at < len(data):
        key, at = varint(data, at)
        value, at = (8, at) if key & 7 == 1 else varint(data, at)
        if key & 7:
            value, at = data[at:at + value], at + value
        yield key >> 3, value


def samples(request):
    """Of a write request, as (labels in their order, value, milliseconds)."""
    for _, series in fields(snappy.uncompress(request.body)):
        parts = [(number, dict(fields(part))) for number, part in fields(series)]
        labels = {part[1].decode(): part[2].decode() for number, part in parts if number == 1}
        ((_, sample),) = [part for part in parts if part[0] == 2]
        yield labels, struct.unpack("<d", sample[1])[0], sample[2]


def stamp(request):
    return next(samples(request))[2]


def jobs(request):
    return sum(value for labels, value, _ in samples(request)
               if labels["__name__"] == "gputop_job_run_seconds_count")


def pushes(exporter):
    return exporter.metrics().by("agent_pushes_total", "outcome")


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
    for labels, _, _ in samples(request):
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
            return next(samples(eventually(lambda: receiver.requests)[0]))[0]["instance"]

    assert instance("a" * 32) == instance("a" * 32) != instance("b" * 32)
    assert "aaaa" not in instance("a" * 32)
    assert instance("a" * 32, "--label", "instance=kiosk-7") == "kiosk-7"


def test_only_what_may_pass_is_retried_and_order_is_kept(gpu_top, trace):
    script = [(503, {}, b"busy"), (429, {"Retry-After": "2"}, b""), (204, {}, b""),
              (400, {}, b"out of order\x1b[2J\nmore"), (401, {}, b""),
              (302, {"Location": "/"}, b"")]
    with Mock(script) as receiver, Exporter(gpu_top, trace, "--push", receiver.url,
                                            "-i", "100ms") as agent:
        eventually(lambda: len(receiver.requests) > 10)
        counts = pushes(agent)
    stamps = [stamp(request) for request in receiver.requests]
    assert receiver.requests[0].body == receiver.requests[1].body == receiver.requests[2].body
    assert stamps[2:] == sorted(set(stamps[2:]))
    times = [request.time for request in receiver.requests]
    assert times[1] - times[0] > 0.24 and times[2] - times[1] > 1.9
    assert (counts["retried"], counts["rejected"], counts["dropped"]) == (2, 3, 0)
    for said in r"400 'out of order\x1b[2J'", "credentials", "redirects", "again\n":
        assert said in agent.log


def test_the_queue_is_bounded_and_drains_when_the_receiver_comes(gpu_top, tmp_path):
    crowd = apps.crowd(tmp_path / "a.json", 300)
    with Mock(listening=False) as receiver, Exporter(gpu_top, crowd, "--max-apps", 400, "--push",
                                                     receiver.url, "-i", "50ms") as agent:
        eventually(lambda: pushes(agent)["dropped"] > 3)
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
            assert pushes(agent)["sent"] == 0
        assert "did not reach" in agent.log


def test_the_last_totals_are_pushed_at_the_end(gpu_top):
    with Mock() as receiver:
        with Exporter(gpu_top, "-", "--push", receiver.url, "-i", "1h",
                      first_input=apps.dump(apps.runs(3, pid=1, comm="game"))) as agent:
            agent.feed(apps.dump(apps.runs(4, pid=1, comm="game")))
            eventually(lambda: agent.metrics().total("job_run_seconds_count") == 7)
        assert (len(receiver.requests), jobs(receiver.requests[-1])) == (2, 7)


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
            eventually(lambda: pushes(agent)["sent"], agent)
    assert [jobs(request) for request in receiver.requests] == ([] if fault else [5, 5])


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
