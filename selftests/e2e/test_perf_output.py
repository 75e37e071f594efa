# SPDX-License-Identifier: GPL-2.0-only
"""Stock perf on the perf.data of a recording."""

import collections
import re
import subprocess

import journals
from commands import output_of, reader
from perf import is_jit, perf, perf_samples
from puppets import record
from readers import jfr_samples, leaves, only
from rig import ENV


def by_time(recording):
    """Pairs of perf's sample and JFR's."""
    symbols = [f"--kallsyms={recording / 'kallsyms'}"]
    theirs = perf_samples(recording / "perf.data", *symbols)
    ours = [s._replace(frames=[f for f in s.frames if f.type != "Inlined"])
            for s in jfr_samples(recording, depth=200)]
    assert [(s.time, s.tid, s.thread, len(s.frames)) for s in theirs] == [
        (s.time, s.tid, s.thread, len(s.frames)) for s in ours]
    return list(zip(theirs, ours))


def function_of(frame):
    """Of V8's name, as JFR has it."""
    found = re.fullmatch(r"(?:JS|Eval|Script|Function|LazyCompile|Interp\w+):"
                         r"[~^+*]?(.*?) \S*:\d+(:\d+)?", frame.name)
    return (found[1] or "(anonymous)") if found else frame.name


def test_perf_and_jfr_agree_on_node(host):
    host.run('record -o out -- node "$WORKLOADS/split.js" 1')
    pairs = by_time(host / "out")
    frames = [pair for theirs, ours in pairs
              for pair in zip(theirs.frames, ours.frames)]
    jit = [(function_of(theirs), ours.name) for theirs, ours in frames
           if is_jit(theirs)]
    assert len(jit) > 5000 and all(a == b for a, b in jit)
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
