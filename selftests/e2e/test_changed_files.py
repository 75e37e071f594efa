# SPDX-License-Identifier: GPL-2.0-only
"""Programs and libraries whose files change during a recording."""

import re

import pytest

from graphs import is_whole, share
from perf import perf
from readers import stacks_of, top
from runtimes import jdk

WAITS_THEN_WORKS = """
    #include <stdio.h>
    #include <time.h>
    __attribute__((noinline)) void NAME(void) {
        for (volatile int i = 0; i < 1000000; i++);
    }
    __attribute__((constructor)) void begin(void) {
        while (clock() < EARLY_MS * (CLOCKS_PER_SEC / 1000)) NAME();
        puts("ready"); fflush(stdout); getchar();
        while (clock() < CLOCKS_PER_SEC / 4) NAME();
        getchar();
    }"""


def perfs_symbols(host):
    """The share of each function in percent, as perf names them."""
    text = perf("report", host / "out/perf.data", "--stdio", "--no-children",
                "-g", "none", "--sort", "sym")
    return {name: float(share) for share, name in re.findall(
        r"^ +([\d.]+)% +\[.\] (\S+)", text, re.M)}


@pytest.mark.parametrize("early_ms", [0, 30])
@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("change, name", [
    ("touch app.so", "older"),
    ("dd if=same.so of=app.so conv=notrunc", "older"),
    ("dd if=new.so of=app.so conv=notrunc; touch -r same.so app.so", None)])
def test_a_file_is_named_while_its_contents_stay(host, early_ms, build_id,
                                                 change, name):
    """With early samples, the symbols have been read before the change."""
    awaited = "older" if early_ms else "/app.so"
    (host / "app.c").write_text(WAITS_THEN_WORKS)
    (host / "start").write_text(f"""
        LD_PRELOAD=./app.so /bin/true <go >said & exec 3>go
        until grep -qs ready said &&
              $UNPACK out/journal | grep -q {awaited}; do
            sleep 0.05
        done
        {change}; echo >&3
        until $UNPACK out/journal | grep -q '{name or "was modified"}'; do
            sleep 0.05
        done
        echo >&3; wait""")
    result = host.run(f"""
        build() {{ gcc -shared -fPIC -Wl,--build-id={build_id} app.c \\
            -Wl,-Bsymbolic -nostartfiles -DEARLY_MS={early_ms} "$@"; }}
        build -DNAME=older -o same.so; build -DNAME=newer -o new.so
        cp -p same.so app.so; mkfifo go
        record -o out -- sh start""")
    hottest = top(host / "out")[0][0]
    assert (hottest.startswith(f"{name} ") if name else
            re.match(r"app\.so( \(modified\))?\+0x", hottest))
    if build_id != "none":
        assert "newer" not in perfs_symbols(host)
    assert ("app.so was modified" in result.stderr) == (not name)
    if early_ms:
        assert "older (app.so)" in dict(top(host / "out"))


def check_only_the_newer_half_is_named(host, file, mark=r" \(modified\)"):
    rows, half = top(host / "out"), pytest.approx(50, abs=10)
    assert dict(rows)[f"newer ({file})"] == half
    assert perfs_symbols(host)["newer"] == half
    assert sum(own for name, own in rows
               if re.match(rf"{file}{mark}\+0x", name)) == half
    assert "(modified) (not read)" not in perf(
        "script", host / "out/perf.data", "-F", "ip,dso")


@pytest.mark.parametrize("rebuild, mark", [
    ("cp newer app", r" \(modified\)"), ("mv newer app", ""),
    ("rm app; cp newer app", r"( \(modified\))?")])
def test_a_program_is_not_named_from_its_next_build(host, rebuild, mark):
    """The reader is held up until both have run. The next build has the same
    inode, another, or whichever the file system chooses."""
    (host / "app.c").write_text(WAITS_THEN_WORKS + "int main(void) {}")
    (host / "start").write_text(f"""
        kill -STOP $PPID
        cp older app; ./app </dev/null
        {rebuild}; ./app </dev/null
        kill -CONT $PPID""")
    host.run("""
        for name in older newer; do
            gcc -DNAME=$name -DEARLY_MS=0 app.c -o $name
        done
        record -o out --unwind fp -- sh start""")
    check_only_the_newer_half_is_named(host, "app", mark)


RELOADS = """
    #include <dlfcn.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <time.h>
    #include <unistd.h>
    static void work(void *library) {
        void (*function)(void) = dlsym(library, "older") ?:
                                 dlsym(library, "newer");
        for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
            function();
    }
    int main(int argc, char **argv) {
        kill(getppid(), SIGSTOP);
        void *library = dlopen("./app.so", RTLD_NOW);
        work(library);
        if (argc > 2) dlclose(library);
        usleep(20000);
        system(argv[1]);
        work(dlopen("./app.so", RTLD_NOW));
        kill(getppid(), SIGCONT);
        sleep(1);
    }"""


@pytest.mark.parametrize("layout", ["separate-code", "noseparate-code"])
@pytest.mark.parametrize("first, change", [
    ("older", "'cp newer.so app.so' unload"), ("newer", "'chmod 700 app.so'")])
def test_a_library_is_named_from_its_last_change_on(
        host, layout, first, change):
    """The reader is held up, so it cannot know what the file held before."""
    (host / "main.c").write_text(RELOADS)
    (host / "app.c").write_text(
        "void NAME(void) { for (volatile int i = 0; i < 1000000; i++); }")
    host.run(f"""
        for name in older newer; do
            gcc -shared -fPIC -Wl,-z,{layout} -DNAME=$name app.c -o $name.so
        done
        gcc main.c -o main; cp {first}.so app.so
        record -o out --unwind fp -- ./main {change}""")
    check_only_the_newer_half_is_named(host, "app.so")


def test_a_build_that_came_and_went_has_no_names_of_the_other(host):
    """The reader finds the file as it was when it first opened it."""
    (host / "app.c").write_text(WAITS_THEN_WORKS + "int main(void) {}")
    (host / "start").write_text("""
        ./app </dev/null
        until $UNPACK out/journal | grep -q newer; do sleep 0.05; done
        kill -STOP $PPID
        cp older app; ./app </dev/null
        sleep 0.02; cp newer app
        kill -CONT $PPID""")
    host.run("""
        for name in older newer; do
            gcc -DNAME=$name -DEARLY_MS=0 app.c -o $name
        done
        cp newer app
        record -o out --unwind fp -- sh start""")
    check_only_the_newer_half_is_named(host, "app")


FORKS = """
    #include <signal.h>
    #include <sys/stat.h>
    #include <sys/wait.h>
    #include <time.h>
    #include <unistd.h>
    __attribute__((noinline)) void in_child(void) {
        for (volatile int i = 0; i < 1000000; i++);
    }
    int main(int argc, char **argv) {
        usleep(20000);
        if (fork()) return wait(NULL) < 0;
        usleep(20000);
        chmod(argv[0], 0700);
        while (clock() < CLOCKS_PER_SEC / 4) in_child();
    }"""


def test_a_child_is_named_from_the_last_change_on(host):
    (host / "app.c").write_text(FORKS)
    host.run("""gcc app.c -o app
        record -o out --unwind fp -- \\
            sh -c 'kill -STOP $PPID; ./app; kill -CONT $PPID' """)
    assert dict(top(host / "out"))["in_child (app)"] > 80


def test_a_jvm_is_unwound_from_the_last_change_of_its_library_on(
        host, classes):
    own = "jdk/lib/server"
    (host / "start").write_text(f"""
        kill -STOP $PPID
        {jdk(17)}/java -XXaltjvm=$PWD/{own} -cp {classes} Calls 1.5 &
        while grep -L libjvm /proc/$!/maps | grep -q .; do sleep 0.01; done
        sleep 0.02; chmod 700 {own}/libjvm.so
        kill -CONT $PPID; wait""")
    result = host.run(f"""cp -rs {jdk(17).parent} jdk
        cp --remove-destination {jdk(17).parent}/lib/server/libjvm.so {own}
        record -o out -- sh start""")
    assert "no HotSpot that we know" not in result.stderr
    stacks = {stack: n for stack, n in stacks_of(host / "out").items()
              if "Calls.fib" in stack}
    assert share(stacks, lambda s: is_whole(s) and "Calls.main" in s) > 90
