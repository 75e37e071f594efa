# SPDX-License-Identifier: GPL-2.0-only
"""The summary's advice on runtimes that name no code: the rows `unnamed` and
`scripts`. Each test provokes a flaw, follows the advice as it is printed, and
sees the flaw go. The files test_advice_*.py do that for the other rows."""

import collections
import re

import pytest

from cures import (FLAWED, JIT, Summary, at_work, follow, summary_of,
                   until_used)
from jits import PHP_JIT
from puppets import write_script
from readers import stacks_of
from runtimes import dotnet, fetch, matrix

# `command` gives the program and its arguments, but for the seconds to run.
# `overruling` is a setting of the user's that takes the place of jitprof's.
Runtime = collections.namedtuple("Runtime", "name row command overruling",
                                 defaults=[None])


def python(version):
    return lambda *_: (f"{fetch(f'python-{version}')}/bin/python{version} -S",
                       "$WORKLOADS/split.py")


def fetched(name, options, workload):
    program = name.split("-")[0]
    return lambda *_: (f"{fetch(name)}/bin/{program} {options}",
                       f"$WORKLOADS/{workload}")


def erlang(host, _):
    host.run('erlc "$WORKLOADS/split.erl"')
    return "erl", "+S 1 +sbwt none -noshell -run split main"


def mono(host, _):
    host.run('mcs -optimize "$WORKLOADS/Split.cs" -out:Split.exe')
    return "mono", "Split.exe"


RUNTIMES = {
    # JavaScript is named from Node's memory, and WebAssembly is not.
    "node": Runtime("Node", "unnamed",
                    lambda *_: ("node", "$WORKLOADS/wasm.js sixty"),
                    "NODE_OPTIONS=--no-warnings"),
    "dotnet": Runtime(".NET", "unnamed",
                      lambda _, request: (
                          dotnet(10), request.getfixturevalue("split_dll")),
                      "DOTNET_PerfMapEnabled=0"),
    "python-3.13": Runtime("CPython 3.13+", "scripts", python("3.13"),
                           "PYTHON_PERF_JIT_SUPPORT=0"),
    "python-3.14": Runtime("CPython 3.13+", "scripts", python("3.14")),
    "python-3.12": Runtime("CPython 3.12", "scripts", python("3.12")),
    "erlang": Runtime("Erlang", "unnamed", erlang, "ERL_AFLAGS=+Bd"),
    "mono": Runtime("Mono", "unnamed", mono, "MONO_ENV_OPTIONS=--debug"),
    "php": Runtime("PHP", "unnamed", fetched("php-8", PHP_JIT, "split.php")),
    "ruby": Runtime("Ruby", "unnamed",
                    fetched("ruby-4", "--yjit", "split.rb")),
}
SWITCH = r"(?P<switch>.*)$"

# The sanitizers would double the time of each recording.
pytestmark = pytest.mark.unsanitized


def measure_of(runtime):
    return JIT if runtime.row == "unnamed" else runtime.row


def line_for(host, request, runtime):
    return "{} {}".format(*runtime.command(host, request))


def check_named(host, summaries):
    """The last recording names the work, and is told of no switch. Ruby has
    only the innermost method, which is spin."""
    assert not re.search("switched on|jitprof's settings", summaries[-1].text)
    assert sum(n for stack, n in stacks_of(host / "out").items()
               if re.search("(?i)sixty|spin@", " ".join(stack))) > 10


def launched(command, options=""):
    """A script that records the command and removes the files that it left."""
    return f"""
        record {options} -o out -- sh -c 'echo $$ >pid; exec "$@"' - {command}
        rm -f /tmp/{{perf,perfinfo,jit}}-$(cat pid).{{map,dump}}"""


def attached(command, options=""):
    return at_work(command) + f"record {options} -o out -p $pid -d 0.4"


@pytest.mark.parametrize("which", [
    "node", "python-3.13", "erlang", matrix("python-3.14")])
def test_a_running_runtime_is_told_its_own_switch(host, request, which):
    """The other cure, to start it under jitprof-read, is the next test's."""
    runtime = RUNTIMES[which]
    line = line_for(host, request, runtime)
    check_named(host, follow(
        host, runtime.row,
        f"{re.escape(runtime.name)} was not switched on; start it under "
        f"jitprof-read, or with {SWITCH}",
        attached(f"{line} 100"), attached(f"@switch@ {line} 100"),
        measure=measure_of(runtime)))


def test_a_running_mono_is_to_be_recorded_until_it_exits(host):
    """It buffers its perf map, so its switch alone names only what it compiled
    before the last block was full. This program compiles several blocks."""
    (host / "Until.cs").write_text("""class Until {
        static void Sixty() { for (int i = 0; i < 10000000; i++); }
        static void Main() {
            System.Text.RegularExpressions.Regex.IsMatch("a", "a+");
            while (!System.IO.File.Exists("stop")) Sixty();
        } }""")
    host.run("mcs Until.cs")
    words = summary_of(host, attached("mono Until.exe")).advice(
        "unnamed", "Mono was not switched on, or had not yet written its perf "
        f"map; record until it exits, and .*, or with {SWITCH}")
    line = f"{words['switch']} mono Until.exe"
    check_named(host, follow(
        host, "unnamed", "not written all of its perf map; record until it ex",
        attached(line), at_work(line) + f"""
        record -o last -p $pid & reader=$!
        until [ -s last/journal ]; do sleep 0.05; done
        {until_used(30)}
        touch stop; wait $reader; rm -r out; mv last out""", measure=JIT))


@pytest.mark.parametrize("which", [
    "node", *map(matrix, ["dotnet", "python-3.13", "python-3.14", "erlang",
                          "mono"])])
def test_no_switch_is_to_be_left_out(host, request, which):
    runtime = RUNTIMES[which]
    line = line_for(host, request, runtime)
    check_named(host, follow(
        host, runtime.row,
        f"{re.escape(runtime.name)} was not switched on; leave out "
        "--no-switch$",
        f"record --no-switch -o out -- {line} 1",
        f"record -o out -- {line} 1", measure=measure_of(runtime)))


@pytest.mark.parametrize("which", [
    "dotnet", *map(matrix, ["node", "python-3.13", "erlang", "mono"])])
def test_settings_that_were_overruled_are_to_be_put_back(host, request, which):
    runtime = RUNTIMES[which]
    line = line_for(host, request, runtime)
    check_named(host, follow(
        host, runtime.row,
        f"{re.escape(runtime.name)} did not get jitprof's settings.*see "
        f"that it starts with {SWITCH}",
        launched(f"env {runtime.overruling} {line} 1"),
        launched(f"env @switch@ {line} 1"), measure=measure_of(runtime)))


@pytest.mark.parametrize("which", [matrix("ruby"), matrix("python-3.12")])
def test_a_runtime_that_jitprof_leaves_alone_is_told_its_own_switch(
        host, request, which):
    runtime = RUNTIMES[which]
    program, arguments = runtime.command(host, request)
    cured = (f"{program} @switch@" if which == "ruby"
             else f"env @switch@ {program}")
    summaries = follow(
        host, runtime.row,
        f"{re.escape(runtime.name)} was not switched on.*; start it with "
        + SWITCH,
        launched(f"{program} {arguments} 1"),
        launched(f"{cured} {arguments} 1"), measure=measure_of(runtime))
    check_named(host, summaries)
    assert (("script but those in compiled code" in summaries[1]["scripts"])
            == (which == "ruby"))


@pytest.mark.matrix
def test_phps_interpreted_frames_stay_unknown_beside_its_jit(host, request):
    line = line_for(host, request, RUNTIMES["php"])
    summary = summary_of(host, launched(f"{line} 1"))
    check_named(host, [summary])
    summary.advice("scripts", "script but those in compiled code")


def test_an_old_cpython_is_to_be_replaced(host):
    check_named(host, follow(
        host, "scripts", "in CPython before 3.12; use CPython 3.13 or later$",
        "record -o out -- /usr/bin/python3.11 -S $WORKLOADS/split.py 0.3",
        "record -o out -- {} {} 0.3".format(*python("3.13")()),
        measure="scripts"))


@pytest.mark.parametrize("name, command", [
    matrix("Ruby", fetched("ruby-4", "", "split.rb")),
    matrix("PHP", fetched("php-8", "", "split.php")),
    matrix("LuaJIT", fetched("luajit-2", "-joff", "sixty.lua"))],
    ids=["ruby", "php", "luajit"])
def test_an_interpreter_that_has_no_switch_gets_no_cure(host, name, command):
    summary = summary_of(host, launched("{} {} 1".format(*command())))
    summary.advice("scripts", f"interpreter's frames in {name}$")
    assert summary.share("scripts") > FLAWED


@pytest.mark.matrix
def test_perfs_recording_of_node_gets_nodes_switch(host):
    def by_perf(switch):
        return Summary(host.run(f"""
            {switch} perf record -qN -k mono -e cpu-clock -F 499 \\
                -o perf.data -- sh -c 'echo $$ >pid
                    exec node $WORKLOADS/split.js 0.5'
            "$READER" convert perf.data -o stacks.txt -f collapsed
            rm -f /tmp/perf-$(cat pid).map""").stderr)

    words = by_perf("").advice(
        "warning", r"UNNAMED JIT code: Node .* or with (?P<switch>.*)\.$")
    assert "UNNAMED JIT" not in by_perf(words["switch"])["warning"]
    assert "sixty" in (host / "stacks.txt").read_text()


@pytest.mark.parametrize("line, flawed, cured", [
    ("node {} loop.js", "--perf-prof", "--perf-prof @switch@"),
    matrix("env {} PYTHON 100", "PYTHON_PERF_JIT_SUPPORT=1", "@switch@")],
    ids=["node", "python"])
def test_a_jitdump_that_is_still_in_its_buffer_needs_a_perf_map(
        host, line, flawed, cured):
    """The end of the last function to be compiled is not yet written. With
    copies of its stacks, Node would be named from its memory."""
    options = "--unwind fp" if line.startswith("node") else ""
    (host / "loop.js").write_text(
        "(function sixty() { for (let x = 0; ;) x = x * 31 + 7 & 255; })();")
    if "PYTHON" in line:
        line = line.replace("PYTHON", " ".join(python("3.13")()))
    check_named(host, follow(
        host, "unnamed",
        r"had not written all of its jitdump; .*, with (?P<switch>\S+)",
        attached(line.format(flawed), options),
        attached(line.format(cured), options)))


def test_a_librarys_code_is_not_blamed_on_cpython(host):
    write_script(host, "run(a, 0.2)")
    summary_of(host, f"""record --no-switch -- {python("3.13")()[0]} -B \\
        $WORKLOADS/puppet.py script""").advice(
        "unnamed", "JIT code: no runtime announced it")
