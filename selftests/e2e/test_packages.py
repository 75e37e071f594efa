# SPDX-License-Identifier: GPL-2.0-only
"""The Debian packages, built in a clone that is then removed."""

import os
import re
import shutil

import pytest

from installs import (check_node_and_java, clone, debian_package, files_in,
                      printed_path, run)
from readers import only
from rig import PLAIN, ROOT
from series import leaves_in, parts_of

# In one stage, they are built once.
pytestmark = pytest.mark.alone


@pytest.fixture(scope="module")
def debs(tmp_path_factory):
    source, out = map(tmp_path_factory.mktemp, ["source", "debs"])
    run("scripts/package", out, cwd=clone(source))
    shutil.rmtree(source)
    return {path.name.split("_")[0]: path for path in out.iterdir()}


@pytest.fixture(scope="module")
def unpacked(debs, tmp_path_factory):
    tree = tmp_path_factory.mktemp("unpacked")
    for deb in debs.values():
        run("dpkg-deb", "--extract", deb, tree)
    return tree


def field(deb, name):
    return run("dpkg-deb", "--field", deb, name).stdout.strip()


def headers_of(kernel):
    """With the release that they are for."""
    headers = printed_path(ROOT / "scripts/kernel", kernel) / "build"
    return headers, headers.resolve().name.removeprefix("linux-headers-")


def build_with_dkms(unpacked, kernel, keys):
    """In build/, since ccache hits only where the path stays the same."""
    headers, release = headers_of(kernel)
    tree = PLAIN / "dkms"
    shutil.rmtree(tree, ignore_errors=True)
    tree.mkdir()
    source = only((unpacked / "usr/src").iterdir())
    run(debian_package("dkms") / "files/usr/sbin/dkms", "build",
        source.name.replace("-", "/"), "-k", release, "--dkmstree", tree,
        "--sourcetree", source.parent, "--kernelsourcedir", headers,
        sign_file=headers / "scripts/sign-file",
        mok_signing_key=keys / "mok.key", mok_certificate=keys / "mok.pub")
    return only(tree.glob("jitprof/*/*/*/module/jitprof.ko*"))


def test_lintian_finds_nothing(debs):
    assert set(debs) == {"jitprof", "jitprof-dkms"}
    assert run("lintian", "--display-info", *debs.values()).stdout == ""


def test_they_say_what_they_are_made_of(debs, unpacked):
    version = run(unpacked / "usr/bin/jitprof-read", "-V").stdout.split()[1]
    assert {field(deb, "Version") for deb in debs.values()} == {version}
    assert re.fullmatch(r"libiberty \(= \S+\), linux-6\.12 \(= 6\.12\.\S+\)",
                        field(debs["jitprof"], "Built-Using"))
    assert {"libdw1", "libtracefs1"} < set(
        field(debs["jitprof"], "Depends").split())
    assert re.fullmatch(r"dkms .*, openssl",
                        field(debs["jitprof-dkms"], "Depends"))


def test_they_profile_node_and_java(host, unpacked, classes):
    check_node_and_java(host, unpacked / "usr/bin/jitprof-read",
                        only(unpacked.glob("usr/lib/*/jitprof")), classes)


def test_the_module_that_dkms_builds_works(each_guest, unpacked):
    """It gets to the guest as make install-module would bring it."""
    module = build_with_dkms(unpacked, each_guest.where, each_guest.directory)
    root = each_guest / "root"
    _, release = headers_of(each_guest.where)
    assert run("modinfo", "-F", "signer",
               module).stdout == "DKMS module signing key\n"
    run("make", "install-module", f"KO={module}", f"DESTDIR={root}", cwd=ROOT)
    assert files_in(root) == {f"lib/modules/{release}/updates/jitprof.ko"}
    run("depmod", "--basedir", root, release)

    result = each_guest.run(f"""
        rmmod jitprof
        modprobe --dirname root jitprof
        {unpacked}/usr/bin/jitprof-read --source module -o out -- \\
            "$EXAMPLE" 0.3""")
    assert re.search(r"code +\d+ .*module", result.stderr)

    run("make", "uninstall-module", f"DESTDIR={root}", cwd=ROOT)
    assert list(root.rglob("jitprof*")) == []


def test_udev_lets_anyone_open_the_device(guest, unpacked):
    result = guest.run(f"""
        mkdir -p /run/udev/rules.d
        trap 'rm -r /run/udev' EXIT
        echo 'KERNEL=="jitprof", MODE="0600"' >/run/udev/rules.d/50-all.rules
        apply() {{
            {debian_package("udev")}/files/bin/udevadm test \\
                /sys/class/misc/jitprof >/dev/null
            stat -c %a /dev/jitprof
        }}
        apply
        cp {unpacked}/lib/udev/rules.d/* /run/udev/rules.d
        apply""")
    assert result.stdout.split() == ["600", "666"]


def test_install_upgrade_and_purge_leave_nothing(debs, tmp_path):
    if os.geteuid():
        pytest.skip("running dpkg in an overlay needs root")
    headers, release = headers_of("6.1")
    for deb in debian_package("dkms") / "package.deb", *debs.values():
        shutil.copy(deb, tmp_path)
    run(ROOT / "selftests/e2e/throwaway", "bash", "-ec", f"""
        ours() {{ find /run/changes -path '*jitprof*' | sort >$1; }}
        rm -rf /var/lib/man-db/auto-update /lib/modules/* /boot/*
        mkdir -p /lib/modules/{release}
        ln -s {headers} /lib/modules/{release}/build
        dpkg --install package.deb
        ours before
        for step in installed upgraded; do
            dpkg --install jitprof*.deb
            ours $step
            dkms status | grep '{release}.*: installed'
            modinfo -k {release} -F signer jitprof | grep DKMS
            jitprof-read --version
            pkg-config --exists jitprof
            ldconfig -p | grep libjitprof.so.1
        done
        dpkg --purge jitprof jitprof-dkms
        ours purged""", cwd=tmp_path)
    before, installed, upgraded, purged = (
        (tmp_path / name).read_text()
        for name in ("before", "installed", "upgraded", "purged"))
    assert "/updates/dkms/jitprof.ko\n" in installed
    assert upgraded == installed and purged == before


def test_systemd_runs_the_service(guest, unpacked):
    """It is the first process of a pid namespace, with no other units."""
    (guest / "options").write_text(
        'JITPROF_OPTIONS="-F 99 --unwind fp --rotate 1 --keep 2 '
        "--on-rotate 'echo >>/run/sent'\"\n")
    (guest / "boot").write_text(f"""
        mount -t tmpfs none /run; mount -t tmpfs none /var/lib
        umount /sys/fs/cgroup; mount -t cgroup2 none /sys/fs/cgroup
        mount -t tmpfs none /etc/default; cp options /etc/default/jitprof
        mkdir /run/units; cd /run/units
        sed 's|=/usr/bin|={unpacked}/usr/bin|' \\
            {unpacked}/lib/systemd/system/jitprof.service >jitprof.service
        echo '[Unit]' | tee {{sysinit,basic,shutdown}}.target
        (set -x; trap 'kill -RTMIN+14 1' EXIT
            "$EXAMPLE" 600 >/dev/null &
            until [ "$(cat /run/sent | wc -l)" -ge 3 ]; do sleep 1; done
            systemctl stop jitprof
            systemctl show jitprof -P Result >"$OLDPWD/result"
            cp -r /var/lib/jitprof /run/sent "$OLDPWD") &
        container=test SYSTEMD_UNIT_PATH=/run/units \\
            SYSTEMD_GENERATOR_PATH= exec /lib/systemd/systemd \\
            --unit=jitprof.service --log-target=null \\
            --default-standard-output=null""")
    guest.run("""timeout 100 unshare --kill-child --mount-proc --pid \\
        --cgroup bash -e boot || true""")
    assert (guest / "result").read_text() == "success\n"
    parts = parts_of(guest / "jitprof")
    assert [f"/var/lib/jitprof/{part.name}" for part in parts] == (
        guest / "sent").read_text().split()[-2:]
    assert any(name.startswith("times_") for name in leaves_in(parts))
