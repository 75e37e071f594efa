# SPDX-License-Identifier: GPL-2.0-only
"""The module's costs: instructions in a guest, and the floor on real cores."""

import collections
import statistics

from .measure import PROGRAMS, ROOT, Setting, compare, digits, report, run

COSTS = {
    "user": ("a sample of user code, to perf's", 1),
    "kernel": ("a sample of system calls, to perf's", 1),
    "load": ("registering 1 KB, to a write() to tmpfs", 2),
}
MODEL_CPUS = 64, 256
MODEL_RATES = 100, 1_000, 10_000
FAR_TURN = 500
ASSUMPTIONS = """\
  Every CPU is busy, and stamps come at random times. Each finds the line on
  another core, and holds it for a turn. Code events are left out. Where cores
  contend, one keeps the line for several stamps, so this is a cautious model.\
"""


def columns_by_name(text: str) -> dict[str, list[list[float]]]:
    rows = collections.defaultdict(list)
    for name, *values in map(str.split, text.splitlines()):
        rows[name].append([float(value) for value in values])
    return {name: list(map(list, zip(*each))) for name, each in rows.items()}


def instructions(setting: Setting) -> None:
    for kernel in ("6.1", "6.12") if setting.scale >= 1 else ("6.12",):
        print(f"Instructions in a guest with Linux {kernel}")
        counts = columns_by_name(run(
            ROOT / "scripts/vm", "--kernel", kernel, "--count-instructions",
            "--", PROGRAMS / "costs", setting.rounds).output)
        for key, (name, limit) in COSTS.items():
            ours, theirs = counts[key]
            compare(name, ours, theirs, "instructions", at_most=limit)


def print_model(name: str, service: float) -> None:
    """An M/D/1 queue."""
    print(f"  A turn of {digits(service)} ns, {name}: full at "
          f"{digits(1e3 / service)} million stamps a second")
    for cpus in MODEL_CPUS:
        cells = []
        for rate in MODEL_RATES:
            load = cpus * rate * service / 1e9
            wait = (f"{service * (1 + load / (2 * (1 - load))):,.0f} ns"
                    if load < 1 else "saturated")
            cells.append(f"{rate:,} Hz {load:6.1%} {wait:<10}")
        print(f"    {cpus:>3} CPUs  " + "  ".join(cells).rstrip())


def floor(setting: Setting) -> None:
    print("The floor, measured in user space")
    times = columns_by_name("".join(
        run(PROGRAMS / "floor", setting.size(2_000_000)).output
        for _ in range(setting.rounds)))
    report("one reading of the clock", times["clock"][0], "ns")
    report("a stamp, alone", times["alone"][0], "ns")
    report("between stamps, two cores contending", times["contended"][0], "ns")
    report("a turn: taking the line from a core", times["turn"][0], "ns")

    print("The floor, MODELLED: how busy the line is, and a stamp's wait")
    print(ASSUMPTIONS)
    print_model("as measured", statistics.median(times["turn"][0]))
    print_model("a guess for several sockets", FAR_TURN)
