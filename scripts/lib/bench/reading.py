# SPDX-License-Identifier: GPL-2.0-only
"""Reading perf's recordings, beside perf's own tools."""

import functools
import os
import re
import shutil
import statistics
from pathlib import Path

from .measure import (MB, READER, Cost, Setting, alternate, compare, report,
                      run, run_for_peak)
from .programs import NODE_FLAGS, node, tree

PERF_RECORD = ["perf", "record", "-q", "-N", "-g", "-e", "cpu-clock"]
PERIOD = 40_000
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
            [cpu for cpu, _ in ours], "s", at_least=50)
    compare("peak memory, perf's to ours", [peak / MB for _, peak in perfs],
            [peak / MB for _, peak in ours], "MB", at_least=10)


def convert_to(name: str, debug_path: str) -> Cost:
    return run("env", f"JITPROF_DEBUG_PATH={debug_path}", READER, "convert",
               "tree.data", "-o", name)


def convert(setting: Setting) -> None:
    with_lines = f"{os.path.abspath('debug')}:{DEBUG_PATH}"
    run(*PERF_RECORD, "-c", PERIOD, "-m", "8M", "-o", "tree.data", "--",
        tree(), setting.size(1_000_000) * PERIOD / 2e9, 2, 1)
    stacks, samples, depth = stacks_and_samples(
        run(READER, "convert", "tree.data").output)
    print(f"perf's recording of {samples:,} samples, {depth:.1f} frames deep, "
          f"in {stacks:,} stacks")

    perf, jfr, jfr_lines, page, page_lines = (
        [cost.seconds for cost in costs] for costs in alternate(
            setting.rounds,
            lambda: run("perf", "script", "-i", "tree.data",
                        keep_output=False),
            *(functools.partial(convert_to, f"{name}.{extension}", path)
              for extension in ("jfr", "html")
              for name, path in (("plain", DEBUG_PATH),
                                 ("lines", with_lines)))))
    compare("perf script's time to JFR's", perf, jfr, "s", at_least=15)
    compare("perf script's time to the page's", perf, page, "s", at_least=15)
    compare("JFR, with lines to without", jfr_lines, jfr, "s", at_most=2)
    compare("the page, with lines to without", page_lines, page, "s",
            at_most=2)
    report("million samples a second, to JFR",
           [samples / seconds / 1e6 for seconds in jfr],
           note=f"perf script: {samples / statistics.median(perf):,.0f}")

    count, size = map(int, re.findall(
        r"jdk.ExecutionSample +(\d+) +(\d+)",
        run("jfr", "summary", "lines.jfr").output)[0])
    assert count == samples
    assert INLINED in Path("lines.jfr").read_bytes()
    assert INLINED not in Path("plain.jfr").read_bytes()
    report("JFR's bytes for a sample event", [size / count], "B", at_most=13,
           note=f"{os.stat('lines.jfr').st_size / count:.1f} with constants")
