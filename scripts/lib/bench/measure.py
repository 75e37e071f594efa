# SPDX-License-Identifier: GPL-2.0-only
"""Running commands, and reporting figures with their spread."""

import os
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[3]
READER = ROOT / "build/jitprof-read"
PROGRAMS = ROOT / "build/selftests/bench"
SOURCES = ROOT / "selftests/bench"
MB = 1e6

Word = str | int | float | Path
T = TypeVar("T")

has_targets = True
running: subprocess.Popen[bytes] | None = None


@dataclass
class Setting:
    rounds: int
    scale: float

    def size(self, full: int) -> int:
        return max(round(full * self.scale), 1)


@dataclass
class Cost:
    seconds: float
    cpu: float  # with its children's
    own_cpu: float
    output: str


def start(*words: Word, keep_output: bool = True) -> subprocess.Popen[bytes]:
    global running
    with open("stdout", "w") as stdout, open("stderr", "w") as stderr:
        running = subprocess.Popen(
            list(map(str, words)), stdin=subprocess.DEVNULL, stderr=stderr,
            stdout=stdout if keep_output else subprocess.DEVNULL,
            process_group=0)
    return running


def stop() -> None:
    if running and running.poll() is None:
        os.killpg(running.pid, signal.SIGTERM)
        running.wait()


def finish(process: subprocess.Popen[bytes]) -> None:
    if process.wait():
        raise ChildProcessError(f"{process.args!r} failed:\n" + "".join(
            Path(name).read_text(errors="backslashreplace")[-2000:]
            for name in ("stdout", "stderr")))


def cpu_of_process(pid: int) -> float:
    """The clock's number is the one that clock_getcpuclockid() gives. The
    clock can be read until the process is reaped."""
    return time.clock_gettime(~pid << 3 | 2)


def cpu_of_threads(pid: int, is_wanted: Callable[[str], bool]) -> float:
    """Threads are chosen by their names."""
    return sum(int((task / "schedstat").read_text().split()[0]) / 1e9
               for task in Path(f"/proc/{pid}/task").iterdir()
               if is_wanted((task / "comm").read_text().rstrip("\n")))


@contextmanager
def attached(pid: int, event: str, *before: str) -> Iterator[int]:
    """Records a process meanwhile, and gives the reader's pid. The words in
    before can be a command that starts the reader."""
    with subprocess.Popen(
            [*before, str(READER), "--source", "perf", "--write", "none",
             "-o", "out", "-e", event, "-p", str(pid)],
            stderr=subprocess.PIPE) as reader:
        assert reader.stderr
        while b"recording;" not in reader.stderr.readline():
            if reader.poll() is not None:
                raise ChildProcessError(f"{reader.args!r} failed")
        try:
            yield reader.pid
        finally:
            reader.terminate()
            reader.communicate()


def run(*words: Word, keep_output: bool = True) -> Cost:
    began = time.perf_counter()
    process = start(*words, keep_output=keep_output)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.perf_counter() - began
    own_cpu = cpu_of_process(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    finish(process)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, own_cpu,
                Path("stdout").read_text())


def run_for_peak(*words: Word, keep_output: bool = True) -> tuple[Cost, int]:
    """A child of ours would begin with our own peak, so time is its parent."""
    cost = run("/usr/bin/time", "-f", "%M", "-o", "peak", *words,
               keep_output=keep_output)
    return cost, 1024 * int(Path("peak").read_text())


def watch(*words: Word) -> Iterator[Path]:
    """Gives the command's directory in /proc for as long as it runs."""
    process = start(*words)
    while process.poll() is None:
        yield Path("/proc", str(process.pid))
        time.sleep(0.002)
    finish(process)


def bytes_in(text: str, field: str) -> int:
    """From the lines of /proc's status or smaps. A zombie has none."""
    return sum(1024 * int(line.split()[1]) for line in text.splitlines()
               if line.startswith(f"{field}:"))


def alternate(rounds: int, *sides: Callable[[], T]) -> list[list[T]]:
    """Returns each side's results. The sides take turns in going first."""
    results: list[list[T]] = [[] for _ in sides]
    for first in range(rounds):
        for step in range(len(sides)):
            side = (first + step) % len(sides)
            results[side].append(sides[side]())
    return results


def digits(value: float) -> str:
    if 0.9 < value < 1.1:
        return f"{value:.3f}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def report(name: str, values: Sequence[float], unit: str = "", *,
           at_most: float | None = None, at_least: float | None = None,
           note: str = "") -> None:
    middle = statistics.median(values)
    spread = f"({digits(min(values))} to {digits(max(values))})"
    target = ""
    if has_targets and at_most is not None:
        target = f"<= {at_most:g} {'met' if middle <= at_most else 'MISSED'}"
    if has_targets and at_least is not None:
        target = f">= {at_least:g} {'met' if middle >= at_least else 'MISSED'}"
    print(f"  {name:<40}{digits(middle):>7} {unit:<3}{spread:<20}{target:<15}"
          f"{note}".rstrip(), flush=True)


def compare(name: str, these: Sequence[float], those: Sequence[float],
            unit: str, *, at_most: float | None = None,
            at_least: float | None = None) -> None:
    """Reports the ratio within each round."""
    report(name, [a / b for a, b in zip(these, those)], "x", at_most=at_most,
           at_least=at_least,
           note=f"{digits(statistics.median(these))} / "
                f"{digits(statistics.median(those))} {unit}")
