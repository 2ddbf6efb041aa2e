# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Clients that are slow, idle, oversized or malformed, against an exporter of the test's own."""

import contextlib
import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from monitoring.exporter import Exporter
from monitoring.service import eventually
from support import apps

APPS = 60
SCRAPE = b"GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n"


@pytest.fixture
def exporter(gpu_top, tmp_path):
    """Its text is 400 kB, more than the kernel holds for a client."""
    with Exporter(gpu_top, apps.crowd(tmp_path / "a.json", APPS, name_length=120),
                  "--max-apps", 100, "--label", "pad=" + "x" * 100) as running:
        yield running


@pytest.fixture
def connect(exporter):
    with contextlib.ExitStack() as stack:
        def opened(first=b""):
            client = stack.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.settimeout(120)
            client.connect(("127.0.0.1", exporter.port))
            with contextlib.suppress(ConnectionError):
                client.sendall(first)
            return client

        yield opened


def outcomes(exporter):
    """Of a scrape, which must be whole."""
    metrics = exporter.metrics()
    assert metrics.total("job_run_seconds_count") == APPS
    return metrics.by("agent_requests_total", "outcome")


def rest(client):
    """All that comes until the server closes."""
    received = b""
    with contextlib.suppress(ConnectionError):
        while more := client.recv(1 << 16):
            received += more
    return received


def test_oversized_and_malformed_requests_are_refused(exporter, connect):
    requests = [b"GET /" + b"a" * 9000 + b" HTTP/1.1\r\n\r\n",
                b"GET /metrics HTTP/1.1\r\n" + b"A: b\r\n" * 3000 + b"\r\n",
                b"GET /metrics HTTP/1.1\r\nA: " + b"b" * 100_000,
                b"POST /metrics HTTP/1.1\r\nContent-Length: 1000000000\r\n\r\n",
                b"POST /metrics HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffffff\r\n",
                b"GET /metrics HTTP/1.1\r\nno colon\r\n\r\n",
                b"\x16\x03\x01\x02\x00\xff\r\n\r\n"]
    for request in requests:
        assert rest(connect(request))[8:10] in (b" 4", b""), request[:60]
    assert outcomes(exporter) == {"served": 0, "refused": len(requests), "cut-off": 0}


def test_idle_and_slow_clients_are_cut_off_and_delay_no_scrape(exporter, connect):
    idle, slow, kept = connect(), connect(b"GET /metrics HTTP/1.1\r\n"), connect(SCRAPE)
    assert outcomes(exporter)["cut-off"] == 0
    # A byte every 100 ms meets no timeout between two reads.
    for _ in range(1000):
        if select.select([slow], [], [], 0.1)[0]:
            break
        with contextlib.suppress(ConnectionError):
            slow.send(b"a")
    else:
        pytest.fail("the slow client was never cut off")
    assert rest(idle) == rest(slow) == b""
    assert outcomes(exporter)["cut-off"] == 2
    assert kept.recv(12) == b"HTTP/1.1 200"


def test_a_crowd_of_idle_clients_makes_way_for_a_scrape(exporter, connect):
    crowd = [connect() for _ in range(400)]
    assert outcomes(exporter)["cut-off"] >= len(crowd) + 1 - 256
    assert rest(crowd[0]) == b""


def test_clients_that_do_not_read_hold_little_and_delay_no_scrape(exporter, connect):
    size = len(exporter.get("/metrics").body)
    for _ in range(60):
        assert connect(SCRAPE).recv(12) == b"HTTP/1.1 200"
    in_kernel = 300_000
    assert size > 1.5 * in_kernel
    assert outcomes(exporter)["cut-off"] >= 60 - 1 - (4 << 20) // (size - in_kernel)


def test_what_follows_a_request_is_not_hoarded(exporter, connect):
    client = connect(SCRAPE)
    client.settimeout(0.5)
    with pytest.raises(TimeoutError):
        for _ in range(100):
            client.sendall(b"a" * (1 << 20))
    assert outcomes(exporter)["served"] == 1


def test_clients_may_leave_before_their_answer(exporter, connect):
    for _ in range(100):
        connect(SCRAPE).close()
    assert eventually(lambda: outcomes(exporter))["refused"] == 0


def test_a_connection_serves_many_requests_and_head_has_no_body(connect):
    health = b" /healthz HTTP/1.1\r\nHost: a\r\n"
    answers = rest(connect(b"HEAD" + health + b"\r\nGET" + health + b"\r\nGET" + health
                           + b"Connection: close\r\n\r\n"))
    assert (answers.count(b"HTTP/1.1 200"), answers.count(b"\r\n\r\nok\n")) == (3, 2)


def test_scrapes_at_the_same_time_are_all_whole(exporter):
    with ThreadPoolExecutor(6) as pool:
        assert len(list(pool.map(lambda _: outcomes(exporter), range(12)))) == 12
    assert outcomes(exporter) == {"served": 12, "refused": 0, "cut-off": 0}


@pytest.mark.slow
def test_an_answer_that_is_never_read_is_cut_off(exporter, connect):
    connect(SCRAPE)
    eventually(lambda: outcomes(exporter)["cut-off"] == 1)
