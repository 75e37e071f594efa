# SPDX-License-Identifier: GPL-2.0-only
"""How the reader's costs grow with ten times as much of one thing."""

import functools
from collections.abc import Callable

from .measure import Setting, Word, alternate, compare, run
from .programs import node, tree
from .recording import RECORD, of_samples, peak_of_capture

BRIEFLY = 0.001


def readers_cpu(words: list[Word]) -> float:
    return run(*RECORD, *words).own_cpu


def growth(setting: Setting) -> None:
    things: dict[str, tuple[int, Callable[[int], list[Word]]]] = {
        "samples": (50_000, of_samples),
        "functions": (5_000, lambda count: ["--", *node(count)]),
        "threads": (1_000,
                    lambda count: ["--", tree(), BRIEFLY, count, 1]),
        "processes": (500, lambda count: ["--", tree(), BRIEFLY, 1, count]),
    }
    rounds = min(setting.rounds, 3)
    print("The reader's CPU, to record and write ten times as many")
    for name, (full, words) in things.items():
        count = setting.size(full)
        many, few = alternate(
            rounds, functools.partial(readers_cpu, words(10 * count)),
            functools.partial(readers_cpu, words(count)))
        compare(f"{name}, from {count:,}", many, few, "s", at_most=12)

    count = setting.size(things["samples"][0])
    long, short = alternate(rounds,
                            lambda: peak_of_capture(*of_samples(10 * count)),
                            lambda: peak_of_capture(*of_samples(count)))
    compare("capture's memory, ten times as long", long, short, "MB",
            at_most=1.1)
