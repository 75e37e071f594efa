# SPDX-License-Identifier: GPL-2.0-only
"""Reads the closing summary, and follows its advice."""

import re

# A flaw that a test provokes has a share above FLAWED percent. After the cure,
# what is left of it comes from starting and ending, and is below CURED.
FLAWED, CURED = 20, 10
JIT = "JIT code"


class Summary:
    """The rows by their titles. WARNING lines count as the row "warning"."""

    def __init__(self, text):
        self.text, self.rows = text, {}
        title = None
        for line in text.splitlines():
            row = re.fullmatch(r"  ([-a-z ]{9}) (.*)", line)
            if row:
                title = row[1].strip() or title
                self.rows[title] = self[title] + row[2] + "\n"
            elif "WARNING" in line:
                self.rows["warning"] = self["warning"] + line + "\n"

    def __getitem__(self, title):
        return self.rows.get(title, "")

    def samples(self):
        count = re.search(r"jitprof-read: ([\d,]+) samples? of", self.text)[1]
        return int(count.replace(",", ""))

    def share(self, title):
        """The last percentage in the row's first line: for `unnamed`, that of
        the leaves. It is 0 if there is no such row. Where the flaw is JIT
        code, stripped libraries must not count, so the title JIT gives the
        share of unnamed JIT code in the row `hottest`, which is folded."""
        if title == JIT:
            found = re.search(r"([\d.]+)%  \[unknown in JIT", self["hottest"])
            return float(found[1]) if found else 0
        shares = re.findall(r"([\d.]+)%", self[title].split("\n")[0])
        return float(shares[-1]) if shares else 0

    def advice(self, title, pattern):
        """Asserts that the row has it. Returns the pattern's named groups."""
        found = re.search(pattern, self[title], re.M)
        assert found, f"the row '{title}' lacks '{pattern}':\n{self.text}"
        return found.groupdict()


def summary_of(machine, script, status=0):
    return Summary(machine.run(script, status).stderr)


def follow(machine, title, pattern, flawed, *cures, measure=None):
    """The script `flawed` must get the advice `pattern` in the row `title`,
    and none of the scripts `cures` may. In those, @NAME@ stands for what the
    pattern's group of that name found. With `measure`, a title for
    Summary.share(), that share must fall instead: the flaw might only have
    been given another cause, and a few samples may rightly keep the advice.
    Returns the summaries, the flawed one first."""
    summaries = [summary_of(machine, flawed)]
    words = summaries[0].advice(title, pattern)
    if measure:
        assert summaries[0].share(measure) > FLAWED, summaries[0].text

    for cure in cures:
        after = summary_of(
            machine, re.sub(r"@(\w+)@", lambda name: words[name[1]], cure))
        assert after.samples() > 0, after.text
        if measure:
            assert after.share(measure) < CURED, after.text
        else:
            assert not re.search(pattern, after[title], re.M), after.text
        summaries.append(after)
    return summaries


def until_used(ticks):
    """A script that waits for the process $pid to use so many more hundredths
    of a second of CPU time."""
    return f"""
        read -ra stat </proc/$pid/stat
        goal=$((stat[13] + stat[14] + {ticks}))
        until read -ra stat </proc/$pid/stat || exit
              ((stat[13] + stat[14] >= goal)); do sleep 0.05; done
    """


def at_work(command, ticks=50):
    """A script that leaves the command running as $pid, and past its start."""
    return f"""
        {command} >/dev/null & pid=$!
        trap 'kill -KILL $(jobs -p) || true
              rm -f /tmp/{{perf,perfinfo,jit}}-$pid.{{map,dump}}' EXIT
        {until_used(ticks)}
    """


def behind(command):
    """A command that runs another while the reader, its parent, is stopped."""
    return f"sh -c 'kill -STOP $PPID; {command}; kill -CONT $PPID'"


def without(*capabilities):
    """A prefix for a command that root runs with a user's lack of rights."""
    return "setpriv --bounding-set=" + ",".join(
        f"-{name}" for name in capabilities)
