# SPDX-License-Identifier: GPL-2.0-only
"""Reads the recordings that --rotate leaves."""

import collections
import struct
import subprocess

from commands import unpacked
from readers import collapsed
from rig import ENV, PLAIN


def parts_of(directory):
    return sorted(directory.glob("[0-9]*"))


def numbers_in(directory):
    return [int(part.name.split("-")[0]) for part in parts_of(directory)]


def stacks_in(part, *options):
    """The plain build, since there may be a hundred."""
    return collections.Counter(collapsed(subprocess.run(
        [PLAIN / "jitprof-read", "convert", part, "-f", "collapsed", *options],
        env=ENV, check=True, capture_output=True, text=True).stdout))


def leaves_in(parts, *options):
    leaves = collections.Counter()
    for part in parts:
        for stack, count in stacks_in(part, *options).items():
            leaves[stack[-1]] += count
    return leaves


def span_of(part):
    """The times of the journal's first and last records."""
    journal = unpacked(part / "journal")
    assert struct.unpack_from("<I", journal, len(journal) - 32) == (257,)
    return (*struct.unpack_from("<Q", journal, 24),
            *struct.unpack_from("<Q", journal, len(journal) - 24))
