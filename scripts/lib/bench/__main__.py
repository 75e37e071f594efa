# SPDX-License-Identifier: GPL-2.0-only
"""Runs jitprof beside its peers on the same work, in turns. Each figure is the
median of the rounds, with their least and greatest. Use an idle machine.
"""

import argparse
import os
import sys
import tempfile

from . import growth, module, reading, recording, sorting
from .measure import Setting

BENCHMARKS = {
    "inject": reading.inject,
    "convert": reading.convert,
    "sort": sorting.sort,
    "slowdown": recording.slowdown,
    "unwinding": recording.unwinding,
    "instructions": module.instructions,
    "memory": recording.memory,
    "true": recording.around_true,
    "growth": growth.growth,
    "floor": module.floor,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/bench", description=__doc__,
        epilog="It needs 4 GB in $TMPDIR. A missed target is no failure.")
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"of {', '.join(BENCHMARKS)}; by default all")
    parser.add_argument("--rounds", type=int, default=5, metavar="N",
                        help="the default is 5")
    parser.add_argument("--scale", type=float, default=1,
                        help="this share of the work, such as 0.01; the "
                             "targets are for all of it")
    options = parser.parse_args()
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {name!r}")
    if options.rounds < 1 or not 0.01 <= options.scale <= 10:
        parser.error("--rounds takes 1 or more, and --scale 0.01 to 10")
    return options


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ.update(HOME=directory, LC_ALL="C.UTF-8")
        try:
            for name in options.names or BENCHMARKS:
                BENCHMARKS[name](Setting(options.rounds, options.scale))
        except ChildProcessError as error:
            sys.exit(f"bench: {error}")


main()
