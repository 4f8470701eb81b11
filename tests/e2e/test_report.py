"""`causal report` as text, as JSON, and as a page in a browser."""

import os
import pty
import re
import subprocess

import pytest
from browser import browser, page, show  # noqa: F401
from playwright.sync_api import expect

# ruff: noqa: F811

HOSTILE = "<!--<script></script><img src=x onerror=alert(1)>&amp;.c:7"
KNEE = 30


def coz_profile():
    """A line that pays up to a knee, one that pays throughout, and a dozen that do nothing, at two points."""
    gains = {HOSTILE: lambda speedup: min(speedup, KNEE), "steady.c:1": lambda speedup: speedup / 5}
    gains |= {f"idle.c:{line}": lambda _: 0 for line in range(1, 13)}
    records = []
    for line, gain in gains.items():
        for turn, speedup in enumerate([10, 20, 30, 40, 50, 60, 70, 80] * 4):
            for amount, time in ((0, 1e8), (speedup, 1e6 * (100 - gain(speedup) + (turn % 3 - 1) / 2))):
                records += [
                    f"experiment\tselected={line}\tspeedup={amount / 100}\tduration={time:.0f}\tselected-samples=90",
                    "throughput-point\tname=operator<<\tdelta=100",
                    "throughput-point\tname=second\tdelta=50",
                ]
    return "\n".join(records) + "\n"


@pytest.fixture
def experiments(tmp_path):
    (tmp_path / "profile.coz").write_text(coz_profile())
    return "profile.coz"


def test_json_ranks_lines_and_fits_their_curves(causal, experiments):
    best, second, *rest = causal.report(experiments)["points"][0]["targets"]
    assert (best["target"], best["verdict"], best["fit"]["knee"]["speedup"]) == (HOSTILE, "saturates", KNEE)
    assert (second["verdict"], second["fit"]["slope"]) == ("pays", pytest.approx(0.2, abs=0.01))
    assert {line["verdict"] for line in rest} == {"no effect"}
    assert all(point["low"] < min(point["speedup"], KNEE) < point["high"] for point in best["curve"])


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_is_refused(causal, experiments, no_color, is_coloured):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    with subprocess.Popen(
        [causal.path, "report", experiments], stdout=theirs, cwd=causal.folder, env=environment
    ) as child:
        beginning = os.read(ours, 100)
        child.kill()
    os.close(ours)
    os.close(theirs)
    assert (b"\x1b[" in beginning) == is_coloured


def test_the_page_never_replaces_its_own_input(causal, experiments, tmp_path):
    causal("report", "--html", experiments, experiments, status=125)
    assert (tmp_path / experiments).read_text() == coz_profile()


@pytest.mark.parametrize("command", [["report", "--html"], ["flame", "--output"]])
def test_markup_replaces_only_markup(causal, experiments, tmp_path, command):
    (tmp_path / "stacks.txt").write_text("main 1\n")
    causal(*command, "stacks.txt", experiments, status=125)
    assert (tmp_path / "stacks.txt").read_text() == "main 1\n"
    for _ in range(2):
        causal(*command, "page", experiments)


def test_verdicts_follow_the_filters_and_a_copy_is_noticed(causal, build):
    causal("record", build("counted_work.c"), 200, 1000000)
    assert "The program" in causal.report()["time"]["verdict"]
    assert causal.report("--focus", "fixed_step", "profile.causal")["time"]["verdict"] == ""
    slow = causal.report("--slower-than", "p50", "profile.causal")
    assert "The slow requests" in slow["time"]["verdict"]
    assert [(point["name"], point["visits"]) for point in slow["points"]] == [("request", 100)]
    assert any("twice" in warning for warning in causal.report("profile.causal", "./profile.causal")["warnings"])


def test_the_page_opens_with_the_answer_and_keeps_names_as_text(page, show, experiments):
    show(experiments)
    expect(page.locator(".finding").first).to_contain_text("Speed up")
    card = page.locator(".card").first
    expect(card.locator("h3")).to_have_attribute("title", HOSTILE)
    expect(card.locator(".dot")).to_have_count(8)
    expect(card.locator(".band")).to_be_visible()
    expect(card).to_contain_text(f"knee at {KNEE}%")
    expect(page.locator("#share-chart .dot")).to_have_count(14)
    expect(page.locator("img")).to_have_count(0)


def test_the_ranking_is_filtered_and_switched_by_keyboard(page, show, experiments):
    show(experiments)
    rows = page.locator(".ranking tbody tr:visible")
    expect(rows).to_have_count(10)
    page.get_by_role("button", name="Show all").press("Enter")
    expect(rows).to_have_count(14)
    page.get_by_label("Search").press_sequentially("</script>")
    expect(rows).to_have_count(1)
    page.get_by_role("button", name="second").press("Space")
    expect(page.locator("#ranking")).to_contain_text("time per visit to second")


def test_the_theme_follows_the_system_and_the_button(page, show, experiments):
    page.emulate_media(color_scheme="dark")
    show(experiments)
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.get_by_role("button", name="Light theme").click()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_a_page_that_was_cut_short_says_so(causal, browser, tmp_path):
    text = causal("report", "--html", "-", "-", input="main 1\n").stdout
    (tmp_path / "cut.html").write_text(re.sub(r'(type="text/plain">.{40})[^<]*', r"\1", text))
    with browser.new_page() as opened:
        opened.goto((tmp_path / "cut.html").as_uri())
        expect(opened.locator("main > .warning")).to_contain_text("cannot be drawn")


def test_a_run_links_its_ranking_to_its_source(causal, page, show, build, line_of):
    line = line_of("counted_work.c", "injected")
    causal("run", "--line", line, "--duration", "1s", "--", build("counted_work.c"), 1000000, 200000)
    assert '<b id="injected">' in causal("report", "--source", "fixed_step").stdout
    show("profile.causal")
    page.locator(".ranking button").first.click()
    expect(page.locator("tr.marked")).to_contain_text('</script><b id="injected">')
    expect(page.locator("#injected")).to_have_count(0)
    gain = page.locator(".card .figure").first.inner_text()
    expect(page.locator("tr.marked")).to_contain_text(gain)
    page.get_by_role("button", name="Flame graph").click()
    page.locator(".flame text").get_by_text("fixed_step", exact=True).first.click()
    expect(page.locator("#function .gain")).to_contain_text(gain)
    page.get_by_role("button", name="What would pay").click()
    expect(page.locator(".card").first).to_be_in_viewport()
