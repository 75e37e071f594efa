# SPDX-License-Identifier: GPL-2.0-only
"""The size of a journal, and what reading a long one costs."""

import os
import shutil
from pathlib import Path

from .measure import (MB, PROGRAMS, READER, Setting, Word, alternate,
                      compare, report, run, run_for_peak)
from .programs import TREE_RATE, java, tree_for
from .reading import jfr_samples
from .recording import RECORD

RECORDED_SAMPLES = 400_000


def sizes(setting: Setting) -> None:
    print("The journal of call-heavy Java at 999 Hz")
    run(*RECORD, "--", *java(setting.size(100_000)))
    samples, _ = jfr_samples("out/profile.jfr")
    report("bytes for a sample, with all else",
           [os.stat("out/journal").st_size / samples], "B", at_most=40,
           note=f"{samples:,} samples")


def make_long_recording(setting: Setting) -> float:
    """Recording so many samples would take minutes, so fewer are repeated.
    Returns the recording's length in seconds."""
    seconds = setting.size(RECORDED_SAMPLES) / TREE_RATE / 2
    run(*RECORD, "--unwind", "fp", "-F", TREE_RATE, "-d", seconds, "--",
        *tree_for(setting.size(RECORDED_SAMPLES) + 2 * TREE_RATE))
    shutil.rmtree("long", ignore_errors=True)
    Path("long").mkdir()
    return float(run(PROGRAMS / "lengthen", "out", "long",
                     setting.size(10_000_000)).output)


def long_recording(setting: Setting) -> None:
    seconds = make_long_recording(setting)
    convert: list[Word] = [READER, "convert", "long", "-o"]
    run(*convert, "long.jfr")
    samples, _ = jfr_samples("long.jfr")
    print(f"A recording of {samples:,} samples")
    for name, file in ("JFR", "long.jfr"), ("the page", "long.html"):
        whole, part = alternate(
            setting.rounds, lambda: run_for_peak(*convert, file),
            lambda: run_for_peak(*convert, f"part-{file}", "--from",
                                 0.5 * seconds, "--to", 0.51 * seconds))
        report(f"to {name}: peak memory", [peak / MB for _, peak in whole],
               "MB", at_most=300)
        compare(f"to {name}: CPU for 1%, to all's",
                [cost.cpu for cost, _ in part],
                [cost.cpu for cost, _ in whole], "s", at_most=0.1)
    report("the page's size", [os.stat("long.html").st_size / MB], "MB",
           at_most=10)
    assert 0 < jfr_samples("part-long.jfr")[0] / samples < 0.03


def closing(setting: Setting) -> None:
    loads = setting.size(500_000)
    print(f"Closing a recording with {loads:,} loads of 64 bytes")
    run(*RECORD, "--", PROGRAMS.parent / "workloads/loads", loads)
    report("peak memory, with the default outputs",
           [run_for_peak(READER, "convert", "out")[1] / MB
            for _ in range(setting.rounds)], "MB", at_most=200)
