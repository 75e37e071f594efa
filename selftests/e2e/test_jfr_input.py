# SPDX-License-Identifier: GPL-2.0-only
"""JFR files as inputs, beside the JDK's `jfr`."""

import collections
import json
import re
import subprocess

import pytest

import agent_flights
import journals
from agent_flights import DEFAULT, RUNNABLE, SLEEPING, STACK, sample
from commands import output, output_of
from foreign import converted, jfr_totals, our_jfr_totals, refusal, stacks_of
from readers import jfr, nanoseconds
from rig import ENV, WORKLOADS
from runtimes import jdk, matrix

TYPES = ("ExecutionSample,NativeMethodSample,CPUTimeSample,ObjectAllocation*,"
         "JavaMonitorEnter,ThreadPark")


def record_flight(directory, version):
    """Returns the file, and its events by their types."""
    path = directory / "flight.jfr"
    subprocess.run([jdk(17) / "javac", "--release", "11", "-d", directory,
                    WORKLOADS / "Sampled.java"], check=True)
    more = ",jdk.CPUTimeSample#enabled=true" * (version >= 25)
    subprocess.run(
        [jdk(version) / "java", "-Xmn8m", "-cp", directory,
         f"-XX:StartFlightRecording=settings=profile,filename={path}{more}",
         "Sampled", "700"], env=ENV, check=True, stdout=subprocess.DEVNULL)
    events = collections.defaultdict(list)
    text = jfr("print", "--json", "--stack-depth", "64", "--events", TYPES,
               path)
    for event in json.loads(text)["recording"]["events"]:
        events[event["type"].removeprefix("jdk.")].append(event["values"])
    return path, events


@pytest.mark.parametrize("version", [matrix(11), 17, matrix(21), matrix(25)])
def test_the_jdks_file_has_the_jdks_totals(tmp_path, version):
    path, events = record_flight(tmp_path, version)
    samples = events["ExecutionSample"]
    assert jfr_totals(samples)[0]["Sampled.descend"] > 5
    assert our_jfr_totals(path, "-e", "cpu") == jfr_totals(samples)
    assert our_jfr_totals(path, "-e", "cpu", "--total") == jfr_totals(
        samples, lambda _: 10_000_000)
    if version >= 25:
        assert our_jfr_totals(path, "--total") == jfr_totals(
            events["CPUTimeSample"],
            lambda event: round(nanoseconds(event["samplingPeriod"])))

    allocations = events["ObjectAllocationSample"] or (
        events["ObjectAllocationInNewTLAB"]
        + events["ObjectAllocationOutsideTLAB"])
    assert our_jfr_totals(path, "-e", "alloc", has_class=True) == jfr_totals(
        allocations, lambda event: event.get("weight", event.get(
            "tlabSize", event.get("allocationSize"))))

    # A wait for a latch is no wait for a lock.
    waits = {stack.split(";")[-1].split(".")[-1]: time for stack, time in
             stacks_of(path, "-e", "lock", "--thread", "waiter").items()}
    assert waits == pytest.approx({
        event[field]["name"].split("/")[-1]: nanoseconds(event["duration"])
        for kind, field in [("JavaMonitorEnter", "monitorClass"),
                            ("ThreadPark", "parkedClass")]
        for event in events[kind]
        if event["eventThread"]["javaName"] == "the waiter"}, abs=2)
    assert len(waits) == 2
    assert not stacks_of(path, "-e", "lock", "-I", "CountDownLatch")
    assert stacks_of(path, "-e", "park", "-I", "CountDownLatch")

    stacks, said = converted(path, "-e", "cpu", "--tiers")
    assert sum(n for stack, n in stacks.items() if stack.startswith("[cut]")) \
        == sum(event["stackTrace"]["truncated"] for event in samples) > 0
    assert any(s.endswith("Sampled.descend [compiled]") for s in stacks)
    assert "types of events that jitprof does not read" in said
    line, count = collections.Counter(
        event["stackTrace"]["frames"][0]["lineNumber"] for event in samples
        if event["stackTrace"]["frames"][0]["method"]["name"] == "descend"
    ).most_common(1)[0]
    [row] = [row.split() for row in output(
        "convert", path, "-e", "cpu", "-f", "top", "--lines").splitlines()
        if row.endswith(f"Sampled.descend  Sampled:{line}")]
    assert int(row[1]) == count


@pytest.fixture
def ours(tmp_path):
    path = tmp_path / "warm-up.jfr"
    output_of("convert", journals.warm_up(tmp_path / "out"), "-o", path)
    return path


def test_our_own_file_has_its_times_threads_and_tiers(ours):
    main = "_start;main (app.js)"
    assert stacks_of(ours) == {
        f"{main};parse (app.js)": 600, "_start;hash": 120, "[cut];hash": 80,
        f"{main};emit (app.js);emit (app.js)": 150,
        f"{main};emit (app.js);write": 50}
    assert stacks_of(ours, "--from", "0.1", "--to", "0.25", "--tiers") == {
        "_start;main [baseline] (app.js);parse [interpreted] (app.js)": 100,
        "_start;main [baseline] (app.js);parse [compiled] (app.js)": 50}
    assert stacks_of(ours, "--thread", "worker", "--threads") == {
        "[worker tid=11];_start;hash": 120}
    assert stacks_of(ours, "--own", "-I", "write") == {
        "main (app.js);emit (app.js)": 50}


def in_program(stacks):
    """JFR does not say which native functions are local to their files."""
    amounts = collections.Counter()
    for stack, amount in stacks.items():
        if "Sampled." in stack:
            amounts[re.sub(r" \(\S+\.so[.\d]*\)", "", stack)] += amount
    return amounts


def test_every_event_of_a_recording_keeps_its_totals(host):
    host.run(f"""
        {jdk(17)}/javac -d . $WORKLOADS/Sampled.java
        record -o out -e cpu,wall,alloc,live,lock,page-faults -F 99 -- \
            {jdk(17)}/java -Xmn8m Sampled 300
        $READER convert out -o a.pprof
    """)
    for event in "cpu", "wall", "alloc", "live", "lock", "page-faults":
        for amount in "--samples", "--total":
            options = "-e", event, amount
            expected = stacks_of(host / "out", *options)
            back = stacks_of(host / "out/profile.jfr", *options)
            assert expected
            assert sum(back.values()) == sum(expected.values()), options
            assert in_program(back) == in_program(expected), options
            assert stacks_of(host / "a.pprof", *options) == expected


def test_chunks_add_up_and_a_cut_one_is_told(ours):
    chunk = ours.read_bytes()
    stacks, said = converted("-", data=chunk * 2 + chunk[:500])
    assert stacks == {stack: 2 * n for stack, n in stacks_of(ours).items()}
    assert "its last 500 bytes are LEFT OUT, as a chunk of JFR is cut" in said
    assert "is cut short" in refusal("convert", "-", data=chunk[:500])
    assert "version is 1.0" in refusal(
        "convert", "-", data=b"FLR\0\0\1" + chunk[6:])
    assert "is unfinished" in converted(
        "-", data=chunk[:64] + b"\1" + chunk[65:])[1]


@pytest.mark.parametrize("settings, samples, name, expected", [
    ({"event": "cpu", "interval": "0"}, [RUNNABLE], "cpu", {STACK: 10**7}),
    ({"event": "wall", "interval": "0"}, [RUNNABLE], "wall",
     {STACK: 5 * 10**7}),
    ({"event": "cpu", "interval": "3", "wall": "7"},
     [DEFAULT, RUNNABLE, SLEEPING], "wall",
     {STACK: 7, f"{STACK};[sleeping]": 7}),
    ({"event": "cache-misses", "interval": "9"}, [DEFAULT], "cache-misses",
     {STACK: 9}),
])
def test_async_profilers_settings_say_what_a_sample_is(settings, samples, name,
                                                       expected):
    data = agent_flights.chunk(*map(sample, samples), **settings)
    assert stacks_of("-", "-e", name, "--total", data=data) == expected


def test_a_range_has_its_part_of_a_batch_and_losses_are_told():
    data = agent_flights.chunk(
        sample(SLEEPING, batch=50, time=100),
        agent_flights.event("jdk.CPUTimeSamplesLost", 4), wall="10000000")
    stack = f"{STACK};[sleeping]"
    stacks, said = converted("-", "--samples", data=data)
    assert stacks == {stack: 50} and "its writer LOST 4 samples" in said
    assert stacks_of("-", "--samples", "--to", "0.3", data=data) == {stack: 20}
    assert stacks_of("-", "--from", "0.3", data=data) == {stack: 3 * 10**8}


def test_async_profilers_live_objects_are_said_to_be_unscaled():
    stacks, said = converted("-", "--total", data=agent_flights.chunk(
        agent_flights.event("profiler.LiveObject", 0, 1, 1, 24)))
    assert list(stacks.values()) == [24] and "FAR TOO LITTLE" in said


def test_a_changed_period_cut_stacks_and_earlier_allocations(tmp_path,
                                                             classes):
    path = tmp_path / "flight.jfr"
    subprocess.run([jdk(17) / "java", "-Xmn8m", "-cp", classes, "Retuned",
                    path], env=ENV, check=True)
    counts = our_jfr_totals(path, "-e", "cpu", "--samples")[1]
    times = our_jfr_totals(path, "-e", "cpu", "--total")[1]
    assert [times[name] / counts[name] for name in
            ("Retuned.slowly", "Retuned.quickly")] == [2 * 10**7, 10**7]
    said = converted(path)[1]
    assert "has CUT stacks" in said and "stackdepth=2048" in said
    assert "allocated BEFORE THE RECORDING" in said
