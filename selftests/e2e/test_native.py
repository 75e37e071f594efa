# SPDX-License-Identifier: GPL-2.0-only
"""Native and kernel frames, threads, children and the whole machine."""

import os

import pytest

from readers import collapsed, jfr_samples, names
from rig import HOST
from series import leaves_in

SPIN = "geometry::Circle<unsigned int>::spin"


def spinning(recording, depth=64):
    samples = [s for s in jfr_samples(recording, depth)
               if s.frames[0].name.endswith("::spin")]
    assert len(samples) > 30
    return samples


def in_the_loop(samples):
    """Before and after it, the frame pointer is the caller's."""
    for thread in {s.thread for s in samples}:
        yield from sorted((s for s in samples if s.thread == thread),
                          key=lambda s: s.time)[3:-3]


@pytest.mark.parametrize("how, main_root, thread_root", [
    ("fp", (), ()), ("auto", ("__libc_start_main", "_start"), ("clone3",))])
def test_threads_have_their_names_and_whole_stacks(each_source, how,
                                                   main_root, thread_root):
    # The recording must not need the program afterwards.
    each_source.run(f"""
        cp "$PROGRAMS/shapes" .
        export JITPROF_DEBUG_PATH=/usr/lib/debug
        record --unwind {how} -o out -- ./shapes threads 1
        rm shapes out/profile.jfr
        "$READER" convert out""")
    samples = list(in_the_loop(spinning(each_source / "out")))
    assert {(s.thread, *names(s), s.cut) for s in samples} == {
        ("shapes", SPIN, "descend", "descend", "descend", "main",
         "__libc_start_call_main", *main_root, False),
        ("named worker", "geometry::Circle<long>::spin", "worker",
         "start_thread", *thread_root, False)}
    assert {(s.frames[0].type, s.frames[1].type, s.frames[0].module)
            for s in samples} == {("C++", "Native", "shapes")}


def test_a_stack_that_is_too_deep_is_shown_as_cut(each_source):
    result = each_source.run("""
        record --unwind fp -F 199 -o out -- "$PROGRAMS/shapes" deep 1
        "$READER" convert out -f collapsed""")
    assert all(s.cut for s in spinning(each_source / "out", depth=1))
    assert "mostly deeper than" in result.stderr
    assert {stack[:2] for stack in collapsed(result.stdout)
            if stack[-1] == SPIN} == {("[cut]", "descend")}


def test_kernel_frames_lie_on_top_of_the_users(everywhere):
    if everywhere.where == HOST and os.geteuid():
        pytest.skip("kernel symbols need root")
    everywhere.run('record -F 499 -o out -- "$PROGRAMS/shapes" kernel 1')
    samples = [s for s in jfr_samples(everywhere / "out")
               if "vfs_read" in names(s) and "main" in names(s)]
    assert len(samples) > 100
    for sample in samples:
        kernel = [f.type == "Kernel" for f in sample.frames]
        assert kernel == sorted(kernel, reverse=True)
        assert names(sample)[kernel.index(False)] == "read"
        assert "do_syscall_64" in names(sample)


def test_a_forked_child_is_sampled_and_named(each_source):
    each_source.run('record -o out -- "$PROGRAMS/shapes" child 1')
    assert {s.thread for s in spinning(each_source / "out")} == {"shapes"}


def test_attaching_takes_every_thread_for_a_time(each_source):
    each_source.run("""
        "$PROGRAMS/shapes" threads 100 &
        until [ $(ls /proc/$!/task | wc -l) = 2 ]; do sleep 0.1; done
        record -o out -d 1 -p $!
        kill $!""")
    assert {s.thread for s in spinning(each_source / "out")} == {
        "shapes", "named worker"}


def test_calls_to_other_libraries_have_their_stubs_named(host):
    """A clock hardly hits a stub on some CPUs, so each call faults there."""
    (host / "calls.c").write_text("""#include <stdlib.h>
        #include <sys/mman.h>
        extern char _init[];
        __attribute__((aligned(4096))) int main(void) {
            for (long i = 0; i < 100; i += labs(1))
                madvise(_init, 4096, MADV_DONTNEED); }""")
    host.run("""cc -fno-builtin -w -o calls calls.c
                record -e page-faults -c 1 -o out -- ./calls""")
    assert leaves_in([host / "out"])["labs@plt"] == 100


@pytest.mark.parametrize("kernel, options", [
    ("6.1", ""), ("6.12", ""), ("6.12", "--source perf")])
def test_bare_records_the_machine_until_interrupted(machine_at, tmp_path,
                                                    kernel, options):
    result = machine_at(kernel, tmp_path).run(f"""
        set -m
        "$PROGRAMS/shapes" child 100 &
        "$READER" {options} 2>summary &
        until grep -qs Ctrl-C summary; do sleep 0.1; done
        JITPROF_NO_MODULE={options and 1} "$EXAMPLE" 1 >/dev/null
        kill -INT $!
        wait $!
        "$READER" convert jitprof.out -o -""")
    summary = (tmp_path / "summary").read_text()
    assert f"source    {'perf' if options else 'module'}" in summary
    ends = {(stack[0], stack[-1].split("_")[0])
            for stack in collapsed(result.stdout)}
    assert {("shapes", SPIN), ("example-jit", "times")} <= ends


def test_samples_lost_by_a_stopped_reader_are_counted(each_source):
    # perf's samples are smaller, and a busy host gives little CPU time.
    rate = 15000 if each_source.source == "perf" else 2000
    result = each_source.run(f"""
        record --unwind fp -F {rate} -o out -- sh -c '
            kill -STOP $PPID
            "$PROGRAMS/shapes" deep 2
            kill -CONT $PPID'""")
    assert "the reader fell behind" in result.stderr
    assert "lost      0 samples" not in result.stderr
