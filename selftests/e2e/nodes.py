# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of running Nodes share."""

import pytest

from cures import until_used
from graphs import share
from rig import WORKLOADS
from runtimes import matrix

SOURCES = WORKLOADS / "node"
VERSIONS = [20, matrix(22), matrix(24), matrix(26)]
SHARES = {"sixty": 60, "thirty": 30, "ten": 10}
UNKNOWN = "[unknown in JIT code]"


def started(command):
    """A script that leaves $pid running, once it has said that it is ready."""
    return f"""
        {command} >said & pid=$!
        until grep -qs ready said; do kill -0 $pid; sleep 0.02; done
    """


def serving(node):
    """A script that leaves service.js running as $pid, with a client."""
    return started(f"{node} {SOURCES}/service.js") + f"""
        /usr/bin/python3 -B {SOURCES}/client.py $(cut -d' ' -f2 said) \\
            2>/dev/null &
    """


def marked_line(file, mark):
    """The number of the line that ends in the comment `mark`."""
    lines = (SOURCES / file).read_text().split("\n")
    [number] = [i + 1 for i, line in enumerate(lines)
                if line.endswith(f"// {mark}")]
    return number


def plain(name):
    """A frame of collapsed stacks, without its file and line."""
    return name.split(" (")[0]


def check_shares(stacks, points):
    counts = {name: sum(n for stack, n in stacks.items()
                        if name in map(plain, stack)) for name in SHARES}
    total = sum(counts.values())
    shares = {name: 100 * n / max(total, 1) for name, n in counts.items()}
    print(total, shares)
    assert total > 500 and shares == pytest.approx(SHARES, abs=points)


def unknown_share(stacks):
    return share(stacks, lambda stack: UNKNOWN in stack)


def while_working(ticks, options=""):
    """A script that records $pid while it uses so much CPU time. A fixed
    duration would give too few samples on a busy machine."""
    return f"""
        "$READER" --source perf -o out {options} -p $pid & reader=$!
        until [ -s out/journal ]; do kill -0 $reader; sleep 0.02; done
        {until_used(ticks)}
        kill -TERM $reader; wait $reader
    """
