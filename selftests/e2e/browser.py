# SPDX-License-Identifier: GPL-2.0-only
"""Headless Chromium and Firefox, used as a person would use the page."""

import base64
import contextlib
import os
import shutil

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

# Chromium is to look up no host, not even its makers'.
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--disable-dev-shm-usage",
         "--disable-smooth-scrolling",
         "--host-resolver-rules=MAP * ~NOTFOUND"]
# These halve the cost of opening a page, mostly by reusing one renderer.
FLAGS += ["--disable-extensions", "--disable-site-isolation-trials",
          "--disable-ipc-flooding-protection",
          "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
          "SpareRendererForSitePerProcess,BackForwardCache,RenderDocument,"
          "ProactivelySwapBrowsingInstance"]
# Firefox is to look up no host either.
PREFERENCES = {"network.dns.disabled": True,
               "network.connectivity-service.enabled": False,
               "dom.ipc.processPrelaunch.enabled": False}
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
        browser = Browser(driver)
        browser.resize(width, height)
        yield browser


@contextlib.contextmanager
def firefox(geckodriver):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    for flag in "--headless", "--width=1280", "--height=880":
        options.add_argument(flag)
    for name, value in PREFERENCES.items():
        options.set_preference(name, value)
    service = FirefoxService(str(geckodriver), log_path=os.devnull)
    with webdriver.Firefox(service=service, options=options) as driver:
        yield Browser(driver)


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, address=""):
        """The address is what follows the #."""
        if address:
            self.driver.get("about:blank")
        self.driver.get(path.absolute().as_uri() + (address and f"#{address}"))
        return self.wait_until_ready()

    def reload(self):
        self.driver.refresh()
        return self.wait_until_ready()

    def wait_until_ready(self):
        self.wait(lambda: self.all("body.ready"))
        if self.driver.name == "firefox":
            self.run("""
                sessionStorage.errors ??= '';
                onerror = (text) => sessionStorage.errors += `${text}\\n`;""")
        return self

    def wait(self, condition):
        WebDriverWait(self.driver, 60, 0.01).until(lambda _: condition())

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        """Waits until the page has heard of a scroll or a new size."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => setTimeout(arguments[0]))")

    def address(self):
        return self.run("return location.hash.slice(1)")

    def go(self, steps):
        """Back if negative, and else Forward, within the page."""
        self.driver.execute_async_script("""
            addEventListener('popstate', () => arguments[1](), {once: true});
            history.go(arguments[0]);""", steps)

    def resize(self, width, height):
        """Only in Chromium."""
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1,
            "mobile": False})
        self.size = [width, height]
        self.wait(lambda: self.run("return [innerWidth, innerHeight]")
                  == self.size)
        self.settle()

    @contextlib.contextmanager
    def sized(self, width, height):
        before = self.size
        self.resize(width, height)
        try:
            yield
        finally:
            self.resize(*before)

    def scroll(self, selector, by=0):
        """Returns how far the element is then scrolled down."""
        if by:
            self.run("document.querySelector(arguments[0]).scrollTop += "
                     "arguments[1]", selector, by)
            self.settle()
        return self.run("return document.querySelector(arguments[0])"
                        ".scrollTop", selector)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def __getitem__(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        """Nothing, if the element is hidden."""
        return self.run("""
            const element = document.querySelector(arguments[0]);
            return element.checkVisibility() ? element.innerText : '';
            """, selector)

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0])"
                        ".getBoundingClientRect().toJSON()", selector)

    def is_in_sight(self, selector, pixels=8):
        """Whether that much of an element's start is on screen, and bare."""
        return self.run("""
            const element = document.querySelector(arguments[0]);
            const {x, top, bottom, width} = element.getClientRects()[0];
            const hit = element.style.pointerEvents;
            element.style.pointerEvents = 'auto';
            const isBare = [x + 1, x + Math.min(arguments[1], width - 1)]
              .every((at) => [top + 2, bottom - 2].every((y) =>
                element.contains(document.elementFromPoint(at, y))));
            element.style.pointerEvents = hit;
            return isBare;""", selector, pixels)

    def cells(self, rows, cells):
        return self.driver.execute_script("""
            return [...document.querySelectorAll(arguments[0])].map((row) =>
              [...row.querySelectorAll(arguments[1])].map((c) => c.innerText));
            """, rows, cells)

    def tip(self):
        if not self.text("#tip"):
            return None
        [[name, *facts]] = self.cells("#tip", "b, dt, dd")
        return {"name": name, **dict(zip(facts[::2], facts[1::2]))}

    def keys(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def search(self, text, *keys):
        """Enters the text at once, as pasting does, and then the keys."""
        self.run("""
            byId('search').focus();
            byId('search').select();
            document.execCommand('insertText', false, arguments[0]);""", text)
        if keys:
            self.keys(*keys)

    def chord(self, modifier, key):
        webdriver.ActionChains(self.driver).key_down(modifier).send_keys(
            key).key_up(modifier).perform()

    def pasted(self):
        """What is on the clipboard. It ends up in the search field."""
        self.chord(Keys.CONTROL, "f")
        self.chord(Keys.CONTROL, "v")
        self.wait(lambda: self["#search"].get_property("value"))
        return self["#search"].get_property("value")

    def choose(self, selector, text):
        """From a list, which then gives the keys back."""
        Select(self[selector]).select_by_visible_text(text)
        self.run("document.activeElement.blur()")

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
        box = self.box("#flame-canvas")
        y = (level + 0.4) * height
        return (round(box["x"] + share * box["width"]),
                round(box["y"] + (y if icicle else box["height"] - y - 2)))

    def moment(self, share, y=60):
        box = self.box("#timeline")
        return (round(box["x"] + GUTTER + share * (box["width"] - GUTTER)),
                round(box["y"] + y))

    def middle(self, selector):
        box = self.box(selector)
        return (round(box["x"] + box["width"] / 2),
                round(box["y"] + box["height"] / 2))

    def hover(self, point):
        self.mouse(point)
        return self.tip()

    def click(self, point, times=1):
        """A driver tells a double click by its speed, which depends on the
        machine's load. Only Chromium's can be told each click's count."""
        if not isinstance(self.driver, webdriver.Chrome):
            return self.mouse(point, *["down", "up"] * times)
        events = [{"type": "mouseMoved"}] + [
            {"type": kind, "button": "left", "clickCount": count + 1}
            for count in range(times)
            for kind in ("mousePressed", "mouseReleased")]
        for event in events:
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "x": point[0], "y": point[1], **event})

    def press(self, selector, times=1):
        self.click(self.middle(selector), times)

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
        [text] = self.run("""
            return [...document.querySelectorAll('#legend > span')]
              .filter((entry) => entry.innerText.startsWith(arguments[0]))
              .map(({firstChild}) => getComputedStyle(firstChild).background);
            """, name)
        return [int(part) for part in text[4:text.index(")")].split(",")]

    def console(self):
        """Firefox's driver has no log, so there the page keeps its errors."""
        if self.driver.name == "firefox":
            return self.run("""
                const {errors} = sessionStorage;
                sessionStorage.errors = '';
                return errors;""").splitlines()
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(
            self.driver.get_screenshot_as_base64()))
