# SPDX-License-Identifier: GPL-2.0-only
"""Each function has one name, which no other has, and that name is true."""

import re
import struct
import subprocess

import pytest

from commands import diff_of, output_of, unpacked
from jitdump import Format
from journals import START, Journal
from jvm_journals import JvmJournal
from puppets import record
from readers import (collapsed, jfr_events, jfr_samples, jitdump_loads, leaves,
                     only, stacks_of, top)
from rig import PLAIN
from runtimes import jdk, matrix, node

LATE, OVERTOOK, RECENT = 1, 8, 16
JVM_CODE_LOST = 9
SIGHTED = 1 << 58

UNKNOWN = "[unknown in JIT code]"


def recording_of(directory, *loads):
    """One sample in each load, which is a name and maybe a file with lines."""
    journal = Journal()
    start = journal.load(0, 1, "_start")
    for load in loads:
        journal.samples([1], 1, 1, [start, journal.load(0, 1, *load)])
    return journal.write(directory, 10)


def leaves_of(recording, *options):
    return {stack[-1]: count
            for stack, count in stacks_of(recording, *options).items()}


def test_node_26_has_tiers_for_on_stack_replacement(host):
    host.run(f"record -o out -- {node(26)} $WORKLOADS/split.js 1")
    rows = [name for name, _ in top(host / "out", "--tiers")]
    assert rows[0] == "sixty [Turbofan] (split.js:9)"
    assert [name for name in rows if re.match(r"o?[*+]", name)] == []


def test_only_a_known_mark_is_a_tier(tmp_path):
    recording = recording_of(tmp_path, *(
        [f"JS:{name} /a.js:1:1"]
        for name in ["o*f", "o+f", "!f", "x*f", "og"]))
    assert set(leaves_of(recording, "--tiers")) == {
        "f [Turbofan] (a.js:1)", "f [Maglev] (a.js:1)", "!f (a.js:1)",
        "x*f (a.js:1)", "og (a.js:1)"}


def test_webassembly_is_one_function_in_all_tiers(host):
    host.run("record -o out -- node $WORKLOADS/wasm.js")
    assert [name for name, _ in top(host / "out") if "-down" in name] == [
        "count-down (wasm)"]
    assert {name for name, _ in top(host / "out", "--tiers")
            if "-down" in name} == {"count-down [Liftoff] (wasm)",
                                    "count-down [Turbofan] (wasm)"}


def test_functions_on_one_line_are_told_apart(host):
    body = "function e(n){let x=%d;while(n--)x=Math.imul(x,31)^n;return x}"
    line = (f"const f=[{body % 1},{body % 2},{body % 3}];"
            "for(let k=0;k<300;k++)"
            "f.forEach((g,i)=>g([6e5,3e5,1e5][i]+k*99));")
    (host / "one.js").write_text(line)
    (host / "moved.js").write_text("let a;" + line)
    host.run("""record -o out -- node one.js
        mv moved.js one.js; record -o moved -- node one.js""")

    columns = [found.start() + 1 for found in re.finditer(r"\(n\)", line)]
    assert [name for name, _ in top(host / "out") if "one.js" in name][:3] == [
        f"e (one.js:1:{column})" for column in columns]
    assert {f"e:1:{column}" for column in columns} < set(
        leaves(jfr_samples(host / "out", depth=1)))
    changes = diff_of(host / "out", host / "moved", "--rows", "all",
                      warns=True)
    for column in columns:
        assert f"(one.js:1:{column + 6})" in changes
        assert f"(one.js:1:{column})" not in changes


def test_code_without_a_file_joins_its_function(tmp_path):
    recording = recording_of(
        tmp_path,
        ["m:f/2", "/src/m.erl", [3]], ["m:f/2-CodeInfoPrologue"],
        ["LW;run()V", "W.java", [5]], ["void W.run()"],
        ["local", "a.c", [1]], ["local", "b.c", [1]])
    assert sorted(name for name, own in top(recording) if own) == [
        "W.run", "local (a.c)", "local (b.c)", "m:f/2 (m.erl)"]


@pytest.mark.matrix
def test_jdk_11_has_one_row_and_one_file_for_a_method(host):
    host.run(f"""javac --release 11 -d . $WORKLOADS/Calls.java
        record -o out -- {jdk(11)}/java Calls 1""")
    rows = [name for name, _ in top(host / "out") if re.match("java|Ca", name)]
    assert len(rows) > 50 and len(rows) == len(set(rows))
    assert not [name for name in rows if re.search(r"\$Lambda\S*\d\.", name)]
    assert [name for name, _ in top(host / "out", "--lines")
            if name.startswith("Calls.main  Calls.java:")]


SERIALS = {
    "LShop$$Lambda${}.0x00007f0a000{}2c00;test()Z": "Shop$$Lambda.test",
    "LShop$$Lambda${}/8542768{}4;run()V": "Shop$$Lambda.run",
    "Ljava/lang/invoke/LambdaForm$MH/10948{}40{};invoke()V":
        "java.lang.invoke.LambdaForm$MH.invoke",
    "Ljava/lang/invoke/LambdaForm$DMH.0x00007f0a000{}2c00;invoke()V":
        "java.lang.invoke.LambdaForm$DMH.invoke",
    "Ljdk/proxy{}/$Proxy1{};get()V": "jdk.proxy.$Proxy.get",
    "Ljdk/internal/reflect/GeneratedMethodAccessor{}{};invoke()V":
        "jdk.internal.reflect.GeneratedMethodAccessor.invoke",
    "La/B$$EnhancerBySpringCGLIB$${}a2b3c{};f()V":
        "a.B$$EnhancerBySpringCGLIB.f",
    "La/B$HibernateProxy${}xYz{}Qab;f()V": "a.B$HibernateProxy.f",
    "object [Dynamic] dynamicClass::lambda_method{}{}()[Optimized]":
        "dynamicClass::lambda_method()",
    "void [Dynamic] dynamicClass::Regex{}_Scan(Span`1 /* MT: 0x7f96c{}d90 */)"
    "[Optimized]": "dynamicClass::Regex_Scan(Span`1)",
    "void [Proxy] generatedProxy_{}::Do()[Optimized]": "generatedProxy::Do()",
    "Luser$eval1{}$work$fn__13{};invoke()V": "user$eval$work$fn.invoke",
    "La$loading__6{}__auto____8{};invoke()V": "a$loading__auto__.invoke",
    "Lorg/mozilla/javascript/gen/a_js_{};_c_hot_1()V":
        "org.mozilla.javascript.gen.a_js._c_hot_1",
    "JS:*hot file:///a.mjs?t=179854145{}:1:1": "hot (a.mjs:1)",
    "stub<{}{}> Allocate<PRECODE>": "stub Allocate<PRECODE>",
    # The compiler gives these their numbers, which are the same in each run.
    "LShop$1;lambda$price$0()V": "Shop$1.lambda$price$0",
    # These only look generated.
    "LNet$Proxy4;route()V": "Net$Proxy4.route",
    "La/GeneratedFieldAccessor2;get()V": "a.GeneratedFieldAccessor2.get",
    "La/B$ByteBuddy$Cache;get()V": "a.B$ByteBuddy$Cache.get",
    "libx.so+0x10001234": "libx.so+0x10001234",
}


def test_no_serial_number_is_part_of_a_function(tmp_path):
    old, new = (recording_of(tmp_path / serial, *(
        [name.replace("{}", serial)] for name in SERIALS)) for serial in "42")
    assert set(leaves_of(old)) == set(leaves_of(new)) == set(SERIALS.values())


def test_diff_matches_serial_numbers_in_text(tmp_path):
    for serial in "42":
        (tmp_path / serial).write_text(
            f"main;Shop$$Lambda${serial}.test {serial}0\nmain;other 10\n")
    changes = output_of("diff", tmp_path / "4", tmp_path / "2")
    assert re.findall(r"Shop\S*", changes) == ["Shop$$Lambda.test"]


def test_jruby_10_has_ruby_names_and_no_glue(tmp_path):
    def method(*parts):
        name = "\u00a0".join(["\ufe0f\u2764", *parts])
        return journal.load(0, 1, f"Lapp;{name}()V", "app.rb", [1])

    journal = Journal()
    glue = journal.load(0, 1, "Ljava/lang/invoke/LambdaForm$MH;invoke()V")
    journal.samples([1], 1, 1, [
        journal.load(0, 1, "_start"), method("script"), glue,
        method("module", "M", "#0"), method("class", "K", "#1"),
        method("metaclass", "#2"), glue, method("def", r"\=\{\}", "#5", "**"),
        method("def", r"\=\{\}", "#5"), glue,
        method("{}", "voil\xc3\xa0", "#4")])
    assert list(stacks_of(journal.write(tmp_path, 10))) == [("_start", *(
        f"{name} (app.rb)" for name in [
            "<main>", "<module:M>", "<class:K>", "<singleton>", "[]",
            "block in voilà"]))]


def test_an_unfinished_line_of_a_perf_map_names_nothing(host):
    names, summary = record(host, r"""
    perf_map(f"{a:x} 10 whole_name\n{a + 16:x} 10 cut_na")
    run(a); run(a + 16)""")
    assert names == {"whole_name", UNKNOWN}
    assert "1 unfinished last line of perf maps skipped" in summary


def test_a_perf_map_names_no_sample_while_it_has_two_names_for_it(host):
    """The reader sees both lines at once, after both functions have run."""
    names, _ = record(host, r"""
    import signal
    os.kill(os.getppid(), signal.SIGSTOP)
    perf_map(f"{a:x} 10 first\n"); run(a)
    perf_map(f"{a:x} 10 second\n"); run(a)
    os.kill(os.getppid(), signal.SIGCONT)""")
    assert names == {UNKNOWN}


def test_samples_just_before_a_first_load_are_named_early(tmp_path):
    journal = Journal()
    start = journal.load(0, 1, "_start")
    first = journal.load(100, 1, "first")
    journal.load(200, 1, "second", over=first)
    journal.samples([50, 99.95, 99.99, 199.95, 200.5], 1, 1, [first])
    journal.samples([1], 1, 1, [start])
    assert leaves_of(journal.write(tmp_path, 300)) == {
        "_start": 1, "[unknown]": 1, "first": 3, "second": 1}


@pytest.mark.parametrize("flags, sighted, names", [
    (LATE, False, {"old": 2, "new": 1}),
    (LATE | OVERTOOK, False, {"old": 1, "[unknown in JIT code]": 1, "new": 1}),
    (LATE | OVERTOOK | RECENT, False, {"old": 1, UNKNOWN: 1, "new": 1}),
    (LATE | OVERTOOK, True, {"old": 2, "new": 1})])
def test_code_that_overtook_an_unload_casts_doubt(tmp_path, flags, sighted,
                                                  names):
    """Unless the unwinder saw, after the sample, that it was not there yet."""
    journal = Journal()
    journal.add(261, 0, struct.pack("<IIQQ24x7s", 1, 0, 0x10000, 0x10000,
                                    b"//anon"))
    old = journal.load(1, 1, "old")
    journal.load(20000, 1, "new", over=old + 16, flags=flags)
    if sighted:
        journal.add(282, 19000, struct.pack("<IIQ", 1, 0x100, old - 1))
    journal.samples([5000, 19000, 20001], 1, 1, [old + 32])
    assert leaves_of(journal.write(tmp_path, 21000)) == names


@pytest.mark.parametrize("seen, names", [
    ("old", {"old": 3}), ("new", {"old": 1, "new": 1, UNKNOWN: 1})])
def test_memory_shows_what_replaced_an_unflushed_dumps_code(tmp_path, seen,
                                                            names):
    """The reader vouches for the second sample, and not for the third."""
    journal, f, addr = Journal(), Format(pid=1), 0x10000
    dump = (f.header() + f.load(START + 10**6, addr, b"old", 1)
            + f.load(START + 20 * 10**6, addr, b"new", 2)[:-1])
    journal.mapping(0, 1, addr)
    journal.add(263, 0, struct.pack("<IIIIQ", 1, 1, len(dump), 0, 0) + dump)
    journal.add(282, 30, struct.pack("<IIQIIII", 1, 16, addr, 0, 3, 0, 0)
                + seen.encode())
    journal.samples([10, 40], 1, 1, [addr + 1])
    journal.samples([30], 1, 1, [addr + 1 + SIGHTED])
    assert leaves_of(journal.write(tmp_path, 50)) == names


@pytest.mark.parametrize("flags, doubt, names", [
    (LATE, None, {"new": 3}),
    (LATE | RECENT, None, {UNKNOWN: 1, "new": 2}),
    (LATE, "sighting", {UNKNOWN: 2, "new": 1}),
    (LATE, "loss", {UNKNOWN: 2, "new": 1}),
    (LATE, "another's loss", {"new": 3})])
def test_a_late_load_claims_nothing_of_unannounced_code(tmp_path, flags,
                                                        doubt, names):
    journal = JvmJournal()
    pid = 2 if doubt == "another's loss" else 1
    journal.add(261, 0, struct.pack("<IIQQ24x7s", pid, 0, 0x10000, 0x10000,
                                    b"//anon"))
    journal.load(200, pid, "first", flags=LATE)
    new = journal.load(400, pid, "new", flags=flags)
    if doubt == "sighting":
        journal.add(282, 100, struct.pack("<IIQ", 1, 0x100, new + 15))
    elif doubt:
        journal.note(JVM_CODE_LOST, 0, struct.pack("<Q8x", 1))
    journal.samples([100, 300, 500], pid, pid, [new + 32])
    assert leaves_of(journal.write(tmp_path, 600)) == names


@pytest.mark.matrix
def test_jdk_11s_methods_are_announced_with_their_stubs(host):
    """Or a later load would claim the samples in those. The unwinder notes
    each method's size in the journal, from the JVM's own header."""
    host.run(f"""javac --release 11 -d . $WORKLOADS/Calls.java
        record -o out -- {jdk(11)}/java Calls 1""")
    sighted = {(start, size) for size, start in (
        struct.unpack("<IQ", found) for found in re.findall(
            re.escape(struct.pack("<II", 282, 32)) + b".{12}(.{12})",
            unpacked(host / "out/journal"), re.DOTALL))}
    sizes = {load.addr: len(load.code) for load in jitdump_loads(
        only((host / "out").glob("jit-*.dump")))}
    whole = [sizes[start] == size for start, size in sighted if start in sizes]
    # A few addresses are used twice.
    assert sum(whole) > 0.9 * len(whole) > 10


def test_the_summary_counts_early_samples(host):
    names, summary = record(host, """
    write = dump()
    for i in range(40):
        run(a + 16 * i, 0.002)
        write(f.load(now(), a + 16 * i, b"early", i + 1))""")
    assert "early" in names
    assert int(re.search(r"(\d+) samples named early", summary)[1]) >= 25


def test_allocations_and_locks_claim_no_kind_of_code(host, classes):
    host.run(f"record -e alloc -o out -- java -cp {classes} Objects alloc")
    events = jfr_events(host / "out/profile.jfr", "jdk.ObjectAllocationSample")
    assert {frame["type"] for event in events
            for frame in event["stackTrace"]["frames"]} == {"Unknown"}


@pytest.mark.parametrize("successor", ["other", matrix("first")])
def test_a_kernel_module_does_not_name_its_successor(guest, successor):
    """The next is another module, or another build of the same."""
    subprocess.run(
        ["objcopy", f"--redefine-sym=spin_in_{successor}=spin_in_later",
         PLAIN / f"guest-{guest.where}/jitprof_{successor}.ko",
         guest / "next.ko"], check=True)
    result = guest.run(f"""
        umount /proc/kallsyms
        modules='{PLAIN}/guest-{guest.where}'
        spin() {{ echo 300 >/sys/module/jitprof_$1/parameters/spin; }}
        place() {{ grep spin_in_ /proc/kallsyms | grep -v _pfx | cut -c-16; }}
        export -f spin place
        insmod $modules/jitprof_first.ko; place >before
        record -o lasting -- bash -c 'spin first'
        record -o out -- bash -c '
            for i in {{1..60}}; do
                $UNPACK out/journal | grep -qs spin_in_first || spin first
            done
            rmmod jitprof_first
            insmod next.ko; place >after
            spin {successor}'
        test -s before; cmp before after
        rmmod jitprof_{successor}
        "$READER" convert out -f collapsed""")
    assert leaves_of(guest / "lasting")["spin_in_first"] > 50
    stacks = collapsed(result.stdout)
    assert not [stack for stack in stacks if "spin_in_first" in stack]
    assert sum(count for stack, count in stacks.items()
               if stack[-1] == "[unknown in kernel]") > 100
