# SPDX-License-Identifier: GPL-2.0-only
"""make install, from a clone."""

import os
import shutil

import pytest

from installs import check_node_and_java, clone, files_in, run
from rig import ROOT

# With WERROR, ccache has seen these builds.
MAKE = ["make", "-s", "WERROR=1", "KDIR=/nonexistent"]
NOBODY = 65534


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    checkout = clone(tmp_path_factory.mktemp("source"))
    run(*MAKE, "-j2", cwd=checkout)
    return checkout


@pytest.fixture(scope="module")
def prefix(checkout, tmp_path_factory):
    """Staged, and then moved to a place that make has not heard of."""
    base = tmp_path_factory.mktemp("installed")
    run(*MAKE, "install", f"DESTDIR={base}/stage", "PREFIX=/opt/a",
        "LIBDIR=/opt/a/lib64", cwd=checkout)
    return (base / "stage/opt/a").rename(base / "moved")


@pytest.fixture
def no_checkout(checkout, prefix):
    hidden = checkout.rename(checkout.with_name("hidden"))
    yield
    hidden.rename(checkout)


def times_in(tree):
    return {path: path.lstat().st_mtime_ns for path in tree.rglob("*")}


def test_it_profiles_node_and_java(host, prefix, no_checkout, classes):
    (host / "link").symlink_to(prefix / "bin/jitprof-read")
    check_node_and_java(host, host / "link", prefix / "lib64/jitprof", classes)


def test_a_jit_builds_with_pkg_config(host, prefix, no_checkout):
    shutil.copy(ROOT / "user/example/jit.c", host.directory)
    (host / "raw.c").write_text(
        "#include <linux/jitprof.h>\nstruct jitprof_session_open request;\n")
    result = host.run(f"""
        export PKG_CONFIG_PATH={prefix}/lib64/pkgconfig
        cc -D_GNU_SOURCE -o jit jit.c raw.c \\
            $(pkg-config --define-variable=prefix={prefix} \\
                --cflags --libs jitprof)
        LD_LIBRARY_PATH={prefix}/lib64 ldd -r jit
        echo "jitprof-read $(pkg-config --modversion jitprof)"
        {prefix}/bin/jitprof-read --version""")
    *linked, packaged, printed = result.stdout.splitlines()
    assert f"libjitprof.so.1 => {prefix}/lib64/" in "".join(linked)
    assert packaged == printed


def test_uninstall_removes_just_what_was_installed(checkout, tmp_path):
    stage = tmp_path / "a user's stage"
    others = {"usr/local/bin/other", "usr/local/lib/jitprof/mine",
              "usr/local/include/linux/other.h"}
    for name in others:
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
        (stage / name).touch()
    before = set(stage.rglob("*"))

    for _ in "first", "over it":
        run("sh", "-c", 'umask 077 && exec "$@"', "-", *MAKE, "install",
            "install-dkms", f"DESTDIR={stage}", cwd=checkout)
    assert files_in(stage) > others | {
        "usr/local/bin/jitprof-read",
        "usr/local/share/doc/jitprof/examples/to-otlp",
        "usr/local/share/doc/jitprof/examples/to-pyroscope",
        "usr/local/lib/udev/rules.d/60-jitprof.rules"}
    assert {path.stat().st_mode & 0o777
            for path in set(stage.rglob("*")) - before} == {0o644, 0o755}

    run(*MAKE, "uninstall", "uninstall-dkms", f"DESTDIR={stage}", cwd=checkout)
    assert files_in(stage) == others
    assert list(stage.rglob("*jitprof*")) == [stage / "usr/local/lib/jitprof"]


@pytest.mark.parametrize("setting", [
    "PREFIX=/my tools", "PREFIX=tools", "LIBDIR=/a:b", "LIBDIR=/a=b"])
def test_a_path_that_cannot_work_is_refused(checkout, tmp_path, setting):
    result = run(*MAKE, "install", f"DESTDIR={tmp_path}/", setting,
                 cwd=checkout, status=2)
    assert "{} cannot be '{}'".format(*setting.split("=", 1)) in result.stderr
    assert os.listdir(tmp_path) == []


def test_install_after_make_needs_no_cache(checkout, tmp_path):
    before = times_in(checkout)
    run(*MAKE, "install", f"PREFIX={tmp_path}", "CACHE=/nonexistent",
        cwd=checkout)
    assert times_in(checkout) == before
    run(tmp_path / "bin/jitprof-read", "--version")


def test_only_the_owner_builds_what_is_stale(checkout, tmp_path):
    if os.geteuid():
        pytest.skip("giving the checkout to another user needs root")
    library = checkout / "build/libjitprof-preload.so"
    install = [*MAKE, "install", f"PREFIX={tmp_path}"]
    library.unlink()
    os.chown(checkout, NOBODY, NOBODY)
    try:
        assert "run make as" in run(*install, cwd=checkout, status=2).stderr
    finally:
        os.chown(checkout, 0, 0)
    assert not library.exists() and os.listdir(tmp_path) == []
    run(*install, cwd=checkout)
    assert (tmp_path / "lib/jitprof" / library.name).exists()
