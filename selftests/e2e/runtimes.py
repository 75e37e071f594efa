# SPDX-License-Identifier: GPL-2.0-only
"""The runtimes that Debian lacks."""

import json
import subprocess
from pathlib import Path

import pytest

from readers import only
from rig import ROOT


def fetch(name):
    result = subprocess.run([ROOT / "scripts/runtime", name],
                            stdout=subprocess.PIPE, text=True)
    if result.returncode == 4:
        pytest.skip(f"{name} comes from conda-forge, which needs micromamba")
    result.check_returncode()
    return Path(result.stdout.strip())


def dotnet(version):
    return fetch(f"dotnet-{version}") / "lib/dotnet/dotnet"


def node(version):
    """20 stands for the one in PATH, whichever that is."""
    return "node" if version == 20 else fetch(f"node-{version}") / "bin/node"


def matrix(*values):
    """A case that only scripts/test --matrix runs."""
    return pytest.param(*values, marks=pytest.mark.matrix)


def build_csharp(source, directory, framework="Microsoft.NETCore.App",
                 debug=None):
    """With the compiler alone: a project would want a package feed."""
    sdk = dotnet(6).parent
    references = [path for pack in {"Microsoft.NETCore.App", framework}
                  for path in sdk.glob(f"packs/{pack}.Ref/*/ref/*/*.dll")]
    subprocess.run([dotnet(6), only(sdk.glob("sdk/*/Roslyn/bincore/csc.dll")),
                    "-nologo", "-optimize", "-warnaserror", source,
                    f"-debug:{debug}" if debug else "-debug-",
                    *(f"-r:{path}" for path in references),
                    f"-out:{directory}/{source.stem}.dll"], check=True)
    (directory / f"{source.stem}.runtimeconfig.json").write_text(json.dumps(
        {"runtimeOptions": {"rollForward": "Major", "framework": {
            "name": framework, "version": "6.0.0"}}}))


def jdk(version):
    """Its directory of programs."""
    if version == 17:
        return only(Path("/usr/lib/jvm").glob("java-17-openjdk-*")) / "bin"
    return (fetch(f"jdk-{version}") / "bin/java").resolve().parent
