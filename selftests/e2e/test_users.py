# SPDX-License-Identifier: GPL-2.0-only
"""Commands that drop their rights, --user, and set-id programs."""

import os
import pwd
import re

import pytest

from graphs import share
from nodes import UNKNOWN
from readers import jitdump_loads, only, stacks_of
from rig import PLAIN
from runtimes import jdk

pytestmark = pytest.mark.needs_root

NOBODY = "--reuid=65534 --regid=65534 --clear-groups"
DROPS = {
    "runuser": "-- runuser -u nobody --",
    "user": "--user nobody --",
    "cleared": f"-- setpriv {NOBODY} --reset-env",
    "like sudo -E": "-- /usr/bin/python3 -c 'import os, sys; "
                    "os.setuid(65534); del os.environ[\"LD_PRELOAD\"]; "
                    "os.execvp(sys.argv[1], sys.argv[1:])'",
    "python": "-- /usr/bin/python3 -c 'import os, sys; os.setuid(65534); "
              "os.execvp(sys.argv[1], sys.argv[1:])'",
    "static": "-- ./launch-static",
    "busybox": "-- ./entry",
}


def in_private_place(host, script, classes=None):
    """The reader, its libraries and the working directory are root's alone.
    The programs are in a /tmp that all may read, and that must end clean."""
    (host / "script").write_text(f"""
        install -D -t bin {PLAIN}/jitprof-read {PLAIN}/libjitprof-*.so
        chmod 700 bin
        exec 3<"$WORKLOADS" 4<{classes or "."}
        mount -t tmpfs none /tmp
        mount -t tmpfs -o mode=755 none /var/cache
        cp /proc/self/fd/3/split.js /tmp
        {"cp /proc/self/fd/4/Split* /tmp" if classes else ""}
        chmod a+r /tmp/*
        mount -t tmpfs -o mode=755 none /mnt; cp -a ./* /mnt
        exec 3<. 4<&-; cd /mnt
        record() {{ bin/jitprof-read --source perf -o out "$@" 3<&-; }}
        {script}
        cp -r out /proc/self/fd/3/; ls -A /tmp . >/proc/self/fd/3/left""")
    result = host.run("unshare -m bash -e script")
    assert not any(word in (host / "left").read_text()
                   for word in (".dump", ".map", "v8.log", ".jitprof"))
    return result


def build_launchers(host):
    (host / "entry").write_text(
        f'#!/bin/busybox sh\nexec /usr/bin/setpriv {NOBODY} "$@"')
    (host / "entry").chmod(0o755)
    (host / "drop.c").write_text("""
        #include <unistd.h>
        int main(int argc, char **argv)
        {
            setuid(65534);
            return argc > 1 ? execvp(argv[1], argv + 1) :
                              execlp("node", "node", "-p", "42", NULL);
        }""")
    host.run("gcc -static drop.c -o launch-static")


@pytest.mark.parametrize("drop", DROPS)
def test_node_is_named_and_unharmed(host, drop):
    """Functions of Node's own snapshot are named from its memory, which is
    gone once Node ends. So Node waits for the reader after the script."""
    if drop in ("static", "busybox"):
        build_launchers(host)
    result = in_private_place(host, f"""record {DROPS[drop]} node -p '
        process.argv[2] = 0.3, require("/tmp/split.js"),
        setTimeout(() => 0, 200), process.getuid()'""")
    assert result.stdout == "65534\n"
    assert any(b"sixty" in load.name for load in jitdump_loads(
        only((host / "out").glob("jit-*.dump"))))
    stacks = stacks_of(host / "out")
    assert any("sixty" in stack[-1] for stack in stacks)
    assert not any(UNKNOWN in stack and "split.js" in str(stack)
                   for stack in stacks)
    assert share(stacks, lambda stack: UNKNOWN in stack) < 1


@pytest.mark.parametrize("drop", ["runuser", "user", "cleared"])
def test_a_jvm_gets_the_agent(host, classes, drop):
    result = in_private_place(
        host, f"record {DROPS[drop]} {jdk(17)}/java -cp /tmp Split 0.1",
        classes)
    assert result.stdout == "ready\n" and "no agent" not in result.stderr
    assert any("Split.mix" in stack for stack in stacks_of(host / "out"))


@pytest.mark.parametrize("command", [
    *(f"--no-preload {DROPS[drop]} node -p 42"
      for drop in ("runuser", "user", "busybox")), DROPS["static"]])
def test_without_the_library_node_is_left_off(host, command):
    build_launchers(host)
    result = in_private_place(host, f"record {command}")
    assert result.stdout == "42\n"
    assert "any Node will be named only from its memory" in result.stderr


@pytest.mark.parametrize("drop, mode", [("runuser", 755), ("user", 777)])
def test_a_node_that_may_serve_port_80_is_unharmed(host, drop, mode):
    """The loader ignores the library there, but Node takes NODE_OPTIONS."""
    result = in_private_place(host, f"""
        cp $(which node) /tmp; setcap cap_net_bind_service=ep /tmp/node
        chmod {mode} .; record {DROPS[drop]} /tmp/node -p 42""")
    assert result.stdout == "42\n"


def test_one_whose_capabilities_do_not_count_stays_on(host):
    result = in_private_place(host, """
        cp $(which node) /tmp; setcap cap_net_bind_service=ep /tmp/node
        mount -o remount,nosuid /tmp
        record --user nobody -- /tmp/node -p process.env.NODE_OPTIONS""")
    assert "--perf-prof" in result.stdout


def test_a_worker_is_unharmed_after_node_has_dropped_its_own_rights(host):
    """The worker opens a log of its own, and cannot read the library."""
    result = in_private_place(host, """record -- node -e '
        process.setuid(65534)
        new worker_threads.Worker("console.log(42)", {eval: true})'""")
    assert result.stdout == "42\n"


def test_so_is_a_node_without_proc(host):
    result = in_private_place(host, f"""record -- unshare -m sh -c '
        mount -t tmpfs none /proc; exec setpriv {NOBODY} node -p 42'""")
    assert result.stdout == "42\n" and "left off" not in result.stderr


def test_the_spare_library_stays_where_only_root_can_write(host):
    """A process may load it long after the recording."""
    result = in_private_place(host, """
        umask 0
        strace -o calls -e openat \\
            bin/jitprof-read -o out --user nobody --preload -- \\
            printenv LD_PRELOAD >path
        namei -mo $(cat path); grep 'var/cache.*O_CREAT' calls""")
    assert re.findall(r"O_CREAT.*, (\d+)\)", result.stdout) == ["0644"] * 2
    parts = re.findall(r"^ (\S{10}) (\w+)", result.stdout, re.M)
    assert len(parts) == 6 and {owner for _, owner in parts} == {"root"}
    assert not any("w" in mode[4:] for mode, _ in parts)


def test_but_not_on_a_noexec_mount(host):
    result = in_private_place(host, """
        mount -o remount,noexec /var/cache
        record --user nobody -- sh -c '/bin/echo hello'""")
    assert result.stdout == "hello\n" and "ld.so" not in result.stderr


def test_user_gives_the_command_all_of_the_account(host):
    entry = pwd.getpwnam("daemon")
    result = host.run(f"""
        record -o out --user {entry.pw_uid} -- sh -c '
            id; echo $USER $LOGNAME $HOME; grep CapEff /proc/self/status'
        id daemon""")
    ids, names, capabilities, expected = result.stdout.splitlines()
    assert ids == expected and names == f"daemon daemon {entry.pw_dir}"
    assert capabilities.endswith("\t" + "0" * 16)
    assert (host / "out/journal").stat().st_uid == 0


@pytest.mark.parametrize("command, status, phrase", [
    ("record --user no-such-user -- true", 2, "no user 'no-such-user'"),
    ("record --user nobody -d 1", 2, "name one after --"),
    ('setpriv --bounding-set=-setuid,-setgid "$READER" --user nobody -- true',
     1, "cannot run the command as nobody")])
def test_user_refuses_what_it_cannot_do(host, command, status, phrase):
    assert phrase in host.run(command, status).stderr
    assert not os.listdir(host.directory)


@pytest.mark.parametrize("command", [
    "./set-id", "sh -c './set-id; true'",
    '"$PROGRAMS/launch" posix_spawn / ./set-id'])
@pytest.mark.parametrize("options", ["", "--no-preload"])
def test_a_short_set_id_program_is_told_of(host, options, command):
    result = host.run(f"""
        install -o 65534 -m 4755 /bin/true set-id
        record {options} -- {command}""")
    assert "ended early in 1 process that ran a set-id" in result.stderr


def test_one_that_changes_no_rights_is_not(host):
    result = host.run("""
        install -m 4755 /bin/true own; install -o 65534 -m 4755 /bin/true other
        record -- sh -c './own; setpriv --no-new-privs ./other; true'""")
    assert "set-id" not in result.stderr
