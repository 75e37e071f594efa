# SPDX-License-Identifier: GPL-2.0-only
"""seeds.py DIR: writes each target's first inputs to DIR/TARGET."""

import collections
import gzip
import os
import struct
import subprocess
import sys
from pathlib import Path

SELFTESTS = Path(__file__).resolve().parents[1]
sys.path += [str(SELFTESTS / "e2e"), str(SELFTESTS / "workloads")]

import journals  # noqa: E402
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


def thinned(journal):
    """A few small records of each type, since short inputs run faster."""
    seen, kept, at = collections.Counter(), [journal[:16]], 16
    while at < len(journal):
        kind, size = struct.unpack_from("<II", journal, at)
        if size < 4096 and seen[kind] < 12:
            seen[kind] += 1
            kept.append(journal[at:at + size])
        at += size
    return b"".join(kept)


def main(directory):
    dumps = [jitdump(Format()), jitdump(Format(">"), flags=1),
             jitdump(Format(), padding=V8)]
    made_up = journals.hostile(directory / "made-up")
    seeds = {
        "jitdump": dumps,
        "assembler": dumps,
        "perf-map": [b"\xef\xbb\xbf" + b"".join(
            b"0x%x 10 %s\r\n" % (0x1000 * (1 + i % 4), name)
            for i, name in enumerate(NAMES))],
        "collapsed": [b"# a\n[cut];a_[j];b_[k] 3\r\n[t tid=1];a_[i];c 12\n"],
        "perf-data": [perf_data(directory, "-B", "-e", "cpu-clock:u", *rest)
                      for rest in (["-g", "-k", "mono"],
                                   ["-e", "page-faults:u", "-o", "-"])],
        "journal": [(made_up / "journal").read_bytes(), *(
            thinned(gzip.decompress(path.read_bytes()))
            for path in SELFTESTS.glob("recordings/*/*.journal.gz"))],
        "unwinder": [bytes(1024)],
        "hotspot": [bytes(2048)],
        "v8-heap": [bytes(3)],
    }
    for target, inputs in seeds.items():
        (directory / target).mkdir(exist_ok=True)
        for number, data in enumerate(inputs):
            (directory / target / f"seed-{number}").write_bytes(data)


main(Path(sys.argv[1]))
