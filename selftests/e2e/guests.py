# SPDX-License-Identifier: GPL-2.0-only
"""One guest for many tests: booting and warming its caches takes seconds."""

import shlex
import subprocess
import time

from rig import ENV, PLAIN, ROOT, Machine

CLOCK = "/sys/devices/system/clocksource/clocksource0/current_clocksource"


class Server:
    """A running guest, which may write anywhere under `base`."""

    def __init__(self, kernel, base):
        self.kernel, self.base = kernel, base
        self.queue = base / f"guest-{kernel}"
        self.queue.mkdir()
        self.vm = None

    def start(self):
        with open(self.queue / "log", "w") as log:
            self.vm = subprocess.Popen(
                [ROOT / "scripts/vm", "--kernel", self.kernel, "--timeout",
                 "5000", "--", ROOT / "selftests/e2e/serve", self.queue],
                cwd=self.base, env=ENV, stdin=subprocess.DEVNULL, stdout=log,
                stderr=log)

    def stop(self):
        if self.vm and self.vm.poll() is None:
            (self.queue / "stop").touch()
            assert self.vm.wait() == 0, self.read("log")

    def read(self, name):
        return (self.queue / name).read_text(errors="backslashreplace")

    def execute(self, command, directory):
        """A kernel warning ends the guest, so it fails the test at work."""
        if not self.vm or self.vm.poll() is not None:
            self.start()
        status = self.queue / "status"
        status.unlink(missing_ok=True)
        (self.queue / "next").write_text(
            f"cd {shlex.quote(str(directory))} && exec {shlex.join(command)}")
        (self.queue / "next").rename(self.queue / "job")

        deadline = time.monotonic() + 360
        while not status.exists():
            assert self.vm.poll() is None, self.read("log")
            if time.monotonic() > deadline:
                self.vm.terminate()
            time.sleep(0.05)
        return subprocess.CompletedProcess(
            command, int(status.read_text()), self.read("stdout"),
            self.read("stderr"))


class SharedGuest(Machine):
    """Mounts, the module and perf_event_paranoid are put back after a run."""

    def __init__(self, server, directory):
        super().__init__(server.kernel, directory)
        self.server = server

    def run_skewed(self, microseconds, script):
        return self.run(f"""
            /bin/busybox insmod '{PLAIN}/guest-{self.where}/jitprof_skew.ko' \\
                microseconds={microseconds}
            echo jitprof_skew >{CLOCK}
            {script}""")

    def execute(self, command):
        return self.server.execute(command, self.directory)
