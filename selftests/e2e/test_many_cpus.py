# SPDX-License-Identifier: GPL-2.0-only
"""Large batches of samples, which several threads unwind."""

import collections
import struct

import pytest

from commands import unpacked
from graphs import check_graph, is_whole, share
from nodes import plain
from readers import stacks_of
from rig import BUILD
from runtimes import jdk
from test_unwind import FRAMELESS

REPLAY = BUILD / "selftests/bench/replay"
SAMPLE, SYMBOL, METHOD, SIGHTING = 1, 262, 279, 282
IMAGE_KERNEL = struct.pack("<I", 1)


def results_in(journal):
    """Returns the records that unwinding makes, without their times. The
    kernel's symbols come from a thread of their own, and are left out."""
    data, offset, records = unpacked(journal), 16, []
    while offset < len(data):
        kind, size = struct.unpack_from("<II", data, offset)
        body = data[offset + 16:offset + size]
        if kind in (SAMPLE, METHOD, SIGHTING) or (
                kind == SYMBOL and not body.startswith(IMAGE_KERNEL)):
            records.append((kind, body))
        offset += size
    return records


def test_four_threads_write_the_journal_of_one(host, classes):
    """The processes have no frame reader, one with views, and one without."""
    said = host.run(f"""
        {jdk(17)}/java -cp {classes} Calls 100 >said & pids=$!
        until grep -qs ready said; do sleep 0.02; done
        "$PROGRAMS/bare" 100 & pids+=,$!
        for i in 1 2; do node "$WORKLOADS/split.js" 100 & pids+=,$!; done
        trap 'kill -KILL ${{pids//,/ }}' EXIT
        sleep 0.5
        options="--source perf --no-switch --write jitdump -p $pids"

        REPLAY_SAVE=samples {REPLAY} $options -F 1999 -o saved & reader=$!
        until [ $(stat -c %s samples 2>/dev/null || echo 0) -gt 20000000 ]
        do kill -0 $reader; sleep 0.02; done
        kill -STOP ${{pids//,/ }}; kill $reader; wait $reader
        for threads in 1 4; do
            REPLAY="32 2 $threads samples" {REPLAY} $options -o $threads
        done""").stdout
    alone, shared = (line.split() for line in said.splitlines())
    assert int(alone[-1]) == 0 and int(shared[-1]) > int(shared[0]) / 10

    one, four = results_in(host / "1/journal"), results_in(host / "4/journal")
    counts = collections.Counter(kind for kind, _ in one)
    assert counts[SAMPLE] > 3200 and len(counts) == 4
    assert len(four) == len(one)
    assert [i for i, pair in enumerate(zip(one, four))
            if pair[0] != pair[1]] == []
    assert {"Calls.fib", "sixty", "compare"} <= {
        plain(name) for stack in stacks_of(host / "4") for name in stack}


def test_code_and_processes_come_and_go_within_a_batch(host):
    """Each frame's size is known only from the unwind data of its time. A
    turn is long, since threads share only longer runs of samples."""
    result = host.run(f"""REPLAY_SAVE=/dev/null {REPLAY} \\
        --source perf --no-preload -F 20000 -o out -- sh -c '
        for i in 1 2; do
            for j in 1 2 3 4; do $PROGRAMS/frameless told 0.1 20000000; done &
        done
        wait
        for i in $(seq 100); do
            grep -h worker /proc/$PPID/task/*/comm && break; sleep 0.1
        done'""")
    assert "worker" in result.stdout.split()
    stacks = {stack: n for stack, n in stacks_of(host / "out").items()
              if "spin" in stack}
    assert sum(stacks.values()) > 4000 and share(stacks, is_whole) == 100
    assert check_graph(stacks, FRAMELESS) >= {("small", "spin"),
                                              ("large", "spin")}


@pytest.mark.matrix
def test_a_frame_reader_that_appears_within_a_batch_gets_one_thread(host):
    """A file that changes just after it is mapped is taken up only from then
    on. The replaying reader aborts if two threads share a frame reader."""
    host.run(f"""
        cp -L $(which node) node
        REPLAY_SAVE=/dev/null {REPLAY} --source perf --no-preload \\
            --no-switch -F 12000 -o out -- sh -c 'for i in $(seq 12); do
                ./node $WORKLOADS/split.js 0.3 & sleep 0.08
                chmod +x node; wait
            done'""")
    assert "sixty" in {
        plain(name) for stack in stacks_of(host / "out") for name in stack}
