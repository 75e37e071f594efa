# SPDX-License-Identifier: GPL-2.0-only
"""picture.py PAGE PNG: zooms in on the compiler's parser, and takes it."""

import sys
from pathlib import Path

from selenium.webdriver import Keys

from browser import chromium


def main(page_file: Path, picture: Path) -> None:
    with chromium(1300, 780) as browser:
        page = browser.open(page_file)
        page.keys("/", "^parseSourceFileWorker", Keys.ENTER, Keys.ESCAPE)
        page.hover(page.frame(0.3, 8))
        page.screenshot(picture)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
