# SPDX-License-Identifier: GPL-2.0-only
"""The samples that are lost while many threads compete with the reader."""

import os
import re
import shlex
from pathlib import Path

from .measure import READER, ROOT, Setting, Word, alternate, report, run

CROWD = ROOT / "build/selftests/workloads/crowd"
THREADS = 2_000
FEWER_THREADS = 100
SECONDS = 3
# In a guest, starting and ending the threads takes seconds too.
GUEST_SECONDS = 10


def shares_lost(summaries: str) -> list[float]:
    counts = re.findall(r"([\d,]+) samples? of .*?lost +([\d,]+) samples",
                        summaries, re.S)
    pairs = [[int(n.replace(",", "")) for n in pair] for pair in counts]
    return [100 * lost / max(kept + lost, 1) for kept, lost in pairs]


def on_one_core(*words: Word) -> None:
    """With a session of its own, the crowd leaves other programs a share."""
    run("setsid", "-w", "taskset", "-c", max(os.sched_getaffinity(0)), *words)


def ours(prefix: list[Word], threads: int, seconds: float) -> float:
    on_one_core(*prefix, READER, "--source", "perf", "-o", "out", "--", CROWD,
                threads, seconds)
    return shares_lost(Path("stderr").read_text())[0]


def perfs(prefix: list[Word], threads: int, seconds: float) -> float:
    on_one_core(*prefix, "perf", "record", "-q", "-N", "-e", "cpu-clock",
                "-F", 999, "--call-graph", "dwarf", CROWD, threads, seconds)
    text = run("perf", "script", "-F", "tid", "-G",
               "--show-lost-events").output
    lost = sum(map(int, re.findall(r"PERF_RECORD_LOST lost (\d+)", text)))
    kept = len(re.findall(r"^ *\d+ *$", text, re.M))
    return 100 * lost / max(kept + lost, 1)


def on_host(setting: Setting, prefix: list[Word], threads: int,
            at_most: float | None = None) -> None:
    threads, seconds = setting.size(threads), SECONDS * setting.scale
    these, those = alternate(setting.rounds,
                             lambda: ours(prefix, threads, seconds),
                             lambda: perfs(prefix, threads, seconds))
    report(f"{threads:,} threads", these, "%", at_most=at_most)
    report(f"{threads:,} threads, perf record", those, "%")


def in_guest(setting: Setting, source: str) -> None:
    threads = setting.size(THREADS)
    command = shlex.join(map(str, [
        READER, "--source", source, "-o", "/tmp/out", "--", CROWD, threads,
        GUEST_SECONDS * setting.scale]))
    summaries = run(ROOT / "scripts/vm", "--cpus", 1, "--",
                    "env", "JITPROF_DEBUG_PATH=", "sh", "-ec",
                    f"{command} 2>&1; " * setting.rounds).output
    report(f"{threads:,} threads, --source {source}", shares_lost(summaries),
           "%", at_most=1)


def crowd(setting: Setting) -> None:
    is_root = not os.geteuid()
    if is_root:
        print("Samples lost among runnable threads, on one core")
        on_host(setting, [], THREADS, at_most=1)
    print("Samples lost on one core, without the right to raise a priority")
    for threads in FEWER_THREADS, THREADS:
        on_host(setting, ["setpriv", "--bounding-set=-sys_nice"] if is_root
                else [], threads)
    print("Samples lost as root, in a guest with one CPU")
    for source in "module", "perf":
        in_guest(setting, source)
