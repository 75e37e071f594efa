# SPDX-License-Identifier: GPL-2.0-only
"""pprof files as inputs, beside `go tool pprof`."""

import subprocess

import pytest

import journals
from commands import output, output_of
from foreign import (converted, encoded_pprof, our_totals, pprof_totals,
                     refusal, small_pprof, stacks_of)
from otlp import read_otlp
from pages import data_of
from pprof import Pprof
from rig import WORKLOADS

CPU = [("samples", "count"), ("cpu", "nanoseconds")]
# For each of Go's profiles: our options, and pprof's sample type and unit.
GOS = {
    "cpu": [("--samples", "samples", "count"), ("--total", "cpu", "ns")],
    "heap": [("", "inuse_space", "B"), ("-e alloc_space", "alloc_space", "B"),
             ("-e alloc_space --samples", "alloc_objects", "count"),
             ("-e inuse_objects", "inuse_objects", "count")],
    "block": [("", "delay", "ns"), ("--samples", "contentions", "count")],
    "goroutine": [("", "goroutine", "count")],
}


def test_gos_profiles_have_pprofs_totals(tmp_path):
    subprocess.run(["go", "run", WORKLOADS / "profiled.go"], cwd=tmp_path,
                   check=True, timeout=120)
    for name, views in GOS.items():
        for options, sample_type, unit in views:
            expected = pprof_totals(tmp_path / name, sample_type, unit)
            assert expected[1]["main.main"]
            assert our_totals(tmp_path / name, *options.split()) == expected
    output("convert", tmp_path / "cpu", "--embed-source", "-o",
           tmp_path / "a.html")
    assert b"6364136223846793005" in data_of(tmp_path / "a.html")


def test_our_own_file_comes_back(tmp_path):
    recording, path = journals.warm_up(tmp_path / "out"), tmp_path / "a.pprof"
    output_of("convert", recording, "-o", path)
    for options in (["--samples"], ["--total", "--threads"],
                    ["--total", "--pid", "20"],
                    ["--samples", "--thread", "worker"]):
        assert stacks_of(path, "--processes", *options) == \
            stacks_of(recording, "--processes", *options)
    assert "30.0%   300" in output("convert", path, "-f", "top", "--lines",
                                   "--samples")


def test_inlined_lines_labels_units_and_missing_symbols():
    stacks, said = converted("-", "--total", "--threads", data=small_pprof())
    assert stacks == {"[worker tid=7];main;parse;peek": 30_000,
                      "[all threads];main;[unknown in x.so]": 10_000}
    assert "labels that jitprof does not show, such as span;" in said
    assert "innermost function in 25.0% of its samples" in said


def test_the_default_type_is_shown_in_its_unit(tmp_path):
    path = tmp_path / "heap"
    path.write_bytes(encoded_pprof(
        [("space", "kilobytes"), ("delay", "ms")], [("a", [2, 5])],
        "default_sample_type: `space`"))
    assert output("convert", path, "-f", "top").startswith(
        "2,048 bytes of space\n")
    assert "does not say how many samples space has" in refusal(
        "convert", path, "--samples")


def test_an_event_named_as_its_unit_is_named_once(tmp_path):
    path = tmp_path / "counts"
    path.write_bytes(encoded_pprof([("samples", "count")], [("a", [3])]))
    assert output("convert", path, "-f", "top").startswith("3 samples\n")


def test_counts_that_the_file_lacks_are_not_made_up(tmp_path):
    (tmp_path / "heap").write_bytes(
        encoded_pprof([("space", "bytes")], [("a", [2])]))
    for name in "out.pprof", "out.otlp":
        output_of("convert", tmp_path / "heap", "-o", tmp_path / name)
    [sample] = Pprof(tmp_path / "out.pprof").samples
    assert sample.values == {"samples": 0, "space": 2}
    [otlp] = read_otlp(tmp_path / "out.otlp")
    assert [each.type for each in otlp.profiles] == [("space", "bytes")]


def test_what_is_left_out_is_told():
    stacks, said = converted("-", "-e", "cpu", data=encoded_pprof(
        [*CPU, ("faults", "count")],
        [("a", [1, 5, 0]), ("b", [-1, -5, 0]), ("c", [4, 0, 0])],
        "drop_frames: `malloc`"))
    assert stacks == {"a": 1}
    for phrase in ("1 negative value, LEFT OUT", "4 samples without a weight",
                   "asks pprof to hide"):
        assert phrase in said


@pytest.mark.parametrize("rest, phrase", [
    ("sample { location_id: 9 value: [1, 1] }", "a location that is missing"),
    ("sample { location_id: 1 value: 1 }", "without one value for each"),
    ("function { id: 1 }", "an id that is used twice"),
    ("function { id: 2 name: 99 }", "a string that is missing"),
    ("location { id: 2 line { function_id: 9 } }", "function that is missing"),
    (f"sample {{ value: [1, {1 << 62}] }}", "add up to over 2^62"),
])
def test_a_damaged_file_is_refused(rest, phrase):
    assert phrase in refusal(
        "convert", "-", data=encoded_pprof(CPU, [("a", [1, 1])], rest))


def test_a_file_that_is_cut_short_is_refused():
    assert "cut short" in refusal("convert", "-", data=small_pprof()[:-1])


def test_events_that_jfr_would_add_up_are_refused():
    assert "JFR would add up the events read and written" in refusal(
        "convert", "-", "-f", "jfr", data=encoded_pprof(
            [("read", "bytes"), ("written", "bytes")], [("a", [1, 1])]))
