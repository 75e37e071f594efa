# SPDX-License-Identifier: GPL-2.0-only
"""What the reader holds, and what runtimes go on writing, stays bounded."""

import re

import pytest

from jvms import stacks_of
from runtimes import dotnet, fetch

# Each compiles for ever, and writes its pid to a file.
COMPILERS = {
    "node": """node -e 'fs.writeFileSync("pid", "" + process.pid);
        for (let i = 0; ; i++) Function("a" + i, "")()'""",
    "python": """{python} -c 'import itertools, os
print(os.getpid(), file=open("pid", "w"), flush=True)
for i in itertools.count(): exec(f"def f{{i}}(): pass\\nf{{i}}()", {{}})'""",
}
MEASURE = """
    until [ -s pid -a -e out/perf.data ]; do sleep 0.05; done; pid=$(cat pid)
    written() { awk '/^wchar/ { print $2 }' /proc/$pid/io; }
    goal=$(($(written) + 12000000))
    until [ $(written) -gt $goal ]; do sleep 0.1; done
    kill -STOP $pid; sleep 0.3
    for fd in /proc/$pid/fd/*; do
        [[ $(readlink $fd) != *@(jit|perf)-* ]] || stat -Lc %b $fd
    done
    kill -KILL $pid; wait"""


def compiler(name):
    return COMPILERS[name].format(python=fetch("python-3.13") / "bin/python3")


@pytest.mark.parametrize("name, options", [
    ("node", ""), ("python", ""), ("node", "--no-preload")])
def test_files_stay_small_once_the_recording_has_ended(host, name, options):
    result = host.run(f"""shopt -s extglob
        record -o out -d 0.5 {options} -- {compiler(name)} & {MEASURE}""")
    assert sum(map(int, result.stdout.split())) * 512 < 2 << 20


def test_also_those_of_a_process_that_outlives_the_reader(host):
    (host / "start").write_text(compiler("node") + " & sleep 1")
    result = host.run(f"""shopt -s extglob
        record -o out -- sh start >/dev/null 2>&1; {MEASURE}""")
    assert sum(map(int, result.stdout.split())) * 512 < 2 << 20


def test_a_runtime_that_starts_after_the_end_is_not_switched_on(host):
    result = host.run("""record -o out -d 0.1 -- sh -c '
        until [ -e out/perf.data ]; do sleep 0.05; done; env'""")
    assert "PATH=" in result.stdout
    assert not re.search("NODE_OPT|PerfMap|PYTHON_|preload", result.stdout)


COPIES = """
    for i in $(seq 150); do cp {0} copy$i; ./copy$i 0.003; {1} done
    "$PROGRAMS/bare" 0.3 1"""


@pytest.mark.parametrize("removal", ["", "rm copy$i;"])
def test_many_programs_need_few_descriptors(host, removal):
    (host / "start").write_text(COPIES.format('"$PROGRAMS/bare"', removal))
    result = host.run("ulimit -n 128; record -o out -- sh start")
    assert "descriptors" not in result.stderr
    stacks = stacks_of(host / "out")
    assert sum(n for stack, n in stacks.items() if "descend" in stack) > 200
    assert not any(frame.startswith("bare+0x")
                   for stack in stacks for frame in stack)


def test_a_deleted_file_is_let_go_and_keeps_its_lines(host):
    result = host.run("""
        record -o out -- sh -c '
            cp "$PROGRAMS/bare" gone; ./gone 0.3; sleep 0.2; rm gone
            for i in $(seq 100); do
                ls -l /proc/$PPID/fd | grep -q /gone || exit 0
                sleep 0.1
            done; exit 1'
        "$READER" convert out -f top --lines""")
    assert re.search(r"/bare\.c:\d+", result.stdout)


def test_a_file_that_was_let_go_is_read_again_when_a_sample_hits_it(host):
    """So many programs wait that the first ones are closed."""
    result = host.run("""
        mkfifo gate; exec 9<>gate; ulimit -n 128
        record -o out -- sh -c '
            for i in $(seq 100); do
                cp /bin/dash shell$i
                ./shell$i -c "read go <gate; i=0
                    while [ \\$i -lt 5000 ]; do i=\\$((i + 1)); done" &
            done
            sleep 0.5; seq 100 >gate; wait' 9<&-""")
    assert "written over, removed or unreadable" not in result.stderr


def test_the_next_run_clears_what_a_killed_reader_left(host, split_dll):
    (host / "start").write_text(f"""
        {dotnet(8)} {split_dll} 100 & echo $! >first
        DOTNET_PerfMapEnabled=1 {dotnet(8)} {split_dll} 100 & echo $! >own
        {dotnet(8)} {split_dll} 100 & echo $! >replaced
        wait""")
    result = host.run("""
        "$READER" -o out -- sh -c 'sh start' >/dev/null & reader=$!
        until [ -s replaced ]; do sleep 0.05; done
        read first <first; read own <own; read replaced <replaced
        trap 'kill $first $own $replaced; rm -f /tmp/*-{$own,$replaced}.*' EXIT
        until grep -qs Sixty /tmp/perf-$replaced.map; do sleep 0.05; done
        sleep 1; kill -KILL $reader
        list() {
            for name in first own replaced; do
                echo $name $(cd /tmp; ls | grep -E "^(jit|perf)-${!name}\\." |
                    tr -d 0-9)
            done
        }
        record -o next -- true; list
        rm /tmp/perf-$replaced.map; echo mine >/tmp/perf-$replaced.map
        kill -KILL $first $own $replaced
        while ps -o stat= -p $first,$replaced | grep -qv Z; do sleep 0.05; done
        record -o next -- true; list
        trap 'rm -f /tmp/*-{$own,$replaced}.*' EXIT""")
    both = " jit-.dump perf-.map"
    assert result.stdout.splitlines() == [
        f"first{both}", f"own{both}", f"replaced{both}",
        "first", f"own{both}", "replaced perf-.map"]
