"""Three browsers behind the few methods that the page's tests need.

On the PATH: chromium; firefox-esr or firefox, with geckodriver; WebKitWebDriver, with Xvfb.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDTH, HEIGHT = 1200, 800
PATIENCE = 120  # seconds, for a large page on a busy machine


def program(*names):
    """The path of the first of these programs that is installed."""
    for name in names:
        if shutil.which(name):
            return shutil.which(name)
    raise FileNotFoundError(f"The browser tests need {names[0]} on the PATH.")


class PlaywrightTab:
    def __init__(self, page):
        self.page = page
        page.set_default_timeout(PATIENCE * 1000)

    def go(self, url):
        self.page.goto(url)

    def back(self):
        self.page.go_back()

    def reload(self):
        self.page.reload()

    def ask(self, expression):
        return self.page.evaluate(expression)

    def click(self, selector):
        self.page.locator(selector).first.click()

    def press(self, key):
        self.page.keyboard.press(key)


class SeleniumTab:
    def __init__(self, driver):
        self.driver = driver
        driver.set_page_load_timeout(PATIENCE)
        driver.set_script_timeout(PATIENCE)
        driver.set_window_size(WIDTH, HEIGHT)

    def go(self, url):
        self.driver.get(url)

    def back(self):
        self.driver.back()

    def reload(self):
        self.driver.refresh()

    def ask(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def click(self, selector):
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def press(self, key):
        webdriver.ActionChains(self.driver).send_keys(getattr(Keys, key.upper())).perform()


@contextmanager
def chromium_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)


@contextmanager
def chromium():
    with chromium_browser() as browser:
        yield PlaywrightTab(browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}))


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(program("geckodriver"))
    with webdriver.Firefox(options=options, service=service) as driver:
        yield SeleniumTab(driver)


@contextmanager
def virtual_display():
    """The name of a display that nobody else uses."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@contextmanager
def webkit():
    with virtual_display() as display:
        env = os.environ | {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=env)
        with webdriver.WebKitGTK(options=webdriver.WebKitGTKOptions(), service=service) as driver:
            yield SeleniumTab(driver)
