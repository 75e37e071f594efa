# SPDX-License-Identifier: GPL-2.0-only
"""Nodes that are hard to read from their memory, or that cannot be read."""

import shutil
from pathlib import Path

import pytest

from cures import Summary, behind, without
from graphs import share
from nodes import (SOURCES, check_shares, started, unknown_share,
                   while_working)
from readers import stacks_of
from runtimes import fetch, node

WORK = f"{SOURCES}/inlined.js"


def check_unknown(host, result, note):
    Summary(result.stderr).advice("notes", note)
    stacks = stacks_of(host / "out")
    assert unknown_share(stacks) > 50
    assert not any(".js" in name for stack in stacks for name in stack)


def real_node():
    """Returns the file that has V8, and how to start Node with a copy."""
    program = Path(shutil.which("node")).resolve()
    if program.stat().st_size > 1 << 20:
        return program, "./node"
    root = fetch("node-22")
    return (next(root.glob("lib/libnode.so.*")),
            f"env LD_PRELOAD=./node {root}/bin/node")


@pytest.mark.unsanitized
def test_a_node_without_layout_symbols(host):
    file, command = real_node()
    (host / "node").write_bytes(
        file.read_bytes().replace(b"v8dbg_", b"other_"))
    (host / "node").chmod(0o755)
    result = host.run(started(f"{command} {WORK} 100") + while_working(20))
    (host / "node").unlink()
    check_unknown(host, result, r"Node \d+ was not read from its memory: "
                  "its file lacks V8's layout symbols")


@pytest.mark.matrix
def test_a_stripped_node_still_has_its_functions(host):
    """Only the layout symbols are exported, and not those of the builtins."""
    file, command = real_node()
    host.run(f"strip -o node {file}"
             + started(f"{command} --no-opt --no-sparkplug {WORK} 100")
             + while_working(60, "-F 1999") + "rm node")
    check_shares(stacks_of(host / "out"), 5)


@pytest.mark.matrix
def test_an_unknown_version(host):
    result = host.run(started(f"{node(18)} {WORK} 100") + while_working(20))
    check_unknown(host, result, r"Node \d+ was not read from its memory: "
                  r"it has V8 10\.2, and jitprof knows only")


@pytest.mark.matrix
@pytest.mark.needs_root
def test_memory_that_may_not_be_read_needs_sudo(host):
    script = """
        {} "$READER" --source perf --no-switch -o out -- \\
            setpriv --reuid=65534 --regid=65534 --clear-groups \\
            node - 1 <$WORKLOADS/split.js"""
    check_unknown(host, host.run(script.format(without("sys_ptrace"))),
                  "not read from its memory: we may not read .*; use sudo")
    assert "use sudo" not in host.run(script.format("")).stderr
    assert share(stacks_of(host / "out"),
                 lambda s: s[-1].startswith("sixty")) > 30


@pytest.mark.unsanitized
def test_a_node_that_ends_before_it_is_read(host):
    result = host.run(f"""
        record --no-switch -F 199 -o out -- {behind(f"node {WORK} 0.1")}""")
    check_unknown(host, result, r"Node \d+ ended before its last samples")


@pytest.mark.matrix
@pytest.mark.parametrize("version", [20, 26])
def test_a_node_with_a_snapshot_is_named_from_its_memory(host, version):
    host.run(f"""cat >main.js <<EOF
        $(sed '$d' "$WORKLOADS/split.js")
        require('v8').startupSnapshot.setDeserializeMainFunction(
            () => main(1.5));
EOF
        {node(version)} --snapshot-blob s.blob --build-snapshot main.js""")
    result = host.run(
        f"record -F 1999 -o out -- {node(version)} --snapshot-blob s.blob")
    assert "any Node will be named only from its memory" in result.stderr
    check_shares(stacks_of(host / "out"), 5)
