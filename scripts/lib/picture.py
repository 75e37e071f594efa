# SPDX-License-Identifier: GPL-2.0-only
"""picture.py PAGE PNG: takes the compiler's parser, and a function's panel."""

import sys
from pathlib import Path

from selenium.webdriver import Keys

from browser import chromium


def main(page_file: Path, picture: Path) -> None:
    with chromium(1300, 780) as browser:
        page = browser.open(page_file)
        page.search("^parseSourceFileWorker", Keys.DOWN, Keys.ENTER)
        page.search("^parseStatement ", Keys.DOWN, " ", Keys.ESCAPE)
        page.screenshot(picture)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
