# SPDX-License-Identifier: GPL-2.0-only
"""What recording costs. On the host, samples come from perf events."""

import contextlib
import functools
import os
from pathlib import Path

from .measure import (MB, READER, Cost, Setting, Word, alternate, bytes_in,
                      compare, report, run, watch)
from .programs import TREE_RATE, java, node, tree, tree_for

RECORD: list[Word] = [READER, "--source", "perf", "-o", "out"]


def of_samples(count: int) -> list[Word]:
    return ["--unwind", "fp", "-F", TREE_RATE, "--", *tree_for(count)]


def slowdown(setting: Setting) -> None:
    def time_of_path(*profiler: Word) -> float:
        return float(run(*profiler, tree(), setting.scale, 1, 1).output)

    print("A program's time for the same work, with frame pointers")
    for rate in 999, 10_000:
        alone, ours, perfs = alternate(
            3 * setting.rounds, time_of_path,
            functools.partial(time_of_path, *RECORD, "--unwind", "fp", "-F",
                              rate, "--"),
            functools.partial(time_of_path, "perf", "record", "-q", "-N", "-g",
                              "-e", "cpu-clock", "-F", rate, "--"))
        compare(f"{rate:,} Hz: under jitprof to alone", ours, alone, "ns")
        compare(f"{rate:,} Hz: under perf to alone", perfs, alone, "ns")
        compare(f"{rate:,} Hz: under jitprof to under perf", ours, perfs, "ns",
                at_most=1)


def unwinding(setting: Setting) -> None:
    program = java(setting.size(100_000))
    print("Call-heavy Java at 999 Hz, unwound from copies of its stacks")
    alone, ours = alternate(
        setting.rounds, lambda: run(*program),
        lambda: run(*RECORD, "--unwind", "stack", "--", *program))
    compare("CPU, with the reader's, to unprofiled",
            [cost.cpu for cost in ours], [cost.cpu for cost in alone], "s",
            at_most=1.03)
    report("the reader's share, outputs included",
           [100 * cost.own_cpu / cost.cpu for cost in ours], "%")


def is_capturing(process: Path) -> bool:
    return any(os.readlink(link).endswith("/out/journal")
               for link in (process / "fd").iterdir())


def peak_of_capture(*words: Word) -> float:
    """In MB, from before the journal is closed, and without the rings."""
    peak = rings = 0
    for process in watch(*RECORD, *words):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError,
                                 PermissionError):
            now = bytes_in((process / "status").read_text(), "VmHWM")
            if now > peak and is_capturing(process):
                peak = now
                rings = max(rings, sum(
                    bytes_in(part.partition("VmFlags")[0], "Rss") for part in
                    (process / "smaps").read_text().split("[perf_event]")[1:]))
    if not peak:
        raise ChildProcessError("the reader was never seen capturing")
    return (peak - rings) / MB


def memory(setting: Setting) -> None:
    print("Capture's peak memory, beside the rings")
    for name, program in (("Node", node(setting.size(50_000))),
                          ("Java", java(setting.size(20_000)))):
        report(name, [peak_of_capture("--", *program)
                      for _ in range(setting.rounds)], "MB", at_most=64)


def around_true(setting: Setting) -> None:
    def milliseconds(costs: list[Cost]) -> list[float]:
        return [1000 * cost.seconds for cost in costs]

    print("Start and finish around true")
    ours, perfs = map(milliseconds, alternate(
        4 * setting.rounds, lambda: run(*RECORD, "--", "true"),
        lambda: run("perf", "record", "-q", "-g", "--", "true")))
    report("with all outputs", ours, "ms", at_most=100)
    compare("ours to perf record's", ours, perfs, "ms")
