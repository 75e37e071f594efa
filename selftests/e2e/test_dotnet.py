# SPDX-License-Identifier: GPL-2.0-only
""".NET 6, which reads the clock before it takes the lock of its jitdump."""

import re

from readers import inversions, jitdump_loads, only
from rig import WORKLOADS
from runtimes import build_csharp, dotnet

METHODS = 2000


def test_a_dump_that_runs_backwards_comes_out_whole_and_sorted(guest):
    build_csharp(WORKLOADS / "Compile.cs", guest.directory)
    result = guest.run(f"""
        DOTNET_PerfMapEnabled=1 record -F 199 -o out -- \\
            '{dotnet(6)}' Compile.dll {METHODS}
        cp /tmp/jit-*.dump .""")
    assert int(result.stdout) == sum(range(METHODS))
    assert "stamped by the module, 0 read from" in result.stderr

    theirs = only(guest.directory.glob("jit-*.dump"))
    ours = guest / "out" / theirs.name
    print("inversions in .NET's own file:", inversions(theirs))
    assert inversions(theirs) > 0
    assert inversions(ours) == 0

    def described(path):
        return sorted((x.addr, x.name, x.code) for x in jitdump_loads(path))

    assert described(ours) == described(theirs)
    numbers = re.findall(rb"::Method_(\d+)\(",
                         b"".join(x.name for x in jitdump_loads(ours)))
    assert sorted(map(int, numbers)) == list(range(METHODS))
