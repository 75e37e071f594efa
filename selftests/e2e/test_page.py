# SPDX-License-Identifier: GPL-2.0-only
"""The page in Chromium. journals.warm_up() says what the numbers are."""

import re
import subprocess

import pytest
from selenium.webdriver import Keys

import journals
from commands import output_of, reader
from pages import EMIT, PARSE, tree_of
from rig import ENV, ROOT


def test_hovering_tells_of_a_frame(show):
    page = show()
    assert page.text("#about").startswith(
        "1,000 samples of 3 threads in 1.000 s · 2023-11-14 22:13:20 UTC")
    assert page.hover(page.frame(0.5, 4)) == {
        "name": PARSE,
        "Total": "600 samples (60.00%)",
        "Self": "600 samples (60.00%)",
        "Tier": "Turbofan (66.67%), Ignition (33.33%)",
        "In": "/src/app.js",
        "Lines": "12 (50.00%), 14 (16.67%)",
        "Loaded": "0.000 s  Ignition\n0.200 s  Turbofan"}
    main = page.hover(page.frame(0.5, 3))
    assert (main["Total"], main["Self"]) == ("800 samples (80.00%)",
                                             "0 samples (0.00%)")
    assert page.hover(page.frame(0.5, 5)) is None


def test_frames_have_the_legends_colours(browser, tmp_path):
    output_of("convert", "-", "-o", tmp_path / "page.html",
              data=b"a_[0] 1\nb_[1] 1\nc_[j] 1\nd_[i] 1\ne 1\nf_[k] 1\n")
    page = browser.open(tmp_path / "page.html")
    seen = []
    for _ in "light", "dark":
        for i, name in enumerate(["Interpreted", "Baseline", "JIT compiled",
                                  "Inlined", "Unknown", "Kernel"]):
            seen.append(page.pixel(page.frame((i + 0.7) / 6, 1)))
            assert seen[-1] == page.legend_colour(name)
        page.press("#theme")
    assert len(set(map(tuple, seen))) == 12
    assert "Kernel 16.67%" in page.text("#legend")
    assert "Unknown 16.67%" in page.text("#legend")
    assert not re.search(r"Native \d", page.text("#legend"))
    assert page.hover(page.frame(4.7 / 6, 1))["Tier"] == "Unknown (100.00%)"
    assert not page["#timeline"].is_displayed()


def test_the_legend_explains_unknown_callers_too(browser, tmp_path):
    output_of("convert", "-", "-o", tmp_path / "page.html",
              data=b"a;b_[j] 1\n")
    page = browser.open(tmp_path / "page.html")
    assert page.pixel(page.frame(0.5, 1)) == page.legend_colour("Unknown")


def test_clicking_zooms(show):
    page = show()
    page.click(page.frame(0.2, 4))
    assert page.text("#shown").startswith("Zoomed to 200 samples (20.00%)")
    assert page.text("#loads") == f"1 code load of {EMIT}, 0 recompiled"
    assert [page.hover(page.frame(x, 5))["name"]
            for x in (0.01, 0.74, 0.76, 0.99)] == \
        [EMIT, EMIT, "write", "write"]
    page.click(page.frame(0.5, 0))
    assert page.text("#shown") == "1,000 samples selected"


def test_reversed_it_shows_the_callers_of_a_leaf(show):
    page = show()
    page.press("#reverse")
    assert [(tip["name"], tip["Total"]) for tip in (
        page.hover(page.frame(0.99, level)) for level in range(1, 6))] == [
        (name, "50 samples (5.00%)")
        for name in ("write", EMIT, "main (app.js:1)", "_start", "app")]
    page.press("#icicle")
    page.keys(Keys.DOWN)
    assert page.tip()["name"] == PARSE
    leaf = page.hover(page.frame(0.2, 1, icicle=True))
    assert (leaf["name"], leaf["Self"]) == ("hash", "200 samples (20.00%)")


def test_dragging_selects_a_range(show):
    page = show()
    assert page.text("#loads") == "7 code loads, 1 recompiled"
    page.mouse(page.moment(0.1), "down", page.moment(0.4), "up")
    start, end = (round(float(page[field].get_property("value")) * 1e6)
                  for field in ("#from", "#to"))
    assert (start, end) == pytest.approx((1e5, 4e5), abs=2000)
    count = sum(start <= 1000 * ms < end for ms in range(1000))
    assert page.text("#shown") == f"{count} samples selected"
    assert page.hover(page.frame(0.01, 4))["Total"] == \
        f"{count} samples (100.00%)"
    assert page.text("#loads") == "1 code load, 1 recompiled"

    page.press("#magnify")
    assert page.hover(page.moment(0.001))["name"].startswith(
        f"{start / 1e6:.3f} s to")
    page.press("#all-time")
    page["#from"].send_keys("0.75", Keys.TAB)
    assert page.text("#shown") == "250 samples selected"
    page["#to"].send_keys("0.5", Keys.TAB)
    assert page.text("#nothing") == "No samples are in this selection."


def test_the_timeline_shows_the_warm_up(show):
    page = show()
    assert page.pixel(page.moment(0.1)) == page.legend_colour("Interpreted")
    assert page.pixel(page.moment(0.4)) == page.legend_colour("JIT compiled")
    assert page.pixel(page.moment(0.198, y=112)) == \
        page.legend_colour("JIT compiled")
    assert page.hover(page.moment(0.198))["Recompiled"] == f"{PARSE}  Turbofan"

    page.keys("/", "main")
    assert page.pixel(page.moment(0.1)) == page.legend_colour("Baseline")
    assert page.text("#loads") == "1 code load of the matches, 0 recompiled"


def test_a_workers_own_copy_is_no_recompilation(show):
    def make(directory):
        journal = journals.Journal()
        for tid in 1, 2, 3:
            journal.thread(1, tid, "app")
        for tid, tier in (1, "~"), (2, "~"), (3, "*"), (1, "*"):
            code = journal.load(1, 1, f"JS:{tier}f /a.js:1:1", tid=tid)
        journal.samples([2], 1, 1, [code])
        return journal.write(directory, 3)
    assert show(make=make).text("#loads") == "4 code loads, 2 recompiled"


def test_processes_and_threads_can_be_chosen(show):
    page = show()
    assert page.cells("#process", "option") == [
        ["All processes", "app (10)", "tool (20)"]]
    page.choose("#process", "app (10)")
    assert page.text("#shown") == "920 samples selected"
    assert page.text("#loads") == "6 code loads, 1 recompiled"
    assert page.cells("#thread", "option")[0][1:] == ["app (10)",
                                                      "worker (11)"]
    page.choose("#thread", "worker (11)")
    assert page.text("#shown") == "120 samples selected"
    page.press("#by-weight")
    page.press("#per-thread")
    assert page.hover(page.frame(0.5, 2)) == {"name": "[worker tid=11]",
                                              "Total": "240 ms (100.00%)"}
    page.keys("r", "2")
    assert [row[3:] for row in tree_of(page)] == [
        ["0", "all"], ["0", "app"], ["0", "[worker tid=11]"], ["240", "hash"],
        ["0", "_start"]]


def test_the_keyboard_is_enough(show):
    page = show()
    page.keys(4 * Keys.UP)
    assert page.tip()["name"] == PARSE
    page.keys(Keys.LEFT, Keys.ENTER)
    assert page.text("#shown").startswith("Zoomed to 200 samples")
    page.keys(Keys.BACKSPACE)
    assert page.text("#shown").startswith("Zoomed to 800 samples")
    page.keys(Keys.ESCAPE, "r", "2", Keys.DOWN, Keys.ENTER)
    assert tree_of(page)[0] == ["60.00%", "600", "60.00%", "600", PARSE]


def test_the_tree_opens_and_closes(show):
    page = show("-f", "tree")
    assert [row[1::2] + row[4:] for row in tree_of(page)] == [
        ["1,000", "0", "all"], ["920", "0", "app"], ["920", "0", "_start"],
        ["800", "0", "main (app.js:1)"], ["600", "600", PARSE],
        ["200", "0", EMIT], ["120", "120", "hash"], ["80", "0", "tool"]]
    page.press("#row-5 .twist")
    assert [row[3:] for row in tree_of(page)[6:8]] == [["150", EMIT],
                                                       ["50", "write"]]
    page.press("#row-1 .twist")
    assert [row[4] for row in tree_of(page)] == ["all", "app", "tool"]


def test_the_table_counts_a_recursion_once(show):
    page = show()
    page.press("#show-table")
    assert page.cells("tbody tr", "td")[:3] == [
        ["60.00%", "600", "60.00%", "600", "2", PARSE, "/src/app.js"],
        ["20.00%", "200", "20.00%", "200", "1", "hash", "jit"],
        ["15.00%", "150", "20.00%", "200", "1", EMIT, "/src/app.js"]]
    page.press("#sort-total")
    assert page.cells("tbody tr", ".name")[0] == ["_start"]


def test_options_set_how_it_opens(show):
    page = show("--title", "<b>&amp;", "--total", "--reverse", "--icicle",
                "--width", "500", "--frame-height", "30", "--min-width", "10%",
                "--from", "0.1")
    assert page.text("#title") == page.driver.title == "<b>&amp;"
    assert page["#flame-canvas"].rect["width"] == 500
    assert page["#from"].get_property("placeholder") == "0.100"
    assert page.text("#loads") == "4 code loads, 1 recompiled"
    assert page.hover(page.frame(0.9, 1, True, 30))["Total"] == \
        "500 ms (49.02%)"
    assert page.hover(page.frame(0.99, 1, True, 30)) is None


def test_names_stay_text(show):
    page = show("--threads", make=journals.hostile)
    shown = sorted(journals.HOSTILE.values())
    assert sorted(page.hover(page.frame((i + 0.5) / 10, 3))["name"]
                  for i in range(10)) == shown
    assert page.cells("#thread", "option")[0][1:] == [
        f"{name} ({tid})"
        for tid, name in enumerate(journals.HOSTILE.values(), 1)]
    page.keys("t", "2")
    assert sorted(row[4] for row in tree_of(page)[2:]) == shown
    page.keys("3")
    assert sorted(sum(page.cells("tbody tr", ".name"), [])[:10]) == shown
    for row in range(10):
        page.keys(Keys.ENTER, Keys.DOWN)
        assert page.text("#panel h2") == page.text(f"#function-{row} .name")
    assert len(page.all("script")) == 2 and not page.all("img")


def test_the_deepest_and_the_widest_stacks_open(browser, tmp_path):
    text = "a;" * 99999 + "b 5000\n" + "".join(f"{i} 1\n" for i in range(5000))
    output_of("convert", "-", "-o", tmp_path / "page.html", data=text.encode())
    page = browser.open(tmp_path / "page.html")
    page.keys("/", "b", Keys.ESCAPE, Keys.ENTER)
    assert page.text("#shown").startswith("Zoomed to 5,000 samples (50.00%)")
    assert len(page.address()) < 100
    page.keys(Keys.ESCAPE, "2")
    assert page.all("#tree .row")[-1].text.strip() == "4,901 more"


def test_the_benchmark_runs():
    table = subprocess.check_output(
        [ROOT / "scripts/bench-page", "5000", "500", "1"], env=ENV, text=True)
    assert re.search(r"^open( +[\d.]+){4}$", table, re.M)


def test_an_empty_profile_says_so(browser, tmp_path):
    result = reader("convert", journals.Journal().write(tmp_path, 1))
    assert b"NO SAMPLES" in result.stderr
    page = browser.open(tmp_path / "flamegraph.html")
    assert page.text("#notice") == "This profile has no samples."
