# SPDX-License-Identifier: GPL-2.0-only
"""A JIT that does what a test says: python3 puppet.py SCRIPT"""

import ctypes
import mmap
import os
import subprocess
import sys
import time

import jitdump

# mov ecx, 0x100000; 1: dec ecx; jnz 1b; ret
LOOP = bytes.fromhex("b900001000 ffc9 75fc c3").ljust(16, b"\xcc")
RWX = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
THREAD_USER_TICKS = -3

libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int,
                      ctypes.c_int, ctypes.c_int, ctypes.c_long]
libc.mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]

f = jitdump.Format(pid=os.getpid())
now = time.monotonic_ns


def allocate(fd=-1, at=None):
    """Two pages, with the loop at every multiple of 16."""
    flags = mmap.MAP_SHARED if fd >= 0 else mmap.MAP_PRIVATE | mmap.MAP_ANON
    if fd >= 0:
        os.ftruncate(fd, 8192)
    addr = libc.mmap(at, 8192, RWX, flags | (0x10 if at else 0), fd, 0)
    ctypes.memmove(addr, LOOP * 512, 8192)
    return addr


def run(addr, seconds=0.06):
    """lib/stint.h says why two clocks must agree."""
    ends = {clock: time.clock_gettime(clock) + seconds
            for clock in (time.CLOCK_THREAD_CPUTIME_ID, THREAD_USER_TICKS)}
    while any(time.clock_gettime(clock) < ends[clock] for clock in ends):
        ctypes.CFUNCTYPE(None)(addr)()


def dump(header=None, directory=".", shown=True):
    """Returns a function that appends to the file."""
    file = open(f"{directory}/jit-{os.getpid()}.dump", "w+b", buffering=0)
    file.write(header or f.header())
    if shown:
        libc.mmap(None, 1, mmap.PROT_READ | mmap.PROT_EXEC, mmap.MAP_PRIVATE,
                  file.fileno(), 0)
    return lambda *records: file.write(b"".join(records))


def perf_map(text, mode="ab"):
    with open(f"/tmp/perf-{os.getpid()}.map", mode) as file:
        file.write(text if isinstance(text, bytes) else text.encode())


def await_reader(text):
    """Returns once the recording in out has it."""
    while text not in subprocess.check_output(
            [os.environ["UNPACK"], "out/journal"]):
        time.sleep(0.02)


def in_child(work):
    if not os.fork():
        f.pid = os.getpid()
        work()
        os._exit(0)
    assert os.wait()[1] == 0


if __name__ == "__main__":
    a = allocate()
    with open(sys.argv[1]) as script:
        exec(script.read())
