# SPDX-License-Identifier: GPL-2.0-only
"""A range of time cuts waits for locks, as it cuts other waits."""

import pytest

from commands import output_of
from journals import WALL_TIME
from jvm_journals import LOCK, JvmJournal
from perf import perf_samples
from pprof import Pprof
from readers import collapsed, epoch_ns, jfr_events, nanoseconds

# From, to, and the start and the length of each wait in that, in milliseconds.
RANGES = [
    (0, 1000, [(100, 400), (450, 150)]),
    (100, 101, [(100, 1)]),
    (200, 300, [(200, 100)]),
    (480, 700, [(480, 20), (480, 120)]),
    (500, 700, [(500, 100)]),
]


@pytest.fixture
def recording(tmp_path):
    journal = JvmJournal({"lock": LOCK})
    journal.block(100, 500, "LA;first()V")
    journal.block(450, 600, "LA;second()V", tid=2)
    return journal.write(tmp_path, 1000)


@pytest.mark.parametrize("start, end, waits", RANGES)
def test_every_format_cuts_them(recording, start, end, waits):
    def convert(*options):
        return output_of("convert", recording, "--from", str(start / 1000),
                         "--to", str(end / 1000), *options)

    lengths = [length * 10**6 for _, length in waits]
    assert list(collapsed(convert("-f", "collapsed")).values()) == lengths
    assert convert("-f", "top").startswith(f"{sum(lengths) // 10**6} ms")
    for name in "a.pprof", "a.data", "a.jfr":
        convert("-o", recording / name)
    assert Pprof(recording / "a.pprof").total("lock") == sum(lengths)
    assert [s.period for s in perf_samples(recording / "a.data")] == lengths
    assert [((epoch_ns(e["startTime"]) - WALL_TIME) / 1e6,
             round(nanoseconds(e["duration"])) / 1e6) for e in jfr_events(
                 recording / "a.jfr", "jdk.JavaMonitorEnter")] == waits


def test_a_wait_of_no_length_is_kept(tmp_path):
    journal = JvmJournal({"lock": LOCK})
    journal.block(100, 100, "LA;first()V")
    assert output_of("convert", journal.write(tmp_path, 1000), "--samples",
                     "--from", "0.1", "-o", "-") == "A.first;Gate 1\n"


def test_the_page_cuts_them(recording, browser):
    output_of("convert", recording, "-o", recording / "page.html")
    for start, end, waits in RANGES:
        page = browser.open(recording / "page.html")
        assert page.pixel(page.moment(0.3)) == page.legend_colour("Class")
        page["#from"].send_keys(f"{start / 1000}\t{end / 1000}\t")
        assert page.text("#shown") == \
            f"{sum(length for _, length in waits)} ms selected"
        page["#by-weight"].click()
        assert page.text("#shown").startswith(f"{len(waits)} sample")
