# SPDX-License-Identifier: GPL-2.0-only
"""The summary's advice on JVMs that have no agent, and the rest of the row
`notes`."""

import re

import pytest

import jvms
from cures import JIT, Summary, follow, without
from jvms import PRECISE
from readers import stacks_of
from rig import PLAIN, ROOT
from runtimes import fetch, jdk, matrix

ATTACH = "-o out -p $jvm -d 0.3"

# The sanitizers would double the time of each recording.
pytestmark = pytest.mark.unsanitized


def started(command):
    """What an earlier JVM said must not be taken for this one's word."""
    return "rm -f said" + jvms.started(command)


def java(classes, options="", seconds=100):
    return f"{jdk(17)}/java {PRECISE} {options} -cp {classes} Split {seconds}"


def check_agent(machine, summary):
    """Only the agent knows the whole name of the thread."""
    assert "agent" not in summary["notes"] + summary["unnamed"]
    assert any("Split.mix" in stack and "with a long name" in stack[0]
               for stack in stacks_of(machine / "out", "--threads"))


@pytest.mark.parametrize("script", [
    "record {option} -o out -- {brief}",
    matrix(started("{lasting}") + "record {option} " + ATTACH)],
    ids=["launched", "attached"])
def test_a_jvm_without_the_agent_needs_copies_of_stacks(host, classes, script):
    lines = {"brief": java(classes, seconds=0.2), "lasting": java(classes)}
    follow(host, "unnamed",
           "a JVM had no agent; use (?P<option>--unwind stack),",
           script.format(option="--no-switch --unwind fp", **lines),
           script.format(option="--no-switch @option@", **lines), measure=JIT)


@pytest.mark.matrix
def test_no_switch_is_to_be_left_out_if_a_jvm_cannot_be_read(host, classes):
    """The tables are unknown, since the library's symbols have new names."""
    script = f"""
        mkdir -p jdk; cp -rn {jdk(25).parent}/{{{{bin,lib,conf}}}} jdk
        sed -i s/gHotSpotVMStructs/gHotSpotVMStructz/ jdk/lib/server/libjvm.so
        record {{}} -o out -- jdk/bin/java -Xshare:off -cp {classes} Split 1"""
    before, _ = follow(
        host, "unnamed", "a JVM had no agent; leave out --no-switch$",
        script.format("--no-switch"), script.format(""), measure=JIT)
    before.advice("notes", "it is no HotSpot that we know")


def test_a_command_that_hides_its_jvm_needs_preload(host, classes):
    """Nothing shows what a static program is going to start."""
    (host / "hide.c").write_text(
        f'int main(void) {{ return system("{java(classes, seconds=0.2)}"); }}')
    host.run("gcc -static -include stdlib.h hide.c -o hide")
    _, after = follow(
        host, "notes", r"has no agent.*; use (?P<option>\S+)$",
        "record -o out -- ./hide", "record @option@ -o out -- ./hide")
    check_agent(host, after)


def test_a_script_that_drops_the_library_is_not_told_to_preload(host, classes):
    script = "record --preload -o out -- env {} " + java(classes, seconds=0.2)
    before, after = follow(
        host, "notes", "no agent.*; see that it starts with the LD_PRELOAD",
        script.format("LD_PRELOAD="), script.format(""))
    assert "--preload" not in before.text and "NODE" not in before.text
    check_agent(host, after)


def test_an_archive_that_forbids_the_agent_is_to_be_left_out(host, classes):
    script = (f"jar cf split.jar -C {classes} . && record -o out -- "
              f"{jdk(25)}/java -Xlog:disable {{}} -cp split.jar Split 0.2")
    option = "-XX:+AutoCreateSharedArchive"
    _, after = follow(
        host, "notes",
        re.escape(f"{option} allows no agent; leave that option"),
        script.format(f"{option} -XX:SharedArchiveFile=a.jsa"),
        script.format("-XX:SharedArchiveFile=a.jsa"))
    check_agent(host, after)


@pytest.mark.matrix
def test_a_jvm_that_began_after_the_recording_is_to_be_named(host, classes):
    (host / "start").write_text(f"""
        until [ -s out/journal ]; do sleep 0.05; done
        {java(classes, seconds=0.2)}""")
    _, after = follow(
        host, "notes", "it began after the recording; name it with -p",
        "sh start & record -o out -p $!",
        started(java(classes)) + f"record {ATTACH}")
    check_agent(host, after)


@pytest.mark.parametrize("option", ["-XX:+DisableAttachMechanism",
                                    matrix("-Xrs")])
def test_a_jvm_that_cannot_be_attached_to_is_to_be_launched(host, classes,
                                                            option):
    _, after = follow(
        host, "notes", "has no agent.*; start it under jitprof-read$",
        started(java(classes, option))
        + f"rm -f /tmp/.java_pid$jvm; record {ATTACH}",
        f"record -o out -- {java(classes, option, 0.2)}")
    check_agent(host, after)


@pytest.mark.matrix
def test_a_stopped_jvm_is_to_be_let_go_on(host, classes):
    script = started(java(classes)) + f"""
        kill -STOP $jvm
        until grep -q 'State:.T' /proc/$jvm/status; do sleep 0.05; done
        {{}} record {ATTACH}
        kill -KILL $jvm"""
    _, after = follow(host, "notes", "it is stopped; let it go on first",
                      script.format(""), script.format("kill -CONT $jvm;"))
    check_agent(host, after)


@pytest.mark.matrix
def test_a_missing_agent_is_to_be_installed(host, classes):
    script = started(java(classes)) + f"bin/jitprof-read {ATTACH}"
    _, after = follow(
        host, "notes", "libjitprof-jvm.so is missing; .* install it again",
        f"install -D -t bin {PLAIN}/jitprof-read; {script}",
        f"install -t bin {PLAIN}/libjitprof-jvm.so; {script}")
    check_agent(host, after)


@pytest.mark.matrix
@pytest.mark.needs_root
@pytest.mark.parametrize("advice, lacking", [
    ("it has another user or group; use sudo", ["setuid", "setgid"]),
    ("we may not read its memory; use sudo",
     ["dac_override", "dac_read_search"]),
    ("it is another user's; use sudo", ["sys_ptrace"])],
    ids=["attaching", "unwinding", "looking"])
def test_another_users_jvm_needs_sudo(host, classes, advice, lacking):
    script = f"""
        public=$(mktemp -d -p /tmp)
        trap 'kill $jvm; rm -r $public' EXIT
        cp {classes}/Split* $public; chmod -R a+rX $public
    """ + started("env -C / setpriv --reuid=65534 --regid=65534 "
                  "--clear-groups " + java("$public"))
    _, after = follow(host, "notes", advice,
                      f'{script} {without(*lacking)} "$READER" {ATTACH}',
                      f"{script} record {ATTACH}")
    check_agent(host, after)


@pytest.mark.matrix
@pytest.mark.needs_root
def test_a_read_only_tmp_is_to_be_made_writable(host, classes):
    (host / "inside").write_text(f"""
        cp -r /proc/self/fd/4/. /tmp/classes
        mount -t proc none /proc
        mount -o remount,$1 /tmp
        {java("/tmp/classes", "-XX:-UsePerfData")}""")
    script = started(
        f"{ROOT}/selftests/e2e/contained 0 sh inside MODE 4<{classes}") + f"""
        while child=$(cat /proc/$jvm/task/$jvm/children); [ "$child" ]; do
            jvm=$((child))
        done
        record {ATTACH}
        kill $jvm"""
    _, after = follow(host, "notes",
                      "in its /tmp; make that directory writable",
                      script.replace("MODE", "ro"),
                      script.replace("MODE", "rw"))
    check_agent(host, after)


@pytest.mark.matrix
def test_another_agent_that_samples_allocations_is_to_be_stopped(host,
                                                                 classes):
    (host / "rival.c").write_text("""
        #include <jvmti.h>
        jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
            jvmtiCapabilities wanted = {
                .can_generate_sampled_object_alloc_events = 1 };
            jvmtiEnv *env;
            return (*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION) ||
                   (*env)->AddCapabilities(env, &wanted);
        }""")
    headers = jdk(17).parent / "include"
    host.run(f"cc -shared -I{headers} -I{headers}/linux -o rival.so rival.c")
    script = started(f"{jdk(17)}/java OPTION -cp {classes} Calls 100"
                     ) + f"record -e alloc,cpu {ATTACH}"
    follow(host, "warning",
           "sample allocations; stop any other agent that samples them",
           script.replace("OPTION", "-agentpath:$PWD/rival.so"),
           script.replace("OPTION", ""))


@pytest.mark.matrix
def test_allocations_need_a_jvm_with_the_agent(host, classes):
    script = ("record -e alloc,cpu -- {} "
              f"{jdk(17)}/java -cp {classes} Calls 0.3")
    follow(host, "warning", "'alloc' is REFUSED: JVM .* it has no agent",
           script.format("env -i"), script.format(""))


@pytest.mark.matrix
def test_perfs_recording_of_a_jvm_is_to_be_made_with_jitprof(host, classes):
    line = java(classes, seconds=0.2)
    Summary(host.run(f"""
        perf record -q -N -k mono -e cpu-clock -F 499 -o perf.data -- {line}
        "$READER" convert perf.data -f top""").stderr).advice(
        "warning", "a JVM had no agent; record it with jitprof-read")
    check_agent(host, Summary(host.run(f"record -o out -- {line}").stderr))


def test_the_modules_limits_are_to_be_raised(guest):
    """The program fails when its second region is refused."""
    script = """echo {} >/sys/module/jitprof/parameters/user_regions
        record -F 99 --unwind fp -o /tmp/out -- "$EXAMPLE" 0.5 {}"""
    follow(guest, "notes",
           "raise the limits in /sys/module/jitprof/parameters",
           script.format(1, "|| true"), script.format(1000, ""))


PYTHON = '{} "$WORKLOADS/split.py" 0.3'


@pytest.mark.parametrize("advice, flaw, cure", [
    (r"its JIT off; set (?P<setting>\S+) to", "PYTHON_JIT=1", "@setting@"),
    ("raise 'ulimit -s'", "ulimit -Ss 1024;", "ulimit -Ss 8192;"),
    ("lift 'ulimit -v'", "ulimit -Sv 9000000;", "ulimit -Sv unlimited;"),
    ("lift 'ulimit -f'", "ulimit -Sf 99999;", "ulimit -Sf unlimited;")],
    ids=["JIT", "stack", "memory", "files"])
def test_a_cpython_that_was_left_off(host, advice, flaw, cure):
    record = "record -o out -- " + PYTHON.format(
        fetch("python-3.14") / "bin/python3")
    follow(host, "scripts", "was left off, as .*" + advice,
           f"{flaw} {record}", f"{cure} {record}", measure="scripts")


def test_one_without_the_library_can_be_named_all_the_same(host):
    (host / "start").write_text("echo $$ >pid; exec " + PYTHON.format(
        fetch("python-3.14") / "bin/python3"))
    script = """{} record -o out -- busybox sh start
        rm -f /tmp/perf-$(cat pid).map"""
    follow(host, "scripts", r"left off, .*all the same, set (?P<setting>\S+)",
           script.format(""), script.format("@setting@"), measure="scripts")


def test_so_can_a_node_that_only_mentions_cached_code(host):
    script = """{} record -o out -- node -e '/* createCachedData */
        require(process.env.WORKLOADS + "/wasm")'"""
    follow(host, "unnamed", r"left off, .*all the same, set (?P<setting>.*)",
           script.format(""), script.format("@setting@"), measure=JIT)


@pytest.mark.needs_root
def test_a_runtime_needs_somewhere_to_write(host):
    """The mount also hides the recording, but not the reader's library."""
    (host / "start").write_text(f"""
        mount -t tmpfs none /mnt; cp "$WORKLOADS/wasm.js" /mnt
        cp {PLAIN}/jitprof-read {PLAIN}/libjitprof-preload.so /mnt
        mount -t tmpfs none /tmp; cd /mnt
        ./jitprof-read -o /tmp/out -- unshare -m sh -c "
            mount -t tmpfs -o $1 none /tmp; node wasm.js" """)
    script = "unshare -m sh -e start {}"
    follow(host, "unnamed", "left off, .*; give it a /tmp that it can write",
           script.format("ro"), script.format("rw"), measure=JIT)


def test_a_node_that_was_left_off_needs_another_directory(host):
    script = """out=$PWD/out; {}
        record --no-preload -o $out -- node $WORKLOADS/wasm.js"""
    follow(host, "unnamed",
           "Node was left off, as .*; use a directory that everyone",
           script.format("mkdir gone; cd gone; rmdir ../gone"),
           script.format(""), measure=JIT)


def test_a_lack_of_descriptors_needs_a_higher_limit(host):
    """Each program is sampled, and lives until the last has started."""
    (host / "start").write_text("""
        for i in $(seq 60); do
            cp "$PROGRAMS/bare" copy$i; ./copy$i 100 1 &
            until read -ra stat </proc/$!/stat
                [ ${stat[1]} = "(copy$i)" ] && ((stat[13]))
            do sleep 0.005; done
            kill -STOP $!
        done
        kill -KILL $(jobs -p)""")
    script = "ulimit -n {}; record -o out -- bash start"
    follow(host, "notes", "ran out of file descriptors.*; raise 'ulimit -Hn'",
           script.format(48), script.format(256))


def test_a_daemon_is_to_be_kept_in_the_foreground(host):
    script = "record -o out -- sh -c '\"$PROGRAMS/bare\" {}'"
    follow(host, "notes", "1 process outlived the command.*; keep a daemon in",
           script.format("30 & echo $! >pid") + "; kill $(cat pid)",
           script.format("0.3"))
