# SPDX-License-Identifier: GPL-2.0-only
"""Reading recordings, beside perf's own tools."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from .measure import (MB, READER, Setting, Word, alternate, compare, report,
                      run, run_for_peak)
from .programs import NODE_FLAGS, TREE_RATE, node, tree, tree_for
from .recording import RECORD, of_samples

PERF_RECORD = ["perf", "record", "-q", "-N", "-g", "-e", "cpu-clock"]
OUTPUTS = {"JFR": "jfr", "page": "html"}
SPEED = "samples a second"
COPIES_RATE = 4000  # perf's default
DEBUG_PATH = "/usr/lib/debug"  # the default
INLINED = b"\x04stir"  # as JFR writes it; only DWARF knows this function


def stacks_and_samples(collapsed: str) -> tuple[int, int, float]:
    """The third is the mean depth."""
    lines = [line.rsplit(" ", 1) for line in collapsed.splitlines()]
    samples = sum(int(count) for _, count in lines)
    frames = sum(int(count) * (stack.count(";") + 1) for stack, count in lines)
    return len(lines), samples, frames / samples


def by_perf_inject() -> tuple[float, int]:
    inject, inject_peak = run_for_peak(
        "perf", "inject", "--jit", "-i", "node.data", "-o", "injected.data")
    script, script_peak = run_for_peak(
        "perf", "script", "-i", "injected.data", keep_output=False)
    # perf's cache is in the working directory, since that is HOME.
    shutil.rmtree(".debug")
    for path in [*Path().glob("jitted-*.so"), Path("injected.data")]:
        path.unlink()
    return inject.cpu + script.cpu, max(inject_peak, script_peak)


def by_convert() -> tuple[float, int]:
    cost, peak = run_for_peak(READER, "convert", "node.data")
    assert re.search(r";f\d+ \(", cost.output)
    return cost.cpu, peak


def inject(setting: Setting) -> None:
    functions = setting.size(50_000)
    print(f"perf's recording of Node with {functions:,} functions, as text")
    run(*PERF_RECORD, "-F", 999, "-k", "mono", "-o", "node.data", "--",
        *node(functions, *NODE_FLAGS))
    ours, perfs = alternate(min(setting.rounds, 3), by_convert, by_perf_inject)
    compare("CPU, perf's to ours", [cpu for cpu, _ in perfs],
            [cpu for cpu, _ in ours], "s", at_least=100)
    compare("peak memory, perf's to ours", [peak / MB for _, peak in perfs],
            [peak / MB for _, peak in ours], "MB", at_least=10)


def count_samples(name: str, recording: str) -> int:
    stacks, samples, depth = stacks_and_samples(run(
        READER, "convert", recording, "-f", "collapsed", "--samples").output)
    print(f"{name} recording of {samples:,} samples, {depth:.1f} frames deep, "
          f"in {stacks:,} stacks")
    return samples


def jfr_samples(name: str) -> tuple[int, int]:
    """Their count, and their bytes."""
    count, size = re.findall(r"jdk.ExecutionSample +(\d+) +(\d+)",
                             run("jfr", "summary", name).output)[0]
    return int(count), int(size)


def speed(samples: int, *words: Word) -> Callable[[], float]:
    return lambda: samples / run(*words, keep_output=False).seconds


def convert(setting: Setting) -> None:
    wanted = setting.size(1_000_000)
    run(*RECORD, *of_samples(wanted))
    run(*PERF_RECORD, "-c", 10**9 // TREE_RATE, "-m", "8M", "-o", "tree.data",
        "--", *tree_for(wanted))
    os.sync()
    own_samples = count_samples("Our", "out")
    samples = count_samples("perf's", "tree.data")

    sides = {"perf": speed(samples, "perf", "script", "-i", "tree.data")}
    for kind in OUTPUTS.values():
        sides[f"own.{kind}"] = speed(own_samples, READER, "convert", "out",
                                     "-o", f"own.{kind}")
        for name, path in (("plain", DEBUG_PATH),
                           ("lines", f"{Path.cwd()}/debug:{DEBUG_PATH}")):
            sides[f"{name}.{kind}"] = speed(
                samples, "env", f"JITPROF_DEBUG_PATH={path}", READER,
                "convert", "tree.data", "-o", f"{name}.{kind}")
    speeds = dict(zip(sides, alternate(setting.rounds, *sides.values())))
    for name, kind in OUTPUTS.items():
        compare(f"ours to {name}: speed, to perf script's",
                speeds[f"own.{kind}"], speeds["perf"], SPEED, at_least=15)
        compare(f"perf's to {name}: the same", speeds[f"plain.{kind}"],
                speeds["perf"], SPEED, at_least=20)
        compare(f"perf's to {name}: no lines, to lines",
                speeds[f"plain.{kind}"], speeds[f"lines.{kind}"], SPEED,
                at_most=2)

    count, size = jfr_samples("lines.jfr")
    assert count == samples and jfr_samples("own.jfr")[0] == own_samples
    assert INLINED in Path("lines.jfr").read_bytes()
    assert INLINED not in Path("plain.jfr").read_bytes()
    report("JFR's bytes for a sample event", [size / count], "B", at_most=13,
           note=f"{os.stat('lines.jfr').st_size / count:.1f} with constants")


def stack_copies(setting: Setting) -> None:
    """With inlined frames, perf script would run addr2line and be far slower,
    so it is spared those. Ours has them."""
    run("perf", "record", "-q", "-N", "-e", "cpu-clock", "--call-graph",
        "dwarf", "-c", 10**9 // COPIES_RATE, "-m", "64M", "-o", "copies.data",
        "--", tree(), setting.size(50_000) / COPIES_RATE / 2, 2, 1)
    os.sync()
    samples = count_samples("perf's DWARF", "copies.data")
    ours, perfs = alternate(
        setting.rounds,
        speed(samples, "env", f"JITPROF_DEBUG_PATH=debug:{DEBUG_PATH}", READER,
              "convert", "copies.data", "-o", "copies.html"),
        speed(samples, "perf", "script", "--no-inline", "-i", "copies.data"))
    compare("to a page: speed, to perf script's", ours, perfs, SPEED,
            at_least=10)
