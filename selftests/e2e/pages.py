# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of the page share."""

import base64
import functools
import gzip
import re

import pytest

import journals
from commands import output

PARSE, EMIT, MAIN = "parse (app.js:10)", "emit (app.js:20)", "main (app.js:1)"


@pytest.fixture(scope="session")
def shown_pages(tmp_path_factory):
    """Gives the page of what a function makes, converting it on first use."""
    @functools.cache
    def convert(make, *options):
        directory = tmp_path_factory.mktemp("page")
        output("convert", make(directory), "-o", directory / "page.html",
               *options)
        return directory / "page.html"
    return convert


@pytest.fixture
def show(browser, shown_pages):
    def open_page(*options, make=journals.warm_up, address=""):
        return browser.open(shown_pages(make, *options), address)
    return open_page


@functools.cache
def from_text(text):
    """Returns a function that makes collapsed stacks."""
    def make(directory):
        (directory / "stacks").write_text(text)
        return directory / "stacks"
    return make


# A chain of 100 calls, each of which also calls a small function, beside 60
# further roots.
DEEP = from_text("".join(
    ";".join(f"level{n}" for n in range(depth)) + f";side{depth} 1\n"
    for depth in range(1, 101))
    + ";".join(f"level{n}" for n in range(100)) + " 1000\n"
    + "".join(f"root{n} 2\n" for n in range(60)))


def data_of(path):
    """A page's data, unpacked."""
    text = re.search(r'"text/plain">([^<]*)', path.read_text())[1]
    return gzip.decompress(base64.b64decode(text))


def tree_of(page):
    return page.cells("#tree [role=treeitem]", ".number, .name")


def table_of(page):
    return page.cells("#table tbody tr", "td")


def list_of(page, name):
    """The rows of one of the panel's lists."""
    return page.cells(f"#panel #{name} tbody tr", "td")


def facts_of(page):
    [[name, *facts]] = page.cells("#panel", "h2, dt, dd")
    return {"name": name, **dict(zip(facts[::2], facts[1::2]))}


def trail_of(page):
    return page.cells("#trail", "button")[0]
