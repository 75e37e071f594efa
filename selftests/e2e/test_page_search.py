# SPDX-License-Identifier: GPL-2.0-only
"""Searching the page. journals.warm_up() says what most numbers are."""

import pytest
from selenium.webdriver import Keys

from pages import DEEP, from_text, table_of, trail_of

CURRENT = {"1": "#flame-cursor", "2": "#tree .current .name",
           "3": "#table .current .name"}
BOXES = {"1": "#flame", "2": "#tree", "3": "#table"}


def test_it_gives_the_share(show):
    page = show()
    plain = page.pixel(page.frame(0.25, 4))
    for text, matched in [
            ("EMIT", "No match"),
            ("[cut]", "Matched 80 samples (8.00%)"),
            ("[unknown]", "No match"),
            ("parse (", "Matched 600 samples (60.00%)"),
            ("^(hash|write)$", "Matched 250 samples (25.00%)"),
            ("/src/", "Matched 800 samples (80.00%), by name or file"),
            ("  ", ""),
            (" emit  ", "Matched 200 samples (20.00%)")]:
        page.search(text)
        assert page.text("#matched") == matched
    assert page.pixel(page.frame(0.25, 4)) != plain


def test_matches_are_visited_both_ways_round(show):
    page = show()
    page.search("hash|write")
    assert page.text("#position") == "1 of 3"
    seen = []
    for step in (lambda: page.keys(Keys.ENTER), lambda: page.press("#next"),
                 lambda: page.keys("n"), lambda: page.press("#previous"),
                 lambda: page.keys("N")):
        step()
        seen.append((page.text("#position"), page.tip()["Total"].split()[0]))
    assert seen == [("2 of 3", "80"), ("3 of 3", "50"), ("1 of 3", "120"),
                    ("3 of 3", "50"), ("2 of 3", "80")]


@pytest.mark.parametrize("address, totals", [
    ("", ["11", "4"]), ("reverse=1", ["8", "6", "1"])])
def test_a_call_is_one_match_however_many_frames_it_has(show, address, totals):
    page = show(make=from_text("a;f_[j];x 2\na;f_[0];y 1\nb;f;x 4\na;f 8\n"),
                address=f"{address}&search=f")
    seen = []
    for _ in totals:
        page.keys("n")
        seen.append(page.tip()["Total"].split()[0])
    assert seen == totals
    assert page.text("#position") == f"{len(totals)} of {len(totals)}"


@pytest.mark.parametrize("view", "123")
def test_a_match_is_brought_into_view(show, view):
    page = show(make=DEEP)
    page.keys(view)
    page.search("side9")
    for _ in range(2):
        assert page.text("#position").endswith(" of 11")
        assert page.is_in_sight(CURRENT[view])
        page.chord(Keys.SHIFT, Keys.ENTER)
    page.keys(Keys.BACKSPACE, Keys.ENTER)
    page.chord(Keys.SHIFT, 2 * Keys.ENTER)
    assert page.text("#position").endswith(" of 100")
    assert page.is_in_sight(CURRENT[view])


def test_a_search_moves_the_zoom_only_for_as_long_as_it_lasts(show):
    page = show(make=from_text("a;b 9000\nc;d;tiny 1\nc;d 99\nc 900\n"))
    page.click(page.frame(0.5, 2))
    page.search("tiny")
    assert trail_of(page) == ["all", "c", "d"]
    assert page.is_in_sight("#flame-cursor")
    page.keys(Keys.ESCAPE)
    assert trail_of(page) == ["all", "a", "b"]


@pytest.mark.parametrize("view", "123")
def test_the_scroll_position_stays(show, view):
    page = show(make=DEEP)
    page.keys(view)
    box = BOXES[view]
    start = page.scroll(box)
    scrolled = page.scroll(box, -300 if view == "1" else 300)
    assert abs(scrolled - start) == 300
    page.keys("d")
    assert page.scroll(box) == scrolled
    with page.sized(1100, 800):
        assert page.scroll(box) == scrolled
    page.keys("/", "le" if view != "3" else "ro")
    assert view == "3" or page.scroll(box) == scrolled
    page.keys("?", Keys.ESCAPE, "2" if view == "1" else "1", view)
    assert page.scroll(box) == scrolled


def test_the_scroll_position_comes_back_after_a_search_has_zoomed(show):
    page = show(make=DEEP)
    scrolled = page.scroll("#flame", -300)
    page.search("side99")
    assert trail_of(page) and page.scroll("#flame") != scrolled
    page.keys(Keys.ESCAPE)
    assert (trail_of(page), page.scroll("#flame")) == ([], scrolled)


def test_the_table_keeps_the_rows_that_match(show):
    page = show(address="view=table&search=/src/")
    assert [row[5].split()[0] for row in table_of(page)] == [
        "parse", "emit", "main"]
    assert page.text("#position") == "3 matches"


@pytest.mark.parametrize("view", ["table", "tree"])
def test_the_last_of_many_matches_is_shown_without_the_others(show, view):
    page = show(make=from_text("".join(f"main;fn{n} {2000 - n}\n"
                                       for n in range(2000))),
                address=f"view={view}")
    page.search("fn")
    page.chord(Keys.SHIFT, Keys.ENTER)
    assert page.text("#position") == "2,000 of 2,000"
    assert page.text(f"#{view} .current .name") == "fn1999"
    assert page.is_in_sight(f"#{view} .current .name")
    assert len(page.all(f"#{view} .name")) < 200
    page.chord(Keys.SHIFT, Keys.ENTER)
    assert page.text(f"#{view} .current .name") == "fn1998"


def test_more_rows_reach_and_pass_a_distant_match(show):
    page = show(make=from_text("".join(f"fn{n} {300 - n}\n"
                                       for n in range(300))),
                address="view=table&search=fn&match=101")
    assert page.text("#table .current .name") == "fn100"
    for rows in 101, 200:
        page["#table > button"].click()
        assert len(table_of(page)) == rows


def test_the_table_says_where_a_process_matches(show):
    page = show(address="view=table&search=tool")
    assert page.text("#matched").endswith(
        "only in the flame graph and the call tree")


def test_an_empty_selection_has_no_current_function(show):
    page = show(address="view=table&search=parse")
    page["#from"].send_keys("5\t")
    page.run("document.activeElement.blur()")
    page.keys("p")
    assert page.text("#nothing") and not page.text("#panel")
