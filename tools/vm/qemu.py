# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""One QEMU process, under software emulation: /dev/kvm can exist and hang."""

import json
import os
import shlex
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

from .channel import Channel, Kind
from .initramfs import initramfs
from .kernels import ARMHF, Kernel
from .paths import VmError, cached, digest, say, tool

BOOT_TIMEOUT_SECONDS = 600
# Without address randomisation QEMU reuses its translations from one process to the next. The
# watchdogs are off because a loaded host, or a clock that leaps, looks like a stall.
COMMAND_LINE = ("quiet loglevel=5 panic=-1 oops=panic norandmaps nowatchdog no_timer_check "
                "tsc=reliable rcupdate.rcu_cpu_stall_suppress=1 cryptomgr.notests "
                "sysctl.kernel.hung_task_timeout_secs=0 systemd.show_status=0")


def machine(kernel: Kernel, icount: bool, boot: str, parallel: bool = False) -> list[str]:
    """The arguments that a saved boot depends on.

    Two CPUs take turns on one thread unless `parallel`. With a thread each, a guest has frozen
    while its kernel was turning tracepoints off, which patches code under the other CPU. 32-bit
    Arm has a thread each all the same: taking turns, its kernel hangs before it starts init.
    """
    accel = "tcg" if icount or parallel or kernel.arch is ARMHF else "tcg,thread=single"
    cpus = "-smp 1 -icount shift=0,sleep=off -rtc clock=vm" if icount else "-smp 2"
    return [*f"{kernel.arch.qemu} {cpus} -accel {accel} -m 1024 -nodefaults".split(),
            "-no-user-config", "-display", "none", "-no-reboot", "-kernel", str(kernel.image),
            "-initrd", str(initramfs(kernel)),
            "-append", f"console={kernel.arch.console} {COMMAND_LINE} {boot}".rstrip(),
            "-device", "virtio-serial-pci,max_ports=2", "-device", "virtserialport,chardev=agent",
            "-device", "virtio-9p-pci,fsdev=host,mount_tag=host",
            "-device", "virtio-9p-pci,fsdev=scratch,mount_tag=scratch",
            # A DRM card with no vblank, for the tests that load its driver.
            "-device", "virtio-gpu-pci,max_outputs=2",
            # `restrict` keeps the guest off every network; only forwarded ports come in.
            "-netdev", "user,id=net,restrict=on,ipv6=off",
            "-device", "virtio-net-pci,netdev=net,romfile="]


class Qemu:
    def __init__(self, arguments: list[str], scratch: Path, console: Path) -> None:
        self.console = console
        agent, their_agent = socket.socketpair()
        monitor, their_monitor = socket.socketpair()
        with their_agent, their_monitor, open(console, "ab") as log:
            # setpriv ends QEMU with us, even if we are killed.
            self._process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *arguments, "-serial", "stdio",
                 "-chardev", f"socket,id=agent,fd={their_agent.fileno()}",
                 "-chardev", f"socket,id=monitor,fd={their_monitor.fileno()}",
                 "-mon", "monitor,mode=control",
                 "-fsdev", "local,id=host,path=/,security_model=none,readonly=on,multidevs=remap",
                 "-fsdev", "local,id=scratch,security_model=none,path="
                 + os.fspath(scratch).replace(",", ",,")],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True,
                pass_fds=(their_agent.fileno(), their_monitor.fileno()))
        self.channel = Channel(agent)
        with monitor:
            monitor.settimeout(BOOT_TIMEOUT_SECONDS)
            self._monitor = monitor.makefile("rwb", buffering=0)
        self.control("qmp_capabilities")

    def failure(self, what: str) -> VmError:
        lines = self.console.read_text(errors="replace").splitlines()
        return VmError("\n".join([f"{what}; the guest's console ends:", *lines[-60:]]))

    def control(self, command: str, **arguments: Any) -> Any:
        """Runs a QMP command."""
        try:
            self._monitor.write(json.dumps({"execute": command, "arguments": arguments}).encode())
            for line in self._monitor:
                answer = json.loads(line)
                if "error" in answer:
                    raise self.failure(f"QEMU refused {command}: {answer['error']['desc']}")
                if "return" in answer:
                    return answer["return"]
        except OSError:
            pass
        raise self.failure("QEMU has stopped")

    def ask(self, command: str) -> str:
        return str(self.control("human-monitor-command", **{"command-line": command}))

    def await_migration(self) -> None:
        while (status := self.control("query-migrate").get("status")) != "completed":
            if status == "failed":
                raise self.failure("the boot could not be saved or restored")
            time.sleep(0.02)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._monitor.close()
        self.channel.connection.close()


def saved_boot(kernel: Kernel, icount: bool, boot: str = "") -> Path:
    """The machine's state once the agent runs, before any host file is mounted."""
    arguments = machine(kernel, icount, boot)

    def fill(folder: Path) -> None:
        say(f"Booting kernel {kernel.name} once; later guests start from the saved state")
        qemu = Qemu(arguments, folder, folder / "console.log")
        try:
            deadline = time.monotonic() + BOOT_TIMEOUT_SECONDS
            while (Kind.READY, 0, b"") not in qemu.channel.receive(1):
                if time.monotonic() > deadline:
                    raise qemu.failure("the guest did not boot in time")
            qemu.control("stop")
            qemu.control("migrate-set-parameters", **{"max-bandwidth": 1 << 40})
            qemu.control("migrate", uri=f"exec:cat >{shlex.quote(str(folder / 'state'))}")
            qemu.await_migration()
        except EOFError:
            raise qemu.failure("the guest did not boot") from None
        finally:
            qemu.stop()

    key = digest(*arguments, tool(arguments[0], "--version"))
    return cached(f"boot/{kernel.name}-{'icount' if icount else 'smp'}-{key}", fill) / "state"


def start(kernel: Kernel, icount: bool, boot: str, scratch: Path, console: Path,
          parallel: bool, plugin: str) -> Qemu:
    """A booted machine, paused."""
    state = shlex.quote(str(saved_boot(kernel, icount, boot)))
    qemu = Qemu([*machine(kernel, icount, boot, parallel), "-S", "-incoming", f"exec:cat {state}",
                 *(["-plugin", plugin] if plugin else [])], scratch, console)
    qemu.await_migration()
    return qemu
