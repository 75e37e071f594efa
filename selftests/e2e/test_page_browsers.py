# SPDX-License-Identifier: GPL-2.0-only
"""The main paths through the page, in Firefox as in Chromium.
journals.warm_up() says what the numbers are."""

import pytest
from selenium.webdriver import Keys

import journals
from browser import firefox
from pages import DEEP, EMIT, MAIN, PARSE, list_of, table_of, trail_of
from runtimes import fetch


@pytest.fixture(scope="module")
def shared_firefox():
    with firefox(fetch("geckodriver-0") / "bin/geckodriver") as started:
        yield started


@pytest.fixture(params=["browser", "shared_firefox"],
                ids=["chromium", "firefox"])
def page(request, shown_pages):
    page = request.getfixturevalue(request.param).open(
        shown_pages(journals.warm_up))
    yield page
    assert page.console() == []


def test_back_undoes_each_step_and_reloading_keeps_them(page):
    def shown():
        return [page.text(part) for part in ("#shown", "#matched", "#tree",
                                             "#trail", "#panel")]

    history = [shown()]
    for step in (lambda: page.search("emit"),
                 lambda: page.click(page.frame(0.2, 4)),
                 lambda: page.press("#callers button"),
                 lambda: page.press("#show-tree"),
                 lambda: page.mouse(page.moment(0.7), "down",
                                    page.moment(0.9), "up")):
        step()
        assert shown() not in history
        history.append(shown())
    assert trail_of(page)[-1] == "emit" and page.text("#panel h2") == MAIN

    for before in reversed(history[:-1]):
        page.go(-1)
        assert shown() == before
    page.go(5)
    page.reload()
    assert shown() == history[-1]


def test_names_can_be_copied(page):
    for name, steps in [
            (PARSE, lambda: page.mouse(page.frame(0.5, 4))),
            (MAIN, lambda: page.keys("2", 3 * Keys.DOWN)),
            ("hash", lambda: page.keys("3", Keys.DOWN))]:
        steps()
        page.chord(Keys.CONTROL, "c")
        assert page.pasted() == name
        page.keys(Keys.ESCAPE)
    page.press("#function-2 .name")
    page.press("#copy")
    assert page.pasted() == EMIT


def test_the_views_and_the_panel_have_the_numbers(page):
    assert page.pixel(page.frame(0.7, 4)) == page.legend_colour("JIT compiled")
    assert page.hover(page.frame(0.5, 4))["Total"] == "600 samples (60.00%)"
    page.keys("o", "3", 2 * Keys.DOWN)
    assert table_of(page)[1][:4] == ["20.00%", "200", "20.00%", "200"]
    page.search("emit", Keys.ESCAPE, Keys.ENTER)
    assert list_of(page, "callees") == [["15.00%", "150",
                                         f"{EMIT}  recursion or overload"]]


def test_a_deep_match_comes_into_view(page, shown_pages):
    page.open(shown_pages(DEEP), "search=level90&match=1")
    assert page.is_in_sight("#flame-cursor")
    page.keys("2")
    assert page.text("#tree .current .name") == "level90"
    assert page.is_in_sight("#tree .current .name", 100)
