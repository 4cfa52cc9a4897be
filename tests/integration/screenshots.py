"""Renew the README's screenshots: PYTHONPATH=tests python tests/integration/screenshots.py"""

import tempfile
from pathlib import Path

import browsers
from support import EXAMPLE, ROOT, lone_script

WIDTH = 1100


def main():
    """Take the example's page in each language, from the top down to its second case."""
    with browsers.chromium_browser() as browser, tempfile.TemporaryDirectory() as scratch:
        for lang, name in (("en", "report.png"), ("zh", "report.zh.png")):
            folder = Path(scratch, lang)
            lone_script.main([*EXAMPLE, f"--lang={lang}", f"--out-dir={folder}"])
            page = browser.new_page(viewport={"width": WIDTH, "height": 2000})
            page.goto((folder / "report.html").as_uri())
            last = page.locator(".case").nth(1).bounding_box()
            clip = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 4}
            page.screenshot(path=ROOT / "docs" / name, clip=clip)


if __name__ == "__main__":
    main()
