# SPDX-License-Identifier: GPL-2.0-only
"""Runs jitprof beside its peers on the same work, in turns. Each figure is the
median of the rounds, with their least and greatest. Use an idle machine.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable

from . import (attaching, crowding, events, flight, growth, incidents, journal,
               lean, measure, module, reading, recording, replaying, rotating,
               samply, service, sorting)
from .measure import ROOT, Setting

BENCHMARKS = {
    "inject": reading.inject,
    "import": samply.importing,
    "convert": reading.convert,
    "dwarf": reading.stack_copies,
    "jfr": flight.jfr_to_page,
    "long": journal.long_recording,
    "sizes": journal.sizes,
    "lean": lean.lean,
    "closing": journal.closing,
    "sort": sorting.sort,
    "slowdown": recording.slowdown,
    "unwinding": recording.unwinding,
    "copies": samply.copies,
    "replay": replaying.many_cpus,
    "node": service.node_service,
    "instructions": module.instructions,
    "attaching": attaching.attaching,
    "events": events.events,
    "incidents": incidents.incidents,
    "rotation": rotating.rotation,
    "memory": recording.memory,
    "true": recording.around_true,
    "growth": growth.growth,
    "crowd": crowding.crowd,
    "floor": module.floor,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/bench", description=__doc__,
        epilog="It needs 4 GB in $TMPDIR, two cores, and the right to sample "
               "the kernel with perf. A missed target is no failure.")
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"of {', '.join(BENCHMARKS)}; by default all")
    parser.add_argument("--rounds", type=int, default=5, metavar="N",
                        help="the default is 5")
    parser.add_argument("--scale", type=float, default=1,
                        help="this share of the work, such as 0.01; "
                             "below 1, no target is judged")
    options = parser.parse_args()
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {name!r}")
    if options.rounds < 1 or not 0.01 <= options.scale <= 10:
        parser.error("--rounds takes 1 or more, and --scale 0.01 to 10")
    return options


def build() -> None:
    if (subprocess.call([ROOT / "scripts/setup", "bench"]) or
            subprocess.call(["make", "-s", f"-j{os.cpu_count()}", "-C", ROOT,
                             "user", "benchmarks"])):
        sys.exit(1)


def run_all(names: Iterable[str], setting: Setting) -> int:
    status = 0
    for name in names:
        try:
            BENCHMARKS[name](setting)
        except ChildProcessError as error:
            print(f"bench: {name}: {error}", file=sys.stderr)
            status = 1
    return status


def main() -> int:
    options = parse_options()
    build()
    measure.has_targets = options.scale >= 1
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ.update(HOME=directory, LC_ALL="C.UTF-8")
        try:
            return run_all(dict.fromkeys(options.names) or BENCHMARKS,
                           Setting(options.rounds, options.scale))
        finally:
            measure.stop()


signal.signal(signal.SIGTERM, signal.default_int_handler)
try:
    sys.exit(main())
except KeyboardInterrupt:
    sys.exit("bench: interrupted")
