# SPDX-License-Identifier: GPL-2.0-only
"""What needs tracefs or a cgroup. One guest a kernel makes all recordings."""

import collections
import functools
import re

import pytest

from commands import output_of
from perf import parse_script, perf, perf_samples, FIELDS
from readers import collapsed, jfr_events, jitdump_loads, only
from rig import Machine
from runtimes import matrix

pytestmark = pytest.mark.alone

CALLS = 500
MODULES = 0xffffffffc0000000
SOURCES = {"6.1": "module", "6.12": "module perf"}
CASES = [matrix("6.1", "module"), ("6.12", "module"), ("6.12", "perf")]
SCRIPT = f"""
    mkdir /tmp/work; cp "$READER" /tmp/reader; out=$PWD; cd /tmp/work
    export HOME=/tmp
    mount -t cgroup2 none /sys/fs/cgroup
    mkdir -p /sys/fs/cgroup/app/inner
    /tmp/reader --source perf -G app -- true 2>refusals || echo $? >>refusals
    echo +pids >/sys/fs/cgroup/cgroup.subtree_control
    for source in $sources; do
        /tmp/reader --source $source -o $source-calls \\
            -e 'syscalls:sys_e*_lseek,sched:sched_process_exec' -- \\
            "$PROGRAMS/caller" seek {CALLS}
        /tmp/reader --source $source -o $source-cgroup -G /app -F 199 -- \\
            sh -c '
            "$PROGRAMS/shapes" child 0.2
            echo $$ >/sys/fs/cgroup/app/inner/cgroup.procs
            while [ $((calls += 1)) -lt 2000 ]; do : </proc/self/stat; done
            exec "$EXAMPLE" 0.1 0.5' >/dev/null
    done
    /tmp/reader -o vfork -e off-cpu -- "$PROGRAMS/caller" vfork
    /tmp/reader -o amounts -e sched:sched_stat_runtime -c 1000 -- \\
        "$PROGRAMS/bare" 0.3 1
    for event in cycles sched:none irq_vectors:irq_work_exit; do
        /tmp/reader -e $event -- true 2>>refusals || echo $? >>refusals
    done
    perf script -i module-cgroup/perf.data --ns -F {FIELDS} >script
    perf record -q -N -k mono -g -e 'jitprof:*' -o code.data -- \\
        /tmp/reader -F 9 -o code -- "$EXAMPLE" 1 0.05 >turns
    cp -r . "$out" """


@pytest.fixture(scope="module")
def made_on(tmp_path_factory):
    @functools.cache
    def make(kernel):
        directory = tmp_path_factory.mktemp("tracepoints")
        Machine(kernel, directory, "--cpus", 1).run(
            f"sources='{SOURCES[kernel]}'" + SCRIPT)
        for out in (path.parent for path in directory.glob("*-*/journal")):
            output_of("convert", out, "-o", out / "here.data")
        return directory
    return make


@pytest.fixture(params=[matrix("6.1"), "6.12"])
def made(request, made_on):
    return made_on(request.param)


def frame_names(event):
    return [frame["method"]["name"] for frame in event["stackTrace"]["frames"]
            if frame["type"] != "Kernel"]


@pytest.mark.parametrize("kernel, source", CASES)
def test_each_call_is_an_event_with_its_arguments(made_on, kernel, source):
    out = made_on(kernel) / f"{source}-calls"
    offsets = [(-1000 - i) % 2**64 for i in range(CALLS)]

    def events(name):
        return jfr_events(out / "profile.jfr", f"linux.{name}")

    calls = [e for e in events("syscalls.sys_enter_lseek") if e["fd"] == 77]
    assert [e["offset"] % 2**64 for e in calls] == offsets
    assert {(e["whence"], *frame_names(e)[:3]) for e in calls} == {
        (1, "jit_inner", "jit_outer", "main")}
    assert sum(e["ret"] == -9
               for e in events("syscalls.sys_exit_lseek")) == CALLS
    assert only(events("sched.sched_process_exec"))["filename"].endswith(
        "/caller")

    assert [int(offset, 16) for offset in re.findall(
        r"sys_enter_lseek: fd: 0x0*4d, offset: (\w+), whence: 0x0*1\n"
        r"(?:.*kernel.*\n)*.* jit_inner.*\n.* jit_outer",
        perf("script", out / "here.data"))] == offsets


@pytest.mark.parametrize("kernel, source", CASES)
def test_a_cgroup_and_those_below_it_are_sampled(made_on, kernel, source):
    stacks = collapsed(output_of(
        "convert", made_on(kernel) / f"{source}-cgroup", "-f", "collapsed"))
    assert sum(n for stack, n in stacks.items() if stack[-1] == "times_2") > 10
    assert {stack[0] for stack in stacks} <= {"example-jit", "sh"}


def test_perf_names_the_kernel_there_and_elsewhere_only_if_told(made):
    def kernel_names(samples):
        return [frame.name for sample in samples for frame in sample.frames
                if 1 << 63 < frame.addr < MODULES]

    out = made / "module-cgroup"
    there = kernel_names(parse_script((made / "script").read_text()))
    assert "do_syscall_64" in there or "asm_exc_page_fault" in there
    assert {frame.name for sample in perf_samples(out / "here.data")
            for frame in sample.frames if frame.addr >> 63} == {"[unknown]"}
    told = kernel_names(perf_samples(out / "here.data", "--kallsyms",
                                     out / "kallsyms"))
    assert sum(a == b for a, b in zip(there, told, strict=True)) > \
        0.98 * len(there)


def test_a_sleep_in_state_d_is_told_apart(made):
    times = collections.Counter()
    for stack, time in collapsed(output_of("convert", made / "vfork", "-f",
                                           "collapsed")).items():
        times.update({(stack[-1], frame): time for frame in stack})
    assert times["[uninterruptible]", "kernel_clone"] > 1.9e8
    assert times["[sleeping]", "do_nanosleep"] > 1.9e8


def test_a_period_keeps_the_amount_that_a_tracepoint_counts(made):
    stacks = collapsed(output_of("convert", made / "amounts", "-f",
                                 "collapsed", "--total"))
    assert sum(stacks.values()) > 2e8


def test_events_that_the_machine_lacks_are_refused(made):
    assert re.fullmatch(r".*controller is not active.*\n1\n"
                        r".*no hardware counter.*'cycles'.*\n2\n"
                        r".*no tracepoint 'sched:none'.*\n2\n"
                        r".*cannot sample .*irq_work_exit' safely.*\n1\n",
                        (made / "refusals").read_text())


def test_perf_shows_code_events_with_their_stamps(made):
    events = re.findall(
        r"jitprof:jitprof_(\w+): stamp=(\d+) .*?(?:name=(.*))?\n",
        perf("script", made / "code.data", "-G"))
    assert {kind for kind, _, _ in events} == {"load", "move", "unload"}
    stamps = [int(stamp) for _, stamp, _ in events]
    assert stamps == sorted(set(stamps))
    loads = [(load.time, load.name.decode()) for load in jitdump_loads(
        only((made / "code").glob("jit-*.dump")))]
    assert [(int(stamp), name) for kind, stamp, name in events
            if kind == "load"] == loads

    result = Machine("host", made).run('"$READER" convert code.data -o a.jfr')
    assert "kernel's frames are UNNAMED" in result.stderr
    assert [(e["stamp"], e["name"]) for e in jfr_events(
        made / "a.jfr", "linux.jitprof.jitprof_load")] == loads
