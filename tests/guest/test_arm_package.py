# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""`make deb ARCH=...`, installed by that architecture's dpkg, and pushing over https."""

import time

import pytest

from support import ROOT, apps
from support.make import make
from support.mocks import certificate
from support.pushes import written
from vm.apt import Archive
from vm.paths import cached

pytestmark = pytest.mark.slow

# OpenSSL's server answers one client, and keeps what it was sent.
PUSH = r"""cd /tmp; rm -f got said
    (printf 'HTTP/1.1 204 OK\r\n\r\n'; sleep 1000) |
        openssl s_server -quiet -naccept 1 -accept 127.0.0.1:{port} -cert {served}.pem \
        -key {served}.key >got 2>/dev/null &
    {trust} /usr/bin/gpu-top serve --from trace.txt --push https://127.0.0.1:{port}/ \
        --listen 127.0.0.1:24610 2>said & agent=$!
    until grep -q 'certificate is refused' said || wget -q -O - http://127.0.0.1:24610/metrics |
        grep -q 'outcome="sent". 1'; do kill -0 $agent || break; sleep 1; done
    kill $agent; wait $agent; cat said >&2; cat got"""


def lend_dpkg_and_openssl(guest):
    """The guest has only busybox."""
    arch = guest.kernel.arch

    def fill(folder):
        archive = Archive(arch.debian)
        archive.unpack(archive.closure(["dpkg", "openssl"]), folder)

    tree = cached(f"dpkg-and-openssl-{arch.name}", fill)
    guest.run(f"""set -e; mkdir -p /usr/bin /usr/lib /sbin /var/lib/dpkg
        ln -s {tree}/lib/ld-linux* {tree}/lib/{arch.triplet} /lib
        ln -s {tree}/usr/lib/{arch.triplet} /usr/lib
        ln -s {tree}/usr/bin/dpkg* {tree}/usr/bin/openssl {tree}/bin/tar /usr/bin
        ln -sf {tree}/sbin/start-stop-daemon /sbin; : >/sbin/ldconfig; chmod +x /sbin/ldconfig""")


@pytest.mark.guest(kernels=["6.1-arm64"], only=True)
def test_the_package_installs_and_pushes_over_https(guest):
    check_package(guest)


# This guest does not boot with two CPUs.
@pytest.mark.guest(kernels=["6.1-armhf"], icount=True, only=True)
def test_the_32_bit_package_does_too(guest):
    check_package(guest)


def check_package(guest):
    arch, scratch = guest.kernel.arch, guest.scratch
    make(ROOT, "deb", f"ARCH={arch.name}", f"DEB_FOLDER={scratch}")
    apps.trace(scratch / "trace.txt", {"game": [0.002] * 5})
    certificate(scratch / "right.pem", "IP:127.0.0.1")
    certificate(scratch / "elsewhere.pem", "DNS:other.example")
    certificate(scratch / "stranger.pem", "IP:127.0.0.1")
    lend_dpkg_and_openssl(guest)
    guest.run(f"""date -s @{int(time.time()) + 60}; cd $SCRATCH; cp *.pem *.key trace.txt /tmp
              /usr/bin/dpkg -i gpu-top_*_{arch.debian}.deb""")
    assert "install ok installed" in guest.run("/usr/bin/dpkg -s gpu-top").stdout

    # As on a system that is not Debian, whose authorities are in one file.
    system = "mkdir -p /etc/ssl; cp right.pem /etc/ssl/cert.pem;"
    done = guest.run(PUSH.format(port=9001, served="right", trust=system))
    assert [point.value for point in written(bytes(done.output).split(b"\r\n\r\n", 1)[1])
            if point.labels["__name__"] == "gputop_job_run_seconds_count"] == [5]
    for port, served, trusted, fault in [(9002, "stranger", "right", "self-signed certificate"),
                                         (9003, "elsewhere", "elsewhere", "IP address mismatch")]:
        done = guest.run(PUSH.format(port=port, served=served,
                                     trust=f"SSL_CERT_FILE={trusted}.pem"))
        assert f"its certificate is refused: {fault}" in done.stderr and not done.output
    guest.run("/usr/bin/dpkg --purge gpu-top && test ! -e /usr/bin/gpu-top")
