# SPDX-License-Identifier: GPL-2.0-only
"""Recording programs whose jitdumps and perf maps have the known quirks."""

import pytest

from puppets import record
from readers import collapsed, inversions, jfr_samples, jitdump_loads, only

UNKNOWN = "[unknown in JIT code]"

TWO_LOADS = """
    write(f.load(now(), a, b"first", 1)); run(a)
    write(f.load(now(), a, b"second", 1)); run(a)"""

# Each runs "first" and "second".
DUMPS = {
    "backwards": """
    write = dump()
    early = f.load(now(), a, b"first", 1); run(a)
    write(f.load(now(), a, b"second", 2), early); run(a)""",
    "mono's header, and no mapping": """
    write = dump(f.header(version=2, size=8), "/tmp", shown=False)"""
    + TWO_LOADS,
    "random flags": """
    write = dump(f.header(flags=0xf3, time=2**62))""" + TWO_LOADS,
    "big-endian": """
    f.order = ">"
    write = dump()""" + TWO_LOADS,
    "cycles for times": """
    # rdtsc; shl rdx, 32; or rax, rdx; ret
    ctypes.memmove(a + 64, bytes.fromhex("0f31 48c1e220 4809d0 c3"), 10)
    now = ctypes.CFUNCTYPE(ctypes.c_uint64)(a + 64)
    write = dump(f.header(flags=1))""" + TWO_LOADS,
    "written in parts": """
    append = dump()
    def write(record):
        for part in record[:9], record[9:60], record[60:]:
            append(part); time.sleep(0.06)""" + TWO_LOADS,
    "damaged, closed early and torn": """
    write = dump()
    write(b"garbage", f.record(3, now()))""" + TWO_LOADS + """
    write(f.load(now(), a, b"torn", 3)[:-1])""",
    "empty, overlapping and missing code": """
    write = dump()
    write(f.load(now(), a, b"first", 1, b"", size=32, tid=2**31),
          f.load(now(), a, b"empty", 2, b""),
          f.load(now(), a + 16, b"second", 3))
    run(a); run(a + 16)""",
    "forked workers share the file": """
    write = dump()
    write(f.load(now(), a, b"first", 1))
    in_child(lambda: (write(f.load(now(), a, b"second", 1)), run(a)))
    run(a)""",
    "begun again": """
    dump()(f.load(now(), a, b"first", 1)); run(a)
    await_reader(b"first\\0" + b"\\xc3" * 16)
    dump()(f.load(now(), a, b"second", 1), f.load(now(), 1, b"more", 2))
    run(a)""",
    "begun again, with the same size and ending": """
    last = f.load(now(), 1, b"last" * 20, 2)
    dump(f.header(time=1))(f.load(now(), a, b"first", 1, LOOP + b"x"), last)
    run(a); await_reader(last)
    os.pwrite(os.open(f"jit-{f.pid}.dump", os.O_WRONLY), f.header(time=2)
              + f.load(now(), a, b"second", 1, LOOP) + last, 0)
    run(a)""",
    "begun again after an exec, for forked workers": """
    name = sys.argv[2].encode() if sys.argv[2:] else b"first"
    write = dump()
    write(f.load(now(), 1, b"master", 1))
    in_child(lambda: (write(f.load(now(), a, name, 2, LOOP)), run(a)))
    if name == b"first":
        await_reader(b"first\\0" + LOOP)
        os.execv(sys.executable, [sys.executable, "-B", *sys.argv, "second"])
    """,
    "a memfd": """
    a, write = allocate(os.memfd_create("doublemapper")), dump()"""
    + TWO_LOADS,
    "mapped again around the code": """
    write = dump()
    b = allocate(os.open("code", os.O_RDWR | os.O_CREAT))
    write(f.load(now(), a, b"first", 1), f.load(now(), b, b"second", 2))
    for code in a, b:
        libc.mprotect(code, 8192, mmap.PROT_READ)
        libc.mprotect(code, 8192, mmap.PROT_READ | mmap.PROT_EXEC)
        run(code)""",
}


@pytest.mark.parametrize("case", DUMPS)
def test_a_quirky_dump_still_names_its_code(host, case):
    names, summary = record(host, DUMPS[case])
    assert names == {"first", "second"}
    assert "MISNAMED" not in summary
    for path in (host / "out").glob("jit-*.dump"):
        assert inversions(path) == 0
        host.run(f'"$READER" check {path}')


def test_a_file_mapped_over_code_hides_it(host):
    names, _ = record(host, """
    dump()(f.load(now(), a, b"gone", 1))
    run(allocate(os.open("code", os.O_RDWR | os.O_CREAT), at=a))""")
    assert {name.split("+")[0] for name in names} == {"code"}


@pytest.mark.parametrize("options", ["", "--preload"])
@pytest.mark.parametrize("header, bias, vma", [
    ("", 0, None), ("padding=jitdump.V8", 0x40, None), ("", 0x40, 0),
    ("", -4, None)], ids=["true", "v8", "llvm", "erlang"])
def test_lines_are_unbiased_and_follow_their_code(host, header, bias, vma,
                                                  options):
    record(host, f"""
    def lines(addr, line):
        return f.debug(now(), addr, [({bias}, 1, b"s.c"), (
            {bias} + 5, line, b"\\xff"), ({bias} + 16, 0, b"s.c")])
    def load(addr, name, index):
        return f.load(now(), addr, name, index, LOOP * 8, vma={vma})
    write = dump(f.header({header}))
    write(lines(a, 7), lines(a + 256, 8), load(a, b"stays", 1),
          load(a + 256, b"moves", 2), f.move(now(), a + 256, a + 512, 2))
    run(a); run(a + 512)""", options=options)
    frames = [s.frames[0] for s in jfr_samples(host / "out", depth=1)]
    for name, line in ("stays", 7), ("moves", 8):
        assert frames.count((name, "s.c", line, "JIT compiled")) > 25


def test_tiers_are_one_function_unless_asked(host):
    names, _ = record(host, """
    write = dump()
    for name in (b"JS:^f /a.js:1:2", b"JS:*f /a.js:1:2",
                 b"void [A] C::M()[QuickJitted]",
                 b"void [A] C::M()[OptimizedTier1]",
                 "py::größe:/m.py".encode()):
        write(f.load(now(), a, name, 1)); run(a)""")
    assert names == {"f (a.js:1)", "C::M()", "größe (m.py)"}
    assert {(s.frames[0].name, s.frames[0].type)
            for s in jfr_samples(host / "out", depth=1)} >= {
        (name, kind) for name in ("f", "C::M()")
        for kind in ("C1 compiled", "JIT compiled")}

    stacks = collapsed(host.run('"$READER" convert out --tiers -o -').stdout)
    assert {stack[-1] for stack in stacks} >= {
        "f [Sparkplug] (a.js:1)", "f [Turbofan] (a.js:1)",
        "C::M() [QuickJitted]", "C::M() [OptimizedTier1]"}


@pytest.mark.parametrize("text", [
    r"{a:x} 10 é; one\n{b:x} 10 two\n",
    r"{a:016X} 0x10 é; one\n0x{b:x} 0x0000000000000010 two\n",
    r"\ufeff{a:x} 10 é; one\r\n\r\n  \r\n{b:x}\t10  two \r\n",
    r"{a:x} 10 é; one\n{a:x} 10 é; one\n{b:x} 10 two\n",
    r"{a:x} 10 é; one\n{b:x} 10 two\n{a:x} 1",
], ids=["clean", "hex", "windows", "repeated", "torn"])
def test_a_perf_map_reads_however_it_is_spelled(host, text):
    names, summary = record(host, f"""
    b = a + 16
    perf_map(f"{text}"); run(a); run(b)""")
    assert names == {"é: one", "two"}
    assert "from a perf map, since no jitdump" in summary
    assert "MISNAMED" not in summary
    assert ("skipped" in summary) == (not text.endswith(r"\n"))
    assert not list((host / "out").glob("jit-*.dump"))


def test_a_perf_map_in_utf_16_is_said_to_be_skipped(host):
    names, summary = record(host, """
    perf_map(f"{a:x} 10 one\\n".encode("utf-16")); run(a)""")
    assert names == {UNKNOWN} and "in hex and UTF-8" in summary


def test_a_reused_address_in_a_perf_map_is_owned_up_to(host):
    names, summary = record(host, """
    run(a); perf_map(f"{a:x} 10 first\\n"); await_reader(b"10 first")
    perf_map(f"{a:x} 10 second\\n"); await_reader(b"10 second"); run(a)""")
    assert names == {"first", "second"}
    assert "may be MISNAMED: a perf map has no times" in summary


@pytest.mark.parametrize("header", ["None", "b'not a header' * 9"])
def test_a_broken_dump_falls_back_on_the_map(host, header):
    names, summary = record(host, f"""
    dump({header})(f.load(now(), a, b"first", 1),
                   f.load(now(), a + 16, b"second", 2)[:70])
    perf_map(f"{{a:x}} 10 first\\n{{a + 16:x}} 10 second\\n")
    run(a); run(a + 16)""")
    assert names == {"first", "second"}
    assert "from a perf map, since a jitdump is broken" in summary


def test_a_32_bit_program_registers_its_code(guest):
    result = guest.run("""
        record -o module -- "$NARROW/portable"
        "$READER" --source perf -o perf -- "$NARROW/portable"
        record --preload -- "$NARROW/portable" || true""")
    assert "2 loads stamped by the module" in result.stderr
    assert "cannot preload into the 32-bit" in result.stderr
    for recording in guest / "module", guest / "perf":
        samples = [s for s in jfr_samples(recording, depth=2)
                   if s.frames[0].type == "JIT compiled"]
        assert {(s.frames[0].name, s.frames[0].line, s.frames[1].name)
                for s in samples} == {("first", 7, "main"),
                                      ("second", 7, "main")}
        dump = only(recording.glob("jit-*.dump"))
        assert dump.read_bytes()[12] == 3
        assert all(load.addr < 2**32 for load in jitdump_loads(dump))
