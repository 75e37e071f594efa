# SPDX-License-Identifier: GPL-2.0-only
"""Software events and time off the CPU."""

import collections
import re

import pytest

import journals
from commands import output_of, reader
from perf import perf_samples
from pprof import Pprof
from readers import collapsed, jfr_events, nanoseconds


def sleeping_share(pairs):
    """Of pairs of an amount and whether it is sleep."""
    pairs = list(pairs)
    return 100 * sum(n for n, slept in pairs if slept) / sum(
        n for n, _ in pairs)


@pytest.mark.alone
def test_wall_shows_70_and_30_in_every_output(each_source, browser):
    # A first start in a guest spends a tenth of that time on reading files.
    each_source.run("""$PROGRAMS/caller nap 0 & wait $!
        rm -f /tmp/jit-$!.dump
        record -e wall -F 199 -o out -- "$PROGRAMS/caller" nap 4""")
    out = each_source / "out"
    stacks = collapsed(output_of("convert", out, "-f", "collapsed"))
    events = jfr_events(out / "profile.jfr", "profiler.WallClockSample")
    output_of("convert", out, "-o", out / "a.pprof")
    page = browser.open(out / "flamegraph.html")
    page.keys("/", "[sleeping]")

    shares = {
        "collapsed": sleeping_share(
            (n, stack[-1] == "[sleeping]" and "jit_inner" in stack)
            for stack, n in stacks.items()),
        "top": float(re.search(r"([\d.]+)%.*%.* \[sleeping\]",
                               output_of("convert", out, "-f", "top"))[1]),
        "jfr": sleeping_share(
            (nanoseconds(e["timeSpan"]), e["state"] == "STATE_SLEEPING")
            for e in events),
        "periods": sleeping_share(
            (e["samples"], e["state"] == "STATE_SLEEPING") for e in events),
        "pprof": sleeping_share(
            (s.values["wall"], s.labels["state"] == "sleeping")
            for s in Pprof(out / "a.pprof").samples),
        "perf": sleeping_share((s.period, s.frames[0].name == "[sleeping]")
                               for s in perf_samples(out / "perf.data")),
        "page": float(re.search(r"ms \((.*)%", page.text("#matched"))[1]),
    }
    print(shares)
    assert shares == pytest.approx(dict.fromkeys(shares, 70), abs=5)


def test_several_events_at_once(each_source, browser):
    result = each_source.run(
        'record -e faults,cpu -e faults -- "$PROGRAMS/caller" touch 3000')
    out = each_source / "jitprof.out"
    assert len(re.findall(r"(faults|cpu): [\d,]+ sample", result.stderr)) == 2
    faults = jfr_events(out / "profile.jfr", "linux.faults", depth=1)
    places = [e["stackTrace"]["frames"][0]["method"]["name"] for e in faults]
    assert 3000 <= places.count("touch") < 3005
    events = collections.Counter(
        sample.event for sample in perf_samples(out / "perf.data"))
    assert events["faults"] == len(faults)
    assert output_of("convert", out, "-f", "top", "-e", "cpu").startswith(
        f"{events['cpu-clock']} samples of cpu\n")
    assert b"choose from faults, cpu" in reader(
        "convert", out, "-f", "top", "-e", "wall").stderr

    page = browser.open(out / "flamegraph.html")
    assert page.text("#shown") == f"{len(faults):,} samples selected"
    page["#event"].send_keys("c")
    assert page.text("#shown").startswith(f"{events['cpu-clock']} sample")


def test_every_nth_event(host):
    host.run('record -e faults -c 100 -o out -- "$PROGRAMS/caller" touch 3000')
    for option, total in ("--samples", 30), ("--total", 3000):
        assert sum(collapsed(output_of(
            "convert", host / "out", "-f", "collapsed", "-I", "^touch",
            option)).values()) == pytest.approx(total, rel=0.07)


def waits(directory):
    """In milliseconds, under a skew of 2."""
    journal = journals.Journal(events=["off-cpu"], skew=2)
    code = {name: [journal.load(0, 1, "_start"), journal.load(0, 1, name)]
            for name in ("long", "early", "kept", "lost", "last")}
    for name, left, kind, back in [
            ("long", 10, 1, 410), ("early", 500, 1, 499),
            ("kept", 600, 2, 650), ("lost", 700, 1, None),
            ("last", 900, 1, None)]:
        journal.samples([left], 1, 1, code[name], 1)
        journal.switch(left, 1, kind)
        if back:
            journal.switch(back, 1, 0)
    return journal.write(directory, 1000)


@pytest.mark.parametrize("options, expected", [
    ([], {"long;[sleeping]": 400, "kept;[preempted]": 50,
          "last;[sleeping]": 100}),
    (["--from", "0.4", "--to", "0.62"],
     {"long;[sleeping]": 10, "kept;[preempted]": 20}),
])
def test_waits_are_paired_under_skew_and_cut_to_a_range(tmp_path, options,
                                                        expected):
    assert {";".join(stack[1:]): time / 1e6 for stack, time in collapsed(
        output_of("convert", waits(tmp_path), "-f", "collapsed", *options)
    ).items()} == expected


def test_one_long_wait_in_unknown_code_is_told_by_weight(tmp_path):
    journal = journals.Journal(events=["off-cpu"])
    journal.mapping(0, 1, 0x900000)
    root = journal.load(0, 1, "_start")
    brief = [(time, 1, root) for time in range(2, 502, 2)]
    for left, length, leaf in [*brief, (600, 750, 0x900010)]:
        journal.samples([left], 1, 1, [root, leaf], 1)
        journal.switch(left, 1, 1)
        journal.switch(left + length, 1, 0)
    assert b"75.0% of off-cpu by weight is in stacks that have UNKNOWN" in (
        reader("convert", journal.write(tmp_path, 1400)).stderr)


def test_the_page_spreads_a_wait_over_its_time(tmp_path, browser):
    output_of("convert", waits(tmp_path), "-o", tmp_path / "page.html")
    page = browser.open(tmp_path / "page.html")
    assert page.text("#shown") == "550 ms selected"
    assert page.pixel(page.moment(0.3)) == page.legend_colour("Off CPU")
    page["#from"].send_keys("0.4\t0.62\t")
    assert page.text("#shown") == "30 ms selected"
