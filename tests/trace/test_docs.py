# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""The manual keeps up with the program."""

import re

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_metrics_page_defines_every_metric():
    header = (ROOT / "bpf/model/metrics.h").read_text()
    table = re.findall(r'^X\(\w+, "(\w+)", (\w+),', header, re.M)
    kinds = {name: {"CLOCK": "counter", "AGE": "gauge"}.get(kind, kind.lower())
             for name, kind in table}
    page = (ROOT / "docs/metrics.md").read_text()
    assert len(kinds) > 30
    assert dict(re.findall(r"^\| `(\w+)` \| (histogram|counter|gauge) \|", page, re.M)) == kinds


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                                  for heading in headings}, f"{page.name}: {path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_flag_in_an_example_exists(gpu_top):
    examples = [found for page in PAGES for found in re.findall(
        r"gpu-top (top|hist|diff|merge|timeline|record|serve|doctor)( [^\n`|'\"#)]*)",
        page.read_text())]
    assert len(examples) > 20
    helps = {command: gpu_top(command, "--help").stdout for command in dict(examples)}
    for command, words in examples:
        for flag in re.findall(r" (--?[a-z][\w-]*)", re.split(r" -- |  ", words)[0]):
            assert re.search(rf" {flag}\b", helps[command]), f"gpu-top {command} {flag}"
