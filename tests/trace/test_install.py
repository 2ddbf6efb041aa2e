# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""What `make install` puts in place: the program, its unit, its manual pages and completion."""

import re
import shlex
import subprocess

import pytest

from screen.tmux import Tmux
from support import ROOT, GpuTop, apps
from support.make import make

COMMANDS = ["top", "hist", "diff", "merge", "timeline", "record", "serve", "doctor"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert not done.returncode and not done.stderr, done
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    make(ROOT, "install", f"PREFIX={folder}")
    return folder


def flags_of(prefix, command):
    return set(re.findall(r"(?m)^  (?:-.,|   ) (--[a-z-]+)",
                          run(prefix / "bin/gpu-top", command, "--help")))


def test_the_installed_program_works_anywhere(prefix, tmp_path):
    apps.trace(tmp_path / "trace.txt", {"game": [0.002] * 5})
    dump = GpuTop(prefix / "bin/gpu-top").hist("trace.txt", cwd=tmp_path)
    assert dump.count("job_run_seconds") == 5


def test_the_links_of_the_installed_manual_hold(prefix):
    links = [page.parent / path for page in (prefix / "share/doc/gpu-top").rglob("*.md")
             for path in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert len(links) > 30 and [link for link in links if not link.exists()] == []


def test_destdir_only_stages_and_uninstall_removes_all(prefix, tmp_path):
    places = [f"DESTDIR={tmp_path}/a b", "PREFIX=/opt/gpu"]
    make(ROOT, "install", *places)
    unit = tmp_path / "a b/opt/gpu/lib/systemd/system/gpu-top.service"
    assert "\nExecStart=/opt/gpu/bin/gpu-top serve" in unit.read_text()
    make(ROOT, "uninstall", *places)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_systemd_finds_the_unit_sound_and_confined(prefix):
    unit = prefix / "lib/systemd/system/gpu-top.service"
    run("systemd-analyze", "verify", "--man=no", unit)
    assert " OK " in run("systemd-analyze", "security", "--offline=true", unit).splitlines()[-1]


def test_every_command_has_a_page_with_all_its_flags(prefix):
    def page(name):
        text = run("man", "--warnings", "--nh", "-l", prefix / f"share/man/man1/{name}.1",
                   env={"MANWIDTH": "200", "PATH": "/usr/bin", "LC_ALL": "C.UTF-8"})
        assert not re.search("@[A-Z]+@", text)
        return text

    listed = re.findall(r"(?m)^  ([a-z]+)  +\S", run(prefix / "bin/gpu-top", "--help"))
    assert listed == COMMANDS and all(f"gpu-top-{name}(1)" in page("gpu-top") for name in listed)
    for command in COMMANDS:
        text = page(f"gpu-top-{command}")
        assert set(re.findall(r"(?m)^ {7}(?:-., )?(--[a-z-]+)(?: \S+)?$", text)) == flags_of(
            prefix, command)
        examples = run(prefix / "bin/gpu-top", command, "--help").split("Examples:\n")[1]
        assert all(line.strip() in text for line in examples.splitlines())


def complete(prefix, line, folder):
    words = line.split(" ")
    return set(run("bash", "-c", f""". {prefix}/share/bash-completion/completions/gpu-top
        COMP_WORDS=(gpu-top {shlex.join(words)}) COMP_CWORD={len(words)}
        _gpu_top {prefix}/bin/gpu-top {shlex.join([words[-1], ["gpu-top", *words][-2]])}
        printf '%s\\n' "${{COMPREPLY[@]}}" """, cwd=folder).splitlines()) - {""}


def test_bash_completes_commands_flags_and_values(prefix, tmp_path):
    (tmp_path / "a run.json").touch()
    for line, expected in {
            "": set(COMMANDS), "t": {"top", "timeline"}, "--so": {"--sort"},
            "serve --by ": {"app", "name", "cgroup", "pid"}, "hist --feed t": {"tracefs"},
            "hist --feed = b": {"bpf"}, "hist -o ": {"a run.json"}, "--from a": {"a run.json"},
            "diff --json ": {"a run.json"}, "hist -d ": set(), "hist --json --cs": {"--csv"},
            "hist -- systemd-analy": {"systemd-analyze"},
            **{f"{command} -": flags_of(prefix, command) for command in COMMANDS}}.items():
        assert complete(prefix, line, tmp_path) == expected, line


def test_zsh_completes_them_too(prefix, tmp_path):
    (tmp_path / "run.json").touch()
    (tmp_path / ".zshrc").write_text(
        f"PS1='> '; path=({prefix}/bin $path); fpath=({prefix}/share/zsh/site-functions $fpath)\n"
        "autoload -U compinit; compinit -u -D\n")
    with Tmux(f"ZDOTDIR={tmp_path} zsh -d", tmp_path) as terminal:
        terminal.wait_for(">")
        for typed, rest in [("ser", "ve"), ("serve --by cg", "roup"), ("serve --push-h", "eaders"),
                            ("hist --global-trace-buffer --fee", "d"), ("diff --json ru", "n.json"),
                            ("hist -o ru", "n.json"), ("hist -- systemd-analy", "ze")]:
            terminal.press("C-u", f"gpu-top {typed}", "Tab")
            terminal.wait_for(lambda text: text.strip() == f"> gpu-top {typed}{rest}")
