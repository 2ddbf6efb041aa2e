# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The live view in tmux, replaying a trace: its keys, and the ways in which terminals differ."""

import json
import os
import re
import signal
import time
import unicodedata
from contextlib import ExitStack

import pytest
from pytest import approx

from screen.tmux import Tmux
from support import Dump
from support.findings import display, late_flips, work
from support.runs import run, save
from support.top import rows, three_clients
from support.truth import ENGINES

# The pane outlives the program, and tells whether the terminal's modes are as they were.
WRAPPER = """ulimit -c 0; trap : INT QUIT; echo before; modes=$(stty -g); {}; status=$?
[ "$modes" = "$(stty -g)" ] && echo "restored, status $status" || echo broken; exec cat"""


@pytest.fixture
def start(gpu_top, tmp_path):
    """Gives a terminal that runs `command`, where $top is the view of a trace of `seconds`."""
    with ExitStack() as stack:
        def start(command="$top", seconds=0.2, trace=None, size=(80, 24)):
            (tmp_path / "trace.txt").write_text((trace or three_clients(seconds)).text())
            (tmp_path / "top").write_text(
                f'#!/bin/sh\necho $$ >pid\nexec {gpu_top} top --from trace.txt -i 200ms "$@"\n')
            (tmp_path / "top").chmod(0o755)
            return stack.enter_context(
                Tmux(f"export top=./top; {WRAPPER.format(command)}", tmp_path, *size))

        yield start


def assert_restored(terminal, status):
    screen = terminal.wait_for(lambda screen: re.search("restored|broken", screen))
    assert screen.startswith("before\n") and f"restored, status {status}\n" in screen
    assert [terminal.flag(name) for name in ("alternate_on", "cursor_flag", "keypad_flag")] == [
        "0", "1", "0"]
    return screen


def test_a_replay_keeps_its_pace_and_stays_at_the_end(start):
    began = time.monotonic()
    terminal = start(seconds=1.4)
    screen = terminal.wait_for("ENDED")
    assert time.monotonic() - began > 1.1
    assert "at 1.40 s" in screen and "replay of trace.txt" in screen and "60.0 flips/s" in screen
    assert {name: figures[0] for name, figures in rows(screen).items()} == approx(
        {"game": 40, "blur": 20, "shell": 10, "whole GPU": 50}, abs=0.1)
    terminal.press("q")
    assert_restored(terminal, 0)


def test_a_recording_of_the_real_driver(start, shared):
    trace = shared / "traces/kbase/r51/mixed-sysgraph.txt"
    terminal = start(f"$top --from {trace} -i 1m", size=(160, 50))
    terminal.wait_for("ENDED")
    terminal.press("t")
    screen = terminal.wait_for("since start ")
    seconds = float(re.search(r"at (\S+) ms", screen)[1]) / 1000
    for client in json.loads(trace.with_suffix(".expect.json").read_text())["clients"]:
        figures = rows(screen, "pid")[str(client["pids"][0])]
        assert figures[1 + ENGINES.index(client["engine"])] == approx(
            100 * client["seconds"] / seconds, abs=0.2)


def test_pause_reset_and_the_interval(start):
    terminal = start(seconds=200)
    terminal.wait_for("game")
    terminal.press("t", "p")
    paused = terminal.wait_for("PAUSED")
    time.sleep(0.5)
    assert terminal.text() == paused
    terminal.press("r")
    assert "game" not in terminal.wait_for("measuring")
    terminal.press("t", "+", "p")
    assert rows(terminal.wait_for("last 500 ms"))["game"][0] == approx(40, abs=0.1)


def test_every_screen_is_one_key_away(start):
    trace = three_clients(0.3)
    terminal = start(trace=trace.job(trace.now + 0.001, 0.025, 70, "game").flips([2]))
    terminal.wait_for("ENDED")
    terminal.press("t", "j", "Enter")
    assert re.search(r"blur +pid 80.*\n.*\n>run +18 +3\.3\d ms", terminal.wait_for("[2 Latency]"))
    terminal.press("Tab")
    screen = terminal.wait_for("[3 Frames]")
    assert "16.7 ms late: cause unknown; GPU 75% busy" in screen and "game (70) 25.0 ms" in screen
    terminal.press("4")
    assert re.search(r"kbase.jobs +active", terminal.wait_for("gpu-top's own cost"))
    terminal.press("?")
    terminal.wait_for("choose a screen")


def test_sort_filter_and_save(start, tmp_path):
    terminal = start()
    terminal.wait_for("ENDED")
    terminal.press("Left")
    assert list(rows(terminal.wait_for("▲PROCESS")))[:3] == ["blur", "game", "shell"]
    terminal.press("/", "s", "h", "q", "BSpace", "Enter")
    screen = terminal.wait_for(lambda screen: "only sh " in screen and "q quit" in screen)
    assert list(rows(screen)) == ["shell", "whole GPU"] and "(2 hidden)" in screen
    terminal.press("t", "s", "s")
    terminal.wait_for(lambda _: len(list(tmp_path.glob("gpu-top-*.json"))) == 2)
    for path in tmp_path.glob("gpu-top-*.json"):
        assert Dump.parse(path.read_text()).count("job_run_seconds") == 3 * 12


def test_a_save_that_fails_says_why_and_goes_on(start):
    terminal = start("mkdir gone; (cd gone; rmdir ../gone; ../top --from - <../trace.txt)")
    terminal.wait_for("ENDED")
    terminal.press("s")
    assert "game" in terminal.wait_for("cannot write gpu-top-")


def test_it_follows_every_resize(start):
    terminal = start(size=(40, 10))
    terminal.wait_for("ENDED")
    for width, height in (250, 70), (1, 1), (40, 10), (5, 60), (160, 50), (80, 24):
        terminal.resize(width, height)
        if width >= 40:
            screen = terminal.wait_for(lambda screen: "q quit" in screen.splitlines()[-1] and any(
                len(line) == width - 1 and line.endswith("ENDED") for line in screen.splitlines()))
            assert rows(screen)["game"][0] == approx(40, abs=0.1)


@pytest.mark.parametrize("command", [
    "stty rows 0 cols 0; $top", "env -u TERM $top", "TERM= $top", "TERM=no-such $top",
    "TERM=vt100 $top", "TERM=linux $top", "TERM=unknown $top", "TERM=ansi $top",
    "TERM=lpr $top", "LANG=xx_XX.UTF-8 $top",
    "stty rows 0 cols 0; env -i $top", "cat trace.txt | $top --from -"])
def test_a_poor_terminal_still_works(start, command):
    terminal = start(command)
    lines = terminal.wait_for("ENDED").splitlines()
    assert "[1 Overview]" in lines[0] and "q quit" in lines[23]
    # Terminals send either form of an arrow.
    for sequence, selected in ("\x1b[B", "80 blur"), ("\x1bOB", "90 shell"), ("k", "80 blur"):
        terminal.press("-l", sequence)
        terminal.wait_for(f">   {selected}")
    terminal.press("q")
    terminal.wait_for("restored, status 0")


def test_a_dumb_terminal_gets_plain_text(start):
    assert "whole GPU" in assert_restored(start("TERM=dumb $top -n 1", size=(200, 24)), 0)


def test_a_count_ends_it_and_leaves_the_last_table(start):
    assert "at 400 ms" in assert_restored(start("$top -n 2", seconds=5), 0)


def each_screen(terminal):
    terminal.wait_for("ENDED")
    for key in "1234":
        terminal.press(key)
        terminal.wait_for(f"[{key} ")
        yield terminal.text(colours=True)


def test_all_is_ascii_under_lang_c(start):
    screens = list(each_screen(start("LANG=C $top", trace=three_clients(0.2, ("游戏", "b", "c")))))
    assert all(screen.isascii() for screen in screens) and "####" in screens[0]


@pytest.mark.parametrize("setting, coloured", [("NO_COLOR=1", False), ("NO_COLOR=", True)])
def test_no_color_is_obeyed(start, setting, coloured):
    for screen in each_screen(start(f"{setting} $top")):
        assert bool(re.search(r"\x1b\[(\d+;)*[34][0-8]", screen)) == coloured


def test_names_are_shown_not_obeyed_and_columns_stay_straight(start):
    terminal = start(trace=three_clients(0.2, ("游戏🎮", "\x1b]2;x\x07", "e\u0301\u202e")))
    title = terminal.flag("pane_title")
    screen = terminal.wait_for("ENDED")
    assert "游戏🎮" in screen and r"\x1b]2;x\x07" in screen and "\u202e" not in screen
    assert terminal.flag("pane_title") == title != "x"
    before_shares = re.findall(r"(?m)^([ >] +\d0 .*?) [124]0\.0 ", screen)
    widths = [sum(1 + (unicodedata.east_asian_width(each) == "W") for each in text
                  if not unicodedata.combining(each)) for text in before_shares]
    assert widths == [widths[0]] * 3


@pytest.mark.parametrize("number, status", [
    (signal.SIGINT, 0), (signal.SIGTERM, 0), (signal.SIGHUP, 0), (signal.SIGQUIT, 131)])
def test_a_signal_restores_the_terminal(start, tmp_path, number, status):
    terminal = start(seconds=200)
    terminal.wait_for("game")
    os.kill(int((tmp_path / "pid").read_text()), number)
    assert_restored(terminal, status)


def test_an_error_restores_the_terminal_and_stays_readable(start, tmp_path):
    terminal = start("mkfifo go; { yes ' sh-1 [000] .... 1.000000: sched_waking: pid=2' |"
                     " head -999; cat go; } | $top --from -")
    terminal.wait_for("q quit")
    (tmp_path / "go").write_text("")
    assert "no GPU events" in assert_restored(terminal, 3)


def test_keys_work_while_the_input_stalls(start):
    terminal = start("mkfifo slow; { cat trace.txt; exec sleep 600; } >slow & $top --from slow",
                     seconds=0.5)
    terminal.wait_for("at 400 ms")
    terminal.press("4")
    terminal.wait_for("[4 Sources]")
    terminal.press("q")
    assert_restored(terminal, 0)


def test_ctrl_z_gives_the_terminal_back_until_fg(start):
    terminal = start('set -m; $top; [ "$modes" = "$(stty -g)" ] && echo stopped; read -r _; fg')
    terminal.wait_for("ENDED")
    terminal.press("C-z")
    terminal.wait_for("stopped\n")
    assert (terminal.flag("alternate_on"), terminal.flag("cursor_flag")) == ("0", "1")
    terminal.resize(100, 30)
    terminal.press("Enter")
    terminal.wait_for(lambda screen: "q quit" in screen.splitlines()[29])
    terminal.press("j")
    terminal.wait_for(">   80 blur")
    terminal.press("q")
    assert_restored(terminal, 0)


def test_the_first_screen_says_what_is_wrong_and_f_what_to_try(start, tmp_path):
    save(tmp_path / "run.json", run(
        *display([1 / 60] * 600), *work(600, 6), late_flips(4, "gpu", reason="page-fault"),
        late_flips(5, "gpu", reason="other-process", blocker="thumbnailer")))
    terminal = start("$top --from run.json")
    lead = terminal.wait_for("ENDED").split("mali0")[0]
    assert "thumbnailer held the GPU and made 5 of game's 600" in lead and "page faults" in lead
    terminal.press("f")
    assert "Give thumbnailer a lower GPU priority" in terminal.wait_for("tiler heap")
    terminal.press("3")
    terminal.wait_for("made late by  thumbnailer 5   heap-growth 4")
