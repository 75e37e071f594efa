# SPDX-License-Identifier: GPL-2.0-only
"""How many busy CPUs the reader can follow. Samples of a real program are
saved, the program is stopped, and selftests/bench/replay.c delivers them
again as a large machine would."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .measure import (PROGRAMS, Setting, Word, alternate, compare, finish,
                      report, run, start)
from .programs import java
from .samply import BARE, DEPTH
from .servers import nodes, spawn, tomcat

NODES = 8
RATE = 999


@dataclass
class Replay:
    """In microseconds for each sample; see replay.c."""
    copying: float
    time: float
    serial_time: float


def native(stack: ExitStack) -> list[int]:
    return [spawn(stack, BARE, 3600, DEPTH).pid]


def calls(stack: ExitStack) -> list[int]:
    return [spawn(stack, *java(10**9)).pid]


def reader(variable: str, pids: list[int]) -> list[Word]:
    return ["env", variable, PROGRAMS / "replay", "--source", "perf", "-o",
            "out", "--write", "none", "--no-switch", "-p",
            ",".join(map(str, pids))]


def save_samples(pids: list[int], seconds: float) -> None:
    saving = start(*reader("REPLAY_SAVE=samples", pids), "-F", 5 * RATE)
    time.sleep(seconds)
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    saving.send_signal(signal.SIGINT)
    finish(saving)


def replay(pids: list[int], cpus: int, batches: int, threads: int) -> Replay:
    samples, *seconds, _ = map(float, run(*reader(
        f"REPLAY={cpus} {batches} {threads} samples", pids)).output.split())
    assert "CUT SHORT" not in Path("stderr").read_text()
    return Replay(*(1e6 * each / samples for each in seconds))


def measure(setting: Setting, pids: list[int], cpus: int) -> None:
    batches = setting.size(20)
    one, two = alternate(setting.rounds,
                         lambda: replay(pids, cpus, batches, 1),
                         lambda: replay(pids, cpus, batches, 2))
    compare(f"{cpus} CPUs: two threads' speed, to one's",
            [each.time for each in one], [each.time for each in two], "us",
            at_least=1.7)
    report(f"{cpus} CPUs: the main thread's serial part",
           [each.serial_time for each in two], "us")
    report(f"{cpus} CPUs: the helper's copying",
           [each.copying for each in two], "us")
    report(f"{cpus} CPUs: the two together saturate at",
           [1e6 / RATE / (each.serial_time + each.copying) for each in two],
           "CPU", at_least=256)


def many_cpus(setting: Setting) -> None:
    programs: dict[str, Callable[[ExitStack], list[int]]] = {
        "40 native frames": native, "call-heavy Java": calls,
        "Tomcat": tomcat,
        f"{NODES} Node services": lambda stack: nodes(stack, NODES)}
    for name, program in programs.items():
        print(f"Samples of {name}, as many busy CPUs deliver them at 999 Hz")
        with ExitStack() as stack:
            pids = program(stack)
            time.sleep(1 + 9 * setting.scale * (program != native))
            save_samples(pids, 1 + 3 * setting.scale)
            for cpus in 128, 256:
                measure(setting, pids, cpus)
