# SPDX-License-Identifier: GPL-2.0-only
""".NET 6, which reads the clock before it takes the lock of its jitdump."""

import re
import subprocess

from readers import inversions, jitdump_loads, only
from rig import WORKLOADS
from runtimes import build_csharp, dotnet

METHODS = 2000
# This library holds a compiling thread between the clock and the lock, until
# the others have written more records than there are threads. One of those
# records must have a later time. If the others turn out to be waiting for the
# held thread, the library lets that thread go and tries the next.
OVERTAKE = """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdatomic.h>
    #include <unistd.h>
    static __thread void *last_lock;
    static void *_Atomic dump_lock;
    static atomic_int records, taken;

    long writev(int fd, const void *parts, int count) {
        long (*next)(int, const void *, int) = dlsym(RTLD_NEXT, "writev");
        if (gettid() != getpid())
            dump_lock = last_lock, records++;
        return next(fd, parts, count);
    }
    static void hold(void) {
        int goal = records + 32;
        for (int i = 0; i < 200 && records < goal; i++)
            usleep(10000);
        taken = records >= goal;
    }
    int pthread_mutex_lock(void *lock) {
        static int (*next)(void *);
        if (!next)
            next = dlsym(RTLD_NEXT, "pthread_mutex_lock");
        if (lock == dump_lock && records > 100 && !atomic_exchange(&taken, 1))
            hold();
        last_lock = lock;
        return next(lock);
    }"""


def test_a_dump_that_runs_backwards_comes_out_whole_and_sorted(guest):
    build_csharp(WORKLOADS / "Compile.cs", guest.directory)
    subprocess.run("gcc -shared -fPIC -o overtake.so -x c -".split(),
                   input=OVERTAKE, text=True, cwd=guest.directory, check=True)
    (guest / "start").write_text(f"""
        export LD_PRELOAD=$PWD/overtake.so:$LD_PRELOAD
        exec '{dotnet(6)}' Compile.dll {METHODS}""")
    result = guest.run("""
        DOTNET_PerfMapEnabled=1 record -F 199 -o out -- sh start
        cp /tmp/jit-*.dump .""")
    assert int(result.stdout) == sum(range(METHODS))
    assert "stamped by the module, 0 read from" in result.stderr

    theirs = only(guest.directory.glob("jit-*.dump"))
    ours = guest / "out" / theirs.name
    print("inversions in .NET's own file:", inversions(theirs))
    assert inversions(theirs) > 0
    assert inversions(ours) == 0

    def described(path):
        return sorted((x.addr, x.name, x.code) for x in jitdump_loads(path))

    assert described(ours) == described(theirs)
    numbers = re.findall(rb"::Method_(\d+)\(",
                         b"".join(x.name for x in jitdump_loads(ours)))
    assert sorted(map(int, numbers)) == list(range(METHODS))
