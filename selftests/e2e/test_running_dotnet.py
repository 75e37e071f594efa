# SPDX-License-Identifier: GPL-2.0-only
""".NET processes that were started with no variables, and are asked for their
code. test_running_dotnet_faults.py has the cases in which that goes wrong."""

import collections
import re
import struct

import pytest

from commands import output_of, unpacked
from cures import until_used
from dotnets import UNKNOWN, UNTIL_RECORDING, running, with_frame
from graphs import is_whole, share
from journals import Journal
from perf import perf_samples
from readers import jitdump_loads, only, stacks_of
from rig import ROOT, WORKLOADS
from runtimes import dotnet, fetch, matrix
from series import parts_of, stacks_in
from test_impossible_stacks import is_possible, links_of, reuses_addresses

SHARES = {"Split::Sixty(int32)": 60, "Split::Thirty(int32)": 30,
          "Split::Ten(int32)": 10}
AS_WRITTEN = [
    "Shop::PriceAsync", "Shop::Items", "Shop::Orders",
    "Shelf`1[System.Int64]::CountAsync",
    "Shelf`1[System.Int32]::System.Collections.Generic.IEnumerable<T>"
    ".GetEnumerator"]
WEB = "Microsoft.AspNetCore.App"
# Microsoft's builds of the runtime have no symbols.
STRIPPED = r"lib(coreclr|clrjit|System\.[\w.]+)\.so\+0x"


def check_shares(stacks):
    leaves = collections.Counter()
    for stack, count in stacks.items():
        leaves[stack[-1]] += count
    total = sum(leaves[name] for name in SHARES)
    shares = {name: 100 * leaves[name] / total for name in SHARES}
    print(total, shares)
    assert total > 2000 and shares == pytest.approx(SHARES, abs=2)
    assert with_frame(stacks, UNKNOWN) < 1


@pytest.mark.matrix
@pytest.mark.unsanitized
@pytest.mark.parametrize("version", [6, 8, 10])
def test_shares(host, split_dll, version):
    result = host.run(running(f"{dotnet(version)} {split_dll} 100", 30) + f"""
        "$READER" --source perf -F 2999 -o out -p $pid & reader=$!
        {UNTIL_RECORDING}; {until_used(200)}
        kill $reader; wait $reader""")
    assert "  notes" not in result.stderr
    check_shares(stacks_of(host / "out"))


def record_shop(host, dll, version, variables=""):
    return host.run(running(f"{variables} {dotnet(version)} {dll('Shop')}")
                    + f"""
        "$READER" --source perf -F 1999 -o out -p $pid & reader=$!
        {UNTIL_RECORDING}; {until_used(25)}
        touch go
        until grep -q done said; do sleep 0.02; done
        kill $reader; wait $reader
        cp $tmp/perf-$pid.map . 2>/dev/null || true""")


def loads_of(recording):
    return jitdump_loads(only(recording.glob("jit-*.dump")))


def are_matched_by_diff(directory, ours, theirs):
    """Whether the names in each pair are the same function and tier to diff.
    The assemblies have to be the same too."""
    def assemblies(names):
        return [re.search(rb" \[([^ ]+)\] ", name)[1] for name in names]

    def write(names, side):
        journal = Journal()
        for number, name in enumerate(names):
            # The number keeps apart the overloads that events spell alike.
            numbered = name.replace(b"::", b"::n%d_" % number, 1)
            journal.samples([1], 1, 1, [journal.load(
                0, 1, name if b"::MoveNext(" in name else numbered)])
        return journal.write(directory / side, 2)

    changes = output_of("diff", "--tiers", write(ours, "ours"),
                        write(theirs, "theirs"))
    print(changes)
    return assemblies(ours) == assemblies(theirs) and "::" not in changes


def callers_of_spin(stacks):
    return {stack[-2] for stack in stacks if stack[-1] == "Shop::Spin()"}


def check_callers(stacks):
    callers = callers_of_spin(stacks)
    assert callers >= set(AS_WRITTEN)
    for overloaded in "Shop::TaxAsync#", "Shop::Pack(":
        assert sum(name.startswith(overloaded) for name in callers) == 2


@pytest.mark.parametrize("version", [6, matrix(8), matrix(10)])
def test_earlier_and_later_methods_with_their_tiers(host, dll, version):
    """The runtime's own perf map is the judge of names and tiers."""
    result = record_shop(host, dll, version,
                         "DOTNET_PerfMapEnabled=3 DOTNET_PerfMapJitDumpPath="
                         "$tmp DOTNET_PerfMapShowOptimizationTiers=1")
    assert "  notes" not in result.stderr
    stacks = stacks_of(host / "out")
    check_callers(stacks)
    assert with_frame(stacks, UNKNOWN) < 1

    frames = {frame for stack in stacks_of(host / "out", "--tiers")
              for frame in stack}
    for earlier_or_later in r"::IntroSort\(", r"BigInteger::ModPow\(":
        assert any(re.search(rf"{earlier_or_later}.* \[PreJIT\]$", frame)
                   for frame in frames)

    lines = only(host.directory.glob("perf-*.map")).read_bytes().splitlines()
    theirs = {int(addr, 16): (int(size, 16), name) for addr, size, name
              in (line.split(b" ", 2) for line in lines)}
    ours = [load for load in loads_of(host / "out")
            if not re.search(rb"^stub |PreJIT|dynamicClass", load.name)]
    if version == 6:  # Its events garble the signatures of function pointers.
        ours = [load for load in ours if b"(?)[" not in load.name
                or b"method " not in theirs[load.addr][1]]
    assert len(ours) > 50
    assert all(len(load.code) == theirs[load.addr][0] for load in ours)
    assert are_matched_by_diff(host, [load.name for load in ours],
                               [theirs[load.addr][1] for load in ours])


@pytest.mark.matrix
@pytest.mark.parametrize("version", [6, 8, 10])
def test_functions_are_those_of_a_launched_process(host, dll, version):
    """A launched one has a jitdump, and so is not asked."""
    record_shop(host, dll, version)
    result = host.run(f"""record -o launched -- sh -c '
        {dotnet(version)} {dll("Shop")} >said & pid=$!
        until grep -qs done said; do sleep 0.02; done; kill $pid'""")
    assert "reported" not in result.stderr
    check_callers(stacks_of(host / "launched"))

    def precompiled(recording):
        return [load for load in loads_of(host / recording)
                if re.search(rb"BigInteger\w*::.*PreJIT", load.name)]

    def twin_of(load):
        method = re.search(rb"\S+::[^(]+\(", load.name)[0]
        return only({other.name for other in launched if method in other.name
                     and other.code.startswith(load.code)})

    asked, launched = precompiled("out"), precompiled("launched")
    assert len(asked) > 10 and all(load.code for load in asked)
    assert are_matched_by_diff(host, [load.name for load in asked],
                               [twin_of(load) for load in asked])
    assert any("Shop::Spin()" in frame.name
               for sample in perf_samples(host / "out/perf.data")
               for frame in sample.frames[:1])


def test_diff_matches_a_short_signature_only_with_a_single_long_one(tmp_path):
    (tmp_path / "launched").write_text(
        "S::One(class [A]N.O/I) 100\n"
        "S::Two(class [A]X/I) 100\nS::Two(class [A]Y/I) 100\n")
    (tmp_path / "asked").write_text(
        "S::One(class I) 100\nS::Two(class I) 200\n")
    changes = output_of("diff", tmp_path / "launched", tmp_path / "asked")
    assert set(re.findall(r"S::.*\)", changes)) == {
        "S::Two(class [A]X/I)", "S::Two(class [A]Y/I)", "S::Two(class I)"}


def reports_in(recording):
    """For each of the journal's reports, its seconds after the start, and the
    length of its name."""
    journal, at = unpacked(recording / "journal"), 16
    [start] = struct.unpack_from("<Q", journal, 24)
    while at < len(journal):
        kind, size, time = struct.unpack_from("<IIQ", journal, at)
        if kind == 284:
            [name] = struct.unpack_from("<I", journal, at + 40)
            yield (time - start) / 1e9, name
        at += size


def check_generations(stacks):
    """Returns the percentage of the stacks that have an unknown frame."""
    assert [stack for stack in stacks if not is_possible(stack)] == []
    driven = {stack: count for stack, count in stacks.items()
              if any(link and link[0] > 0 for link in links_of(stack))}
    assert sum(driven.values()) > 300
    assert len({link[1] for stack in driven for link in links_of(stack)
                if link and link[0] > 1}) > 2
    print("whole, then with an unknown frame:")
    share(driven, is_whole)
    return share(driven, lambda stack: not all(links_of(stack)))


@pytest.mark.matrix
@pytest.mark.unsanitized
@pytest.mark.parametrize("workload", ["Generations", "Collectible"])
@pytest.mark.parametrize("version", [6, 8, 10])
def test_no_stack_is_outside_the_graph(host, dll, version, workload):
    """Code lives for some tens of milliseconds. A collectible assembly's
    addresses are not used again so soon, so only its unloads are seen."""
    result = host.run(running(f"{dotnet(version)} {dll(workload)} 100", 30)
                      + "record -F 2999 -o out -p $pid -d 1.5")
    assert "  notes" not in result.stderr
    assert check_generations(stacks_of(host / "out")) < 10
    assert sum(not name for _, name in reports_in(host / "out")) > 10
    assert workload == "Collectible" or reuses_addresses(host / "out")
    for load in loads_of(host / "out"):
        found = re.search(rb"\[Born(\d+)\] Born::\D+(\d+)", load.name)
        assert not found or found[1] == found[2]


@pytest.mark.matrix
@pytest.mark.unsanitized
@pytest.mark.parametrize("workload", ["Generations", "Collectible"])
@pytest.mark.parametrize("version", [6, 8, 10])
def test_code_that_lives_a_second_is_named(host, dll, version, workload):
    host.run(running(f"{dotnet(version)} {dll(workload)} 100 12000000", 30)
             + f"""
        "$READER" --source perf -o out -p $pid & reader=$!
        {UNTIL_RECORDING}; {until_used(500)}
        kill $reader; wait $reader""")
    stacks = stacks_of(host / "out")
    assert check_generations(stacks) < 2 and share(stacks, is_whole) > 90


@pytest.mark.unsanitized
def test_each_recording_of_a_series_is_named(host, dll):
    """The process starts after the recording, and so is asked at its first
    sample. Each recording needs events that arrive after its end."""
    host.run(running(f"""sh -c 'echo ready
        until [ -e go ]; do sleep 0.02; done
        exec {dotnet(10)} {dll("Generations")} 100'""") + """
        (until [ -d out ]; do sleep 0.02; done; touch go) &
        record -F 1999 -o out -p $pid -d 3 --rotate 1""")
    parts = parts_of(host / "out")
    assert len(parts) >= 2
    assert all(map(is_possible, stacks_in(parts[0])))
    for part in parts[1:]:
        assert check_generations(stacks_in(part)) < 10


@pytest.mark.matrix
@pytest.mark.needs_root
def test_a_process_of_another_user_in_a_container(host, dll):
    (host / "inside").write_text(f"""
        cp -r /proc/self/fd/4/. /tmp/app; mkdir /tmp/dotnet /tmp/own
        mount --bind {dotnet(10).parent} /tmp/dotnet
        chmod -R a+rwX /tmp/app /tmp/own
        mount -t proc none /proc
        cd /tmp
        TMPDIR=/tmp/own setpriv --reuid=65534 --regid=65534 --clear-groups \\
            dotnet/dotnet app/Generations.dll 60""")
    result = host.run(f"""
        {ROOT}/selftests/e2e/contained 86400 sh inside \\
            4<{dll("Generations").parent} & pid=$!
        until [ "$(cat /proc/$pid/comm)" = dotnet ]; do
            child=$(cat /proc/$pid/task/$pid/children)
            pid=$((${{child:-pid}}))
            sleep 0.05
        done
        trap 'kill $pid' EXIT; {until_used(30)}
        record -F 1999 -o out -p $pid -d 1.5""")
    assert "  notes" not in result.stderr
    assert check_generations(stacks_of(host / "out")) < 10


def serving(service, version, requests):
    program = fetch(f"aspnetcore-{version}") / "lib/dotnet/dotnet"
    return running(f"{program} {service} $tmp/socket") + f"""
        /usr/bin/python3 -B {WORKLOADS}/dotnet/customer.py $tmp/socket \\
            >count &
        export JITPROF_DEBUG_PATH=/usr/lib/debug
        until grep -qsx {requests} count; do kill -0 $pid; sleep 0.1; done
    """


def check_service(stacks):
    """The runtime's own native code can be named only by its debug files."""
    def is_stripped(stack):
        return re.match(STRIPPED, stack[-1])

    print("in stripped libraries, then unnamed otherwise, then whole:")
    share(stacks, is_stripped)
    assert sum(stacks.values()) > 1000
    assert share(stacks, lambda stack: not is_stripped(stack) and re.search(
        r"^\[unknown|\+0x", stack[-1])) < 1
    assert share(stacks, is_whole) > 99
    assert with_frame(stacks, "Service::PriceAsync") > 5
    assert any(stack[-1].startswith("stub ") for stack in stacks)


@pytest.mark.matrix
@pytest.mark.unsanitized
@pytest.mark.parametrize("version", [8, 10])
def test_a_service(host, dll, version):
    host.run(serving(dll("Service", WEB), version, 60000)
             + "record -o out -p $pid -d 4")
    check_service(stacks_of(host / "out"))
