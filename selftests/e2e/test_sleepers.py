# SPDX-License-Identifier: GPL-2.0-only
"""The stacks of threads that were asleep before the recording began."""

import re
import subprocess

import pytest

from nodes import VERSIONS, started
from readers import stacks_of
from runtimes import node

# pause() saves no register, so its caller's frame pointer is unknown.
NATIVE = r"""
    #include <alloca.h>
    #include <stdio.h>
    #include <unistd.h>
    #define APART __attribute__((noinline, noclone))
    APART static void inner(int size) {
        FRAME; room[0] = 1; pause(); room[1]++;
    }
    APART static void outer(int size) { inner(size); puts(""); }
    int main(int argc, char **argv) { outer(99 * argc); return 0; }"""
SCRIPT = """
    function stuck() {
        require("fs").writeSync(1, "ready\\n");
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    }
    function handler() { stuck(); }
    handler();"""
# For 0.6 s, one thread after another wakes and then sleeps for good.
STAGGERED = r"""
    #include <pthread.h>
    #include <stdio.h>
    #include <unistd.h>
    static void *doze(void *nth) {
        usleep(2000 * (long)nth); pause(); return 0;
    }
    int main(void) {
        for (long i = 0; i < 300; i++)
            pthread_create(&(pthread_t){0}, 0, doze, (void *)i);
        fclose(fopen("ready", "w")); pause();
    }"""


def record_native(machine, frame, *flags):
    subprocess.run(["gcc", "-O2", "-fno-omit-frame-pointer", *flags, "-x", "c",
                    f"-DFRAME={frame}", "-o", machine / "sleeper", "-"],
                   input=NATIVE, text=True, check=True)
    result = machine.run("""
        ./sleeper &
        until grep -qs '^34 ' /proc/$!/syscall; do sleep 0.02; done
        grep ctxt /proc/$!/status
        record -e off-cpu -p $! -d 0.3 -o out
        grep ctxt /proc/$!/status""")
    switches = re.findall(r"\d+", result.stdout)
    assert switches[:2] == switches[2:]
    [(stack, time)] = stacks_of(machine / "out").items()
    assert time > 3e8
    return stack, result.stderr


def test_a_sleeping_thread_is_read_and_not_woken(each_source):
    stack, _ = record_native(each_source, "volatile char room[200]")
    assert stack[0] == "_start"
    assert stack[-5:] == ("main", "outer", "inner", "pause", "[sleeping]")


def test_no_wait_is_lost_while_the_counters_are_opened(host):
    subprocess.run(["gcc", "-pthread", "-x", "c", "-o", host / "dozer", "-"],
                   input=STAGGERED, text=True, check=True)
    host.run("""
        ./dozer &
        until [ -e ready ]; do sleep 0.01; done
        record -e off-cpu -p $! -d 1.5 -o out""")
    paused = {stack[0] for stack in stacks_of(host / "out", "--threads")
              if "pause" in stack}
    assert len(paused) == 301


def test_a_frame_that_is_built_page_by_page_is_passed(host):
    stack, _ = record_native(host, "volatile char room[50000]",
                             "-fstack-clash-protection")
    assert stack[-5:] == ("main", "outer", "inner", "pause", "[sleeping]")


def test_a_frame_of_unknown_size_cuts_the_stack(host):
    stack, summary = record_native(host, "volatile char *room = alloca(size)")
    assert stack == ("[cut]", "inner", "pause", "[sleeping]")
    assert "a register that the kernel does not show" in summary


@pytest.mark.parametrize("version", VERSIONS)
def test_a_blocked_node_has_its_functions(host, version):
    (host / "stuck.js").write_text(SCRIPT)
    host.run(started(f"{node(version)} stuck.js")
             + "sleep 0.2; record -e off-cpu -p $pid -d 0.5 -o out")
    assert sum(time for stack, time in stacks_of(host / "out").items()
               if re.match(r"_start;.*;handler[^;]*;stuck[^;]*;",
                           ";".join(stack))) > 4e8
