# SPDX-License-Identifier: GPL-2.0-only
"""What the reader holds, and what runtimes go on writing, stays bounded."""

import re

import pytest

from readers import stacks_of
from runtimes import dotnet, fetch
from series import leaves_in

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
    kill -STOP $pid
    blocks() {
        local fd sum=0
        for fd in /proc/$pid/fd/*; do
            [[ $(readlink $fd) != *@(jit|perf)-* ]] ||
                sum=$((sum + $(stat -Lc %b $fd)))
        done
        echo $sum
    }
    for i in $(seq 30); do [ $(blocks) -ge 4096 ] || break; sleep 0.1; done
    blocks; kill -KILL $pid; wait"""


def compiler(name):
    return COMPILERS[name].format(python=fetch("python-3.13") / "bin/python3")


@pytest.mark.parametrize("name, options", [
    ("node", ""), ("python", ""), ("node", "--no-preload")])
def test_files_stay_small_once_the_recording_has_ended(host, name, options):
    result = host.run(f"""shopt -s extglob
        record -o out -d 1 {options} -- {compiler(name)} & {MEASURE}""")
    assert sum(map(int, result.stdout.split())) * 512 < 2 << 20


def test_also_those_of_a_process_that_outlives_the_reader(host):
    (host / "start").write_text(compiler("node") + """ &
        until [ -s pid ]; do sleep 0.05; done""")
    result = host.run(f"""shopt -s extglob
        record -o out -- sh start >/dev/null 2>&1; {MEASURE}""")
    assert sum(map(int, result.stdout.split())) * 512 < 2 << 20


def test_nor_does_a_cpython_that_is_forked_after_it_leave_a_file(host):
    (host / "fork.py").write_text("""if True:
        import os, time
        while not os.path.exists("out/perf.data"): time.sleep(0.05)
        if os.fork(): os.wait(); exit()
        for i in range(20000): exec(f"def f{i}(): pass\\nf{i}()", {})
        print(os.path.exists(f"/tmp/jit-{os.getpid()}.dump"), sum(
            os.stat(f.path).st_size for f in os.scandir("/proc/self/fd")
            if "jit" in os.readlink(f.path)))""")
    result = host.run(f"record -o out -d 0.3 -- {fetch('python-3.13')}"
                      "/bin/python3 fork.py")
    assert result.stdout == "False 0\n"


def test_a_runtime_that_starts_after_the_end_is_not_switched_on(host):
    result = host.run("""record -o out -d 0.1 -- sh -c '
        until [ -e out/perf.data ]; do sleep 0.05; done; env'""")
    assert "PATH=" in result.stdout
    assert not re.search("NODE_OPT|PerfMap|PYTHON_|preload", result.stdout)


def test_many_programs_need_few_descriptors(host):
    (host / "start").write_text("""
        for i in $(seq 150); do
            cp "$PROGRAMS/bare" copy$i; ./copy$i 0.003
        done
        "$PROGRAMS/bare" 0.3 1""")
    result = host.run("ulimit -n 128; record -o out -- sh start")
    assert "descriptors" not in result.stderr
    stacks = stacks_of(host / "out")
    assert sum(n for stack, n in stacks.items() if "descend" in stack) > 200
    assert not any(frame.startswith("bare+0x")
                   for stack in stacks for frame in stack)


@pytest.mark.needs_root
def test_a_bind_mount_is_let_go_too(host):
    (host / "start").write_text("""
        mount --bind . m; m/bare 0.3 1
        timeout 10 sh -c 'until umount m; do sleep 0.1; done'""")
    host.run("""mkdir m; cp "$PROGRAMS/bare" .
        unshare -m "$READER" -o out -- sh start""")


def test_a_deleted_file_is_let_go_and_keeps_its_lines(host):
    result = host.run("""
        record -o out -- sh -c '
            cp "$PROGRAMS/bare" gone; ./gone 0.3
            until ls -l /proc/$PPID/fd | grep -q /gone; do sleep 0.05; done
            rm gone
            for i in $(seq 100); do
                ls -l /proc/$PPID/fd | grep -q /gone || exit 0
                sleep 0.1
            done; exit 1'
        "$READER" convert out -f top --lines""")
    assert re.search(r"/bare\.c:\d+", result.stdout)


@pytest.mark.needs_root
def test_a_file_in_the_place_of_one_that_was_let_go_has_its_own_names(host):
    """Like reproducible images, the two agree in inodes, sizes and times."""
    (host / "start").write_text("""
        for name in alpha omega; do
            mount -o loop,ro $name.img m; m/app 0.3 1
            timeout 10 sh -c 'until umount m; do sleep 0.1; done' || exit
        done""")
    host.run("""
        mkdir m tree
        for name in alpha omega; do
            gcc -O2 -Dspin=$name -Wl,--build-id=uuid -o tree/app \\
                "$WORKLOADS/bare/bare.c"
            mke2fs -qd tree $name.img 1m
            debugfs -wR 'sif app ctime 1' $name.img
            debugfs -wR 'sif app ctime_extra 0' $name.img
        done
        unshare -m "$READER" -o out -- sh start""")
    leaves = leaves_in([host / "out"])
    assert min(leaves["alpha"], leaves["omega"]) > 100


def test_a_file_that_was_let_go_is_read_again_when_a_sample_hits_it(host):
    """So many programs wait that the first ones are closed. Each is sampled
    only at the page faults that it takes once it is let through the gate."""
    (host / "wait.c").write_text("""
        #include <unistd.h>
        static volatile char pages[1000][4096];
        void touch(void) { for (int i = 0; i < 1000; i++) pages[i][0] = 1; }
        int main(void) { char go; read(0, &go, 1); touch(); }""")
    (host / "start").write_text("""
        for i in $(seq 150); do cp wait wait$i; ./wait$i <gate & done
        mapped() {
            $UNPACK out/journal | grep -aoE '/wait[0-9]+' | sort -u | wc -l
        }
        until [ $(mapped) -ge 150 ]; do sleep 0.05; done
        for i in $(seq 150); do printf x; sleep 0.005; done >gate; wait""")
    host.run("""
        gcc wait.c -o wait; mkfifo gate; exec 9<>gate; ulimit -n 128
        record -e page-faults -c 400 -o out -- sh start 9<&-""")
    stacks = stacks_of(host / "out", "--samples")
    assert sum(n for stack, n in stacks.items() if "touch" in stack) > 200
    assert not any(re.match(r"wait\d+\+0x", stack[-1]) for stack in stacks)


def test_the_next_run_clears_what_a_killed_reader_left(host, split_dll):
    (host / "start").write_text(f"""
        {dotnet(10)} {split_dll} 100 & echo $! >first
        DOTNET_PerfMapEnabled=1 {dotnet(10)} {split_dll} 100 & echo $! >own
        {dotnet(10)} {split_dll} 100 & echo $! >replaced
        wait""")
    result = host.run("""
        "$READER" -o out -- sh -c 'sh start' >/dev/null & reader=$!
        until [ -s replaced ]; do sleep 0.05; done
        read first <first; read own <own; read replaced <replaced
        trap 'kill $first $own $replaced; rm -f /tmp/*-{$own,$replaced}.*' EXIT
        for name in {jit-,perf-}{$first,$replaced}; do
            until ls -l /tmp/.jitprof-run-*/ledger | grep -q "/tmp/$name\\."
            do sleep 0.05; done
        done
        until [ -e /tmp/jit-$own.dump ]; do sleep 0.05; done
        kill -KILL $reader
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
