# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Runs a shell command as root in a fresh guest, and exits with its status (125: no guest).

examples:
  tools/vm/run 'uname -a'
  tools/vm/run -k 6.12 --icount -m vkms 'gpu-top doctor'
  tools/vm/run --no-btf -f script.sh
  tools/vm/run                              # a shell
"""

import argparse
import shlex
import shutil
import sys
from pathlib import Path

from . import terminal
from .guest import ADDRESS, Guest
from .kernels import KERNELS
from .paths import VmError, say

NO_GUEST = 125


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/vm/run", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("-k", "--kernel", choices=KERNELS, default="6.1")
    add("--icount", action="store_true", help="one CPU, whose clock counts instructions")
    add("--no-btf", action="store_true", help="hide /sys/kernel/btf")
    add("--systemd", action="store_true", help="boot systemd as PID 1")
    add("-m", "--module", action="append", default=[], metavar="'NAME [PARAMETERS]'",
        help="build and load a module first")
    add("-p", "--forward", action="append", default=[], type=int, metavar="PORT",
        help="reach the guest's PORT from the host's loopback")
    add("-o", "--output", type=Path, metavar="FOLDER", help="copy $SCRATCH here at the end")
    add("-t", "--tty", action="store_true", help="give the command this terminal")
    add("-f", "--file", type=argparse.FileType(), help="a shell script to run; - for stdin")
    add("command", nargs=argparse.REMAINDER, help="one shell command, or a program and arguments")
    return parser.parse_args()


def main() -> int:
    options = parse()
    words = options.command[options.command[:1] == ["--"]:]
    command = words[0] if len(words) == 1 else shlex.join(words)
    if options.file:
        command = options.file.read()
    use_terminal = (options.tty or not command) and sys.stdout.isatty()
    if not command and not use_terminal:
        say("tools/vm/run: give a command, or use a terminal to get a shell")
        return NO_GUEST
    try:
        with Guest(options.kernel, options.icount, not options.no_btf, options.systemd) as guest:
            for module in options.module:
                guest.load(*module.split(maxsplit=1))
            for port in options.forward:
                say(f"127.0.0.1:{guest.forward(port)} leads to the guest's {ADDRESS}:{port}")
            shell = "exec bash --norc" if guest.native else "exec sh"
            status = terminal.attach(guest, command or shell, use_terminal)
            if options.output:
                shutil.copytree(guest.scratch, options.output, dirs_exist_ok=True,
                                ignore=shutil.ignore_patterns("*.ko"))
            return status
    except VmError as error:
        say(f"tools/vm/run: {error}")
        return NO_GUEST
    except KeyboardInterrupt:
        return 130
