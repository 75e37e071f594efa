# SPDX-License-Identifier: GPL-2.0-only
"""What it costs to begin with a JVM that has been running for long."""

import subprocess
import time
from pathlib import Path

from .measure import (READER, Setting, Word, alternate, compare,
                      cpu_of_threads, report, run)

METHODS_IN_A_CLASS = 500
SECONDS = 1


def write_program(methods: int) -> None:
    """The program calls each of its methods in turn, for ever."""
    classes = range(max(methods // METHODS_IN_A_CLASS, 1))
    numbers = range(METHODS_IN_A_CLASS)
    calls = "".join(f"x = Many{c}.all(x);" for c in classes)
    Path("Many.java").write_text("".join(
        f"class Many{c} {{" + "".join(
            f"static int m{n}(int x) {{ for (int i = 0; i < 99; i++) "
            f"x = x * {n + 3} + (x >>> 3); return x; }}\n" for n in numbers)
        + "static int all(int x) {" + "".join(f"x = m{n}(x);" for n in numbers)
        + "return x; }}\n" for c in classes) + """
        public class Many {
            public static void main(String[] arguments) {
                for (int x = 1, round = 0;; round++) {
                    """ + calls + """
                    if (round == 0)
                        System.out.println("ready " + x);
                }
            }
        }""")
    run("javac", "Many.java")


def cpu_of_helpers(pid: int) -> float:
    """Of the threads that are in the JVM for the whole time, but the busy one,
    which has the launcher's name."""
    return cpu_of_threads(pid, lambda name: name not in ("java", "jitprof"))


def attaching(setting: Setting) -> None:
    methods = setting.size(50_000)
    write_program(methods)
    print(f"A second of a JVM with {methods:,} compiled methods, with outputs")
    with subprocess.Popen(
            ["java", "-Xcomp", "-XX:TieredStopAtLevel=1", "-XX:-Inline",
             "-XX:ReservedCodeCacheSize=256m", "-XX:CompileCommand=quiet",
             "-XX:CompileCommand=compileonly,Many*::*", "Many"],
            stdout=subprocess.PIPE) as jvm:
        def cpu(*commands: list[Word]) -> float:
            before = cpu_of_helpers(jvm.pid)
            own = sum(run(*words, keep_output=False).cpu for words in commands)
            time.sleep(0.2)
            return own + cpu_of_helpers(jvm.pid) - before

        record: list[Word] = [READER, "--source", "perf", "-o", "out", "-p",
                              jvm.pid, "-d", SECONDS]
        try:
            if not jvm.stdout or not jvm.stdout.readline():
                raise ChildProcessError("the JVM did not start")
            outside, agent, perfs = alternate(
                setting.rounds, lambda: cpu([*record, "--no-switch"]),
                lambda: cpu(record),
                lambda: cpu(["perf", "record", "-q", "-N", "-g", "-F", 999,
                             "-p", jvm.pid, "sleep", SECONDS],
                            ["jcmd", jvm.pid, "Compiler.perfmap"],
                            ["perf", "script"]))
        finally:
            jvm.kill()
            for name in f"perf-{jvm.pid}.map", f".java_pid{jvm.pid}":
                Path("/tmp", name).unlink(missing_ok=True)
    report("CPU, read from outside", outside, "s", at_most=0.5)
    report("CPU, with the agent, the JVM's included", agent, "s")
    compare("from outside, to perf with a perf map", outside, perfs, "s")
