# SPDX-License-Identifier: GPL-2.0-only
"""Runs the subcommands that need no recording to be made."""

import json
import subprocess

from rig import BUILD, ENV


def reader(*arguments, data=b""):
    return subprocess.run([BUILD / "jitprof-read", *arguments], input=data,
                          env=ENV, capture_output=True, timeout=60)


def output(*arguments):
    """Unlike output_of(), it allows notes on the standard error."""
    result = reader(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def output_of(*arguments, data=b""):
    result = reader(*arguments, data=data)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.decode()


def diff_of(*arguments, warns):
    """The only message may be, and then must be, that pairs are a guess."""
    result = reader("diff", *arguments)
    assert result.returncode == 0, result.stderr
    assert [b"paired wrongly" in line
            for line in result.stderr.splitlines()] == warns * [True]
    return result.stdout.decode()


def check(data, *options):
    result = reader("check", "--json", *options, "-", data=data)
    assert result.stderr == b""
    report = json.loads(result.stdout)
    assert result.returncode == bool(report["faults"])
    return report


def sort(data, *options):
    result = reader("sort", *options, "-", "-o", "-", data=data)
    assert result.returncode == 0, result.stderr
    return result.stdout


def unpacked(path):
    """The bytes of a journal or a prologue, in format 1."""
    return subprocess.check_output([ENV["UNPACK"], path])
