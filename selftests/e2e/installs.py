# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of make install and of the packages share."""

import functools
import subprocess
from pathlib import Path

from readers import jfr
from rig import ENV, ROOT

# ccache hashes the locale, and scripts/test builds without these.
TOOLS_ENV = {**{name: value for name, value in ENV.items()
                if name not in ("LC_ALL", "LC_CTYPE")},
             "PATH": ENV["PATH"] + ":/usr/sbin:/sbin"}


def run(*command, cwd=None, status=0, **settings):
    """With ccache's paths taken from `cwd`, so that a clone's builds hit."""
    result = subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True,
        text=True, timeout=900,
        env={**TOOLS_ENV, "CCACHE_BASEDIR": str(cwd or ROOT), **settings})
    assert result.returncode == status, result.stdout + result.stderr
    return result


def printed_path(*command):
    return Path(run(*command).stdout.strip())


@functools.cache
def debian_package(name):
    return printed_path(ROOT / "selftests/e2e/debian-package", name)


def clone(directory):
    """Of the working tree as it is, by a URL."""
    origin = directory / "origin.git"
    git = ["git", f"--git-dir={origin}", f"--work-tree={ROOT}",
           "-c", "user.name=test", "-c", "user.email=test@jitprof.example"]
    run("git", "init", "--bare", origin)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message=All", cwd=ROOT)
    run("git", "clone", origin.as_uri(), directory / "checkout")
    return directory / "checkout"


def files_in(tree):
    return {str(path.relative_to(tree)) for path in tree.rglob("*")
            if path.is_symlink() or path.is_file()}


def check_node_and_java(host, reader, libraries, classes):
    """Only the agent, which the preloaded library brings, tells of mix()."""
    result = host.run(f"""
        '{reader}' doctor | grep -o '/.*libjitprof.*'
        '{reader}' --source perf -F 300 -o node -- \\
            node "$WORKLOADS/split.js" 0.5
        '{reader}' --source perf -F 300 -o java -- \\
            java -cp '{classes}' Split 0.2""")
    assert result.stdout.split() == [f"{libraries}/libjitprof-preload.so",
                                     f"{libraries}/libjitprof-jvm.so", "ready"]
    assert "  notes" not in result.stderr
    for name, function in ("node", "split.js.sixty("), ("java", "Split.mix("):
        assert function in jfr("print", "--events", "jdk.ExecutionSample",
                               "--stack-depth", "1",
                               host / name / "profile.jfr")
