# SPDX-License-Identifier: GPL-2.0-only
"""Other tools' profiles: what jitprof makes of them, what their own readers
make of them, and small files that are written from the formats' definitions.

Totals are a pair of counters by function: the self, and the total.
"""

import collections
import functools
import json
import re
import subprocess

from commands import reader
from pprof import PROTO
from rig import ENV


def converted(path, *options, data=b""):
    """Returns the collapsed stacks as a dictionary, and the messages."""
    result = reader("convert", path, "-o", "-", *options, data=data)
    assert result.returncode == 0, result.stderr
    lines = (line.rsplit(" ", 1)
             for line in result.stdout.decode().split("\n")[:-1])
    return ({stack: int(count) for stack, count in lines},
            result.stderr.decode())


def stacks_of(path, *options, data=b""):
    return converted(path, *options, data=data)[0]


def refusal(*arguments, data=b""):
    result = reader(*arguments, data=data)
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.count(b"\n") == 1
    return result.stderr.decode()


def add_up(samples):
    """Each sample is a list of names from the root on, and an amount."""
    own, total = collections.Counter(), collections.Counter()
    for names, amount in samples:
        own[names[-1]] += amount
        for name in set(names):
            total[name] += amount
    return +own, +total


def our_totals(path, *options, rename=str):
    return add_up(
        ([rename(name) for name in stack.split(";")], amount)
        for stack, amount in stacks_of(path, *options).items())


def java_name(name):
    """A hidden class's serial numbers are no part of a function's name."""
    return re.sub(r"([$./+](0x[0-9a-f]+|\d+)|"
                  r"(?<=Accessor|..\$Proxy|dk.proxy)\d+)"
                  r"(?=[./+\[]|$)", "", name.replace("/", "."))


def jfr_totals(events, amount=lambda event: 1):
    """The events are those that `jfr print --json` gives."""
    def name(frame):
        method = frame["method"]
        return java_name(f"{method['type']['name']}.{method['name']}")

    def names(event):
        frames = (event["stackTrace"] or {}).get("frames") or []
        return [name(frame) for frame in reversed(frames)] or ["[unknown]"]

    return add_up((names(event), amount(event)) for event in events)


def our_jfr_totals(path, *options, has_class=False):
    """JFR has a cut and a class in fields, and not in frames."""
    def names(stack):
        frames = stack.removeprefix("[cut];").split(";")
        return list(map(java_name, frames[:len(frames) - has_class])) or [
            "[unknown]"]

    return add_up((names(stack), amount)
                  for stack, amount in stacks_of(path, *options).items())


@functools.cache
def pprof_program():
    return subprocess.check_output(["go", "tool", "-n", "pprof"],
                                   text=True).strip()


def pprof_totals(path, sample_type, unit):
    table = subprocess.run(
        [pprof_program(), "-top", "-symbolize=none", "-nodefraction=0",
         "-nodecount=0", f"-sample_index={sample_type}", f"-unit={unit}",
         path], env=ENV, check=True, capture_output=True, text=True).stdout
    own, total = collections.Counter(), collections.Counter()
    for flat, cumulative, name in re.findall(
            r"^ *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+% +(.*?)"
            r"(?: \((?:partial-)?inline\))?$", table, re.M):
        own[name.replace(";", ":")] += int(flat)
        total[name.replace(";", ":")] += int(cumulative)
    return +own, +total


def encoded_pprof(types, samples, rest=""):
    """A sample is its stack from the root on, its values, and more of protoc's
    text. In a stack, "a+b" is b inlined into a, "a@7" has a line, and "" has
    no symbol. Text in backquotes becomes an index into the strings."""
    locations = {where: number for number, where in enumerate(dict.fromkeys(
        where for sample in samples for where in sample[0].split(";")), 1)}
    functions, text = {}, [rest, "mapping { id: 1 filename: `/lib/x.so` }"]
    for kind, unit in types:
        text.append(f"sample_type {{ type: `{kind}` unit: `{unit}` }}")
    for where, number in locations.items():
        text.append(f"location {{ id: {number} mapping_id: 1")
        for place in filter(None, reversed(where.split("+"))):
            name, _, line = place.partition("@")
            function = functions.setdefault(name, len(functions) + 1)
            text.append(
                f"line {{ function_id: {function} line: {line or 0} }}")
        text.append("}")
    for name, number in functions.items():
        text.append(f"function {{ id: {number} name: `{name}` "
                    "filename: `/src/a.go` }")
    for stack, values, *more in samples:
        ids = [locations[where] for where in reversed(stack.split(";"))]
        text += [f"sample {{ location_id: {ids} value: {values}", *more, "}"]

    strings = {"": 0}
    message = re.sub(
        "`(.*?)`", lambda it: str(strings.setdefault(it[1], len(strings))),
        "\n".join(text)) + f" string_table: {json.dumps(list(strings))}"
    return subprocess.check_output(
        ["protoc", f"-I{PROTO}", "--encode=perftools.profiles.Profile",
         "profile.proto"], input=message.encode())


def small_pprof():
    return encoded_pprof(
        [("samples", "count"), ("cpu", "microseconds")],
        [("main@3;parse@10+peek@20", [3, 30],
          "label { key: `thread name` str: `worker` }",
          "label { key: `thread_id` num: 7 }"),
         ("main@4;", [1, 10], "label { key: `span` str: `x` }")])


def call(number, name, line=0, url="file:///src/my%20app.js", **more):
    return {"id": number, "callFrame": {
        "functionName": name, "url": url, "lineNumber": line - 1,
        "columnNumber": -1}, **more}


def small_cpuprofile(**changes):
    """The samples are at 1, 2, 5, 4 and 9 ms, in that order."""
    return json.dumps({
        "nodes": [
            call(1, "(root)", url="", children=[2, 4]),
            call(2, "", 1, children=[3]),
            call(3, "parse", 10, hitCount=3, positionTicks=[
                {"line": 12, "ticks": 2}, {"line": 14, "ticks": 1}]),
            call(4, "(idle)", url="", hitCount=1)],
        "startTime": 5000, "endTime": 15000, "samples": [3, 3, 4, 2, 3],
        "timeDeltas": [1000, 1000, 3000, -1000, 5000], **changes}).encode()


def frame_line(address, rest):
    return f"\t{address:16x} {rest}\n"


SMALL_SCRIPT = "".join([
    "# ========\n# captured on    : now\n# cmdline : perf record sh -c a\nb\n"
    "# ========\n#\n",
    "my prog 1    10/11    [001]     5.000000:       1000 cpu-clock:u: \n",
    frame_line(0xffffffff81000000, "write+0x1 ([kernel.kallsyms])"),
    frame_line(0x20, "peek+0x2 (inlined)"), "  a.h:3\n",
    frame_line(0x20, "f(int (*)(int)) const+0x2 (/a (1)/app (deleted))"),
    "  a.c:7\n",
    frame_line(0x7f00, "JS:*main /src/app.js:1:1+0x3 (/tmp/perf-10.map)"),
    "\n",
    "dd    10/10    [000]     5.500000: PERF_RECORD_LOST lost 12\n",
    "dd    10/10    [000]     6.000000:       3000 cpu-clock:u: \n",
    frame_line(0x30, "[unknown] (/lib/x.so)"), "\n",
    "              dd    10/10    [000]     7.000000:          1 "
    "raw_syscalls:sys_exit: NR 0 = 5\n"]).encode()
