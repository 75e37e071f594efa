# SPDX-License-Identifier: GPL-2.0-only
"""Real programs do under jitprof what they do alone: the same status, the
same output, and the same files left. And their code is named."""

import collections
import re

import pytest

from readers import only, stacks_of
from rig import HOST, KERNELS, ROOT, WORKLOADS, Machine
from runtimes import fetch

Program = collections.namedtuple("Program", "command files status says frame")


def cached(path):
    """Where selftests/e2e/compare has this file of a runtime."""
    return re.sub(r".*/(?=[^/]+/root/)", "/mnt/cache/", str(path))


def npm():
    return Program(
        "sh -c 'npm install --offline --no-audit --no-fund ./dep && npm test'",
        {".npmrc": "update-notifier=false",
         "package.json": '{"scripts": {"test": "node -p \\"require(\'dep\')\\"'
                         '; exit 3"}}',
         "dep/package.json": '{"name": "dep", "version": "1.0.0"}',
         "dep/index.js": "module.exports = {answer: 42};"},
        3, "answer: 42", r"\.js:\d+\)")


def node_tests():
    return Program(
        "node --test --test-reporter=tap",
        {"worker.test.js": """
            const {test} = require('node:test');
            const {Worker} = require('worker_threads');
            const {once} = require('events');
            test('workers', () => Promise.all([1, 2].map(() => once(new Worker(
                './split.js', {argv: ['0.5']}), 'exit'))));""",
         "failing.test.js": """
            require('node:test')('fails', () => { throw Error('meant'); });""",
         "split.js": (WORKLOADS / "split.js").read_text()},
        1, "# pass 1\n# fail 1", r"sixty \(split\.js")


def maven():
    return Program(
        "mvn -B -o -Dmaven.repo.local=/usr/share/maven-repo "
        "org.apache.maven.plugins:maven-compiler-plugin:3.10.1:compile",
        {"pom.xml": """<project><modelVersion>4.0.0</modelVersion>
            <groupId>a</groupId><artifactId>b</artifactId><version>1</version>
            <properties><maven.compiler.source>11</maven.compiler.source>
            <maven.compiler.target>11</maven.compiler.target></properties>
            </project>""",
         "src/main/java/Split.java": (WORKLOADS / "Split.java").read_text()},
        0, "BUILD SUCCESS", r"com\.sun\.tools\.javac\.")


def csharp_compiler():
    sdk = fetch("dotnet-6") / "lib/dotnet"
    compiler = only(sdk.glob("sdk/*/Roslyn/bincore/csc.dll"))
    library = only(sdk.glob("packs/*NETCore.App.Ref/**/System.Runtime.dll"))
    return Program(
        f"{cached(sdk / 'dotnet')} {cached(compiler)} -nologo -t:library "
        f"-r:{cached(library)} A.cs",
        {"A.cs": "public class A { void Unused() { int x = 1; } }"},
        0, "warning CS0219", r"Microsoft\.CodeAnalysis")


def python_tests():
    return Program(
        f"{cached(fetch('python-3.13') / 'bin/python3')} -m unittest",
        {"test_it.py": """if True:
            import multiprocessing, subprocess, sys, threading, unittest
            def down(n): return n and 1 + down(n - 1)
            class It(unittest.TestCase):
                def test_processes(self):
                    with multiprocessing.Pool(2) as pool:
                        self.assertEqual(sum(pool.map(down, range(500))),
                                         124750)
                def test_child(self):
                    subprocess.run([sys.executable, "-c", "print(1)"])
                def test_small_stack(self):
                    threading.stack_size(256 << 10)
                    thread = threading.Thread(target=lambda: print(down(900)))
                    thread.start(); thread.join()
                def test_failure(self):
                    self.assertEqual(1, 2)"""},
        1, "900\n", r"down \(test_it\.py")


def pipeline():
    return Program(
        "bash -o pipefail -c 'seq 200000 | sort -r | gzip | tee packed | "
        "zcat | busybox awk \"NR % 2\" | md5sum; yes | head -1'",
        {}, 141, "y\n", r"main")


PROGRAMS = [npm, node_tests, maven, csharp_compiler, python_tests, pipeline]
WHO = ["root", "user", "changed"]
# Only --matrix runs the rest of the guest's cases, and these of the host's.
QUICK_IN_GUEST = [(pipeline, "changed")]
SLOW_ON_HOST = [(maven, "root"), (maven, "user"), (csharp_compiler, "user")]


def case(where, program, who):
    is_quick = ((program, who) not in SLOW_ON_HOST if where == HOST
                else (program, who) in QUICK_IN_GUEST)
    return pytest.param(where, program, who,
                        marks=[] if is_quick else pytest.mark.matrix)


def outcome(directory):
    """Without the reader's own lines, and without times and process ids."""
    texts = {name: (directory / name).read_text()
             for name in ("status", "stdout", "stderr", "files")}
    texts["stderr"] = re.sub(r"jitprof-read: .*\n(  [a-z ]{9} .*\n)*", "",
                             texts["stderr"])
    for name in "stdout", "stderr":
        texts[name] = re.sub(
            r"(duration_ms|Total time:|Finished at:| in (?=\d)).*", r"\1",
            texts[name])
    texts["files"] = sorted(re.sub(r"\d+", "N", texts["files"]).splitlines())
    return texts


@pytest.mark.needs_root
@pytest.mark.parametrize("where, program, who", [
    case(where, program, who) for where in (HOST, KERNELS[-1])
    for program in PROGRAMS for who in WHO])
def test_alone_and_profiled(machine_at, tmp_path, where, program, who):
    machine = machine_at(where, tmp_path)
    # With SMAP, QEMU 7.2 crashes the guest at the IRET in .NET's exceptions.
    if where != HOST and program is csharp_compiler:
        machine = Machine(where, tmp_path, "--append", "clearcpuid=cx16,smap")
    program = program()
    (tmp_path / "project").mkdir()
    for name, text in program.files.items():
        path = tmp_path / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    machine.run(f"'{ROOT}/selftests/e2e/compare' {machine.source} {who} "
                + program.command)

    alone = outcome(tmp_path / "alone")
    assert int(alone["status"]) == program.status, alone
    assert program.says in alone["stdout"]
    assert outcome(tmp_path / "profiled") == alone
    assert any(re.search(program.frame, frame)
               for stack in stacks_of(tmp_path / "out") for frame in stack)
