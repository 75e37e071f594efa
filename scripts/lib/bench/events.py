# SPDX-License-Identifier: GPL-2.0-only
"""What -e jit costs a program, in the steady state and at its start."""

import json
import os
import subprocess
from pathlib import Path

from .measure import (READER, ROOT, SOURCES, Setting, Word, alternate, compare,
                      report, run)

# The steady part then lasts for about 10 s, in which a JVM's agent delivers.
ROUNDS = {"JVM": 40_000, "Node": 15_000, ".NET": 15_000}
RECORD = [str(READER), "--source", "perf", "--write", "none", "-o", "out"]


def dotnet(version: int) -> Path:
    home = subprocess.check_output(
        [ROOT / "scripts/runtime", f"dotnet-{version}"], text=True)
    return Path(home.strip(), "lib/dotnet")


def build_programs() -> dict[str, list[Word]]:
    sdk = dotnet(6)
    run("javac", "-d", ".", SOURCES / "Steady.java")
    run(sdk / "dotnet", *sdk.glob("sdk/*/Roslyn/bincore/csc.dll"), "-optimize",
        "-debug:portable", SOURCES / "Steady.cs", *(
            f"-r:{path}" for path in
            sdk.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")))
    Path("Steady.runtimeconfig.json").write_text(json.dumps(
        {"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App",
                                          "version": "10.0.0"}}}))
    return {"JVM": ["java", "-Xms256m", "-Xmx256m", "Steady"],
            "Node": ["node", SOURCES / "steady.js"],
            ".NET": [dotnet(10) / "dotnet", "Steady.exe"]}


def measure(name: str, program: list[Word], setting: Setting) -> None:
    def steady(*options: Word) -> float:
        output = run(*RECORD, *options, "--", *program,
                     setting.size(ROUNDS[name])).output
        return float(output.split()[0])

    def empty(event: str) -> float:
        run(*RECORD, "-e", event, "--", "/usr/bin/time", "-f", "%e", "-o",
            "time", *program, 0)
        return float(Path("time").read_text())

    with_events, without = alternate(setting.rounds,
                                     lambda: steady("-e", "jit"), steady)
    compare(f"{name}, CPU time in the steady state", with_events, without, "s",
            at_most=1.02)
    with_events, without = alternate(setting.rounds, lambda: empty("jit"),
                                     lambda: empty("cpu"))
    report(f"{name}, added to an empty program",
           [max(a - b, 0) for a, b in zip(with_events, without)], "s")


def measure_one_jvm(program: list[Word], setting: Setting) -> None:
    """Two JVMs compile a program differently, so both sides share one."""
    with subprocess.Popen([str(word) for word in program], text=True,
                          stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as jvm:
        def steady(event: str) -> float:
            with subprocess.Popen(
                    [*RECORD, "-e", event, "-p", str(jvm.pid)],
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
            print(setting.size(ROUNDS["JVM"]), file=jvm.stdin, flush=True)
            return float(jvm.stdout.readline().split()[0])

        work()
        with_events, without = alternate(
            setting.rounds, lambda: steady("jit"), lambda: steady("cpu"))
    compare("JVM, steady state within one process", with_events, without, "s",
            at_most=1.02)


def events(setting: Setting) -> None:
    os.environ["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"
    print("A program under -e jit, to the same under -e cpu")
    programs = build_programs()
    measure_one_jvm(programs["JVM"], setting)
    for name, program in programs.items():
        measure(name, program, setting)
