# SPDX-License-Identifier: GPL-2.0-only
"""A reader that runs out of memory says so, and writes no partial result."""

import os
import struct

import pytest

from readers import stacks_of

# The sanitizers need more memory than any limit allows.
pytestmark = pytest.mark.unsanitized

SHT_SYMTAB = 2

# Refuses the first allocation of the Nth place that allocates, and prints the
# file that holds the place. Frame 2 is the reader's own allocation function.
REFUSER = r"""
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <errno.h>
    #include <execinfo.h>
    #include <stdio.h>
    #include <stdlib.h>
    void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t),
        *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
    static void *places[10000];
    static int count, chosen;
    __attribute__((constructor)) static void start(void)
    {
        backtrace(places, 1);
        chosen = atoi(getenv("N"));
    }
    static int refuses(void)
    {
        void *frames[4];
        Dl_info file;

        if (count >= chosen || backtrace(frames, 4) < 4)
            return 0;
        for (int i = 0; i < count; i++)
            if (places[i] == frames[3])
                return 0;
        places[count++] = frames[3];
        if (count < chosen)
            return 0;
        dladdr(frames[3], &file);
        dprintf(3, "%s\n", file.dli_fname);
        errno = ENOMEM;
        return 1;
    }
    void *malloc(size_t n) { return refuses() ? 0 : __libc_malloc(n); }
    void *calloc(size_t m, size_t n)
    { return refuses() ? 0 : __libc_calloc(m, n); }
    void *realloc(void *p, size_t n)
    { return refuses() ? 0 : __libc_realloc(p, n); }
    int posix_memalign(void **p, size_t to, size_t n)
    { return refuses() ? ENOMEM : (*p = __libc_memalign(to, n), 0); }
"""


def test_a_lack_of_memory_is_explained(host):
    """The command lowers the reader's limit once the reader has caught up."""
    (host / "start").write_text("""
        node -e "for (i = 0; i < 60000; i++) Function(i)()"
        cp /bin/true after-node; ./after-node
        until $UNPACK out/journal | grep -q after-node; do sleep 0.05; done
        used=$(awk '/^VmData/ { print $2 }' /proc/$PPID/status)
        prlimit -p $PPID --data=$((used * 1024 / 2))""")
    result = host.run("""
        record -o out -- sh start || echo $?
        (ulimit -d 8000; "$READER" convert out) || echo $?
        "$READER" convert out 2>/dev/null""")
    assert result.stdout == "1\n1\n"
    first, second = result.stderr.splitlines()
    assert "ran out of memory" in first and "journal" in first
    assert "is safe" in first and "ran out of memory" in second


def test_no_library_hides_a_failed_allocation(host):
    """libelf, libdw and Jansson would return as if a name or a line were
    missing from the input."""
    (host / "refuser.c").write_text(REFUSER)
    result = host.run("""
        gcc -shared -fPIC refuser.c -o refuser.so; mkdir out
        perf record -qN -e cpu-clock:u -F 499 -g -- "$PROGRAMS/bare++" 0.1 \\
            >/dev/null
        for n in $(seq 1000); do
            N=$n LD_PRELOAD=$PWD/refuser.so "$READER" convert perf.data \\
                -f flamegraph -o out/page 2>said 3>>refused && break
            echo "$? $(tail -1 said) $(ls -A out)"
        done""")
    refused = (host / "refused").read_text().splitlines()
    assert result.stdout.splitlines() == len(refused) * [
        "1 jitprof-read: ran out of memory; raise 'ulimit -v', or use a "
        "machine that has more "]
    # The demangler is linked into the reader.
    for library in "libelf", "libdw", "libjansson", "libglib", "jitprof-read":
        assert any(library in file for file in refused)
    assert os.listdir(host / "out") == ["page"]


def test_a_file_that_claims_a_huge_section_does_not_end_the_recording(host):
    """The copy is sparse, and its table of symbols claims 900 MiB."""
    host.run('cp "$PROGRAMS/bare" huge')
    claimed = 900 << 20
    with open(host / "huge", "r+b") as file:
        image = bytearray(file.read())
        start, count = struct.unpack_from("<Q12xH", image, 40)
        symbols, = (at for at in range(start, start + 64 * count, 64)
                    if image[at + 4] == SHT_SYMTAB)
        struct.pack_into("<Q", image, symbols + 32, claimed)
        file.seek(0)
        file.write(image)
        file.truncate(len(image) + claimed)
    result = host.run("""ulimit -d 500000
        record -o out -- sh -c './huge 0.2; "$PROGRAMS/bare" 0.2'
        rm huge""")
    frames = {frame for stack in stacks_of(host / "out") for frame in stack}
    assert result.stderr.count("900 MiB that does not fit in memory") == 1
    assert "spin" in frames
    assert any(frame.startswith("huge+0x") for frame in frames)


def test_a_thread_that_cannot_start_is_reported(host):
    """The reader finds libc's unnamed root functions with a thread of its own,
    whose stack is as large as 'ulimit -s'."""
    result = host.run("""
        perf record -qN -e cpu-clock:u -F 499 -g -- "$PROGRAMS/bare" 0.1 \\
            >/dev/null
        "$READER" convert perf.data -f collapsed >/dev/null
        ulimit -s 2000000 -v 1000000
        "$READER" convert perf.data -f collapsed >/dev/null""")
    assert result.stderr.count("whole stacks may be shown as CUT") == 1
