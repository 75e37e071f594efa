# SPDX-License-Identifier: GPL-2.0-only
"""Which loads the page takes for recompilations."""

import gzip

import pytest

from commands import output_of
from jvm_journals import JvmJournal
from rig import ROOT

DOTNET = "void [App] App::Run(!!0)"


def hotspots_stubs(journal):
    for name in 5 * ["I2C/C2I adapters", "vtable stub",
                     "Ljava/lang/invoke/MethodHandle;linkToStatic(I)V"]:
        journal.compile(1, name, "")


def other_stubs(journal):
    for name in 5 * ["stub Allocate<FixupPrecode>", "Builtin:ArrayMap",
                     "RegExp:a+b", "py::<lambda>:/a.py"]:
        journal.load(1, 1, name)


def overloads(journal):
    for parameter in "BCDFI":
        journal.compile(1, f"LA;add({parameter})V", "C1")


def hidden_classes(journal):
    for number in range(5):
        journal.compile(1, f"LLambdaForm$MH.0x0{number};invoke()V", "C1")


def announced_twice(journal):
    journal.compile(2, "LA;f()V", "C1", over=journal.compile(1, "LA;f()V",
                                                             "C1"))


def snippets(journal):
    for _ in range(5):
        journal.load(1, 1, "Eval:~ :1:1")


def generics(journal):
    for _ in range(5):
        journal.load(1, 1, DOTNET + "[QuickJitted]")


def prologue(journal):
    for name in "m:f/1-CodeInfoPrologue", "m:f/1":
        journal.load(1, 1, name, "m.erl", [3])


def processes(journal):
    for pid in range(10, 15):
        journal.samples([2], pid, pid,
                        [journal.load(1, pid, "JS:*g /a.js:5:1")])


def execs(journal):
    for time in range(1, 6):
        journal.thread(10, 10, "java", exec_at=time)
        code = journal.load(time + 0.5, 10, DOTNET + f"[Tier{time}]")
    journal.samples([6], 10, 10, [code])


def open_table(browser, directory, *options):
    output_of("convert", directory, "-o", directory / "page.html", *options)
    page = browser.open(directory / "page.html")
    page.keys("3")
    page["#sort-loads"].click()
    return page, [(row[5], row[4]) for row in page.cells("tbody tr", "td")]


@pytest.mark.parametrize("add_namesakes", [
    hotspots_stubs, other_stubs, overloads, hidden_classes, announced_twice,
    snippets, generics, prologue, processes, execs])
def test_namesakes_are_no_recompilations(browser, tmp_path, add_namesakes):
    journal = JvmJournal()
    journal.load(0, 1, "JS:~f /a.js:1:1")
    journal.samples([9], 1, 1, [journal.load(8, 1, "JS:*f /a.js:1:1")])
    add_namesakes(journal)
    page, rows = open_table(browser, journal.write(tmp_path, 10))
    assert page.text("#loads").endswith(" code loads, 1 recompiled")
    assert rows[0] == ("f (a.js:1)", "2")
    assert {loads for _, loads in rows[1:]} == {"1"}


def test_recompilations_are_found_in_each_runtime(browser, tmp_path):
    journal = JvmJournal()
    for tid in 1, 2:
        journal.thread(1, tid, "app")
    for time, mark in enumerate("~^***"):
        code = journal.load(time, 1, f"JS:{mark}f /a.js:1:1")
    for time, tier in enumerate(["C1", "C1", "C2", "C2"]):
        journal.compile(time, "LA;add(I)V", tier, tid=1 + time % 2)
    journal.compile(5, "LA;add(J)V", "C1")
    for time, tier in enumerate(["QuickJitted", "OptimizedTier1OSR",
                                 "OptimizedTier1OSR"]):
        journal.load(time, 1, f"{DOTNET}[{tier}]", tid=1 + time % 2)
    for time in range(2):
        journal.load(time, 1, "own", "own.c", [1])
    journal.samples([9], 1, 1, [code])
    journal.write(tmp_path, 10)

    page, rows = open_table(browser, tmp_path)
    assert page.text("#loads") == "15 code loads, 10 recompiled"
    assert rows == [("f (a.js:1)", "5"), ("A.add", "4"),
                    ("App::Run(!!0)", "3"), ("own", "2")]
    page, _ = open_table(browser, tmp_path, "--tiers")
    assert page.text("#loads") == "15 code loads, 10 recompiled"


def test_the_stubs_of_a_real_jvm_are_no_recompilations(browser, tmp_path):
    (tmp_path / "journal").write_bytes(gzip.decompress(
        (ROOT / "selftests/recordings/1/java.journal.gz").read_bytes()))
    page, rows = open_table(browser, tmp_path)
    assert page.text("#loads") == "379 code loads, 0 recompiled"
    assert rows[0][1] == "1"
