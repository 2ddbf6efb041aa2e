# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""A running guest: commands, modules, BTF and ports."""

import re
import shlex
import shutil
import signal
import struct
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from . import kernels, modules, qemu, resident
from .channel import Kind
from .paths import BUILD, CACHE, HERE, ROOT, VmError, tool

TIMEOUT_SECONDS = 300.0  # by the host's clock, which may be busy with other things
ADDRESS = "10.0.2.15"
# Runs in the initramfs, on the guest's own layer over the host's files.
WITHOUT_HOST_SERVICES = """set -e; cd /root
rm -rf etc/systemd/system lib/systemd/system-generators lib/systemd/system/multi-user.target.wants
rm -f lib/systemd/system/sysinit.target.wants/*tmpfiles* lib/systemd/system/*.wants/*udev*
mkdir -p etc/systemd/system
touch etc/.updated var/.updated
echo 0123456789abcdef0123456789abcdef >etc/machine-id"""


def window(rows: int, columns: int) -> bytes:
    return struct.pack("<HHHH", rows, columns, 0, 0)


@dataclass(repr=False)
class Job:
    """A shell command in a guest, running or done. Killed by signal N, its status is 128 + N."""

    guest: "Guest"
    number: int
    command: str
    pid: int = 0
    returncode: int | None = None
    output: bytearray = field(default_factory=bytearray)
    errors: bytearray = field(default_factory=bytearray)

    @property
    def stdout(self) -> str:
        return self.output.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.errors.decode(errors="replace")

    def __repr__(self) -> str:
        return (f"`{self.command[:1000]}`: status {self.returncode}\n"
                f"stdout: {self.stdout[-4000:]}\nstderr: {self.stderr[-8000:]}")

    def wait(self, timeout: float = TIMEOUT_SECONDS, check: bool = True) -> "Job":
        self.guest.run_until(lambda: self.returncode is not None, timeout, self)
        if check and self.returncode:
            raise VmError(f"failed in the guest: {self!r}")
        return self

    def wait_for(self, text: str, timeout: float = TIMEOUT_SECONDS) -> "Job":
        """Waits until `text` is in stdout or stderr."""
        def seen() -> bool:
            return text.encode() in self.output or text.encode() in self.errors

        self.guest.run_until(lambda: seen() or self.returncode is not None, timeout, self)
        if not seen():
            raise VmError(f"ended without printing {text!r}: {self!r}")
        return self

    def signal(self, number: int = signal.SIGINT) -> "Job":
        """Signals the whole process group. Start the command with `exec` to get its own status."""
        self.guest.send(Kind.SIGNAL, self.number, struct.pack("<i", number))
        return self

    def type(self, keys: bytes) -> None:
        self.guest.send(Kind.INPUT, self.number, keys)

    def resize(self, rows: int, columns: int) -> None:
        self.guest.send(Kind.RESIZE, self.number, window(rows, columns))


class Guest:
    """Sees the host's files at their usual paths, but only `scratch` carries writes either way.

    With `icount` there is one CPU, a nanosecond is one instruction, and the guest runs only while
    a call waits for it. Otherwise there are two CPUs, in real time, which take turns unless
    `parallel`. `boot` adds to the kernel's command line, and `plugin` is QEMU's option.
    """

    def __init__(self, kernel: str = "6.1", icount: bool = False, btf: bool = True,
                 systemd: bool = False, boot: str = "", parallel: bool = False,
                 plugin: str = "") -> None:
        self.kernel = kernels.find(kernel)
        self.icount = icount
        self.systemd = systemd
        self.btf = True
        self.native = self.kernel.arch == kernels.HOST
        # Another architecture's programs come from `make static`.
        self.build = BUILD if self.native else BUILD / f"static-{self.kernel.arch.name}"
        self.env = {"PATH": f"{self.build}:/usr/sbin:/usr/bin:/sbin:/bin"}
        self._jobs: dict[int, Job] = {}
        self._last_job = 0
        self._folder = Path("/")
        self._runners = 0
        qemu.saved_boot(self.kernel, icount, boot)
        (BUILD / "vm").mkdir(parents=True, exist_ok=True)
        self._home = Path(tempfile.mkdtemp(dir=BUILD / "vm")).resolve()
        self.scratch = self._home / "scratch"
        self.scratch.mkdir()
        self.scratch.chmod(0o777)
        self.env["SCRATCH"] = str(self.scratch)
        self.qemu = qemu.start(self.kernel, icount, boot, self.scratch,
                               self._home / "console.log", parallel, plugin)
        try:
            self._runners = 0 if icount else 1
            if not icount:
                self.qemu.control("cont")
            self._enter()
            if not btf:
                self.hide_btf()
        except BaseException:
            self.close()
            raise

    def _enter(self) -> None:
        places = [ROOT, CACHE, BUILD / "cache", ROOT.parent / "shared"]
        pairs = [str(path) for place in places if place.exists()
                 for path in (place.resolve(), place.resolve(), place.resolve(), place)]
        arguments = ["native" if self.native else "foreign", str(self.scratch),
                     str(self.kernel.tree / "lib/modules" / self.kernel.release),
                     str(int(time.time())), *pairs]
        self.run(f"set -- {shlex.join(arguments)}\n{(HERE / 'mount.sh').read_text()}")
        if self.systemd:
            self.run(WITHOUT_HOST_SERVICES)
        self.send(Kind.ENTER, 0, b"/lib/systemd/systemd" if self.systemd else b"")
        self._folder = ROOT
        if not self.kernel.btf.exists():
            if btf := self.run("cat /sys/kernel/btf/vmlinux", check=False).output:
                partial = self.kernel.btf.with_suffix(f".{self._home.name}")
                partial.write_bytes(btf)
                partial.rename(self.kernel.btf)
        self.keep(*(str(self.build / name) for name in resident.BUILT), *resident.SYSTEM, "/bin/sh")
        if self.systemd:
            self.run("until [ -S /run/systemd/private ]; do sleep 0.2; done\n"
                     "systemctl is-system-running --wait || true")
        else:
            self.clean()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.qemu.stop()
        shutil.rmtree(self._home, ignore_errors=True)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keeps an icount guest going. It is paused otherwise, for it spins when idle."""
        if not self._runners:
            self.qemu.control("cont")
        self._runners += 1
        try:
            yield
        finally:
            self._runners -= 1
        if not self._runners:
            self.qemu.control("stop")

    def send(self, kind: Kind, job: int, payload: bytes) -> None:
        try:
            self.qemu.channel.send(kind, job, payload)
        except OSError:
            raise self.qemu.failure("the guest has stopped") from None

    def poll(self, timeout: float) -> None:
        """Takes in what the jobs have printed, and their statuses."""
        try:
            messages = self.qemu.channel.receive(timeout)
        except EOFError:
            raise self.qemu.failure("the guest has stopped") from None
        for kind, number, payload in messages:
            job = self._jobs.get(number)
            if job and kind == Kind.STDOUT:
                job.output += payload
            elif job and kind == Kind.STDERR:
                job.errors += payload
            elif job and kind == Kind.STARTED:
                job.pid = int.from_bytes(payload, "little")
            elif job and kind == Kind.EXITED:
                job.returncode = int.from_bytes(payload, "little")

    def run_until(self, done: Callable[[], bool], timeout: float, job: Job) -> None:
        deadline = time.monotonic() + timeout
        with self.running():
            while not done() and time.monotonic() < deadline:
                self.poll(min(deadline - time.monotonic(), 60))
        if not done():
            raise self.qemu.failure(f"still waiting after {timeout:g} s for {job!r}")

    def _submit(self, command: str, terminal: tuple[int, int] | None = None) -> Job:
        self._last_job += 1
        job = self._jobs[self._last_job] = Job(self, self._last_job, command)
        variables = shlex.join(f"{name}={value}" for name, value in self.env.items())
        script = f"export {variables}; cd {shlex.quote(str(self._folder))}; {command}".encode()
        if terminal:
            self.send(Kind.RUN_TTY, job.number, window(*terminal) + script)
        else:
            self.send(Kind.RUN, job.number, script)
        return job

    def start(self, command: str, terminal: tuple[int, int] | None = None) -> Job:
        """Starts a shell command in the project's root, on a terminal if given (rows, columns)."""
        job = self._submit(command, terminal)
        self.run_until(lambda: job.pid > 0, TIMEOUT_SECONDS, job)
        return job

    def run(self, command: str, timeout: float = TIMEOUT_SECONDS, check: bool = True) -> Job:
        return self._submit(command).wait(timeout, check)

    @property
    def jobs(self) -> list[Job]:
        """All since the last clean()."""
        return list(self._jobs.values())

    def program(self, name: str) -> str:
        """The path of one of the Makefile's GUEST_PROGRAMS, built for this guest."""
        path = self.build / name
        if not path.exists():
            target = "programs" if self.native else f"static-programs ARCH={self.kernel.arch.name}"
            raise VmError(f"{path} is missing; run `make {target}`")
        return str(path)

    def keep(self, *programs: str) -> None:
        """Lets these programs start without a wait for the host, if that would make the clock leap.

        Each is a name on the PATH, or a whole path. Any that is missing is left out.
        """
        if not self.icount or not self.native:
            return
        # The search also makes the guest remember which folders lack them.
        found = self.run(f"which {shlex.join(programs)}", check=False)
        # A change to a file moves it into the layer in memory.
        self.run(f"touch -ach {shlex.join(resident.files_to_start(*found.stdout.splitlines()))}")

    def module(self, name: str) -> Path:
        """Builds one of our modules, and gives its path in the guest."""
        built = modules.find(self.kernel, name)
        if not built:
            raise VmError(f"no Kbuild under tools/ makes {name}.ko")
        return Path(shutil.copy(built, self.scratch))

    def load(self, name: str, parameters: str = "") -> None:
        """Loads one of our modules, vkms or one of Debian's, after those that it depends on."""
        built = modules.find(self.kernel, name)
        if not built:
            self.run(f"modprobe {name} {parameters}")
            return
        depends, soft = (tool("modinfo", "-F", field, built) for field in ("depends", "softdep"))
        for needed in f"{depends} {soft}".replace(",", " ").replace("pre:", "").split():
            if self.run(f"test -d /sys/module/{needed.replace('-', '_')}", check=False).returncode:
                self.load(needed)
        self.run(f"insmod {shlex.quote(shutil.copy(built, self.scratch))} {parameters}")

    def unload(self, name: str) -> None:
        """Waits for users to let go: a BPF link does so a moment after its process ends."""
        self.run(f"for try in $(seq 30); do rmmod {name} && exit; sleep 0.1; done; exit 1")

    def hide_btf(self, hidden: bool = True) -> None:
        self.btf = not hidden
        if hidden:
            self.run("[ ! -e /sys/kernel/btf/vmlinux ] || mount -t tmpfs none /sys/kernel/btf")
        else:
            self.run("! grep -q ' /sys/kernel/btf ' /proc/mounts || umount /sys/kernel/btf")

    def forward(self, port: int) -> int:
        """A port on the host's loopback that leads to the guest's `port`, at ADDRESS."""
        self.run(f"modprobe virtio_net && cd /sys/bus/virtio/drivers/virtio_net/virtio*/net && "
                 f"/run/busybox ifconfig * {ADDRESS} netmask 255.255.255.0 up")
        rule = rf"HOST_FORWARD\]\s+\d+\s+127\.0\.0\.1\s+(\d+)\s+\S+\s+{port}\s"
        if not re.search(rule, self.qemu.ask("info usernet")):
            self.qemu.ask(f"hostfwd_add net tcp:127.0.0.1:0-{ADDRESS}:{port}")
        found = re.search(rule, self.qemu.ask("info usernet"))
        if not found:
            raise self.qemu.failure(f"QEMU did not forward port {port}")
        return int(found[1])

    def clean(self) -> None:
        """Ends all processes, unloads modules, resets tracing, empties /tmp and `scratch`."""
        self.run((HERE / "clean.sh").read_text())
        self.btf = True
        self._jobs.clear()
        for path in self.scratch.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
