# SPDX-License-Identifier: GPL-2.0-only
"""What a Node service pays for being profiled while it runs.

The profilers differ by a few percent, and a shared machine's speed drifts by
more than that within a minute. So the services of a round all exist at once,
and take short turns in running, each with its client and its profiler."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

from .measure import ROOT, Setting, Word, compare, report
from .recording import RECORD

WORKLOAD = ROOT / "selftests/workloads/node"
TURN_SECONDS = 0.25


class Side:
    """A service, its client and perhaps a reader, which take turns as one."""

    def __init__(self, stack: ExitStack, client: tuple[int, int], *flags: str,
                 is_recorded: bool = False) -> None:
        self.stack = stack
        self.running: list[subprocess.Popen[str]] = []
        self.cpu: dict[subprocess.Popen[str] | None, float] = {None: 0}
        self.service = self.spawn("node", *flags, WORKLOAD / "service.js")
        assert self.service.stdout
        port = self.service.stdout.readline().split()[1]
        self.reader = (self.spawn(*RECORD, "-p", self.service.pid)
                       if is_recorded else None)
        self.spawn(sys.executable, WORKLOAD / "client.py", port, *client)
        self.send(signal.SIGSTOP)

    def spawn(self, *words: Word) -> subprocess.Popen[str]:
        process = subprocess.Popen(list(map(str, words)), text=True,
                                   stdout=subprocess.PIPE,
                                   stderr=subprocess.STDOUT)
        self.stack.callback(process.kill)
        self.running.append(process)
        return process

    def send(self, number: signal.Signals) -> None:
        for process in self.running:
            os.kill(process.pid, number)

    def take_turn(self) -> None:
        self.send(signal.SIGCONT)
        time.sleep(TURN_SECONDS)
        self.send(signal.SIGSTOP)
        for process in list(self.running):
            pid, status, usage = os.wait4(process.pid, os.WNOHANG)
            if not pid:
                continue
            process.returncode = status
            if status:
                raise ChildProcessError(f"{process.args!r} failed")
            self.running.remove(process)
            self.cpu[process] = usage.ru_utime + usage.ru_stime

    def total(self) -> float:
        return self.cpu[self.service] + self.cpu[self.reader]


def run_round(requests: int, rest: int) -> list[Side]:
    """Returns the service alone, under -p and under --cpu-prof."""
    with ExitStack() as stack:
        sides = [Side(stack, (requests, rest)),
                 Side(stack, (requests, rest), is_recorded=True),
                 Side(stack, (requests, rest), "--cpu-prof")]
        while busy := [side for side in sides if side.running]:
            for side in busy:
                side.take_turn()
    return sides


def compare_profilers(count: int, requests: int, rest: int) -> None:
    rounds = [run_round(requests, rest) for _ in range(count)]
    alone, ours, theirs = ([side.total() for side in sides]
                           for sides in zip(*rounds))
    compare("under -p, with the reader, to alone", ours, alone, "s")
    compare("under --cpu-prof to alone", theirs, alone, "s")
    compare("ours to --cpu-prof's", ours, theirs, "s", at_most=1)
    report("the reader's share, outputs included",
           [100 * side.cpu[side.reader] / side.total()
            for _, side, _ in rounds], "%")


def node_service(setting: Setting) -> None:
    """--cpu-prof samples by the clock, also while the service is idle."""
    for load, rest in (("a third of the time", 2), ("half of the time", 1),
                       ("all the time", 0)):
        print(f"The CPU of a Node service that is busy {load}, at 1 kHz")
        compare_profilers(setting.rounds, setting.size(100_000), rest)
