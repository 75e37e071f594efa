# SPDX-License-Identifier: GPL-2.0-only
"""-f otlp, as OpenTelemetry's own schema reads it."""

import pytest

import journals
from commands import output_of, reader
from otlp import read_otlp
from readers import only
from rig import ENV
from series import leaves_in


def converted(directory, source, *options, data=b""):
    result = reader("convert", source, "-o", directory / "a.otlp", *options,
                    data=data)
    assert result.returncode == 0, result.stderr
    return only(read_otlp(directory / "a.otlp")), result.stderr.decode()


def test_processes_threads_lines_and_times(tmp_path):
    otlp, _ = converted(tmp_path, journals.warm_up(tmp_path))
    assert otlp.resources == [
        {"process.pid": pid, "process.executable.name": name,
         "process.title": name, "service.name": f"unknown_service:{name}"}
        for pid, name in ((10, "app"), (20, "tool"))]
    assert otlp.scopes == 2 * [
        {"name": "jitprof", "version": output_of("-V").split()[1]}]
    assert [profile.type for profile in otlp.profiles] == 2 * [
        ("cpu", "nanoseconds"), ("samples", "count")]
    assert {(each.time, each.duration, each.period_type, each.period)
            for each in otlp.profiles} == {
        (journals.WALL_TIME, 10**9, ("cpu", "nanoseconds"), journals.PERIOD)}
    assert len({each.id for each in otlp.profiles} - {b""}) == 4

    weights, counts, _, of_tool = otlp.profiles
    assert {(sample.locations[0][0][0], sample.locations[0][0][2],
             *sample.attributes.items()): (sample.value, weight.value / 1e6)
            for sample, weight in zip(counts.samples, weights.samples)} == {
        (leaf, line, ("thread.id", tid), ("thread.name", thread)): amounts
        for leaf, line, tid, thread, amounts in [
            ("parse (app.js:10)", 0, 10, "app", (200, 200)),
            ("parse (app.js:10)", 12, 10, "app", (300, 300)),
            ("parse (app.js:10)", 14, 10, "app", (100, 100)),
            ("emit (app.js:20)", 0, 10, "app", (150, 150)),
            ("write", 0, 10, "app", (50, 50)),
            ("hash", 0, 11, "worker", (120, 240))]}
    assert (("parse (app.js:10)", "/src/app.js", 12),) in {
        sample.locations[0] for sample in counts.samples}
    assert (otlp.modules["write"], otlp.frame_attributes["write"]) == (
        "kernel", {"profile.frame.type": "kernel"})
    assert [where[0][0] for where in only(of_tool.samples).locations] == [
        "hash", "[cut]"]


def test_a_selection_has_its_own_time_and_no_unused_entries(tmp_path):
    otlp, _ = converted(tmp_path, journals.warm_up(tmp_path), "--from", "0.95")
    assert {(each.time, each.duration) for each in otlp.profiles} == {
        (journals.WALL_TIME + 950 * 10**6, 50 * 10**6)}
    assert otlp.total("samples") == 50
    otlp, said = converted(tmp_path, tmp_path, "-I", "nothing")
    assert otlp.resources == [] and "NO SAMPLES" in said


def test_collapsed_stacks_have_counts_alone(tmp_path):
    """The last two lines differ only in what OTLP does not tell."""
    otlp, _ = converted(tmp_path, "-", data=b"a;b_[j];c_[i];d_[i] 5000000000\n"
                        b"a;b_[j] 2\na;b_[1] 3\n")
    [profile] = otlp.profiles
    assert profile.resource == {"service.name": "unknown_service"}
    assert (profile.type, profile.time, profile.id) == (
        ("samples", "count"), 0, b"")
    assert [(["".join(line[0] for line in where) for where in locations],
             value, attributes)
            for locations, value, attributes in profile.samples] == [
        (["dcb", "a"], 5 * 10**9, {}), (["b", "a"], 5, {})]


def test_names_are_text(tmp_path):
    otlp, _ = converted(tmp_path, journals.hostile(tmp_path))
    assert {(sample.locations[0][0][0], sample.attributes["thread.name"])
            for sample in otlp.profiles[0].samples} == {
        (name, name) for name in journals.HOSTILE.values()}


@pytest.mark.parametrize("service, attributes, expected", [
    ("shop", "service.name=other, a b = x%2Cy=z+%FF ,k=1,k=2,,process.pid=7",
     {"service.name": "shop", "a b": r"x,y=z+\xff", "k": "2"}),
    ("", "service.name=other,process.title=mine", {"service.name": "other"}),
    ("shop", "k=1,oops", None), ("shop", "k=100%", None),
    ("shop", "=1", None)])
def test_the_environment_adds_attributes(tmp_path, monkeypatch, service,
                                         attributes, expected):
    monkeypatch.setitem(ENV, "OTEL_SERVICE_NAME", service)
    monkeypatch.setitem(ENV, "OTEL_RESOURCE_ATTRIBUTES", attributes)
    otlp, said = converted(tmp_path, journals.warm_up(tmp_path), "--pid", "10")
    assert said.count("OTEL_RESOURCE_ATTRIBUTES is ignored") == (not expected)
    assert otlp.resources == [{
        "process.pid": 10, "process.executable.name": "app",
        "process.title": "app", **(expected or {"service.name": "shop"})}]


def test_a_recording_can_get_it(host):
    host.run("""
        export OTEL_SERVICE_NAME=shop
        record -o out --write otlp -- "$EXAMPLE" 0.2
        "$READER" convert out -f otlp >again""")
    written = host / "out/profile.otlp"
    [otlp] = read_otlp(written)
    assert only(otlp.resources)["service.name"] == "shop"
    assert otlp.total("samples") == leaves_in([host / "out"]).total() > 20
    assert {"profile.frame.type": "native"} in otlp.frame_attributes.values()
    assert (host / "again").read_bytes() == written.read_bytes()


def test_each_process_names_its_own_service(host):
    host.run("""OTEL_SERVICE_NAME=all record -o out -- sh -c '
        OTEL_RESOURCE_ATTRIBUTES="a=b, service.name=t%20ill" \\
            OTEL_SERVICE_NAME= "$PROGRAMS/bare++" 0.3 1 &
        OTEL_SERVICE_NAME=shop "$PROGRAMS/bare" 0.3 1; wait'
        "$READER" convert out -o out.otlp""")
    [otlp] = read_otlp(host / "out.otlp")
    assert {(each["process.executable.name"], each["service.name"])
            for each in otlp.resources} >= {("bare", "shop"),
                                            ("bare++", "t ill")}


def test_a_container_is_known_by_its_cgroup(guest):
    inner, outer = "c0" * 32, "0a" * 32
    guest.run(f"""
        mount -t cgroup2 none /sys/fs/cgroup 2>/dev/null || true
        start() {{
            mkdir -p /sys/fs/cgroup/$1
            echo "(echo \\$BASHPID >/sys/fs/cgroup/$1/cgroup.procs
                   OTEL_SERVICE_NAME=$2 exec $PROGRAMS/bare 0.5 1)" >>script
        }}
        start docker/{outer}/cri-containerd-{inner}.scope inner
        start libpod-conmon-{outer}.scope monitor
        record --write otlp -o out -- bash script
        find /sys/fs/cgroup/{{docker,libpod*}} -depth -type d -delete""")
    [otlp] = read_otlp(only((guest / "out").glob("*.otlp")))
    assert {(each["service.name"], each.get("container.id"))
            for each in otlp.resources} >= {("inner", inner),
                                            ("monitor", None)}
