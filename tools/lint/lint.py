# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Runs each linter on the files that it knows, among those given or the whole project."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lint import layers

PYTHON = [sys.executable, "-B", "-m"]
CONFIG = "tools/lint/python.cfg"


def project_files(paths: list[str]) -> list[Path]:
    tops = [Path(os.path.relpath(path)) for path in paths] or [
        path for path in Path().iterdir()
        if path.name == ".ci" or not (path.name.startswith(".") or path.name == "build")]
    if missing := [str(top) for top in tops if not top.exists()]:
        sys.exit(f"lint: no such file: {' '.join(missing)}")
    return sorted(path for top in tops for path in (top, *top.rglob("*"))
                  if path.is_file() and "seeds" not in path.parts)


def language(path: Path) -> str:
    if path.suffix in (".c", ".h", ".py", ".sh"):
        return path.suffix[1:]
    with open(path, "rb") as file:
        shebang = re.match(rb"#!.*\b(?:(py)thon3|(?:ba|da)?(sh))\b", file.readline())
    return (shebang[1] or shebang[2]).decode() if shebang else ""


def compiled_sources() -> set[str]:
    """Writes build/compile_commands.json from what make would run, and lists its sources.

    Kernel modules are not among them: Kbuild compiles those, with warnings as errors.
    """
    plan = subprocess.run(["make", "-nB", "all", "programs", "unit-tests", "fuzzers", "CC=clang"],
                          env={"PATH": os.environ["PATH"]}, check=True, stdout=subprocess.PIPE,
                          text=True).stdout.replace("\\\n", " ")
    commands = {line[1]: line[0] for line in re.finditer(r"(?m)^clang .* -c .* (\S+\.c)$", plan)}
    Path("build/compile_commands.json").write_text(json.dumps(
        [{"directory": os.getcwd(), "file": file, "command": command}
         for file, command in commands.items()], indent=1))
    return set(commands)


def run(command: list[str]) -> bool:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode:
        print(re.sub(r"(?m)^\d+ warnings? generated.\n", "", done.stdout), end="", flush=True)
    return not done.returncode


def main() -> int:
    languages = {str(path): language(path) for path in project_files(sys.argv[1:])}

    def written_in(*wanted: str) -> list[str]:
        return [path for path, found in languages.items() if found in wanted]

    typed = [path for path in written_in("py") if path.startswith("tools/")]
    tidied = sorted(compiled_sources() & set(written_in("c"))) if written_in("c") else []
    batches = [
        (["clang-format", "--dry-run", "--Werror"], written_in("c", "h")),
        (["shellcheck", "-x"], written_in("sh")),
        ([*PYTHON, "flake8", "--config", CONFIG], written_in("py")),
        ([*PYTHON, "mypy", "--config-file", CONFIG], typed),
        *((["clang-tidy", "--quiet", "-p", "build"], [path]) for path in tidied)]
    misplaced = layers.faults(Path()) if written_in("c", "h") else []
    for fault in misplaced:
        print(fault, flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = all(list(pool.map(run, [command + files for command, files in batches if files])))
    passed = passed and not misplaced
    print(f"lint: {len(written_in('c', 'h', 'py', 'sh'))} files, {'clean' if passed else 'FAILED'}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
