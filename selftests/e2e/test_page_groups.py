# SPDX-License-Identifier: GPL-2.0-only
"""Own code, pools and processes: the page must agree with collapsed stacks.
program_journals.build() has the numbers."""

import gzip

import pytest

import program_journals
from commands import output
from pages import table_of, trail_of
from readers import collapsed
from rig import ROOT


def real_jvm(directory):
    (directory / "journal").write_bytes(gzip.decompress(
        (ROOT / "selftests/recordings/2/java.journal.gz").read_bytes()))
    return directory


def stacks_in_tree(page):
    """Opens every row, and returns the self of each stack."""
    rows = page.run("""
        for (let twist; twist = document.querySelector(
          '#tree [aria-expanded=false] .twist');) twist.click();
        return [...document.querySelectorAll('#tree [role=treeitem]')]
          .map((row) => [Number(row.ariaLevel),
            ...['.name', '.amount ~ .amount']
              .map((cell) => row.querySelector(cell).textContent)]);""")
    path, stacks = [], {}
    for level, name, count in rows[1:]:
        path[level - 2:] = [name.removeprefix("~ ")]
        if count != "0":
            stacks[tuple(path)] = int(count.replace(",", ""))
    return stacks


@pytest.mark.parametrize("make, event, keys, options", [
    (program_journals.build, "cpu", "", "--processes"),
    (program_journals.build, "cpu", "o", "--processes --own"),
    (program_journals.build, "cpu", "og", "--processes --own --pools"),
    (program_journals.build, "cpu", "gt", "--processes --threads"),
    (program_journals.build, "off-cpu", "o", "--processes --own"),
    (real_jvm, "cpu", "o", "--own")])
def test_the_switches_give_what_the_options_give(show, shown_pages, make,
                                                 event, keys, options):
    page = show(make=make, address=f"view=tree&weights=0&event={event}")
    page.keys(keys)
    assert stacks_in_tree(page) == collapsed(output(
        "convert", shown_pages(make).parent, "-f", "collapsed", "--samples",
        "-e", event, *options.split()))


def test_the_options_only_set_how_the_page_opens(show):
    page = show("--own", "--pools", make=program_journals.build)
    assert page.hover(page.frame(0.5, 2))["name"] == "[worker-*]"
    assert page.hover(page.frame(0.5, 3))["name"] == "Shop.run"
    assert "No own code 30.00%" in page.text("#legend")
    page.keys("3")
    assert [row[1::4] for row in table_of(page)[:3]] == [
        ["350", "Shop.price"], ["300", "deflate"], ["150", "[compiler]"]]
    page.keys("1", "o", "g")
    assert page.hover(page.frame(0.5, 2))["name"] == "start_thread"


def test_the_list_of_processes(show):
    page = show(make=program_journals.build)
    assert page.cells("#process", "option") == [[
        "All processes", "java Shop (1)", "zip (20)", "zip (21)",
        "kworker (30)"]]
    page.choose("#thread", "worker-1 (2)")
    page.choose("#process", "zip (21)")
    assert page.text("#shown") == "100 samples selected"
    assert page.cells("#thread", "option") == [["All threads", "zip (21)"]]
    page.click(page.frame(0.5, 1))
    assert (trail_of(page), page.text("#panel")) == (["all", "zip pid=21"], "")
    page.go(-2)
    assert page.text("#shown") == "300 samples selected"
    assert page.cells("#process, #thread", ":checked") == [
        ["All processes"], ["worker-1 (2)"]]
