# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What the other guest tests take for granted about their guest."""

import signal
import socket
import time

import pytest

from support import ROOT
from vm import VmError


@pytest.mark.guest(kernels=["6.1", "6.12"], btf="both")
def test_the_guest_is_the_one_asked_for(guest):
    assert guest.run("uname -r").stdout.strip() == guest.kernel.release
    assert guest.run("nproc").stdout == "2\n"
    assert (guest.run("test -e /sys/kernel/btf/vmlinux", check=False).returncode == 0) == guest.btf


def test_output_status_and_signals_come_back(guest):
    done = guest.run("head -c 300000 /dev/zero; echo bad >&2; exit 7", check=False)
    assert (done.output, done.stderr, done.returncode) == (bytes(300000), "bad\n", 7)
    with pytest.raises(VmError, match="status 1"):
        guest.run("false")
    job = guest.start("echo up; exec sleep 999").wait_for("up")
    assert job.signal(signal.SIGINT).wait(check=False).returncode == 128 + signal.SIGINT


def test_only_scratch_reaches_the_host(guest):
    (guest.scratch / "in").write_text("hello")
    guest.run("cp $SCRATCH/in $SCRATCH/out && touch written-by-guest")
    assert (guest.scratch / "out").read_text() == "hello"
    assert not (ROOT / "written-by-guest").exists()


def test_a_terminal_has_a_size_and_keys(guest):
    job = guest.start("stty size; read -r key; stty size; echo got $key", terminal=(30, 100))
    job.wait_for("30 100")
    job.resize(40, 120)
    job.type(b"q\n")
    assert "40 120\r\ngot q" in job.wait().stdout


def test_cleaning_undoes_what_a_test_left(guest):
    guest.load("vkms")
    guest.load("virtio-gpu")
    guest.hide_btf()
    job = guest.start("exec sleep 999 </dev/dri/card0")
    guest.run("mkdir /sys/kernel/tracing/instances/left /tmp/left $SCRATCH/left")
    guest.clean()
    guest.run("test -e /sys/kernel/btf/vmlinux")
    for gone in (f"/proc/{job.pid}", "/sys/module/drm", "/sys/kernel/tracing/instances/left",
                 "/tmp/left", "$SCRATCH/left"):
        guest.run(f"test ! -e {gone}")


@pytest.mark.guest(btf=True, exclude=["5.10"])
def test_our_modules_have_btf(guest):
    guest.load("vkms")
    guest.run("grep -q vkms_device /sys/kernel/btf/vkms")


@pytest.mark.guest(icount=True)
def test_a_counting_guest_is_paused_between_calls(guest):
    guest.run("sleep 30")
    assert not guest.qemu.control("query-status")["running"]


@pytest.mark.guest(icount=True, only=True)
@pytest.mark.parametrize("flags", ["--feed bpf --counters", "--feed tracefs"])
def test_a_counting_guest_does_not_wait_for_the_host_while_it_watches_a_load(guest, flags):
    guest.load("gpusim")
    trace = guest.run(f"""cd /sys/kernel/tracing; echo 1 >events/9p/9p_client_req/enable
        unshare --time --fork gpu-top hist --json {flags} -- \\
            sh -c 'sleep 0.1; kmsflip frames=x; gpusim load count=3' >/tmp/out 2>&1 &&
        echo 0 >events/9p/9p_client_req/enable && cat trace""").stdout
    assert "9p_client_req" not in trace, trace


@pytest.mark.guest(only=True)
def test_a_port_is_forwarded_from_loopback(guest):
    port = guest.forward(8000)
    guest.start("exec /run/busybox nc -ll -p 8000 -e echo hello")
    answer, deadline = b"", time.monotonic() + 120
    while not answer and time.monotonic() < deadline:
        time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
            answer = connection.recv(100)
    assert answer == b"hello\n"


@pytest.mark.slow
@pytest.mark.guest(systemd=True)
def test_systemd_runs_services(guest):
    assert guest.run("cat /proc/1/comm").stdout == "systemd\n"
    assert guest.run("systemd-run -q --wait --pipe -p DynamicUser=yes id -u").stdout != "0\n"
