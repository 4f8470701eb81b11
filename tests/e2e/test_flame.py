"""Flame graphs, as a browser shows them."""

import xml.etree.ElementTree as ET

import pytest
from browser import browser, page  # noqa: F401
from playwright.sync_api import expect

# ruff: noqa: F811

HOSTILE = "</script><script>alert(1)</script>]]>"
STACKS = f"main;zip 4000\nmain;operator<<;operator<<;put 3000\nmain;{HOSTILE} 2000\nmain;add 999\nmain;add;speck 1\n"


@pytest.fixture
def draw(causal, tmp_path):
    def draw_stacks(*options, stacks=STACKS):
        causal("flame", *options, "--output", "flame.svg", "-", input=stacks)
        return tmp_path / "flame.svg"

    return draw_stacks


def frame(page, name):
    names = [title.split("\n")[0] for title in page.locator(".frame title").all_text_contents()]
    return page.locator(".frame rect").nth(names.index(name))


def width(page, name):
    return frame(page, name).bounding_box()["width"] / frame(page, "all").bounding_box()["width"]


def test_siblings_are_alphabetical_and_hover_gives_self_and_total(page, draw):
    page.goto(draw().as_uri())
    lefts = [frame(page, name).bounding_box()["x"] for name in (HOSTILE, "add", "operator<<", "zip")]
    assert lefts == sorted(lefts)
    frame(page, HOSTILE).hover()
    expect(page.locator(".details")).to_have_text(f"{HOSTILE}: total 2,000 samples (20.0%), self 2,000 samples (20.0%)")


def test_zoom_fills_the_width_and_shows_what_was_too_narrow(page, draw):
    page.goto(draw().as_uri())
    expect(frame(page, "speck")).to_be_hidden()
    frame(page, "add").click()
    assert width(page, "add") == pytest.approx(1, abs=0.01)
    expect(frame(page, "speck")).to_be_visible()
    expect(frame(page, "zip")).to_be_hidden()
    page.click(".reset")
    assert width(page, "zip") == pytest.approx(0.4, abs=0.01)


def test_search_counts_nested_matches_once(page, draw):
    page.goto(draw().as_uri())
    for query, share in (("operator<<", 30), ("</script>", 20), ("^(zip|add)$", 50), ("alert(", 20), ("[pid]", 0)):
        page.fill(".search", query)
        expect(page.locator(".matched")).to_have_text(f"Matched: {share}.0%")


def test_keys_move_zoom_and_search(page, draw):
    page.goto(draw().as_uri())
    page.focus(".frames")
    for key in ("ArrowUp", "ArrowUp", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    assert width(page, "operator<<") == pytest.approx(1, abs=0.01)
    page.keyboard.press("Escape")
    assert width(page, "operator<<") == pytest.approx(0.3, abs=0.01)
    page.keyboard.type("/zip")
    expect(page.locator(".matched")).to_have_text("Matched: 40.0%")


def test_reverse_icicle_hangs_callers_below_their_callee(page, draw):
    page.goto(draw("--reverse", "--icicle", stacks="a;copy 1\nb;copy 2\nb 1\n").as_uri())
    assert width(page, "copy") == pytest.approx(0.75, abs=0.01)
    assert frame(page, "a").bounding_box()["y"] > frame(page, "copy").bounding_box()["y"]


def test_dark_follows_the_system(page, draw):
    page.goto(draw().as_uri())
    expect(page.locator(".backdrop")).to_have_css("fill", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".backdrop")).not_to_have_css("fill", "rgb(255, 255, 255)")


def test_difference_draws_what_vanished(page, causal, tmp_path):
    (tmp_path / "before").write_text("S;foo 1000\nS;other 1000\nA;B;C 1000\nA;B;D 400\n")
    (tmp_path / "after").write_text("S;foo 1000\nA;B;C 400\nA;B;D 1000\n")
    causal("diff", "--output", "diff.svg", "before", "after")
    page.goto((tmp_path / "diff.svg").as_uri())
    for name, text in (("other", "gone"), ("C", "-25.0%"), ("D", "+25.0%"), ("foo", "unchanged")):
        frame(page, name).hover()
        expect(page.locator(".details")).to_contain_text(text)


@pytest.mark.parametrize("stacks", [b"", b"a 0\n", b"caf\xe9;\x1b[0m;\x01&\"' 5\n", b"f;" * 50_000 + b"g 1\n"], ids=len)
def test_odd_input_gives_well_formed_xml(causal, stacks):
    svg = causal("flame", "-", input=stacks, text=False, errors=None).stdout
    assert ET.fromstring(svg).tag.endswith("svg")
