# SPDX-License-Identifier: GPL-2.0-only
"""A function's panel. journals.warm_up() says what most numbers are."""

import os

from selenium.webdriver import Keys

import journals
import program_journals
from commands import output
from pages import (EMIT, MAIN, PARSE, data_of, facts_of, from_text, list_of,
                   table_of)

SITES = from_text("a;f;x 1\nb;f;x 2\nb;c;f;y_[i] 4\nf 8\na;f;f;g;f;x 16\n"
                  + "".join(f"c{n};many 1\n" for n in range(28)) + "z 41\n")


def open_panel(page, name):
    page.keys("3")
    page.search(name, Keys.ESCAPE, Keys.ENTER)
    assert name in page.text("#panel h2")
    return page


def test_it_has_the_whole_function(show):
    page = show()
    page.click(page.frame(0.5, 4))
    assert facts_of(page) == {"name": PARSE, "In": "/src/app.js",
                              "Total": "600 samples (60.00%)",
                              "Self": "600 samples (60.00%)"}
    assert list_of(page, "tiers") == [["40.00%", "400", "Turbofan"],
                                      ["20.00%", "200", "Ignition"]]
    assert list_of(page, "lines") == [["30.00%", "300", "30.00%", "12"],
                                      ["10.00%", "100", "10.00%", "14"],
                                      ["20.00%", "200", "20.00%", "no line"]]
    assert list_of(page, "callers") == [["60.00%", "600", MAIN]]
    assert list_of(page, "function-loads") == [
        ["0.000 s", "Ignition"], ["0.200 s", "Turbofan  recompiled"]]

    page["#from"].send_keys("0.55\t")
    assert facts_of(page)["Total"] == "50 samples (11.11%)"
    page["#from"].send_keys(Keys.BACKSPACE * 2, "7\t")
    assert "no samples in this selection" in page.text("#panel")


def test_call_sites_are_merged_and_a_recursion_counts_once(show):
    page = open_panel(show(make=SITES), "f")
    assert facts_of(page) == {"name": "f", "Total": "31 samples (31.00%)",
                              "Self": "8 samples (8.00%)"}
    assert [row[1:] for row in list_of(page, "callers")] == [
        ["17", "a"], ["16", "f  recursion or overload"], ["16", "g"],
        ["8", "no caller"],
        ["4", "c"], ["2", "b"]]
    assert [row[1:] for row in list_of(page, "callees")] == [
        ["19", "x"], ["16", "f  recursion or overload"], ["16", "g"],
        ["4", "y  inlined"]]
    assert list_of(page, "tiers") == [["31.00%", "31", "Unknown"]]

    open_panel(page, "many")
    page["#callers > button"].click()
    assert len(list_of(page, "callers")) == 28


def test_each_view_opens_it_by_mouse_and_by_keyboard(show):
    page = show()
    page.keys(3 * Keys.UP, " ")
    assert page.text("#panel h2") == MAIN
    assert page.text("#shown") == "1,000 samples selected"
    page.keys("2", 4 * Keys.DOWN, " ")
    assert page.text("#panel h2") == PARSE
    page.press("#row-5 .name")
    assert page.text("#panel h2") == EMIT
    page.keys("3", Keys.DOWN, Keys.ENTER)
    assert page.text("#panel h2") == "hash"
    page.press("#function-0 .name")
    assert page.text("#panel h2") == PARSE
    assert page.text("#loads") == f"2 code loads of {PARSE}, 1 recompiled"
    page.press("#close")
    assert page.text("#panel") == ""


def test_it_leads_to_callers_and_callees(show):
    page = show()
    page.keys("3", "p", 3 * Keys.TAB, Keys.ENTER)
    assert page.text("#panel h2") == MAIN
    page.press("#callees tr:nth-child(2) button")
    assert page.text("#panel h2") == EMIT
    page.go(-1)
    assert page.text("#panel h2") == MAIN
    page.press("#callers button", times=2)
    assert page.text("#panel h2") == "_start"
    page.keys(Keys.ESCAPE, Keys.DOWN, Keys.ENTER)
    assert page.text("#panel h2") == "hash"


def with_inlined_lines(directory):
    journal = journals.Journal()
    journal.load(0, 1, "JS:~before /src/a.js:2:1")
    journal.load(0, 1, "JS:~after /src/a.js:30:1")
    journal.load(0, 1, "JS:~helper /src/lib.js:40:1")
    own = journal.load(0, 1, "JS:*work /src/a.js:10:1", "/src/a.js",
                       [3, 12, 31, 33])
    slow = journal.load(0, 1, "JS:~work /src/a.js:10:1", "/src/a.js", [33])
    other = journal.load(0, 1, "JS:*work /src/a.js:10:1", "/src/lib.js", [41])
    for addr in own, own + 16, own + 32, other, other, own + 48, slow, own:
        journal.samples([1], 1, 1, [addr])
    return journal.write(directory, 2)


def test_lines_of_inlined_functions_are_marked(show):
    page = show(make=with_inlined_lines)
    assert "lib.js:41 (25.00%)" in page.hover(page.frame(0.5, 2))["Lines"]
    assert [row[3] for row in list_of(open_panel(page, "work"), "lines")] == [
        "3  belongs to an inlined function, probably before (a.js:2)",
        "12",
        "31  may belong to an inlined function, after (a.js:30)",
        "33",
        "lib.js:41  belongs to an inlined function, probably "
        "helper (lib.js:40)"]


def test_source_text_is_there_only_when_asked_for(browser, tmp_path):
    source, path = tmp_path / "a.js", tmp_path / "page.html"
    source.write_text("function f() {\n  return '<img src=secret>';\n}\n")
    journal = journals.Journal()
    journal.samples([1], 1, 1, [
        journal.load(0, 1, f"JS:*f {source}:1:1", str(source), [2])])
    journal.write(tmp_path, 2)

    def convert(*options):
        output("convert", tmp_path, "-o", path, *options)
        page = open_panel(browser.open(path), "f (")
        return (b"secret" in data_of(path),
                list_of(page, "lines")[0][3],
                page.cells("#panel", ".source-note")[0])

    has_text, line, [note] = convert("--embed-source")
    assert (has_text, line) == (False, "2") and "was written after" in note
    os.utime(source, (0, 0))
    assert convert("--embed-source") == (
        True, "2  return '<img src=secret>';", [])
    has_text, line, [note] = convert()
    assert (has_text, line) == (False, "2") and "--embed-source" in note


def test_states_and_classes_lead_to_their_places(show):
    page = show(make=program_journals.build, address="view=table")
    for event, first in [
            ("lock", ["40", "Shop.audit  java.lang.Object"]),
            ("alloc", ["3 kB", "Shop.pack  byte[]"]),
            ("off-cpu", ["600", "Shop.ship  [sleeping]"])]:
        page.choose("#event", event)
        assert table_of(page)[0][1::4] == first
    page.press("#function-0 .name")
    assert page.text("#panel h2") == "Shop.ship"
    assert list_of(page, "states") == [["60.00%", "600", "[sleeping]"]]
    assert facts_of(page)["Self"] == "600 ms (60.00%)"
    assert list_of(page, "lines") == [["60.00%", "600", "60.00%", "11"]]
    page.press("#states button")
    assert [row[1:] for row in list_of(page, "places")] == [
        ["600", "Shop.ship"], ["300", "Shop.bill"], ["100", "[collector]"]]


def test_a_stand_in_is_explained_while_stacks_are_whole(show):
    page = show(make=program_journals.build,
                address="view=table&event=off-cpu&weights=1")
    page.press("#function-2 .name")
    assert page.text("#panel h2") == "[collector]"
    assert "no samples" not in page.text("#panel")
    assert list_of(page, "states") == [["10.00%", "100", "[sleeping]"]]
    page.search("[collector]")
    assert page.text("#matched") == "Own code shows the frames of that name"


def test_a_new_theme_keeps_a_lengthened_list(show):
    page = open_panel(show(make=SITES), "many")
    page.press("#callers > button")
    scrolled = page.scroll("#panel", 100)
    page.keys("d")
    assert len(list_of(page, "callers")) == 28
    assert page.scroll("#panel") == scrolled > 0
