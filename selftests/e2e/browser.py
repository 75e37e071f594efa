# SPDX-License-Identifier: GPL-2.0-only
"""Headless Chromium, used as a person would use the page."""

import base64
import contextlib
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

# Chromium is to look up no host, not even its makers'.
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND"]
GUTTER = 82


@contextlib.contextmanager
def chromium(width=1280, height=800):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                          options=options) as driver:
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1,
            "mobile": False})
        yield Browser(driver)


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path):
        self.driver.get(path.absolute().as_uri())
        WebDriverWait(self.driver, 60, 0.01).until(
            lambda _: self.all("body.ready"))
        return self

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def __getitem__(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self[selector].text

    def cells(self, rows, cells):
        return self.driver.execute_script("""
            return [...document.querySelectorAll(arguments[0])].map((row) =>
              [...row.querySelectorAll(arguments[1])].map((c) => c.innerText));
            """, rows, cells)

    def tip(self):
        if not self["#tip"].is_displayed():
            return None
        [[name, *facts]] = self.cells("#tip", "b, dt, dd")
        return {"name": name, **dict(zip(facts[::2], facts[1::2]))}

    def keys(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def mouse(self, *steps):
        """A step is a point in the window, "down" or "up"."""
        actions = webdriver.ActionChains(self.driver, duration=0)
        pointer = actions.w3c_actions.pointer_action
        for step in steps:
            if isinstance(step, str):
                getattr(pointer, f"pointer_{step}")()
            else:
                pointer.move_to_location(*step)
        actions.perform()

    def frame(self, share, level, icicle=False, height=18):
        """The point that is this far across the flame graph, in that row."""
        box = self["#flame-canvas"].rect
        y = (level + 0.4) * height
        return (round(box["x"] + share * box["width"]),
                round(box["y"] + (y if icicle else box["height"] - y - 2)))

    def moment(self, share, y=60):
        box = self["#timeline"].rect
        return (round(box["x"] + GUTTER + share * (box["width"] - GUTTER)),
                round(box["y"] + y))

    def hover(self, point):
        self.mouse(point)
        return self.tip()

    def click(self, point):
        self.mouse(point, "down", "up")

    def pixel(self, point):
        """As a canvas has it there."""
        return self.driver.execute_script("""
            const [x, y] = arguments;
            const canvas = document.elementFromPoint(x, y);
            const box = canvas.getBoundingClientRect();
            const copy = new OffscreenCanvas(1, 1).getContext('2d');
            copy.drawImage(canvas, Math.round(box.x - x),
                           Math.round(box.y - y));
            return [...copy.getImageData(0, 0, 1, 1).data].slice(0, 3);
            """, *point)

    def legend_colour(self, name):
        [entry] = [e for e in self.all("#legend > span")
                   if e.text.startswith(name)]
        text = entry.find_element(By.CLASS_NAME, "swatch") \
            .value_of_css_property("background-color")
        return [int(part) for part in text[5:].split(",")[:3]]

    def console(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(
            self.driver.get_screenshot_as_base64()))
