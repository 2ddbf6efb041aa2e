# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The fixtures and options of all tests. See docs/testing.md."""

import os
from pathlib import Path

import pytest

from support import ROOT, SHARED, GpuTop, guests, matrix, schema
from support.places import NO_SHARED

FAILED = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--matrix", default="", metavar="KERNEL,...",
                     help="run what tests/guest/matrix.txt lists on these, with and without BTF")
    parser.addoption("--no-skips", action="store_true",
                     help="fail a test that skips for any reason but a missing ../shared")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(matrix.Table())


def pytest_generate_tests(metafunc):
    if "guest" in metafunc.fixturenames:
        wanted = {}
        for marker in reversed(list(metafunc.definition.iter_markers("guest"))):
            wanted.update(marker.kwargs)
        kernels = metafunc.config.getoption("matrix").replace(",", " ").split()
        wider = kernels if matrix.is_widened(metafunc.definition.nodeid) else []
        metafunc.parametrize("guest", guests.choices(wider, **wanted), indirect=True)


def pytest_collection_modifyitems(config, items):
    def spec(item):
        return item.callspec.params.get("guest") if hasattr(item, "callspec") else None

    # The matrix can leave a test with no kernel, which pytest would report as a skip.
    items[:] = [item for item in items if spec(item) is None or isinstance(spec(item), guests.Spec)]
    # Guests first: the short host tests then even out the workers.
    items.sort(key=lambda item: (0, *spec(item).machine) if spec(item) else (1,))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    refuse_skip(item.config, report)
    if report.failed:
        item.stash[FAILED] = True
        guest = getattr(item, "funcargs", {}).get("guest")
        if guest and guest.qemu.console.exists():
            report.sections.append(
                ("guest console", guest.qemu.console.read_text(errors="replace")[-4000:]))


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    refuse_skip(collector.config, (yield).get_result())


def refuse_skip(config, report):
    if report.skipped and config.getoption("no_skips") and NO_SHARED not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"only the `shared` fixture may skip a test: {report.longrepr}"


@pytest.fixture(scope="session")
def gpu_top():
    path = Path(os.environ.get("GPU_TOP_BINARY") or ROOT / "build/gpu-top").resolve()
    assert path.exists(), f"{path} is missing; run `make`"
    return GpuTop(path)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "traces").is_dir():
        pytest.skip(NO_SHARED)
    return SHARED


@pytest.fixture(scope="session")
def guest_pool():
    pool = guests.Pool()
    yield pool
    pool.close()


@pytest.fixture
def guest(request, guest_pool):
    # Skip before a guest is started for nothing.
    if "shared" in request.fixturenames:
        request.getfixturevalue("shared")
    guest = guest_pool.take(request.param)
    if binary := os.environ.get("GPU_TOP_BINARY"):
        guest.env["PATH"] = f"{Path(binary).resolve().parent}:{guest.env['PATH']}"
        guest.keep("gpu-top", "gpusim", "kmsflip", "sh", "sleep")
    yield guest
    failed = request.node.stash.get(FAILED, False)
    try:
        if not failed:
            schema.check_guest(guest)
    finally:
        guest_pool.give_back(failed)
