# SPDX-License-Identifier: GPL-2.0-only
"""-p watches whole CPUs for a large process, so these tests need a guest."""

import re

import pytest

from cures import Summary
from readers import stacks_of
from runtimes import matrix

FAMILY = {"python3", "newcomer", "sh", "taskset", "grandchild"}
TARGET = """
import _thread, os, signal, subprocess, sys, time

def named(name, work):
    with open("/proc/thread-self/comm", "w") as comm:
        comm.write(name)
    work()

def spin():
    end = time.thread_time() + 0.5
    while time.thread_time() < end:
        sum(range(1000))
    done.release()

_thread.stack_size(1 << 16)
for _ in range(int(sys.argv[1])):
    _thread.start_new_thread(signal.pause, ())
open("/tmp/ready", "w").close()
while not os.path.exists("/tmp/go"):
    time.sleep(0.05)
done = _thread.allocate_lock()
done.acquire()
_thread.start_new_thread(named, ("newcomer", spin))
done.acquire()
subprocess.run(["sh", "-c", ''': >/tmp/forked
    while [ -e /tmp/hold ]; do sleep 0.1; done
    taskset -c 1 /tmp/grandchild 0.5 1; true'''])
open("/tmp/done", "w").close()
signal.pause()
"""


def record(guest, options, threads=2100, user="", meanwhile=""):
    """Returns the summary, the reader's number of perf events, and each
    thread name's samples."""
    (guest / "target.py").write_text(TARGET)
    result = guest.run(f"""
        await() {{ until "$@"; do kill -0 $pid $!; sleep 0.1; done; }}
        cp $PROGRAMS/bare /tmp/grandchild; cp $PROGRAMS/bare /tmp/stranger
        cp "$READER" target.py /tmp
        {user} /usr/bin/python3 /tmp/target.py {threads} & pid=$!
        await test -e /tmp/ready
        {user} /tmp/jitprof-read {options} -F 199 -o /tmp/out -p $pid \\
            2>said & reader=$!
        await grep -qs Ctrl-C said
        ls -l /proc/$reader/fd | grep -c perf_event
        {meanwhile}
        /tmp/stranger 0.5 1 & stranger=$!
        touch /tmp/go; wait $stranger; sleep 999 &
        await test -e /tmp/done
        kill $reader; wait $reader; cat said >&2; cp -r /tmp/out .""")
    samples = {}
    for stack, count in stacks_of(guest / "out", "--processes",
                                  "--threads").items():
        name, tid = re.fullmatch(r"\[(\S+) tid=(\d+)\]", stack[1]).groups()
        # At the end of a thread's exit, perf knows only its process.
        if int(tid) == 2**32 - 1:
            name = stack[0].split()[0]
        if name != "grandchild" or "descend" in stack:
            samples[name] = samples.get(name, 0) + count
    return Summary(result.stderr), int(result.stdout), samples


def check_family(samples):
    """Half a second is 100 samples, less those in a kernel that is hidden."""
    assert 20 < samples["newcomer"] < 150 and 20 < samples["grandchild"] < 150
    assert set(samples) <= FAMILY


@pytest.mark.parametrize("source", [matrix("module"), "perf"])
def test_later_threads_and_children_are_followed_and_no_others(guest, source):
    summary, events, samples = record(guest, f"--source {source}")
    assert events <= 6
    check_family(samples)
    assert "whole CPUs" not in summary.text
    assert b"stranger" not in (guest / "out/perf.data").read_bytes()


@pytest.mark.matrix
@pytest.mark.parametrize("source", ["module", "perf"])
def test_a_child_whose_fork_was_lost_is_found(guest, source):
    (guest / "flood.py").write_text("""if True:
        import mmap, os
        for cpu in 0, 1:
            os.sched_setaffinity(0, [cpu])
            for _ in range(8000):
                mmap.mmap(-1, 4096, prot=7).close()""")
    summary, _, samples = record(guest, f"--source {source}", meanwhile="""
        touch /tmp/hold; kill -STOP $reader; /usr/bin/python3 flood.py
        touch /tmp/go; await test -e /tmp/forked
        kill -CONT $reader; sleep 6; rm /tmp/hold""")
    summary.advice("lost", r"[1-9][\d,]* process events")
    summary.advice("notes", "whole CPUs were watched")
    assert 20 < samples["grandchild"] < 150 and "stranger" not in samples


@pytest.mark.matrix
@pytest.mark.parametrize("source", ["module", "perf"])
def test_only_the_familys_waits_are_recorded(guest, source):
    samples = record(guest, f"--source {source} -e wall")[2]
    assert {"newcomer", "sh", "grandchild"} <= set(samples) <= FAMILY


@pytest.mark.matrix
@pytest.mark.parametrize("source", ["module", "perf"])
def test_a_cpu_that_comes_back_is_watched_again(guest, source):
    cpu = "/sys/devices/system/cpu/cpu1/online"
    summary, _, samples = record(
        guest, f"--source {source}",
        meanwhile=f"echo 0 >{cpu}; echo 1 >{cpu}; sleep 5")
    check_family(samples)
    summary.advice("gaps", "CPU 1 was offline")


@pytest.mark.matrix
def test_a_small_target_keeps_the_events_of_its_threads(guest):
    _, events, samples = record(guest, "--source perf", threads=299)
    assert events == 2 * 2 * 300
    check_family(samples)


@pytest.mark.matrix
def test_so_does_a_user_who_may_not_watch_cpus(guest):
    _, events, samples = record(
        guest, "--source perf", user="prlimit --nofile=20000 sh -c '"
        "echo 2 >/proc/sys/kernel/perf_event_paranoid; exec \"$@\"' - "
        "setpriv --bounding-set=-all")
    assert events == 2 * 2 * 2101
    check_family(samples)
