# SPDX-License-Identifier: GPL-2.0-only
"""Runs shell scripts on this machine or in a guest."""

import os
import signal
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLAIN = ROOT / "build"
BUILD = PLAIN / "sanitized"
WORKLOADS = ROOT / "selftests" / "workloads"

HOST = "host"
KERNELS = ["6.1", "6.12"]

# Profiled programs come from the plain build, so that their stacks are plain.
ENV = {
    **{name: value for name, value in os.environ.items()
       if not name.startswith(("NODE_", "JITPROF_DUMP", "JITPROF_NO",
                               "DEBUGINFOD_", "OTEL_",
                               "PYTHON", "ERL_", "MONO_", "DOTNET_",
                               "JAVA_", "_JAVA_", "JDK_", "JRUBY_"))},
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "EXAMPLE": str(PLAIN / "example-jit"),
    "PROGRAMS": str(PLAIN / "selftests" / "workloads"),
    "SANITIZED": str(BUILD / "selftests" / "workloads"),
    "NARROW": str(PLAIN / "32" / "selftests" / "workloads"),
    # Prints journals, which are compressed, in a form that can be searched.
    "UNPACK": str(PLAIN / "selftests" / "e2e" / "plain-journal"),
    "WORKLOADS": str(WORKLOADS),
    "PUPPET": f"/usr/bin/python3 -B {WORKLOADS}/puppet.py",
    # Reading the C library's takes seconds in a guest, so tests ask for it.
    "JITPROF_DEBUG_PATH": "",
    "G_SLICE": "always-malloc",
    "ASAN_OPTIONS": "exitcode=99",
    "LSAN_OPTIONS": "print_suppressions=0:suppressions="
                    f"'{ROOT}/selftests/e2e/leaks.supp'",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
    "LC_ALL": "C.UTF-8",
}


def run_in_time(command, seconds, **options):
    """`timeout` asks its process group to end, and waits only for its child.

    A process that ignores the request would keep the pipes open for good.
    """
    with subprocess.Popen(["timeout", str(seconds), *command],
                          **options) as process:
        try:
            output = process.communicate(timeout=seconds * 1.1)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(command, process.returncode, *output)


class Machine:
    """In scripts, `record` is jitprof-read with this machine's source."""

    def __init__(self, where, directory, *vm_options):
        self.where = where
        self.directory = directory
        self.vm_options = [str(option) for option in vm_options]
        self.source = "perf" if where == HOST else "module"
        # Emulated, the sanitizers add five seconds to each recording.
        self.sanitized = where == HOST

    def execute(self, command):
        options = dict(
            cwd=self.directory, env=ENV, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            errors="backslashreplace")
        if self.where == HOST:
            return run_in_time(command, 300, **options)
        return subprocess.run(
            [ROOT / "scripts" / "vm", "--kernel", self.where,
             *self.vm_options, "--", *command], **options)

    def run(self, script, status=0):
        prelude = f"""
            export READER='{BUILD if self.sanitized else PLAIN}/jitprof-read'
            trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
            record() {{ "$READER" --source {self.source} "$@"; }}
        """
        result = self.execute(["bash", "-ec", prelude + script])
        print(result.stdout[-4000:], result.stderr[-8000:])
        assert result.returncode == status
        return result

    def __truediv__(self, name):
        return self.directory / name
