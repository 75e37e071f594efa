# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of native binaries share: the 60/30/10 programs, and the
judging of their profiles."""

import collections
import os
import re

import pytest

from commands import reader
from cures import without
from graphs import CUT
from pprof import Pprof
from rig import WORKLOADS

NATIVE = WORKLOADS / "native"
SOURCES = f"{NATIVE}/main.c {NATIVE}/split.c"
SHARES = {"sixty": 60, "thirty": 30, "ten": 10}
RECORD = "record --write none -F 3001 -o out"
# Root without its capabilities cannot open deleted files through /proc.
ORDINARY = "" if os.geteuid() else without("all")
SPLIT_OFF = """
    split_off() {
        objcopy --only-keep-debug $1 $1.debug
        strip $1
    }
    build_id() { readelf -n $1 | sed -n 's/.*Build ID: //p'; }
"""


def line_of(function, source="split.c"):
    lines = (NATIVE / source).read_text().split("\n")
    [number] = [i + 1 for i, line in enumerate(lines)
                if re.search(rf"line of {function}\b", line)]
    return number


def read(recording):
    """Returns the counts of the stacks, and the messages. A stack is a tuple
    of (function, file, line), from the root on."""
    path = recording.parent / "profile.pb.gz"
    result = reader("convert", recording, "-o", path)
    assert result.returncode == 0, result.stderr
    stacks = collections.Counter()
    for sample in Pprof(path).samples:
        frames = [frame for location in sample.locations for frame in location]
        stacks[tuple(reversed(frames))] += sample.values["samples"]
    return stacks, result.stderr.decode()


def check_split(stacks, prefix=""):
    """Checks the shares, and that the stacks are whole. Returns each
    function's commonest stack, from that function on."""
    hottest = {}
    in_split = {stack: count for stack, count in stacks.items()
                if any(name == f"{prefix}split" for name, _, _ in stack)}
    total = sum(in_split.values())
    assert total > 0.9 * stacks.total() and total > 300
    assert sum(count for stack, count in in_split.items()
               if stack[0][0] == CUT) < total / 100
    for function, expected in SHARES.items():
        tails = collections.Counter()
        for stack, count in in_split.items():
            names = [name for name, _, _ in stack]
            callees = stack[names.index(f"{prefix}split") + 1:]
            if callees and callees[0][0] == prefix + function:
                tails[callees] += count
        assert 100 * tails.total() / total == pytest.approx(expected, abs=5)
        hottest[function] = tails.most_common(1)[0][0]
    return hottest


def check_names(stacks):
    """For a binary that has no lines."""
    for function, frames in check_split(stacks).items():
        assert frames == ((function, "", 0),)


def check_lines(stacks, source="split.c", prefix=""):
    file = str(NATIVE / source)
    for function, frames in check_split(stacks, prefix).items():
        assert frames == tuple((prefix + name, file, line_of(name, source))
                               for name in (function, "stir"))


def names_in(stacks):
    return {name for stack in stacks for name, _, _ in stack}
