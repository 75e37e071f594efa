# SPDX-License-Identifier: GPL-2.0-only
"""What users bring along from perf and async-profiler: -p NAME, :u and :k."""

import re
import shutil
import subprocess
import uuid

import pytest

from commands import output_of, reader
from jvms import started
from perf import perf_samples
from pprof import Pprof
from readers import jfr_events
from runtimes import jdk

IDLE = """package shop.web;
    public class %s {
        public static void main(String[] arguments) throws Exception {
            System.out.println("ready");
            Thread.sleep(300_000);
        }
    }"""


@pytest.fixture
def name():
    """No process of anybody else's goes by it."""
    return "N" + uuid.uuid4().hex[:20]


def recorded_pids(recording):
    output_of("convert", recording, "-o", recording / "a.pprof")
    return {str(sample.labels["pid"])
            for sample in Pprof(recording / "a.pprof").samples}


def test_a_jvm_goes_by_its_main_class_or_its_archive(host, name):
    (host / f"{name}.java").write_text(IDLE % name)
    subprocess.run([jdk(17) / "javac", "-d", ".", f"{name}.java"],
                   cwd=host.directory, check=True)
    subprocess.run([jdk(17) / "jar", "cfe", f"{name}-1.2.jar",
                    f"shop.web.{name}", "shop"], cwd=host.directory,
                   check=True)
    record = "record --no-switch -e wall -d 0.1"
    by_class, by_archive = host.run(
        started(f"{jdk(17)}/java -cp . -Dx={name}-1.2 shop.web.{name}")
        + "echo $jvm; rm said"
        + started(f"{jdk(17)}/java -jar ./{name}-1.2.jar") + f"""
        echo $jvm
        {record} -o short -p {name}
        {record} -o whole -p shop.web.{name}
        {record} -o both -p {name},{name}-1.2
    """).stdout.split()
    assert recorded_pids(host / "short") == {by_class}
    assert recorded_pids(host / "whole") == {by_class}
    assert recorded_pids(host / "both") == {by_class, by_archive}


def test_several_processes_of_one_name_are_listed(host, name):
    shutil.copy("/bin/sleep", host / name)
    result = host.run(f"""
        for i in 1 2; do
            ./{name} 300 & echo $!
            until grep -qs '(N.*) S' /proc/$!/stat; do sleep 0.02; done
            [ $i = 2 ] || record -e wall -d 0.1 -o out -p {name}
        done
        record -o never -p {name}""", 2)
    first, second = result.stdout.split()
    assert recorded_pids(host / "out") == {first}
    assert (f"2 processes run '{name}'; give -p one or more of "
            f"{first} ({name}), {second} ({name})\n") in result.stderr
    assert not (host / "never").exists()


def test_modifiers_part_the_kernels_time_from_the_programs(each_source):
    result = each_source.run("""record -e cpu:u,cpu:k,faults:uk -o out -- \\
        dd if=/dev/zero of=/dev/null bs=16 count=150000 conv=swab""")
    out = each_source / "out"
    samples = perf_samples(out / "perf.data")
    in_kernel = {
        event: [sample.frames[0].addr >> 63 for sample in samples
                if sample.event.endswith(event)] for event in (":u", ":k")}
    assert len(in_kernel[":u"]) > 5 and not any(in_kernel[":u"])
    assert len(in_kernel[":k"]) > 5 and all(in_kernel[":k"])
    assert f"cpu:k: {len(in_kernel[':k']):,} samples" in result.stderr
    assert len(jfr_events(out / "profile.jfr", "linux.cpu.k")) == len(
        in_kernel[":k"])


def test_an_event_with_a_modifier_is_not_taken_for_the_whole(host):
    host.run("""for mode in u k; do
        record -e cpu:$mode -o $mode -- \\
            dd if=/dev/zero of=/dev/null bs=16 count=150000
    done""")
    assert re.match(r"[\d,]+ samples of cpu:u\n",
                    output_of("convert", host / "u", "-f", "top"))
    assert b"is of cpu:u and the new one of cpu:k" in reader(
        "diff", host / "u", host / "k").stderr
