# SPDX-License-Identifier: GPL-2.0-only
"""The address holds the page's state, and Back undoes a step."""

import pytest
from selenium.webdriver import Keys

import journals
import program_journals
from pages import MAIN, PARSE, from_text, trail_of


def all_that_shows(page):
    return page.run("""
        return [document.documentElement.className,
          ...['time', 'finding', 'note', 'tree', 'table', 'panel', 'legend',
              'shown'].map(byId).map((e) => e.hidden || e.innerText),
          ...[...document.querySelectorAll('input, select')]
            .map((field) => field.value),
          ...[...document.querySelectorAll('[aria-pressed]')]
            .map((e) => e.innerText + e.getAttribute('aria-pressed')),
          byId('timeline').toDataURL()];""")


def test_reloading_keeps_all_of_the_state(show):
    page = show(make=program_journals.build)
    page.choose("#event", "off-cpu")
    page.choose("#process", "java Shop (1)")
    page.choose("#thread", "worker-1 (2)")
    page["#from"].send_keys("0.25\t0.8\t")
    page.keys("z", "w", "o", "g", "i", "r", "d", "3")
    page.press("#sort-total")
    page.keys("2", 3 * Keys.DOWN, Keys.ENTER, "/", "s", Keys.ENTER)
    assert [part.split("=")[0] for part in page.address().split("&")] == [
        "view", "event", "reverse", "icicle", "pools", "own", "pid", "thread",
        "range", "axis", "zoom", "search", "match", "function", "sort",
        "theme"]
    before = all_that_shows(page)
    assert all_that_shows(page.reload()) == before
    page.keys("3")
    assert page.text("[aria-sort]") == "Total"


def test_a_run_of_typing_or_of_matches_is_one_step(show):
    page = show()
    page.keys("/", "hash", 3 * Keys.ENTER)
    assert page.text("#position") == "2 of 2"
    page.go(-1)
    assert page.text("#position") == "1 of 2"
    page.go(-1)
    assert (page.address(), page.text("#matched")) == ("", "")
    assert page["#search"].get_property("value") == ""


def test_an_address_that_the_browser_refuses_is_set_later(show):
    page = show()
    page.run("""
        history.pushState = () => {
          delete history.pushState;
          throw new DOMException('too many calls', 'SecurityError');
        };""")
    page.keys("2")
    page.wait(page.address)
    assert page.address() == "view=tree"


def test_odd_names_survive(show):
    name = "a&b=c#d%41+e 函数.*"
    page = show(make=from_text(f"__proto__;{name} 1\nother 1\n"))
    page.search(name, Keys.DOWN, Keys.ENTER)
    page.reload()
    assert page.text("#panel h2") == trail_of(page)[-1] == name
    assert page["#search"].get_property("value") == name
    assert page.text("#note") == ""


def test_an_address_means_the_same_functions_in_another_page(show):
    page = show(make=from_text("a;b 1\nc 1\n"))
    page.search("b", Keys.ESCAPE, Keys.ENTER)
    address = page.address()
    page = show(make=from_text("d;e 5\nc 1\na;b 2\n"), address=address)
    assert page.text("#shown").startswith("Zoomed to 2 samples")
    page = show(address=address + "&view=tree")
    assert page.text("#note").endswith("was ignored: zoom, function.")
    assert page.text("#shown") == "1,000 samples selected"
    assert page["#tree"].is_displayed()


@pytest.mark.parametrize("make, parts", [
    (journals.warm_up, [
        "view=constructor", "event=alloc", "pid=7", "thread=x", "range=a_1",
        "range=1", "axis=0.5_0.1", "axis=0_", "zoom=*", "function=",
        "match=-1", "sort=%", "%ff", "__proto__=1"]),
    (from_text("a 1000\n"), ["range=0_1", "threads=1", "sort=loads"])])
def test_a_damaged_address_gives_a_working_page(show, make, parts):
    page = show(make=make)
    for part in parts:
        page.driver.execute_async_script("""
            addEventListener('popstate', () => arguments[1](), {once: true});
            location.hash = arguments[0];""", part)
        assert page.text("#note").startswith("The address is damaged"), part
        assert page.text("#shown") == "1,000 samples selected"
    page.keys("2")
    assert (page.text("#note"), page.address()) == ("", "view=tree")


def test_a_zoom_outlasts_a_selection_that_lacks_it(show):
    page = show()
    page.click(page.frame(0.5, 4))
    page["#from"].send_keys("0.7\t")
    assert page.text("#note") == (
        f"The zoom is on a call of {PARSE} that has no samples in this "
        f"selection. Until it has, {MAIN} is shown.")
    assert page.text("#trail .absent") == "parse"
    page.reload()
    for step in (lambda: page.press("#all-time"),
                 lambda: [page.choose("#thread", thread)
                          for thread in ("worker (11)", "All threads")],
                 lambda: page.keys("rr", "tt")):
        step()
        assert page.text("#shown").startswith("Zoomed to 600 samples")
        assert page.text("#note") == ""


def test_a_zoom_outlasts_an_event_that_lacks_it(show):
    page = show(make=program_journals.build)
    page.search("Shop.price", Keys.ESCAPE, Keys.ENTER)
    page.choose("#event", "lock")
    assert "call of Shop.price that has no samples" in page.text("#note")
    page.choose("#event", "cpu")
    assert page.text("#shown").startswith("Zoomed to 350 samples")
