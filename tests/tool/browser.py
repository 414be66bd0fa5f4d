# SPDX-License-Identifier: GPL-2.0
"""Debian's Chromium, headless, for local files: no name resolves in it."""

from pathlib import Path
from typing import Any

from selenium.webdriver import ActionChains, Chrome, ChromeOptions, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

TIMEOUT = 120
FLAGS = ("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
         "--hide-scrollbars", "--disable-lcd-text", "--disable-background-networking",
         "--disable-component-update", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND")


class Browser:
    def __init__(self) -> None:
        options = ChromeOptions()
        options.binary_location = "/usr/bin/chromium"
        for flag in FLAGS:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.driver.set_page_load_timeout(TIMEOUT)
        self.driver.set_script_timeout(TIMEOUT)

    def close(self) -> None:
        self.driver.quit()

    def open(self, page: Path, dark: bool = False, size: tuple[int, int] = (1400, 900),
             now_ms: int | None = None) -> None:
        command = self.driver.execute_cdp_cmd
        command("Emulation.setDeviceMetricsOverride",
                {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})
        command("Emulation.setEmulatedMedia", {"features": [
            {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}]})
        clock = command("Page.addScriptToEvaluateOnNewDocument",
                        {"source": f"Date.now = () => {now_ms}" if now_ms else ""})
        self.driver.get(page.resolve().as_uri())
        command("Page.removeScriptToEvaluateOnNewDocument", clock)

    def complaints(self) -> list[str]:
        """Since the last call: errors of scripts, and whatever the page tried to fetch."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def js(self, expression: str, *arguments: Any) -> Any:
        return self.driver.execute_script(f"return {expression}", *arguments)

    def each(self, selector: str, expression: str = "e.textContent") -> Any:
        return self.js(f"[...document.querySelectorAll(arguments[0])].map(e => {expression})",
                       selector)

    def text(self, selector: str) -> str:
        return "\n".join(self.each(selector, "e.innerText"))

    def press(self, *keys: str) -> None:
        ActionChains(self.driver).send_keys(*keys).perform()

    def wait_title(self, part: str) -> None:
        WebDriverWait(self.driver, TIMEOUT, 0.02).until(lambda _: part in self.text("#panel h2"))

    def search(self, query: str, title: str | None = None) -> None:
        self.js("document.activeElement.blur()")
        self.press("/", query, Keys.ENTER)
        self.wait_title(title or query)

    def choose_link(self, row: int = 0) -> None:
        """Of the host or node that is shown."""
        self.driver.find_elements("css selector", ".links td:nth-child(2) a")[row].click()
        self.wait_title("↔")
