# SPDX-License-Identifier: GPL-2.0-only
"""Records workloads/puppet.py, and says what its code was called."""

import re
import textwrap

from readers import collapsed


def write_script(machine, script, name="script"):
    (machine / name).write_text(textwrap.dedent(script))


def hot_names(text):
    """The leaves in JIT code that have the samples of a run()."""
    counts = {}
    for stack, count in collapsed(text).items():
        counts[stack[-1]] = counts.get(stack[-1], 0) + count
    return {name for name, count in counts.items() if count >= 25 and (
        not re.match(r"(?!code)\S+\+0x|_|Py", name))}


def record(machine, script, prefix="", options=""):
    """Returns the hot names and the summary."""
    write_script(machine, script)
    result = machine.run(f"""
        record -o out {options} -- {prefix} sh -c '
            echo $$ >pid; exec $PUPPET script'
        {"" if prefix else "rm -rf /tmp/{perf,jit}-$(cat pid).{map,dump}"}
        "$READER" convert out -f collapsed""")
    return hot_names(result.stdout), result.stderr
