# SPDX-License-Identifier: GPL-2.0-only
"""Outputs of inputs that lack times, a date, or single samples."""

import collections

import pytest

import agent_flights
from commands import output
from foreign import encoded_pprof, small_cpuprofile, small_pprof, stacks_of
from pages import table_of
from readers import jfr_events


def page_of(browser, directory, data, address=""):
    (directory / "input").write_bytes(data)
    output("convert", directory / "input", "-o", directory / "page.html")
    return browser.open(directory / "page.html", address)


def test_a_pprof_file_has_threads_and_no_timeline(browser, tmp_path):
    page = page_of(browser, tmp_path, small_pprof(), "view=table")
    assert not page["#time"].is_displayed()
    assert page["#per-thread"].is_displayed()
    assert "peek" in str(table_of(page))


def test_no_clock_and_no_loads_are_claimed(browser, tmp_path):
    page = page_of(browser, tmp_path, agent_flights.chunk(
        agent_flights.sample(agent_flights.DEFAULT), event="cpu"))
    assert "1 sample" in page.text("body")
    assert "clock" not in page.text("#about")
    assert "code load" not in page.text("body")


def test_uneven_cpu_samples_keep_their_shares_in_jfr(tmp_path):
    (tmp_path / "input").write_bytes(encoded_pprof(
        [("cpu", "nanoseconds")], [("a", [9 * 10**6]), ("b", [10**6])]))
    output("convert", tmp_path / "input", "-o", tmp_path / "out.jfr")
    leaves = collections.Counter(
        event["stackTrace"]["frames"][0]["method"]["name"]
        for event in jfr_events(tmp_path / "out.jfr", "jdk.ExecutionSample"))
    assert leaves["a"] / leaves.total() == pytest.approx(0.9, abs=0.01)
    assert sum(stacks_of(tmp_path / "out.jfr", "--total").values()) == 10**7


def test_a_profile_without_a_date_shows_none(browser, tmp_path):
    page = page_of(browser, tmp_path, small_cpuprofile())
    assert page["#time"].is_displayed()
    assert "5 samples" in page.text("body") and "1970" not in page.text("body")


def test_the_events_of_one_sample_share_its_weight_in_jfr(tmp_path):
    (tmp_path / "heap").write_bytes(encoded_pprof(
        [("objects", "count"), ("space", "bytes")], [("a;b", [3, 100])]))
    output("convert", tmp_path / "heap", "-e", "space", "-o",
           tmp_path / "a.jfr")
    assert sum(stacks_of(tmp_path / "a.jfr", "--total").values()) == 100
    assert sum(stacks_of(tmp_path / "a.jfr", "--samples").values()) == 3
