# SPDX-License-Identifier: GPL-2.0-only
"""Bundles the TypeScript workload, and checks a recording of it."""

import collections
import re

from graphs import share
from nodes import SHARES, check_shares
from readers import stacks_of, top
from rig import WORKLOADS

SOURCES = WORKLOADS / "typescript"
FILES = {"sixty": "pricing.ts", "thirty": "pricing.ts", "ten": "pricing.ts",
         "price": "server.ts", "Checkout": "server.ts", "serve": "server.ts"}
CALLS = {"Checkout": "serve", "price": "Checkout",
         **dict.fromkeys(SHARES, "price")}
# A Node that is not Debian's does not look there for Debian's packages.
DEBIAN = "NODE_PATH=/usr/share/nodejs"


def bundle(path, options="--sourcemap", sources=SOURCES):
    """A command that makes a minified bundle."""
    return (f"esbuild {sources}/server.ts --bundle --minify --platform=node "
            f"--log-level=error --outfile='{path}' {options}\n")


def marked_line(function, mark):
    """The line in the file of `function` that ends in the comment `mark`."""
    lines = (SOURCES / FILES[function]).read_text().split("\n")
    [number] = [i + 1 for i, line in enumerate(lines)
                if line.endswith(f"// {mark}")]
    return number


def label(function):
    line = marked_line(function, f"defines {function}")
    return f"{function} ({FILES[function]}:{line})"


def original_share(stacks):
    """The share of the workload's samples whose stacks are all original."""
    def is_original(stack):
        ours = [name for name in stack if re.match(r"\w+ .*\.ts:\d", name)]
        return ours in [list(map(label, ["serve", "Checkout", "price", leaf]))
                        for leaf in SHARES]

    return share({stack: count for stack, count in stacks.items()
                  if re.search(r"\.(ts|m?js):\d+\)$", stack[-1])}, is_original)


def hottest_lines(rows):
    """For each function, the file and the line with most of its samples."""
    lines = collections.defaultdict(collections.Counter)
    for row, own in rows:
        found = re.fullmatch(r"(?:~ )?(\S+)  (.*):(\d+)", row)
        if found:
            lines[found[1]][found[2], int(found[3])] += own
    return {name: counts.most_common(1)[0][0]
            for name, counts in lines.items()}


def check_original(recording):
    stacks = stacks_of(recording)
    check_shares(stacks, 5)
    assert original_share(stacks) > 90

    rows = top(recording, "--lines")
    lines = hottest_lines(rows)
    for name in SHARES:
        assert lines[name] == (f"{SOURCES}/pricing.ts",
                               marked_line(name, f"in {name}"))
    for callee, caller in CALLS.items():
        line = marked_line(caller, f"calls {callee}")
        assert any(row.endswith(f"{caller}  {SOURCES}/server.ts:{line}")
                   for row, _ in rows)


def is_generated(stacks, script):
    """Whether the samples are in the script, and none in its sources."""
    return (share(stacks, lambda s: f"({script}:" in s[-1]) > 5
            and not any(".ts:" in name for stack in stacks for name in stack))
