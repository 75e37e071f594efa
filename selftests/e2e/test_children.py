# SPDX-License-Identifier: GPL-2.0-only
"""Whatever the command starts must run as it does alone."""

import os
import subprocess

import pytest

from cures import Summary
from readers import stacks_of
from runtimes import fetch, matrix, node

WAYS = ("execve execv execvp execvpe execl execlp execle fexecve execveat "
        "posix_spawn posix_spawnp system popen")
WITHOUT_PROC = """unshare -m sh -c 'mount -t tmpfs none /proc; "$@"' -"""

# These tests are of the preloaded library, which is never sanitized.
pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def hello(tmp_path_factory):
    """Programs that print a word and exit with 7, and a root with one."""
    directory = tmp_path_factory.mktemp("hello")
    (directory / "hello.c").write_text(
        'int puts(const char *); int main(void) { puts("hello"); return 7; }')
    subprocess.run("""set -e
        musl-gcc hello.c -o musl
        gcc -m32 hello.c -o narrow
        gcc -fsanitize=address hello.c -o sanitized
        echo "int main(void) { return system(\\"$PWD/narrow\\") >> 8; }" |
            gcc -static -include stdlib.h -xc - -o tool
        mkdir root; gcc hello.c -o root/hello
        cp --parents -L /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') root
        """, shell=True, cwd=directory, check=True)
    return directory


def said_by(host, options, script):
    """The script's output and errors, which must be those of a run alone."""
    (host / "script").write_text(f"exec 2>&1\n{script}")
    alone = host.run("sh script").stdout
    assert host.run(f"record {options} -- sh script").stdout == alone
    return alone


@pytest.mark.parametrize("root, program", [
    ("/", "{}/musl"), ("/", "{}/narrow"),
    pytest.param("{}/root", "/hello", marks=pytest.mark.needs_root)],
    ids=["musl", "32-bit", "root"])
def test_any_child_starts_and_prints_nothing_of_ours(host, hello, root,
                                                     program):
    said = said_by(host, "--preload", f"""
        for way in {WAYS}; do
            "$PROGRAMS/launch" $way {root.format(hello)} \\
                {program.format(hello)}; echo $?
        done""")
    assert said == "hello\n7\n" * len(WAYS.split())


def test_each_way_passes_arguments_and_the_library_on(host):
    ways = WAYS.removesuffix(" system popen")
    result = host.run(f"""record --preload -- sh -c '
        for way in {ways}; do
            "$PROGRAMS/launch" $way / /usr/bin/printenv LD_PRELOAD
        done'""")
    assert result.stdout.count("libjitprof-preload.so\n") == len(ways.split())


@pytest.mark.parametrize("script", [
    "node -e 'process.exit(child_process.spawnSync("
    '"{0}/musl", {{stdio: "inherit"}}).status)\'',
    '"$PROGRAMS/launch" syscall / {0}/musl',
    "busybox env {0}/narrow",
    "{0}/tool test",
    "printf '#!{0}/narrow' >run; chmod +x run; ./run",
    "LD_PRELOAD=$LD_PRELOAD: env {0}/narrow",
    "ASAN_OPTIONS=detect_leaks=0 {0}/sanitized",
    pytest.param("busybox chroot {0}/root /hello",
                 marks=pytest.mark.needs_root)],
    ids=["node", "past libc", "static", "subcommand", "script", "list",
         "sanitized", "static chroot"])
def test_so_does_one_that_is_started_in_a_roundabout_way(host, hello, script):
    said = said_by(host, "--preload", script.format(hello) + "; echo $?")
    assert said == "hello\n7\n"


CRAMPED = """
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <signal.h>
    #include <stddef.h>
    #include <sys/mman.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    #define FORBID(call) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), \\
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)
    static void report(int number) { execlp("echo", "echo", "hello", NULL); }
    int main(void)
    {
        struct sock_filter rules[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), FORBID(flock),
            FORBID(getxattr), FORBID(memfd_create), FORBID(prctl),
            FORBID(kill), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW) };
        char *guard = mmap(NULL, 3 << 12, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        mprotect(guard, 1 << 12, PROT_NONE);
        sigaltstack(&(stack_t){ guard + (1 << 12), 0, 2 << 12 }, NULL);
        sigaction(SIGILL, &(struct sigaction){
            .sa_handler = report, .sa_flags = SA_ONSTACK }, NULL);
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
              &(struct sock_fprog){ sizeof(rules) / sizeof(*rules), rules });
        raise(SIGILL);
    }"""


def test_a_sandboxed_handler_with_little_stack_can_start_one(host):
    (host / "cramped.c").write_text(CRAMPED)
    host.run("gcc -Wl,-z,now cramped.c -o cramped")
    assert said_by(host, "", "./cramped") == "hello\n"


@pytest.mark.parametrize("way", ["posix_spawnp", "execvp"])
@pytest.mark.parametrize("command, mode, place", [
    ("node read.js", 644, ""), ("busybox sh read.sh", 755, ""),
    pytest.param("busybox sh read.sh", 644, WITHOUT_PROC,
                 marks=pytest.mark.needs_root)],
    ids=["script", "executable", "no /proc"])
def test_a_lock_on_a_file_among_its_arguments_holds(host, way, command, mode,
                                                    place):
    """Closing any descriptor of the file would release the lock."""
    (host / "read.js").write_text(
        "process.stdout.write(require('child_process').execSync('./try'))")
    (host / "read.sh").write_text("./try; true")
    (host / "try").write_text("""#!/usr/bin/python3
import fcntl
try: fcntl.lockf(open("data", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError: print("locked")""")
    (host / "lock.py").write_text("""if True:
        import fcntl, os, sys
        _, way, *command = sys.argv
        data = open("data", "w"); os.set_inheritable(data.fileno(), True)
        fcntl.lockf(data, fcntl.LOCK_EX)
        if way == "execvp": os.execvp(command[0], command)
        os.posix_spawnp(command[0], command, os.environ); os.wait()""")
    assert said_by(host, "", f"""touch data; chmod {mode} data; chmod +x try
        {place} /usr/bin/python3 lock.py {way} {command} ./data
        """) == "locked\n"


def test_descriptors_are_not_listed_again_for_each_argument(host):
    def listings(count):
        host.run(f"""touch data; record -- strace -o calls -e openat \\
            env busybox true {"./data " * count}""")
        return (host / "calls").read_text().count("thread-self/fd")

    assert 0 < listings(10) == listings(20)


def test_ldd_lists_only_the_programs_own_libraries(host):
    assert "libc.so" in said_by(host, "", """
        ldd /bin/true | cut -d'(' -f1
        LD_TRACE_LOADED_OBJECTS=1 /bin/true | cut -d'(' -f1""")


def test_a_command_of_another_libc_runs_without_the_library(host, hello):
    result = host.run(f"record --preload -- {hello}/musl", 7)
    assert "runs without the preloaded library" in result.stderr


SNAPSHOT = """
    echo 'v8 = require("v8"); v8.startupSnapshot.setDeserializeMainFunction(
        () => console.log("restored"))' >entry.js
    {0} --snapshot-blob s.blob --build-snapshot entry.js"""


@pytest.mark.parametrize("version, command", [
    (20, "-- {0} --snapshot-blob s.blob"),
    (20, "--no-preload -- {0} --snapshot_blob=s.blob"),
    (20, "-- make -s"),
    matrix(26, "-- {0} --snapshot-blob s.blob")])
def test_a_snapshot_leaves_node_off(host, version, command):
    (host / "Makefile").write_text("all:; node --snapshot-blob s.blob")
    host.run(SNAPSHOT.format(node(version)))
    result = host.run("record " + command.format(node(version)))
    assert result.stdout == "restored\n"
    Summary(result.stderr).advice("notes", "Node was left off, as .* snapshot")


def test_the_other_nodes_of_a_script_stay_on(host):
    host.run(SNAPSHOT.format("node") + """
        record -o out -- sh -c 'node --snapshot-blob s.blob
            node "$WORKLOADS/split.js" 0.3'""")
    assert any("sixty" in stack[-1] for stack in stacks_of(host / "out"))


def test_a_snapshot_that_is_built_under_jitprof_works_alone(host):
    result = host.run(SNAPSHOT.format("record -- node")
                      + "; node --snapshot-blob s.blob")
    assert result.stdout == "restored\n"


@pytest.mark.parametrize("flags, is_on", [(1, True), (2, False), (4, False)],
                         ids=["plain", "snapshot", "cached code"])
def test_so_does_one_in_a_single_executable(host, flags, is_on):
    """The packaged Nodes cannot be made into one, so this has only the note
    that such an executable has."""
    (host / "app.c").write_text(f"""
        #include <stdlib.h>
        __attribute__((section(".note.sea"), aligned(4), used))
        static const struct {{ int head[3]; char name[16]; int blob[8]; }}
        note = {{ {{ 14, 32 }}, "NODE_SEA_BLOB", {{ 0x143da20, {flags} }} }};
        int main(void) {{ return !getenv("NODE_OPTIONS"); }}""")
    host.run("gcc app.c -o app; record -- ./app", status=int(not is_on))


@pytest.mark.parametrize("command", [
    "node load.js", "node load", "node -r ./pre load.js",
    "sh -c 'exec 9>>load.js; flock 9; node load.js'",
    pytest.param(f"{WITHOUT_PROC} node load.js",
                 marks=pytest.mark.needs_root)],
    ids=["file", "no ending", "second", "open for writing", "no /proc"])
def test_a_script_with_cached_code_leaves_node_off(host, command):
    (host / "pre.js").write_text("")
    (host / "load.js").write_text("""
        const cachedData = require('fs').readFileSync('cache');
        console.log(new (require('vm').Script)('1 + 1', {cachedData})
            .cachedDataRejected);""")
    result = host.run(f"""
        record -- node -e "fs.writeFileSync('cache',
            new vm.Script('1 + 1').createCachedData())" 2>/dev/null
        node load.js; record -- {command}""")
    assert result.stdout == "false\nfalse\n"
    Summary(result.stderr).advice("notes", "Node was left off, as .* cached")


@pytest.mark.parametrize("command", [
    "NODE_OPTIONS=--perf-basic-prof record -o ../out -- node",
    "record -o ../out -- node --perf_basic_prof",
    "record -o ../out -- ../start"])
def test_node_gets_nothing_where_its_user_has_chosen(host, command):
    (host / "start").write_text(
        '#!/bin/sh\nNODE_OPTIONS="$NODE_OPTIONS --perf-basic-prof" node "$@"')
    (host / "start").chmod(0o755)
    result = host.run(f"""
        mkdir app; cd app
        {command} -p 'process.pid + " " + process.env.NODE_OPTIONS' >../said
        read -r pid options <../said; echo $options; rm /tmp/perf-$pid.map""")
    assert "--perf-prof" not in result.stdout
    assert [path.suffix for path in (host / "app").iterdir()] == [".log"]


def test_a_scripts_own_options_before_ours_leave_no_files(host):
    host.run("""mkdir app; cd app; record -o ../out -- sh -c '
        NODE_OPTIONS="--title=mine $NODE_OPTIONS" node -e 1'""")
    assert not os.listdir(host / "app")
    assert list((host / "out").glob("jit-*.dump"))


RECURSE = """if True:
    import os, threading
    def down(n): return n and 1 + down(n - 1)
    os.environ.clear()
    threading.stack_size(256 << 10)
    threading.Thread(target=lambda: print(down(900))).start()"""


def python(version):
    return fetch(f"python-{version}") / "bin/python3"


@pytest.mark.parametrize("version", ["3.13", "3.14"])
def test_cpython_has_room_to_recurse_and_its_cost_is_told_first(host, version):
    (host / "deep.py").write_text(RECURSE)
    lines = host.run(f"record -- sh -c '{python(version)} deep.py' 2>&1"
                     ).stdout.splitlines()
    assert "recursion is limited" in lines[0] and "--no-switch" in lines[0]
    assert lines[1] == "900" and "recursion" not in "".join(lines[1:])


def test_so_has_a_thread_under_an_unlimited_stack(host):
    (host / "deep.py").write_text("""if True:
        import sys, threading
        sys.setrecursionlimit(5000)
        def down(n): return n and 1 + down(n - 1)
        threading.Thread(target=lambda: print(down(4900))).start()""")
    assert host.run(f"ulimit -s unlimited; record -- {python('3.13')} deep.py"
                    ).stdout == "4900\n"


@pytest.mark.parametrize("version", ["3.13", "3.14"])
@pytest.mark.parametrize("clear", [
    "os.closerange(3, 1 << 20)",
    "for fd in range(3, 1000): os.dup2(0, fd); os.close(fd)",
    "import ctypes; ctypes.CDLL(None).closefrom(3)",
    "for fd in range(3, 1000):\n try: os.close(fd)\n except OSError: pass"],
    ids=["range", "replace", "from", "each"])
def test_cpythons_dump_stays_out_of_a_daemons_files(host, version, clear):
    (host / "daemon.py").write_text(f"""import os, time
{clear}
files = [open(f"file{{i}}", "w") for i in range(900)]
def later():
    end = time.process_time() + 0.2
    while time.process_time() < end: pass
later()""")
    host.run(f"ulimit -n 1024; record -o out -- {python(version)} daemon.py")
    assert {x.stat().st_size for x in host.directory.glob("file*")} == {0}
    assert any("later" in frame for stack in stacks_of(host / "out")
               for frame in stack)


@pytest.mark.parametrize("command", [
    "./embed {0}/lib/libpython3.13.so.1.0",
    "./wrap ./embed {0}/lib/libpython3.13.so.1.0", "./wrap {0}/bin/python3"],
    ids=["dlopen", "dlopen and wrapper", "wrapper"])
def test_a_cpython_that_is_hard_to_see_is_unharmed_too(host, command):
    """It is loaded late, or another library stands between it and ours."""
    (host / "wrap").write_text(
        '#!/bin/sh\nLD_PRELOAD=./wrap.so:$LD_PRELOAD exec "$@"')
    (host / "wrap.c").write_text("""
        #include <dlfcn.h>
        #define WRAP(name) int name(const char *path, int flags, int mode) { \\
            int (*next)(const char *, int, ...) = dlsym(RTLD_NEXT, #name); \\
            return next(path, flags, mode); }
        WRAP(open) WRAP(open64)""")
    (host / "embed.c").write_text("""
        #include <dlfcn.h>
        int main(int argc, char **argv)
        {
            void *python = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
            int (*run)(int, char **) = dlsym(python, "Py_BytesMain");

            return run(argc - 1, argv + 1);
        }""")
    (host / "both.py").write_text("""import os
os.closerange(3, 1 << 20)
files = [open(f"file{i}", "w") for i in range(9)]
for i in range(2000): exec(f"def f{i}(): pass\\nf{i}()", {})
""" + RECURSE)
    home = fetch("python-3.13")
    result = host.run(f"""gcc embed.c -o embed
        gcc -shared -fPIC wrap.c -o wrap.so; chmod +x wrap
        PYTHONHOME={home} record -o out -- {command.format(home)} both.py""")
    assert result.stdout == "900\n" and list(host.directory.glob("out/jit-*"))
    assert {x.stat().st_size for x in host.directory.glob("file*")} == {0}


def test_so_is_one_that_is_linked_into_a_program_of_another_name(host):
    """The program runs it on a small stack, and only the library can tell
    that the jitdump is a CPython's."""
    (host / "server.c").write_text("""
        #include <pthread.h>
        #include <unistd.h>
        extern int Py_BytesMain(int, char **);
        static void *run(void *argv) { _exit(Py_BytesMain(2, argv)); }
        int main(int argc, char **argv)
        {
            pthread_attr_t small;
            pthread_t thread;

            pthread_attr_init(&small);
            pthread_attr_setstacksize(&small, 256 << 10);
            pthread_create(&thread, &small, run, argv);
            pause();
        }""")
    (host / "deep.py").write_text("""if True:
        import os
        def down(n): return n and 1 + down(n - 1)
        print(down(900), os.getpid())""")
    home = fetch("python-3.13")
    result = host.run(f"""
        cp {home}/lib/libpython3.13.so.1.0 engine.so
        gcc server.c engine.so -Wl,-rpath,$PWD -o server
        ln -s engine.so libpython3.13.so.1.0
        PYTHONHOME={home} record -o out -- ./server deep.py""")
    depth, pid = result.stdout.split()
    assert depth == "900" and "recursion is limited" in result.stderr
    assert (host / f"out/jit-{pid}.dump").exists()
    assert not os.path.exists(f"/tmp/jit-{pid}.dump")


@pytest.mark.parametrize("prefix, reason", [
    ("./deny", "it may not make executable memory"),
    ("busybox env", "it did not get the preloaded library")])
def test_cpython_is_left_off_where_it_could_come_to_harm(host, prefix, reason):
    """The first is what systemd's MemoryDenyWriteExecute does."""
    (host / "deny.c").write_text("""
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int argc, char **argv)
        {
            struct sock_filter rules[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mprotect, 0, 3),
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 32),
                BPF_JUMP(BPF_JMP | BPF_JSET, 4, 0, 1),
                BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1),
                BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW) };

            prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            prctl(PR_SET_SECCOMP, 2, &(struct sock_fprog){ 6, rules });
            return execv(argv[1], argv + 1);
        }""")
    result = host.run(f"""gcc deny.c -o deny
        record -- {prefix} {python('3.13')} -c 'print(42)'""")
    assert result.stdout == "42\n"
    Summary(result.stderr).advice("notes", f"was left off, as {reason}")


ERLANG = "erl +JMsingle true -noshell -eval 'io:format(\"42~n\"), halt().'"


@pytest.mark.parametrize("script", [
    "ulimit -f 1000; {erlang}/bin/" + ERLANG,
    "ulimit -n 20; node -p 42",
    pytest.param("unshare -m sh -c 'mount -t tmpfs -o ro none /tmp; \"$@\"' - "
                 + ERLANG.replace("+JMsingle true", ""),
                 marks=pytest.mark.needs_root)],
    ids=["file size", "descriptors", "read-only /tmp"])
def test_a_runtime_without_room_for_our_files_is_left_off(host, script):
    if "{erlang}" in script:
        script = script.format(erlang=fetch("erlang-29"))
    assert said_by(host, "", script) == "42\n"


@pytest.mark.parametrize("fd, others", [(1, ""), (7, "7>&1 >/dev/null")])
def test_the_reader_does_not_hold_the_commands_pipes_open(host, fd, others):
    host.run(f"""
        "$READER" -- sh -c 'exec {fd}>&-
        timeout 10 sh -c "until [ -e seen ]; do sleep 0.05; done" && touch ok
        ' {others} | (cat; touch seen)""")
    assert (host / "ok").exists()


def test_the_cost_is_told_also_of_a_cpython_that_comes_unforeseen(host):
    (host / "Makefile").write_text(f"all:; {python('3.13')} -c pass")
    assert "recursion is limited" in host.run("record -- make").stderr


def test_a_small_main_stack_leaves_cpython_off(host):
    result = host.run(f"""record -- sh -c 'ulimit -s 256; {python("3.13")} -c "
def down(n): return n and 1 + down(n - 1)
print(down(900))"'""")
    assert result.stdout == "900\n"
    Summary(result.stderr).advice("notes", "left off, .*; raise 'ulimit -s'")


ASK = "-c 'import sys; print(sys._jit.is_enabled())'"


@pytest.mark.parametrize("command", [
    "PYTHON_JIT=1 record --", "record -- env PYTHON_JIT=1",
    "PYTHON_JIT=1 record --no-preload --"])
def test_cpythons_jit_is_never_switched_off(host, command):
    result = host.run(f"{command} {python('3.14')} {ASK}")
    assert result.stdout == "True\n" and "Warning" not in result.stderr
    Summary(result.stderr).advice("notes", "left off, .*; set PYTHON_JIT=0")


@pytest.mark.parametrize("setting, switch", [("", ""), ("PYTHON_JIT=0", "01")])
def test_nor_where_its_build_has_that_on_by_default(host, setting, switch):
    """No such build is packaged, so this one has only the flags of one."""
    result = host.run(f"""
        install -D /usr/bin/printenv bin/python3.14; mkdir -p lib/python3.14
        sed s/_Py_TIER2=3/_Py_TIER2=1/g \\
            {fetch("python-3.14")}/lib/python3.14/_sysconfigdata_*.py \\
            >lib/python3.14/_sysconfigdata__linux.py
        {setting} record -- bin/python3.14 PYTHON_PERF_JIT_SUPPORT || true""")
    assert result.stdout.strip() == switch
