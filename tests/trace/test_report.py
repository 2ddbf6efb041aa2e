# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The HTML reports, in headless Chromium. Their screenshots go to build/screenshots."""

import math
import re

import pytest
from pytest import approx

from support import ROOT
from support.browser import Browser
from support.findings import display, late_flips, work
from support.runs import MS, amount, histogram, owner, run, save, spread

HOSTILE = ["<script>", "</script><script>window.hit=1</script>", "<img src=x onerror=window.hit=1>",
           "<!--", "__proto__"]
RUNS, DISPLAY = "#job_run_seconds", {"crtc": "0"}


def second(number, slower=1, **fields):
    """A game with modes at 16.7 and 20 ms, and in the third second a stutter of 80 ms."""
    jobs = [16.7 * MS] * 30 + [20 * MS] * 10 + [80 * MS] * (number == 2)
    stages = {"wait-fence": 6 * slower, "wait-apply": 1, "wait-flip": 9, "on-screen": 16.7}
    late = [amount("late_frames_total", 1, {**DISPLAY, "cause": "app"})] * (number == 2)
    frame = {"at_seconds": 2.5, "late_seconds": 0.05, "crtc": "0", "cause": "app"}
    return run(histogram([slower * job for job in jobs]),
               histogram(spread(1 * MS, 2 * MS, 100), labels=owner("<script>", pid="9")),
               amount("engine_busy_seconds_total", 0.7 * slower),
               amount("engine_busy_seconds_total", 0.15, owner("<script>", pid="9")),
               amount("frequency_seconds_total", 1, {"hertz": f"{6e8 / slower:.0f}"}),
               amount("flips_total", 60, DISPLAY), *late,
               *(histogram([ms * MS] * 60, "flip_stage_seconds", {**DISPLAY, "stage": stage})
                 for stage, ms in stages.items()),
               seconds=1, offset_seconds=number, late_frames=[frame] * len(late), **fields)


@pytest.fixture(scope="module")
def browser():
    browser = Browser()
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def pages(gpu_top, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    a = save(folder / "a.jsonl", *(second(n, context={"governor": "fast"}) for n in range(10)))
    b = save(folder / "b.jsonl", *(second(n, 1.2, context={"governor": "slow"}) for n in range(10)))
    gpu_top("hist", "--from", a, "-o", folder / "hist.html")
    gpu_top("diff", a, b, "--fail-if", "job_run_seconds.p50>10%", "-o", folder / "diff.html",
            status=1)
    return folder


def ticks(browser, figure, axis):
    """Each label of an axis, and its place in pixels."""
    return dict(browser.run(
        "return [...document.querySelector(arguments[0]).querySelectorAll('text.' + arguments[1])]"
        ".map(text => [text.textContent, +text.getAttribute(arguments[1])])", figure, axis))


def broken_numbers(browser):
    return re.findall("NaN|undefined|Infinity", browser.all("main")[0].get_attribute("innerHTML"))


def hover_at(browser, figure, x, y=100):
    _, _, width, height = browser.box(f"{figure} svg")
    return browser.hover(f"{figure} svg", x / width, y / height)


def test_distributions_lie_on_a_log_axis_with_modes_apart(browser, pages):
    browser.open(pages / "hist.html")
    figure = f"{RUNS} .distribution"
    axis = ticks(browser, figure, "x")
    decade = axis["10 ms"] - axis["1 ms"]
    assert axis["50 ms"] - axis["5 ms"] == approx(decade, abs=1)

    def place(ms):
        return axis["1 ms"] + decade * math.log10(ms)

    outline = browser.all(f"{figure} .marks path")[0].get_attribute("d")
    peaks = [tuple(map(float, edges)) for edges in re.findall(r"M(\S+) .*?H(.*?)V", outline)]
    assert len(peaks) == 3 and peaks[1][0] - peaks[0][1] > 5
    for (left, right), ms in zip(peaks, (16.7, 20, 80)):
        assert left - 0.5 <= place(ms) <= right + 0.5
    assert hover_at(browser, figure, place(16.7)) == [
        "16.3 ms to 17.0 ms", "game (437), fragment: 300 (74.8%)"]
    assert hover_at(browser, figure, place(20))[1] == "game (437), fragment: 100 (24.9%)"
    assert hover_at(browser, figure, 5) == []


def test_the_tail_and_the_table_give_the_percentiles(browser, pages):
    browser.open(pages / "hist.html")
    assert browser.rows(RUNS)[0] == ["game (437), fragment", "401", "17.7 ms", "16.7 ms", "19.8 ms",
                                     "19.8 ms", "80.0 ms"]
    axis = ticks(browser, f"{RUNS} .tail", "x")
    for name, game, other in ("p50", 16.7, 1.5), ("p99", 20, 1.99):
        title, *lines = hover_at(browser, f"{RUNS} .tail", axis[name])
        assert title.startswith(name)
        assert [float(line.split()[-2]) for line in lines] == approx([game, other], rel=0.025)
    browser.click(f"{RUNS} input")
    assert len(browser.all(f"{RUNS} .tail .marks path")) == 1


def test_the_heat_map_shows_when_the_stutter_was(browser, pages):
    browser.open(pages / "hist.html")
    across, up = (ticks(browser, f"{RUNS} .heat", axis) for axis in "xy")
    # A label's baseline is 4 pixels under its line.
    y = up["10 ms"] - 4 + (up["10 ms"] - up["1 ms"]) * math.log10(7.9)
    for at, count in (2, "1 of 141"), (4, "0 of 140"):
        when, what = hover_at(browser, f"{RUNS} .heat", across[f"{at} s"] + 20, y)
        assert when == f"at {at}.00 s to {at + 1}.00 s" and what.endswith(count)
    browser.click(f"{RUNS} option:last-child")
    assert hover_at(browser, f"{RUNS} .heat", across["4 s"] + 20)[1].endswith("of 40")


def test_time_by_process_stages_and_late_frames_are_drawn(browser, pages):
    browser.open(pages / "hist.html")
    assert browser.hover("#time .bar") == ["game (437)", "fragment: 70.0%"]
    game, other = (bar.size["width"] for bar in browser.all("#time .bar rect + text + rect"))
    assert game / other == approx(70 / 15, rel=0.02)
    assert browser.hover("#stages .bar") == ["crtc 0", "wait-fence: 6.00 ms", "wait-apply: 1.00 ms",
                                             "wait-flip: 9.00 ms"]
    assert browser.hover("#late .bar") == ["crtc 0 app", "1"]
    ((when, what),) = browser.rows("#late")
    assert when.startswith("2.500") and what.startswith("50.0 ms late")


def test_diff_gives_the_answer_and_both_distributions(browser, pages):
    browser.open(pages / "diff.html")
    assert browser.rows("#rules")[0][:2] == ["broken", "job_run_seconds.p50>10%"]
    worse = {tuple(row[1:3]): float(row[-1].strip("%")) for row in browser.rows("#changes")
             if row[0] == "worse"}
    assert worse == approx({("job run time", "game, fragment"): 20,
                            ("frame stage", "crtc 0 wait-fence"): 20}, abs=3)
    assert browser.rows("#context") == [["governor", "fast", "slow"]]
    assert browser.texts("#context .legend span:not(.swatch)") == ["600 MHz", "500 MHz"]
    assert browser.hover("#time .bar + .bar") == ["B: game", "fragment: 84.0%"]
    assert len(browser.all("details[open] .distribution .marks path")) == 4
    browser.click("details:not([open]) summary")
    assert len(browser.all("details[open] .tail .marks path")) == 6
    assert browser.hover("details td .faint") == ["within a bucket's width (4.4%)"]


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    return sum(weight * (value / 12.92 if value < 0.04045 else ((value + 0.055) / 1.055) ** 2.4)
               for weight, value in zip((0.2126, 0.7152, 0.0722), channels))


@pytest.mark.parametrize("page", ["hist", "diff"])
@pytest.mark.parametrize("scheme, width", [("light", 1200), ("dark", 1200), ("dark", 400)])
def test_it_reads_well_and_needs_no_network(browser, pages, page, scheme, width):
    browser.open(pages / f"{page}.html", scheme, width)
    browser.screenshot(ROOT / f"build/screenshots/{page}-{scheme}-{width}.png")

    def paints(selector, name):
        return {luminance(colour) for colour in browser.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map(node => getComputedStyle(node)[arguments[1]])", selector, name)}

    (ground,) = paints("section", "backgroundColor")
    assert (ground > 0.5) == (scheme == "light")
    # WCAG's least contrast for text, and for graphics.
    for least, inks in (4.5, paints("h2, td, th, a, span", "color") | paints("text.x", "fill")), (
            3, paints(".tail .marks path", "stroke")):
        assert min((max(ink, ground) + 0.05) / (min(ink, ground) + 0.05) for ink in inks) >= least
    assert all(re.fullmatch(r"[\d.]+( [nµm]?s|%|/s)|p[\d.]+", label)
               for label in browser.texts("section:not(#late) text:is(.x, .y)"))
    assert not broken_numbers(browser)
    assert browser.run("return document.documentElement.scrollWidth") <= width
    assert browser.run("return performance.getEntriesByType('resource').length") == 0


def test_hostile_names_stay_text(gpu_top, browser, tmp_path):
    def dump(slower):
        names = [*HOSTILE, "a\u202eb\x1b"]
        frame = {"at_seconds": 1, "late_seconds": 1, "cause": "gpu", "reason": "other-process",
                 "blocker": HOSTILE[1]}
        return run(*(series for name in names for series in (
            histogram(spread(slower * MS, 2 * slower * MS), labels=owner(name)),
            amount("engine_busy_seconds_total", 1, owner(name, engine=name)))),
            context={name: f"{name}{slower}" for name in names}, late_frames=[frame])

    a, b = save(tmp_path / "<b>.json", dump(1), dump(1)), save(tmp_path / "b.json", dump(2))
    gpu_top("hist", "--from", a, "-o", tmp_path / "hist.html")
    gpu_top("diff", a, b, "-o", tmp_path / "diff.html")
    for page, section, column in ("hist", RUNS, 0), ("diff", "#changes", 2):
        browser.open(tmp_path / f"{page}.html")
        shown = {re.sub(r"( \(437\))?, fragment", "", row[column]) for row in browser.rows(section)}
        assert shown == {*HOSTILE, r"a\u202eb\u001b"}
        assert any(name in "".join(browser.hover("#time .bar")) for name in HOSTILE)
        assert len(browser.all("script")) == 2 and not browser.all("img")
        assert browser.run("return window.hit") is None


def test_odd_dumps_still_draw(gpu_top, browser, tmp_path):
    zero = {**histogram([1e-9]), "sum": 0, "max": 0}
    crowd = [histogram([MS * (1 + n % 50)], labels=owner(f"p{n}")) for n in range(300)]
    for dumps in ([run(seconds=0)], [run(zero), run(histogram([3600]))], [run(*crowd)],
                  [run(zero, seconds=0)] * 2, [run(histogram([MS]), seconds=1)] * 1000):
        path = save(tmp_path / "odd.jsonl", *dumps)
        for command in ["diff", path, path], ["hist", "--from", path]:
            gpu_top(*command, "-o", tmp_path / "odd.html")
            browser.open(tmp_path / "odd.html")
            assert not broken_numbers(browser)
    # A thousand intervals are joined into fewer columns, and none is lost.
    assert browser.hover(".heat svg")[1].endswith("of 8")
    assert list(ticks(browser, ".heat", "x"))[-1] == "1000 s"


def on_the_first_screen(browser, selector):
    """The text of what lies whole in a small laptop's window, without scrolling."""
    return " ".join(browser.run(
        "return [...document.querySelectorAll(arguments[0])]"
        ".filter(node => node.getBoundingClientRect().bottom + scrollY < 600)"
        ".map(node => node.textContent)", selector))


def test_the_first_screen_says_what_is_wrong_and_whether_it_is_mended(browser, gpu_top, tmp_path):
    smooth = *display([1 / 60] * 1000), *work(1000, 6)
    a = save(tmp_path / "a.json", run(
        *smooth, late_flips(4, "gpu", reason="other-process", blocker=HOSTILE[2]),
        late_flips(4, "gpu", reason="page-fault")))
    b = save(tmp_path / "b.json", run(*smooth))
    for words, selector, said in (
            (("hist", "--from", a), ".findings p", (HOSTILE[2], "page faults", "Try: Give")),
            (("hist", "--from", b), "#findings h2", ("Nothing is wrong",)),
            (("diff", a, b), "#outcome :is(h2, tr, p)", ("B is better", "8 of 1,000", "Gone: "))):
        gpu_top(*words, "-o", tmp_path / "page.html")
        browser.open(tmp_path / "page.html")
        seen = on_the_first_screen(browser, selector)
        assert [text for text in said if text not in seen] == []
        assert not browser.run("return window.hit") and not broken_numbers(browser)
