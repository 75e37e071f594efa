# SPDX-License-Identifier: GPL-2.0-only
"""Reads outputs back: JFR through the JDK, and jitdump from its format."""

import collections
import datetime
import json
import re
import struct
import subprocess

from commands import output, reader, unpacked
from jitdump import Format

Frame = collections.namedtuple("Frame", "name module line type")
Sample = collections.namedtuple("Sample", "time thread tid frames cut")
Load = collections.namedtuple("Load", "time pid addr name code index")


def epoch_ns(text):
    whole, fraction, zone = re.fullmatch(
        r"([^.]+?)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)", text).groups()
    seconds = datetime.datetime.fromisoformat(whole + zone).timestamp()
    return int(seconds) * 10**9 + int((fraction or "").ljust(9, "0"))


def nanoseconds(duration):
    return float(re.fullmatch(r"PT(.*)S", duration)[1]) * 1e9


def jfr(*arguments):
    """Without its optimizing compiler, it takes half the CPU time."""
    return subprocess.run(
        ["jfr", "-J-Dfile.encoding=UTF-8", "-J-XX:TieredStopAtLevel=1",
         "-J-XX:+UseSerialGC", *arguments], check=True,
        stdout=subprocess.PIPE, encoding="utf-8").stdout


def jfr_events(path, name, depth=64):
    text = jfr("print", "--json", "--stack-depth", str(depth),
               "--events", name, path)
    return [e["values"] for e in json.loads(text)["recording"]["events"]]


def collection_ids(recording):
    return sorted(event["gcId"] for event in jfr_events(
        recording / "profile.jfr", "jdk.GarbageCollection"))


def jfr_samples(recording, depth=64):
    """Times are put back on CLOCK_MONOTONIC, by the journal's first record."""
    monotonic, wall = struct.unpack_from(
        "<QQ", unpacked(recording / "journal"), 24)
    return [
        Sample(epoch_ns(event["startTime"]) - wall + monotonic,
               event["sampledThread"]["osName"],
               event["sampledThread"]["osThreadId"],
               [Frame(f["method"]["name"], f["method"]["type"]["name"],
                      f["lineNumber"], f["type"])
                for f in event["stackTrace"]["frames"]],
               event["stackTrace"]["truncated"])
        for event in jfr_events(recording / "profile.jfr",
                                "jdk.ExecutionSample", depth)]


def in_user_space(samples):
    """Gives the kernel's time to the function that it ran above. Interrupts
    take more of that time when the machine has other work."""
    return [sample._replace(frames=[f for f in sample.frames
                                    if f.type != "Kernel"] or sample.frames)
            for sample in samples]


def leaves(samples):
    return collections.Counter(sample.frames[0].name for sample in samples)


def names(sample):
    return [frame.name for frame in sample.frames]


def collapsed(text):
    lines = [line.rsplit(" ", 1) for line in text.split("\n")[:-1]]
    stacks = {tuple(stack.split(";")): int(count) for stack, count in lines}
    assert len(stacks) == len(lines)
    return stacks


def top(recording, *options):
    """Each row's text, with its own share in percent."""
    text = reader("convert", recording, "-f", "top", "--rows", "all",
                  *options).stdout.decode()
    return [(name, float(own)) for own, name in re.findall(
        r"^ *<?([\d.]+)% +\S+ +\S+% +\S+  (.*)", text, re.M)]


def jitdump_records(path):
    return Format().split(path.read_bytes())


def jitdump_loads(path):
    loads = []
    for kind, time, body in jitdump_records(path):
        if kind == 0:
            pid, _, _, addr, size, index = struct.unpack_from("<IIQQQQ", body)
            name = body[40:body.index(0, 40)]
            assert len(body) == 40 + len(name) + 1 + size
            loads.append(
                Load(time, pid, addr, name, body[len(body) - size:], index))
    return loads


def inversions(path):
    times = [time for _, time, _ in jitdump_records(path)]
    return sum(later < earlier for earlier, later in zip(times, times[1:]))


def only(paths):
    paths = list(paths)
    assert len(paths) == 1
    return paths[0]


def stacks_of(recording, *options):
    return collapsed(output("convert", recording, "-f", "collapsed", *options))
