# SPDX-License-Identifier: GPL-2.0-only
"""The summary's advice on names and callers, in the rows `code`, `unnamed`
and `cut`. test_advice.py has what concerns a runtime's switch."""

import subprocess

import pytest

from cures import FLAWED, follow, summary_of
from graphs import share
from puppets import write_script
from readers import stacks_of
from rig import WORKLOADS
from runtimes import build_csharp, dotnet, jdk

PUPPET = """record -o out -- sh -c 'echo $$ >pid; exec $PUPPET {}'
            rm -f /tmp/perf-$(cat pid).map"""
LISTED = 'perf_map(f"{a:x} 10 one\\n"); run(a, 0.2)'
NARROW = """#include <time.h>
    volatile unsigned sink;
    /* It has a use for every register. */
    __attribute__((noipa)) static void spin(void) {
        unsigned a = sink, b = sink, c = sink, d = sink, e = sink, f = sink;
        for (int i = 0; i < 1 << 22; i++)
            a += f ^ i, b ^= a, c += b, d ^= c, e += d, f ^= e;
        sink = f;
    }
    int main(void) { while (clock() < CLOCKS_PER_SEC / 5) spin(); }"""
DUMPED = 'dump()(f.load(now(), a, b"one", 1)); run(a, 0.2)'
TORN = 'dump()(f.load(now(), a, b"one", 1), f.load(now(), 1, b"two", 2)[:-1])'


@pytest.mark.parametrize("row, advice, flawed, cures", [
    ("code", "each must be 'START SIZE NAME', in hex and UTF-8",
     'perf_map(f"one {a:x} 10\\n"); run(a)', [LISTED]),
    ("code", "end each line with a newline",
     'perf_map(f"{a:x} 10 one"); run(a)', [LISTED]),
    ("unnamed", "a perf map has no times.*; have its JIT write a jitdump",
     'run(a, 0.3); perf_map(f"{a:x} 10 old\\n{a:x} 10 one\\n")',
     ['dump()(f.load(now(), a, b"old", 1), f.load(now(), a, b"one", 2))\n'
      'perf_map(f"{a:x} 10 old\\n{a:x} 10 one\\n"); run(a)']),
    ("unnamed", "no runtime announced it; have its JIT write a jitdump or a p",
     "run(a, 0.2)", [DUMPED, LISTED]),
    ("unnamed", "had not written all of its jitdump; have it write a perf map",
     "dump(); run(a, 0.2)", [f"dump(); {LISTED}"]),
    ("code", "MISNAMED: a jitdump had broken off .*; have .* write a perf map",
     f"{TORN}; run(a, 0.2)", [f"{TORN}; {LISTED}"]),
], ids=["bad line", "unfinished line", "reused address", "unannounced",
        "buffered", "broken off"])
def test_a_jit_of_ones_own(host, row, advice, flawed, cures):
    host.sanitized = False
    for number, script in enumerate([flawed, *cures]):
        write_script(host, script, f"script{number}")
    summaries = follow(host, row, advice, *(
        PUPPET.format(f"script{number}") for number in range(len(cures) + 1)))
    assert all("%  one\n" in each["hottest"] for each in summaries[1:])


def test_check_tells_what_is_wrong_with_a_jitdumps_header(host):
    write_script(host, DUMPED.replace("dump()", 'dump(b"Oops" * 10)'))
    summary_of(host, PUPPET.format("script")).advice(
        "unnamed", "no valid header; see what 'jitprof-read check' says")
    result = host.run('"$READER" check jit-*.dump', status=2)
    assert "magic" in result.stdout + result.stderr


@pytest.mark.matrix
def test_a_runtime_with_a_contested_perf_map_is_told_its_own_switch(host):
    (host / "dying.js").write_text("""
        for (let i = 0; i < 40; i++) {
          const work = eval(`(function work${i}() { let x = ${i};
            for (let j = 0; j < 5e6; j++) x = (x * 31 + j) & 0xffff;
            return x; })`);
          work();
          gc();
        }""")
    script = """{} record --no-switch --unwind fp -o out -- sh -c '
            echo $$ >pid; exec node --expose-gc dying.js'
        rm -f /tmp/perf-$(cat pid).map"""
    _, after = follow(
        host, "code", "MISNAMED: .*; start Node with (?P<switch>.*)",
        script.format("NODE_OPTIONS=--perf-basic-prof"),
        script.format("@switch@"))
    assert "MISNAMED" not in after["code"]


def test_stripped_code_needs_its_debug_symbols(host):
    host.run("""cp $PROGRAMS/bare .
        objcopy --only-keep-debug bare symbols
        strip bare""")
    record = "JITPROF_DEBUG_PATH=debug record -o out -- ./bare 0.2 1"
    follow(host, "unnamed", "in bare, which is stripped; install its debug s",
           record, """
           id=$(readelf -n bare | sed -n 's/.*Build ID: //p')
           install -D symbols debug/.build-id/${id:0:2}/${id:2}.debug
           """ + record, measure="unnamed")


def test_causes_are_ranked_by_leaves(host):
    """Each stack has 50 stripped frames, and one leaf of unannounced code."""
    (host / "deep.c").write_text("""
        #include <string.h>
        #include <sys/mman.h>
        #include <time.h>
        static void (*code)(void);
        static void descend(int n) { n ? descend(n - 1) : code(); }
        int main(void) {
            code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            /* mov ecx, 0x100000; 1: dec ecx; jnz 1b; ret */
            memcpy(code, "\\xb9\\0\\0\\x10\\0\\xff\\xc9\\x75\\xfc\\xc3", 10);
            while (clock() < CLOCKS_PER_SEC / 5) descend(50);
        }""")
    summary = summary_of(host, """cc -s -o deep deep.c
        record --unwind fp -o out -- ./deep""")
    summary.advice("unnamed", "^mostly JIT code: no runtime announced it")


@pytest.mark.matrix
def test_the_kernels_symbols_need_root_and_a_low_kptr_restrict(guest):
    """The guest's own list of symbols is a copy, which hides nothing."""
    script = """
        umount /proc/kallsyms
        setting=/proc/sys/kernel/kptr_restrict
        trap "echo $(cat $setting) >$setting" EXIT
        echo {} >$setting
        record --unwind fp -F 199 -o /tmp/out -- $PROGRAMS/shapes kernel 0.5"""
    follow(guest, "unnamed", "record as root, with kernel.kptr_restrict below",
           script.format(2), script.format(1), measure="unnamed")


def test_callers_that_on_stack_replacement_hides(host):
    build_csharp(WORKLOADS / "Loops.cs", host.directory)
    line = f"-o out -- {dotnet(8)} Loops.dll"
    follow(host, "unnamed", "on-stack replacement .*; use (?P<option>.*)",
           f"record --unwind fp {line}", f"record @option@ {line}")
    assert share(stacks_of(host / "out"), lambda stack: any(
        "::Caller" in name for name in stack)) > FLAWED


@pytest.mark.parametrize("advice, flawed, cure", [
    ("where the frame pointers end; use (?P<option>.*)",
     "record --unwind fp -- $PROGRAMS/bare 0.2",
     "record @option@ -- $PROGRAMS/bare 0.2"),
    ("where neither unwind data nor a frame pointer leads to the caller; "
     "if you build",
     "record -- $PROGRAMS/frameless opaque 0.2",
     "record -- $PROGRAMS/frameless told 0.2"),
    ("where the frame pointers end; build 32-bit code with (?P<flag>.*)",
     "narrow -fomit-frame-pointer; record --unwind stack -- ./narrow",
     "narrow @flag@; record --unwind stack -- ./narrow"),
], ids=["frame pointers", "unwind data", "32-bit"])
def test_stacks_that_are_cut(host, advice, flawed, cure):
    (host / "narrow.c").write_text(NARROW)
    narrow = "narrow() { cc -m32 -static -O2 $1 -o narrow narrow.c; };"
    follow(host, "cut", advice, narrow + flawed, narrow + cure, measure="cut")


def test_a_32_bit_c_library_gets_no_cure(host):
    """The program has frame pointers, and the library that calls it none."""
    (host / "narrow.c").write_text(NARROW)
    summary_of(host, "cc -m32 -o narrow narrow.c; record -- ./narrow").advice(
        "cut", "at libc.so.6, where the frame pointers end[^;]*$")


@pytest.mark.matrix
def test_stacks_that_are_too_deep_for_perf(guest):
    """200 frames are too many for perf as it comes, and not for the module."""
    line = "-F 199 --unwind fp -o /tmp/out -- ./deep"
    (guest / "deep.c").write_text("""
        #include <time.h>
        static void descend(int n) {
            if (n) descend(n - 1);
            else for (volatile int i = 0; i < 1 << 22; i++); }
        int main(void) { while (clock() < CLOCKS_PER_SEC / 2) descend(200); }
        """)
    subprocess.run(["cc", "-o", "deep", "deep.c"], cwd=guest.directory,
                   check=True)
    follow(guest, "cut",
           r"deeper than 127 frames; raise kernel\.(?P<name>\w+), or use the "
           "module", f'"$READER" --source perf {line}', f"""
           setting=/proc/sys/kernel/@name@
           trap "echo $(cat $setting) >$setting" EXIT
           echo 300 >$setting
           "$READER" --source perf {line}""",
           f"record {line}", measure="cut")


@pytest.mark.matrix
def test_a_jvm_that_was_unwound_by_frame_pointers(host, classes):
    line = f"-o out -- {jdk(17)}/java {{}} -cp {classes} Calls 1"
    follow(host, "cut", "unwound by frame pointers, .*; use (?P<option>.*), "
           r"or start it with (?P<flag>\S+) on its command line",
           "record --unwind fp " + line.format(""),
           "record @option@ " + line.format(""),
           "record --unwind fp " + line.format("@flag@"), measure="cut")


def test_copies_that_a_high_rate_has_shortened(host):
    line = 'record -F {} -o out -- "$PROGRAMS/bare" 0.2 300'
    follow(host, "cut", r"shorter above 4,000 Hz; use -F (?P<rate>\d+) or",
           line.format(20000), line.format("@rate@"), measure="cut")
