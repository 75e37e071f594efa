# SPDX-License-Identifier: GPL-2.0-only
"""The page of a comparison."""

import pytest
from selenium.webdriver import Keys

from commands import output
from jvm_journals import ALLOC, CLOCK, LEAVE, PID
from pages import facts_of, list_of, table_of, tree_of
from program_journals import ProgramJournal

# Only price does more work, and so goes from 49 to 69%.
OLD = "main;audit 300\nmain;gone 10\nmain;price;match 490\nmain;ship 200\n"
NEW = "main;audit 300\nmain;price;match 1113\nmain;ship 200\n"


@pytest.fixture
def compare(browser, tmp_path):
    def open_page(*options):
        output("diff", tmp_path / "old", tmp_path / "new", "-o",
               tmp_path / "diff.html", *options)
        return browser.open(tmp_path / "diff.html")
    return open_page


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "old").write_text(OLD)
    (tmp_path / "new").write_text(NEW)


def test_it_opens_with_the_largest_changes(texts, compare):
    page = compare()
    assert page.cells("#table thead", "th")[0][:5] == [
        "Self ±points", "old", "samples", "new", "samples"]
    assert [row[:5] + row[10:] for row in table_of(page)[:3]] == [
        ["+20.00", "49.00%", "490", "69.00%", "1,113", "match"],
        ["-11.40", "30.00%", "300", "18.60%", "300", "audit"],
        ["-7.60", "20.00%", "200", "12.40%", "200", "ship"]]

    page.keys(Keys.ENTER)
    assert facts_of(page)["Self"] == (
        "+20.00 points, from 490 samples (49.00%) to 1,113 samples (69.00%)")
    assert list_of(page, "callers") == [["+20.00", "490", "1,113", "price"]]
    page.keys("2")
    assert [row[10] for row in tree_of(page)] == [
        "all", "main", "price", "match", "audit", "ship", "gone"]


def test_the_table_has_the_scale_of_the_column_that_it_colours(tmp_path,
                                                               compare):
    (tmp_path / "old").write_text("a;x 10\na;y 10\nb;z 40\nb;w 40\n")
    (tmp_path / "new").write_text("a;x 20\na;y 20\nb;z 30\nb;w 30\n")
    page = compare()
    assert "+10.00 points" in page.text("#legend")
    page.press("#sort-total")
    assert "+20.00 points" in page.text("#legend")


def test_colours_go_by_the_amount_of_change(texts, compare):
    page = compare()
    page.keys("1")
    same = page.legend_colour("Same")
    audit, gone, price, ship = (page.pixel(page.frame(x, 2))
                                for x in (0.2, 0.246, 0.7, 0.98))
    assert page.pixel(page.frame(0.5, 1)) == same
    assert price == page.legend_colour("+20.00 points")
    assert price[0] > price[2] + 100
    assert (page.legend_colour("-20.00")[0] < audit[0] < ship[0] < gone[0]
            < same[0])


def test_unscaled_it_compares_the_amounts(texts, compare):
    page = compare("--no-scale")
    assert page.cells("#table thead", "th")[0][:3] == ["Self ±samples", "old",
                                                       "new"]
    assert [row[:3] + row[6:] for row in table_of(page)[:2]] == [
        ["+623", "490", "1,113", "match"], ["-10", "10", "0", "gone"]]
    page.keys("1")
    assert page.pixel(page.frame(0.2, 2)) == page.legend_colour("Same")
    assert page.pixel(page.frame(0.7, 2)) == page.legend_colour("+623 samples")
    assert page.hover(page.frame(0.7, 2))["Total"] == (
        "+623 samples, from 490 samples (49.00%) to 1,113 samples (69.00%)")


@pytest.mark.parametrize("options, first, described", [
    ("-e wall --no-scale", "+400 200 600 Shop.ship  [sleeping]",
     "+400 ms, from 200 ms (50.00%) to 600 ms (75.00%)"),
    ("-e wall --own", "+25.00 50.00% 200 Shop.ship  [sleeping]",
     "+25.00 points, from 200 ms (50.00%) to 600 ms (75.00%)"),
    ("-e alloc --no-scale", "+4 MB 2 MB 6 MB Shop.pack  byte[]",
     "+4 MB, from 2 MB (50.00%) to 6 MB (75.00%)")])
def test_waits_and_allocations(compare, tmp_path, options, first, described):
    for name, factor in ("old", 1), ("new", 3):
        journal = ProgramJournal({"wall": CLOCK, "wall\n": LEAVE,
                                  "alloc": ALLOC})
        ship, bill, poll = (journal.load(0, 1, f"LShop;{method}()V")
                            for method in ("ship", "bill", "poll"))
        journal.sleep(0, 200 * factor, 1, [ship])
        journal.sleep(0, 100, 2, [bill])
        journal.samples(range(100), 1, 3, [poll])
        for size, method in (2 * factor, "pack"), (1, "label"), (1, "list"):
            journal.object_event(5, 1, size * 10**6, PID,
                                 f"LShop;{method}()V", "[B")
        journal.write(tmp_path / name, 1000)
    page = compare(*options.split())
    row = table_of(page)[0]
    assert " ".join(row[:3] + row[-1:]) == first
    page.keys(Keys.ENTER)
    assert facts_of(page)["Total"] == described
