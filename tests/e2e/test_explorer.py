"""The page's time line and views, driven in a browser."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from browser import browser, page, show  # noqa: F401
from command import Causal
from playwright.sync_api import expect
from recording import weight_of

# ruff: noqa: F811

STACKS = (
    "main;db::log::Writer::append(db::Slice const&);copy 50\nmain;parse;copy 20\nmain;parse;parse 10\nmain 20\n"
    + "".join(f"main;speck{number} 0.001\n" for number in range(40))
)
UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6}


@pytest.fixture(scope="module")
def kitchen(causal_path, build, tmp_path_factory):
    """The command, in a folder with a recording of kitchen.c and its page."""
    causal = Causal(causal_path, tmp_path_factory.mktemp("kitchen"))
    causal("record", "--alloc", "--", build("record/kitchen.c"), 30)
    causal("report", "--html", "report.html")
    return causal


@pytest.fixture
def explore(page, kitchen):
    def open_at(address=""):
        page.goto(f"{(kitchen.folder / 'report.html').as_uri()}#{address}")
        expect(page.locator("#view")).to_be_visible()

    return open_at


def chosen(page):
    """What the address holds."""
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment))


def period(page, key):
    return [int(time) for time in chosen(page)[key].split("_")]


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def label(page, name):
    return page.locator(".label").filter(has=page.get_by_text(name, exact=True))


def on_track(page, name, fraction):
    label(page, name).scroll_into_view_if_needed()
    plot, track = page.locator(".plot").bounding_box(), label(page, name).bounding_box()
    return plot["x"] + fraction * plot["width"], track["y"] + track["height"] / 2


def total_seconds(page):
    number, unit = re.findall(r"([\d.]+) (s|ms|µs)", page.locator("#total").inner_text())[-1]
    return float(number) * UNITS[unit]


def frame(page, name):
    return page.locator(".flame text").get_by_text(name, exact=True)


def row(page, name):
    return page.locator("#view tbody tr").filter(has=page.get_by_text(name, exact=True))


def select_the_slow_order(page):
    page.focus(".tracks")
    keys(page, "PageUp", "ArrowDown", "ArrowDown", "]")
    begin, end = period(page, "range")
    assert end - begin >= 250_000


def test_sums_are_those_of_the_command(page, explore, kitchen):
    explore("idle=true")
    for measure, view in (("CPU", "cpu"), ("Wall clock", "wall"), ("Off CPU", "offcpu"), ("Critical path", "critical")):
        press(page, measure)
        expected = sum(kitchen.folded("--view", view, "profile.causal").values())
        assert total_seconds(page) == pytest.approx(expected / 1e6, rel=0.01), view
    press(page, "Allocations")
    expect(frame(page, "take_plate")).to_be_visible()
    explore("measure=cpu&range=100000_600000&threads=cook")
    folded = kitchen.folded("--since", "100ms", "--until", "600ms", "profile.causal")
    assert total_seconds(page) == pytest.approx(weight_of(folded, "cook") / 1e6, abs=0.03)


def test_a_wait_leads_to_what_ended_it(page, explore):
    explore()
    select_the_slow_order(page)
    begin, end = period(page, "range")
    left, right = period(page, "zoom")
    middle = ((begin + end) / 2 - left) / (right - left)
    moment = page.locator("#moment")
    page.mouse.move(*on_track(page, "kitchen", middle))
    expect(page.locator("#tooltip")).to_contain_text("pipe wait")
    page.mouse.click(*on_track(page, "kitchen", middle))
    expect(moment).to_contain_text(re.compile("pipe wait of .* await_dish.*Ended by cook"))
    expect(page.locator(".overlay .arrow")).to_be_visible()
    press(page, "Go to the waker")
    expect(moment.locator("b").first).to_contain_text("cook")
    press(page, "Previous wait")
    expect(moment).to_contain_text(re.compile("sleep wait of .* fetch_from_cellar.*Ended by a timer"))
    press(page, "Select the wait")
    assert period(page, "range")[1] < end
    press(page, "fetch_from_cellar", "#moment")
    expect(page.locator("#callers")).to_contain_text("under fetch_from_cellar")
    press(page, "Next wait")
    expect(moment).to_contain_text("Ended by kitchen")

    page.mouse.click(*on_track(page, "Critical path", middle))
    expect(moment).to_contain_text("fetch_from_cellar")
    page.get_by_label("Clear the range").click()
    page.mouse.click(*on_track(page, "Slowest requests", middle))
    assert period(page, "range") == [begin, end]
    label(page, "Critical path").click()
    assert total_seconds(page) == pytest.approx((end - begin) / 1e6, rel=0.01)
    expect(page.get_by_label("Callers", exact=True)).to_contain_text("cook")
    expect(page.locator(".label.fold")).to_contain_text("3 other threads")


def test_the_pointer_selects_zooms_and_picks(page, explore):
    explore()
    whole = total_seconds(page)
    page.mouse.move(*on_track(page, "Visits: order", 0.25))
    expect(page.locator("#tooltip")).to_contain_text("visit")
    page.mouse.down()
    page.mouse.move(*on_track(page, "cook", 0.75))
    page.mouse.up()
    assert total_seconds(page) == pytest.approx(whole / 2, rel=0.3)

    def shown():
        begin, end = period(page, "zoom")
        return end - begin

    press(page, "Zoom to range")
    first = shown()
    press(page, "Zoom in")
    assert shown() == pytest.approx(first / 2, abs=1)
    press(page, "Zoom out")
    assert shown() == pytest.approx(first, abs=2)
    page.mouse.dblclick(*on_track(page, "Busy cores", 0.5))
    assert shown() == pytest.approx(first / 4, abs=2)
    for modifier in ("Control", "Shift"):
        before = page.url
        page.keyboard.down(modifier)
        page.mouse.wheel(0, -100)
        page.keyboard.up(modifier)
        expect(page).not_to_have_url(before)
    assert shown() == pytest.approx(first / 8, abs=2)
    press(page, "Whole run")
    page.get_by_label("Clear the range").click()

    label(page, "cook").click()
    expect(frame(page, "await_dish")).to_have_count(0)
    label(page, "kitchen").click(modifiers=["Control"])
    assert total_seconds(page) == pytest.approx(whole, rel=0.2)
    page.get_by_label("Clear the picked threads: 2 threads").click()
    assert chosen(page) == {}


def test_the_keys_do_all_that_the_pointer_does(page, explore):
    explore()
    page.focus(".tracks")
    keys(page, "ArrowRight", "]", "]", "]", "[")
    expect(page.locator("#moment")).to_contain_text(re.compile("^kitchen.*await_dish"))
    keys(page, "Enter", "Space")
    expect(page.locator(".label.picked")).to_contain_text("cook")
    keys(page, "Home", "Shift+ArrowRight", "Shift+ArrowRight", "+")
    assert period(page, "range")[0] == 0
    assert period(page, "zoom")[1] == pytest.approx(1.1 * period(page, "range")[1], abs=2)
    keys(page, "-", "End")
    assert period(page, "zoom")[0] > period(page, "range")[1]
    keys(page, "0", "Escape")
    assert chosen(page) == {}
    page.keyboard.type("/fry")
    assert chosen(page) == {"search": "fry"}


def test_idle_threads_are_folded_away_and_names_stay_text(page, explore):
    explore()
    expect(page.get_by_text("<i>porter")).to_have_count(0)
    page.locator(".label.fold").click()
    expect(label(page, "<i>porter")).to_have_count(3)
    page.get_by_label("Idle waits").check()
    expect(frame(page, "<i>porter")).to_be_visible()
    page.get_by_label("Merge threads").check()
    expect(frame(page, "<i>porter")).to_have_count(0)
    expect(page.locator(".flame .idle text", has_text="stand_by")).to_be_visible()
    expect(page.locator(".flame .cool text", has_text="await_dish")).to_be_visible()


def test_the_filters_drive_every_view(page, explore):
    explore()
    views = ("Flame graph", "Call tree", "Functions", "Callers and callees", "Source", "Who waited for whom", "Threads")

    def texts():
        return [press(page, view, "#views") or page.locator("#view").inner_text() for view in views]

    whole = texts()
    assert re.search(r"await_dish.*cook", whole[views.index("Who waited for whom")], re.DOTALL)
    for address in ("search=fetch_from", "threads=kitchen", "range=0_150000"):
        explore(address)
        assert [view for view, old, new in zip(views, whole, texts(), strict=True) if old == new] == [], address


def test_the_address_brings_a_view_back(page, explore):
    explore()
    select_the_slow_order(page)
    page.get_by_label("Threads", exact=True).fill("cook")
    page.get_by_label("Search").fill("cellar")
    press(page, "Call tree")
    page.get_by_label("Inverted").check()
    before = page.locator("main").inner_text()
    page.reload()
    expect(page.locator("main")).to_have_text(before, use_inner_text=True)
    expect(label(page, "kitchen")).to_have_count(0)
    page.go_back()
    expect(page.get_by_label("Inverted")).not_to_be_checked()


@pytest.mark.parametrize("view", ["flame", "source", "callers"])
def test_an_address_from_another_profile_does_no_harm(page, explore, view):
    numbers = "&".join(f"{key}=99999_1e12" for key in ("range", "zoom", "moment", "picked", "root"))
    explore(f"view={view}&measure=x&function=99999&line=5&point=7&search=(&{numbers}")
    expect(page.locator(".warning", has_text="cannot be drawn")).to_have_count(0)
    page.focus(".tracks")
    keys(page, "ArrowDown", "]", "Escape", "0")
    page.get_by_label("Search").fill("")
    expect(page.locator("#view")).not_to_contain_text("no samples")


def test_a_function_leads_to_its_source(page, explore):
    explore("view=waits")
    page.get_by_text("Idle: waiting for work").click()
    expect(page.locator("details")).to_contain_text("3 × <i>porter")
    page.get_by_role("button", name="await_dish").first.click()
    expect(page.locator("#function")).to_contain_text("causal run --function await_dish")
    press(page, "Functions")
    press(page, "By total")
    row(page, "chop").get_by_role("button", name="kitchen.c").click()
    expect(page.locator(".marked")).to_contain_text('</script><b id="injected">')
    expect(page.locator("#source")).not_to_contain_text("await_dish")
    press(page, "Whole file")
    expect(page.locator("#source")).to_contain_text("await_dish")
    page.get_by_label("File", exact=True).select_option(index=1)
    expect(page.locator("#source")).to_contain_text("void spin")
    press(page, "Callers and callees", "#function")
    expect(page.get_by_label("Callees", exact=True)).to_contain_text("work_for")
    press(page, "Source", "#function")
    expect(page.locator(".marked")).to_contain_text("chop")
    press(page, "Forget the function")
    expect(page.locator("#function")).to_have_count(0)


def test_the_flame_graph_zooms_searches_and_drops_namespaces_first(page, show):
    page.set_viewport_size({"width": 360, "height": 800})
    show("-", input=STACKS)
    expect(frame(page, "Writer::append")).to_be_visible()
    page.set_viewport_size({"width": 1200, "height": 800})
    expect(frame(page, "db::log::Writer::append(db::Slice const&)")).to_be_visible()
    frame(page, "parse").first.hover()
    expect(page.locator("#tooltip")).to_contain_text("total 30 samples (30.0%)")
    frame(page, "parse").first.click()
    expect(page.locator(".flame")).not_to_contain_text("append")
    press(page, "Reset zoom")
    page.focus(".flame svg")
    keys(page, "ArrowDown", "ArrowDown", "ArrowRight", "ArrowLeft", "ArrowDown", "ArrowUp", "Enter")
    expect(page.locator("#function h3")).to_contain_text("append")
    expect(frame(page, "parse")).to_have_count(0)
    keys(page, "Escape")
    page.get_by_label("Search").fill("^pars")
    expect(page.locator("#total")).to_contain_text("Matched: 30.0%")
    expect(page.locator(".flame .match text")).to_have_text(["parse", "parse"])


def test_the_call_tree_opens_both_ways_and_counts_recursion_once(page, show):
    show("-", input=STACKS)
    press(page, "Call tree")
    expect(row(page, "copy")).to_contain_text("50.0%")
    row(page, "parse").locator(".twist").click()
    expect(row(page, "copy")).to_have_count(2)
    page.get_by_text("40 more").click()
    expect(row(page, "speck1")).to_be_visible()
    page.get_by_label("Inverted").check()
    expect(row(page, "copy")).to_contain_text("70.0%")
    page.focus("#call-tree")
    keys(page, "Home", "ArrowRight", "ArrowDown", "ArrowDown")
    expect(page.locator("tr.current")).to_contain_text(re.compile("20.0%.*parse"))
    keys(page, "ArrowLeft", "ArrowLeft")
    expect(page.locator("tr.current")).to_have_attribute("aria-expanded", "false")

    press(page, "Callers and callees", "#function")
    expect(page.get_by_label("Callers", exact=True)).to_contain_text(re.compile("append.*71.4%.*parse28.6%"))
    press(page, "parse")
    expect(page.get_by_label("Callees", exact=True)).to_contain_text(re.compile("copy66.7%.*parse33.3%"))
    press(page, "Functions")
    expect(row(page, "parse")).to_contain_text(re.compile("10.0%.*30.0%"))
    press(page, "Show all 44")
    expect(page.locator("#view tbody tr")).to_have_count(44)
