# SPDX-License-Identifier: GPL-2.0-only
"""A machine whose services were started with no flags, before the reader."""

import re
import shutil

import pytest

import nodes
import runtimes
import test_running_dotnet as dotnet
from cures import until_used
from graphs import is_whole, share
from jvms import tomcat
from readers import stacks_of
from rig import KERNELS, Machine

# Each service's process, and a function of the service's own.
SERVICES = {"java": "Shop.doGet", "node": "handle (service.js:37)",
            "dotnet": "Service::PriceAsync"}


@pytest.mark.matrix
@pytest.mark.alone
@pytest.mark.parametrize("source", ["module", "perf"])
def test_a_bare_reader_names_them_all(tmp_path, dll, source):
    """Emulated, the reader needs most of a CPU, so the services get the rest.

    With SMAP, QEMU 7.2 crashes the guest at .NET's exceptions. It can also
    crash a JVM that patches code while another CPU runs that code."""
    guest = Machine(KERNELS[-1], tmp_path, "--append", "clearcpuid=cx16,smap",
                    "--timeout", 1200)
    shutil.copytree(dll("Service", dotnet.WEB).parent, guest / "dotnet")
    for name in "java", "node":
        (guest / name).mkdir()
    result = guest.run(f"""
        busybox ip link set lo up
        renice -n 19 $$
        cd java; taskset -p 1 $$; {tomcat(guest / "java", 17)} taskset -p 3 $$
        cd ../node; {nodes.serving("node")}
        cd ../dotnet; {dotnet.serving("Service.dll", 10, 1000)}
        cd ..; pid=$jvm; {until_used(1000)}
        {"rmmod jitprof" if source == "perf" else ""}
        nice -n -19 "$READER" 2>summary & reader=$!
        sleep 90; kill $reader; wait $reader; cat summary >&2""")
    assert f"source    {source}" in result.stderr

    machine = stacks_of(guest / "jitprof.out")
    failed = []
    for process, function in SERVICES.items():
        stacks = {stack[1:]: count for stack, count in machine.items()
                  if stack[0] == process}
        print(f"{process}: in stripped libraries, unnamed, whole")
        share(stacks, lambda stack: re.match(dotnet.STRIPPED, stack[-1]))
        unnamed = share(stacks, lambda stack: (
            re.search(r"^\[unknown|\+0x", stack[-1])
            and not re.match(dotnet.STRIPPED, stack[-1])))
        if unnamed > 1 or share(stacks, is_whole) < 99:
            failed.append(process)
        assert sum(stacks.values()) > 1000
        assert any(function in stack for stack in stacks)
    assert failed == []


@pytest.mark.matrix
@pytest.mark.alone
def test_a_cgroup_has_its_own_runtimes_named(tmp_path, split_dll):
    """The second Node is outside the cgroup."""
    guest = Machine(KERNELS[-1], tmp_path, "--append", "clearcpuid=cx16,smap")
    shutil.copytree(split_dll.parent, guest / "dotnet")
    guest.run(f"""
        mount -t cgroup2 none /sys/fs/cgroup
        group=/sys/fs/cgroup/shop; mkdir $group
        inside() {{ echo 0 >$group/cgroup.procs; exec nice "$@"; }}
        nice node {nodes.SOURCES}/inlined.js 1000 >/dev/null &
        inside node "$WORKLOADS/split.js" 1000 >/dev/null &
        inside {runtimes.dotnet(10)} dotnet/Split.dll 1000 >/dev/null & pid=$!
        {until_used(800)}
        record -F 199 -o out -G $group -d 25""")
    stacks = stacks_of(guest / "out", "--from", "10")
    for function in "sixty (split.js:9)", "Split::Sixty(int32)":
        assert share(stacks, lambda stack: function in stack) > 15
    assert share(stacks, lambda stack: nodes.UNKNOWN in stack) < 1
    assert not any("helpers.js" in name for stack in stacks for name in stack)
