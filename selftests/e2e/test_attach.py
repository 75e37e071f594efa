# SPDX-License-Identifier: GPL-2.0-only
"""Attaching to JVMs, and leaving them as they were."""

import re

import pytest

from dotnets import running
from jvms import PRECISE, check_shares, started
from readers import jfr_events, jitdump_loads, only, stacks_of
from rig import ROOT
from runtimes import dotnet, jdk, matrix


@pytest.mark.needs_root
def test_a_jvm_of_another_user_in_a_container(host, classes):
    (host / "inside").write_text(f"""
        cp -r /proc/self/fd/4/. /tmp/classes; chmod -R a+rX /tmp/classes
        mount -t proc none /proc
        mount -t tmpfs none '{ROOT}/build'
        cd /tmp
        setpriv --reuid=65534 --regid=65534 --clear-groups \\
            {jdk(17)}/java {PRECISE} -cp classes Split 60""")
    result = host.run(started(
        f"{ROOT}/selftests/e2e/contained 86400 sh inside 4<{classes}") + """
        while child=$(cat /proc/$jvm/task/$jvm/children); [ "$child" ]; do
            jvm=$((child))
        done
        record -F 1999 -o out -p $jvm -d 2
        ls -A /proc/$jvm/root/tmp
        kill $jvm""")
    assert "jitprof" not in result.stdout and "attach" not in result.stdout
    assert "  notes" not in result.stderr
    stacks = stacks_of(host / "out", "--threads")
    check_shares(stacks)
    assert only({stack[0] for stack in stacks if "Split.mix" in stack}
                ).startswith("[a worker with a long name")


def test_a_jvm_that_refuses_the_agent_gives_its_perf_map(host, classes):
    """Without copies of stacks, it is not read from outside either."""
    result = host.run(started(f"""{jdk(17)}/java -XX:+PreserveFramePointer \\
        -XX:-EnableDynamicAgentLoading -XX:-Inline \\
        -cp {classes} Split 60""") + """
        record --unwind fp -F 1999 -o out -p $jvm -d 1
        test ! -e /tmp/perf-$jvm.map -a ! -e /tmp/.jitprof-$jvm""")
    assert re.search(r"only its perf map: it said: .*EnableDynamicAgent",
                     result.stderr)
    assert "names from a perf map" in result.stderr
    check_shares(stacks_of(host / "out"))
    assert "Split" in {
        e["stackTrace"]["frames"][0]["method"]["type"]["name"] for e in
        jfr_events(host / "out/profile.jfr", "jdk.ExecutionSample", 1)}
    assert (host / "said").read_text() == "ready\n"


@pytest.mark.parametrize("option, reason", [
    ("-Xrs", "so no signal was sent"),
    ("-XX:VMOptionsFile=options", "DisableAttachMechanism"),
])
def test_no_signal_goes_where_it_would_do_harm(host, classes, option, reason):
    (host / "options").write_text("-XX:+DisableAttachMechanism")
    result = host.run(started(
        f"env --default-signal=QUIT java {option} -cp {classes} Split 60"
    ) + """
        rm -f /tmp/.java_pid$jvm
        record -o out -p $jvm -d 0.2
        kill -0 $jvm""")
    assert re.search(f"no agent, and was read from outside: .*{reason}",
                     result.stderr)
    assert (host / "said").read_text() == "ready\n"


def test_the_agent_leaves_when_its_reader_is_killed(host, classes):
    result = host.run(started(f"java {PRECISE} -cp {classes} Split 60") + """
        "$READER" -o out -p $jvm & first=$!
        until [ -s out/journal ]; do sleep 0.05; done
        record -o second -p $jvm -d 0.5
        kill -KILL $first
        while [ -e /tmp/.jitprof-$jvm ] || grep -q jit-$jvm /proc/$jvm/maps ||
              grep -qsx jitprof /proc/$jvm/task/*/comm; do sleep 0.05; done
        kill -0 $jvm""")
    assert re.search("gathers for another recording: another jitprof-read",
                     result.stderr)
    assert any("Split.mix" in stack for stack in stacks_of(host / "second"))


def replaced(earlier, later):
    """How many of the earlier methods have other code in their place later."""
    old, new = (jitdump_loads(only(each.glob("jit-*.dump")))
                for each in (earlier, later))
    return sum(any(a.addr <= b.addr < a.addr + len(a.code) and a.name != b.name
                   for b in new) for a in old if a.name.startswith(b"L"))


@pytest.mark.matrix
def test_twenty_visits_in_a_minute_of_unloading(host, classes):
    """Both versions at once, each with a code cache that it has to flush.
    They trim malloc's heap, or one large compilation would look like growth.
    """
    result = host.run(f"""
        visit() {{
            mkdir $1; cd $1; mkfifo in
            $2/java -Xms32m -Xmx32m -XX:+AlwaysPreTouch -XX:+UseSerialGC \\
                -XX:+UnlockExperimentalVMOptions \\
                -XX:TrimNativeHeapInterval=100 \\
                -XX:ReservedCodeCacheSize=3m -cp {classes} Churn <in >said &
            jvm=$!; exec 3>in; SECONDS=0
            for round in $(seq 20); do
                until ((SECONDS >= 3 * round &&
                        $(tail -1 said) + 0 > 50 * round)); do
                    echo >&3; sleep 0.1
                done
                "${{READER/sanitized\\//}}" -F 99 -o out -p $jvm -d 0.7 \\
                    -e cpu,wall,off-cpu,alloc,lock,live,jit 2>>summaries
                [ -d first ] || cp -r out first
                sleep 0.2
                echo $(awk '/^RssAnon/ {{ print $2 }}' /proc/$jvm/status) \\
                     $(ls /proc/$jvm/fd | wc -l) \\
                     $(grep -c jitprof /proc/$jvm/maps) >>sizes
            done
            echo >&3; exec 3>&-; wait $jvm
        }}
        visit 17 {jdk(17)} & first=$!
        (visit 25 {jdk(25)})
        wait $first""")
    assert "Exception" not in result.stderr
    for version in 17, 25:
        there = host / str(version)
        assert int((there / "said").read_text().split()[-1]) > 1000
        summaries = (there / "summaries").read_text()
        assert "agent" not in summaries
        assert summaries.count(" 0 code events") == 20
        assert any("Churn$Guest.applyAsInt" in stack
                   for stack in stacks_of(there / "out", "-e", "alloc"))
        assert jfr_events(there / "out/profile.jfr", "jdk.JavaMonitorEnter", 1)
        assert replaced(there / "first", there / "out") > 10

        sizes = [list(map(int, line.split()))
                 for line in (there / "sizes").read_text().splitlines()]
        print(version, sizes, replaced(there / "first", there / "out"))
        for column, slack in enumerate([1536, 0, 0]):
            assert min(row[column] for row in sizes[-5:]) <= slack + max(
                row[column] for row in sizes[3:8])


@pytest.mark.matrix
@pytest.mark.parametrize("runtime", ["JDK 17", "JDK 25", ".NET 10"])
def test_what_twenty_visits_with_every_event_leave(host, classes, dll,
                                                   runtime):
    """The columns are KiB of anonymous memory, threads, descriptors and mapped
    files. The runtime's heap has a fixed size."""
    events = "cpu,wall,off-cpu,alloc,lock,jit"
    if runtime == ".NET 10":
        start = running(f"DOTNET_GCgen0size=40000 {dotnet(10)} "
                        f"{dll('Pressure')} serve")
    else:
        events += ",live"
        start = started(f"""{jdk(int(runtime[4:]))}/java -Xms32m -Xmx32m \\
            -XX:+AlwaysPreTouch -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \\
            -XX:+UnlockExperimentalVMOptions -XX:TrimNativeHeapInterval=100 \\
            -cp {classes} Incidents hang""") + "pid=$jvm"
    result = host.run(start + f"""
        for round in $(seq 0 20); do
            ((!round)) || record -e {events} -o out -p $pid -d 0.3
            sleep 0.5
            echo $(awk '/^(RssAnon|Threads)/ {{ print $2 }}' \\
                       /proc/$pid/status) \\
                 $(ls /proc/$pid/fd | wc -l) \\
                 $(grep -o ' /.*' /proc/$pid/maps | sort -u | wc -l)
        done""")
    rows = [list(map(int, line.split()))
            for line in result.stdout.splitlines()]
    print(runtime, rows)
    for column, slack in enumerate([1024, 0, 0, 0]):
        assert min(row[column] for row in rows[-5:]) <= rows[1][column] + slack


@pytest.mark.parametrize("version", [25, matrix(21)])
def test_the_lasting_cost_to_virtual_threads_is_told(host, classes, version):
    result = host.run(started(f"{jdk(version)}/java -cp {classes} Yields")
                      + "record -o out -p $jvm -d 0.2")
    assert "virtual threads will switch more slowly until" in result.stderr


DEAF = """if True:
    import mmap, os, socket
    with open("libjvm.so", "w+b") as file:
        file.write(bytes(4096)); file.flush()
        code = mmap.mmap(file.fileno(), 0,
                         prot=mmap.PROT_READ | mmap.PROT_EXEC)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"/tmp/.java_pid{os.getpid()}"); listener.listen()
    peer = listener.accept()[0]
    os.unlink(listener.getsockname())
    helper = int.from_bytes(peer.getsockopt(
        socket.SOL_SOCKET, socket.SO_PEERCRED, 12)[:4], "little")
    os.system(f"ls -l /proc/{helper}/fd >held")
    os.system("timeout 30 sh -c 'until [ -e out/perf.data ]; do "
              "sleep 0.1; done' && echo closed")"""


def test_a_jvm_that_never_gives_its_map_does_not_hold_up_the_end(host):
    """The program looks like a JVM, takes the request, and stays silent."""
    (host / "deaf.py").write_text(DEAF)
    result = host.run(
        "record --unwind fp -o out -d 2 -- /usr/bin/python3 deaf.py")
    assert result.stdout == "closed\n"
    assert "did not give its last perf map in time" in result.stderr
    held = (host / "held").read_text()
    assert "socket" in held and not re.search("perf_event|journal|lock", held)
