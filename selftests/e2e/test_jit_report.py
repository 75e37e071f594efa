# SPDX-License-Identifier: GPL-2.0-only
"""-f jit, JFR and the page, for made-up runtime events."""

import pytest

import jit_journals
from commands import output, reader
from jit_journals import BASELINE, ROUTINE, JvmJournal
from journals import WALL_TIME
from pages import data_of, list_of, show, shown_pages  # noqa: F401
from readers import epoch_ns, jfr_events, nanoseconds
from reports import Report

FINDINGS = [
    "Shop.churn (Shop.java:9) is deoptimized again and again",
    "Shop.stuck (Shop.java:7) is hot, but still in a quick tier",
    "Shop.main (Shop.java:7) has a hot call of Shop.small, which was not "
    "inlined"]


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    return jit_journals.troubled(tmp_path_factory.mktemp("jit") / "out")


def test_findings_are_ranked_by_their_samples_and_have_evidence(troubled):
    report = Report(troubled)
    assert report.findings == FINDINGS
    for text in ["1. 45.0%", "2. 30.0%", "3. 15.0%", "3 times, in 3 rounds",
                 "from 0.400 s to 1.000 s: 3 for class_check",
                 "gave up on it: out of nodes", "reason: <b>too big</b>"]:
        assert text in report.text
    assert report.kinds() == {"optimized": 65, "quick tiers": 35}
    assert report.compilations("Shop.churn")[0] == [
        "0.100 s", "C2", "512", "300",
        "deoptimized at 0.400 s: class_check at Shop.java:9"]


def test_a_collection_in_a_safepoint_is_one_pause(troubled):
    report = Report(troubled)
    assert report["pauses"] == ("2.0% of 2.00 s, in 2 pauses of 40.0 ms in "
                                "all; the longest took 30.0 ms (G1Collect)\n")
    assert report["events"].startswith("2 collections with 36.0 ms of pauses")


def test_a_range_has_only_its_own_events_and_earlier_decisions(troubled):
    report = Report(troubled, "--from", "1.65")
    assert report.findings == FINDINGS[2:]
    assert "too big" in report.text and report.count("deoptimization") == 0
    assert report.count("inlining decision") == 0
    assert report["pauses"] == "none in 350 ms\n"


@pytest.mark.parametrize("in_series, pauses", [
    (False, "40.0% of 1.00 s, in 2 pauses of 900 ms"),
    (True, "70.0% of 1.00 s, in 1 pause of 700 ms")])
def test_a_pause_across_a_boundary_is_in_the_period_in_which_it_ends(
        tmp_path, in_series, pauses):
    journal = JvmJournal(in_series=in_series)
    journal.watch(0, 1000)
    journal.run(range(1000), journal.method(0, "work")[0])
    journal.collection(-400, 1, 698)
    journal.collection(900, 2, 198)
    out = journal.write(tmp_path / "out", 1000)
    assert Report(out)["pauses"].startswith(pauses)
    assert Report(out, "--to", "0.2")["pauses"].startswith("100.0% of 200 ms")

    output("convert", out, "-o", tmp_path / "a.jfr")
    first = jfr_events(tmp_path / "a.jfr", "jdk.GCPhasePause")[0]
    assert (epoch_ns(first["startTime"]) - WALL_TIME,
            nanoseconds(first["duration"])) == (-399e6, 698e6)


def test_what_any_program_has_is_no_finding(tmp_path):
    journal = JvmJournal()
    journal.watch(0, 3700)
    # One wrong guess, in four pieces of code that exist at once.
    pieces = [journal.method(0, "guess") for _ in range(4)]
    journal.run(range(500), pieces[0][0])
    for _, id in pieces * 2:
        journal.deopt(500 + id / 10, "guess", id)
    # Steps between tiers, and a slow start that ends in optimized code.
    for time in range(500, 1000, 100):
        addr, id = journal.method(time, "steps")
        journal.run(range(time, time + 100), addr)
        journal.deopt(time + 99.5, "steps", id, flags=ROUTINE)
    journal.run(range(1000, 1500), journal.method(1000, "late", BASELINE)[0])
    journal.run(range(1500, 1600), journal.method(1500, "late")[0])
    # A call that takes long, and a recursion.
    main = journal.method(1600, "main")[0]
    looping = journal.method(1600, "looping", code=jit_journals.LOOPING)[0]
    again = journal.method(1600, "again", code=jit_journals.STRAIGHT)[0] + 2
    journal.run(range(1600, 2300), main, looping + 2)
    journal.run(range(2300, 3000), main, again + 1, again)
    # A callee that has no loop, but is long.
    unrolled = journal.method(3000, "unrolled",
                              code=b"\x90" * 2000 + b"\xc3")[0]
    journal.run(range(3000, 3700), main, unrolled + 2)
    assert Report(journal.write(tmp_path / "out", 3700)).findings == []


def test_the_warm_up_ends_where_cold_code_does(tmp_path):
    journal = JvmJournal()
    cold, hot = (journal.method(0, "f", flags)[0] for flags in (BASELINE, 0))
    journal.run([*range(401), *range(1500, 1520)], cold)
    journal.run([*range(401, 1500), *range(1520, 2000)], hot)
    report = Report(journal.write(tmp_path / "out", 2000))
    assert report["warm-up"].startswith("400 ms; after that")
    assert report["pauses"] == "not known\n"
    assert "record with -e jit" in report["missing"]


def test_the_jdk_reads_the_events_under_its_own_types(troubled, tmp_path):
    output("convert", troubled, "-o", tmp_path / "a.jfr")
    events = jfr_events(tmp_path / "a.jfr", "jdk.GarbageCollection,"
                        "jdk.Deoptimization,jdk.CompilerInlining,"
                        "jdk.ExecuteVMOperation,jdk.Compilation")

    def having(field):
        return [event for event in events if field in event]

    assert [(e["name"], e["cause"], nanoseconds(e["duration"]))
            for e in having("cause")] == [("G1New", "Evacuation", 28e6),
                                          ("G1New", "Evacuation", 8e6)]
    assert [(e["method"]["name"], e["lineNumber"], e["bci"], e["reason"])
            for e in having("action")] == 3 * [("churn", 9, 3, "class_check")]
    assert [(e["caller"]["name"], e["callee"]["name"], e["succeeded"])
            for e in having("callee")] == [("main", "small", False)]
    assert [e["operation"] for e in having("operation")] == 2 * ["G1Collect"]
    assert [(e["method"]["name"], e["succeded"])
            for e in having("succeded")] == [("stuck", False)]


@pytest.mark.parametrize("options, message", [
    ("-f jit --tiers", "leave out --own and --tiers"),
    ("-f annotate", "give --function"),
    ("-f annotate --function nothing", "no function with code matches"),
    ("-f top --function f", "--function has no effect"),
    ("-f tree --function f", "add --embed-code")])
def test_options_that_cannot_work_are_refused(troubled, options, message):
    result = reader("convert", troubled, *options.split())
    assert result.returncode and message in result.stderr.decode()


def test_collapsed_stacks_have_no_code():
    result = reader("convert", "-", "-f", "jit", data=b"a;b 1\n")
    assert result.returncode and b"there is no code in" in result.stderr


def test_the_page_has_lanes_findings_and_compilations(show):  # noqa: F811
    page = show(make=jit_journals.troubled)
    assert page.cells("#kinds", "b, span:has(span)") == [
        ["3 findings", "quick tiers 35.00%", "optimized 65.00%"]]
    tip = page.hover(page.moment(0.258, y=160))
    assert (tip["Kind of code"], tip["Pauses"]) == ("100.00% optimized",
                                                    "30 ms  G1Collect")
    assert page.hover(page.moment(399.5 / 2000, y=180))["Deoptimized"] == (
        "Shop.churn, line 9: class_check")

    page.press("#jit summary")
    assert page.cells("#jit .finding", "button") == [[f] for f in FINDINGS]
    assert "<b>too big</b>" in page.text("#jit-details")
    page.press("#jit .finding button")
    assert FINDINGS[0] in page.text("#panel .finding")
    assert list_of(page, "compilations")[2] == [
        "0.700 s", "512", "300",
        "C2  deoptimized at 1.000 s: class_check at Shop.java:9"]


def test_a_page_holds_code_only_when_asked(show, shown_pages):  # noqa: F811
    assert b"addq" not in data_of(shown_pages(jit_journals.troubled))
    page = show("--embed-code", make=jit_journals.troubled)
    page.keys("3")
    page.search("small")
    page.press("#table tbody tr")
    page.press("#panel .listing summary")
    page.wait(lambda: page.all("#panel .hot"))
    assert page.text("#panel .hot").split()[:2] == ["100.0%", "300"]
    assert "addq    %rdi, %rax" in page.text("#panel .hot")
