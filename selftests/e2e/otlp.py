# SPDX-License-Identifier: GPL-2.0-only
"""
Reads OTLP by OpenTelemetry's own schema, and holds it to the rules that the
schema's comments give for tables and indexes.
"""

import base64
import collections
import functools
import json
import subprocess
from pathlib import Path

from runtimes import fetch

Sample = collections.namedtuple("Sample", "locations value attributes")
Profile = collections.namedtuple(
    "Profile", "resource type samples time duration period_type period id")

EMPTY = {"mapping": {}, "location": {}, "function": {}, "string": "",
         "attribute": {}, "stack": {},
         "link": {"trace_id": base64.b64encode(bytes(16)).decode(),
                  "span_id": base64.b64encode(bytes(8)).decode()}}


@functools.cache
def python():
    """This release of the Python package has version 1.10's Sample."""
    return fetch("opentelemetry-proto-1.45.1") / "bin/python"


def read_otlp(*paths):
    lines = subprocess.run(
        [python(), "-BI", Path(__file__).with_name("otlp_to_json.py"), *paths],
        stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return [Otlp(json.loads(line)) for line in lines]


def unique(pairs):
    found = dict(pairs)
    assert len(found) == len(pairs), "a key is repeated"
    return found


def value_of(attribute):
    [(kind, value)] = attribute["value"].items()
    return {"string_value": str, "int_value": int}[kind](value)


class Otlp:
    """A location is a tuple of (function, file, line), innermost first."""

    def __init__(self, message):
        self.tables = {name: message["dictionary"][f"{name}_table"]
                       for name in EMPTY}
        self.used = {name: {0} for name in EMPTY}
        # By the innermost function of a location
        self.modules, self.frame_attributes = {}, {}
        self.location = functools.cache(self.location)
        self.profiles, self.scopes = [], []
        self.resources = [self.resource(each) for each
                          in message.get("resource_profiles", [])]
        unique([(str(each), None) for each in self.resources])
        for name, table in self.tables.items():
            assert table[0] == EMPTY[name]
            assert len(set(map(str, table))) == len(table), f"equal {name}s"
            assert self.used[name] == set(range(len(table))), f"unused {name}"

    def entry(self, table, index):
        self.used[table].add(index)
        return self.tables[table][index]

    def text(self, message, field):
        return self.entry("string", message.get(f"{field}_strindex", 0))

    def attributes(self, message):
        entries = [self.entry("attribute", index)
                   for index in message.get("attribute_indices", [])]
        return unique([(self.text(each, "key"), value_of(each))
                       for each in entries])

    def line(self, message):
        function = self.entry("function", message["function_index"])
        assert self.text(function, "name")
        return (self.text(function, "name"), self.text(function, "filename"),
                int(message.get("line", 0)))

    def location(self, index):
        message = self.entry("location", index)
        lines = tuple(map(self.line, message["lines"]))
        self.modules[lines[0][0]] = self.text(self.entry(
            "mapping", message.get("mapping_index", 0)), "filename")
        self.frame_attributes[lines[0][0]] = self.attributes(message)
        return lines

    def sample(self, message):
        [value] = message["values"]
        stack = self.entry("stack", message["stack_index"])
        return Sample(list(map(self.location, stack["location_indices"])),
                      int(value), self.attributes(message))

    def value_type(self, message):
        return self.text(message, "type"), self.text(message, "unit")

    def profile(self, resource, message):
        unique([((each["stack_index"], *sorted(each.get(
            "attribute_indices", []))), None) for each in message["samples"]])
        identity = base64.b64decode(message.get("profile_id", ""))
        assert not identity or len(identity) == 16 and any(identity)
        return Profile(resource, self.value_type(message["sample_type"]),
                       list(map(self.sample, message["samples"])),
                       int(message.get("time_unix_nano", 0)),
                       int(message.get("duration_nano", 0)),
                       self.value_type(message["period_type"]),
                       int(message["period"]), identity)

    def resource(self, message):
        resource = unique([(each["key"], value_of(each))
                           for each in message["resource"]["attributes"]])
        [scope] = message["scope_profiles"]
        self.scopes.append(scope["scope"])
        self.profiles += [self.profile(resource, each)
                          for each in scope["profiles"]]
        return resource

    def total(self, kind):
        return sum(sample.value for profile in self.profiles
                   if profile.type[0] == kind for sample in profile.samples)
