# SPDX-License-Identifier: GPL-2.0-only
""".NET 6, which reads the clock before it takes the lock of its jitdump."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from readers import inversions, jitdump_loads, only
from rig import ROOT, WORKLOADS

METHODS = 2000


@pytest.fixture
def dotnet():
    fetch = subprocess.run([ROOT / "scripts/runtime", "dotnet-6"],
                           stdout=subprocess.PIPE, text=True)
    if fetch.returncode == 4:
        pytest.skip(".NET comes from conda-forge, which needs micromamba")
    fetch.check_returncode()
    return Path(fetch.stdout.strip()) / "lib/dotnet"


def build(dotnet, source, directory):
    """The compiler alone: a project would want a package feed."""
    references = dotnet.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")
    subprocess.run([dotnet / "dotnet",
                    only(dotnet.glob("sdk/*/Roslyn/bincore/csc.dll")),
                    "-nologo", "-optimize", "-warnaserror", source,
                    *(f"-r:{path}" for path in references),
                    f"-out:{directory}/{source.stem}.dll"], check=True)
    (directory / f"{source.stem}.runtimeconfig.json").write_text(json.dumps(
        {"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App",
                                          "version": "6.0.0"}}}))


def test_a_dump_that_runs_backwards_comes_out_whole_and_sorted(guest, dotnet):
    build(dotnet, WORKLOADS / "Compile.cs", guest.directory)
    result = guest.run(f"""
        DOTNET_PerfMapEnabled=1 record --preload -F 199 -o out -- \\
            '{dotnet}/dotnet' Compile.dll {METHODS}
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
