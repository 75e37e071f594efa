# SPDX-License-Identifier: GPL-2.0-only
"""What is particular to PHP. test_in_process.py has the rest."""

import re

import pytest

from jits import (DONE, PHP_JIT, UNKNOWN, check_named, check_shares,
                  check_undisturbed, isolated, launcher, leaf_counts, overlay,
                  program, workload, write_source)
from runtimes import matrix

pytestmark = [pytest.mark.needs_root, pytest.mark.unsanitized]
each_version = pytest.mark.parametrize("which", ["php", matrix("php-8.0")])

LOOP = "for ($x = $i = 1; $i < $n; $i++) $x = ($x * 31 + $i) & 0xfffffff;"


def check_same_output(host, command, setting=""):
    """Returns the output."""
    alone = isolated(host, f"{setting} {command}").stdout
    check_undisturbed(isolated(host, f"{setting} record -- {command}"), alone)
    return alone


@each_version
@pytest.mark.parametrize("options", [
    "", "-d opcache.enable_cli=1", f"{PHP_JIT} -d opcache.jit=disable"],
    ids=["default", "opcache", "disabled"])
def test_a_jit_that_is_off_stays_off(host, which, options):
    source = write_source(host, "app.php", """<?php
        var_dump(function_exists('opcache_get_status')
                 && (opcache_get_status()['jit']['on'] ?? false));""")
    assert check_same_output(
        host, f"{launcher(which)} {options} {source}") == "bool(false)\n"


@each_version
@pytest.mark.parametrize("option", ["--ini", "-n --ini"])
def test_the_list_of_ini_files_is_unchanged(host, which, option):
    assert "Scan for" in check_same_output(host, f"{launcher(which)} {option}")


@each_version
@pytest.mark.parametrize("setting, precision", [
    ("", "14"), ("PHP_INI_SCAN_DIR=", "14"),
    ("PHP_INI_SCAN_DIR=/tmp/src", "7")], ids=["unset", "empty", "set"])
def test_the_users_ini_files_are_read_as_before(
        host, which, setting, precision):
    """conda-forge's PHP has no default directory, so Debian's has a test of
    its own for that."""
    write_source(host, "user.ini", "precision=7")
    source = write_source(host, "app.php", """<?php
        echo ini_get('precision'), ' ';
        var_export(getenv('PHP_INI_SCAN_DIR'));""")
    output = check_same_output(
        host, f"{launcher(which)} {PHP_JIT} {source}", setting)
    assert output.split()[0] == precision
    assert list((host / "out").glob("jit-*.dump"))


@each_version
@pytest.mark.parametrize("setting, option", [
    ("", "-c /tmp/src/php.ini"), ("PHP_INI_SCAN_DIR=/tmp/src", "")],
    ids=["php.ini", "scanned"])
def test_jit_debug_in_the_users_ini_file_wins(host, which, setting, option):
    """0x10 asks for a perf map alone."""
    write_source(host, "php.ini", "opcache.jit_debug=0x10")
    run = isolated(host, f"{setting} record -- {workload(which, 0.2, option)}")
    assert run.stdout == DONE
    assert re.fullmatch(r"perf-\d+\.map", " ".join(run.left))
    check_named(host)


@pytest.mark.parametrize("options", [
    "-nr 'var_export(getenv(\"PHP_INI_SCAN_DIR\"));'", "-nf /tmp/src/app.php",
    "-f /tmp/src/app.php -n", "-d a=-n /tmp/src/app.php -n"])
def test_the_script_never_sees_our_directory(host, options):
    """PHP's -n, however it is written, keeps PHP from opening our file."""
    write_source(host, "app.php",
                 "<?php var_export(getenv('PHP_INI_SCAN_DIR'));")
    assert check_same_output(host, f"{launcher('php')} {options}") == "false"


def test_the_two_jits_are_folded_unless_tiers_are_asked_for(host):
    function_jit = workload("php", options="-d opcache.jit=function")
    isolated(host, f"record -- sh -c '{workload('php')}; {function_jit}'")
    apart = {name: count
             for name, count in leaf_counts(host, "--tiers").items()
             if name.startswith("sixty")}
    assert set(apart) == {"sixty [Tracing]", "sixty [Function]"}
    assert sum(apart.values()) == leaf_counts(host)["sixty"]


def test_a_worker_has_names_for_code_that_a_sibling_compiled(host):
    source = write_source(host, "app.php", f"""<?php
        function shared($n) {{ {LOOP} return $x; }}
        foreach ([1000, 200000000] as $turns) {{
            if (!pcntl_fork()) {{ shared($turns); exit; }}
            pcntl_wait($status);
        }}""")
    run = isolated(host, f"record -- {program('php')} {PHP_JIT} {source}")
    check_undisturbed(run, "")
    counts = leaf_counts(host)
    assert counts["shared"] > max(50, 20 * counts[UNKNOWN])
    assert "perf map" not in run.stderr


@pytest.mark.matrix
def test_a_dump_is_followed_after_its_first_writer_has_ended(host):
    """A daemon's files have the pid of its parent. The sleep outlasts the
    time for which the reader remembers a process that has ended."""
    source = write_source(host, "app.php", f"""<?php
        function late($n) {{ {LOOP} return $x; }}
        if (pcntl_fork()) exit;
        usleep(1500000);
        late(200000000);""")
    run = isolated(
        host, f"record -- sh -c '{program('php')} {PHP_JIT} {source} | cat'")
    check_undisturbed(run, "")
    counts = leaf_counts(host)
    assert counts["late"] > max(50, 20 * counts[UNKNOWN])


def debians(package):
    """A script that lays Debian's PHP 8.2 over /usr and /etc. Its default
    directory of ini files loads opcache, so that directory must be read."""
    return f"""
        {overlay("php8.2-opcache", f"php8.2-{package}")}
        mkdir -p /tmp/cache/etc/php/8.2/{{cli,fpm}}/conf.d
        echo zend_extension=opcache.so |
            tee /tmp/cache/etc/php/8.2/{{cli,fpm}}/conf.d/10.ini >/dev/null
        mount -t overlay -o lowerdir=/tmp/cache/etc:/etc none /etc"""


@pytest.mark.matrix
def test_debians_php_still_reads_its_default_directory(host):
    check_undisturbed(isolated(host, f"""{debians("cli")}
        record -- {workload("php", 1.5, executable="php8.2")}"""))
    check_shares(leaf_counts(host))


@pytest.mark.matrix
def test_debians_php_scans_nothing_if_the_variable_is_empty(host):
    run = isolated(host, f"""{debians("cli")}
        PHP_INI_SCAN_DIR= record -- php8.2 -r \\
            'var_export(extension_loaded("Zend OPcache"));'""")
    check_undisturbed(run, "false")


@pytest.mark.matrix
def test_the_workers_of_php_fpm_are_named(host):
    """The master is a daemon, and its workers are another user's."""
    configuration = write_source(host, "fpm.conf", """
        [global]
        error_log = /tmp/cache/log
        pid = /tmp/cache/pid
        [www]
        user = nobody
        group = nogroup
        listen = /tmp/cache/socket
        pm = static
        pm.max_children = 2""")
    write_source(host, "web.php",
                 "<?php $argv = ['', 0.5]; require 'main.php';")
    client = write_source(host, "client.py", r"""
        import socket, struct
        def record(kind, body=b""):
            return struct.pack(">BBHHxx", 1, kind, 1, len(body)) + body
        with socket.socket(socket.AF_UNIX) as server:
            server.connect("/tmp/cache/socket")
            server.sendall(record(1, b"\0\1" + bytes(6)) + record(4, b"".join(
                bytes([len(name), len(value)]) + name + value
                for name, value in [(b"SCRIPT_FILENAME", b"/tmp/src/web.php"),
                                    (b"REQUEST_METHOD", b"GET")]))
                + record(4) + record(5))
            assert b"done" in server.makefile("rb").read()""")
    start = write_source(host, "start", f"""
        php-fpm8.2 -y {configuration} {PHP_JIT}
        until [ -s /tmp/cache/pid ]; do sleep 0.05; done
        trap 'kill $(cat /tmp/cache/pid)
              while [ -e /tmp/cache/pid ]; do sleep 0.05; done' EXIT
        for request in 1 2 3 4; do /usr/bin/python3 {client}; done""")
    run = isolated(host, f"""{debians("fpm")}
        PATH=$PATH:/usr/sbin record -- sh -e {start}""")
    check_undisturbed(run, "")
    check_shares(leaf_counts(host))
