# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Perfetto's own viewer in headless Chromium, served from a loopback port."""

import functools
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from selenium.webdriver.support.ui import WebDriverWait

from android.programs import viewer

from .browser import Browser


class Handler(SimpleHTTPRequestHandler):
    """This copy of the viewer asks its server for the trace to open."""

    def do_GET(self):
        body = {"/vizviewer_info": b"{}", "/file_info": b"{}",
                "/localtrace": self.server.trace}.get(self.path)
        if body is None:
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Viewer:
    def __enter__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0),
                                          functools.partial(Handler, directory=viewer()))
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.browser = Browser(self.server.server_port)
        self.browser.command("Network.enable", {})
        # It would look for a trace processor on this machine.
        self.browser.command("Network.setBlockedURLs", {"urls": ["*127.0.0.1*", "https://*"]})
        self.browser.command("Emulation.setDeviceMetricsOverride", {
            "width": 1400, "height": 1250, "deviceScaleFactor": 1, "mobile": False})
        return self

    def __exit__(self, *error):
        self.browser.close()
        self.server.shutdown()
        self.server.server_close()

    def open(self, trace):
        self.server.trace = trace
        self.browser.driver.get("about:blank")
        self.browser.driver.get("http://own.localhost/")
        WebDriverWait(self.browser.driver, 120).until(lambda driver: self.browser.run(
            "return window.globals?.state?.engine?.ready && "
            "document.querySelector('.track-group-panel')"))

    def query(self, sql):
        """The rows, each a list of texts."""
        rows = self.browser.driver.execute_async_script("""
            const [sql, done] = arguments;
            [...globals.engines.values()].at(-1).query(sql).then(result => {
                const rows = [];
                for (const row = result.iter({}); row.valid(); row.next())
                    rows.push(result.columns().map(column => String(row.get(column))));
                done(rows);
            }, error => done(String(error)));""", sql)
        assert isinstance(rows, list), rows
        return rows

    def import_errors(self):
        return self.query("select name, value from stats where severity != 'info' and value > 0")

    def photograph(self, path, groups, seconds, track):
        """Opens groups, zooms to a span of time, and picks what lies in its middle on a track."""
        def after_drawing(script, *arguments):
            found = self.browser.run(script, *arguments)
            time.sleep(2)
            return found

        named = ("[...document.querySelectorAll(arguments[0])]"
                 ".find(node => node.textContent.includes(arguments[1]))")
        for group in groups:
            after_drawing(f"{named}.click()", ".track-group-panel .shell", group)
        after_drawing("postMessage({perfetto: {timeStart: arguments[0], timeEnd: arguments[1], "
                      "viewPercentage: 1}})", *seconds)
        box = after_drawing(f"return {named}.querySelector('.track-content')"
                            ".getBoundingClientRect()", ".track", track)
        for kind in "mouseMoved", "mousePressed", "mouseReleased":
            self.browser.command("Input.dispatchMouseEvent", {
                "type": kind, "x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2,
                "button": "none" if kind == "mouseMoved" else "left", "clickCount": 1})
        self.browser.command("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 60, "y": 20})
        after_drawing("")
        path.parent.mkdir(exist_ok=True)
        self.browser.driver.save_screenshot(str(path))
