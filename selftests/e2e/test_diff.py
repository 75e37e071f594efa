# SPDX-License-Identifier: GPL-2.0-only
"""diff, on a new profile that is twice as long as the old one."""

import pytest

import journals
from commands import output_of, reader

OLD = "main;gone 20\nmain;grows (a.js:5) 30\nmain;same 50\n"
NEW = "main;fresh 10\nmain;grows (a.js:8) 90\nmain;same 100\n"


@pytest.fixture
def pair(tmp_path):
    (tmp_path / "old").write_text(OLD)
    (tmp_path / "new").write_text(NEW)
    return tmp_path / "old", tmp_path / "new"


def sections(*arguments):
    """Each row's change, old and new of self, and its function."""
    _, *parts = output_of("diff", *arguments).split("\n\n")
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
    assert sections(*pair) == [[("+25.00", "25.0%", "50.0%", "f (a.js:11)")],
                               [("-25.00", "75.0%", "50.0%", "f (a.js:10)")]]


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
