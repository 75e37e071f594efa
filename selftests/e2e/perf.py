# SPDX-License-Identifier: GPL-2.0-only
"""Reads a perf.data through perf."""

import collections
import re
import subprocess

from rig import ENV

Frame = collections.namedtuple("Frame", "name file addr")
Sample = collections.namedtuple("Sample",
                                "thread tid time period event frames")
FIELDS = "comm,tid,time,period,event,ip,sym,dso"
# perf prints 127 frames by default, and V8 goes deeper as it starts.
DEPTH = 8192


def perf(command, path, *options):
    """With a cache of its own, so that no earlier run has a say."""
    result = subprocess.run(
        ["perf", command, "-i", path, *options], capture_output=True,
        env={**ENV, "HOME": str(path.parent)}, stdin=subprocess.DEVNULL,
        text=True, errors="backslashreplace")
    assert result.returncode == 0, result.stderr
    assert "out of order" not in result.stderr
    return result.stdout


def parse_script(text):
    samples = []
    for line in filter(None, text.split("\n")):
        if line[0] == "\t":
            addr, name, file = re.fullmatch(r"\t *(\w+) (.*) \((.*)\)",
                                            line).groups()
            samples[-1].frames.append(Frame(name, file, int(addr, 16)))
            continue
        thread, tid, time, period, event = re.fullmatch(
            r"(.*?) +(\d+) +([\d.]+): +(\d+) +(\S+): *", line).groups()
        samples.append(Sample(thread, int(tid), int(time.replace(".", "")),
                              int(period), event, []))
    return samples


def perf_samples(path, *options):
    return parse_script(perf("script", path, "--ns", "--no-inline", "-F",
                             FIELDS, f"--max-stack={DEPTH}", *options))


def is_jit(frame):
    return bool(re.search(r"jit(ted)?-[\d-]+\.so$|perf-\d+\.map$", frame.file))
