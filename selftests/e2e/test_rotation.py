# SPDX-License-Identifier: GPL-2.0-only
"""What crosses from one recording of a series into the next."""

import collections
import os
import re
import shutil
import statistics
import struct

import pytest

from commands import check, reader, unpacked
from journals import Journal
from jvms import check_shares
from perf import perf_samples
from puppets import write_script
from readers import jfr, jfr_events, jfr_samples, leaves, only
from runtimes import jdk
from series import leaves_in, parts_of, span_of, stacks_in

GUEST_ROTATIONS = int(os.environ.get("JITPROF_GUEST_ROTATIONS", 6))
GROWTH = {"memory": 1.1, "files": 1.1, "spool": 2, "prologue": 1.5}
# The command's parent is the reader.
WATCH = r"""--on-rotate 'watch() {{
    echo $(grep RssAnon /proc/$PPID/status) $(ls /proc/$PPID/fd | wc -l) \
        $(du -sk out/spool) >>held
    case $1 in out/*0{count}-*) touch stop; esac
}}; watch'"""


def record_endless(machine, count, style, options=""):
    """Every page fault of the JIT must be in one recording, by its name."""
    machine.sanitized = False
    result = machine.run(f"""
        record -o out -e page-faults -c 1 --rotate 0.05 {options} \\
            {WATCH.format(count=count)} -- "$PROGRAMS/endless" {style}""")
    *further, last = result.stdout.split()
    turns, parts = int(last), parts_of(machine / "out")
    assert len(parts) > count and turns > 256 and len(further) < turns / 100

    found = leaves_in(parts)
    in_jit = collections.Counter({
        name: n for name, n in found.items()
        if re.match(r"jit_|first|\[unknown in JIT", name)})
    caused = collections.Counter(
        {f"jit_{n}": 1 + (n + 128 < turns) for n in range(turns)}, first=turns)
    lost = caused - in_jit
    unexplained = in_jit - caused - collections.Counter(further)
    assert not lost and not unexplained
    print(len(parts), "recordings,", turns, "turns,", found.total(), "samples")
    spans = [span_of(part) for part in parts]
    assert [end for _, end in spans[:-1]] == [start for start, _ in spans[1:]]
    return parts, found


def check_flat(machine, parts):
    """The last fifth, against the second."""
    held = [[int(word) for word in line.split() if word.isdigit()]
            + [len(unpacked(part / "prologue"))]
            for line, part in zip((machine / "held").read_text().splitlines(),
                                  parts[1:101])]
    for (what, growth), column in zip(GROWTH.items(), zip(*held), strict=True):
        early, late = max(column[20:40]), statistics.median(column[80:])
        print(what, early, late)
        assert late <= growth * early


def join_jfr(machine, parts):
    path = machine / "all.jfr"
    path.write_bytes(
        b"".join((part / "profile.jfr").read_bytes() for part in parts))
    return path


def test_a_hundred_rotations_lose_nothing_and_hold_no_more(host):
    parts, found = record_endless(host, 100, "library")
    check_flat(host, parts)
    assert re.search(rf"page_faults +{found.total()} ",
                     jfr("summary", join_jfr(host, parts)))
    some = parts[10:14]
    assert collections.Counter(
        event["stackTrace"]["frames"][0]["method"]["name"] for event in
        jfr_events(join_jfr(host, some), "*page_faults", 1)) == leaves_in(some)
    assert check(only(parts[99].glob("*.dump")).read_bytes())["faults"] == []


@pytest.mark.parametrize("style, options", [
    ("library", "--unwind fp"), ("fwrite", "--preload")])
def test_the_module_loses_nothing_at_rotations(guest, style, options):
    parts, _ = record_endless(guest, GUEST_ROTATIONS, style, options)
    if GUEST_ROTATIONS >= 100:
        check_flat(guest, parts)


# await_rotation() returns once a recording has begun after its call.
AWAIT_ROTATION = """
    import glob
    def await_rotation():
        last = max(glob.glob("out/[0-9]*"))[:10]
        while max(glob.glob("out/[0-9]*"))[:10] == last:
            time.sleep(0.01)
    def long_ago():
        end = time.time() + 1.2
        while time.time() < end:
            await_rotation()
        await_rotation()
"""


def names_after(host, script):
    write_script(host, AWAIT_ROTATION + script)
    result = host.run("""
        record -o out --rotate 0.2 -- sh -c 'echo $$ >pid; exec $PUPPET script'
        rm -f /tmp/perf-$(cat pid).map""")
    assert "WARNING" not in result.stderr
    return {name for name, count in leaves_in(parts_of(host / "out")).items()
            if count >= 25 and not re.match(r"\S+\+0x|_|Py", name)}


def test_files_go_on_across_rotations(host):
    assert names_after(host, """
    write = dump()
    write(f.load(now(), a, b"replaced", 1), f.load(now(), a, b"stays", 2),
          f.load(now(), a + 16, b"moves", 3),
          f.move(now(), a + 16, a + 32, 3), f.move(now(), a + 32, a + 48, 3),
          f.load(now(), a + 64, b"wide", 4, code=LOOP * 2),
          f.load(now(), a + 64, b"narrow", 5),
          f.load(now(), a + 96, b"moves later", 6))
    perf_map(f"{a + 128:x} 10 listed\\n{a + 144:x} 10 half")
    torn = f.load(now(), a + 160, b"torn", 7)
    write(torn[:50])
    long_ago()
    write(torn[50:], f.move(now(), a + 96, a + 112, 6))
    perf_map(" a line\\n")
    await_rotation()
    for offset in 0, 48, 64, 80, 112, 128, 144, 160:
        run(a + offset)""") == {
        "stays", "moves", "narrow", "wide", "moves later", "listed",
        "half a line", "torn"}
    assert b"stays" in unpacked(parts_of(host / "out")[-1] / "prologue")


def test_a_child_keeps_what_its_ancestors_had(host):
    assert names_after(host, """
    write = dump()
    write(f.load(now(), a + 16, b"first", 1), f.load(now(), a, b"had", 2))
    done, alive = os.pipe()
    def orphan():
        if not os.fork():
            long_ago()
            long_ago()
            run(a)
    in_child(orphan)
    write(f.load(now(), a, b"has", 3))
    os.close(alive)
    os.read(done, 1)
    run(a)""") == {"had", "has"}


def test_a_recording_of_node_needs_no_other(host):
    host.run("""
        record -o out --rotate 0.4 --keep 2 -- node "$WORKLOADS/split.js" 2""")
    part = parts_of(host / "out")[0]
    in_perf = perf_samples(part / "perf.data")
    part.rename(host / "moved")
    host.run('rm -r out; "$READER" convert moved')
    samples = jfr_samples(host / "moved")
    assert {"sixty", "thirty", "ten"} <= set(leaves(samples))
    main = [s for s in samples if s.frames[0].name == "sixty"]
    assert {(s.thread, s.frames[-1].name, s.frames[0].line // 5)
            for s in main} <= {
        ("node", "_start", n) for n in (1, 2)}
    assert sum("sixty" in s.frames[0].name for s in in_perf) == len(main)

    shutil.copy(host / "moved/prologue", host / "whole")
    for size in 10000, 0:
        (host / "moved/prologue").write_bytes(
            (host / "whole").read_bytes()[:size])
        result = reader("convert", host / "moved", "-f", "top")
        assert b"'prologue' is missing or cut short" in result.stderr


def test_a_jvm_is_known_in_each(host, classes):
    result = host.run(f"""
        record -o out --rotate 0.4 -- {jdk(17)}/java -cp {classes} Split 2""")
    assert "WARNING" not in result.stderr
    parts = parts_of(host / "out")
    stacks = sum((stacks_in(part, "--threads")
                  for part in parts[len(parts) // 2:-1]),
                 collections.Counter())
    check_shares(stacks)
    assert all("a worker with a long name" in stack[0] and
               "java.lang.Thread.run" in stack
               for stack in stacks if "Split.sixty" in stack)


def test_allocations_and_locks_count_once(host, classes):
    result = host.run(f"""
        record -o out --rotate 0.1 -e alloc -e lock -- \\
            {jdk(17)}/java -cp {classes} Objects""")
    parts = parts_of(host / "out")
    allocated = leaves_in(parts, "-e", "alloc", "-I", "Objects.(one|three)")
    assert allocated == pytest.approx(
        {"byte[]": 3 << 30, "long[]": 1 << 30}, rel=0.1)
    waited = leaves_in(parts, "-e", "lock", "-I", "Objects.pass")
    assert waited.total() == pytest.approx(int(result.stdout), rel=0.02)


@pytest.mark.parametrize("flags, status", [(0, 1), (64 | 1024, 0)])
def test_a_recording_after_the_commands_end_refuses_no_event(tmp_path, flags,
                                                             status):
    journal = Journal()
    journal.records.clear()
    journal.add(256, 0, struct.pack("<QQIIII", 0, 10**6, 2, flags, 512, 0))
    journal.add(270, 0, struct.pack("<IIIIQQ", 0, 3, 0, 0, 0, 1)
                + b"alloc\n\0")
    result = reader("convert", journal.write(tmp_path, 9), "-f", "top")
    assert result.returncode == status
    assert (b"only a runtime can give it" in result.stderr) == bool(status)


def test_only_methods_in_use_are_carried_on(host, classes):
    host.run(f"""
        record -o out --rotate 0.2 -e alloc -e lock -- \\
            {jdk(17)}/java -cp {classes} Patient""")
    parts = parts_of(host / "out")
    assert [b"onlyAtFirst" in unpacked(part / "prologue")
            for part in (parts[5], parts[-1])] == [True, False]
    assert any("Patient.waitsThroughout" in stack
               for stack in stacks_in(parts[-3], "-e", "lock"))
    assert leaves_in(parts[-3:], "-e", "alloc", "-I", "Patient.atBothEnds")


def test_a_wait_has_its_stack_in_each(each_source):
    each_source.run("record -o out --rotate 0.2 -e wall -- sleep 3")
    parts = [part for part in parts_of(each_source / "out")[:-1]
             if any("clock_nanosleep" in stack for stack in stacks_in(part))]
    assert len(parts) >= 3
    for part in parts[1:-1]:
        [(stack, nanoseconds)] = stacks_in(part).items()
        start, end = span_of(part)
        assert "__libc_start_main" in stack and nanoseconds == end - start


def test_files_of_programs_that_have_ended_are_let_go(host):
    (host / "start").write_text("""
        cp /bin/sleep gone; ./gone 100 &
        until grep -qs /gone held; do sleep 0.05; done
        cp held early; kill $!; wait
        "$EXAMPLE" 0.1; ls out/spool >spooled
        for i in $(seq 400); do
            grep -q /gone held || [ "$(ls out/spool)" != lock ] || break
            sleep 0.05
        done
        cp "$PROGRAMS/hop" next; ./next; ls out/spool >left""")
    host.run("""
        record -o out --rotate 0.1 \\
            --on-rotate 'ls -l /proc/$PPID/fd >listing; mv listing held; :' \\
            -- sh start""")
    assert ".dump" in (host / "spooled").read_text()
    assert (host / "left").read_text() == "lock\n"
    assert "/gone" in (host / "early").read_text()
    assert "/gone" not in (host / "held").read_text()
    assert "spin" in leaves_in(parts_of(host / "out")[-3:])
