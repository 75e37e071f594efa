# SPDX-License-Identifier: GPL-2.0-only
"""Lines and callers that a runtime's own word, or a frame pointer, gets
wrong."""

import re
import zipfile

import pytest

from graphs import check_graph, is_whole, share
from jvms import VERSIONS
from readers import jfr_samples, stacks_of, top
from rig import WORKLOADS
from runtimes import build_csharp, dotnet, fetch, jdk, matrix, node

LIBRARY = "\n" * 39 + "".join(f"""exports.{name} = function {name}(x) {{
  for (let i = 0; i < {turns}; i++) x = (x * 31 + 7) ^ (x >>> 7);
  return x; }};
""" for name, turns in [("sixty", 60), ("thirty", 30), ("ten", 10)])
MAIN = """const { sixty, thirty, ten } = require('./a-longer-name.js');
function driver(x) { return ten(thirty(sixty(x))); }
function batch(x) { for (let i = 0; i < 100; i++) x = driver(x + i | 0); return x; }
for (let k = 0, r = 0; k < 40000; k++) r = batch(r);
"""  # noqa: E501
# Without copies of its stacks, Node's memory is not read, and so all lines
# come from its jitdump.
DUMP_ALONE = "record --unwind fp -o out --"


def lines_of(host, command):
    """The share of each file and line, and of the script's functions."""
    (host / "a-longer-name.js").write_text(LIBRARY)
    (host / "main.js").write_text(MAIN)
    host.run(f"{DUMP_ALONE} {command} main.js")
    lines = {}
    for row, own in top(host / "out", "--lines"):
        found = re.search(r"  \S*/(main|a-longer-name)\.js:(\d+)$", row)
        if found:
            place = found[1], int(found[2])
            lines[place] = lines.get(place, 0) + own
    assert all(line <= 4 if file == "main" else 40 <= line <= 48
               for file, line in lines), lines
    assert all(frame.line <= 4 for sample in jfr_samples(host / "out", 3)
               for frame in sample.frames if frame.module == "main.js")
    return lines


@pytest.mark.parametrize("version", [20, matrix(22), matrix(24), 26])
def test_v8_has_the_file_of_an_inlined_line(host, version):
    lines = lines_of(host, node(version))
    assert sorted(lines, key=lines.get)[-2:] == [("a-longer-name", 44),
                                                 ("a-longer-name", 41)]


def test_an_inlined_line_of_no_known_file_is_left_out(host):
    assert sum(lines_of(host, "node --no-sparkplug").values()) < 20


@pytest.mark.parametrize("twin, name", [
    ("copy/a-longer-name.js", "function "), ("sibling.js", "function other_")])
def test_a_line_does_not_go_to_a_file_of_the_same_pattern(host, twin, name):
    """Only the twin, which the first process runs, has Sparkplug's tables."""
    (host / "copy").mkdir()
    (host / twin).write_text(LIBRARY.replace("function ", name))
    (host / "a-longer-name.js").write_text(LIBRARY)
    (host / "main.js").write_text(MAIN)
    (host / "first.js").write_text(
        f"for (const f of Object.values(require('./{twin}'))) f(1);")
    host.run(f"""{DUMP_ALONE} sh -c '
        node --always-sparkplug first.js; node --no-sparkplug main.js'""")
    rows = dict(top(host / "out", "--lines"))
    assert sum(own for row, own in rows.items() if "main.js" in row) > 30
    assert sum(own for row, own in rows.items() if twin in row) < 3


def test_sparkplugs_offsets_name_no_line(host):
    host.run(f"{DUMP_ALONE} node --max-lazy --no-opt --no-maglev "
             "$WORKLOADS/split.js 0.5")
    assert {frame.line for sample in jfr_samples(host / "out", 2)
            for frame in sample.frames
            if frame.name == "sixty" and frame.type == "C1 compiled"} == {-1}


def test_node_26_keeps_its_last_names_when_killed(host):
    """Its dump has records of the wrong size, after which it is followed."""
    (host / "a-longer-name.js").write_text(LIBRARY)
    (host / "main.js").write_text(MAIN + """
        function last() { for (let i = 0; i < 3e8; i++); }
        last(); process.kill(process.pid, 'SIGKILL');""")
    host.run(f"{DUMP_ALONE} {node(26)} main.js", status=137)
    assert dict(top(host / "out")).get("last (main.js:6)", 0) > 2


REPLACED = {"Replaced::Main(string[])": {None},
            "Replaced::Drive(int32)": {"Replaced::Main(string[])"},
            "Replaced::Loop(int32)": {"Replaced::Drive(int32)"}}


@pytest.mark.parametrize("version", [matrix(8), 10])
def test_dotnet_keeps_the_caller_of_a_replaced_frame(host, version):
    build_csharp(WORKLOADS / "Replaced.cs", host.directory)
    host.run(f"""record -o out -- {dotnet(version)} Replaced.dll
        record --unwind fp -o fp -- {dotnet(version)} Replaced.dll""")
    stacks = stacks_of(host / "out")
    check_graph(stacks, REPLACED)
    assert share(stacks, is_whole) >= 99.5
    assert "Replaced::Loop(int32) [OptimizedTier1OSR]" in {
        stack[-1] for stack in stacks_of(host / "out", "--tiers")}

    assert {stack[-2] for stack in stacks_of(host / "fp", "--tiers")
            if stack[-1].endswith("[OptimizedTier1OSR]")} == {"[unknown]"}


def test_new_code_is_not_unwound_as_the_old_at_its_address(host):
    """Both have the same loop, and differ only in the size of their frames."""
    host.run("record -o out -- $PROGRAMS/reframed")
    callers = {stack[-2] for stack in stacks_of(host / "out")
               if stack[-1].startswith("[unknown")}
    assert callers == {"call_small", "call_large"}


def test_announced_code_ends_where_a_file_is_mapped(host):
    host.run("record -o out -- $PROGRAMS/reframed file")
    callers = {stack[-2] for stack in stacks_of(host / "out")
               if stack[-1].startswith(("[unknown in code", "code+0x"))}
    assert callers == {"call_large"}


SERVICE = """
    const http = require('http');
    const server = http.createServer((request, response) => response.end('a'));
    server.listen('socket', async () => {
      for (const end = Date.now() + 2500; Date.now() < end;)
        await new Promise((done) => http.get(
          { socketPath: 'socket' }, (got) => got.resume().on('end', done)));
      process.exit();
    });"""


@pytest.mark.parametrize("version", [20, matrix(24), 26])
def test_a_node_service_is_whole_by_default(host, version):
    (host / "service.js").write_text(SERVICE)
    host.sanitized = False
    host.run(f"record -o out -- {node(version)} service.js")
    assert share(stacks_of(host / "out"), is_whole) >= 99.5


DEOPTIMIZED = """
    function work() { for (const end = Date.now() + 400; Date.now() < end;); }
    function inner(o) { return o.a + (o.b ? work() : 0); }
    function outer(o) { return inner(o) + 1; }
    %PrepareFunctionForOptimization(inner);
    %PrepareFunctionForOptimization(outer);
    outer({ a: 1 }); outer({ a: 2 });
    %OptimizeFunctionOnNextCall(outer);
    outer({ a: 3 });
    outer({ b: 1, a: 4 });"""


@pytest.mark.parametrize("version", [20, 26])
def test_a_stack_goes_on_past_a_deoptimized_frame(host, version):
    """Two frames come of the one, and the outer has a made-up return."""
    (host / "main.js").write_text(DEOPTIMIZED)
    host.run(f"record -o out -- {node(version)} --allow-natives-syntax "
             "main.js")
    working = {stack: count for stack, count in stacks_of(host / "out").items()
               if "work (main.js:2)" in stack}
    assert share(working, lambda s: ";outer (main.js:4);inner (main.js:3);work"
                 in ";".join(s)) > 90
    assert share(working, is_whole) >= 99


@pytest.mark.matrix
def test_erlang_is_whole_in_its_built_in_functions(host):
    (host / "sort.erl").write_text("""
        -module(sort). -export([main/0]).
        main() -> [fill(3000, #{}) || _ <- lists:seq(1, 300)], halt().
        fill(0, Map) -> length(lists:sort(maps:to_list(Map)));
        fill(N, Map) -> fill(N - 1, Map#{integer_to_binary(N) => N}).""")
    tools = fetch("erlang-29") / "bin"
    host.run(f"""{tools}/erlc sort.erl
        record -o out -- {tools}/erl -noshell -s sort main""")
    own = {stack: count for stack, count in stacks_of(host / "out").items()
           if any(name.startswith("sort:") for name in stack)}
    assert share(own, is_whole) > 95


@pytest.mark.parametrize("version", VERSIONS)
def test_a_return_to_the_interpreter_is_no_call(host, classes, version):
    host.sanitized = False
    host.run(f"""record -F 9999 -o out -- {jdk(version)}/java \\
        -XX:CompileCommand=quiet -XX:CompileCommand=exclude,Returns::loop \\
        -cp {classes} Returns 1""")
    assert ("Returns.loop", "Returns.middle") in check_graph(
        stacks_of(host / "out"), {
            "Returns.main": {None}, "Returns.loop": {"Returns.main"},
            "Returns.middle": {"Returns.loop"},
            **{f"Returns{kind}.last": {"Returns.middle"}
               for kind in ["", "$Second", "$Third"]}})


@pytest.mark.parametrize("options", [
    "@options", "-XX:+PreserveFramePointer -XX:-PreserveFramePointer"])
def test_a_jvm_is_not_presumed_to_keep_frame_pointers(host, classes, options):
    (host / "options").write_text("-Xss1m")
    host.run(f"""record --unwind fp -o out -- {jdk(17)}/java {options} \\
        -cp {classes} Calls 0.3""")
    java = {stack: count for stack, count in stacks_of(host / "out").items()
            if any(re.match(r"Calls\.|Interpreter$", name) for name in stack)}
    assert java and not any(map(is_whole, java))


@pytest.mark.matrix
def test_javac_is_whole_while_its_code_is_replaced(host):
    with zipfile.ZipFile(fetch("jdk-25") / "lib/jvm/lib/src.zip") as sources:
        names = [name for name in sources.namelist() if "/xerces/" in name
                 and name.endswith(".java")]
        sources.extractall(host.directory, names)
    (host / "files").write_text("\n".join(names))
    host.sanitized = False
    host.run("""record -o out -- javac -nowarn -proc:none -d classes \\
        --patch-module java.xml=java.xml @files || true""")
    stacks = stacks_of(host / "out")
    assert share(stacks, lambda s: any(".Attr." in name for name in s)) > 5
    assert share(stacks, is_whole) >= 99.5
