# SPDX-License-Identifier: GPL-2.0-only
"""diff, on a new profile that is twice as long as the old one."""

import re

import pytest

import journals
from commands import diff_of, output, output_of, reader

OLD = "main;gone 20\nmain;grows (a.js:5) 30\nmain;same 50\n"
NEW = "main;fresh 10\nmain;grows (a.js:8) 90\nmain;same 100\n"


@pytest.fixture
def pair(tmp_path):
    (tmp_path / "old").write_text(OLD)
    (tmp_path / "new").write_text(NEW)
    return tmp_path / "old", tmp_path / "new"


def sections(*arguments, warns=False):
    """Each row's change, old and new of self, and its function."""
    _, *parts = diff_of(*arguments, warns=warns).split("\n\n")
    return [[(*row.split()[:3], row.split(None, 6)[6])
             for row in part.splitlines()[1:]] for part in parts]


def test_the_table_is_scaled_and_follows_a_function_that_moved(pair):
    assert sections(*pair) == [
        [("+15.00", "30.0%", "45.0%", "grows (a.js)"),
         ("+5.00", "-", "5.0%", "fresh")],
        [("-20.00", "20.0%", "-", "gone")]]


def test_the_table_unscaled(pair):
    assert sections(*pair, "--no-scale", "-X", "fresh") == [
        [("+60", "30", "90", "grows (a.js)"), ("+50", "50", "100", "same")],
        [("-20", "20", "-", "gone")]]


def test_namesakes_keep_their_lines(pair):
    pair[0].write_text("f (a.js:1) 1\nf (a.js:2) 1\n")
    pair[1].write_text("f (a.js:2) 1\n")
    assert [[row[3] for row in part] for part in sections(
        *pair, warns=True)] == [["f (a.js:2)"], ["f (a.js:1)"]]


def test_namesakes_are_paired_in_order(pair):
    pair[0].write_text("f (a.js:9) 3\nf (a.js:10) 1\n")
    pair[1].write_text("f (a.js:10) 3\nf (a.js:11) 3\n")
    assert sections(*pair, warns=True) == [
        [("+25.00", "25.0%", "50.0%", "f (a.js:11)")],
        [("-25.00", "75.0%", "50.0%", "f (a.js:10)")]]


def write_short(pair, *profiles):
    """In the short form, "f:3=50" is f (a.js:3) with 50 samples."""
    for path, profile in zip(pair, profiles):
        path.write_text("".join(
            f"{name} (a.js:{place}) {count or 1}\n" for name, place, count
            in re.findall(r"(\w+):([\d:]+)=?(\d*)", profile)))


@pytest.mark.parametrize("old, new, changes, warns", [
    # One runs only before and one only afterwards, or two edits cancel out.
    ("a:5 f:11=10 f:12=50 z:20:3", "a:12 f:19=50 f:20=10 z:27:9",
     {"f (a.js:20)": "+10", "f (a.js:11)": "-10"}, True),
    ("a:5 f:11=10 f:12=50 z:20:3", "a:4 f:11=50 z:19:9",
     {"f (a.js:11 in the old profile)": "-10"}, False),
    ("a:1:9 f:1:20 f:1:30=5 z:1:90", "a:1:19 f:1:40=6 z:1:100",
     {"f (a.js:1:40)": "+1", "f (a.js:1:20 in the old profile)": "-1"}, False),
    # The first is deleted, and the second moves to its line.
    ("a:5 f:12=40 m:20 f:22=10 z:30", "a:5 m:10 f:12=50 z:20",
     {"f (a.js:12)": "+40", "f (a.js:12 in the old profile)": "-40"}, False),
    ("a:5 f:8=40 b:20 c:40 f:65=9 z:70", "a:5 b:10 c:30 f:55=9 f:57=7 z:60",
     {"f (a.js:57)": "+7", "f (a.js:8)": "-40"}, False),
    # A name that each profile has once may still be two functions.
    ("a:5 f:11=50 z:20", "a:5 f:13=50 z:20", {}, True),
    ("a:5 get:8 f:10=50 f:30=10 z:50", "a:5 get:28 f:10=50 f:30=10 f:40 z:50",
     {"f (a.js:40)": "+1"}, False),
    # A line is indented, and two lines are put before the first.
    ("a:2 f:3:20=50 f:3:40=10 z:9", "a:2 f:3:22=50 f:3:42=10 z:9", {}, True),
    ("a:2 f:3:20=50 f:4:20=10 z:9", "a:2 f:3:22=50 f:4:22=10 z:9", {}, False),
    ("f:1=50 m:5 f:10=10 z:20", "f:3=50 m:7 f:12=10 z:22", {}, True),
])
def test_namesakes_move_with_the_functions_around_them(pair, old, new, changes,
                                                       warns):
    write_short(pair, old, new)
    parts = sections(*pair, "--no-scale", warns=warns)
    assert {row[3]: row[0] for part in parts for row in part} == changes


@pytest.mark.parametrize("new, top, share", [
    ("f:3=50 f:4=10", 40, "60.0%"), ("f:3=10 f:4=49 f:5", 40, "60.0%"),
    ("f:3=50 f:4=10", 2000, None), ("f:2=50 f:3=10", 40, None)])
def test_a_guess_that_matters_gets_a_warning(pair, new, top, share):
    write_short(pair, f"f:1={top} f:2=10 f:3=50", f"f:1={top} {new}")
    said = reader("diff", *pair).stderr.decode()
    assert (f"{share} of the new profile is in functions that may be paired "
            "wrongly, such as f (a.js:" in said if share else not said)


def test_large_amounts_stay_in_their_columns(pair):
    pair[0].write_text("f 294446240000\n")
    pair[1].write_text("f 489121440000\n")
    heading, row = output_of("diff", *pair, "--no-scale").splitlines()[4:6]
    assert row.split() == 2 * [
        "+194,675,200,000", "294,446,240,000", "489,121,440,000"] + ["f"]
    assert heading.index("function") == row.index("f")


def test_files_of_one_name_are_told_apart(tmp_path):
    for name, counts in ("old", (3, 1)), ("new", (1, 3)):
        journal = journals.Journal()
        for folder, count in zip("ab", counts):
            work = journal.load(0, 1, f"JS:*f /src/{folder}/lib/index.js:1:1")
            journal.samples(range(count), 1, 1, [work])
        journal.write(tmp_path / name, 10)
    assert [[row[::3] for row in part] for part in sections(
        tmp_path / "old", tmp_path / "new", "-X", "none")] == [
        [("+50.00", "f (b/lib/index.js)")], [("-50.00", "f (a/lib/index.js)")]]


def test_a_recording_equals_its_own_collapsed_stacks(tmp_path):
    text = output_of("convert", journals.warm_up(tmp_path), "-f", "collapsed")
    assert output_of("diff", tmp_path, "-", data=text.encode()).endswith(
        "\nnothing grew\n\nnothing shrank\n")


def test_also_with_a_namesake_before_another_function_on_its_line(tmp_path):
    journal = journals.Journal()
    for name in "f /a.js:5:1", "g /a.js:5:40", "f /a.js:9:1":
        journal.samples(range(3), 1, 1, [journal.load(0, 1, f"JS:*{name}")])
    journal.write(tmp_path, 10)
    text = output("convert", tmp_path, "-f", "collapsed")
    assert reader("diff", tmp_path, "-", data=text.encode()).stdout.endswith(
        b"\nnothing grew\n\nnothing shrank\n")


@pytest.mark.parametrize("new, options, phrase", [
    ("", [], "has no samples to compare"),
    (NEW, ["-f", "jfr"], "diff has no format 'jfr'"),
    (NEW, ["--from", "1"], "have no times"),
    (NEW, ["--title", "x"], "no effect on the format table"),
])
def test_what_cannot_be_compared_is_refused(pair, new, options, phrase):
    pair[1].write_text(new)
    result = reader("diff", *pair, *options)
    assert result.returncode and not result.stdout
    assert phrase in result.stderr.decode()
