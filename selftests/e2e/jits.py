# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of Deno, Bun, Julia and PHP share. The preloaded library
switches each of the four on inside the runtime's own process."""

import collections
import re
import textwrap

import pytest

from cures import Summary
from installs import debian_package
from readers import stacks_of
from rig import ROOT
from runtimes import fetch

SHARES = {"sixty": 60, "thirty": 30, "ten": 10}
UNKNOWN = "[unknown in JIT code]"
# PHP does not compile a file that is under two seconds old, unless told to.
PHP_JIT = ("-d opcache.enable_cli=1 -d opcache.jit=tracing "
           "-d opcache.jit_buffer_size=16M "
           "-d opcache.file_update_protection=0")

# Each of these programs waits for the file $AWAITED, if that is set. It then
# runs the 60/30/10 workload for the seconds in its argument, and prints DONE.
DONE = "done\n"
MAINS = {
    "main.mjs": """
        import {existsSync, readFileSync} from 'node:fs';
        // Deno 1 has no process object.
        globalThis.process ??= {
          argv: ['', '', ...Deno.args], env: Deno.env.toObject(),
          cpuUsage: () => ({system: 0, user: parseInt(
            readFileSync('/proc/self/schedstat', 'utf8')) / 1000})};
        while (process.env.AWAITED && !existsSync(process.env.AWAITED))
          await new Promise(resolve => setTimeout(resolve, 20));
        await import('./split.js');
        console.log('done');""",
    "main.jl": """
        while !ispath(get(ENV, "AWAITED", "/")) sleep(0.02) end
        include("split.jl")
        println("done")""",
    "main.php": """<?php
        while (!file_exists(getenv('AWAITED') ?: '/')) usleep(20000);
        require __DIR__ . '/split.php';
        echo "done\\n";""",
}

Jit = collections.namedtuple("Jit", "name version options main variable")
JITS = {
    "deno": Jit("Deno", "2", "run -A", "main.mjs", "DENO_V8_FLAGS"),
    "bun": Jit("Bun", "1", "", "main.mjs", "BUN_JSC_useJITDump"),
    "julia": Jit("Julia", "1", "", "main.jl", "ENABLE_JITPROFILING"),
    "php": Jit("PHP", "8", PHP_JIT, "main.php", "PHP_INI_SCAN_DIR"),
}

# `left` lists the new paths in the private /tmp, relative to that directory.
Run = collections.namedtuple("Run", "stdout stderr summary left")


def program(which):
    """`which` is a key of JITS, with or without a version, as in php-8.0."""
    name = which.split("-")[0]
    version = which if "-" in which else f"{name}-{JITS[name].version}"
    return fetch(version) / "bin" / name


def launcher(which):
    """conda-forge's PHP 8.0 has no ini file that would load opcache."""
    extension = " -d zend_extension=opcache" if which == "php-8.0" else ""
    return f"{program(which)}{extension}"


def workload(which, seconds=0.2, options="", executable=None):
    """The command that runs the 60/30/10 workload in isolated()."""
    jit = JITS[which.split("-")[0]]
    return (f"{executable or launcher(which)} {jit.options} {options} "
            f"/tmp/src/{jit.main} {seconds}")


def write_source(machine, name, text):
    """Returns the path that the file has in isolated()."""
    (machine / "src").mkdir(exist_ok=True)
    (machine / "src" / name).write_text(textwrap.dedent(text).lstrip("\n"))
    return f"/tmp/src/{name}"


def isolated(machine, script, status=0):
    """Runs the script with a private /tmp, which takes root. The working
    directory, HOME and TMPDIR are /tmp/cwd, /tmp/home and /tmp/tmpdir, so one
    listing shows every file that is left. `record` writes to $OUT, which is
    `machine / "out"`. The checkout and the test's directory stay in reach."""
    for name, text in MAINS.items():
        write_source(machine, name, text)
    (machine / "script").write_text(textwrap.dedent(script))
    (machine / "isolate").write_text(f"""
        here=$PWD
        exec 3<. 4<'{ROOT}'
        mount -t tmpfs -o size=64m none /tmp
        mount --no-canonicalize --mkdir --rbind /proc/self/fd/4 '{ROOT}'
        mount --no-canonicalize --mkdir --bind /proc/self/fd/3 "$here"
        exec 3<&- 4<&-
        mkdir -m 777 /tmp/{{cwd,home,tmpdir,src}}
        mount --mkdir -t tmpfs none /tmp/cache
        cp -r src/* "$WORKLOADS"/split.{{js,jl,php}} /tmp/src
        chmod -R a+rX /tmp/src
        export OUT=$here/out HOME=/tmp/home TMPDIR=/tmp/tmpdir
        export DENO_DIR=/tmp/cache DENO_NO_UPDATE_CHECK=1 DO_NOT_TRACK=1
        export NO_COLOR=1 OPENBLAS_NUM_THREADS=1
        unset {" ".join(jit.variable for jit in JITS.values())} JITDUMPDIR
        ulimit -c 0
        record() {{ "$READER" --source {machine.source} -o "$OUT" "$@"; }}
        list() {{ find /tmp -xdev -printf '%P\\n' | sort; }}
        list >before
        trap 'list | comm -13 "$here/before" - >"$here/left"' EXIT
        cd /tmp/cwd
        (. "$here/script")""")
    result = machine.run("unshare --mount bash -e isolate", status)
    return Run(result.stdout, result.stderr, Summary(result.stderr),
               (machine / "left").read_text().splitlines())


def overlay(*packages):
    """A line for isolated(), which lays Debian's packages over /usr. They are
    not installed, since some would start a server on this machine."""
    layers = ":".join(f"{debian_package(name)}/files/usr" for name in packages)
    return f"mount -t overlay -o lowerdir={layers}:/usr none /usr"


def check_undisturbed(run, stdout=DONE):
    """The program printed only `stdout`, and left no file."""
    assert run.stdout == stdout
    assert [line for line in run.stderr.splitlines()
            if line and not line.startswith(("jitprof-read: ", "  "))] == []
    assert run.left == []


def bare_stacks(machine, *options):
    """The recording's stacks, without the "(FILE:LINE)" after each name."""
    stacks = collections.Counter()
    for stack, count in stacks_of(machine / "out", *options).items():
        stacks[tuple(re.sub(r" \(\S+\)", "", name) for name in stack)] += count
    return stacks


def leaf_counts(machine, *options):
    counts = collections.Counter()
    for stack, count in bare_stacks(machine, *options).items():
        counts[stack[-1]] += count
    return counts


def check_named(machine):
    counts = leaf_counts(machine)
    assert counts["sixty"] > max(20, counts[UNKNOWN]), counts.most_common(5)


def check_unnamed(machine):
    counts = leaf_counts(machine)
    assert counts[UNKNOWN] > 20 and not counts["sixty"], counts.most_common(5)


def check_shares(counts):
    """Among the three functions, since a runtime's start takes time too."""
    total = sum(counts[name] for name in SHARES)
    assert total > 500 and counts[UNKNOWN] < total / 50, counts.most_common(5)
    assert ({name: 100 * counts[name] / total for name in SHARES}
            == pytest.approx(SHARES, abs=3))
