# SPDX-License-Identifier: GPL-2.0-only
"""-e jit on Node, beside V8's own traces."""

import re

import pytest

from cures import Summary
from nodes import SOURCES, marked_line, serving
from readers import collection_ids, jfr_events
from reports import Report
from runtimes import matrix, node
from series import parts_of

VERSIONS = [20, matrix(18), matrix(22), matrix(24), 26]
CAUSES = SOURCES / "causes.js"
# Whatever the machine's speed, this has the same deoptimizations.
EXACT = """
    function get(o) { return o.x; }
    for (let shape = 0; shape < 3; shape++) {
      const o = { ['f' + shape]: 0, x: 1 };
      %PrepareFunctionForOptimization(get);
      get(o); get(o);
      %OptimizeFunctionOnNextCall(get);
      get(o);
    }
    for (const end = Date.now() + 100; Date.now() < end;);"""


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", [20, matrix(22), matrix(24), 26])
def test_repeated_deoptimization_is_found_and_the_program_sees_nothing(
        host, version):
    """Node 18 has no inlined frames, and so no samples in that function."""
    result = host.run(f"record -o out --write none -e jit -- {node(version)} "
                      f"{CAUSES} deopt 1200; ls")
    assert result.stdout == "[]\nout\n"
    report = Report(host / "out")
    assert report.findings[0] == (
        f"weigh ({CAUSES}:{marked_line('causes.js', 'weigh')}) is deoptimized "
        "again and again")
    assert "for wrong map" in report.text


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", [20, matrix(22)])
def test_a_function_that_is_too_large_is_found(host, version):
    """From Node 24 on, Maglev compiles it."""
    host.run(f"record -o out --write none -e jit -- {node(version)} {CAUSES} "
             "stuck 1500")
    assert re.fullmatch(r"vast \(vast.js:3\) is hot, but still in.*",
                        Report(host / "out").findings[0])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_healthy_program_has_v8s_collections_and_no_finding(host, version):
    trace = host.run(f"record -o out -e jit -- {node(version)} --trace-gc "
                     f"{CAUSES} healthy 1000").stdout
    pauses = [float(ms) for ms in re.findall(r"([\d.]+) / [\d.]+ ms", trace)]
    report = Report(host / "out")
    assert report.findings == [] and report.kinds()["collector"] > 1
    assert report.count("collection") == len(pauses) > 10
    # V8 stops its own clock before it prints the line.
    assert report.milliseconds("events", "with {}") == pytest.approx(
        sum(pauses), rel=0.25, abs=0.2 * len(pauses))


@pytest.mark.parametrize("version", [20, matrix(24), matrix(26)])
def test_deoptimizations_are_those_of_v8s_log_also_in_a_worker(host, version):
    (host / "ä, b.js").write_text(EXACT)
    (host / "main.js").write_text("""
        new (require('worker_threads').Worker)('./ä, b.js');
        require('./ä, b.js');""")
    run = f"{node(version)} --allow-natives-syntax"
    host.run(f"""
        {run} --log-deopt main.js >/dev/null; cat isolate*.log >log
        record -o out -e jit -- {run} main.js""")
    logged = re.findall(r"b\.js:(\d+):\d+>,(.*)", (host / "log").read_text())
    ours = [e for e in jfr_events(host / "out/profile.jfr",
                                  "jdk.Deoptimization")
            if e["method"]["name"] == "get"]
    assert [(str(e["lineNumber"]), e["reason"]) for e in ours] == [
        line for line in logged if line[0] == "2"] == 4 * [("2", "wrong map")]
    assert len({e["eventThread"]["osThreadId"] for e in ours}) == 2


def test_the_users_own_traces_stay(host):
    (host / "main.js").write_text(EXACT)
    result = host.run("record -o out --write none -e jit -- node "
                      "--trace-deopt --allow-natives-syntax main.js")
    assert result.stdout.count("reason: wrong map") == 2
    summary = Summary(result.stderr)
    assert "deoptimizations are not known: its command" in summary["missing"]
    assert summary["pauses"]


@pytest.mark.unsanitized
def test_a_running_node_is_split_by_kind_and_gives_no_events(host):
    summary = Summary(host.run(
        serving("node") + "record -o out --write none -e jit -d 1 -p $pid"
    ).stderr)
    assert "start it after --" in summary["missing"]
    assert "% optimized" in summary["time"] or "% quick" in summary["time"]


def test_no_collection_is_lost_between_periods(host):
    (host / "main.js").write_text("""
        const kept = Array.from({ length: 1e6 }, (_, i) => ({ i }));
        for (const end = Date.now() + 3000; Date.now() < end;) gc();
        console.log(kept.length);""")
    host.run("record -o out -e jit --write jfr --rotate 1 -- "
             "node --expose-gc main.js")
    parts = parts_of(host / "out")
    ids = sum(map(collection_ids, parts), [])
    assert len(parts) > 1 and ids == list(range(ids[0], ids[-1] + 1))
