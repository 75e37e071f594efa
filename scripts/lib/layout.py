# SPDX-License-Identifier: GPL-2.0-only
"""Checks the rules that docs/architecture.md gives for the folders of user/.

    python3 scripts/lib/layout.py [CHECKOUT]
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# These folders may name a runtime. So may the writer of JFR, whose readers
# demand the names of Java's classes.
MAY_NAME_RUNTIMES = ("runtime/", "preload/", "format/jfr/", "output/jfr/")
EXCEPTIONS = {
    "cli/help.c": "the manual's text",
    "format/jitdump/repair/findings.c": "tells whose dumps have a fault",
    "input/perf/code.c": "perf's option -k mono",
    "input/unsupported.c": "names other tools' formats, and has their magic",
    "protocol/agent-log.h": "the log's suffix is released",
    "source/event-names.c": "perf's name for a NUMA node",
}
RUNTIME_WORDS = {
    "beam", "bun", "coreclr", "cpython", "deno", "dotnet", "erlang", "hotspot",
    "java", "jdk", "jruby", "julia", "jvm", "jvms", "luajit", "mono", "nodejs",
    "numba", "php", "postgres", "postgresql", "pypy", "python", "ruby", "v8",
}
# In lower case, these are ordinary words.
RUNTIME_NAMES = r"\.NET\b|\bNode\b|\bNODE_|\"node\b"
# An output sees only the profile, and so none of the stages that made it.
HIDDEN_FROM_OUTPUTS = ("name/", "journal/", "capture/", "input/")
COMMENT_OR_STRING = r"/\*.*?\*/|'(?:\\.|[^'\\])*'|\"(?:\\.|[^\"\\])*\""


def read_order(root: Path) -> list[str]:
    """Returns the top folders, as the manual's table lists them."""
    text = (root / "docs/architecture.md").read_text()
    table = text.split("| `user/` |")[1].split("\n\n")[0]
    return re.findall(r"^\| `(\w+)/` \|", table, re.M)


def includes_of(text: str) -> list[str]:
    return re.findall(r'^#include "(.*)"', text, re.M)


def top_of(path: str) -> str:
    return path.split("/")[0]


def check_order(sources: dict[str, str], order: list[str]) -> Iterator[str]:
    for path, text in sources.items():
        if top_of(path) not in order:
            yield f"{path}: docs/architecture.md does not list its folder"
            continue
        allowed = order[:order.index(top_of(path)) + 1]
        for header in includes_of(text):
            if top_of(header) not in allowed:
                yield f"{path}: {header} is in a later folder"


def check_cycles(sources: dict[str, str]) -> Iterator[str]:
    """Also among the folders within one top folder."""
    graph: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for path, text in sources.items():
        folder = Path(path).parent
        graph.add(folder, *{Path(header).parent
                            for header in includes_of(text)} - {folder})
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        cycle = " -> ".join(map(str, reversed(error.args[1])))
        yield f"these folders include each other: {cycle}"


def check_outputs(sources: dict[str, str]) -> Iterator[str]:
    for path, text in sources.items():
        if top_of(path) != "output":
            continue
        for header in includes_of(text):
            if header.startswith(HIDDEN_FROM_OUTPUTS):
                yield f"{path}: an output sees only the profile, not {header}"


def check_licences(sources: dict[str, str]) -> Iterator[str]:
    """The libraries that other programs load are made of the MIT files."""
    mit = {path for path, text in sources.items()
           if "SPDX-License-Identifier: MIT" in text}
    for path in sorted(mit):
        for header in sorted(set(includes_of(sources[path])) - mit):
            yield f"{path}: the file is MIT, and {header} is not"


def check_runtime_names(sources: dict[str, str]) -> Iterator[str]:
    """A comment may give a runtime as an example. Code may not."""
    for path, text in sources.items():
        if path.startswith(MAY_NAME_RUNTIMES) or path in EXCEPTIONS:
            continue
        code = re.sub(COMMENT_OR_STRING,
                      lambda match: "" if match[0][0] == "/" else match[0],
                      text, flags=re.S)
        words = set(re.findall(r"[a-z0-9]+", code.lower())) & RUNTIME_WORDS
        for name in sorted(words | set(re.findall(RUNTIME_NAMES, code))):
            yield f"{path}: '{name}' names a runtime outside runtime/"


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    sources = {str(path.relative_to(root / "user")): path.read_text()
               for path in sorted((root / "user").rglob("*.[ch]"))}
    findings = [*check_order(sources, read_order(root)),
                *check_cycles(sources), *check_outputs(sources),
                *check_licences(sources), *check_runtime_names(sources)]
    for finding in findings:
        print(finding)
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())
