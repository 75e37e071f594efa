# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of .NET processes that are already running share."""

from cures import until_used
from graphs import share

UNKNOWN = "[unknown in JIT code]"
# A line of a script that waits until the recording in "out" has begun.
UNTIL_RECORDING = "until [ -s out/journal ]; do sleep 0.02; done"


def running(command, ticks=0):
    """A script that leaves $pid running, once that has said that it is ready
    or has used so many hundredths of a second. Its TMPDIR is $tmp, which is
    short enough for a socket's name, and goes with the script."""
    return f"""
        tmp=$(mktemp -d /tmp/XXXXXX)
        trap 'kill -KILL $(jobs -p) 2>/dev/null || true; rm -r $tmp' EXIT
        TMPDIR=$tmp {command} >said & pid=$!
    """ + (until_used(ticks) if ticks else """
        until grep -qs ready said; do kill -0 $pid; sleep 0.02; done
    """)


def with_frame(stacks, name):
    """The percentage of the samples that have a frame of this name."""
    return share(stacks, lambda stack: name in stack)
