# SPDX-License-Identifier: GPL-2.0-only
"""Builds a perf.data in the pipe format, record by record."""

import struct

KERNEL, USER = 1, 2
COMM_EXEC = 1 << 13
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512
# The thread, the time, the event's id and the stack
SAMPLE_TYPE = 2 | 4 | 64 | 32
SAMPLE_ID_ALL, USE_CLOCKID = 1 << 18, 1 << 25
CLOCK, FAULTS = 0, 2


def record(kind, body, misc=USER):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def with_trailer(kind, body, pid, time, misc=USER):
    body += bytes(-len(body) % 8)
    return record(kind, body + struct.pack("<IIQQ", pid, pid, time, CLOCK + 1),
                  misc)


def head(*events):
    """The events are software counters, on CLOCK_MONOTONIC."""
    return struct.pack("<8sQ", b"PERFILE2", 16) + b"".join(
        record(64, struct.pack("<IIQQQ8xQ44xiQ", 1, 96, event, 1000,
                               SAMPLE_TYPE, SAMPLE_ID_ALL | USE_CLOCKID, 1,
                               event + 1))
        for event in events)


def kernel(start, build_id):
    return (record(67, struct.pack("<i24s", -1, build_id)
                   + b"[kernel.kallsyms]\0", KERNEL)
            + with_trailer(1, struct.pack("<iiQQQ", -1, 0, start, 1 << 20,
                                          start)
                           + b"[kernel.kallsyms]_text\0", 0, 0, KERNEL))


def mmap(time, pid, start, path, size=1 << 20):
    return with_trailer(1, struct.pack("<IIQQQ", pid, pid, start, size, 0)
                        + f"{path}\0".encode(), pid, time)


def fork(time, pid, parent):
    return with_trailer(7, struct.pack("<IIIIQ", pid, parent, pid, parent,
                                       time), pid, time)


def execute(time, pid):
    return with_trailer(3, struct.pack("<II", pid, pid) + b"app\0", pid, time,
                        USER | COMM_EXEC)


def sample(time, pid, addr, in_kernel=None, event=CLOCK):
    chain = [*([CONTEXT_KERNEL, in_kernel] if in_kernel else []),
             CONTEXT_USER, addr]
    return record(9, struct.pack(f"<IIQQQ{len(chain)}Q", pid, pid, time,
                                 event + 1, len(chain), *chain))
