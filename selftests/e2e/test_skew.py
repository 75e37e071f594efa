# SPDX-License-Identifier: GPL-2.0-only
"""Guests whose CPUs disagree on the time."""

import functools
import re
import subprocess

import pytest

from readers import jfr_events, jfr_samples, names, nanoseconds
from rig import ENV, ROOT, Machine
from runtimes import matrix

pytestmark = pytest.mark.alone


def microseconds(text):
    return int(text.replace(",", ""))


def span_us(duration):
    return nanoseconds(duration) / 1000


def check_names(recording):
    """jit_N runs only under caller_M, where M is N modulo 16."""
    stacks = [names(s) for s in jfr_samples(recording, depth=2)
              if s.frames[0].type == "JIT compiled"]
    named = [(int(leaf[4:]), caller) for leaf, caller in stacks
             if leaf != "[unknown]"]
    assert len(named) >= 10000 and len(named) > 0.99 * len(stacks)
    assert [(n, caller) for n, caller in named
            if caller != f"caller_{n % 16}"] == []


# scripts/bench-skew --all has every combination. An emulated CPU that is far
# behind takes a sixth of the samples that it should, so it gets more time.
@pytest.mark.parametrize("kernel, skew, cpus, seconds", [
    ("6.12", 200, 2, (5, 5)),
    matrix("6.1", -2000, 2, (5, 5)),
    matrix("6.12", 10000, 4, (24, 9)),
])
def test_no_sample_is_misnamed(machine_at, tmp_path, kernel, skew, cpus,
                               seconds):
    if cpus == 2:
        run = functools.partial(machine_at(kernel, tmp_path).run_skewed, skew)
    else:
        run = Machine(kernel, tmp_path, "--skew", skew, "--cpus", cpus).run
    odd, even = cpus - 1, cpus - 2
    result = run(f"""
        record --unwind fp -F 4999 -o /tmp/library -- \\
            "$PROGRAMS/reuse" library {odd} {even} {seconds[0]}
        record --unwind fp -F 4999 -o /tmp/preload --preload -- \\
            "$PROGRAMS/reuse" writev {even} {odd} {seconds[1]}
        cp -r /tmp/library /tmp/preload .""")
    assert result.stderr.count("clock     skew of") == 2
    assert result.stderr.count("raised to keep the order") == 2
    assert "MISNAMED" not in result.stderr

    for recording in tmp_path / "library", tmp_path / "preload":
        check_names(recording)
        [clock] = jfr_events(recording / "profile.jfr", "jitprof.Clock")
        assert span_us(clock["skew"]) == pytest.approx(
            abs(skew), abs=span_us(clock["skewError"]) + abs(skew) / 10)
        assert 0 < span_us(clock["largestClamp"]) < 1.5 * abs(skew)
        assert clock["clamps"] > 0


@pytest.mark.matrix
def test_perf_misnames_the_run_that_jitprof_names_rightly():
    """perf misnames the samples that follow a load by less than the skew. A
    busy host can take 2 ms to wake the running thread, and leave none. So the
    skew is as long as a function's whole turn."""
    table = subprocess.check_output(
        [ROOT / "scripts/bench-skew", "--skew", "10000"], env=ENV, text=True)
    print(table)
    rows = {tool: (int(samples), int(wrong)) for tool, samples, wrong
            in re.findall(r"10000 +2  (.*?) +(\d+) +(\d+)", table)}
    samples, wrong = rows.pop("perf inject --jit")
    assert wrong > samples / 100
    assert len(rows) == 2
    assert all(samples >= 10000 and not wrong
               for samples, wrong in rows.values())


@pytest.mark.parametrize("skew", [2000, -2000])
def test_clock_finds_the_skew_and_the_selftests_hold(guest, skew):
    """A busy host widens the error that `clock` states, so it is repeated."""
    result = guest.run_skewed(skew, """
        for source in module perf; do
            for i in $(seq 20); do
                "$READER" clock --source $source >/tmp/clock
                grep -Eq '[+]/- 1?[0-9]{1,2} us' /tmp/clock && break
            done
            cat /tmp/clock
        done
        "$PROGRAMS/../kernel/order"
        "$PROGRAMS/../kernel/watermark" """)
    ahead = 1 if skew > 0 else 0
    offsets = re.findall(rf"^ +{ahead} +\+([\d,]+) us +[\d,]+ us$",
                         result.stdout, re.M)
    assert list(map(microseconds, offsets)) == pytest.approx([2000] * 2,
                                                             rel=0.1)
    assert int(re.search(r"stepped back in (\d+)", result.stdout)[1]) > 100


def test_clock_finds_none_where_there_is_none(each_source):
    result = each_source.run('"$READER" clock; record -- true')
    assert re.search(r"^skew: none, to within [\d,]+ us", result.stdout, re.M)
    assert "no skew between CPUs" in result.stderr


def test_short_processes_keep_their_mappings(guest):
    result = guest.run_skewed(10000, """
        cp "$PROGRAMS/hop" /tmp
        for source in module perf; do
            "$READER" --source $source --unwind fp -F 1999 -o $source \\
                --no-preload -- /tmp/hop 40
        done
        record --preload -o forks -- "$PROGRAMS/dumper" write quick_forks
        record --no-preload -o file -- "$PROGRAMS/dumper" write plain""")
    assert result.stderr.count("JIT code may be MISNAMED") == 1
    assert result.stderr.count("from files may be MISNAMED") == 1

    children = {(s.thread, s.frames[0].name)
                for s in jfr_samples(guest / "forks", depth=1)
                if s.frames[0].type == "JIT compiled" and s.thread != "dumper"}
    assert {thread for thread, _ in children} == {"odd", "even"}
    assert all(name in (thread, "[unknown]") for thread, name in children)

    for source in "module", "perf":
        frames = [s.frames[0] for s in jfr_samples(guest / source, depth=1)]
        spinning = sum(frame.name == "spin" for frame in frames)
        astray = sum(frame[:2] == ("[unknown]", "") for frame in frames)
        print(source, spinning, astray)
        assert spinning > 100 and astray < spinning / 20
