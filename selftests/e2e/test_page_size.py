# SPDX-License-Identifier: GPL-2.0-only
"""Pages of so many samples that their times are rounded to steps."""

import subprocess

import pytest

from jvm_journals import CLOCK, LOCK, JvmJournal
from pages import table_of
from readers import collapsed
from rig import ENV, PLAIN


def convert(*arguments):
    """The plain build, since the sanitizers would take many seconds."""
    return subprocess.run([PLAIN / "jitprof-read", "convert", *arguments],
                          env=ENV, check=True, capture_output=True,
                          text=True).stdout


def lengthened(journal, directory, samples):
    """The journal's second again and again, but for its locks."""
    (directory / "long").mkdir()
    subprocess.run([PLAIN / "selftests/bench/lengthen",
                    journal.write(directory / "short", 1000),
                    directory / "long", str(samples)], check=True)
    convert(directory / "long", "-o", directory / "page.html")
    return directory


@pytest.fixture(scope="module")
def million(tmp_path_factory):
    journal = JvmJournal({"cpu": CLOCK, "lock": LOCK})
    even, uneven = (journal.compile(0, f"LA;{name}()V", "C2")
                    for name in ("even", "uneven"))
    for time in range(1000):
        if time % 3:
            journal.sample(time, "cpu", [even])
        else:
            journal.sample(time, "cpu", [uneven], 10**6 * (1 + time % 7))
    # Waits within a step, across the end of one, and over many
    for time in range(0, 500, 4):
        journal.block(time, time + 3, "LA;brief()V")
    journal.block(100, 900, "LA;long()V", tid=2)
    return lengthened(journal, tmp_path_factory.mktemp("million"), 1_100_000)


@pytest.mark.parametrize("event, amount, start, end", [
    ("cpu", "samples", "0.5", "1000.25"), ("cpu", "total", "7.125", "7.25"),
    ("lock", "total", "0.125", "0.375"), ("lock", "samples", "0.25", "0.375")])
def test_a_range_of_whole_steps_is_exact(browser, million, event, amount,
                                         start, end):
    stacks = collapsed(convert(million / "long", "-o", "-", "-e", event,
                               f"--{amount}", "--from", start, "--to", end))
    unit = 10**6 if amount == "total" else 1
    page = browser.open(million / "page.html", "&".join([
        "view=table", f"event={event}", f"weights={int(unit > 1)}",
        f"range={start}_{end}"]))
    assert page.text("#time-step") == "Times are in steps of 15.625 ms."
    shown = {row[5].split()[0]: row[1] for row in table_of(page)
             if row[1] != "0"}
    assert shown == {name: f"{count // unit:,}"
                     for stack, count in stacks.items()
                     for name in stack if name.startswith("A.")}


def test_a_range_is_widened_to_whole_steps(browser, million):
    page = browser.open(million / "page.html")
    page["#from"].send_keys("0.13\t0.49\t")
    assert page.address() == "range=0.125_0.5"
    assert page.text("#shown") == "375 samples selected"
    page.keys("z")
    assert page.hover(page.moment(0.99))["name"] == "0.484 s to 0.500 s"


def test_a_million_samples_take_under_a_byte_each(million):
    assert (million / "page.html").stat().st_size < 1_000_000


def test_many_stacks_get_longer_steps(browser, tmp_path):
    """With the shortest step, these 3,000 stacks would need a row for each
    sample, and so would exceed the page's room."""
    journal = JvmJournal({"cpu": CLOCK})
    for n in range(3000):
        code = journal.compile(0, f"LA;m{n}()V", "C2")
        journal.sample(n * 37 % 1000, "cpu", [code])
    page = browser.open(lengthened(journal, tmp_path, 4_500_000) / "page.html")
    assert page.text("#time-step") == "Times are in steps of 2 s."
    assert page.text("#shown") == "4,500,000 samples selected"
    assert (tmp_path / "page.html").stat().st_size < 6_000_000
