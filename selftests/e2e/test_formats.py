# SPDX-License-Identifier: GPL-2.0-only
"""convert's formats and options. journals.warm_up() has the numbers."""

import collections
import re

import pytest

import journals
from commands import output_of, reader
from pprof import Pprof
from readers import collapsed, jfr_events, jfr_samples, leaves

PARSE = "parse (app.js:10)"


@pytest.fixture
def recording(tmp_path):
    return journals.warm_up(tmp_path)


def top(*arguments):
    """Returns its first line, and (self, total, name) for each row."""
    text = output_of("convert", *arguments, "-f", "top")
    first, _, *rows = text.splitlines()
    return first, [
        (int(own.replace(",", "")), int(total.replace(",", "")), name)
        for own, total, name in (re.fullmatch(
            r" *\S+ +(\S+) +\S+ +(\S+)  (.*)", row).groups() for row in rows)]


@pytest.mark.quick
def test_all_formats_agree_on_a_real_recording(host, browser):
    host.run('record -o out -- node "$WORKLOADS/split.js" 1')
    out = host / "out"
    by_jfr = leaves(jfr_samples(out, depth=1))
    total, sixty = by_jfr.total(), by_jfr["sixty"]
    label = "sixty (split.js:9)"
    assert sixty > 100

    stacks = collapsed(output_of("convert", out, "-f", "collapsed"))
    assert sum(stacks.values()) == total
    assert sum(n for stack, n in stacks.items() if stack[-1] == label) == sixty

    for options in [], ["--lines"], ["--threads"]:
        first, rows = top(out, "--rows", "all", *options)
        assert first == f"{total:,} samples"
        assert sum(own for own, _, _ in rows) == total
        assert sum(own for own, _, name in rows if "sixty " in name) == sixty

    output_of("convert", out, "-o", host / "out.pb.gz")
    pprof = Pprof(host / "out.pb.gz")
    assert pprof.total("samples") == total
    assert sum(s.values["samples"] for s in pprof.samples
               if s.locations[0][0][0] == label) == sixty
    assert pprof.total("cpu") == sum(collapsed(output_of(
        "convert", out, "-f", "collapsed", "--total")).values())

    page = browser.open(out / "flamegraph.html")
    assert page.hover(page.frame(0.5, 0))["Total"].startswith(f"{total:,} ")
    page.keys("3")
    [row] = [row for row in page.cells("tbody tr", "td") if row[5] == label]
    assert row[1] == f"{sixty:,}"
    assert int(row[4]) == sum(
        event["method"]["name"] == "sixty"
        for event in jfr_events(out / "profile.jfr", "jitprof.CodeLoad")) > 1


def test_top_by_function_line_and_thread(recording):
    assert top(recording)[1][:3] == [
        (600, 600, PARSE), (200, 200, "hash (jit)"),
        (150, 200, "emit (app.js:20)")]
    assert [row for row in top(recording, "--lines")[1]
            if "parse" in row[2]] == [
        (300, 300, "parse  /src/app.js:12"), (200, 200, PARSE),
        (100, 100, "parse  /src/app.js:14")]
    first, rows = top(recording, "--threads", "--total")
    assert (first, rows[1]) == ("1,120 ms",
                                (240, 240, "[worker tid=11] hash (jit)"))
    assert re.search(r"40.0% +400 +in 5 more", output_of(
        "convert", recording, "-f", "top", "--rows", "1"))


def test_pprof_has_lines_threads_and_times(recording, tmp_path):
    output_of("convert", recording, "-o", tmp_path / "a.pprof")
    pprof = Pprof(tmp_path / "a.pprof")
    assert pprof.types == [("samples", "count"), ("cpu", "nanoseconds")]
    assert [pprof.message[field] for field in
            ("time_nanos", "duration_nanos", "period")] == [
        [journals.WALL_TIME], [10**9], [journals.PERIOD]]
    by_leaf = {(s.locations[0][0], s.labels["tid"]): s for s in pprof.samples}
    assert by_leaf[(PARSE, "/src/app.js", 14), 10].values["samples"] == 100
    assert by_leaf[("hash", "", 0), 11][1:] == (
        {"samples": 120, "cpu": 240 * 10**6},
        {"thread": "worker", "tid": 11, "process": "app", "pid": 10})


def test_pprof_keeps_inlined_frames_in_their_callers_location(tmp_path):
    output_of("convert", "-", "-o", tmp_path / "a.pprof",
              data=b"[cut];main;f_[j];g_[i];h_[i];read 7\n")
    [sample] = Pprof(tmp_path / "a.pprof").samples
    assert [[line[0] for line in place] for place in sample.locations] == [
        ["read"], ["h", "g", "f"], ["main"], ["[cut]"]]
    assert sample.values == {"samples": 7}


def test_jfr_has_the_code_loads(recording):
    output_of("convert", recording, "-o", recording / "profile.jfr", "--from",
              "0.1", "--to", "0.7")
    assert [(e["startTime"][17:23], e["method"]["name"], e["tier"], e["type"],
             e["size"], e["eventThread"]["osName"])
            for e in jfr_events(recording / "profile.jfr", "jitprof.CodeLoad")
            ] == [("20.200", "parse", "Turbofan", "JIT compiled", 256, "app"),
                  ("20.600", "emit", "Turbofan", "JIT compiled", 256, "app")]
    times = [sample.time - journals.START for sample in jfr_samples(recording)]
    assert times == [ms * 10**6 for ms in range(100, 700)]


@pytest.mark.parametrize("seconds, nanoseconds", [
    (34, 5678), (35, 5680), (344, 5700), (10**5, 6000)])
def test_jfr_rounds_the_times_of_long_recordings(tmp_path, seconds,
                                                 nanoseconds):
    journal = journals.Journal()
    journal.samples([0.005678], 1, 1, [journal.load(0, 1, "f")])
    output_of("convert", journal.write(tmp_path, seconds * 1000), "-o",
              tmp_path / "profile.jfr")
    assert [sample.time - journals.START
            for sample in jfr_samples(tmp_path)] == [nanoseconds]


@pytest.mark.parametrize("options, expected", [
    ("-I hash", {"app;_start;hash": 120, "tool;[cut];hash": 80}),
    ("-I hash -I ^wr -X ^app$", {"tool;[cut];hash": 80}),
    ("-I hash --reverse", {"hash;_start;app": 120, "hash;[cut];tool": 80}),
    ("-I worker --threads --reverse --total",
     {"app;[worker tid=11];hash;_start": 240 * 10**6}),
    ("--from -0.1", {"app;_start;hash": 20, "tool;[cut];hash": 80}),
    ("--from 0.19 --to 0.21 --tiers -I Ignition",
     {"app;_start;main [Sparkplug] (app.js:1);parse [Ignition] (app.js:10)":
      10}),
])
def test_selecting_and_shaping_stacks(recording, options, expected):
    text = output_of("convert", recording, "-f", "collapsed", *options.split())
    assert {";".join(s): n for s, n in collapsed(text).items()} == expected


def test_what_is_left_out_is_not_in_the_file(recording):
    for name in "a.jfr", "a.txt":
        output_of("convert", recording, "-X", "hash", "-o", recording / name)
        data = (recording / name).read_bytes()
        assert b"parse" in data and b"hash" not in data and b"tool" not in data
    result = reader("convert", recording, "-f", "top", "-I", "absent")
    assert result.stdout == b"0 samples\n"
    assert b"NO SAMPLES are left" in result.stderr


@pytest.mark.parametrize("options, status, phrase", [
    ("-f jfr --reverse", 2, "--reverse has no effect on the format jfr"),
    ("--title x", 2, "--title is for a single output"),
    ("-f top -I a(", 2, "no regular expression"),
    ("-f top --from 1,5", 2, "'1,5' is not a time"),
    ("-f top --from nan", 2, "is not a time"),
    ("-f top --from 2", 1, "lasts 1.000 s"),
    ("-f top --rows 0", 2, "--rows cannot be '0'"),
    ("-f tree --width 99999", 2, "from 100 to 16000"),
    ("-f tree --min-width 101%", 2, "--min-width cannot be"),
    ("-f top --no-scale", 2, "unknown option"),
])
def test_bad_options_are_refused(recording, options, status, phrase):
    result = reader("convert", recording, *options.split())
    assert (result.returncode, result.stdout) == (status, b"")
    assert phrase in result.stderr.decode()


def test_an_input_is_not_overwritten(tmp_path):
    (tmp_path / "a.txt").write_text("a;b 1\n")
    result = reader("convert", tmp_path / "a.txt", "--reverse", "-o",
                    tmp_path / "a.txt")
    assert b"the input itself" in result.stderr
    assert (tmp_path / "a.txt").read_text() == "a;b 1\n"


def test_a_name_is_text_and_one_frame_in_every_format(tmp_path):
    shown = collections.Counter(10 * list(journals.HOSTILE.values()))
    assert reader("convert", journals.hostile(tmp_path)).returncode == 0
    assert leaves(jfr_samples(tmp_path)) == shown

    assert {name: own for own, _, name in top(tmp_path)[1] if own} == {
        f"{name} (jit)": 10 for name in shown}
    assert collapsed(output_of("convert", tmp_path, "-f", "collapsed")) == {
        ("_start", name.replace(";", ":")): 10 for name in shown}

    output_of("convert", tmp_path, "-o", tmp_path / "a.pprof")
    assert {(s.locations[0][0][0], s.labels["thread"], len(s.locations))
            for s in Pprof(tmp_path / "a.pprof").samples} == {
        (name, name, 2) for name in shown}

    changes = output_of("diff", "-", tmp_path, data=b"other 1\n")
    assert all(f"  {name.replace(';', ':')}\n" in changes for name in shown)
