# SPDX-License-Identifier: GPL-2.0-only
"""The text of `perf script` as an input, beside `perf report`."""

import collections
import re
import shutil
import subprocess

import pytest

from commands import output
from foreign import (SMALL_SCRIPT, converted, frame_line, our_totals, refusal,
                     stacks_of)
from rig import ENV

COMM = "my prog 1"
FIRST = "main (app.js:1);f(int (*)(int)) const;peek;write"
SECOND = "[unknown in x.so]"
FIELDS = ["+pid", "+misc", "-period", "-time", "-event", "-comm", "-tid",
          "-dso", "ip,sym", "comm,ip,sym", "comm,period,ip,sym,dso",
          "tid,event,ip,sym", "comm,pid,tid,cpu,time,ip,sym,symoff"]
PROGRAM = """
#define APART __attribute__((noinline))
volatile long sum;
APART void inner(long n) { while (n--) sum += n; }
APART void outer(long n) { inner(n); while (n--) sum += n; }
int main(void) { outer(50000000); inner(50000000); return 0; }
"""


def perf(directory, command, *words):
    return subprocess.run(
        ["perf", command, "-o" if command == "record" else "-i", "perf.data",
         *words], cwd=directory, env=ENV, check=True,
        stdout=subprocess.PIPE).stdout


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("program") / COMM
    subprocess.run(["cc", "-xc", "-", "-o", path], input=PROGRAM.encode(),
                   check=True)
    return path


def reported(directory, column):
    """Returns the self of each symbol, by event."""
    report = perf(directory, "report", "--stdio", "--no-children", "-gnone",
                  "--no-inline", "-t", "|", "-F", f"{column},sym").decode()
    events = {}
    for part in report.split("# Samples: ")[1:]:
        own = events[re.search("of event '(.*)'", part)[1]] = \
            collections.Counter()
        for amount, name in re.findall(r"^ *(\d+) *\|\[.\] (.*?) *$", part,
                                       re.M):
            own["?" if name.startswith("0x") else name] += int(amount)
    return events


def selves(path, *options):
    return our_totals(path, *options, rename=lambda name: re.sub(
        r"^\[unknown.*", "?", name))[0]


@pytest.mark.parametrize("chains", [[], ["-g"]], ids=["flat", "chains"])
def test_each_choice_of_fields_has_perfs_totals(tmp_path, program, chains):
    shutil.copy(program, tmp_path)
    perf(tmp_path, "record", "-N", "-e", "cpu-clock:u", "--sample-cpu",
         *chains, f"./{COMM}")
    [expected] = reported(tmp_path, "sample").values()
    [periods] = reported(tmp_path, "period").values()
    assert expected["inner"] and expected["outer"]
    path = tmp_path / "text"
    for options in (["--header", "--ns"],
                    ["--show-task-events", "--show-mmap-events"],
                    *([f"-F{fields}"] for fields in FIELDS)):
        path.write_bytes(perf(tmp_path, "script", "--no-inline", *options))
        assert selves(path, "--samples") == expected, options
        if options[0] in ("-F-time", "-F-event", "-Fcomm,period,ip,sym,dso"):
            assert selves(path, "--total") == periods, options
    assert {re.match(r"\[(.*) tid=\d+]", stack)[1]
            for stack in stacks_of(path, "--threads")} == {COMM}


def test_several_events_have_perfs_periods(tmp_path, program):
    perf(tmp_path, "record", "-N", "-g", "-e", "page-faults:u,cpu-clock:u",
         "sh", "-c", f"'{program}'; true")
    path = tmp_path / "text"
    path.write_bytes(perf(tmp_path, "script", "--no-inline"))
    events = reported(tmp_path, "period")
    assert len(events) == 2
    for event, expected in events.items():
        assert selves(path, "-e", event, "--total") == expected
    assert "this is cpu-clock:u, one of 2 events" in converted(path)[1]


@pytest.mark.parametrize("data", [
    SMALL_SCRIPT, b"\xef\xbb\xbf" + SMALL_SCRIPT.replace(b"\n", b"\r\n"),
    SMALL_SCRIPT.expandtabs(), re.sub(rb" +\n", b"\n", SMALL_SCRIPT),
], ids=["plain", "windows", "no tabs", "trimmed"])
def test_names_with_parentheses_records_and_tracepoints(data):
    stacks, said = converted("-", "--processes", "--threads", data=data)
    assert stacks == {f"dd;[{COMM} tid=11];{FIRST}": 1000,
                      f"dd;[dd tid=10];{SECOND}": 3000}
    assert "says that perf LOST 12 records" in said
    assert stacks_of("-", "--from", "0.5", data=data) == {SECOND: 3000}
    assert stacks_of("-", "-e", "raw_syscalls:sys_exit", data=data) == {
        "[unknown]": 1}


def test_lines_tiers_and_own_frames(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(SMALL_SCRIPT)
    assert "peek  a.h:3\n" in output("convert", path, "-f", "top", "--lines")
    assert stacks_of(path, "--own", "--tiers", "--thread", "prog") == {
        "main [Turbofan] (app.js:1)": 1000}


def test_a_tracepoints_last_number_is_no_count():
    line = SMALL_SCRIPT.splitlines(keepends=True)[-1]
    assert stacks_of("-", data=2 * line) == {"[unknown]": 2}


def test_a_sample_that_is_cut_short_is_left_out():
    stacks, said = converted("-", "--total", data=SMALL_SCRIPT[
        :SMALL_SCRIPT.index(b"/lib/x.so")])
    assert stacks == {FIRST: 1000}
    assert "its last sample is LEFT OUT" in said


def test_a_tracepoints_further_lines_are_no_frames():
    heading = SMALL_SCRIPT.splitlines(keepends=True)[-1]
    data = heading + b"1234\n\n\tface it\n" + frame_line(9, "a (/b)").encode()
    assert stacks_of("-", data=data + b"\n" + data) == {"a": 2}


def test_other_text_is_refused_at_its_line():
    samples = SMALL_SCRIPT[SMALL_SCRIPT.index(b"my prog"):
                           SMALL_SCRIPT.index(b"dd ")]
    assert "line 9 of - lacks the fields that the first sample" in refusal(
        "convert", "-", data=samples + b"Warning:\nProcessed 5 events\n")
    assert "line 1 of - holds a carriage return" in refusal(
        "convert", "-", data=samples.replace(b"\n", b"\r"))


@pytest.mark.parametrize("comm, fields", [
    ("# 1 worker", "+pid"), ("job 1.5: x", "+insn"),
    ("tmux: server", "comm,tid,period,event,ip,sym"),
    ("tmux: server", "comm,tid,ip,sym")])
def test_a_threads_name_is_no_syntax(tmp_path, program, comm, fields):
    shutil.copy(program, tmp_path / comm)
    perf(tmp_path, "record", "-qNg", "-e", "cpu-clock:u", "-F", "199", "--",
         "sh", "-c", f"'{program}'; './{comm}'")
    expected = collections.Counter(map(str.strip, perf(
        tmp_path, "script", "-G", "-F", "comm").decode().splitlines()))
    found = collections.Counter()
    for stack, count in stacks_of(
            "-", "--threads", "--samples",
            data=perf(tmp_path, "script", "-F", fields)).items():
        found[re.match(r"\[(.*?) tid=", stack)[1]] += count
    assert found == expected and found[comm] > 5


def test_differences_of_times_are_no_times(tmp_path, program):
    perf(tmp_path, "record", "-qN", "-e", "cpu-clock:u", "--", program)
    assert "has no times" in refusal(
        "convert", "-", "--to", "0.1",
        data=perf(tmp_path, "script", "--deltatime"))


def test_a_frame_that_ends_in_its_address_is_cut_short():
    whole = "a     1 1.0: \n" + frame_line(1, "f") + "\n"
    stacks, said = converted("-", data=(
        whole + whole[:-1] + frame_line(0x1234, "g")[:-5]).encode())
    assert stacks == {"f": 1} and "is cut short" in said
