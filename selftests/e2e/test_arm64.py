# SPDX-License-Identifier: GPL-2.0-only
"""arm64. One guest makes all the recordings, and this machine judges them.
JITPROF_ARM64_KERNEL=6.1 chooses the other kernel."""

import re
import shutil
import struct
import subprocess

import pytest

from binaries import NATIVE, check_split, line_of, read
from commands import check, reader
from graphs import CUT, check_graph, is_whole, share
from guests import CLOCK
from perf import perf, perf_samples
from readers import (inversions, jfr_samples, jitdump_loads, names, only,
                     stacks_of)
from rig import KERNELS, PLAIN, ROOT, Machine
from runtimes import matrix
from test_guest import check_selftests
from test_unwind import AROUND_MAIN, BARE, FRAMELESS, check_nothing_invented

pytestmark = pytest.mark.alone

BUILT = PLAIN / "arm64"
SOURCES = ["module", "perf"]
EM_AARCH64 = 183
SIGNAL_RETURN = "__kernel_rt_sigreturn"

SELFTESTS = " ".join(f"'{BUILT}/selftests/kernel/{source.stem}'"
                     for source in (ROOT / "selftests/kernel").glob("*.c"))

# An emulator takes seconds to list the kernel's symbols, and to read them.
SCRIPT = f"""
    '{ROOT}/selftests/kernel/run' {SELFTESTS} >selftests || true
    results=$PWD
    cp '{BUILT}'/{{jitprof-read,example-jit,*.so*}} narrow /bin/busybox /tmp
    cp '{BUILT}'/selftests/workloads/{{bare-*,frameless,lazy,reuse}} /tmp
    cd /tmp
    export LD_LIBRARY_PATH=/tmp
    grep -v ' [bBdDrR] ' /proc/kallsyms >kallsyms
    mount --bind kallsyms /proc/kallsyms
    take() {{ ./jitprof-read --source $1 -o out/$2-$1 "${{@:3}}"; }}
    mkdir out

    for source in {" ".join(SOURCES)}; do
        take $source framed --unwind fp -- sh -c './bare-framed 1.2
            ./busybox dd if=/dev/zero of=/dev/null bs=256k count=1000
            ./narrow'
        take $source waits -e context-switches -- ./busybox sleep 0.1
    done

    : >kallsyms
    take module example -- ./example-jit 1 0.1 >out/turns
    take perf example -- ./bare-example 0.6 0.1 >/dev/null
    for source in {" ".join(SOURCES)}; do
        take $source signed -- ./bare-signed 1
    done
    take module frameless -- sh -c './frameless told 0.6
        ./frameless garbage 0.6'
    take module lazy -F 4999 -- sh -c 'LD_BIND_NOT=1 ./lazy'
    take module node -F 199 -- node "$WORKLOADS/split.js" 2

    insmod '{BUILT}'/guest-$(uname -r | cut -d. -f1,2)/jitprof_skew.ko \\
        microseconds=2000
    echo jitprof_skew >{CLOCK}
    take module skewed --unwind fp -- ./reuse library 1 0 1.5 2>out/summary
    cp -r out/* "$results"
"""


def write_32_bit_program(path):
    """ARM's: mov r0, 1 << 26; 1: subs r0, 1; bne 1b; exit(r0)"""
    code = struct.pack("<5I", 0xe3a00301, 0xe2500001, 0x1afffffd, 0xe3a07001,
                       0xef000000)
    base, size = 0x10000, 84 + len(code)
    path.write_bytes(
        struct.pack("<16s2H5I6H", b"\x7fELF\1\1\1", 2, 40, 1, base + 84, 52, 0,
                    0x5000000, 52, 32, 1, 0, 0, 0)
        + struct.pack("<8I", 1, 0, base, base, size, size, 5, base) + code)
    path.chmod(0o755)


@pytest.fixture(scope="module", params=[matrix(KERNELS[0]), KERNELS[-1]])
def arm64(request, tmp_path_factory):
    subprocess.run([ROOT / "scripts/arm64-make", "WERROR=1", "arm64-tests"],
                   check=True)
    machine = Machine(request.param, tmp_path_factory.mktemp("arm64"),
                      "--arch", "arm64")
    write_32_bit_program(machine / "narrow")
    machine.run(SCRIPT)
    return machine


def in_user(stacks):
    """Without the kernel's frames, named or not."""
    result = {}
    for stack, count in stacks.items():
        user = tuple(re.split(r";(?:el0t_|\[unknown in kernel)",
                              ";".join(stack))[0].split(";"))
        result[user] = result.get(user, 0) + count
    return result


def through(stacks, function):
    return {stack: n for stack, n in stacks.items() if function in stack}


def check_dump(recording):
    dump = only(recording.glob("jit-*.dump"))
    assert check(dump.read_bytes())["faults"] == []
    assert inversions(dump) == 0
    assert struct.unpack_from("<I", dump.read_bytes(), 12) == (EM_AARCH64,)
    return jitdump_loads(dump)


def test_kernel_selftests(arm64):
    output = (arm64 / "selftests").read_text()
    print(output)
    check_selftests(output)


def test_the_examples_samples_have_the_name_of_their_time(arm64):
    turns = {name: (int(start), int(end)) for name, start, end in
             map(str.split, (arm64 / "turns").read_text().splitlines())}
    assert [load.name.decode() for load in
            check_dump(arm64 / "example-module")] == list(turns)

    samples = [s for s in jfr_samples(arm64 / "example-module")
               if s.frames[0].type == "JIT compiled"]
    assert len(samples) > 50 and len({names(s)[0] for s in samples}) > 2
    for sample in samples:
        start, end = turns[names(sample)[0]]
        assert start <= sample.time <= end
        assert names(sample)[1:3] == ["take_turn", "main"] and not sample.cut
    assert 2 in {s.frames[0].line for s in samples} <= {1, 2, 3}


def test_perf_reads_the_same_stacks(arm64):
    """A stale link register would show as a function that calls itself."""
    assert "arch : aarch64" in perf(
        "report", arm64 / "example-module/perf.data", "--header-only")
    image = only((arm64 / "example-module").glob("**/*jit-*.so"))
    assert struct.unpack_from("<H", image.read_bytes(), 18) == (EM_AARCH64,)
    assert sorted(len(sample.frames) for sample in perf_samples(
        arm64 / "framed-module/perf.data")) == sorted(
        sum(frame.type != "Inlined" for frame in sample.frames)
        for sample in jfr_samples(arm64 / "framed-module", depth=256))


def test_code_stays_arm64s_on_another_machine(arm64, tmp_path):
    source = arm64 / "example-module"
    shutil.copy(source / "journal", tmp_path)
    assert reader("convert", tmp_path).returncode == 0
    assert check_dump(tmp_path) == check_dump(source)
    assert reader("convert", source / "perf.data", "-f", "perf", "-o",
                  tmp_path / "again").returncode == 0
    for name in "perf.data", "again":
        assert "arch : aarch64" in perf("report", tmp_path / name,
                                        "--header-only")


def test_node(arm64):
    loads = check_dump(arm64 / "node-module")
    assert len(loads) > 1000 and any(b"sixty" in x.name for x in loads)
    hits = [s for s in jfr_samples(arm64 / "node-module")
            if names(s)[0] in ("sixty", "thirty", "ten")]
    assert len(hits) > 20
    assert {(s.frames[0].module, names(s)[1], s.cut) for s in hits} == {
        ("split.js", "main", False)}


@pytest.mark.parametrize("source", SOURCES)
def test_frame_pointers_give_the_caller_of_a_leaf(arm64, source):
    """They lose the function that a signal interrupts."""
    stacks = {s: n for s, n in through(in_user(stacks_of(
        arm64 / f"framed-{source}")), "sort").items()
        if SIGNAL_RETURN not in s}
    assert share(stacks, is_whole) == 100
    assert check_graph(stacks, BARE) >= {("qsort_r", "compare"),
                                         ("compare", "spin")}


@pytest.mark.parametrize("source", SOURCES)
def test_and_so_they_do_in_the_kernel(arm64, source):
    stacks = stacks_of(arm64 / f"framed-{source}")
    clearing = [s for s in through(stacks, "ksys_read")
                if s[-1] == "__arch_clear_user"]
    assert {s[-2] for s in clearing} == {"read_zero"}
    assert all("el0t_64_sync" in s for s in clearing)
    assert not any(name.startswith(("$", "take_sample"))
                   for stack in stacks for name in stack)


@pytest.mark.parametrize("source", SOURCES)
def test_a_software_event_has_the_kernels_frames_up_to_it(arm64, source):
    assert {s[-2:] for s in through(stacks_of(arm64 / f"waits-{source}"),
                                    "hrtimer_nanosleep")} == {
        ("do_nanosleep", "schedule")}


def test_32_bit_code_has_its_address_alone(arm64):
    assert {tuple(names(s)) for s in jfr_samples(arm64 / "framed-module")
            if s.frames[0].module == "narrow"} == {("_start",)}


@pytest.mark.parametrize("source", SOURCES)
def test_unwind_data_leads_through_signed_frames_and_signals(arm64, source):
    stacks = in_user(stacks_of(arm64 / f"signed-{source}", "-X", AROUND_MAIN))
    assert share({s: n for s, n in stacks.items() if set(s) & set(BARE)},
                 is_whole) >= 99
    assert check_graph(stacks, BARE) >= {
        ("qsort_r", "compare"), ("compare", "spin"), ("on_alarm", "spin")}
    assert any(is_whole(s) and "sort" in s
               for s in through(stacks, SIGNAL_RETURN))


def test_a_frame_record_leads_into_code_that_keeps_none(arm64):
    assert {s[:-1] for s in in_user(stacks_of(arm64 / "example-perf"))
            if s[-1].startswith("times_")} == {
        ("_start", "__libc_start_main", "__libc_start_call_main", "main",
         "take_turn")}


def test_a_jit_is_unwound_by_its_data_and_garbage_invents_nothing(arm64):
    stacks = in_user(stacks_of(arm64 / "frameless-module"))
    assert share(through(stacks, "spin"), is_whole) == 100
    assert check_graph(stacks, FRAMELESS) >= {("small", "spin"),
                                              ("large", "spin")}
    assert (CUT, "garbage") in stacks
    check_nothing_invented(stacks, "garbage", "run_on_garbage")


def test_lazy_binding_keeps_its_callers(arm64):
    stacks = through(in_user(stacks_of(arm64 / "lazy-module")), "binds")
    assert sum(stacks.values()) > 500
    assert share(stacks, lambda stack: any(
        re.match(r"_dl_|ld-linux", name) for name in stack)) > 50
    assert share(stacks, is_whole) == 100
    assert check_graph(stacks, {"main": {None}, "binds": {"main"}}) == {
        (None, "main"), ("main", "binds")}


def test_no_sample_is_misnamed_under_skew(arm64):
    """jit_N runs only under caller_M, where M is N modulo 16."""
    assert "clock     skew of" in (arm64 / "summary").read_text()
    stacks = {s[-3:]: n for s, n in
              in_user(stacks_of(arm64 / "skewed-module")).items()
              if s[-1].startswith(("jit_", "[unknown in JIT"))}
    assert sum(stacks.values()) > 100
    assert [s for s in stacks
            if s[:2] != (f"caller_{int(s[2][4:]) % 16}", "enter")] == []


@pytest.mark.parametrize("options, reason", [
    ("--arch arm64 --kernel debug", "for x86_64 only"),
    ("--arch riscv64", "choose x86_64 or arm64"),
    ("--arch x86_64 --package jq", "is for --arch arm64")])
def test_what_cannot_work_is_refused(tmp_path, options, reason):
    result = Machine(KERNELS[-1], tmp_path, *options.split()).run("true", 125)
    assert reason in result.stderr


@pytest.mark.matrix
def test_stripped_go_has_lines_and_whole_stacks(tmp_path):
    subprocess.run([ROOT / "scripts/arm64-make", "WERROR=1"], check=True)
    subprocess.run(["env", "GOARCH=arm64", "go", "build", "-ldflags=-s -w",
                    "-o", tmp_path / "app", NATIVE / "split.go"], check=True)
    Machine(KERNELS[-1], tmp_path, "--arch", "arm64").run(f"""
        cp app /tmp; mount --bind /dev/null /proc/kallsyms
        '{BUILT}/jitprof-read' --write none -F 299 -o out -- /tmp/app 8""")
    # The emulator interrupts a loop only at its start, outside inlined code.
    for name, frames in check_split(read(tmp_path / "out")[0],
                                    "main.").items():
        assert frames[0] == (f"main.{name}", str(NATIVE / "split.go"),
                             line_of(name, "split.go"))
