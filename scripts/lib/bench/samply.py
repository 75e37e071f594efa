# SPDX-License-Identifier: GPL-2.0-only
"""The reader beside samply."""

import functools
import gzip
import json
from pathlib import Path

from .measure import READER, ROOT, Setting, alternate, compare, run
from .programs import NODE_FLAGS, node
from .reading import PERF_RECORD, stacks_and_samples

BARE = ROOT / "build/selftests/workloads/bare"
# With the frames from _start to main, and the leaf, a stack has 41.
DEPTH = 36
RATE = 4000
# The program must outlast a profiler's start, which takes about a second here.
STARTING = 1.5
# samply refuses to record under the usual setting, which a guest may change.
IN_GUEST = """
    echo -1 >/proc/sys/kernel/perf_event_paranoid
    export JITPROF_DEBUG_PATH=
    TIMEFORMAT='%U %S'
    measure() {{
        {bare} $1 {depth} &
        # A subshell's times leave out the program, which is not its child.
        (time "${{@:2}}" -p $! >/dev/null 2>&1) 2>&1
        wait
    }}
    for seconds in {seconds}; do
        measure $seconds {samply} record -r {rate} -s -o $seconds.json.gz
        for source in module perf; do
            measure $seconds {reader} --source $source -F {rate} -o /tmp/out
            {reader} convert /tmp/out -f collapsed -o $seconds.$source
        done
    done"""


@functools.cache
def samply() -> Path:
    root = run(ROOT / "scripts/runtime", "samply-0.13").output.strip()
    return Path(root, "bin/samply")


def samplys_samples(path: str) -> int:
    with gzip.open(path) as file:
        return sum(thread["samples"]["length"]
                   for thread in json.load(file)["threads"])


def our_samples(path: str) -> int:
    _, samples, depth = stacks_and_samples(Path(path).read_text())
    assert depth > DEPTH
    return samples


def instructions_per_sample(lengths: tuple[float, float]) -> list[float]:
    """Returns samply's, and ours from each source. The difference between two
    recordings leaves out what starting costs. A guest's second is 10**9
    instructions, with the kernel's."""
    lines = run(ROOT / "scripts/vm", "--count-instructions", "--", "bash",
                "-ec", IN_GUEST.format(
                    bare=BARE, depth=DEPTH, rate=RATE, reader=READER,
                    samply=samply(), seconds=" ".join(map(str, lengths)))
                ).output.splitlines()
    spent = [1e9 * sum(map(float, line.split())) for line in lines]
    samples = [count for seconds in lengths for count in (
        samplys_samples(f"{seconds}.json.gz"),
        our_samples(f"{seconds}.module"), our_samples(f"{seconds}.perf"))]
    return [(spent[i + 3] - spent[i]) / (samples[i + 3] - samples[i])
            for i in range(3)]


def copies(setting: Setting) -> None:
    print("The reader's instructions for a sample of 40 native frames, "
          "outputs included")
    theirs, *ours = zip(*(
        instructions_per_sample((STARTING, STARTING + 0.2 + 2 * setting.scale))
        for _ in range(min(setting.rounds, 3))))
    for source, figures in zip(("the module", "perf"), ours):
        compare(f"from {source}, to samply's", figures, theirs, "instructions",
                at_most=0.5)


def importing(setting: Setting) -> None:
    functions = setting.size(10_000)
    print(f"perf's recording of Node with {functions:,} functions")
    run(*PERF_RECORD, "-F", 999, "-k", "mono", "-o", "node.data", "--",
        *node(functions, *NODE_FLAGS))
    program = samply()
    ours, theirs = alternate(
        setting.rounds,
        lambda: run(READER, "convert", "node.data", "-o", "node.html").cpu,
        lambda: run(program, "import", "-s", "node.data").cpu)
    compare("CPU to a page, to samply import's", ours, theirs, "s", at_most=1)
