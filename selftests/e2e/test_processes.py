# SPDX-License-Identifier: GPL-2.0-only
"""Attaching, forks, execs, reused pids, namespaces and others' paths."""

import pytest

from puppets import hot_names, record, write_script
from readers import jfr_samples, leaves
from rig import ROOT

UNKNOWN = "[unknown in JIT code]"

CONTAINED = f"{ROOT}/selftests/e2e/contained {{}}"

BOTH_KINDS = """
    write = dump(directory="/tmp")
    perf_map(f"{a + 16:x} 10 listed\\n")
    write(f.load(now(), a, b"first", 1)); run(a)
    await_reader(b" listed\\n")
    in_child(lambda: (write(f.load(now(), a, b"child", 1)), run(a)))
    write(f.load(now(), a, b"second", 2)); run(a)
    run(a + 16)"""


@pytest.mark.parametrize("shift", [86400, -1])
def test_a_container_is_named_after_it_has_gone(host, shift):
    names, _ = record(host, BOTH_KINDS, CONTAINED.format(shift))
    assert names == {"first", "child", "second", "listed"}


def test_the_reader_may_have_its_own_clock(host):
    write_script(host, 'dump()(f.load(now(), a, b"first", 1)); run(a)')
    assert hot_names(host.run("""
        unshare --time --fork --monotonic=-1 "$READER" -o out -- $PUPPET script
        "$READER" convert out -o -""").stdout) == {"first"}


def test_the_module_stamps_a_container(guest):
    result = guest.run(f"""
        record --preload -o out -- {CONTAINED.format(86400)} \\
            sh -c 'cd /tmp; "$PROGRAMS/dumper" write fork'""")
    assert "4 loads stamped by the module, 0 read" in result.stderr
    assert {"first", "shared", "own", "second"} <= set(
        leaves(jfr_samples(guest / "out", depth=1)))


@pytest.mark.parametrize("prefix", ["", CONTAINED.format(86400)],
                         ids=["plain", "contained"])
def test_attaching_to_a_worker_finds_its_parents_code(host, prefix):
    write_script(host, """
    write = dump()
    code = allocate(os.open("code", os.O_RDWR | os.O_CREAT))
    write(f.load(now(), code, b"inherited", 1), f.load(now(), a, b"old", 2))
    time.sleep(0.05)
    if not os.fork():
        f.pid = os.getpid()
        write(f.load(now(), a, b"own", 3))
        open("worker", "w").write(os.readlink("/proc/self"))
        while not os.path.exists("out/journal"):
            time.sleep(0.01)
        run(code); run(a)
        os._exit(0)
    time.sleep(0.05)
    write(f.load(now(), code, b"parents", 3), f.load(now(), a, b"parents", 4))
    os.wait()""")
    assert hot_names(host.run(f"""
        {prefix} $PUPPET script &
        until [ -s worker ]; do sleep 0.1; done
        record -o out -p $(cat worker)
        "$READER" convert out -o -""").stdout) == {"inherited", "own"}


def test_attaching_survives_threads_that_come_and_go(each_source):
    each_source.run("""
        "$PROGRAMS/churn" &
        until [ -e ready ]; do sleep 0.1; done
        record -o out -F 499 -d 1 -p $!""")
    samples = jfr_samples(each_source / "out", depth=1)
    assert leaves(samples)["lasting"] > 20
    assert len({s.tid for s in samples if s.frames[0].name == "brief"}) > 10


def test_an_exec_forgets_the_code(host):
    write_script(host, "run(allocate(at=1 << 40))", "next")
    names, _ = record(host, """
    dump()(f.load(now(), allocate(at=1 << 40), b"first", 1)); run(1 << 40)
    os.execv(sys.executable, [sys.executable, "-B", sys.argv[0], "next"])""")
    assert names == {"first", UNKNOWN}


def test_a_reused_pid_has_none_of_the_earlier_code(guest):
    result = guest.run("""
        record -o out -- bash -c '
            "$PROGRAMS/library" name earlier & wait
            first=$!
            echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
            "$PROGRAMS/library" name later & wait
            [ $! = $first ]'
        "$READER" convert out -o -""")
    assert {"earlier", "later", UNKNOWN} <= hot_names(result.stdout)
    assert len(list((guest / "out").glob("jit-*.dump"))) == 1


@pytest.mark.parametrize("trap", [
    "os.mkfifo(path)",
    "os.symlink('/dev/zero', path)",
    "os.symlink(f'/proc/{os.readlink(\"/proc/self\")}/cwd/outside', path)",
    "os.symlink(open('where').read(), path)",
    "perf_map(line); os.utime(path, (1, 1))",
], ids=["fifo", "device", "magic link", "link", "stale"])
def test_a_map_that_is_not_the_processes_is_not_read(host, trap):
    (host / "where").write_text(str(host / "outside"))
    names, _ = record(host, f"""
    path, line = f"/tmp/perf-{{os.getpid()}}.map", f"{{a:x}} 10 wrong\\n"
    open("outside", "w").write(line)
    {trap}
    run(a, 0.3)""", CONTAINED.format(0))
    assert names == {UNKNOWN}
