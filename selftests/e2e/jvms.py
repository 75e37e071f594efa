# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of JVMs share."""

import subprocess

import pytest

from rig import WORKLOADS
from runtimes import jdk, matrix

VERSIONS = [matrix(11), 17, 25]
ALL_VERSIONS = [8, matrix(11), 17, matrix(21), 25, matrix(26), matrix(27)]
# Without these, code from before an attach is described only at safepoints.
PRECISE = "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints"
SHARES = {"Split.sixty": 60, "Split.thirty": 30, "Split.ten": 10}


def started(command):
    """A script that leaves $jvm running, once it has said that it is ready."""
    return f"""
        {command} >said 2>&1 & jvm=$!
        until grep -qs ready said; do kill -0 $jvm; sleep 0.05; done
    """


def check_shares(stacks, expected=SHARES, points=5):
    counts = {name: sum(n for stack, n in stacks.items() if name in stack)
              for name in expected}
    total = sum(counts.values())
    shares = {name: 100 * n / max(total, 1) for name, n in counts.items()}
    print(total, shares)
    assert total > 200 and shares == pytest.approx(expected, abs=points)


def line_in(file, method):
    """The number of the line that a comment marks as being in `method`."""
    lines = (WORKLOADS / file).read_text().split("\n")
    [number] = [i + 1 for i, line in enumerate(lines)
                if line.endswith(f" in {method}")]
    return number


def tomcat(directory, version, program="Shop", connections=2):
    """A script that leaves Tomcat running as $jvm, under load from wrk."""
    jars = ":".join(f"/usr/share/java/tomcat10-{name}.jar"
                    for name in ("embed-core", "annotations-api"))
    subprocess.run([jdk(17) / "javac", "--release", "11", "-cp", jars, "-d",
                    directory, *WORKLOADS.glob("tomcat/*.java")], check=True)
    return started(f"{jdk(version)}/java -cp .:{jars} {program}") + f"""
        url=http://127.0.0.1:$(sed -n 's/^ready //p' said)
        wrk -t1 -c{connections} -d1h --timeout 1m $url/ >/dev/null &
    """
