# SPDX-License-Identifier: GPL-2.0-only
"""Writes small JFR files with the types and the settings of async-profiler."""

import struct

COMMON = "startTime:long sampledThread:*Thread stackTrace:*Trace state:*Text"
TYPES = {
    "long": "", "java.lang.String": "", "Text": "string:java.lang.String",
    "Class": "name:Text", "Method": "type:Class name:Text descriptor:Text",
    "Frame": "method:Method type:Text", "Trace": "frames:[Frame",
    "Thread": "osName:Text osThreadId:long",
    "jdk.ActiveSetting": "name:Text value:Text",
    "jdk.ExecutionSample": COMMON,
    "profiler.WallClockSample": f"{COMMON} samples:long",
    "profiler.LiveObject": "startTime:long eventThread:*Thread "
                           "stackTrace:*Trace allocationSize:long",
    "jdk.CPUTimeSamplesLost": "lostSamples:long",
}
IDS = {name: str(number) for number, name in enumerate(TYPES, 2)}
DEFAULT, RUNNABLE, SLEEPING = 1, 2, 3
STACK = "com.ex.Shop.sell;os::sleep"


def packed(*values):
    """Every number takes four bytes, as the format allows."""
    return b"".join(
        b"\3" + packed(len(value)) + value.encode() if isinstance(value, str)
        else bytes(value >> 7 * i & 127 | (i < 3) << 7 for i in range(4))
        for value in values)


def event(kind, *values):
    body = packed(int(IDS.get(kind, kind)), *values)
    return packed(len(body) + 4) + body


def metadata():
    tree = ["root", 0, len(TYPES)]
    for name, fields in TYPES.items():
        tree += ["class", 2, "name", name, "id", IDS[name],
                 len(fields.split())]
        for field, kind in (each.split(":") for each in fields.split()):
            mark = {"*": ["constantPool", "true"],
                    "[": ["dimension", "1"]}.get(kind[0], [])
            tree += ["field", 2 + bool(mark), "name", field, "class",
                     IDS[kind.lstrip("*[")], *mark, 0]
    words = sorted({item for item in tree if isinstance(item, str)})
    return event(0, 0, 0, 0, len(words), *words, *(
        words.index(item) if isinstance(item, str) else item for item in tree))


def sample(state, batch=None, time=0):
    if batch:
        return event("profiler.WallClockSample", time, 1, 1, state, batch)
    return event("jdk.ExecutionSample", time, 1, 1, state)


def chunk(*events, **settings):
    """It lasts a second, and has a tick for each millisecond."""
    pools = packed(1, 0, 0, 0) + b"\0" + packed(
        3, int(IDS["Thread"]), 1, 1, "main", 7,
        int(IDS["Text"]), 3, DEFAULT, "STATE_DEFAULT",
        RUNNABLE, "STATE_RUNNABLE", SLEEPING, "STATE_SLEEPING",
        int(IDS["Trace"]), 1, 1, 2, "libjvm.so", "os::sleep", "()L;", "C++",
        "com/ex/Shop", "sell", "()V", "C1 compiled")
    body = b"".join([metadata(), *events, packed(len(pools) + 4), pools, *(
        event("jdk.ActiveSetting", *each) for each in settings.items())])
    return struct.pack(">4sHH7QI", b"FLR", 2, 0, 68 + len(body), 0, 68,
                       10**18, 10**9, 0, 1000, 1) + body
