# SPDX-License-Identifier: GPL-2.0-only
"""--split: parts that fit Pyroscope's default limits, and add up."""

import collections
import gzip
import re
import struct
import time

import pytest

import journals
from commands import output, reader
from jvm_journals import ALLOC, CLOCK, COUNT, LEAVE, LOCK, JvmJournal
from otlp import read_otlp
from pprof import Pprof, one
from readers import collapsed

LIVE = 5
SOURCE, ALLOCATION, EXAMINED = 1, 2, 3
ALLOC_LOCK_AND_LIVE = 7
FORMATS = pytest.mark.parametrize("form", ["pprof", "otlp"])

# One type of value in one file. A sample is a stack, its labels and a value.
Series = collections.namedtuple("Series", "type period_type time samples")


def names(locations):
    return tuple(line[0] for where in locations for line in where)[::-1]


def series_in_pprof(path):
    pprof = Pprof(path)
    period = one(pprof.message, "period_type")
    return [Series(kind, pprof.text(period, "type"),
                   one(pprof.message, "time_nanos"),
                   [(names(each.locations), each.labels, each.values[kind[0]])
                    for each in pprof.samples]) for kind in pprof.types]


def series_in_otlp(otlp):
    return [Series(profile.type, profile.period_type[0], profile.time, [
        (names(each.locations), each.attributes, each.value)
        for each in profile.samples]) for profile in otlp.profiles]


def split(source, form, directory, data=b""):
    """
    Holds the parts of one process to the limits. Returns all their series, the
    index's samples by event, and the standard error.
    """
    result = reader("convert", source, "-f", form, "--split", "-o", directory,
                    data=data)
    assert (result.returncode, result.stdout) == (0, b""), result.stderr
    index = [line.split(" ", 2)
             for line in (directory / "index").read_text().splitlines()]
    paths = [directory / name for name, _, _ in index]
    assert sorted(directory.iterdir()) == [*paths, directory / "index"]
    parts = (map(series_in_otlp, read_otlp(*paths)) if form == "otlp" else
             map(series_in_pprof, paths))

    found, listed = [], collections.Counter()
    for path, part, (_, samples, event) in zip(paths, parts, index,
                                               strict=True):
        body = path.read_bytes()
        assert len(gzip.decompress(body) if form == "pprof" else body) < 2**20
        [counts] = [each for each in part if each.type[0] == "samples"]
        assert sum(value for _, _, value in counts.samples) == int(samples)
        assert 0 < len(counts.samples) <= 16000
        listed[event] += int(samples)
        found += part
    assert all(re.fullmatch(r"\w+", each.type[0] + each.period_type, re.A)
               for each in found)
    assert len({(each.type, each.period_type, each.time // 10**6)
                for each in found}) == len(found), "one would be dropped"
    return found, listed, result.stderr.decode()


def added_up(found, kind, event):
    sums = collections.Counter()
    for series in found:
        if (series.type, series.period_type) == (kind, event):
            for stack, _, value in series.samples:
                sums[stack] += value
    return sums


# Each event's kind, and the type and the unit of its weights in a store
EVENTS = {
    "cpu": (CLOCK, "cpu", "nanoseconds"),
    "off-cpu": (LEAVE, "off_cpu", "nanoseconds"),
    "wall": (CLOCK, "wall", "nanoseconds"),
    "alloc": (ALLOC, "alloc", "bytes"),
    "live": (LIVE, "live", "bytes"),
    "lock": (LOCK, "lock", "nanoseconds"),
    "sched:sched_switch": (COUNT, "sched_sched_switch", "count"),
    "sched_sched:switch": (COUNT, "sched_sched_switch_8", "count"),
}


def all_events(directory):
    journal = JvmJournal({name: row[0] for name, row in EVENTS.items()})
    root, leaf = journal.load(0, 1, "_start"), journal.load(0, 1, "work")
    for number, (name, (kind, _, _)) in enumerate(EVENTS.items(), 1):
        for when in range(number if kind in (CLOCK, COUNT) else 0):
            journal.sample(when, name, [root, leaf][:1 + when % 2],
                           10**6 if kind == CLOCK else 3)
    for left, kind in (100, 1), (200, 2):
        journal.sample(left, "off-cpu", [root, leaf], 1)
        journal.switch(left, 1, kind)
        journal.switch(left + 30, 1, 0)
    journal.block(300, 340, "A.enter()V")
    journal.allocate(400, "A.make()V", "LOrder;")
    for when, kind, key, amount in [(0, SOURCE, 0, ALLOC_LOCK_AND_LIVE),
                                    (410, ALLOCATION, 1, 4096),
                                    (500, EXAMINED, 0, 0)]:
        journal.note(12, when, struct.pack(
            "<IIHHIQQ32x", 0, 1, kind, 0, key, key, amount)
            + key * struct.pack("<Qq", journal.methods, 0) + b"LKept;\0")
    return journal.write(directory, 1000)


@FORMATS
def test_every_event_adds_up_under_a_name_that_a_store_takes(tmp_path, form):
    recording = all_events(tmp_path / "in")
    found, listed, _ = split(recording, form, tmp_path / "parts")
    assert {each.time for each in found} == {journals.WALL_TIME}
    for event, (_, name, unit) in EVENTS.items():
        counts, weights = (collapsed(output(
            "convert", recording, "-f", "collapsed", "-e", event, option))
            for option in ("--samples", "--total"))
        assert listed[event] == sum(counts.values()) > 0, event
        for kind, whole in (("samples", "count"), counts), (
                (name, unit), weights):
            assert added_up(found, kind, name) == whole, event
    state = "state" if form == "pprof" else "jitprof.thread.state"
    assert {labels[state] for each in found if each.type[0] == "off_cpu"
            for _, labels, _ in each.samples} == {"sleeping", "preempted"}


def test_a_whole_pprof_keeps_the_events_names(tmp_path):
    output("convert", all_events(tmp_path), "-o", tmp_path / "a.pprof")
    assert Pprof(tmp_path / "a.pprof").types == [
        ("samples", "count"),
        *((name, row[2]) for name, row in EVENTS.items())]


@FORMATS
@pytest.mark.parametrize("stacks", [
    {(f"a{i % 130}", f"b{i // 130}"): 1 + i % 3 for i in range(16100)},
    {("main", f"{i}" + "x" * 9000): 1 + i for i in range(250)}],
    ids=["many", "large"])
def test_a_profile_past_the_limits_is_divided(tmp_path, form, stacks):
    before = time.time_ns()
    found, _, said = split("-", form, tmp_path / "parts", "".join(
        f"{';'.join(stack)} {count}\n"
        for stack, count in stacks.items()).encode())
    assert added_up(found, ("samples", "count"), "samples") == stacks
    assert len(found) in (2, 3) and said == ""
    assert before < found[0].time < time.time_ns()


@FORMATS
def test_a_deep_stack_keeps_its_leaf_and_a_long_label_its_start(tmp_path,
                                                                form):
    journal = journals.Journal()
    journal.thread(1, 1, "€" * 1000)
    root, inner, leaf = (journal.load(0, 1, name)
                         for name in ("_start", "inner", "leaf"))
    journal.samples(range(2), 1, 1, [root, *998 * [inner], leaf])
    journal.samples(range(3), 1, 1, [root, *999 * [inner], leaf])
    found, _, said = split(journal.write(tmp_path / "in", 10), form,
                           tmp_path / "parts")
    assert added_up(found, ("samples", "count"), "cpu") == {
        ("_start", *998 * ["inner"], "leaf"): 2,
        ("[cut]", *998 * ["inner"], "leaf"): 3}
    assert "frames of 3 samples were replaced with [cut]" in said
    labels = found[0].samples[0][1]
    assert labels["thread" if form == "pprof" else "thread.name"] == "€" * 682


def test_processes_that_share_names_each_count_them(tmp_path):
    """Pyroscope makes each process a profile, with all the names it needs."""
    journal = journals.Journal(whole_machine=True)
    for pid in range(1, 61):
        journal.samples(range(pid), pid, pid,
                        [journal.load(0, pid, "x" * 30000)])
    output("convert", journal.write(tmp_path, 100), "-f", "otlp", "--split",
           "-o", tmp_path / "parts")
    parts = read_otlp(*sorted(tmp_path.glob("parts/*.otlp")))
    assert all(len(part.resources) * 30000 < 2**20 for part in parts)
    assert [(each.resource["process.pid"], each.samples[0].value)
            for part in parts for each in part.profiles
            if each.type[0] == "samples"] == [(n, n) for n in range(1, 61)]


@pytest.mark.parametrize("options, status, phrase", [
    ("-f otlp", 2, "name a new directory"),
    ("-f jfr -o {}/new", 2, "--split has no effect"),
    ("-f pprof -o {}", 1, "exists already"),
    ("-f pprof -o {}/no/new", 1, "No such file")])
def test_refusals(tmp_path, options, status, phrase):
    result = reader("convert", "-", "--split",
                    *options.format(tmp_path).split(), data=b"a 1\n")
    assert result.returncode == status and phrase in result.stderr.decode()
    assert not list(tmp_path.iterdir())
