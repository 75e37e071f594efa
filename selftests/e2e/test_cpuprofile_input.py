# SPDX-License-Identifier: GPL-2.0-only
"""V8's .cpuprofile as an input."""

import collections
import json
import re
import subprocess

import pytest

from commands import output
from foreign import (add_up, call, converted, our_totals, refusal,
                     small_cpuprofile, stacks_of)
from rig import ENV
from runtimes import matrix, node

SCRIPT = "(anonymous) (my app.js:1)"
PARSE = f"{SCRIPT};parse (my app.js:10)"
PROGRAM = """
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
for (const end = Date.now() + 300; Date.now() < end;) JSON.stringify(fib(20));
"""


@pytest.mark.parametrize("version", [20, matrix(18), matrix(24)])
def test_nodes_file_has_the_totals_of_its_tree(tmp_path, version):
    (tmp_path / "a.js").write_text(PROGRAM)
    subprocess.run([node(version), "--cpu-prof", "--cpu-prof-name=a", "a.js"],
                   cwd=tmp_path, env=ENV, check=True)
    profile = json.loads((tmp_path / "a").read_text())
    paths = {1: []}
    names = {each["id"]: each["callFrame"]["functionName"] or "(anonymous)"
             for each in profile["nodes"]}
    for each in profile["nodes"]:
        for child in each.get("children", []):
            paths[child] = [*paths[each["id"]], names[child]]
    expected = add_up((paths[number], count) for number, count
                      in collections.Counter(profile["samples"]).items())
    assert expected[0]["fib"] > 10
    assert our_totals(tmp_path / "a", "--samples", rename=lambda name: re.sub(
        r" \(\S+:\d+\)$", "", name)) == expected
    assert "fib (a.js:2)" in our_totals(tmp_path / "a")[0]


def test_a_sample_lasts_until_the_next_in_time():
    data = small_cpuprofile()
    assert stacks_of("-", data=data) == {
        PARSE: 5_000_000, SCRIPT: 1_000_000, "(idle)": 4_000_000}
    assert stacks_of("-", "--samples", "--from", "0.002", "--to", "0.005",
                     data=data) == {PARSE: 1, SCRIPT: 1}


def test_lines_have_their_hits(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(small_cpuprofile())
    table = output("convert", path, "-f", "top", "--lines", "--samples")
    assert re.findall(r"(\d)  parse  /src/my app.js:(\d+)", table) == [
        ("2", "12"), ("1", "14")]


def test_the_forms_that_other_writers_give():
    expected = stacks_of("-", data=small_cpuprofile())
    profile = json.loads(small_cpuprofile())
    by_parents = [call(1, "(root)", url=""), call(2, "", 1, parent=1),
                  call(3, "parse", 10, parent=2),
                  call(4, "(idle)", url="", parent=1)]

    def nested(number):
        each = profile["nodes"][number - 1]
        return {**each["callFrame"], "id": number,
                "lineNumber": each["callFrame"]["lineNumber"] + 1,
                "children": list(map(nested, each.get("children", [])))}

    for text in (
            "\ufeff" + json.dumps(profile, indent=2, sort_keys=True),
            json.dumps({"profile": profile}),
            json.dumps({**profile, "nodes": by_parents}),
            json.dumps({"head": nested(1), "startTime": 0.005,
                        "endTime": 0.015, "samples": profile["samples"],
                        "timestamps": [6000, 7000, 10000, 9000, 14000]})):
        data = text.replace("\n", "\r\n").encode()
        assert converted("-", data=data) == (expected, "")


def test_hits_alone_have_no_times():
    data = small_cpuprofile(samples=[], timeDeltas=[])
    assert stacks_of("-", data=data) == {PARSE: 3, "(idle)": 1}
    assert "has no times" in refusal("convert", "-", "--to", "1", data=data)


@pytest.mark.parametrize("data, phrase", [
    (small_cpuprofile()[:-9], "cut short or damaged"),
    (small_cpuprofile(samples=[9]), "a sample of a node that is missing"),
    (small_cpuprofile(timeDeltas=[1]), "fewer times than samples"),
    (small_cpuprofile(nodes=[call(1, "a", children=[7])]), "not form a tree"),
    (small_cpuprofile(nodes=[call(3, "a", parent=3)], samples=[3]),
     "a stack of over 100000 frames"),
], ids=range(5))
def test_a_damaged_file_is_refused(data, phrase):
    assert phrase in refusal("convert", "-", data=data)
