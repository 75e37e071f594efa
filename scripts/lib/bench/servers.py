# SPDX-License-Identifier: GPL-2.0-only
"""Programs that run in the background until their ExitStack ends. Each
function returns the pids to profile."""

import functools
import subprocess
import sys
from contextlib import ExitStack

from .measure import ROOT, Word, run

WORKLOADS = ROOT / "selftests/workloads"
TOMCAT = ":".join(f"/usr/share/java/tomcat10-{name}.jar"
                  for name in ("embed-core", "annotations-api"))


def end(process: subprocess.Popen[str]) -> None:
    """A client that has ended early has left its server idle."""
    has_ended = process.poll() is not None
    process.kill()
    if has_ended:
        raise ChildProcessError(f"{process.args!r} ended too soon")


def spawn(stack: ExitStack, *words: Word) -> subprocess.Popen[str]:
    process = stack.enter_context(subprocess.Popen(
        list(map(str, words)), text=True, stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL))
    stack.callback(end, process)
    return process


def port_of(server: subprocess.Popen[str]) -> str:
    assert server.stdout
    return server.stdout.readline().split()[1]


@functools.cache
def shop() -> str:
    run("javac", "-cp", TOMCAT, "-d", "shop", *WORKLOADS.glob("tomcat/*.java"))
    return f"shop:{TOMCAT}"


def tomcat(stack: ExitStack) -> list[int]:
    server = spawn(stack, "java", "-cp", shop(), "Shop")
    spawn(stack, "wrk", "-t1", "-c2", "-d1h", "--timeout", "1m",
          f"http://127.0.0.1:{port_of(server)}/")
    return [server.pid]


def nodes(stack: ExitStack, count: int) -> list[int]:
    servers = [spawn(stack, "node", WORKLOADS / "node/service.js")
               for _ in range(count)]
    for server in servers:
        spawn(stack, sys.executable, WORKLOADS / "node/client.py",
              port_of(server))
    return [server.pid for server in servers]
