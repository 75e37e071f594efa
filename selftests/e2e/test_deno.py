# SPDX-License-Identifier: GPL-2.0-only
"""What is particular to Deno. test_in_process.py has the rest."""

import re

import pytest

from jits import (check_undisturbed, isolated, leaf_counts, program,
                  write_source)
from readers import jfr_samples, top
from runtimes import matrix

pytestmark = [pytest.mark.needs_root, pytest.mark.unsanitized]

LOOP = "for (let i = 0; i < 1e8; i++) x = (Math.imul(x, 31) + i) & 0xfffffff;"


@pytest.mark.parametrize("setting, option", [
    ("", "--v8-flags=--jitless"), matrix("DENO_V8_FLAGS=--jitless", "")])
def test_a_jit_that_is_off_stays_off(host, setting, option):
    """V8 has no WebAssembly without its JIT."""
    source = write_source(host, "app.js", f"""
        (function hot(x) {{ {LOOP.replace("1e8", "3e6")} }})(1);
        console.log(typeof WebAssembly);""")
    command = f"{program('deno')} run {option} {source} 2>&1"
    alone = isolated(host, f"{setting} {command}").stdout
    run = isolated(host, f"{setting} record -- sh -c '{command}'")
    check_undisturbed(run, alone)
    counts = leaf_counts(host, "--tiers")
    assert sum(n for name, n in counts.items() if "Bytecode" in name) > 10
    assert not re.search("Sparkplug|Maglev|Turbofan", " ".join(counts))


def test_typescript_has_no_line_of_its_translation(host):
    """The translation lacks the types, so its loop is nine lines earlier."""
    write_source(host, "plain.js", f"""
        export function plain(x) {{
          {LOOP}
          return x;
        }}""")
    source = write_source(host, "typed.ts", "type Unused = {\n" + "".join(
        f"  field{n}: number;\n" for n in range(7)) + f"""}};
        import {{plain}} from './plain.js';
        function typed(x: number): number {{
          {LOOP}
          return x;
        }}
        typed(plain(1));""")
    isolated(host, f"record -- {program('deno')} run {source}")

    frames = [sample.frames[0] for sample in jfr_samples(host / "out", 1)]
    lines = {name: [frame.line for frame in frames if frame.name == name]
             for name in ("plain", "typed")}
    assert lines["plain"].count(2) > 0.8 * len(lines["plain"]) > 20
    assert len(lines["typed"]) > 20 and max(lines["typed"]) <= 0
    assert not [row for row, _ in top(host / "out", "--lines")
                if re.search(r"typed\.ts:\d", row)]


def write_tests(host, first_line=""):
    """deno test begins a new dump for each file."""
    for name in "abc":
        write_source(host, f"{name}_test.js", f"""
            import {{existsSync}} from 'node:fs';
            {first_line}
            function hot_{name}(x) {{ {LOOP} return x; }}
            Deno.test('{name}', () => {{ hot_{name}(1); }});""")
    return f"{program('deno')} test -A --no-check /tmp/src/?_test.js"


def test_each_file_of_deno_test_is_named(host):
    run = isolated(host, f"record -- {write_tests(host)}")
    assert "3 passed" in run.stdout and run.left == []
    counts = leaf_counts(host)
    assert min(counts[f"hot_{name}"] for name in "abc") > 20, counts


def test_deno_test_may_begin_a_file_after_the_recording(host):
    """Deno would panic if it could not create and map the next dump."""
    command = write_tests(host, """
        while (!existsSync(Deno.env.get('OUT') + '/profile.jfr'))
          await new Promise(resolve => setTimeout(resolve, 20));""")
    run = isolated(host, f"record -d 0.7 -- {command}")
    assert "3 passed" in run.stdout and run.left == []
    assert "v8-version" not in run.stdout
