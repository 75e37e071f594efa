# SPDX-License-Identifier: GPL-2.0-only
"""Reads a pprof file through protoc, by pprof's own definition."""

import ast
import collections
import gzip
import subprocess

PROTO = "/usr/share/gocode/src/github.com/google/pprof/proto"
Sample = collections.namedtuple("Sample", "locations values labels")


def parse(lines):
    """protoc's text: each field of a message is a list."""
    message = collections.defaultdict(list)
    for line in map(str.strip, lines):
        if line == "}":
            break
        if line.endswith(" {"):
            message[line[:-2]].append(parse(lines))
            continue
        name, value = line.split(": ", 1)
        assert not name.isdigit(), "a field that pprof does not know"
        message[name].append(ast.literal_eval("b" + value).decode()
                             if value[0] == '"' else
                             value == "true" or int(value))
    return message


def one(message, field):
    [value] = message[field] or [0]
    return value


class Pprof:
    """A location is a tuple of (function, file, line), innermost first."""

    def __init__(self, path):
        self.message = parse(iter(subprocess.run(
            ["protoc", f"-I{PROTO}", "--decode=perftools.profiles.Profile",
             "profile.proto"], input=gzip.decompress(path.read_bytes()),
            stdout=subprocess.PIPE, check=True).stdout.decode().splitlines()))
        self.strings = self.message["string_table"]
        assert self.strings[0] == ""
        self.types = [(self.text(t, "type"), self.text(t, "unit"))
                      for t in self.message["sample_type"]]
        functions, locations = self.by_id("function"), self.by_id("location")
        assert {one(where, "mapping_id") for where in locations.values()} \
            <= set(self.by_id("mapping"))

        def describe(line):
            function = functions[one(line, "function_id")]
            return (self.text(function, "name"),
                    self.text(function, "filename"), one(line, "line"))

        self.samples = [Sample(
            [tuple(map(describe, locations[i]["line"]))
             for i in sample["location_id"]],
            dict(zip([kind for kind, _ in self.types], sample["value"],
                     strict=True)),
            {self.text(label, "key"):
             self.text(label, "str") or one(label, "num")
             for label in sample["label"]})
            for sample in self.message["sample"]]

    def text(self, message, field):
        return self.strings[one(message, field)]

    def by_id(self, kind):
        table = {one(item, "id"): item for item in self.message[kind]}
        assert len(table) == len(self.message[kind]) and 0 not in table
        return table

    def total(self, kind):
        return sum(sample.values[kind] for sample in self.samples)
