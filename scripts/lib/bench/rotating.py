# SPDX-License-Identifier: GPL-2.0-only
"""What a recording of a series costs, once a large program has gone idle."""

import functools
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from .measure import (MB, READER, SOURCES, Setting, alternate, finish, report,
                      start)

SERIES = Path("series")
IDLE = Path("idle")
# These periods may still have loads, or prepare the way for later periods.
SETTLING = 4
# A child's CPU counts once the reader has reaped it, soon after the closing.
REAPING_SECONDS = 0.2
LEAN = "flamegraph,jfr"


def wait_for(reader: subprocess.Popen[bytes],
             is_done: Callable[[], bool]) -> None:
    while not is_done():
        if reader.poll() is not None:
            finish(reader)
            raise ChildProcessError("the series ended early")
        time.sleep(0.01)


def closed() -> list[Path]:
    return sorted(SERIES.glob("*Z"))


def cpu_after(reader: subprocess.Popen[bytes], count: int) -> float:
    """The CPU of the reader and of the children that have closed so many.
    Its other child is the command, which counts only once it has ended."""
    proc = Path("/proc", str(reader.pid))
    wait_for(reader, lambda: len(closed()) >= count)
    time.sleep(REAPING_SECONDS)
    fields = (proc / "stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def rotation_cost(setting: Setting, files: str,
                  *arguments: str) -> tuple[float, float]:
    """Returns a recording's MB, and the milliseconds of CPU for its period."""
    periods = setting.size(10)
    reader = start(READER, "-o", SERIES, "--source", "perf",
                   "--rotate", 1, "--write", files, "--", "node",
                   SOURCES / "idle.js", setting.size(20_000), *arguments)
    wait_for(reader, IDLE.exists)
    first = len(closed()) + SETTLING
    before = cpu_after(reader, first)
    cpu = cpu_after(reader, first + periods) - before
    IDLE.unlink()
    finish(reader)
    size = sum(file.stat().st_size for part in closed()[first:first + periods]
               for file in part.iterdir())
    shutil.rmtree(SERIES)
    return size / MB / periods, 1000 * cpu / periods


def rotation(setting: Setting) -> None:
    print(f"One second of an idle Node with {setting.size(20_000):,} "
          "functions, and its rotation")
    cost = functools.partial(rotation_cost, setting)
    lean, compiling, usual = alternate(
        min(setting.rounds, 3), lambda: cost(LEAN),
        lambda: cost(LEAN, "compile"),
        lambda: cost("flamegraph,jfr,perf,jitdump"))
    for name, costs, most_mb, most_ms in (
            (f"--write {LEAN}", lean, 1, 30),
            ("if it compiles in each period", compiling, None, None),
            ("the default files", usual, None, None)):
        report(f"{name}: size", [size for size, _ in costs], "MB",
               at_most=most_mb)
        report(f"{name}: CPU", [cpu for _, cpu in costs], "ms",
               at_most=most_ms)
