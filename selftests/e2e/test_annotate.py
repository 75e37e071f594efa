# SPDX-License-Identifier: GPL-2.0-only
"""-f annotate, beside objdump and perf annotate."""

import re
import subprocess

import pytest

from commands import output
from journals import Journal
from jvms import line_in
from perf import perf
from readers import jitdump_loads, only
from reports import annotated
from runtimes import jdk

PROGRAM = """
    #include <stdlib.h>
    static inline unsigned long step(unsigned long x) {
        return x * 6364136223846793005 + (x >> 29);
    }
    __attribute__((noinline)) unsigned long rarely(unsigned long x) {
        return x + rand();
    }
    __attribute__((noinline)) unsigned long grind(unsigned long x) {
        for (long i = 0; i < 300000000; i++)
            x = i == 5 ? rarely(x) : step(x);
        return x;
    }
    int main(int count, char **words) { return !grind(count); }"""
# Instructions that Capstone 4 lacks, or gives the wrong length.
NEWER = """
    vpternlogd $0xde, %zmm1, %zmm2, %zmm3
    vpcmpeqb 0x40(%rdi), %ymm16, %k0
    kmovd %k0, %eax
    vpdpbusd 0x1000(%rax,%rbx,2), %zmm1, %zmm2
    vpshufd $1, 8(%rip), %zmm4
    rdpkru
    rdsspq %rax
    ud1 8(%rax), %eax
    gf2p8affineqb $3, %xmm1, %xmm2
    vzeroupper
    endbr64
    ret"""
ARM64 = """
    stp x29, x30, [sp, #-16]!
    1: madd x0, x0, x1, x2
    subs x3, x3, #1
    b.ne 1b
    casal x0, x1, [x2]
    ldp x29, x30, [sp], #16
    ret"""


def objdump(program, *arguments):
    """The mnemonic and the operands at each address."""
    text = subprocess.check_output(
        [program, "--no-show-raw-insn", "-z", *map(str, arguments)], text=True)
    return {int(addr, 16): rest for addr, rest in
            re.findall(r"^ *(\w+):\t(.*)", text, re.M)}


def check_against(instructions, theirs):
    """Capstone adds a size to most mnemonics, and has other words for nop."""
    assert [each.addr for each in instructions] == list(theirs)
    for each in instructions:
        ours, other = (re.sub(r"^(data16 |cs )*(nop.*|xchg +%ax,%ax)", "nop",
                              text).split()[0]
                       for text in (each.text, theirs[each.addr]))
        assert ours[:3] == other[:3] or ours in ("(not", "cltq", "cltd"), each


def perfs_samples(data, symbol):
    text = perf("annotate", data, "--stdio", "-n", "--no-source", "-s", symbol)
    return {int(addr, 16): int(count) for count, addr in
            re.findall(r"^ +(\d+) +: +(\w+): ", text, re.M) if int(count)}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    directory = tmp_path_factory.mktemp("annotate")
    (directory / "grind.c").write_text(PROGRAM)
    subprocess.run("gcc -O2 -g -o grind grind.c".split(), cwd=directory,
                   check=True)
    return directory / "grind"


@pytest.mark.parametrize("recorder, source", [
    ("record -o out --", "out"),
    ("mkdir out; perf record -q -N -e cpu-clock:u -o out/perf.data",
     "out/perf.data")], ids=["ours", "perf"])
def test_native_code_is_objdumps_with_perfs_samples(host, program, recorder,
                                                    source):
    host.run(f"{recorder} {program}")
    [listing] = annotated(host / source, "^grind$").values()
    check_against(listing, objdump("objdump", "--disassemble=grind", program))
    samples = {each.addr: each.self for each in listing if each.self}
    assert sum(samples.values()) > 100
    assert samples == perfs_samples(host / "out/perf.data", "grind")

    assert [each.target for each in listing if each.target] == ["rarely"]
    [multiply] = [each for each in listing if each.text.startswith("imul")]
    assert multiply.places == [f"step  {program}.c:4",
                               f"grind  {program}.c:11"]
    assert "| x = i == 5 ? rarely(x) : step(x);" in output(
        "convert", host / source, "-f", "annotate", "--function", "^step$")


def test_a_file_that_was_built_again_is_not_listed(host, program):
    host.run(f"""
        cp {program} grind; record -o out --write none -- ./grind
        gcc -O1 -o grind {program}.c""")
    assert "has another build id" in output(
        "convert", host / "out", "-f", "annotate", "--function", "^grind$")


@pytest.mark.unsanitized
def test_compiled_code_is_objdumps_with_perfs_samples(host, classes):
    host.run(f"""record -o out -- {jdk(17)}/java -Xbatch \\
        -XX:-TieredCompilation -XX:-UseOnStackReplacement \\
        -XX:CompileCommand=dontinline,Causes::mixAll -cp {classes} \\
        Causes call 1000""")
    listing = next(iter(annotated(host / "out", r"mixAll$").values()))
    [load] = [load for load in jitdump_loads(only(host.directory.glob(
        "out/jit-*.dump"))) if load.addr == listing[0].addr]
    (host / "code").write_bytes(load.code)
    # Data follows the last instruction.
    listing = listing[:[each.text for each in listing].index("retq") + 1]
    check_against(listing, objdump(
        "objdump", "-D", "-b", "binary", "-m", "i386:x86-64", host / "code",
        f"--adjust-vma={load.addr}", f"--stop-address={listing[-1].addr + 1}"))

    theirs = perfs_samples(host / "out/perf.data", "Causes.mixAll(long)")
    ours = {each.addr: each.self for each in listing if each.self}
    assert sum(ours.values()) > 100
    assert [(addr - min(ours), n) for addr, n in ours.items()] == [
        (addr - min(theirs), n) for addr, n in theirs.items()]
    line = line_in("Causes.java", "mixAll")
    assert any(each.places[0].startswith("Causes.mix  ") and each.places[1:]
               == [f"Causes.mixAll  Causes.java:{line}"] for each in listing)


@pytest.mark.parametrize("tools, source", [("", NEWER),
                                           ("aarch64-linux-gnu-", ARM64)],
                         ids=["x86-64", "arm64"])
def test_each_instruction_begins_where_objdumps_does(tmp_path, tools, source):
    subprocess.run(f"{tools}as {tools and '-march=armv8.1-a'} -o a.o && "
                   f"{tools}objcopy -O binary -j .text a.o code", shell=True,
                   input=source + "\n", text=True, cwd=tmp_path, check=True)
    code = (tmp_path / "code").read_bytes()
    journal = Journal(whole_machine=32 if tools else 0)
    start = journal.load(0, 1, "f", code=code, size=len(code)) - 1
    journal.samples(range(3), 1, 1, [start])
    [listing] = annotated(journal.write(tmp_path / "out", 3), "f").values()
    check_against(listing, objdump(f"{tools}objdump", "-d", tmp_path / "a.o",
                                   f"--adjust-vma={start}"))
    assert listing[0].self == 3 and listing[-1].text.startswith("ret")
