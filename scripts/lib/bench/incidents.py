# SPDX-License-Identifier: GPL-2.0-only
"""What each event costs a service on Tomcat to which jitprof has attached.

Two copies of the service run at once on one core, so that a change in the
core's speed touches both. jitprof attaches to the first. Each figure is the
first copy's cost to the second's, divided by the same before any attach."""

import os
import re
import subprocess
from contextlib import ExitStack

from .measure import Setting, attached, cpu_of_process, cpu_of_threads, report
from .servers import port_of, shop, spawn

# lock comes last, since the flight recorder changes the JVM for good.
EVENTS = ["cpu", "off-cpu", "wall", "alloc", "live", "lock"]
TARGET = 1.02
# In a round, the troubled service leaks a third of this.
HEAP = "1536m"
WARM_UP_SECONDS = 60
SETTLING_SECONDS = 5
# The agent delivers a flight recording once in this time.
WINDOW_SECONDS = 10


def compiler_seconds(pid: int) -> float:
    return cpu_of_threads(pid, lambda name: " Compiler" in name)


def steady_seconds(pid: int) -> float:
    """A process's CPU time without its compilers', which comes in bursts."""
    return cpu_of_process(pid) - compiler_seconds(pid)


class Pair:
    def __init__(self, stack: ExitStack, program: str) -> None:
        cores = sorted(os.sched_getaffinity(0))
        self.beside = ["taskset", "-c", str(cores[-1])]
        self.servers = [
            spawn(stack, "taskset", "-c", cores[0], "java", f"-Xms{HEAP}",
                  f"-Xmx{HEAP}", "-XX:ActiveProcessorCount=2", "-XX:+UseG1GC",
                  "-XX:-UseDynamicNumberOfCompilerThreads",
                  "-XX:+AlwaysPreTouch", "-cp", shop(), program)
            for _ in range(2)]
        self.compiling = 0.0  # what the last attach has added
        self.ports = [port_of(server) for server in self.servers]

    def load(self, seconds: int) -> list[int]:
        """Returns how many requests each copy has answered."""
        clients = [subprocess.Popen(
            [*self.beside, "wrk", "-t1", "-c8", f"-d{seconds}s", "--timeout",
             "1m", f"http://127.0.0.1:{port}/"], text=True,
            stdout=subprocess.PIPE) for port in self.ports]
        return [int(re.findall(r"(\d+) requests in", client.communicate()[0]
                               )[0]) for client in clients]

    def settle(self, seconds: int) -> None:
        before = [compiler_seconds(server.pid) for server in self.servers]
        self.load(seconds)
        first, second = (compiler_seconds(server.pid) - start
                         for server, start in zip(self.servers, before))
        self.compiling = max(first - second, 0)

    def measure(self, seconds: int, *readers: int) -> tuple[float, ...]:
        """Returns the ratios of a request's real time, of its CPU time in the
        JVM, and of its CPU time in the JVM and the reader."""
        pids = [server.pid for server in self.servers] + list(readers)
        before = [steady_seconds(pid) for pid in pids]
        requests = self.load(seconds)
        first, second, *rest = (steady_seconds(pid) - start
                                for pid, start in zip(pids, before))
        slower = requests[1] / requests[0]
        return (slower, slower * first / second,
                slower * (first + sum(rest)) / second)

    def measure_attached(self, event: str,
                         setting: Setting) -> tuple[float, ...]:
        """Starting the flight recorder makes the JVM compile its code again,
        so lock gets a warm-up of its own."""
        settling = WARM_UP_SECONDS if event == "lock" else SETTLING_SECONDS
        with attached(self.servers[0].pid, event, *self.beside) as reader:
            self.settle(setting.size(settling))
            return self.measure(setting.size(WINDOW_SECONDS), reader)


def measure_service(program: str, events: list[str], setting: Setting) -> None:
    ratios: dict[str, list[list[float]]] = {event: [] for event in events}
    compiling = []
    for _ in range(setting.rounds):
        with ExitStack() as stack:
            pair = Pair(stack, program)
            pair.load(setting.size(WARM_UP_SECONDS))
            alone = pair.measure(setting.size(WINDOW_SECONDS))
            for event in events:
                ratios[event].append([a / b for a, b in zip(
                    pair.measure_attached(event, setting), alone)])
            compiling.append(pair.compiling)
    for event, rounds in ratios.items():
        real, jvm, both = zip(*rounds)
        report(f"{event}, real time", real, "x",
               at_most=TARGET if event == "lock" else None)
        report(f"{event}, the JVM's CPU time", jvm, "x")
        report(f"{event}, with the reader's", both, "x")
    report("lock, compiling again at its start", compiling, "s")


def incidents(setting: Setting) -> None:
    print("A request to a service with a contended lock, to one unprofiled")
    measure_service("TroubledShop", ["lock"], setting)
    print("A request to a service that is bound by its CPU time, likewise")
    measure_service("Shop", EVENTS, setting)
