# SPDX-License-Identifier: GPL-2.0-only
"""Hangs, locks and leaks on the JVM."""

import collections
import re

import pytest

from commands import output, reader
from cures import Summary
from jvms import VERSIONS, line_in, started, tomcat
from readers import jfr_events, nanoseconds, stacks_of, top
from runtimes import jdk, matrix
from series import parts_of, span_of

LOCKS = "java.util.concurrent.locks."
REENTRANT = LOCKS + "ReentrantLock$NonfairSync"
EVERY_JDK = [matrix(8), *VERSIONS, matrix(21), matrix(27)]


def java(version, classes, *arguments):
    return " ".join([f"{jdk(version)}/java -cp {classes}", *arguments])


def total(stacks, *names):
    return sum(n for stack, n in stacks.items() if set(names) <= set(stack))


@pytest.mark.parametrize("version", [*VERSIONS, matrix(21)])
def test_each_kind_of_lock_has_the_programs_own_time(host, classes, version):
    result = host.run("record -e lock -o out -- "
                      + java(version, classes, "Incidents contend"))
    stacks = stacks_of(host / "out")
    by_class = collections.Counter()
    for stack, time in stacks.items():
        by_class[stack[-1].split(".")[-1]] += time
    measured = {name: int(time) for name, time
                in map(str.split, result.stdout.splitlines())}
    assert {name: by_class[name] for name in measured} == pytest.approx(
        measured, rel=0.1)
    assert sum(by_class.values()) < 1.1 * sum(measured.values())
    assert not re.search("CountDownLatch|cut]", str(stacks))
    # The pool's threads can meet at the monitor that initializes a class.
    assert {stack[-1] for stack in stacks if "getTask" in str(stack)} <= {
        "int[]"}

    parks = jfr_events(host / "out/profile.jfr", "jdk.ThreadPark", depth=1)
    assert sum(nanoseconds(park["duration"]) for park in parks
               if park["parkedClass"]["name"] == "Incidents$Turnstile"
               ) == pytest.approx(by_class["Incidents$Turnstile"])


@pytest.mark.alone
@pytest.mark.parametrize("version", [17, matrix(11), matrix(21), matrix(25)])
def test_a_jvm_that_parks_all_the_time_is_sampled(host, classes, version):
    result = host.run("record -e lock -o out -- "
                      + java(version, classes, "Incidents busy"))
    assert "were SAMPLED" in Summary(result.stderr)["locks"]
    stacks = stacks_of(host / "out")
    assert total(stacks, "Incidents.queue") == pytest.approx(
        int(result.stdout), rel=0.25)
    assert total(stacks_of(host / "out", "--samples"), "Incidents.queue"
                 ) < 0.5 * int(result.stdout) / 3.3e6
    assert "jdk.jfr" not in str({stack[-1] for stack in stacks})


def test_the_owner_is_that_of_the_monitor_named(host, classes):
    result = host.run("record -e lock -o out -- "
                      + java(17, classes, "Incidents owners"))
    assert re.search(r'3 waits for Incidents.Ledger, [56]\d.*behind "early"',
                     Summary(result.stderr)["locks"])


@pytest.mark.parametrize("version, collector", [
    (25, "Z"), matrix(21, "Z"), matrix(27, "Z"), matrix(25, "Shenandoah")])
def test_a_cycle_of_monitors_is_found_in_a_heap_that_is_not_read(
        host, classes, version, collector):
    result = host.run(started(java(
        version, classes, f"-XX:+Use{collector}GC", "Incidents monitors"))
        + "record --no-switch -o out -p $jvm -d 0.7")
    assert "DEADLOCK of 2 threads" in Summary(result.stderr)["deadlock"]


@pytest.mark.parametrize("version", EVERY_JDK)
def test_threads_that_were_blocked_before_have_stacks(host, classes, version):
    result = host.run(started(java(version, classes, "Incidents hang"))
                      + "record -e wall,lock -o out -p $jvm -d 1.5")
    out = host / "out"
    wall, lock = stacks_of(out, "-e", "wall"), stacks_of(out, "-e", "lock")
    for name in "holder", "victim", "parker", "reader":
        assert total(wall, "java.lang.Thread.run", f"Incidents.{name}",
                     "[sleeping]") == pytest.approx(1.5e9, rel=0.15)
    assert total(lock, "Incidents.victim", "Incidents$Ledger"
                 ) == pytest.approx(1.5e9, rel=0.15)
    assert total(lock, "Incidents.parker", REENTRANT
                 ) == pytest.approx(1.5e9, rel=0.15)
    assert re.search(rf"Incidents.java:{line_in('Incidents.java', 'parker')} ",
                     output("convert", out, "-f", "top", "-e", "lock",
                            "--lines"))

    [wait] = [event for event in jfr_events(out / "profile.jfr",
                                            "jdk.JavaMonitorEnter")
              if event["eventThread"]["javaName"] == "victim"]
    assert wait["previousOwner"]["javaName"] == "holder"
    assert (f'Incidents$Ledger at {wait["address"]:#x}, 100.0% of that '
            'behind "holder"') in Summary(result.stderr)["locks"]
    assert "DEADLOCK" not in result.stderr
    with_own_time = [name for name, own in top(out, "-e", "wall") if own]
    assert set(with_own_time[-3:]) == {
        f"[{helper}]  [sleeping]"
        for helper in ("runtime", "collector", "compiler")}
    assert "helper threads, whose rows come last" in output(
        "convert", out, "-f", "top", "-e", "wall", "--rows", "3")


@pytest.mark.parametrize("version, options", [
    (17, ""), (25, ""), (25, "-XX:+UseCompactObjectHeaders"), matrix(8, ""),
    matrix(11, ""), matrix(21, ""), matrix(27, ""),
    matrix(17, "-XX:-UseCompressedOops -XX:-UseCompressedClassPointers")])
def test_a_deadlock_is_named_as_the_jvm_names_it(host, classes, version,
                                                 options):
    result = host.run(
        started(java(version, classes, options, "Incidents deadlock")) + f"""
        record --no-switch -e wall -o out -p $jvm -d 0.7
        {jdk(min(version, 25))}/jstack $jvm""")
    row = Summary(result.stderr)["deadlock"]
    assert row.count("DEADLOCK") == 1 and "of 3 threads" in row
    links = re.findall(r'^(.*) waits for the (\S+) at (\w+), held by (.*)',
                       row, re.M)
    tids = {name: int(tid, 0) for name, tid in re.findall(
        r'^"(.*)" #.* nid=(\w+) ', result.stdout, re.M)}

    def tid(text):
        return int(re.search(r"\(tid (\d+)\)", text)[1])

    third = tids["third with a long name"]
    assert {(tid(a), lock, tid(b)) for a, lock, _, b in links} == {
        (tids["first"], REENTRANT, tids["second"]),
        (tids["second"], "int[]", third),
        (third, "Incidents$Ledger", tids["first"])}
    assert {int(address, 16) for _, lock, address, _ in links
            if lock != REENTRANT} <= {int(address, 16) for address in
                                      re.findall(r"lock monitor (\w+)",
                                                 result.stdout)}
    assert b"DEADLOCK" in reader("convert", host / "out", "-f", "top").stderr


def test_each_recording_of_a_series_has_its_part_of_a_hang(host, classes):
    result = host.run(started(java(17, classes, "Incidents deadlock"))
                      + "record -e lock -o out --rotate 1.5 -d 4.5 -p $jvm")
    parts = parts_of(host / "out")
    assert len(parts) >= 2 and result.stderr.count("DEADLOCK") == len(parts)
    for part in parts[1:]:
        start, end = span_of(part)
        stacks = stacks_of(part)
        assert total(stacks, REENTRANT) == 3 * (end - start)
        assert total(stacks, "Incidents.victim") == 2 * (end - start)


@pytest.mark.parametrize("version", [matrix(21), 25])
def test_virtual_threads_show_their_waits_and_pinning(host, classes, version):
    result = host.run("record -e off-cpu,lock -o out -- "
                      + java(version, classes, "Carried turns"))
    waits = stacks_of(host / "out", "--threads")
    assert total(waits, "[virtual threads]", "Carried.slowBackend",
                 "[unmounted]") == pytest.approx(int(result.stdout), rel=0.1)
    assert total(waits, "Carried.pinnedSleep", "[pinned]"
                 ) == pytest.approx(0.5e9, rel=0.1)
    assert total(waits, "[pinned]") < 0.6e9
    assert "Carried.sleep" in Summary(result.stderr)["pinned"]
    assert total(stacks_of(host / "out", "-e", "lock"), "Carried.queued",
                 REENTRANT) == pytest.approx(0.8e9, rel=0.25)


@pytest.mark.parametrize("version", [matrix(21), 25, matrix(27)])
def test_virtual_threads_that_waited_before_are_found(host, classes, version):
    result = host.run(started(java(version, classes, "Carried hang")) + """
        record -e wall,lock -o out -p $jvm -d 2
        record -e wall -o outside --no-switch -p $jvm -d 0.2""")
    assert total(stacks_of(host / "out"), "Carried.stuck", "[unmounted]"
                 ) == pytest.approx(20 * 2e9, rel=0.15)
    assert result.stderr.count("whose waits are MISSING without the") == 1
    locks = stacks_of(host / "out", "-e", "lock", "--threads")
    assert total(locks, "[virtual threads]", "Carried.queued"
                 ) == pytest.approx(2e9, rel=0.15)
    assert total(locks, "Carried.enter") == pytest.approx(2e9, rel=0.15)
    assert re.search("^2 threads .* STILL WAITED .*\n.* cannot find one of "
                     "virtual threads", Summary(result.stderr)["stuck"])


@pytest.mark.parametrize("version", [matrix(21), 25])
def test_a_pinned_virtual_thread_has_its_waits_for_locks(host, classes,
                                                         version):
    host.run("record -e lock -o out -- "
             + java(version, classes, "Carried pinned"))
    locks = stacks_of(host / "out")
    assert total(locks, "Carried.queued") == pytest.approx(0.6e9, rel=0.15)
    assert 0.07e9 < total(locks, "java.util.concurrent.Semaphore") < 0.2e9
    assert not total(locks, "java.util.concurrent.locks.LockSupport.parkNanos")


def test_the_cost_of_many_virtual_waits_is_told(host, classes):
    result = host.run("record -e off-cpu -o out -- "
                      + java(25, classes, "Carried yields"))
    assert "has SLOWED the program" in result.stderr


def test_a_wait_ends_with_its_process(host, classes):
    host.run("record -e lock -o out -- sh -c "
             f"'{java(17, classes, 'Incidents exit')}; sleep 2'")
    assert 0.5e9 < total(stacks_of(host / "out"), "Incidents.victim") < 2e9


def test_live_warns_of_arrays_that_young_collections_pass_over(host, classes):
    host.run("record -e live -o out -- "
             + java(17, classes, "-XX:+UseG1GC -Xmn16m Incidents arrays"))
    assert re.search(rb"16,777,2\d\d bytes in large arrays .* MAY BE GARBAGE",
                     reader("convert", host / "out", "-f", "top").stderr)


@pytest.mark.parametrize("version, collector", [
    (17, "G1"), (25, "Serial"), matrix(11, "G1"), matrix(21, "Parallel"),
    matrix(25, "Z")])
def test_live_has_the_leak_and_no_garbage(host, classes, version, collector):
    result = host.run("record -e live,alloc -c 65536 -o out -- " + java(
        version, classes, f"-XX:+Use{collector}GC", "Incidents leak"))
    out = host / "out"
    live = stacks_of(out, "-e", "live")
    assert total(live, "Incidents.leak", "long[]") == pytest.approx(
        100_000 * 1024, rel=0.12)
    assert not total(live, "Incidents.cache") + total(live, "byte[]",
                                                      "Incidents.churn")
    assert top(out, "-e", "live")[0][0] == "Incidents.leak  long[]"
    assert top(out, "-e", "alloc")[0][0] == "Incidents.churn  byte[]"
    assert "LEAVES OUT" in Summary(result.stderr)["live"]
    assert sum(event["allocationSize"] for event in jfr_events(
        out / "profile.jfr", "profiler.LiveObject", depth=1)) == sum(
            live.values())


def test_a_leak_grows_through_a_series(host, classes):
    host.run(started(java(17, classes, "-Xmn8m Incidents grow"))
             + "record -e live -c 16384 -o out --rotate 1 -d 3.3 -p $jvm")
    parts = parts_of(host / "out")
    leaked = [total(stacks_of(part), "Incidents.leak") for part in parts]
    assert len(leaked) >= 2 and leaked == sorted(set(leaked))
    assert leaked[-1] > 1.5 * leaked[0] > 0
    assert all(top(part)[0][0] == "Incidents.leak  long[]" for part in parts)


@pytest.mark.parametrize("version", [17, matrix(25)])
def test_each_fault_of_a_service_is_the_first_row(host, version):
    host.run(tomcat(host.directory, version, "-Xmn16m TroubledShop", 8) + """
        wrk -t1 -c12 -d2s $url/supplier
        record -e wall,lock,live -o out -p $jvm -d 3
        sleep 0.1""")
    out = host / "out"
    assert top(out, "-e", "lock")[0][0] == f"TroubledShop.reserve  {REENTRANT}"
    assert top(out, "-e", "live")[0][0] == "TroubledShop.keepReceipt  long[]"

    start, end = span_of(out)
    hang = top(out, "-e", "wall")[0][0].split("  ")
    assert total(stacks_of(out, "-e", "wall"), "TroubledShop.askSupplier",
                 *hang) == pytest.approx(12 * (end - start), rel=0.02)

    waited = [int(so_far) for time, so_far in re.findall(
        r"^(\d+) (\d+)$", (host / "waited").read_text(), re.M)
        if start <= int(time) <= end]
    assert total(stacks_of(out, "-e", "lock"), "TroubledShop.reserve"
                 ) == pytest.approx(waited[-1] - waited[0], rel=0.1)


def test_an_event_that_is_not_given_is_refused(host, classes):
    def refusal(script, status=1):
        return re.findall(r"the event '(\w+)' is REFUSED: (.*);",
                          host.run(script, status).stderr)

    assert refusal("sleep 100 & record -e lock -o never -p $!") == [
        ("lock", "only a runtime can give it, and there is none")]
    assert not (host / "never").exists()

    busy = "node -e 'for (let i = 0; i < 1e8; i++);'"
    assert refusal(f"record -e live -o out -- {busy}") == [
        ("live", "Node cannot give it")]
    assert not (host / "out/profile.jfr").exists()
    assert refusal(f"record -e alloc,cpu -o out -- {busy}", 0) == [
        ("alloc", "Node cannot give it")]
    assert refusal('"$READER" convert out -e alloc -f top') == [
        ("alloc", "Node cannot give it")]

    [(event, reason)] = refusal("record -e live -o out -- "
                                + java(8, classes, "Incidents leak"))
    assert event == "live" and "cannot sample allocations" in reason
