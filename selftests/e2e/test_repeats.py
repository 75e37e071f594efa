# SPDX-License-Identifier: GPL-2.0-only
"""A stack is named once for all its repeats, but only while that is right."""

import struct

import pytest

from commands import output_of, reader
from journals import WHOLE, Journal
from readers import collapsed


@pytest.fixture
def journal():
    """Has 100 samples with the same addresses, in thread 11."""
    journal = Journal()
    journal.thread(10, 10, "app", exec_at=0.1)
    journal.thread(10, 11, "worker")
    journal.stack = [journal.load(0.2, 10, name)
                     for name in ("_start", "caller", "leaf")]
    journal.samples(range(1, 101), 10, 11, journal.stack)
    return journal


def stacks(journal, directory, *options):
    return collapsed(output_of("convert", journal.write(directory, 200),
                               "-f", "collapsed", *options))


def test_a_load_over_any_frame_ends_the_repeats(journal, tmp_path):
    journal.load(30.5, 10, "new_leaf", over=journal.stack[2])
    journal.load(40.5, 10, "new_caller", over=journal.stack[1])
    assert stacks(journal, tmp_path) == {
        ("_start", "caller", "leaf"): 30,
        ("_start", "caller", "new_leaf"): 10,
        ("_start", "new_caller", "new_leaf"): 60}


def test_an_exec_ends_them(journal, tmp_path):
    journal.thread(10, 10, "other", exec_at=30.5)
    assert stacks(journal, tmp_path)["_start", "caller", "leaf"] == 30


def test_a_new_thread_with_the_same_id_ends_them(journal, tmp_path):
    journal.fork(30.5, 10, 11, parent=10)
    assert {stack[0]: count for stack, count in
            stacks(journal, tmp_path, "--threads").items()} == {
        "[worker tid=11]": 30, "[app tid=11]": 70}


def test_repeats_count_in_the_summary(journal, tmp_path):
    for i in range(100):
        journal.samples([101 + i / 2] * 3, 10, 11, [0x500 + i])
    summary = reader("convert", journal.write(tmp_path, 200)).stderr.decode()
    assert "unnamed   50.0% of frames, 75.0% of leaves" in summary
    assert "cut       75.0% of stacks" in summary


def test_a_range_has_the_labels_of_the_whole(tmp_path):
    """Only a sample shows that code from a sighting ran."""
    made = Journal()
    for time, folder in (10, "a"), (60, "b"):
        name = f"JS:*handle /src/{folder}/index.js:1:1".encode()
        made.add(282, time, struct.pack(
            "<IIQIIII", 1, 16, 0x1000, 0, len(name), 0, 0) + name)
        made.samples(range(time, time + 5), 1, 1, [0x1000 | 1 << 58],
                     flags=WHOLE)
    text = output_of("convert", made.write(tmp_path, 100), "-f", "collapsed",
                     "--from", "0.05")
    assert text == "handle (b/index.js:1) 5\n"


def test_and_the_unit_of_the_whole(tmp_path):
    made = Journal()
    made.add(270, 0, struct.pack("<IIIIQQ", 0, 1, 1, 0, 2, 1) + b"faults\n\0")
    stack = [made.load(0, 1, "f")]
    made.samples([10], 1, 1, stack, period=3, flags=WHOLE)
    made.samples([60], 1, 1, stack, period=7, flags=WHOLE)
    assert output_of("convert", made.write(tmp_path, 100), "-f", "collapsed",
                     "--from", "0.05") == "f 7\n"


@pytest.mark.parametrize("options, name", [
    ((), "h\\x01"), (("--tiers",), "h\\x01 [Turbofan]")])
def test_a_load_without_samples_still_counts_for_labels(tmp_path, options,
                                                        name):
    """Collapsed stacks show no loads, so only namesakes get named."""
    made = Journal()
    made.load(0, 1, "JS:*h\x01 /src/a/index.js:1:1")
    stack = [made.load(1, 1, "JS:*h\x01 /src/b/index.js:1:1")]
    made.samples([10], 1, 1, stack, flags=WHOLE)
    assert output_of("convert", made.write(tmp_path, 100), "-f", "collapsed",
                     *options) == f"{name} (b/index.js:1) 1\n"
