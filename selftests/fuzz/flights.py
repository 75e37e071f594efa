# SPDX-License-Identifier: GPL-2.0-only
"""Writes a chunk of JFR with one event of each type that the reader takes."""

import struct

TYPES = {
    "long": "", "boolean": "", "java.lang.String": "",
    "Symbol": "string:java.lang.String", "Class": "name:*Symbol",
    "Method": "type:*Class name:*Symbol descriptor:*Symbol",
    "Thread": "osName:java.lang.String osThreadId:long",
    "jdk.Compilation": "compileId:long method:*Method succeded:boolean",
    "jdk.CompilationFailure": "compileId:long failureMessage:Symbol",
    "jdk.CompilerInlining": "eventThread:*Thread caller:*Method callee:Method",
    "jdk.Deoptimization": "method:*Method reason:*Symbol frames:[Method",
    "jdk.GarbageCollection": "gcId:long name:Symbol",
    "jdk.GCHeapSummary": "gcId:long when:Symbol",
    "jdk.GCPhasePause": "duration:long", "jdk.GCConfiguration": "a:long",
    "jdk.SafepointBegin": "safepointId:long",
    "jdk.SafepointEnd": "safepointId:long",
    "jdk.ExecuteVMOperation": "safepointId:long safepoint:boolean",
    "jdk.DataLoss": "a:long", "jdk.ActiveRecording": "name:Symbol",
    "jdk.ThreadStart": "a:long",
    "Frame": "method:*Method lineNumber:long type:*Symbol",
    "Trace": "truncated:boolean frames:[Frame",
    "jdk.ActiveSetting": "id:long name:Symbol value:Symbol",
    "jdk.JVMInformation": "javaArguments:Symbol pid:long",
    "jdk.ExecutionSample": "startTime:long sampledThread:*Thread "
                           "stackTrace:*Trace state:Symbol",
    "jdk.ThreadPark": "duration:long stackTrace:*Trace parkedClass:*Class",
    "jdk.ObjectAllocationInNewTLAB": "objectClass:*Class tlabSize:long",
    "jdk.CPUTimeSample": "samplingPeriod:long",
    "jdk.CPUTimeSamplesLost": "lostSamples:long",
    "profiler.WallClockSample": "samples:long",
}
IDS = {name: number for number, name in enumerate(TYPES, 2)}


def number(value: int) -> bytes:
    return (bytes([value & 127 | 128]) + number(value >> 7) if value > 127
            else bytes([value]))


def text(string: str) -> bytes:
    return b"\3" + number(len(string)) + string.encode()


def event(kind: int, body: bytes) -> bytes:
    size = len(body) + 3
    return bytes([size & 127 | 128, size >> 7, kind]) + body


def fields(name: str) -> list[list[str]]:
    return [field.split(":") for field in TYPES[name].split()]


def value(name: str) -> bytes:
    if name == "java.lang.String":
        return text("A/1")
    if name[0] == "[":
        return b"\1" + value(name[1:])
    if name[0] == "*" or not TYPES[name]:
        return b"\1"
    return b"".join(value(kind) for _, kind in fields(name))


def metadata() -> bytes:
    words: dict[str, int] = {}

    def element(tag: str, pairs: dict[str, str], *children: bytes) -> bytes:
        indexes = [number(words.setdefault(word, len(words))) for word in
                   [tag, *(word for pair in pairs.items() for word in pair)]]
        return b"".join([indexes[0], number(len(pairs)), *indexes[1:],
                         number(len(children)), *children])

    def field(name: str, kind: str) -> bytes:
        extra = {"*": {"constantPool": "true"}, "[": {"dimension": "1"}}
        return element("field", {
            "name": name, "class": str(IDS[kind.lstrip("*[")]),
            **extra.get(kind[0], {})})

    root = element("root", {}, *(
        element("class", {"name": name, "id": str(IDS[name])},
                *(field(*each) for each in fields(name))) for name in TYPES))
    return event(0, bytes(3) + number(len(words))
                 + b"".join(map(text, words)) + root)


def chunk() -> bytes:
    pooled = ["Symbol", "Class", "Method", "Thread", "Trace"]
    body = metadata() + event(1, bytes([0, 0, 0, 0, len(pooled)]) + b"".join(
        bytes([IDS[name], 1, 1]) + value(name) for name in pooled))
    body += b"".join(event(IDS[name], value(name))
                     for name in TYPES
                     if name.startswith(("jdk.", "profiler.")))
    return struct.pack(">4sHH7QI", b"FLR", 2, 1, 68 + len(body), 0, 68, 0,
                       10, 1, 10**9, 1) + body
