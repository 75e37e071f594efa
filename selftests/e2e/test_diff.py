# SPDX-License-Identifier: GPL-2.0-only
"""diff, on a new profile that is twice as long as the old one."""

import pytest

import journals
from commands import output, output_of, reader

OLD = "main;gone 20\nmain;grows (a.js:5) 30\nmain;same 50\n"
NEW = "main;fresh 10\nmain;grows (a.js:8) 90\nmain;same 100\n"


@pytest.fixture
def pair(tmp_path):
    (tmp_path / "old").write_text(OLD)
    (tmp_path / "new").write_text(NEW)
    return tmp_path / "old", tmp_path / "new"


def sections(*arguments, run=output_of):
    """Each row's change, old and new of self, and its function."""
    _, *parts = run("diff", *arguments).split("\n\n")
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
    assert [[row[3] for row in part] for part in sections(*pair)] == [
        ["f (a.js:2)"], ["f (a.js:1)"]]


def test_namesakes_are_paired_in_order(pair):
    pair[0].write_text("f (a.js:9) 3\nf (a.js:10) 1\n")
    pair[1].write_text("f (a.js:10) 3\nf (a.js:11) 3\n")
    assert sections(*pair, run=output) == [
        [("+25.00", "25.0%", "50.0%", "f (a.js:11)")],
        [("-25.00", "75.0%", "50.0%", "f (a.js:10)")]]


def with_lines(name, counts):
    return "".join(f"{name} (a.js:{line}) {count}\n"
                   for line, count in counts.items())


@pytest.mark.parametrize("shift", [0, 1, 7])
def test_namesakes_move_with_the_functions_around_them(pair, shift):
    """Of three, the first runs only before and the last only afterwards."""
    pair[0].write_text(with_lines("f", {11: 10, 12: 50})
                       + "head (a.js:5) 1\ntail (a.js:20:3) 1\n")
    pair[1].write_text(
        with_lines("f", {12 + shift: 50, 13 + shift: 10})
        + f"head (a.js:{5 + shift}) 1\ntail (a.js:{20 + shift}:9) 1\n")
    assert sections(*pair, "--no-scale") == [
        [("+10", "-", "10", f"f (a.js:{13 + shift})")],
        [("-10", "10", "-", f"f (a.js:{11 + shift})")]]


def test_so_do_those_on_one_line(pair):
    pair[0].write_text("head (a.js:1:9) 1\nf (a.js:1:20) 1\nf (a.js:1:30) 5\n"
                       "tail (a.js:1:90) 1\n")
    pair[1].write_text("head (a.js:1:19) 1\nf (a.js:1:40) 6\n"
                       "tail (a.js:1:100) 1\n")
    assert sections(*pair, "--no-scale") == [
        [("+1", "5", "6", "f (a.js:1:40)")],
        [("-1", "1", "-", "f (a.js:1:30)")]]


@pytest.mark.parametrize("new, others, share", [
    ({3: 50, 4: 10}, 40, "60.0%"), ({3: 10, 4: 49, 5: 1}, 40, "60.0%"),
    ({3: 50, 4: 10}, 2000, None), ({2: 50, 3: 10}, 40, None)])
def test_a_guess_that_matters_gets_a_warning(pair, new, others, share):
    for path, counts in zip(pair, ({2: 10, 3: 50}, new)):
        path.write_text(with_lines("f", {1: others, **counts}))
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
