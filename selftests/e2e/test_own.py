# SPDX-License-Identifier: GPL-2.0-only
"""--own, and the places of states and classes. program_journals.build() has
the numbers."""

import collections
import re
import shutil

import pytest

import program_journals
from commands import output, reader
from cures import Summary
from pprof import Pprof
from readers import jfr_samples, names, stacks_of
from runtimes import dotnet, fetch, node

FOLDED = {
    ("Shop.run", "Shop.price"): 350,
    ("Shop.run", "Interpreter"): 30,
    ("Shop.run", "[unknown]"): 20,
    ("[compiler]",): 150,
    ("[collector]",): 60,
    ("[runtime]",): 5,
    ("[native code in rocksdb:low]",): 15,
    ("_start", "deflate"): 300,
    ("[kernel]",): 70,
}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return program_journals.build(tmp_path_factory.mktemp("own"))


def rows(recording, *options):
    """Self, total and the text of each row of top."""
    return re.findall(r"^ *\S+% +(\S+) +\S+% +(\S+)  (.*)",
                      output("convert", recording, "-f", "top", *options),
                      re.M)


def test_frames_are_folded_into_the_programs(recording):
    assert stacks_of(recording, "--own") == FOLDED


def test_jfr_and_pprof_are_folded_too(recording, tmp_path):
    for name in "profile.jfr", "profile.pprof":
        output("convert", recording, "--own", "-e", "cpu", "-o",
               tmp_path / name)
    (tmp_path / "journal").symlink_to(recording / "journal")
    samples = jfr_samples(tmp_path)
    assert sum(names(s) == ["price", "run"] for s in samples) == 350
    assert sum(names(s) == ["[compiler]"] for s in samples) == 150
    in_pprof = collections.Counter()
    for sample in Pprof(tmp_path / "profile.pprof").samples:
        stack = [name for [(name, _, _)] in reversed(sample[0])]
        in_pprof[tuple(stack)] += sample[1]["samples"]
    assert in_pprof == FOLDED


def test_patterns_see_the_folded_frames_and_the_stand_ins(recording):
    assert stacks_of(recording, "--own", "-I", "^page_fault$") == {
        ("Shop.run", "Shop.price"): 200}
    assert stacks_of(recording, "--own", "-I", r"^\[co") == {
        ("[compiler]",): 150, ("[collector]",): 60}


def test_the_summary_has_the_programs_functions(recording):
    summary = Summary(reader("convert", recording).stderr.decode())
    assert re.findall(r"([\d.]+)%  (.*)", summary["hottest"])[:4] == [
        ("35.0", "Shop.price"), ("30.0", "deflate"), ("15.0", "[compiler]"),
        ("7.0", "[kernel]")]
    assert summary["folded"].startswith("73.0% ")


@pytest.mark.parametrize("own", [[], ["--own"]])
def test_a_state_or_a_class_is_shown_with_its_place(recording, own):
    assert rows(recording, "-e", "off-cpu", *own)[:3] == [
        ("600", "600", "Shop.ship  [sleeping]"),
        ("300", "300", "Shop.bill  [sleeping]"),
        ("100", "100", "[collector]  [sleeping]")]
    assert rows(recording, "-e", "off-cpu", "--lines", *own)[0][2] == (
        "Shop.ship  Shop.java:11  [sleeping]")
    assert rows(recording, "-e", "alloc", *own)[:3] == [
        ("3,000", "3,000", "Shop.pack  byte[]"),
        ("1,000", "1,000", "Shop.label  byte[]"), ("0", "4,000", "byte[]")]
    assert rows(recording, "-e", "lock", *own)[0] == (
        "40", "40", "Shop.audit  java.lang.Object")


def test_a_folded_wait_keeps_its_state(recording):
    assert stacks_of(recording, "--own", "-e", "off-cpu", "--samples") == {
        ("Shop.run", "Shop.ship", "java.lang.Thread.sleep", "[sleeping]"): 1,
        ("Shop.run", "Shop.bill", "java.lang.Thread.sleep", "[sleeping]"): 1,
        ("[collector]", "[sleeping]"): 1}


def test_sorting_by_total(recording):
    assert rows(recording, "--own", "--sort", "total")[:3] == [
        ("0", "400", "Shop.run"), ("350", "350", "Shop.price"),
        ("300", "300", "deflate (zip)")]


def test_totals_are_said_to_lack_the_cut_stacks():
    text = reader("convert", "-", "-f", "top", "--sort", "total",
                  data=b"main;f 3\n[cut];f 1\n").stdout.decode()
    assert "totals may be too low by up to 25.0%" in text


def test_a_diff_has_places_and_sorts_by_total(recording, tmp_path):
    journal = program_journals.ProgramJournal(
        {"cpu": program_journals.CLOCK, "off-cpu": program_journals.LEAVE,
         "alloc": program_journals.ALLOC, "lock": program_journals.LOCK})
    program_journals.add_jvm(journal)
    for time in range(4, 9):
        journal.allocate(time, "LShop;label()V", "[B")
    new = journal.write(tmp_path, 1000)

    def grown(*options):
        text = output("diff", recording, new, "--no-scale", "-e", "alloc",
                      *options)
        return re.findall(r"\+5,000 +\S+ +\S+  (\S.*)", text)

    assert grown() == ["Shop.label  byte[]"]
    assert grown("--sort", "total") == [
        "Shop.label", "Shop.label  byte[]", "byte[]"]


@pytest.mark.parametrize("options, message", [
    ("-f perf -o x.data --own", "--own has no effect on the format perf"),
    ("-f top --sort name", "give it self or total"),
    ("-f collapsed --sort total", "--sort has no effect"),
    ("-f top --embed-source", "--embed-source has no effect")])
def test_options_without_effect_are_refused(recording, options, message):
    result = reader("convert", recording, *options.split())
    assert result.returncode == 2 and message in result.stderr.decode()


@pytest.mark.parametrize("option", [
    "--own", "--pid=1", "--thread=a", "--pools", "--processes",
    "--embed-source"])
def test_collapsed_stacks_lack_what_these_need(option):
    result = reader("convert", "-", "-f", "tree", option, data=b"a;b 1\n")
    assert result.returncode == 1
    assert option.split("=")[0] in result.stderr.decode()


def is_stand_in(stack):
    return re.fullmatch(r"\[(compiler|collector|runtime|kernel|native .*)\]",
                        stack[-1])


def check_real(host, language, hottest):
    """Every frame that is left is of the language, or is a mark."""
    own = stacks_of(host / "out", "--own")
    assert sum(own.values()) == sum(stacks_of(host / "out").values())
    assert [frame for stack in own for frame in stack
            if not re.search(language, frame) and frame[0] != "["] == []
    assert any(hottest in stack[-1] for stack in own)
    return {stack[-1] for stack in own if is_stand_in(stack)}


@pytest.mark.unsanitized
def test_real_java(host, classes):
    host.run(f"record -o out --write none -- java -cp {classes} Split 0.5")
    assert "[compiler]" in check_real(
        host, r"^[\w.$]+\.[\w$<>]+$|^Interpreter$", "Split.sixty")


@pytest.mark.unsanitized
@pytest.mark.parametrize("program", ["node", "shop"])
def test_real_node(host, program):
    """The hundred loops keep the compiler busy."""
    shutil.copy(shutil.which(node(20)), host / program)
    (host / "churn.js").write_text("""
        function churn() { return Array.from({length: 3e5}, (_, i) => ({i})); }
        const kept = [];
        for (let i = 0; i < 20; i++) kept[i % 8] = churn();""" + "".join(
        f"(() => {{ for (let i = 0; i < 1e6; i++) kept.n = i ^ {n} }})();\n"
        for n in range(100)))
    host.run(f"record -o out --write none -- ./{program} churn.js")
    assert {"[compiler]", "[collector]"} <= check_real(
        host, r":\d+\)$|InterpreterEntryTrampoline$", "churn.js")


@pytest.mark.matrix
def test_real_python(host):
    python = fetch("python-3.13") / "bin/python3"
    host.run(f'record -o out -- {python} "$WORKLOADS/split.py" 1')
    check_real(host, r"\.py\)$|>\)$", "spin")


@pytest.mark.matrix
def test_real_dotnet(host, split_dll):
    host.run(f"record -o out -- {dotnet(10)} {split_dll} 1")
    assert "[compiler]" in check_real(host, "::", "Split::")


@pytest.mark.matrix
def test_real_clojure(host):
    (host / "shop.clj").write_text("""
        (ns my-shop.core)
        (defn in-stock? ^long [^long n]
          (loop [i 0 s 0] (if (< i n) (recur (inc i) (+ s (mod i 7))) s)))
        (defn price->total! [ns] (reduce + (map (fn [n] (in-stock? n)) ns)))
        (dotimes [_ 300] (price->total! (range 1000)))""")
    host.run("record -o out -- clojure shop.clj")
    own = stacks_of(host / "out", "--own", "-I", "in-stock")
    assert [name for name in max(own, key=own.get) if "my-shop" in name] == [
        f"my-shop.core/{name} (shop.clj)" for name in
        ("eval", "price->total!", "price->total!/fn", "in-stock?")]
