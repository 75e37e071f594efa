# SPDX-License-Identifier: GPL-2.0-only
"""Zooming, scrolling, labels, units and keys."""

from selenium.webdriver import Keys

import program_journals
from jvm_journals import ALLOC, PID, JvmJournal
from pages import DEEP, EMIT, from_text, table_of, trail_of


def test_the_tree_shows_name_and_share_at_any_depth(show):
    page = show("-f", "tree", make=DEEP)
    with page.sized(900, 600):
        for scrolled, keys, name in [(0, 45 * Keys.DOWN, "level44"),
                                     (400, " " + Keys.UP, "level43")]:
            page.scroll("#tree", scrolled)
            page.keys(keys)
            assert page.text("#tree .current .name") == name
            assert page.is_in_sight("#tree .current .name", 100)
            assert page.is_in_sight("#tree .current .share", 100)
        page.scroll("#tree", page.box("#row-100")["y"] - 400)
        assert page.is_in_sight("#row-100 .name", 100)
    with page.sized(400, 600):
        page = show("-f", "tree", make=from_text(f"{'long' * 99} 1\n"))
        page.run("byId('tree').scrollLeft = 300")
        page.settle()
        assert page.is_in_sight("#row-1 .share", 100)


def test_a_narrow_row_gives_up_its_package_for_its_method(show):
    name = "org.example.shop." * 8 + "Composer.composeScalarNode"
    for view, row in ("tree", "#row-1"), ("table", "#function-0"):
        page = show(make=from_text(f"{name} 1\n"), address=f"view={view}")
        assert page.box(f"{row} .package")["width"] > 500
        with page.sized(900, 600):
            assert page.box(f"{row} .package")["width"] == 0
            assert page.text(f"{row} .name") == name


def test_the_table_keeps_its_files_in_a_small_window(show):
    page = show(address="view=table")
    with page.sized(900, 600):
        for keys in Keys.DOWN, Keys.ENTER:
            page.keys(keys)
            assert page.is_in_sight("#function-0 .faint", 1000)
        page = show(make=DEEP, address="view=table")
        page.keys(Keys.DOWN)
        page.scroll("#table", 300)
        page.keys(Keys.DOWN)
        assert page.is_in_sight("#table .current .name")


def test_the_mouse_zooms_in_the_tree_and_the_trail_leads_back(show):
    page = show("-f", "tree")
    page.press("#row-5 .name", times=2)
    assert trail_of(page) == ["all", "…", "_start", "main", "emit"]
    assert page.text("#row-0 .name") == EMIT
    page.press("#trail button:nth-of-type(3)")
    assert page.text("#shown").startswith("Zoomed to 920 samples")
    page.press("#row-1 .zoom")
    assert page.text("#shown").startswith("Zoomed to 800 samples")
    page.press("#unzoom")
    assert page.text("#shown") == "1,000 samples selected"
    assert (trail_of(page), page.text("#unzoom")) == ([], "")


def test_a_double_click_zooms_once(show):
    page = show(make=DEEP)
    page.click(page.frame(0.3, 20), times=2)
    assert trail_of(page)[-1] == page.text("#panel h2") == "level19"


def test_a_name_in_the_tree_can_be_marked_and_copied(show):
    page = show("-f", "tree")
    page.keys(Keys.DOWN)
    box = page.box("#row-4 .name")
    y = round(box["y"] + 8)
    page.mouse((round(box["left"] + 1), y), "down",
               (round(box["left"] + box["width"] / 2), y), "up")
    marked = page.run("return String(getSelection())")
    assert marked.startswith("parse") and not marked.endswith(")")
    page.chord(Keys.CONTROL, "c")
    assert page.pasted() == marked


def test_a_tooltip_does_not_go_stale_on_scrolling(show):
    page = show(make=DEEP)
    assert page.hover(page.frame(0.3, 5))["name"] == "level4"
    page.scroll("#flame", -180)
    assert page.tip()["name"] == "level14"
    page.keys("2")
    assert page.hover(page.middle("#row-5 .name"))["name"] == "level4"
    page.scroll("#tree", 180)
    assert (page.tip() or {}).get("name") != "level4"


def test_short_labels_keep_the_class(show):
    labels = {
        "v8::internal::(anonymous namespace)::Scavenger::Run":
            "Scavenger::Run",
        "std::vector<std::pair<int, long>>::clear()": "vector::clear",
        "java.util.concurrent.locks.Lock.lock": "Lock.lock",
        "System.Linq.Enumerable::Sum(int32[])": "Enumerable::Sum",
        "Cart.price (a-rather-long-name.js:12)": "Cart.price"}
    long = "v8::internal::ConcurrentMarkingJobTaskWithALongName::Run"
    page = show("--width", "720", make=from_text(
        "".join(f"{label} 1\n" for label in [*labels, long])))
    page.run("""
        window.drawn = [];
        CanvasRenderingContext2D.prototype.fillText =
          (text) => drawn.push(text);""")
    page.keys("d")
    [cut] = set(page.run("return drawn")) - {"all", *labels.values()}
    assert cut.startswith("Concurr") and cut.endswith("…::Run")
    assert len(page.run("return drawn")) == 7


def large_allocations(directory):
    journal = JvmJournal({"alloc": ALLOC})
    for size, method in (2546759336, "big"), (999600, "mid"), (512, "small"):
        journal.object_event(5, 1, size, PID, f"LA;{method}()V", "[B")
    return journal.write(directory, 10)


def test_bytes_have_their_units(show):
    page = show(make=large_allocations, address="view=table")
    assert [row[1] for row in table_of(page)[:3]] == ["2.55 GB", "1 MB",
                                                      "512 B"]
    assert page.text("#shown") == "2.55 GB selected"


def test_long_numbers_stay_in_their_columns(show):
    page = show("-f", "tree", make=from_text("a 2546759336000\n"))
    for view in "23":
        page.keys(view)
        assert page.run("""
            return [...document.querySelectorAll('#views .number')]
              .filter((cell) => cell.scrollWidth > cell.clientWidth)
              .map((cell) => cell.innerText);""") == []


def test_each_event_has_its_own_words(show):
    page = show(make=program_journals.build)
    page.run("""
        window.drawn = [];
        CanvasRenderingContext2D.prototype.fillText =
          (text) => drawn.push(text);""")
    for event, about, weight, lane, leaf in [
            ("alloc", "4 alloc samples of 1 thread", "Bytes", "Bytes",
             "Class 100.00%"),
            ("off-cpu", "3 off-cpu samples of 3 threads", "Time", "Time",
             "Off CPU 100.00%"),
            ("cpu", "1,000 cpu samples of 9 threads", "Time", "Samples",
             "Unknown 2.00%")]:
        page.run("drawn.length = 0")
        page.choose("#event", event)
        assert page.text("#about").startswith(about)
        assert page.text("#by-weight") == weight
        assert page.run("return drawn[0]") == lane
        assert page.text("#legend").splitlines()[-1] == leaf


def test_a_focused_list_keeps_its_keys(show):
    page = show()
    page["#thread"].send_keys("t")
    assert page.text("#shown") == "80 samples selected"
    assert "threads=" not in page.address()
    page.keys(Keys.ESCAPE, "t")
    assert "threads=1&thread=" in page.address()


def test_only_keys_that_work_are_listed(show):
    def listed(page):
        page.keys("?")
        assert page.text("#keys")
        return set(page.cells("#keys", "dt")[0])

    assert listed(show()) - listed(show(make=DEEP)) == {
        "o", "t", "g", "w", "Drag", "z", "0"}
