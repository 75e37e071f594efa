# SPDX-License-Identifier: GPL-2.0-only
"""Each runtime of the table, with no flags from the user."""

import os
import re
from pathlib import Path

import pytest

from readers import (in_user_space, inversions, jfr_samples, jitdump_loads,
                     leaves, only)
from runtimes import dotnet, fetch, matrix, node

SHARES = {"sixty": 60, "thirty": 30, "ten": 10}


def files_of(host):
    """Those in /tmp of the process that the script became. An older file is
    from an earlier process with the same pid."""
    pid, started = (host / "pid").read_text(), (host / "pid").stat().st_mtime
    return sorted(path for path in Path("/tmp").glob(f"*-{pid.strip()}.*")
                  if path.stat().st_mtime >= started)


def record_script(host, command, setup="", status=0, options="--no-preload"):
    (host / "start").write_text(f"echo $$ >pid; exec {command}")
    return host.run(f"{setup} record -o out {options} -- sh start", status)


def check_shares(host, pattern):
    """Of the samples while the three run. Returns a frame of each."""
    samples = in_user_space(jfr_samples(host / "out", depth=16))

    def part(sample):
        found = re.fullmatch(pattern, sample.frames[0].name)
        return found and found[1].lower()

    times = [sample.time for sample in samples if part(sample) in SHARES]
    running = [s for s in samples if min(times) <= s.time <= max(times)]
    parts = [part(sample) for sample in running]
    shares = {name: 100 * parts.count(name) / len(parts) for name in SHARES}
    print(len(parts), shares)
    assert len(parts) > 500 and shares == pytest.approx(SHARES, abs=5)
    return {part(sample): sample.frames[0] for sample in running}


@pytest.mark.parametrize("version", [6, matrix(8), 10])
def test_dotnet(host, split_dll, version):
    result = record_script(host, f"{dotnet(version)} {split_dll} 2")
    assert "perf map" not in result.stderr and files_of(host) == []
    frames = check_shares(host, r"Split::(\w+)\(int32\)")
    assert frames["ten"].module == "Split"


def test_dotnet_10_as_the_user_set_it_falls_back_on_its_map(host, split_dll):
    result = record_script(host, f"{dotnet(10)} {split_dll} 2",
                           "DOTNET_PerfMapEnabled=1")
    assert [path.unlink() for path in files_of(host)] == [None, None]
    assert "from a perf map, since a jitdump is broken" in result.stderr
    check_shares(host, r"Split::(\w+)\(int32\)")


def test_erlang(host):
    host.run('erlc +warnings_as_errors "$WORKLOADS/split.erl"')
    record_script(host, "erl -noshell -run split main 2")
    assert files_of(host) == []
    check_shares(host, r"split:(\w+)/2")
    lines = [s.frames[0].line for s in jfr_samples(host / "out", depth=1)
             if s.frames[0].name == "split:thirty/2"]
    # A function's entry code is a load of its own, which has no lines.
    assert set(lines) <= {-1, 13, 14} and lines.count(-1) < 0.2 * len(lines)


def test_mono(host):
    host.run('mcs -optimize -warnaserror "$WORKLOADS/Split.cs" -out:Split.exe')
    result = record_script(host, "mono Split.exe 2")
    assert "from a perf map" in result.stderr and files_of(host) == []
    check_shares(host, r"Split:(\w+) \(int\)")


@pytest.mark.parametrize("version", [matrix(18), matrix(26)])
def test_the_oldest_and_the_newest_node(host, version):
    host.run(f"record -o out -- {node(version)} $WORKLOADS/split.js 2")
    assert os.listdir(host.directory) == ["out"]
    assert check_shares(host, r"(\w+)")["ten"].module == "split.js"


def test_node_behind_npm(host):
    (host / "package.json").write_text(
        '{"scripts": {"start": "node $WORKLOADS/split.js 2"}}')
    host.run("HOME=$PWD record -o out -- "
             "npm --offline --no-update-notifier start")
    assert set(os.listdir(host.directory)) <= {".npm", "out", "package.json"}
    check_shares(host, r"(\w+)")


def test_node_killed_behind_a_script_keeps_its_names(host):
    record_script(host, """node -e "
        require('$WORKLOADS/split.js');
        process.kill(process.pid, 'SIGKILL')" """, status=137)
    assert files_of(host) == []
    assert sorted(os.listdir(host.directory)) == ["out", "pid", "start"]
    check_shares(host, r"(\w+)")


@pytest.mark.parametrize("flag", ["", "-X perf_jit"])
def test_cpythons_dump_is_kept_whole(host, flag):
    (host / "app.py").write_text("""if True:
        import os, time
        def größe(): return sum(range(10**7))
        größe()
        time.sleep(2)
        os.link(f"/tmp/jit-{os.getpid()}.dump", f"/tmp/own-{os.getpid()}.x")
        """)
    record_script(host, f"{fetch('python-3.13')}/bin/python3 {flag} app.py")
    left = files_of(host)
    theirs = [x[2:5] for x in jitdump_loads(
        only(path for path in left if path.suffix == ".x"))]
    for path in left:
        path.unlink()
    assert (len(left) > 1) == bool(flag)

    ours = only((host / "out").glob("jit-*.dump"))
    assert [x[2:5] for x in jitdump_loads(ours)] == theirs
    assert any("py::größe:".encode() in name for _, name, _ in theirs)
    assert inversions(ours) == 0


@pytest.mark.parametrize("setting, variable, value", [
    ("DOTNET_PerfMapEnabled=0", "DOTNET_PerfMapEnabled", "0"),
    ("COMPlus_PerfMapEnabled=3", "DOTNET_PerfMapEnabled", ""),
    ("DOTNET_PerfMapStubGranularity=4", "DOTNET_PerfMapStubGranularity", "4"),
    ("PYTHONPERFSUPPORT=1", "PYTHON_PERF_JIT_SUPPORT", ""),
    ("ERL_FLAGS='+JPperf map'", "ERL_AFLAGS", ""),
    ("ERL_AFLAGS='+S 1'", "ERL_AFLAGS", "+JPperf  true +S 1"),
    ("MONO_ENV_OPTIONS=--debug", "MONO_ENV_OPTIONS",
     "--jitmap --jitmap --debug"),
    ("MONO_ENV_OPTIONS=--jitmap", "MONO_ENV_OPTIONS", "--jitmap"),
    ("ERL_AFLAGS='+JPperf true'", "ERL_AFLAGS", "+JPperf true"),
])
def test_the_users_settings_win(host, setting, variable, value):
    result = host.run(f"{setting} record -- printenv {variable} || true")
    assert result.stdout.removesuffix("\n") == value


def test_a_file_that_a_script_asks_for_stays(host):
    host.run('mcs "$WORKLOADS/Split.cs" -out:Split.exe')
    record_script(host, "mono --jitmap Split.exe 1")
    assert [path.unlink() for path in files_of(host)] == [None]
    assert leaves(jfr_samples(host / "out", depth=1))["Split:Ten (int)"]


@pytest.mark.parametrize("command, wanted", [
    ("mono Split.exe 1", 0),
    ("mono --jitmap Split.exe 1", 1),
    ("env MONO_ENV_OPTIONS=--jitmap mono Split.exe 1", 1),
    ("env MONO_ENV_OPTIONS='--jitmap  --debug' mono Split.exe 1", 1),
    ("erl -noshell -run split main 1", 0),
    ("erl +JPperf true -noshell -run split main 1", 2),
    ("env ERL_AFLAGS='+S 1' erl +JPperf true -noshell -run split main 1", 2),
    ("env -u ERL_AFLAGS erl +JPperf map -noshell -run split main 1", 1),
    ("{dotnet} {dll} 1", 0)])
def test_only_wanted_files_stay_with_the_library(
        host, split_dll, command, wanted):
    host.run('mcs "$WORKLOADS/Split.cs" -out:Split.exe'
             if "mono" in command else 'erlc "$WORKLOADS/split.erl"')
    record_script(host, command.format(dotnet=dotnet(10), dll=split_dll),
                  options="")
    contents = [path.read_bytes() for path in files_of(host)]
    assert len([path.unlink() for path in files_of(host)]) == wanted
    assert all(b"split:" in content.lower() for content in contents)


def test_a_recording_inside_another_leaves_no_files(host):
    host.run('erlc "$WORKLOADS/split.erl"')
    (host / "start").write_text(
        "echo $$ >pid; exec erl -noshell -run split main 1")
    host.run('record -o outer -- "$READER" --source perf -o inner -- sh start')
    assert files_of(host) == []


def test_a_map_of_a_runtimes_child_stays(host):
    (host / "child").write_text("echo $$ >pid; echo 1 1 f >/tmp/perf-$$.map")
    host.run("""record --no-preload -- node -e \\
        'child_process.execFileSync("sh", ["child"])' """)
    assert [path.unlink() for path in files_of(host)] == [None]


def test_a_script_may_start_node_where_it_cannot_write(host):
    (host / "start").write_text("cd /proc; node -p 42")
    assert host.run("record -- sh start").stdout == "42\n"


def test_a_failure_that_switching_on_may_have_caused_is_explained(host):
    (host / "deep.py").write_text("""if True:
        import sys
        sys.setrecursionlimit(10**6)
        def down(n): return n and down(n - 1)
        down(20000)""")
    command = f"{fetch('python-3.13')}/bin/python3 deep.py"
    assert "--no-switch avoids" in host.run(f"record -- {command}", 1).stderr
    host.run(f"record --no-switch -- {command}")


def test_no_switch_leaves_the_runtimes_alone(host):
    variables = host.run("record --no-switch -- env").stdout
    assert not re.search("NODE_OPTIONS|PerfMap|PYTHON_|ERL_|MONO_", variables)
