# SPDX-License-Identifier: GPL-2.0-only
"""What recording a JVM with --write jfr costs, in bytes and in CPU time.

Neither Debian nor conda-forge has async-profiler. It is the peer if
$ASYNC_PROFILER names a directory with its bin/ and lib/."""

import functools
import os
import signal
import time
from contextlib import ExitStack
from pathlib import Path

from .measure import MB, Setting, Word, alternate, compare, report, run
from .programs import java
from .recording import RECORD
from .servers import tomcat

PEER = os.environ.get("ASYNC_PROFILER")
PERIOD = 10**9 // 999
LEAN: list[Word] = [*RECORD, "--write", "jfr"]
TURN_SECONDS = 0.25


def our_size() -> float:
    return sum(file.stat().st_size for file in Path("out").iterdir()) / MB


def peers_size() -> float:
    return Path("peer.jfr").stat().st_size / MB


def report_sizes(ours: list[float], theirs: list[float]) -> None:
    if theirs:
        compare("size, to async-profiler's", ours, theirs, "MB", at_most=3)
    else:
        report("size, with the journal", ours, "MB")


def cpu_in_turns(commands: list[list[Word]]) -> list[float]:
    """The commands differ by less than the machine's speed drifts, so they
    all exist at once and take short turns in running."""
    cpu: dict[int, float] = {}
    pids = []
    try:
        for words in commands:
            pids.append(os.posix_spawnp(
                str(words[0]), list(map(str, words)), os.environ, setpgroup=0,
                file_actions=[(os.POSIX_SPAWN_OPEN, fd, os.devnull,
                               os.O_WRONLY, 0) for fd in (1, 2)]))
            os.killpg(pids[-1], signal.SIGSTOP)
        while len(cpu) < len(pids):
            for pid in [pid for pid in pids if pid not in cpu]:
                os.killpg(pid, signal.SIGCONT)
                time.sleep(TURN_SECONDS)
                os.killpg(pid, signal.SIGSTOP)
                has_ended, status, usage = os.wait4(pid, os.WNOHANG)
                if has_ended:
                    cpu[pid] = usage.ru_utime + usage.ru_stime
                if status:
                    raise ChildProcessError(
                        f"{commands[pids.index(pid)]!r} failed")
    finally:
        for pid in set(pids) - set(cpu):
            os.killpg(pid, signal.SIGKILL)
    return [cpu[pid] for pid in pids]


def calls(setting: Setting) -> None:
    print("Call-heavy Java at 999 Hz, with --write jfr")
    program = java(setting.size(25_000))
    commands = [program, [*LEAN, "--", *program]]
    if PEER:
        commands.append([
            program[0], f"-agentpath:{PEER}/lib/libasyncProfiler.so=start,"
            f"event=cpu,interval={PERIOD},file=peer.jfr", *program[1:]])
    rounds, ours, theirs = [], [], []
    for _ in range(setting.rounds):
        rounds.append(cpu_in_turns(commands))
        ours.append(our_size())
        theirs += [peers_size()] if PEER else []
    alone, profiled, *peers = zip(*rounds)
    compare("CPU, with the reader's, to unprofiled", profiled, alone, "s")
    for peer in peers:
        compare("the same, to async-profiler's", profiled, peer, "s",
                at_most=1)
    report_sizes(ours, theirs)


def size_for_tomcat(setting: Setting, by_peer: bool) -> float:
    seconds = setting.size(7)
    with ExitStack() as stack:
        [pid] = tomcat(stack)
        time.sleep(10 * setting.scale)
        if by_peer:
            run(f"{PEER}/bin/asprof", "-d", seconds, "-e", "cpu", "-i", PERIOD,
                "-f", Path("peer.jfr").resolve(), pid)
        else:
            run(*LEAN, "-d", seconds, "-p", pid)
    return peers_size() if by_peer else our_size()


def lean(setting: Setting) -> None:
    calls(setting)
    print(f"{setting.size(7)} s of Tomcat under wrk, with -p and --write jfr")
    ours, *theirs = alternate(setting.rounds, *(
        functools.partial(size_for_tomcat, setting, by_peer)
        for by_peer in ([False, True] if PEER else [False])))
    report_sizes(ours, theirs[0] if PEER else [])
