# SPDX-License-Identifier: GPL-2.0-only
"""Stock perf on the perf.data of a recording."""

import collections
import re
import struct
import subprocess

import pytest

import journals
from commands import output_of, reader
from perf import DEPTH, is_jit, perf, perf_samples
from puppets import record
from readers import jfr_samples, jitdump_loads, leaves, only
from rig import ENV


def by_time(recording):
    """Pairs of perf's sample and JFR's."""
    symbols = [f"--kallsyms={recording / 'kallsyms'}"]
    theirs = perf_samples(recording / "perf.data", *symbols)
    ours = [s._replace(frames=[f for f in s.frames if f.type != "Inlined"])
            for s in jfr_samples(recording, depth=DEPTH)]
    assert [(s.time, s.tid, s.thread, len(s.frames)) for s in theirs] == [
        (s.time, s.tid, s.thread, len(s.frames)) for s in ours]
    return list(zip(theirs, ours))


V8_NAME = re.compile(r"(?:JS|Eval|Script|Function|LazyCompile|Interp\w+):"
                     r"[~^+*]?(.*?) (?:\S*/)?(\S*?)(:\d+)(:\d+)?")


def function_of(frame):
    """Of V8's name, without its place."""
    found = V8_NAME.fullmatch(frame.name)
    return (found[1] or "(anonymous)") if found else frame.name


def jfr_names(names):
    """Maps V8's names to JFR's. Where functions share a name and a script, JFR
    adds the line, and where they share the line too, the column."""
    places = {found[0]: (found[1] or "(anonymous)", *found.group(2, 3, 4))
              for name in names if (found := V8_NAME.fullmatch(name))}
    distinct = set(places.values())
    in_script = collections.Counter(place[:2] for place in distinct)
    on_line = collections.Counter(place[:3] for place in distinct)
    return {whole: name + (line if in_script[name, script] > 1 else "")
            + (column if on_line[name, script, line] > 1 else "")
            for whole, (name, script, line, column) in places.items()}


def test_perf_and_jfr_agree_on_node(host):
    host.run('record -o out -- node "$WORKLOADS/split.js" 1')
    pairs = by_time(host / "out")
    frames = [pair for theirs, ours in pairs
              for pair in zip(theirs.frames, ours.frames)]
    # A function that only V8's memory has named has no load if it is bytecode.
    loads = jitdump_loads(only((host / "out").glob("jit-*.dump")))
    expected = jfr_names({load.name.decode() for load in loads}
                         | {theirs.name for theirs, _ in frames})
    jit = [(expected.get(theirs.name, theirs.name), ours.name)
           for theirs, ours in frames if is_jit(theirs)]
    assert len(jit) > 5000
    assert {(a, b) for a, b in jit if a != b} == set()
    assert all(is_jit(theirs) for theirs, ours in frames
               if ours.module.endswith(".js"))

    counts = collections.Counter(function_of(s.frames[0]) for s, _ in pairs)
    for name, count in leaves(s for _, s in pairs).most_common(3):
        assert counts[name] == count > 20
    # perf prefers another of a function's aliases now and then.
    native = [theirs.name == ours.name for theirs, ours in frames
              if ours.type in ("Kernel", "C++")]
    print(len(jit), sum(native), len(native))
    assert sum(native) > 0.98 * len(native) > 100


@pytest.mark.quick
def test_a_jit_that_reuses_and_moves_code(each_source):
    each_source.run('record -o out -- "$EXAMPLE" 1 0.05 >/dev/null')
    pairs = by_time(each_source / "out")
    theirs = collections.Counter(s.frames[0].name for s, _ in pairs
                                 if is_jit(s.frames[0]))
    assert len(theirs) > 5 and theirs == leaves(
        s for _, s in pairs if s.frames[0].name.startswith("times_"))

    [(name, _)] = theirs.most_common(1)
    data = each_source / "out/perf.data"
    assert re.search(rf"imul +\$0x{int(name[6:]):x},%eax",
                     perf("annotate", data, "--stdio", "-s", name))
    assert re.search(r"% +times.txt:2", perf(
        "report", data, "--stdio", "-g", "none", "--no-children", "-S", name,
        "-s", "sym,srcline"))


def test_binutils_read_the_image_also_of_a_32_bit_process(host):
    host.run('''record -o wide -- "$EXAMPLE" 0.1
                record -o narrow -- "$NARROW/portable"''')
    for name, bits in ("narrow", 32), ("wide", 64):
        image = only((host / name).glob("jit-*.so"))
        result = subprocess.run(["readelf", "-aW", "--debug-dump", image],
                                capture_output=True, text=True, check=True)
        assert result.stderr == "" and f"ELF{bits}" in result.stdout
    start, name = re.findall(r": (\w+) .* FUNC .* (\S+)", result.stdout)[0]
    addresses = [hex(int(start, 16) + offset) for offset in (0, 9, 20)]
    assert subprocess.check_output(
        ["addr2line", "-fe", image, *addresses],
        text=True).split() == [name, "times.txt:1", name, "times.txt:2",
                               name, "times.txt:3"]
    assert subprocess.check_output(
        ["eu-addr2line", "--relative", "-e", image, *addresses],
        text=True).split() == ["times.txt:1", "times.txt:2", "times.txt:3"]


@pytest.mark.parametrize("bits", [32, 64])
def test_elfutils_finds_the_lines_of_every_function(tmp_path, bits):
    journal = journals.Journal()
    journal.add(261, 0, struct.pack("<IIQQQQQ", 1, 0, 1 << bits // 2 + 8, 4096,
                                    0, 0, 0) + b"[vdso]\0")
    for name, lines in ("a", [3, 4]), ("bare", []), ("b", [7, 9]):
        journal.samples([1], 1, 1,
                        [journal.load(0, 1, name, f"/{name}.c", lines)])
    output_of("convert", journal.write(tmp_path, 2), "-o", tmp_path / "x.data")
    image = tmp_path / "x.data.jit-1.so"
    listing = subprocess.check_output(["readelf", "-hsW", image], text=True)
    assert f"ELF{bits}" in listing
    addresses = [hex(int(start, 16) + offset) for offset in (0, 255)
                 for start in re.findall(r": (\w+) .* FUNC", listing)]
    assert subprocess.check_output(
        ["eu-addr2line", "-e", image, *addresses], text=True).split() == [
        "/a.c:3", "??:0", "/b.c:7", "/a.c:4", "??:0", "/b.c:9"]


def test_the_count_of_cpus_covers_every_sample(tmp_path):
    """From 7.3 on, perf warns without it, and moves what lies beyond it."""
    journal = journals.Journal()
    code = journal.load(0, 1, "f")
    for cpu in 5, 2:
        journal.add(1, 1, struct.pack("<IIIIQIHHQ", 1, 1, cpu, 0, 1, 0, 0, 1,
                                      code))
    output_of("convert", journal.write(tmp_path, 2), "-o", tmp_path / "x.data")
    assert perf("script", tmp_path / "x.data", "-F", "cpu").split() == [
        "[005]", "[002]"]
    assert "# nrcpus online : 6\n# nrcpus avail : 6\n" in perf(
        "report", tmp_path / "x.data", "--header-only")


def test_perf_maps_forks_and_unknown_code(host, monkeypatch):
    """The map covers the loader, and has what no symbol of that does."""
    monkeypatch.delitem(ENV, "JITPROF_DEBUG_PATH")
    record(host, """
    append = dump()
    append(f.load(now(), a, b"dumped", 1, LOOP)); run(a)
    perf_map(f"{a + 32:x} ffffffff listed\\n"); run(a + 32)
    in_child(lambda: run(a))
    run(a + 16)""")
    names = collections.Counter(
        (theirs.frames[0].name, ours.frames[0].name)
        for theirs, ours in by_time(host / "out")
        if ours.frames[0].type == "JIT compiled")
    assert set(names) >= {(name, name) for name in ("dumped", "[unknown]")}
    assert all(a == b for a, b in names) and names["listed", "listed"] > 25
    assert all(image.stat().st_size < 10**7
               for image in (host / "out").glob("jit-*.so"))


def test_a_recording_that_was_moved_is_converted_again(tmp_path):
    assert reader("convert", journals.hostile(tmp_path / "a")).returncode == 0
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert {s.frames[0].name for s in perf_samples(moved / "perf.data")} == {
        "[unknown]"}
    assert reader("convert", moved).returncode == 0
    assert {s.frames[0].name for s in perf_samples(moved / "perf.data")} == \
        set(journals.HOSTILE.values())


def test_a_selection_goes_to_files_of_its_own(tmp_path):
    output_of("convert", journals.warm_up(tmp_path), "-o", tmp_path / "x.data",
              "-I", "hash")
    assert collections.Counter(
        (s.thread, s.period, s.frames[0].file)
        for s in perf_samples(tmp_path / "x.data")) == {
        ("worker", 2000000, f"{tmp_path}/x.data.jit-10.so"): 120,
        ("tool", 1000000, f"{tmp_path}/x.data.jit-20.so"): 80}
    assert b"several files" in reader("convert", tmp_path, "-f", "perf").stderr
