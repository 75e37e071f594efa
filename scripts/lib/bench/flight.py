# SPDX-License-Identifier: GPL-2.0-only
"""Reading a flight recording, beside the JDK's own tool."""

import os
import shutil
from pathlib import Path

from .measure import MB, READER, ROOT, Setting, alternate, compare, run
from .reading import jfr_samples

SOURCE = ROOT / "selftests/workloads/Sampled.java"
SECONDS = 30


def record_flight(milliseconds: int) -> None:
    """Samples every millisecond, which stands for a much longer recording."""
    shutil.copy(SOURCE, ".")
    run("javac", SOURCE.name)
    run("java", "-XX:StartFlightRecording=settings=profile,"
        "filename=flight.jfr,jdk.ExecutionSample#period=1ms", SOURCE.stem,
        milliseconds)


def jfr_to_page(setting: Setting) -> None:
    record_flight(setting.size(1000 * SECONDS))
    print(f"The JDK's recording of {jfr_samples('flight.jfr')[0]:,} samples, "
          f"in {os.stat('flight.jfr').st_size / MB:.1f} MB")
    theirs, ours = alternate(
        setting.rounds,
        lambda: run("jfr", "print", "flight.jfr", keep_output=False).seconds,
        lambda: run(READER, "convert", "flight.jfr", "-o",
                    "flight.html").seconds)
    assert Path("flight.html").stat().st_size
    compare("jfr print's time, to ours for a page", theirs, ours, "s",
            at_least=3)
