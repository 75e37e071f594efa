# SPDX-License-Identifier: GPL-2.0-only
"""What -e jit costs a program, in the steady state and at its start."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .measure import (READER, ROOT, SOURCES, Setting, Word, alternate,
                      attached, compare, report, run)

RECORD = [str(READER), "--source", "perf", "--write", "none"]
# A runtime that is held to one core would choose another collector.
JAVA = ["java", "-XX:ActiveProcessorCount=2", "-Xms256m", "-Xmx256m", "-cp",
        ".:/usr/share/java/h2.jar", "Steady"]
WITH_EVENTS = ["-e", "jit", "--"]
WITHOUT = ["-e", "cpu", "--"]
WITH_EMPTY_FLIGHT = [
    *WITHOUT, "env", "JDK_JAVA_OPTIONS=-Xlog:jfr+startup=off "
    "-XX:StartFlightRecording:settings=none"]
TARGET = 1.02


@dataclass
class Program:
    words: list[Word]
    # Enough for a steady part of over 10 s, in which a JVM's agent delivers
    rounds: int


def dotnet(version: int) -> Path:
    home = subprocess.check_output(
        [ROOT / "scripts/runtime", f"dotnet-{version}"], text=True)
    return Path(home.strip(), "lib/dotnet")


def build_programs() -> dict[str, Program]:
    sdk = dotnet(6)
    run("javac", "-d", ".", SOURCES / "Steady.java",
        shutil.copy(SOURCES / "Jobs.java", "."))
    run(sdk / "dotnet", *sdk.glob("sdk/*/Roslyn/bincore/csc.dll"), "-optimize",
        "-debug:portable", SOURCES / "Steady.cs", *(
            f"-r:{path}" for path in
            sdk.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")))
    Path("Steady.runtimeconfig.json").write_text(json.dumps(
        {"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App",
                                          "version": "10.0.0"}}}))
    return {"H2": Program([*JAVA, "h2"], 45_000),
            "javac": Program([*JAVA, "javac"], 1_500),
            "Java": Program([*JAVA, "words"], 30_000),
            "Node": Program(["node", SOURCES / "steady.js"], 10_000),
            ".NET": Program([dotnet(10) / "dotnet", "Steady.exe"], 10_000)}


def start_on(stack: ExitStack, core: int, options: list[str],
             words: list[Word]) -> subprocess.Popen[str]:
    reader = stack.enter_context(subprocess.Popen(
        [*RECORD, "-o", f"out-{core}-{options == WITHOUT}", *options,
         "taskset", "-c", str(core), *map(str, words)],
        text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
    stack.callback(reader.terminate)
    return reader


def seconds_of(reader: subprocess.Popen[str]) -> float:
    output, errors = reader.communicate()
    if reader.returncode:
        raise ChildProcessError(f"{reader.args!r} failed:\n{errors}")
    return float(output.split()[0])


def measure_launched(title: str, options: list[str], program: Program,
                     setting: Setting) -> None:
    """The two sides run at once on one core, so that a change in the core's
    speed touches both. They take turns in starting first."""
    words = [*program.words, setting.size(program.rounds)]
    sides = [options, WITHOUT]
    seconds: list[list[float]] = [[], []]
    for turn in range(setting.rounds):
        with ExitStack() as stack:
            readers = [(side, start_on(stack, core, sides[side], words))
                       for core in sorted(os.sched_getaffinity(0))[:2]
                       for side in (turn % 2, 1 - turn % 2)]
            for side, reader in readers:
                seconds[side].append(seconds_of(reader))
    compare(title, seconds[0], seconds[1], "s",
            at_most=TARGET if options == WITH_EVENTS else None)


def measure_attached(program: Program, setting: Setting) -> None:
    """Both sides share one JVM, and so have the same machine code."""
    with subprocess.Popen([str(word) for word in program.words], text=True,
                          stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as jvm:
        def steady(event: str) -> float:
            with attached(jvm.pid, event):
                return work()

        def work() -> float:
            assert jvm.stdout
            print(setting.size(program.rounds), file=jvm.stdin, flush=True)
            return float(jvm.stdout.readline().split()[0])

        work()
        with_events, without = alternate(
            setting.rounds, lambda: steady("jit"), lambda: steady("cpu"))
    compare("Java, attached", with_events, without, "s",
            at_most=TARGET)


def measure_start(name: str, program: Program, setting: Setting) -> None:
    def empty(event: str) -> float:
        run(*RECORD, "-o", "out", "-e", event, "--", "/usr/bin/time", "-f",
            "%e", "-o", "time", *program.words, 0)
        return float(Path("time").read_text())

    with_events, without = alternate(setting.rounds, lambda: empty("jit"),
                                     lambda: empty("cpu"))
    report(f"{name}, added to an empty program",
           [max(a - b, 0) for a, b in zip(with_events, without)], "s")


def events(setting: Setting) -> None:
    os.environ.update(DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1",
                      DOTNET_PROCESSOR_COUNT="2")
    print("A program under -e jit, to the same under -e cpu")
    programs = build_programs()
    for name, program in programs.items():
        measure_launched(f"{name}, CPU time in the steady state", WITH_EVENTS,
                         program, setting)
    measure_launched("Java, an empty flight recording instead",
                     WITH_EMPTY_FLIGHT, programs["Java"], setting)
    measure_attached(Program(programs["Java"].words, 50_000), setting)
    for name in ("Java", "Node", ".NET"):
        measure_start(name, programs[name], setting)
