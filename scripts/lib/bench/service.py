# SPDX-License-Identifier: GPL-2.0-only
"""What a Node service pays for being profiled while it runs."""

import os
import subprocess
import sys

from .measure import ROOT, Setting, Word, alternate, compare, report
from .recording import RECORD

WORKLOAD = ROOT / "selftests/workloads/node"


def cpu_of(process: subprocess.Popen[str]) -> float:
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise ChildProcessError(f"{process.args!r} failed")
    return float(usage.ru_utime + usage.ru_stime)


def spawn(*words: Word) -> subprocess.Popen[str]:
    return subprocess.Popen(list(map(str, words)), text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def serve(requests: int, rest: int, *flags: str,
          is_recorded: bool = False) -> tuple[float, float]:
    """Returns the CPU time of the service, and that of the reader."""
    service = spawn("node", *flags, WORKLOAD / "service.js")
    try:
        assert service.stdout
        port = service.stdout.readline().split()[1]
        reader = spawn(*RECORD, "-p", service.pid) if is_recorded else None
        cpu_of(spawn(sys.executable, WORKLOAD / "client.py", port, requests,
                     rest))
        return cpu_of(service), cpu_of(reader) if reader else 0
    finally:
        if service.returncode is None:
            service.kill()


def compare_profilers(rounds: int, requests: int, rest: int) -> None:
    alone, ours, theirs = alternate(
        rounds, lambda: serve(requests, rest),
        lambda: serve(requests, rest, is_recorded=True),
        lambda: serve(requests, rest, "--cpu-prof"))
    unprofiled, with_reader, with_cpu_prof = (
        [sum(cost) for cost in side] for side in (alone, ours, theirs))
    compare("under -p, with the reader, to alone", with_reader, unprofiled,
            "s")
    compare("under --cpu-prof to alone", with_cpu_prof, unprofiled, "s")
    compare("ours to --cpu-prof's", with_reader, with_cpu_prof, "s", at_most=1)
    report("the reader's share, outputs included",
           [100 * cost[1] / sum(cost) for cost in ours], "%")


def node_service(setting: Setting) -> None:
    """--cpu-prof samples by the clock, also while the service is idle."""
    for load, rest in ("a third of the time", 2), ("all the time", 0):
        print(f"The CPU of a Node service that is busy {load}, at 1 kHz")
        compare_profilers(setting.rounds, setting.size(100_000), rest)
