# SPDX-License-Identifier: GPL-2.0-only
"""-e jit on the JVM, beside the JVM's own logs."""

import re

import pytest

from cures import Summary
from jvms import line_in, started
from readers import collection_ids, jfr_events, nanoseconds
from reports import Report
from runtimes import jdk, matrix
from series import parts_of

# The tests' JDK 27 has a loader of its own, so only -p gives it the agent.
VERSIONS = [17, matrix(21), matrix(25)]
QUIET = "-XX:CompileCommand=quiet -XX:CompileCommand="
CAUSES = {
    "deopt": ("", "total", "is deoptimized again and again", "class_check"),
    "virtual": ("", "total", "has a hot virtual call, which was not inlined",
                "in Causes$Net.of"),
    "stuck": (f"{QUIET}exclude,Causes::stuck", "stuck",
              "is hot, but still interpreted", "Its bytecode has 28 bytes"),
    "call": (f"{QUIET}dontinline,Causes::mix", "mixAll",
             "has a hot call of Causes.mix, which was not inlined",
             "reason: disallowed by CompileCommand"),
    "calls": (f"{QUIET}dontinline,Causes::mix", "mixOften",
              "has calls that are hot together, and were not inlined",
              "CompileCommand.\n       The samples come from 20 places"),
}


def java(version, classes, options, arguments):
    return f"{jdk(version)}/java {options} -cp {classes} Causes {arguments}"


@pytest.mark.unsanitized
@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("version", VERSIONS)
def test_a_planted_cause_is_the_first_finding(host, classes, version, cause):
    options, method, fact, evidence = CAUSES[cause]
    summary = host.run("record -o out --write none -e jit -- " + java(
        version, classes, f"-Xbatch {options}", f"{cause} 2000")).stderr
    report = Report(host / "out")
    assert report.findings[0] == (
        f"Causes.{method} (Causes.java:{line_in('Causes.java', method)}) "
        + fact)
    assert evidence in report.text
    assert report.findings[0] in Summary(summary)["findings"]


@pytest.mark.parametrize("version, collector", [
    (17, "G1"), matrix(11, "G1"), matrix(17, "Parallel"), matrix(21, "Serial"),
    matrix(25, "G1")])
def test_a_healthy_program_has_its_logs_pauses_and_no_finding(
        host, classes, version, collector):
    result = host.run("record -o out -e jit -- " + java(
        version, classes, f"-Xmx64m -XX:+Use{collector}GC -Xlog:gc:file=gc",
        "healthy 1500"))
    assert result.stdout == "ready\n"
    report = Report(host / "out")
    assert report.findings == [] and report.kinds()["collector"] > 1
    assert ("use JDK 17" in report["missing"]) == (version == 11)

    # Serial also logs a young collection that it skips for a full one.
    logged = {int(id): float(ms) for id, before, after, ms in re.findall(
        r"GC\((\d+)\) Pause Young.* (\d+)M->(\d+)M.* ([\d.]+)ms",
        (host / "gc").read_text()) if before != after}
    ours = {e["gcId"]: nanoseconds(e["duration"]) / 1e6 for e in jfr_events(
        host / "out/profile.jfr", "jdk.GCPhasePause") if e["gcId"] in logged}
    # The flight recorder takes a few collections to start, and to stop.
    assert len(ours) > 10 and len(logged) - len(ours) <= 4
    assert sorted(ours) == [id for id in logged
                            if min(ours) <= id <= max(ours)]
    assert sum(ours.values()) == pytest.approx(
        sum(logged[id] for id in ours), rel=0.1, abs=0.2 * len(ours))


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", VERSIONS)
def test_the_users_recording_keeps_its_events_and_agrees_with_ours(
        host, classes, version):
    result = host.run("record -o out -e jit -- " + java(
        version, classes, "-XX:StartFlightRecording=filename=own.jfr,"
        "settings=profile", "deopt 1000"))
    assert "has a flight recording of its own" in result.stderr

    def deopts(events):
        return [(e["compileId"], e["lineNumber"], e["bci"], e["reason"])
                for e in sorted(events, key=lambda e: e["startTime"])
                if e["method"]["name"] == "total"]

    theirs = jfr_events(host / "own.jfr", "jdk.Deoptimization")
    assert len(deopts(theirs)) > 3 and all(e["stackTrace"] for e in theirs)
    assert sorted(deopts(theirs)) == sorted(deopts(jfr_events(
        host / "out/profile.jfr", "jdk.Deoptimization")))
    assert len(jfr_events(host / "own.jfr", "jdk.ExecutionSample", 1)) > 10


@pytest.mark.unsanitized
@pytest.mark.parametrize("version, options, why", [
    (17, "-XX:StartFlightRecording=disk=false", "disk=false"),
    (17, "--limit-modules java.base", "--add-modules jdk.jfr"),
    matrix(8, "", "use JDK 11 or later")])
def test_a_jvm_that_cannot_give_events_says_why(host, classes, version,
                                                options, why):
    summary = Summary(host.run("record -o out --write none -e jit -- "
                               f"{jdk(version)}/java {options} -cp {classes} "
                               "Split 0.3").stderr)
    assert why in summary["missing"] and not summary["pauses"]


@pytest.mark.parametrize("version", [17, matrix(11), matrix(25), matrix(27)])
def test_an_attached_jvm_gives_each_pause_to_one_period_and_is_left_clean(
        host, classes, version):
    # A full collection would leave a gap in the ids.
    options = "-Xmn64m -Xms512m -XX:+UseSerialGC"
    result = host.run(started(java(
        version, classes, options, "healthy 200000")) + f"""
        record -o out -e jit --write jfr --rotate 1 -d 3 -p $jvm
        {jdk(17)}/jcmd $jvm JFR.check
        test ! -e /tmp/.jitprof-$jvm""")
    assert "No available recordings" in result.stdout
    ids = [collection_ids(part) for part in parts_of(host / "out")]
    joined = sum(ids, [])
    assert len(ids) > 1 and all(ids)
    assert joined == list(range(joined[0], joined[-1] + 1))


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", [17, matrix(11), matrix(25)])
def test_what_main_chooses_holds_or_is_said_not_to(host, classes, version):
    result = host.run("record -o out --write none -e jit -- "
                      f"{jdk(version)}/java -cp {classes} Settles 1500")
    summary = Summary(result.stderr)
    assert result.stdout == "Asia/Tokyo 1\n"
    assert "give that property with -D" in summary["notes"]
    assert "LOST ITS FIRST EVENTS" in summary["notes"]
    assert "disk=false" in summary["missing"]
    assert "RedefineClasses" not in summary["pauses"]


@pytest.mark.unsanitized
def test_a_killed_jvm_is_said_to_lack_its_last_events(host, classes):
    line = java(17, classes, "-Djava.io.tmpdir=.", "healthy 200000")
    result = host.run(f"""
        record -o out --write none -e jit -- bash -ec '
            {started(line)}
            sleep 0.2; kill -KILL $jvm; wait $jvm || true'""")
    assert "without its shutdown hooks" in Summary(result.stderr)["missing"]


@pytest.mark.matrix
def test_the_module_links_deoptimizations_to_their_code(guest, classes):
    guest.run("record -F 199 -o out --write none -e jit -- "
              + java(17, classes, "-Xbatch -XX:+UseSerialGC", "deopt 6000"))
    assert re.search(r"deoptimized.*class_check at Causes.java",
                     Report(guest / "out", "--rows", "all").text)
