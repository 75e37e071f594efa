# SPDX-License-Identifier: GPL-2.0-only
"""Selecting and grouping processes and threads, and processes' titles.
program_journals.build() has the numbers."""

import collections
import re

import pytest

import program_journals
from commands import reader, unpacked
from cures import Summary
from journals import Journal
from nodes import started, while_working
from readers import stacks_of
from runtimes import matrix, node
from series import parts_of


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return program_journals.build(tmp_path_factory.mktemp("groups"))


def roots(recording, *options):
    """The samples under each root frame."""
    counts = collections.Counter()
    for stack, count in stacks_of(recording, *options).items():
        counts[stack[0]] += count
    return counts


def test_collapsed_stacks_have_processes_only_when_asked(recording):
    assert "java Shop" not in roots(recording)
    assert roots(recording, "--processes") == {
        "java Shop": 630, "zip pid=20": 200, "zip pid=21": 100, "kworker": 70}


def test_many_processes_of_one_title_are_one(tmp_path):
    journal = Journal()
    for pid in range(1, 10):
        journal.thread(pid, pid, "cc1")
        journal.samples([1], pid, pid, [journal.load(0, pid, "_start")])
    assert roots(journal.write(tmp_path, 2), "--processes") == {"cc1": 9}


@pytest.mark.parametrize("options, expected", [
    ("--pid 20", {"[zip tid=20]": 200}),
    ("--pid 20,30 --pid 21", {"[zip tid=20]": 200, "[zip tid=21]": 100,
                              "[kworker tid=30]": 70}),
    ("--thread worker-", {"[worker-1 tid=2]": 300, "[worker-2 tid=3]": 100}),
    ("--thread ^VM --thread 21", {"[VM Thread tid=6]": 25,
                                  "[zip tid=21]": 100}),
    ("--thread worker --pid 30", {"[kworker tid=30]": 70})])
def test_selecting_processes_and_threads(recording, options, expected):
    assert roots(recording, "--threads", *options.split()) == expected


@pytest.mark.parametrize("pids", ["20 21", "20\n21\n", "20, 21"])
def test_pids_may_be_listed_as_by_pidof_and_pgrep(recording, pids):
    assert roots(recording, "--processes", "--pid", pids) == {
        "zip pid=20": 200, "zip pid=21": 100}


@pytest.mark.parametrize("option, status, message", [
    ("--pid=5", 1, "give --pid one of 1 (java Shop) 63."),
    ("--pid=5,20", 0, "has no samples of process 5"),
    ("--pid=", 2, "--pid cannot be"),
    ("--thread=main", 1, "are [worker-*] ")])
def test_a_choice_that_matches_nothing_is_told(recording, option, status,
                                               message):
    result = reader("convert", recording, "-f", "top", option)
    assert result.returncode == status and message in result.stderr.decode()


def test_pools(tmp_path):
    pools = {
        "pool-1-thread-*": ["pool-1-thread-1", "pool-1-thread-12"],
        "pool-2-thread-*": ["pool-2-thread-1", "pool-2-thread-2"],
        "Thread-* (run)": ["Thread-1 (run)", "Thread-2 (run)"],
        "C1 CompilerThre": ["C1 CompilerThre", "C1 CompilerThre"],
        "C2 CompilerThread*": ["C2 CompilerThread0", "C2 CompilerThread1"],
        "C2 CompilerThre": ["C2 CompilerThre"],
        "python3": ["python3", "python3"]}
    journal = Journal()
    code = journal.load(0, 1, "_start")
    for tid, name in enumerate(sum(pools.values(), []), 1):
        journal.thread(1, tid, name)
        journal.samples([1], 1, tid, [code])
    assert roots(journal.write(tmp_path, 2), "--pools") == {
        f"[{pool}]": len(threads) for pool, threads in pools.items()}


def test_top_by_process_and_pool(recording):
    def first_rows(*options):
        text = reader("convert", recording, "-f", "top", "--own", *options)
        return re.findall(r"(\d+)  (\[.*)", text.stdout.decode())[:2]

    assert first_rows("--pools") == [("350", "[worker-*] Shop.price"),
                                     ("300", "[zip] deflate (zip)")]
    assert first_rows("--processes") == [
        ("350", "[java Shop] Shop.price"),
        ("200", "[zip pid=20] deflate (zip)")]


def test_the_summary_lists_the_processes(recording):
    summary = Summary(reader("convert", recording).stderr.decode())
    assert re.findall(r"\d+ \(.*?\)", summary["processes"]) == [
        "1 (java Shop)", "20 (zip)", "21 (zip)", "30 (kworker)"]


def test_a_recording_without_titles_has_the_name_at_the_exec(tmp_path):
    journal = Journal(whole_machine=True)
    journal.thread(1, 1, "node", exec_at=1)
    journal.add(259, 2, bytes([1, 0, 0, 0] * 2) + bytes(8) + b"MainThread\0")
    journal.samples([3], 1, 1, [journal.load(2, 1, "_start")])
    assert roots(journal.write(tmp_path, 4)) == {"node": 1}


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", [24, matrix(20), matrix(26)])
def test_a_node_is_titled_by_its_script(host, browser, version):
    (host / "server.js").write_text("""
        console.log('ready');
        for (const end = Date.now() + 1000 * process.argv[2];
             Date.now() < end;);""")
    command = f"{node(version)} -r fs --stack-size=900 ./server.js"
    host.run(f"""
        record -o series --rotate 1 --write none -- {command} 1.3 secret
        {started(f"{command} 60")}
        {while_working(10)}""")

    browser.open(host / "out/flamegraph.html")
    assert browser.driver.title == "node server.js"
    for part in parts_of(host / "series")[:2]:
        assert roots(part, "--processes").most_common(1)[0][0] == (
            "node server.js")
    journal = unpacked(parts_of(host / "series")[0] / "journal")
    assert b"node server.js" in journal and b"secret" not in journal
