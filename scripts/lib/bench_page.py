# SPDX-License-Identifier: GPL-2.0-only
"""bench_page.py SAMPLES NODES ROUNDS, for scripts/bench-page."""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from browser import Browser, chromium
from journals import Journal

READER = "build/jitprof-read"
PEER = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
# In pixels, as the page has it. Unlike the page, the SVG loses such frames.
MIN_WIDTH = "0.5"

# Each is timed until the frame after it has been painted.
REDRAWS = {
    "zoom": "click('flame-canvas', 300, byId('flame').clientHeight - 63)",
    "unzoom": "press('Escape')",
    "search": "type('search', 'function_12', 'input')",
    "clear search": "type('search', '', 'input')",
    "reverse": "press('r')",
    "forward": "press('r')",
    "time range": "type('to', byId('to').placeholder / 2, 'change')",
    "all time": "press('0')",
    "call tree": "press('2')",
    "functions": "press('3')",
}
PEER_REDRAWS = {
    "zoom": "zoom(document.querySelectorAll('.func_g')[40])",
    "unzoom": "unzoom()",
    "search": "search('function_12')",
}
TIMER = """
    const press = (key) => dispatchEvent(new KeyboardEvent('keydown', {key}));
    const type = (id, value, event) =>
      Object.assign(byId(id), {value}).dispatchEvent(new Event(event));
    const click = (id, x, y) => {
      const box = byId(id).getBoundingClientRect();
      byId(id).dispatchEvent(
        new MouseEvent('click', {clientX: box.x + x, clientY: box.y + y}));
    };
    requestAnimationFrame(() => {
      const start = performance.now();
      %s;
      setTimeout(() => arguments[0](performance.now() - start));
    });"""

Times = dict[str, list[float]]


def make_recording(directory: Path, samples: int, nodes: int) -> None:
    """A random call tree with samples in every node, of code in two tiers."""
    dice = random.Random(1)
    journal = Journal()
    journal.thread(1, 1, "bench")
    functions = [
        [journal.load(0, 1, f"JS:{tier}function_{i} /src/{i % 99}.js:{i}:1")
         for tier in "*~"]
        for i in range(nodes // 10)]
    interpreted = {fast: slow for fast, slow in functions}
    stacks: list[tuple[int, ...]] = [(journal.load(0, 1, "_start"),)]
    known = set(stacks)
    while len(stacks) < nodes:
        parent = stacks[int(len(stacks) * dice.random() ** 0.55)]
        stack = (*parent, dice.choice(functions)[0])
        if stack not in known:
            known.add(stack)
            stacks.append(stack)

    times = dice.sample(range(samples), samples)
    for i, stack in enumerate(stacks):
        own = times[i::nodes]
        journal.samples(own[1:], 1, 1, stack)
        journal.samples(own[:1], 1, 1,
                        [interpreted.get(addr, addr) for addr in stack])
    journal.write(directory, samples)
    depth = statistics.mean(map(len, stacks))
    print(f"{samples:,} samples, {nodes:,} nodes, {depth:.0f} frames deep")


def make_files(directory: Path) -> None:
    for name in "page.html", "stacks.txt":
        subprocess.run([READER, "convert", directory, "-o", directory / name],
                       check=True)
    with open(directory / "peer.svg", "w") as svg:
        subprocess.run(["perl", PEER, "--minwidth", MIN_WIDTH,
                        directory / "stacks.txt"], stdout=svg, check=True)
    for name in "page.html", "peer.svg":
        print(f"{name}: {(directory / name).stat().st_size / 1e6:.1f} MB")


def measure(browser: Browser, path: Path, redraws: dict[str, str],
            times: Times) -> None:
    driver = browser.driver
    driver.get("about:blank")
    start = time.monotonic()
    if path.suffix == ".html":
        browser.open(path)
    else:
        driver.get(path.as_uri())
    driver.execute_async_script(TIMER % "")
    times.setdefault("open", []).append(1000 * (time.monotonic() - start))
    for name, action in redraws.items():
        times.setdefault(name, []).append(
            driver.execute_async_script(TIMER % action))


def report(ours: Times, peers: Times) -> None:
    print(f"{'ms':14}{'median':>8}{'worst':>8}{'peer':>8}{'ratio':>8}")
    for name, times in ours.items():
        median = statistics.median(times)
        row = f"{name:14}{median:8.0f}{max(times):8.0f}"
        if name in peers:
            peer = statistics.median(peers[name])
            row += f"{peer:8.0f}{median / peer:8.3f}"
        print(row)


def main(samples: int, nodes: int, rounds: int) -> None:
    ours: Times = {}
    peers: Times = {}
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        directory = Path(name)
        make_recording(directory, samples, nodes)
        make_files(directory)
        browser.driver.set_page_load_timeout(60)
        for _ in range(rounds):
            measure(browser, directory / "page.html", REDRAWS, ours)
            measure(browser, directory / "peer.svg", PEER_REDRAWS, peers)
        if errors := browser.console():
            sys.exit("\n".join(errors))
    report(ours, peers)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
