# SPDX-License-Identifier: GPL-2.0-only
"""seeds.py DIR: writes each target's first inputs to DIR/TARGET."""

import base64
import collections
import gzip
import itertools
import json
import os
import struct
import subprocess
import sys
from pathlib import Path

SELFTESTS = Path(__file__).resolve().parents[1]
sys.path += [str(SELFTESTS / "e2e"), str(SELFTESTS / "workloads")]

import elves  # noqa: E402
import fake_dotnet  # noqa: E402
import flights  # noqa: E402
import foreign  # noqa: E402
import jit_journals  # noqa: E402
import journals  # noqa: E402
import pdbs  # noqa: E402
from jitdump import CLOSE, V8, Format  # noqa: E402

NAMES = [b"JS:*f /src/a.js:1:1", b"py::f:/src/a.py", b"Lcom/A;f(I[J)V",
         b"La/b;RUBY$method$f\\!$0()V", b"int com.A.f(int)", b"$a:f/1",
         b"int32 [App] A::F(int32)[QuickJitted]"]


def jitdump(f, **header):
    records = [f.header(**header)]
    for i, name in enumerate(NAMES):
        addr = 0x1000 * (1 + i % 4)
        records += [f.debug(9 * i, addr, [(0, 1, b"a.js"), (8, 2, b"b.rb")]),
                    f.unwind(9 * i, f.eh_frame(16)),
                    f.load(50 - 5 * i, addr, name, i)]
    return b"".join(records) + f.move(70, 0x1000, 0x3000, 4) + f.record(
        CLOSE, 99)


def blocks(journal):
    """For blocks.c: the records of a journal in format 1, two checkpoints with
    a sample that has a tracepoint's data, parity, and damage."""
    def block(kind, count, payload):
        return struct.pack("<B3xHH", kind, count, len(payload)) + payload

    records = journal[16:]
    first = bytes([0b11100011, 1, 1, 1, 1, 3, 4, 0, 2, 0x80, 0x40, 8])
    samples = first + bytes([0b10000, 4, 2, 1, 1, 6, 3]) + b"raw"
    return (block(1, 3, records) + block(2, 2, samples) + block(2, 1, first)
            + block(3, 1, bytes([0, 2, 2, 0]))
            + block(4, 0, struct.pack("<QQ", 0, 200).ljust(8464, b"\0"))
            + block(6, 9999, bytes(8)))


def perf_data(directory, *options):
    """Under another kernel's name, so that no input reads its symbols."""
    path = directory / "recorded"
    piped = subprocess.run(
        ["perf", "record", "-q", "-N", "-F", "200", "-o", path, *options, "--",
         "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done"],
        env={"PATH": os.environ["PATH"]}, check=True,
        stdout=subprocess.PIPE).stdout
    release = os.uname().release.encode()
    return (piped or path.read_bytes()).replace(b"/usr/", b"/nil/").replace(
        release, b"x" * len(release))


def nettrace():
    """Changes of each kind, and then a list."""
    parts, provider = [], fake_dotnet.PROVIDER
    trace = fake_dotnet.Trace(parts.append, itertools.count(1000).__next__)
    names = ["<Run>b__0_1", "<Run>g__Ship|0_2", "\ud83d\ude00\ud800"]
    events = [
        (152, fake_dotnet.module()), (154, fake_dotnet.assembly()),
        (15, struct.pack("<IHQQ9x2xI", 1, 0, 7, fake_dotnet.MODULE, 0)),
        (72, struct.pack("<QQI", 1, 7, 0x6000001)),
        (159, struct.pack("<Q6xQ", 1, 0x1000)),
        *((kind, fake_dotnet.method(0x1000 + 8 * i, name))
          for i, name in enumerate(names) for kind in (143, 144)),
        (145, struct.pack("<Q", 1)),
        *((kind, fake_dotnet.text("a") * 9 + bytes(4) + fake_dotnet.text("b"))
          for kind in (185, 192)),
        (143, fake_dotnet.method(0x3000, "Lines", fake_dotnet.OPTIMIZED)),
        (190, struct.pack("<QQBH4I", 1, 0, 0, 2, 0, 3, 0, 8)),
        *((kind, struct.pack("<4I", 1, 2, 0, 0)) for kind in (9, 8, 1, 2, 7)),
        (153, fake_dotnet.module()), (155, fake_dotnet.assembly())]
    for event in events:
        trace.event(provider, *event)
    trace.list(fake_dotnet.method(0x2000, "MoveNext", 0x100))
    trace.end()
    return b"".join(parts)


def precompiled():
    """A PE file whose one section has its code and its table of functions."""
    return (struct.pack("<60xI4sHH12xHHH134xII", 64, b"PE", 0x8664 ^ 0x7b79, 1,
                        144, 0, 0x20b, 0x1100, 12)
            + struct.pack("<8xIIII12xI", 0, 0x1000, 512, 0, 0x20000000)
            + bytes(256))


def source_maps():
    """A script with its map after a NUL, plain and as an index; and inline."""
    script = b"class t{constructor(){}}e.t=function(t){};f(t=>t)"
    plain = {"version": 3, "sources": ["a%20b.ts", None], "sourceRoot": "x",
             "names": ["A", "b"], "sourcesContent": [
                 "class A {}\nconst b: T<U> = function (c) {};\nlet d=(c)=>c"],
             "mappings": "AAAA,MAAMA,kBACN,EAAMC,EAAU,gBACT;E,CCAA"}
    index = {"version": 3, "sections": [
        {"offset": {"line": line, "column": 0}, "map": plain}
        for line in (0, 2)]}
    return [script + b"\0" + json.dumps(plain).encode(),
            script + b"\0)]}'\n" + json.dumps(index).encode(),
            script + b"\n//# sourceMappingURL=data:;base64,"
            + base64.b64encode(json.dumps(plain).encode())]


def thinned(journal, most=12):
    """A few small records of each type, since short inputs run faster."""
    seen, kept, at = collections.Counter(), [journal[:16]], 16
    while at < len(journal):
        kind, size = struct.unpack_from("<II", journal, at)
        if size < 4096 and seen[kind] < most:
            seen[kind] += 1
            kept.append(journal[at:at + size])
        at += size
    return b"".join(kept)


def our_jfr(recording):
    return subprocess.check_output(
        [SELFTESTS.parent / "build/jitprof-read", "convert", recording, "-f",
         "jfr"], stderr=subprocess.DEVNULL)


def main(directory):
    dumps = [jitdump(Format()), jitdump(Format(">"), flags=1),
             jitdump(Format(), padding=V8)]
    made_up = journals.hostile(directory / "made-up")
    binaries, code = elves.build(directory / "elves")
    seeds = {
        "jitdump": dumps,
        "assembler": dumps,
        "perf-map": [b"\xef\xbb\xbf" + b"".join(
            b"0x%x 10 %s\r\n" % (0x1000 * (1 + i % 4), name)
            for i, name in enumerate(NAMES))],
        "collapsed": [b"# a\n[cut];a_[j];b_[k] 3\r\n[t tid=1];a_[i];c 12\n"],
        "perf-data": [perf_data(directory, "-B", "-e", "cpu-clock:u", *rest)
                      for rest in (["-g", "-k", "mono"],
                                   ["-e", "page-faults:u", "-o", "-"],
                                   ["-g", "-z"],
                                   ["--call-graph", "dwarf,256", "-o", "-"])],
        "binary": binaries,
        "frame-map": [code],
        "journal": [(made_up / "journal").read_bytes(),
                    (journals.reported(directory / "reported")[0]
                     / "journal").read_bytes(),
                    thinned((jit_journals.troubled(directory / "troubled")
                             / "journal").read_bytes(), 60), *(
            thinned(gzip.decompress(path.read_bytes()))
            for path in SELFTESTS.glob("recordings/1/*.journal.gz"))],
        "blocks": [blocks((made_up / "journal").read_bytes())],
        "dotnet": [nettrace(), precompiled(),
                   b"void [A] S`1+<>c__0`1+<<M>b__0_1>d[A,B[]]::MoveNext()"],
        "flight": [flights.chunk(), flights.chunk() * 2],
        "jfr": [flights.chunk(), flights.chunk() * 2, our_jfr(made_up)],
        "pprof": [foreign.small_pprof(), foreign.encoded_pprof(
            [("objects", "count"), ("space", "kb"), ("delay", "ms")],
            [("[cut];a;[sleeping]", [1, 2, -3],
              "label { key: `state` str: `sleeping` }")])],
        "cpuprofile": [foreign.small_cpuprofile(),
                       foreign.small_cpuprofile(samples=[]),
                       json.dumps({"head": foreign.call(1, "a", children=[
                           foreign.call(2, "b")]), "samples": [2, 1],
                           "timestamps": [1.5, 2]}).encode()],
        "perf-script": [foreign.SMALL_SCRIPT,
                        b"a 12345 U          7 cycles:  ffffffff81000000 f\n"],
        "gzip": [gzip.compress(b"a 1\n" * 9, mtime=0) * 2 + bytes(2)],
        "portable-pdb": [pdbs.portable_pdb(),
                         pdbs.assembly_with(pdbs.portable_pdb())],
        "v8-log": [rb"code-deopt,1,2,0x30,0,9,deopt-eager,<a\x2C\\.js:3:12>"
                   b" inlined at <b.js:4:58>,wrong map"],
        "machine-code": [jit_journals.LOOPING,
                         bytes.fromhex("62f17c481001c4e3790fc108ffe0")],
        "source-map": source_maps(),
        "unwinder": [bytes(1024)],
        "hotspot": [bytes(2048)],
        "v8-heap": [bytes(3)],
    }
    for target, inputs in seeds.items():
        (directory / target).mkdir(exist_ok=True)
        for number, data in enumerate(inputs):
            (directory / target / f"seed-{number}").write_bytes(data)


main(Path(sys.argv[1]))
