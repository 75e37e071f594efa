# SPDX-License-Identifier: GPL-2.0-only
"""Ranges of time on the page. journals.warm_up() has a sample each 1 ms."""

import re

from selenium.webdriver import Keys

from pages import PARSE, facts_of, list_of


def type_range(page, start, end):
    page.run("""
        [byId('from').value, byId('to').value] = arguments;
        byId('to').dispatchEvent(new Event('change'));""", start, end)


def test_the_views_count_no_more_than_a_magnified_timeline_shows(show):
    page = show()
    page["#from"].send_keys("0.2\t0.4\t")
    page.keys("z")
    page.mouse(page.moment(0.25), "down", page.moment(0.5), "up")
    assert re.fullmatch(r"5[01] samples selected", page.text("#shown"))
    page.click(page.moment(0.8))
    assert page.text("#shown") == "200 samples selected"
    assert page.hover(page.moment(0.001))["name"].startswith("0.200 s to")

    type_range(page, "0.3", "0.9")
    assert page.text("#shown") == "600 samples selected"
    assert page.hover(page.moment(0.001))["name"].startswith("0.000 s to")


def test_an_odd_range_is_explained(show):
    page = show("--from", "0.1", "--to", "0.9")
    lasts = "The profile lasts from 0.100 s to 0.900 s."
    for start, end, count, note in [
            ("0.6", "0.2", 0, "The range ends before it begins."),
            ("0.2", "0.2", 0, "The range ends where it begins."),
            ("5", "", 0, f"The range lies outside the profile. {lasts}"),
            ("0", "0.05", 0, f"The range lies outside the profile. {lasts}"),
            ("0", "0.3", 200,
             f"The range reaches beyond the profile. {lasts}"),
            ("0.2", "", 700, "")]:
        type_range(page, start, end)
        assert page.text("#note") == note
        assert page.text("#shown") == f"{count} samples selected"


def test_a_drag_shows_its_times_and_escape_cancels_it(show):
    page = show(address="range=0_0.9")
    plain = page.pixel(page.moment(0.7))
    page.mouse(page.moment(0.1), "down", page.moment(0.4))
    tip = page.tip()
    assert re.fullmatch(r"0\.(099|10[01]) s to 0\.(399|40[01]) s", tip["name"])
    assert re.fullmatch(r"0\.(299|30[01]) s", tip["Length"])
    assert page.pixel(page.moment(0.7)) != plain
    page.keys(Keys.ESCAPE)
    assert (page.tip(), page.pixel(page.moment(0.7))) == (None, plain)
    page.mouse("up")
    assert page.text("#shown") == "900 samples selected"


def test_a_page_that_was_cut_keeps_the_recordings_times(show):
    page = show("--from", "0.1", "--to", "0.9")
    assert page.hover(page.moment(0.001))["name"].startswith("0.100 s to")
    page["#from"].send_keys("0.15\t0.3\t")
    page.keys("z", "3", Keys.ENTER)
    page.reload()
    assert page.text("#note") == ""
    assert page.hover(page.moment(0.001))["name"].startswith("0.150 s to")
    assert facts_of(page)["name"] == PARSE
    assert [row[1:] for row in list_of(page, "tiers")] == [
        ["100", "Turbofan"], ["50", "Ignition"]]
    assert list_of(page, "function-loads") == [
        ["0.200 s", "Turbofan  recompiled"]]
