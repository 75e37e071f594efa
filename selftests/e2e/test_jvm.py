# SPDX-License-Identifier: GPL-2.0-only
"""What the agent tells of a JVM."""

import collections
import functools
import re
import subprocess

import pytest

from commands import output_of
from jvms import (ALL_VERSIONS, PRECISE, VERSIONS, check_shares, line_in,
                  started)
from perf import perf_samples
from pprof import Pprof
from readers import jfr, jfr_events, nanoseconds, stacks_of
from rig import PLAIN
from runtimes import jdk

WORKER = "a worker with a long name \U0001f600"


def describe(frame):
    method = frame["method"]
    return (method["type"]["name"], method["name"], method["descriptor"],
            frame["lineNumber"], frame["type"])


@functools.cache
def calls_of_mix(classes):
    """Each caller, with the bytecode index that javap gives its call."""
    listing = subprocess.check_output(
        [jdk(17) / "javap", "-c", "-cp", classes, "Split"], text=True)
    return {(name, int(index)) for name, index in re.findall(
        r"(\w+)\(int\);\n(?:.+\n)*? +(\d+): invokestatic .* mix:", listing)}


def check_split(out, classes):
    check_shares(stacks_of(out))
    events = jfr_events(out / "profile.jfr", "jdk.ExecutionSample", 2)
    stacks = [e["stackTrace"]["frames"] for e in events
              if e["sampledThread"]["javaName"] == WORKER]
    inlined = [frames for frames in stacks if describe(frames[0]) == (
        "Split", "mix", "(I)I", line_in("Split.java", "mix"), "Inlined")]
    print(len(inlined), "inlined of", len(stacks))
    assert len(inlined) > 0.6 * len(stacks)
    assert {describe(caller)[:4] for _, caller in inlined} == {
        ("Split", name, "(I)I", line_in("Split.java", name))
        for name in ("sixty", "thirty", "ten")}
    assert {(caller["method"]["name"], caller["bytecodeIndex"])
            for _, caller in inlined} == calls_of_mix(classes)


def view(name, out):
    return subprocess.run(
        [jdk(25) / "jfr", "view", name, out / "profile.jfr"], check=True,
        stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("version", VERSIONS)
def test_a_launched_jvm_has_inlined_frames_and_lines(host, classes, version):
    result = host.run(f"""record -o out -- sh -c \\
        '{jdk(version)}/java -Xcheck:jni -cp {classes} Split 1.2 2>&1'""")
    assert result.stdout == "ready\n" and "  notes" not in result.stderr
    check_split(host / "out", classes)
    assert re.search(r"-\nSplit\.mix\(int\) ",
                     view("hot-methods", host / "out"))
    assert {("Split", "C1"), ("Split", "C2")} <= {
        (e["method"]["type"]["name"], e["tier"])
        for e in jfr_events(host / "out/profile.jfr", "jitprof.CodeLoad")}


@pytest.mark.parametrize("version", ALL_VERSIONS)
def test_so_has_one_that_is_attached_to(host, classes, version):
    result = host.run(started(
        f"{jdk(version)}/java {PRECISE} -cp {classes} Split 60") + """
        record -F 1999 -o out -p $jvm -d 1
        test ! -e /tmp/.jitprof-$jvm""")
    assert "  notes" not in result.stderr
    check_split(host / "out", classes)


@pytest.mark.parametrize("version", VERSIONS)
def test_without_flags_its_old_code_is_approximate(host, classes, version):
    result = host.run(started(
        f"{jdk(version)}/java -cp {classes} Split 60") + """
        record -F 1999 -o out -p $jvm -d 1""")
    assert re.search(f"APPROXIMATE .*\n.* {re.escape(PRECISE)}", result.stderr)
    check_shares(stacks_of(host / "out"))


def test_and_one_whose_code_goes_through_the_module(guest, classes):
    """Its start is slow under emulation, and far slower if that is sampled."""
    result = guest.run(started(f"""{jdk(17)}/java {PRECISE} -XX:+UseSerialGC \\
        -XX:TieredStopAtLevel=1 -cp {classes} Split 60""") + """
        record -F 499 -o out -p $jvm -d 3
        kill -KILL $jvm""")
    assert re.search(r"\d\d+ loads stamped by the module, 0 read",
                     result.stderr)
    check_split(guest / "out", classes)


@pytest.mark.quick
def test_inlined_frames_reach_every_output(host, classes, browser):
    host.run(f"record -F 299 -o out -- java -cp {classes} Split 1")
    out = host / "out"
    inlined = sum(n for stack, n in stacks_of(out).items()
                  if stack[-2:] == ("Split.sixty", "Split.mix"))
    assert inlined > 50

    output_of("convert", out, "-o", out / "a.pprof")
    place = tuple((f"Split.{name}", "Split.java", line_in("Split.java", name))
                  for name in ("mix", "sixty"))
    assert sum(s.values["samples"] for s in Pprof(out / "a.pprof").samples
               if s.locations[0][:2] == place) > 0.8 * inlined
    assert "Split.mix  Split.java:" in output_of("convert", out, "-f", "top",
                                                 "--lines")
    page = browser.open(out / "flamegraph.html")
    assert int(re.search(r"Inlined\D*(\d+)", page.text("#legend"))[1]) > 40
    assert any("Split" in frame.name and "sixty" in frame.name
               for sample in perf_samples(out / "perf.data")
               for frame in sample.frames)


@pytest.mark.parametrize("version", VERSIONS)
def test_allocations_and_locks(host, classes, browser, version):
    result = host.run(f"""record -e alloc,lock -c 1048576 -o out -- \\
                          {jdk(version)}/java -cp {classes} Objects""")
    out, waited = host / "out", int(result.stdout)

    sites = collections.Counter()
    for e in jfr_events(out / "profile.jfr", "jdk.ObjectAllocationSample", 1):
        # What the JVM allocates for itself has no frame.
        for _, name, _, line, _ in map(describe, e["stackTrace"]["frames"]):
            sites[name, line, e["objectClass"]["name"]] += e["weight"]
    three = sites["three", line_in("Objects.java", "three"), "[B"]
    one = sites["one", line_in("Objects.java", "one"), "[J"]
    print(three, one)
    assert three / one == pytest.approx(3, rel=0.15)
    assert three + one == pytest.approx(4 << 30, rel=0.15)
    leaf = ("Objects.main", "Objects.three", "byte[]")
    assert stacks_of(out, "-e", "alloc")[leaf] == three
    assert stacks_of(out, "-e", "alloc", "--samples")[leaf] == pytest.approx(
        three / 1048576, rel=0.01)

    waits = [e for e in jfr_events(out / "profile.jfr", "jdk.JavaMonitorEnter")
             if e["monitorClass"]["name"] == "Objects$Gate"]
    total = sum(nanoseconds(e["duration"]) for e in waits)
    print(total, waited)
    assert [e["eventThread"]["javaName"] for e in waits] == ["main"] * 5
    assert total >= 1e9 and total == pytest.approx(waited, rel=0.05)
    assert stacks_of(out, "-e", "lock")[
        "Objects.main", "Objects.pass", "Objects$Gate"] == round(total)

    assert re.search(r"Objects.three\(\) +7\d\.\d+%\nObjects.one\(\) +2\d\.",
                     view("allocation-by-site", out))
    assert re.search(r"Objects.pass\(\) +5 +2\d\d ms",
                     view("contention-by-site", out))
    assert "Class 100" in browser.open(out / "flamegraph.html").text("#legend")
    assert "Objects.three()" in jfr("print", out / "profile.jfr")
    assert sum(s.period for s in perf_samples(out / "perf.data")
               if s.event == "alloc"
               and any("three" in f.name for f in s.frames[1:2])) == three


def test_a_jvm_that_an_agent_would_upset_gets_none(host, classes):
    result = host.run(f"""
        jar cf split.jar -C {classes} .
        record -o out -- java -XX:ArchiveClassesAtExit=a.jsa -Xlog:disable \\
            -cp split.jar Split 2
        record -o tool -- javac -version
        test -s a.jsa
        jvm=$($UNPACK out/journal | grep -ao 'JVM [0-9]*')
        test ! -e /tmp/perf-${{jvm#JVM }}.map""")
    assert re.fullmatch(r"ready\njavac \S+\n", result.stdout)
    assert result.stderr.count("has no agent") == 1
    assert "class archive" in result.stderr


def test_the_agent_needs_no_glibc_after_2_34():
    headers = subprocess.check_output(
        ["objdump", "-p", PLAIN / "libjitprof-jvm.so"], text=True)
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 34


def test_the_agent_needs_only_libc_and_handles_no_signal():
    def symbols(kind):
        return set(re.findall(r"(\w+)(?:@.*)?\n", subprocess.check_output(
            ["nm", "-D", f"--{kind}-only", PLAIN / "libjitprof-jvm.so"],
            text=True)))

    assert symbols("defined") == {"Agent_OnLoad", "Agent_OnAttach"}
    assert not symbols("undefined") & {"sigaction", "signal", "mprotect"}
    assert set(re.findall(r"NEEDED +(\w+)", subprocess.check_output(
        ["objdump", "-p", PLAIN / "libjitprof-jvm.so"], text=True))) <= {
            "libc", "ld"}
