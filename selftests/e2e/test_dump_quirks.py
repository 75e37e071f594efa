# SPDX-License-Identifier: GPL-2.0-only
"""Jitdumps that are easily misread: line tables with LLVM's bias, a dump that
outlives its first writer, and one that another recording has emptied."""

import pytest

from cures import Summary
from puppets import hot_names, record, write_script
from readers import jfr_samples

BIAS = 0x40


@pytest.mark.parametrize("is_biased", [True, False])
def test_a_table_that_begins_at_the_bias(host, is_biased):
    """Both dumps have the same table for `hot`, which fits its code either
    way. Only the table of `other` can show the bias, by ending beyond its
    code. The loop runs 0x50 bytes into `hot`."""
    record(host, f"""
        def function(name, addr, index, last):
            table = [({BIAS}, 1, b"a.jl"), (0x80, 2, b"a.jl"),
                     (last, 3, b"a.jl")]
            return (f.debug(now(), addr, table)
                    + f.load(now(), addr, name, index, LOOP * 16))

        dump()(function(b"hot", a, 1, 0xc0),
               function(b"other", a + 0x100, 2, {0xf0 + BIAS * is_biased}))
        run(a + 0x50, 0.1)""")
    assert {sample.frames[0].line for sample in jfr_samples(host / "out", 1)
            if sample.frames[0].name == "hot"} == {2 if is_biased else 1}


def test_a_dump_is_followed_after_its_first_writer_has_ended(host):
    """The sleep outlasts the time for which the reader remembers a process
    that has ended. cat ends only with the child."""
    write_script(host, """
        write = dump()
        write(f.load(now(), a, b"early", 1, LOOP))
        run(a)
        if not os.fork():
            f.pid = os.getpid()
            time.sleep(1.5)
            write(f.load(now(), a, b"late", 2, LOOP))
            run(a)""")
    assert hot_names(host.run("""
        record -o out -- sh -c '$PUPPET script | cat'
        "$READER" convert out -f collapsed""").stdout) == {"early", "late"}


@pytest.mark.unsanitized
def test_a_second_recording_tells_that_the_first_has_emptied_the_dump(host):
    (host / "app.js").write_text("""
        const fs = require('fs');
        fs.writeFileSync('pid', `${process.pid}`);
        while (!fs.existsSync('stop'));""")
    result = host.run("""
        record -o first -d 0.7 -- node app.js 2>first.log & reader=$!
        trap 'touch stop' EXIT
        until [ -e first/profile.jfr -a -s pid ]; do sleep 0.02; done
        record -o second -p $(cat pid) -d 0.2
        touch stop; wait $reader""")
    note = r"process \d+ was started by another jitprof-read"
    Summary(result.stderr).advice("notes", note)
    assert "another jitprof-read" not in (host / "first.log").read_text()
