# SPDX-License-Identifier: GPL-2.0-only
"""JVMs that have no agent, and are named from their memory."""

import re
import struct
import subprocess

import pytest

from commands import output_of, reader, unpacked
from cures import Summary, until_used
from graphs import is_whole, share
from jvms import ALL_VERSIONS, PRECISE, check_shares, line_in, started, tomcat
from perf import perf_samples
from pprof import Pprof
from readers import (jfr_events, jfr_samples, jitdump_loads, only, stacks_of,
                     top)
from runtimes import jdk, matrix
from series import parts_of
from test_impossible_stacks import (SOURCES, SWEEPING, is_possible, links_of,
                                    reuses_addresses)
from test_jvm import calls_of_mix

OUTSIDE = "record --no-switch -o out -p $jvm"
APART = "-XX:CompileCommand=dontinline,Split::sixty"
JOURNAL_FILE, JOURNAL_SIGHTING = 263, 282


def is_named(stack):
    return not stack[-1].startswith("[unknown")


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", ALL_VERSIONS)
def test_methods_lines_tiers_and_inlined_frames(host, classes, version):
    result = host.run(started(
        f"{jdk(version)}/java {PRECISE} -cp {classes} Split 60") + f"""
        {OUTSIDE} -F 2999 -d 1.5
        ! grep -q libjitprof /proc/$jvm/maps""")
    assert "APPROXIMATE" not in result.stderr
    stacks = stacks_of(host / "out")
    check_shares(stacks, points=2)
    assert share(stacks, is_named) >= 99 and share(stacks, is_whole) >= 99
    assert share(stacks, lambda stack: "Split.work" in stack and any(
        "call_stub" in name for name in stack)) > 90

    events = jfr_events(host / "out/profile.jfr", "jdk.ExecutionSample", 2)
    inlined = [frames for frames in (e["stackTrace"]["frames"] for e in events)
               if frames[0]["type"] == "Inlined"
               and frames[0]["method"]["name"] == "mix"]
    assert len(inlined) > 0.6 * len(events)
    assert {(leaf["lineNumber"], caller["method"]["name"],
             caller["lineNumber"], caller["bytecodeIndex"])
            for leaf, caller in inlined} == {
        (line_in("Split.java", "mix"), name, line_in("Split.java", name), at)
        for name, at in calls_of_mix(classes)}
    assert any("Split.sixty [C2" in name
               for name, _ in top(host / "out", "--tiers"))


@pytest.mark.matrix
@pytest.mark.parametrize("options, tier", [
    ("-XX:TieredStopAtLevel=3", "C1 level 3"),
    ("-XX:TieredStopAtLevel=1", "C1 level 1")])
def test_the_tier_and_the_code_reach_the_outputs(host, classes, options, tier):
    host.run(started(f"{jdk(17)}/java {options} {APART} -cp {classes} Split 60"
                     ) + f"{OUTSIDE} -d 0.5")
    out = host / "out"
    assert f"Split.sixty [{tier}]" in {
        name for stack in stacks_of(out, "--tiers") for name in stack}
    loads = [load for load in jitdump_loads(only(out.glob("jit-*.dump")))
             if load.name == b"LSplit;sixty(I)I"]
    assert loads and all(any(load.code) for load in loads)
    assert any("sixty" in sample.frames[0].name
               for sample in perf_samples(out / "perf.data"))
    assert not jfr_events(out / "profile.jfr", "jitprof.CodeLoad")


@pytest.mark.parametrize("record", [
    "@started@ record --no-switch -o out -p $jvm -d 0.5",
    matrix("@started@ record -o out -p $jvm -d 0.5"),
    matrix("record -o out -- @java@ -XX:+UnlockDiagnosticVMOptions "
           "-XX:-DebugNonSafepoints Inlines 1")],
    ids=["outside", "attached", "refused"])
def test_code_without_any_described_place_is_approximate(host, classes,
                                                         record):
    java = (f"{jdk(17)}/java -cp {classes} "
            "-XX:CompileCommand=dontinline,Inlines::outer")
    summary = Summary(host.run(record.replace("@java@", java).replace(
        "@started@", started(f"{java} Inlines 60"))).stderr)
    assert summary.share("lines") > 50
    assert b"~ approximate" in reader("convert", host / "out", "-f",
                                      "top").stdout


@pytest.mark.parametrize("version", [8, matrix(11), matrix(25)])
def test_a_launched_jvms_lambdas_are_exact(host, classes, version):
    """The JVM's memory and its agent spell their classes differently."""
    summary = Summary(host.run(
        f"record -o out -- {jdk(version)}/java -cp {classes} Inlines 1 lambdas"
    ).stderr)
    assert share(stacks_of(host / "out"), lambda s: "Inlines.mix" in s) > 30
    assert summary.share("lines") < 10


@pytest.mark.matrix
def test_on_stack_replacement_is_told(host):
    (host / "Spin.java").write_text("""
        class Spin {
            static volatile int sink;
            public static void main(String[] arguments) {
                for (int i = 0;; i++, sink++)
                    if (i == 50_000_000)
                        System.out.println("ready");
            }
        }""")
    host.run("javac Spin.java" + started("java Spin") + f"{OUTSIDE} -d 0.5")
    assert top(host / "out", "--tiers")[0][0] == "Spin.main [C2 OSR]"


def test_every_view_marks_what_is_approximate(host, classes, browser):
    """C1 inlines thirty() into its lambda, but not sixty()."""
    summary = Summary(host.run(started(
        f"{jdk(17)}/java -XX:TieredStopAtLevel=1 {APART} "
        f"-cp {classes} Split 60") + f"{OUTSIDE} -d 0.5").stderr)
    out = host / "out"
    assert summary.share("lines") > 80
    summary.advice("lines", f"; start it with {re.escape(PRECISE)}$")
    summary.advice("hottest", "~ Split.thirty$")

    functions, lines = dict(top(out)), dict(top(out, "--lines"))
    assert "~ Split.thirty" in functions and "Split.sixty" in functions
    assert {name[0] for name in lines if "Split.sixty  " in name} == {"~"}
    callers = [name for name in lines if "Split.work  " in name]
    assert any(not name.startswith("~") for name in callers)
    assert b"\n~ approximate: " in reader("convert", out, "-f", "top").stdout
    assert b"APPROXIMATE" in reader("convert", out, "-f", "collapsed").stderr

    reader("convert", out, "-o", out / "a.pprof")
    marked = sum(sample.values["samples"]
                 for sample in Pprof(out / "a.pprof").samples
                 if sample.labels.get("lines") == "approximate")
    assert marked > 0.8 * summary.samples()
    assert only(jfr_events(out / "profile.jfr",
                           "jitprof.Approximation"))["samples"] == marked

    page = browser.open(out / "flamegraph.html")
    assert "~ Approximate" in page.text("#legend")
    page.keys("2")
    assert "~ Split.thirty" in page.text("#tree")
    page.keys("3")
    assert "~ Split.thirty" in page.text("#table")
    assert "~ Split.sixty" not in page.text("#table")


@pytest.mark.matrix
@pytest.mark.unsanitized
@pytest.mark.parametrize("version, option", [
    (17, "--no-switch"), (17, ""), (25, "--no-switch")])
def test_tomcat_without_flags(host, version, option):
    summary = Summary(host.run(tomcat(host.directory, version) + f"""
        pid=$jvm; {until_used(800)}
        export JITPROF_DEBUG_PATH=/usr/lib/debug
        record {option} -o out -p $jvm -d 5""").stderr)
    stacks = stacks_of(host / "out")
    assert sum(stacks.values()) > 1000
    assert summary.share("unnamed") <= 1 and share(stacks, is_whole) >= 99
    assert share(stacks, lambda stack: "Shop.doGet" in stack) > 10


@pytest.mark.matrix
def test_each_recording_of_a_series_has_the_names(host, classes):
    host.run(started(f"{jdk(17)}/java -cp {classes} Split 60")
             + f"{OUTSIDE} --rotate 1 -d 3.5")
    parts = parts_of(host / "out")
    assert len(parts) >= 3
    for part in parts[:3]:
        check_shares(stacks_of(part))
        assert share(stacks_of(part), is_named) >= 99


@pytest.mark.matrix
@pytest.mark.parametrize("field", ["_scopes_pcs_offset", "_immutable_data"])
def test_an_unknown_form_of_methods_is_told(host, classes, field):
    """The field has another name in a copy of the JVM's library."""
    result = host.run(f"""
        mkdir jdk; cp -rL {jdk(25).parent}/{{bin,lib,conf}} jdk
        sed -i 's/{field}\\x00/{field[:-1]}X\\x00/g' jdk/lib/server/libjvm.so
        {started(f"jdk/bin/java -Xshare:off -cp {classes} Split 60")}
        {OUTSIDE} -d 1; rm -r jdk""")
    assert "we do not know, which have no lines or inlined" in result.stderr
    check_shares(stacks_of(host / "out"))
    assert "Split.sixty  Split.java" not in str(top(host / "out", "--lines"))


def without_records(recording, kind, copy):
    """Converts a copy of the recording whose journal lacks one kind."""
    data, at = unpacked(recording / "journal"), 16
    kept = [data[:at]]
    while at < len(data):
        its_kind, size = struct.unpack_from("<II", data, at)
        if its_kind != kind:
            kept.append(data[at:at + size])
        at += size
    copy.mkdir()
    (copy / "journal").write_bytes(b"".join(kept))
    output_of("convert", copy, "-o", copy / "profile.jfr")
    return jfr_samples(copy, 256)


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", [17, matrix(11), matrix(21), matrix(25),
                                     matrix(27)])
def test_the_agent_gives_the_same_names(host, classes, version):
    """One recording has both, so the very same samples are compared."""
    host.run(started(f"{jdk(version)}/java {PRECISE} -cp {classes} Calls 60")
             + "record -F 1499 -o out -p $jvm -d 2")
    by_agent = without_records(host / "out", JOURNAL_SIGHTING, host / "agent")
    by_memory = without_records(host / "out", JOURNAL_FILE, host / "memory")
    frames = same = 0
    for one, other in zip(by_agent, by_memory, strict=True):
        ours, theirs = ([frame for frame in sample.frames if frame.type
                         not in ("Native", "C++", "Kernel")]
                        for sample in (one, other))
        frames += max(len(ours), len(theirs))
        same += sum(a == b for a, b in zip(ours[::-1], theirs[::-1]))
        if ours != theirs:
            print(ours[:2], theirs[:2])
    print(same, "of", frames)
    assert frames > 5000 and same >= 0.999 * frames


GENERATIONS = {
    "25": (25, []),
}
FURTHER_GENERATIONS = {
    "17": (17, SWEEPING),
    "8": (8, ["-XX:ReservedCodeCacheSize=3m", "-XX:NmethodSweepFraction=1",
              "-XX:NmethodSweepCheckInterval=1"]),
    "11": (11, SWEEPING),
    "21": (21, []),
    "21, zgc": (21, ["-XX:+UseZGC"]),
    "25, parallel": (25, ["-XX:+UseParallelGC"]),
    "25, shenandoah": (25, ["-XX:+UseShenandoahGC"]),
    "25, without counters": (25, ["-XX:-UsePerfData"]),
    "27": (27, []),
}


def generations(host, jvm, arguments):
    """The JVM's busy threads must not keep the reader from the two CPUs."""
    version, options = (GENERATIONS | FURTHER_GENERATIONS)[jvm]
    subprocess.run([jdk(17) / "javac", "--release", "8", "-d", host.directory,
                    SOURCES / "Generations.java"], check=True)
    return started(f"nice -n 10 {jdk(version)}/java {PRECISE} "
                   f"{' '.join(options)} Generations 60 100000 {arguments}")


@pytest.mark.unsanitized
@pytest.mark.parametrize("jvm", [*GENERATIONS,
                                 *map(matrix, FURTHER_GENERATIONS)])
def test_a_late_reader_gives_no_name_of_newer_code(host, jvm):
    host.run(generations(host, jvm, "") + """
        "$READER" --source perf --no-switch -o out -p $jvm -F 299 & reader=$!
        until [ -s out/journal ]; do sleep 0.05; done
        for round in 1 2 3 4; do
            sleep 0.2; kill -STOP $reader; sleep 0.4; kill -CONT $reader
        done
        kill -INT $reader; wait $reader""")
    stacks = stacks_of(host / "out")
    assert [stack for stack in stacks if not is_possible(stack)] == []
    assert share(stacks, lambda stack: None in links_of(stack)) > 2
    assert share(stacks, lambda stack: "Template.outer" in str(stack)) > 2


@pytest.mark.matrix
@pytest.mark.unsanitized
@pytest.mark.parametrize("jvm", GENERATIONS | FURTHER_GENERATIONS)
def test_no_stack_is_outside_the_graph(host, jvm):
    """One thread's generations last 10 ms, and the main thread's a second."""
    host.run(generations(host, jvm, "1") + f"{OUTSIDE} -F 1999 -d 4")

    stacks = stacks_of(host / "out", "--threads")
    assert [stack for stack in stacks if not is_possible(stack[1:])] == []
    assert reuses_addresses(host / "out")
    # At first, the reader is busy with the symbols of the JVM's library.
    stacks = stacks_of(host / "out", "--threads", "--from", "1")
    driven = {stack: count for stack, count in stacks.items()
              if links_of(stack)}
    brief = {s: n for s, n in driven.items() if s[0].startswith("[short")}
    lasting = {s: n for s, n in driven.items() if s[0].startswith("[java")}
    assert len({link[1] for stack in brief for link in links_of(stack)
                if link and link[0] > 1}) > 5
    assert sum(lasting.values()) > 500
    assert share(brief, lambda stack: None in links_of(stack)) < 50
    assert share(lasting, lambda stack: None in links_of(stack)) < 2
