# SPDX-License-Identifier: GPL-2.0-only
"""Node's functions, read from the memory of a process that has no flags."""

import collections
import re

import pytest

from cures import until_used
from graphs import is_whole, share
from nodes import (SHARES, SOURCES, VERSIONS, check_shares, marked_line,
                   serving, started, unknown_share, while_working)
from readers import jfr_samples, jitdump_loads, names, only, stacks_of
from rig import ROOT, WORKLOADS
from runtimes import matrix, node
from test_impossible_stacks import is_possible, links_of

TIERS = {
    "Ignition": "--no-sparkplug --no-maglev --no-opt",
    "Sparkplug": "--always-sparkplug --no-maglev --no-opt",
    "Maglev": "--maglev --no-turbofan",
    "Turbofan": "--no-maglev",
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", VERSIONS)
def test_shares_of_a_running_node(host, version):
    result = host.run(f"""
        {node(version)} "$WORKLOADS/split.js" 100 & pid=$!
        {until_used(40)} {while_working(200, "-F 2999")}""")
    assert "  notes" not in result.stderr
    stacks = stacks_of(host / "out")
    check_shares(stacks, 2)
    assert unknown_share(stacks) < 1
    assert share(stacks, is_whole) > 99
    assert share(stacks, lambda s: s[-2:] == (
        "main (split.js:28)", "sixty (split.js:9)")) > 50


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("how", ["attached", "launched"])
def test_inlined_functions_have_frames(host, version, how):
    command = f"{node(version)} {SOURCES}/inlined.js"
    host.run(f"record -F 1999 -o out -- {command} 0.8" if how == "launched"
             else started(f"{command} 100") + while_working(60, "-F 1999"))
    check_shares(stacks_of(host / "out"), 5)

    samples = jfr_samples(host / "out", depth=2)
    for name in SHARES:
        usual = collections.Counter(
            tuple(s.frames) for s in samples if names(s)[0] == name)
        helper, caller = usual.most_common(1)[0][0]
        assert helper == (name, "helpers.js",
                          marked_line("helpers.js", f"in {name}"), "Inlined")
        assert caller[:3] == ("driver", "inlined.js",
                              marked_line("inlined.js", f"calls {name}"))


@pytest.mark.parametrize("version, tier", [
    matrix(version, tier) for version in (20, 22, 24, 26) for tier in TIERS
    if tier != "Maglev" or version > 22])
def test_tiers_and_their_lines(host, version, tier):
    """V8 computes the lines of bytecode when it first needs them, so the flag
    stands in for an exception or an optimization."""
    host.run(started(f"""{node(version)} {TIERS[tier]} \\
        --no-enable-lazy-source-positions {SOURCES}/inlined.js 100""")
             + while_working(50, "-F 1999"))
    stacks = stacks_of(host / "out", "--tiers")
    assert share(stacks, lambda s: any(
        name.startswith(f"sixty [{tier}]") for name in s)) > 50

    lines = collections.defaultdict(collections.Counter)
    for sample in jfr_samples(host / "out", depth=6):
        ours = [f for f in sample.frames
                if f.module in ("helpers.js", "inlined.js")]
        if ours and ours[0].name in SHARES:
            lines["helpers.js", f"in {ours[0].name}"][ours[0].line] += 1
            for callee, caller in zip(ours[:2], ours[1:]):
                lines["inlined.js", f"calls {callee.name}"][caller.line] += 1
    assert len(lines) == 7
    for place, counts in lines.items():
        print(place, counts)
        assert counts[marked_line(*place)] > 0.6 * counts.total()
        if place[0] == "inlined.js":
            assert counts[marked_line(*place)] > 0.99 * counts.total()


@pytest.mark.matrix
@pytest.mark.parametrize("version", [24, 26])
def test_a_call_in_a_loop_that_maglev_has_peeled(host, version):
    """V8's own table gives all iterations but the first the loop's line."""
    (host / "loop.js").write_text("""function each(list, work) {
          for (let i = 0; i < list.length; i++) {
            work(list[i]);
          }
        }
        const works = [0, 1, 2].map((n) => new Function('x',
          `for (let k = ${n}; k < 2000; k++) x = x * k | 1; return x;`));
        for (let n = 0; ; n++) {
          each([1, 2, 3, 4, 5, 6, 7, 8], works[n % 3]);
          if (n === 10000) console.log('ready');
        }""")
    host.run(started(f"{node(version)} --no-turbofan --no-maglev-inlining "
                     "loop.js") + while_working(40))
    assert share(stacks_of(host / "out", "--tiers"),
                 lambda s: "each [Maglev] (loop.js:1)" in s) > 90
    assert {frame.line for sample in jfr_samples(host / "out", depth=2)
            for frame in sample.frames[1:] if frame.name == "each"
            and sample.frames[0].name == "(anonymous)"} == {3}


@pytest.mark.matrix
def test_maglevs_lines_from_a_jitdump_alone_are_approximate(host):
    """Node 24 gives that tier no lines."""
    def approximate(flags):
        return "APPROXIMATE" in host.run(f"""record --unwind fp -o out -- \\
            {node(26)} {flags} {SOURCES}/inlined.js 0.5""").stderr

    assert approximate(TIERS["Maglev"])
    assert not approximate(TIERS["Turbofan"])


@pytest.mark.parametrize("version", VERSIONS)
def test_evaluated_code_is_named_by_its_source_url(host, version):
    """Bundlers evaluate each module in that way during development."""
    (host / "bundle.js").write_text("""
        const works = ['\\n//# sourceURL=webpack://shop/cart.js',
                       '\\n//# sourceURL=tax.js', ''].map((url) => eval(
          '(function work(x) { for (let k = 0; k < 1e5; k++) x = x * k | 1;' +
          ' return x; })' + url));
        console.log('ready');
        for (let n = 0; ; n++) works[n % 3](n);""")
    host.run(started(f"{node(version)} bundle.js") + while_working(40))
    stacks = stacks_of(host / "out")
    for file in "cart.js", "tax.js", "[eval]":
        assert share(stacks, lambda s: f"work ({file}:1)" in s) > 20


@pytest.mark.matrix
def test_memory_confirms_a_jitdump_that_lags(host):
    """V8 buffers its own jitdump, so the file ends long before the samples."""
    script = started(f"node --perf-prof {SOURCES}/inlined.js 100")
    assert "MISNAMED: a jitdump had broken off" in host.run(
        script + while_working(40, "--unwind fp") + "kill $pid").stderr
    assert "MISNAMED" not in host.run(
        "rm -r out said" + script + until_used(40) + while_working(40)).stderr


@pytest.mark.parametrize("version", VERSIONS)
def test_names_are_those_that_v8_announces(host, version):
    command = (f"{node(version)} --always-sparkplug --no-opt --no-maglev "
               f"{SOURCES}/forms.js")
    host.run(command.replace("--always", "--perf-prof --always") + " 0.1"
             + started(f"{command} 100") + while_working(60, "-F 1999"))

    def names_in(directory):
        return {re.sub(r"^RegExp\.. src: '(.*)' flags: .*", r"RegExp:\1",
                       re.sub(r"^(Eval|Script):", "JS:", load.name.decode()))
                for load in jitdump_loads(only(directory.glob("jit-*.dump")))}

    ours = names_in(host / "out")
    assert ours - names_in(host.directory) == set()
    for part in ["^Shape ", "#count ", "get size ", "corners ", "later ",
                 "shelf.deep.assigned ", "größe𝒳 ", "crowded crowded.js:1:",
                 "shifted /a dir/shifted.js:11:", "breaks breaks.js:5:",
                 "evaluated :1:", "static.js:1:", "RegExp:(a|b)+c",
                 "Builtin:"]:
        assert any(part in name for name in ours), part


@pytest.mark.matrix
@pytest.mark.parametrize("version", [20, 22, 24, 26])
def test_both_ways_give_a_function_the_same_name(host, version):
    """Frame pointers leave the launched Node to its jitdump alone."""
    command = f"{node(version)} --no-opt --no-maglev {SOURCES}/forms.js"
    host.run(f"record -F 4999 --unwind fp -o launched -- {command} 1.5"
             + started(f"{command} 100") + while_working(40))

    def functions_in(recording):
        return {name for stack in stacks_of(host / recording) for name in stack
                if re.search(r"\.js:\d|^RegExp", name)}

    assert len(functions_in("out")) > 15
    assert functions_in("out") - functions_in("launched") == set()


@pytest.mark.matrix
@pytest.mark.parametrize("version", [20, 22, 24, 26])
def test_workers(host, version):
    (host / "main.js").write_text(f"""
        const {{Worker}} = require('worker_threads');
        for (const script of ['{WORKLOADS}/split.js', '{SOURCES}/inlined.js'])
            new Worker(script, {{argv: ['100']}});""")
    host.run(started(f"{node(version)} main.js") + while_working(80))
    stacks = stacks_of(host / "out")
    for leaf in "sixty (split.js:9)", "sixty (helpers.js:5)":
        assert share(stacks, lambda s: leaf in s and is_whole(s)) > 15
    assert unknown_share(stacks) < 1


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", VERSIONS)
def test_a_worker_in_the_place_of_one_that_has_ended(host, version):
    """The reader is stopped for all of the first two workers' lives."""
    host.run(f"""
        "$READER" --source perf --no-switch -F 99 -o out -- sh -c '
            echo $$ >pid
            exec {node(version)} {SOURCES}/successors.js $PPID' >said &
        reader=$!
        until grep -qs ready said; do kill -0 $reader; sleep 0.02; done
        pid=$(cat pid)
        {until_used(100)}
        kill $pid; wait $reader || true""")
    samples = jfr_samples(host / "out", depth=4)
    assert len({s.tid for s in samples if "third" in names(s)}) == 1
    assert len({s.tid for s in samples if "[unknown]" in names(s)}) >= 2


@pytest.mark.matrix
@pytest.mark.parametrize("version", [20, 22, 24, 26])
def test_the_top_level_of_a_module(host, version):
    host.run(started(f"{node(version)} {SOURCES}/top-level.mjs")
             + while_working(30))
    loads = jitdump_loads(only((host / "out").glob("jit-*.dump")))
    assert {load.name.decode().split("/")[-1] for load in loads
            if b"top-level" in load.name} == {"top-level.mjs:1:1"}


def check_service(stacks):
    assert sum(stacks.values()) > 1000
    assert share(stacks, lambda s: s[-1].startswith("[unknown")) < 1
    assert share(stacks, is_whole) > 99
    assert share(stacks, lambda s: "handle (service.js:37)" in s) > 20
    assert any("escapeHtml (service.js:23)" in s for s in stacks)


@pytest.mark.unsanitized
@pytest.mark.parametrize("version, ticks, start", [
    (20, 200, 0.3), *(matrix(v, 800, 0) for v in (20, 22, 24, 26))])
def test_a_service_without_flags(host, version, ticks, start):
    """A collection while the reader starts would weigh too much in a short
    recording, so that one's start is left out."""
    host.run(serving(node(version)) + until_used(50) + while_working(ticks))
    check_service(stacks_of(host / "out", "--from", str(start)))


@pytest.mark.matrix
def test_each_recording_of_a_series_has_the_names(host):
    host.run(started(f"node {SOURCES}/inlined.js 100")
             + "record -o out -p $pid --rotate 1 -d 3.5")
    recordings = sorted(path for path in (host / "out").iterdir()
                        if path.is_dir() and not path.is_symlink())
    assert len(recordings) >= 3
    for recording in recordings[:3]:
        stacks = stacks_of(recording)
        assert unknown_share(stacks) < 1
        assert share(stacks, lambda s: "sixty (helpers.js:5)" in s) > 40


@pytest.mark.matrix
@pytest.mark.needs_root
def test_a_node_of_another_user_in_a_container(host):
    (host / "inside").write_text("""
        cp -r /proc/self/fd/4/. /tmp/app; chmod -R a+rX /tmp/app
        cp "$(command -v node)" /tmp/app/renamed
        mount -t proc none /proc
        cd /tmp/app
        setpriv --reuid=65534 --regid=65534 --clear-groups \\
            ./renamed inlined.js 100""")
    host.run(started(
        f"{ROOT}/selftests/e2e/contained 86400 sh inside 4<{SOURCES}") + """
        while child=$(cat /proc/$pid/task/$pid/children); [ "$child" ]; do
            pid=$((child))
        done""" + while_working(60, "-F 1999") + "kill $pid")
    check_shares(stacks_of(host / "out"), 5)


def check_turnover(host, version, flags, timing, ticks):
    """Returns the share of the program's samples that have an unknown frame,
    and how many generations were named."""
    host.run(started(f"""{node(version)} {flags} --expose-gc \\
        --no-compilation-cache --stress-flush-code --flush-baseline-code \\
        {SOURCES}/turnover.js {timing}""")
             + while_working(ticks, "-F 2999"))
    stacks = stacks_of(host / "out")
    assert [stack for stack in stacks if not is_possible(stack)] == []

    # Under constant collection, the reader's own start costs the first names.
    running = {stack: count for stack, count
               in stacks_of(host / "out", "--from", "0.3").items()
               if links_of(stack)}
    assert sum(running.values()) > 1000
    return unknown_share(running), len({
        link[1] for stack in running for link in links_of(stack)
        if link and link[0] > 1})


@pytest.mark.unsanitized
@pytest.mark.parametrize("version, flags", [
    (20, ""), *(matrix(version, "") for version in (22, 24, 26)),
    *(matrix(version, flags) for version in (20, 26) for flags in (
        TIERS["Ignition"], TIERS["Sparkplug"], "--stress-compaction")),
    matrix(24, TIERS["Maglev"])])
def test_no_stack_is_outside_the_graph(host, version, flags):
    """Code lives for milliseconds, between collections that never pause."""
    unknown, generations = check_turnover(host, version, flags, "2 0", 200)
    assert unknown < 90 and generations > 5


@pytest.mark.matrix
@pytest.mark.unsanitized
@pytest.mark.parametrize("version", [20, 22, 24, 26])
def test_code_that_lives_a_second_is_named(host, version):
    unknown, generations = check_turnover(host, version, "", "1000 20", 800)
    assert unknown < 2 and generations > 1
