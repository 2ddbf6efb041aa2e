# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Headless Chromium with no network, for pages in files."""

import base64

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

# Tests may run as root, where Chromium's sandbox refuses to start.
FLAGS = ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--hide-scrollbars"]


class Browser:
    def __init__(self, port=None):
        """With a port, http://own.localhost/ is the test's own server there."""
        own = f"MAP own.localhost 127.0.0.1:{port}, " if port else ""
        options = webdriver.ChromeOptions()
        for flag in *FLAGS, f"--host-resolver-rules={own}MAP * ~NOTFOUND":
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.driver.set_script_timeout(120)
        self.run = self.driver.execute_script
        self.command = self.driver.execute_cdp_cmd

    def close(self):
        self.driver.quit()

    def open(self, path, scheme="light", width=1200):
        self.command("Emulation.setEmulatedMedia",
                     {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.command("Emulation.setDeviceMetricsOverride",
                     {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        self.driver.get(path.as_uri())
        self.settle()

    def settle(self):
        """Waits until each plot is drawn. A script's error or a refused request fails the test."""
        self.driver.execute_async_script("""
            const done = arguments[0];
            let frames = 0;
            (function look() {
                const waiting = [...document.querySelectorAll("figure > div:empty")]
                    .some(holder => holder.checkVisibility());
                ++frames > 100 || (frames > 3 && !waiting) ? done() : requestAnimationFrame(look);
            })();""")
        assert self.driver.get_log("browser") == []

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map(node => node.textContent)", selector)

    def rows(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0] + ' tbody tr')]"
                        ".map(row => [...row.cells].map(cell => cell.textContent))", selector)

    def click(self, selector):
        self.all(selector)[0].click()
        self.settle()

    def box(self, selector):
        """Brings an element into view, and gives its left, top, width and height."""
        return self.run("const node = document.querySelector(arguments[0]);"
                        "node.closest('figure, table').scrollIntoView({block: 'center'});"
                        "const box = node.getBoundingClientRect();"
                        "return [box.left, box.top, box.width, box.height]", selector)

    def hover(self, selector, across=0.5, down=0.5):
        """Moves the mouse to a place in an element, and gives the lines of the tip."""
        left, top, width, height = self.box(selector)
        self.command("Input.dispatchMouseEvent",
                     {"type": "mouseMoved", "x": left + across * width, "y": top + down * height})
        self.settle()
        return self.texts("#tip:not([hidden]) > div")

    def screenshot(self, path):
        size = self.command("Page.getLayoutMetrics", {})["cssContentSize"]
        shot = self.command("Page.captureScreenshot",
                            {"captureBeyondViewport": True, "clip": {**size, "scale": 1}})
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(shot["data"]))
