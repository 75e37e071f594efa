# SPDX-License-Identifier: GPL-2.0-only
"""Node, from the command line to outputs that other programs read."""

import collections
import os
import re

import pytest

from readers import (collapsed, in_user_space, inversions, jfr_samples,
                     jitdump_loads, leaves, names, only)
from rig import HOST, Machine

SHARES = {"sixty": 60, "thirty": 30, "ten": 10}
LINES = {"sixty": 11, "thirty": 17, "ten": 23}


@pytest.mark.alone
def test_shares_lines_and_types(everywhere):
    seconds = 3 if everywhere.where == HOST else 10
    result = everywhere.run(f"""
        before=$(ls -A /tmp)
        record -o out -- node "$WORKLOADS/split.js" {seconds}
        diff <(echo "$before") <(ls -A /tmp) | grep -E 'jit|perf|v8' || true
        "$READER" convert out -f collapsed -o out/stacks""")
    assert result.stdout == ""
    assert os.listdir(everywhere.directory) == ["out"]
    assert f"source    {everywhere.source}" in result.stderr
    assert "sixty (split.js:9)" in result.stderr

    samples = jfr_samples(everywhere / "out", depth=16)
    # Debian's Node spends its start in libraries that are stripped.
    if not any(s.frames[0].module.startswith("libnode.so") for s in samples):
        assert leaves(samples)["[unknown]"] < len(samples) / 100

    # An emulated Node takes seconds to start, and one more to compile the
    # program on other threads. Neither is the three functions' time.
    times = [s.time for s in samples if "main" in names(s)[1:3]
             and s.frames[0].name in SHARES]
    start, end = min(times) + seconds * 10**8, max(times)
    running = [s for s in samples if start <= s.time <= end]
    assert len(running) > seconds * 300
    assert leaves(running)["[unknown]"] < len(running) / 100
    for name, share in SHARES.items():
        hits = [s for s in in_user_space(running) if s.frames[0].name == name]
        assert 100 * len(hits) / len(running) == pytest.approx(share, abs=5)
        usual = collections.Counter(s.frames[0] for s in hits).most_common(1)
        assert usual[0][0] == (name, "split.js", LINES[name], "JIT compiled")
        assert {s.thread for s in hits} == {"node"}
        assert sum(s.cut for s in hits) < len(hits) / 100

    types = {frame.type for s in samples for frame in s.frames}
    assert {"Interpreted", "JIT compiled", "C++", "Native"} <= types

    stacks = collapsed((everywhere / "out/stacks").read_text())
    assert sum(stacks.values()) == len(samples)
    assert leaves(samples)["ten"] == sum(
        count for stack, count in stacks.items()
        if stack[-1] == "ten (split.js:21)")


def test_perf_inject_takes_our_dump_for_nodes(each_source):
    # Asked for by the user, Node's own file stays.
    each_source.run(f"""
        perf record -q -N -k mono -e cpu-clock -F 199 -o perf.data -- \\
            "$READER" --source {each_source.source} -F 99 -o out -- \\
            node --perf-prof "$WORKLOADS/split.js" 3""")
    theirs = only(each_source.directory.glob("jit-*.dump"))
    ours = each_source / "out" / theirs.name

    def described(path):
        return sorted((x.pid, x.addr, x.name, x.code)
                      for x in jitdump_loads(path))

    assert len(described(theirs)) > 1000
    assert described(ours) == described(theirs)
    assert inversions(ours) == 0
    indexes = [load.index for load in jitdump_loads(ours)]
    assert len(set(indexes)) == len(indexes)

    os.replace(ours, theirs)
    Machine(HOST, each_source.directory).run("""
        export HOME=$PWD
        perf inject --jit -i perf.data -o injected.data
        perf script -i injected.data -F ip,sym >frames
        perf script -i injected.data -F ip,sym,srcline >lines \\
            --symbols "$(grep -om1 '[A-Za-z]*:[*]sixty .*' frames)" """)
    frames = (each_source / "frames").read_text()
    assert frames.count("sixty ") > frames.count("thirty ") > 20
    lines = collections.Counter(re.findall(
        r"sixty .*\n *(.*)", (each_source / "lines").read_text()))
    assert lines.most_common(1)[0][0] == "split.js:11"


def test_workers_children_and_scripts_leave_nothing(host):
    (host / "app").mkdir()
    (host / "app/main.js").write_text("""
        const split = process.env.WORKLOADS + '/split.js';
        new (require('worker_threads').Worker)(split, {argv: ['0.5']});
        require('child_process').fork(split, ['0.5']);""")
    host.run("record -o out --no-preload -- sh -c 'cd app && node main.js'")
    assert os.listdir(host / "app") == ["main.js"]
    assert len(list((host / "out").glob("jit-*.dump"))) == 2
    samples = jfr_samples(host / "out", depth=1)
    assert len({s.tid for s in samples if names(s) == ["sixty"]}) == 2


@pytest.mark.parametrize("command, left", [
    ("node -e 1", ""),
    ("node -e 1 -- --log-level=3", ""),
    ("node --prof -e 1", "log"),
    ("node --log-deopt -e 1", "log"),
    ("node --perf-prof -e 1", "dump log"),
    ("env node --prof -e 1", "log"),
    ("sh -c 'NODE_OPTIONS=--perf-prof node -e 1'", "dump log"),
    ("sh -c 'node --perf-prof --title=other -e 1'", "dump log"),
    ("nice node --prof -e 1", "log"),
    ("nice node --perf-prof -e 1", "dump log"),
])
def test_files_that_the_user_asked_for_stay(host, command, left):
    host.run(f"mkdir app; cd app; record -o ../out -- {command}")
    assert sorted(name.split(".")[-1]
                  for name in os.listdir(host / "app")) == left.split()


@pytest.mark.quick
def test_a_directory_that_v8_cannot_write_changes_no_output(host):
    result = host.run("""
        out=$PWD/out
        mkdir gone; cd gone; rmdir ../gone
        record -o $out -- node -p 42
        record -o $out.2 --no-preload -- node -p 43""")
    assert result.stdout == "42\n43\n"
    assert result.stderr.count("any Node will be named only from its mem") == 1
    assert len(jitdump_loads(only(host.directory.glob("out/*.dump")))) > 1000


def test_a_killed_node_keeps_its_names(each_source):
    each_source.run("""
        record -o out -- node -e "
            require('$WORKLOADS/split.js');
            process.kill(process.pid, 'SIGKILL')" """, status=137)
    samples = jfr_samples(each_source / "out", depth=1)
    assert set(SHARES) <= set(leaves(samples))
    # Node 18 runs a little code that it never announces.
    assert sum(s.frames[0][:2] == ("[unknown]", "JIT code")
               for s in samples) < len(samples) / 1000


def test_the_users_node_options_are_kept(host):
    result = host.run("""
        NODE_OPTIONS='--title=mine' record -- node -p process.title""")
    assert result.stdout == "mine\n"


def test_attaching_reads_the_dump_and_leaves_it(host):
    (host / "main.js").write_text("""
        const fs = require('fs'), path = process.env.WORKLOADS + '/split.js';
        require('vm').runInThisContext(fs.readFileSync(path, 'utf8'), path);
        fs.writeFileSync('ready', '');
        while (!fs.existsSync('out/journal')) main(0.05);
        main(1);""")
    host.run("""
        node --perf-prof main.js 0.3 &
        until [ -e ready ]; do kill -0 $!; sleep 0.05; done
        record -o out -p $!""")
    assert len(list(host.directory.glob("jit-*.dump"))) == 1
    samples = jfr_samples(host / "out", depth=1)
    assert leaves(samples).most_common(1)[0][0] == "sixty"
