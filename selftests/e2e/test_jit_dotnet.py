# SPDX-License-Identifier: GPL-2.0-only
""".NET's events and lines, beside what the runtime itself counts."""

import re
import shutil

import pytest

import pdbs
from cures import Summary
from dotnets import running
from jvms import line_in
from readers import collection_ids, jfr_events, top
from reports import Report
from rig import WORKLOADS
from runtimes import build_csharp, dotnet, matrix
from series import parts_of

SOURCE = WORKLOADS / "dotnet/Causes.cs"
VERSIONS = [matrix(6), matrix(8), 10]
CAUSES = {
    "stuck": ("Stuck", "is hot, but still in a quick tier", "MinOptJitted"),
    "call": ("MixAll", "has a hot call of Causes::Mix(int64), which was not "
             "inlined", "reason: noinline per IL"),
}


def place_of(method):
    return f"{SOURCE}:{line_in('dotnet/Causes.cs', method)}"


@pytest.fixture(scope="module")
def causes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("causes")
    build_csharp(SOURCE, directory, debug="portable")
    return directory / "Causes.dll"


@pytest.mark.unsanitized
@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("version", VERSIONS)
def test_a_planted_cause_is_the_first_finding(host, causes, version, cause):
    method, fact, evidence = CAUSES[cause]
    host.run(f"record -o out --write none -e jit -- {dotnet(version)} "
             f"{causes} {cause} 2000")
    report = Report(host / "out")
    assert report.findings[0] == (
        f"Causes::{method}(int64) ({place_of(method)}) {fact}")
    assert evidence in report.text


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", VERSIONS)
def test_calls_are_hot_together_on_an_approximate_line(host, causes, version):
    host.run(f"record -o out --write none -e jit -- {dotnet(version)} "
             f"{causes} calls 2000")
    report = Report(host / "out")
    assert re.fullmatch(r"Causes::MixOften\(int64\) \(.*Causes.cs:\d+\) has "
                        "calls that are hot together.*", report.findings[0])
    assert "reason: noinline per IL" in report.text
    assert "The line is approximate" in report.text


@pytest.mark.parametrize("version, server", [
    (10, 0), matrix(6, 0), matrix(8, 0), matrix(10, 1)])
def test_a_healthy_program_has_its_own_pauses_and_no_finding(
        host, causes, version, server):
    result = host.run(f"""
        export DOTNET_gcServer={server} DOTNET_GCgen0size=2000000
        record -o out -e jit -- {dotnet(version)} {causes} healthy 2500""")
    count, paused = map(float, result.stdout.split()[1:])
    report = Report(host / "out")
    assert report.findings == [] and report.kinds()["collector"] > 5

    # The collections from before the session began are missing.
    ids = collection_ids(host / "out")
    assert ids == list(range(ids[0], int(count) + 1)) and ids[0] < count / 2
    if version > 6:
        assert report.milliseconds("events", "with {}") == pytest.approx(
            paused * len(ids) / count, rel=0.25)
    tiers = {e["compiler"] for e in jfr_events(
        host / "out/profile.jfr", "jdk.Compilation")
        if e["method"]["name"] == "Causes::Litter(int64)"
        and e["method"]["type"]["name"] == "Causes"}
    assert tiers & {"Optimized", "OptimizedTier1"}


@pytest.mark.unsanitized
@pytest.mark.parametrize("version", VERSIONS)
def test_a_running_process_has_lines_and_pauses_in_each_period(
        host, causes, version):
    host.run(running(f"{dotnet(version)} {causes} healthy 200000")
             + "record -o out --write jfr --rotate 1.5 -d 4 -p $pid")
    parts = parts_of(host / "out")
    ids = sum(map(collection_ids, parts), [])
    assert ids == list(range(ids[0], ids[-1] + 1))
    assert f"Causes::Litter(int64)  {SOURCE}:" in top(
        parts[1], "--lines", "--own")[0][0]
    assert Report(parts[1]).kinds()["collector"] > 5


@pytest.mark.unsanitized
@pytest.mark.parametrize("debug", ["portable", "embedded"])
def test_a_launched_program_has_lines_with_no_option(host, debug):
    build_csharp(SOURCE, host.directory, debug=debug)
    host.run(f"record -o out -- {dotnet(10)} Causes.dll call 1500")
    assert {name for name, _ in top(host / "out", "--lines")[:3]} >= {
        f"~ Causes::Mix(int64)  {place_of('Mix')}"}
    assert f"~ Causes::MixAll(int64)  {place_of('MixAll')}" == next(
        name for name, _ in top(host / "out", "--lines", "--sort", "total")
        if "MixAll" in name)


@pytest.mark.unsanitized
@pytest.mark.parametrize("contents, why", [
    (pdbs.portable_pdb(), "it is from another build"),
    (pdbs.portable_pdb(b"PDB v2.0"), "its version is 'PDB v2.0'"),
    matrix(b"Microsoft C/C++ MSF 7.00", "it is a Windows PDB"),
    matrix(pdbs.portable_pdb()[:100], "it is malformed")],
    ids=["stale", "newer", "windows", "cut"])
def test_a_wrong_pdb_gives_no_lines_and_a_note(host, causes, contents, why):
    shutil.copytree(causes.parent, host / "app")
    (host / "app/Causes.pdb").write_bytes(contents)
    summary = Summary(host.run(f"record -o out --write none -- {dotnet(10)} "
                               "app/Causes.dll call 1200").stderr)
    assert f"no lines for Causes.dll, whose PDB was not used: {why}" in (
        summary["notes"])
    assert not any(".cs:" in name for name, _ in top(host / "out", "--lines"))


@pytest.mark.unsanitized
def test_a_long_command_line_and_a_scripts_own_trace(host, causes):
    """The runtime's reply about itself has no room for that command line."""
    summary = host.run(f"""record -o out --write none -e jit -- \\
        env DOTNET_EnableEventPipe=1 {dotnet(10)} {causes} healthy 600 \\
        {"x" * 40000}""").stderr
    assert "own EventPipe trace WAS REPLACED" in summary
    assert "its version" not in summary
    assert Report(host / "out").count("collection") > 0
