# SPDX-License-Identifier: GPL-2.0-only
"""What -e jit costs a program, in the steady state and at its start."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .measure import (READER, ROOT, SOURCES, Setting, Word, alternate, compare,
                      report, run)

RECORD = [str(READER), "--source", "perf", "--write", "none"]
# A runtime that is held to one core would choose another collector.
JAVA = ["java", "-XX:ActiveProcessorCount=2", "-Xms256m", "-Xmx256m", "-cp",
        ".:/usr/share/java/h2.jar", "Steady"]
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
            "JVM": Program([*JAVA, "words"], 30_000),
            "Node": Program(["node", SOURCES / "steady.js"], 10_000),
            ".NET": Program([dotnet(10) / "dotnet", "Steady.exe"], 10_000)}


def share_a_core(core: int, words: list[Word],
                 events: list[str]) -> dict[str, float]:
    """The sides run at once, so a change in the core's speed touches both."""
    sides = {event: subprocess.Popen(
        [*RECORD, "-e", event, "-o", f"{event}-{core}", "--", "taskset", "-c",
         str(core), *map(str, words)],
        text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        for event in events}
    outputs = {event: side.communicate() for event, side in sides.items()}
    for event, side in sides.items():
        if side.returncode:
            raise ChildProcessError(
                f"{side.args!r} failed:\n{outputs[event][1]}")
    return {event: float(output.split()[0])
            for event, (output, _) in outputs.items()}


def measure_launched(name: str, program: Program, setting: Setting) -> None:
    def on_core(core: int) -> list[dict[str, float]]:
        return [share_a_core(core,
                             [*program.words, setting.size(program.rounds)],
                             sorted(["cpu", "jit"], reverse=turn % 2 == 1))
                for turn in range(setting.rounds)]

    with ThreadPoolExecutor() as pool:
        pairs = [pair for pairs in
                 pool.map(on_core, sorted(os.sched_getaffinity(0))[:2])
                 for pair in pairs]
    compare(f"{name}, CPU time in the steady state",
            [pair["jit"] for pair in pairs], [pair["cpu"] for pair in pairs],
            "s", at_most=TARGET)


def measure_attached(program: Program, setting: Setting) -> None:
    """Both sides share one JVM, and so have the same machine code."""
    with subprocess.Popen([str(word) for word in program.words], text=True,
                          stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as jvm:
        def steady(event: str) -> float:
            with subprocess.Popen(
                    [*RECORD, "-o", "out", "-e", event, "-p", str(jvm.pid)],
                    stderr=subprocess.PIPE) as reader:
                assert reader.stderr
                while b"recording;" not in reader.stderr.readline():
                    assert reader.poll() is None
                seconds = work()
                reader.terminate()
                reader.communicate()
            return seconds

        def work() -> float:
            assert jvm.stdout
            print(setting.size(program.rounds), file=jvm.stdin, flush=True)
            return float(jvm.stdout.readline().split()[0])

        work()
        with_events, without = alternate(
            setting.rounds, lambda: steady("jit"), lambda: steady("cpu"))
    compare("JVM, the same when attached", with_events, without, "s",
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
        measure_launched(name, program, setting)
    measure_attached(Program(programs["JVM"].words, 50_000), setting)
    for name in ("JVM", "Node", ".NET"):
        measure_start(name, programs[name], setting)
