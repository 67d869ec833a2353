"""The page, in the Chromium that is on PATH."""

import io
import json
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw

import textloc

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
expect = playwright.expect
expect.set_options(timeout=60_000)

# The browser may reach the test's server and nothing else.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
HAND_OVER = """([kind, name, content]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(content)], name));
    document.dispatchEvent(kind === "drop"
        ? new DragEvent("drop", { dataTransfer: transfer })
        : new ClipboardEvent("paste", { clipboardData: transfer }));
}"""


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def page(browser, server):
    with browser.new_page() as page:
        page.set_default_timeout(60_000)
        faults, requested = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: requested.append(request.url))
        page.goto(server.url)
        yield page
    assert not faults
    assert all(url.removeprefix("blob:").startswith(server.url) for url in requested)


def press_on(page, selector, key="Enter"):
    """Tab to a control, as someone without a mouse would, and press a key."""
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return page.keyboard.press(key)
    pytest.fail(f"Tab never reaches {selector}")


def downloaded(page, route):
    with page.expect_download() as download:
        press_on(page, f"[value={route}]")
    return download.value.suggested_filename, download.value.path()


def word_pixels(found, size):
    mask = Image.new("1", size)
    for word in found:
        ImageDraw.Draw(mask).polygon(word.polygon.ravel().tolist(), 1)
    return np.asarray(mask)


def test_everything_works_by_keyboard(page, example):
    found, words = textloc.detect(example), page.locator("#viewer .words polygon")
    press_on(page, "#example")
    expect(words).to_have_count(len(found))
    expect(page.locator("#viewer .lines polygon")).to_have_count(len(found.lines))
    press_on(page, "#lines", "Space")
    expect(page.locator("#viewer .lines")).to_be_hidden()
    press_on(page, "#mask", "Space")
    expect(page.locator("#viewer .mask")).to_be_visible()

    name, path = downloaded(page, "detect")
    assert name == "example.json"
    assert json.loads(path.read_text())["words"] == found.to_dict()["words"]
    name, path = downloaded(page, "crops")
    with zipfile.ZipFile(path) as archive:
        assert (name, len(archive.namelist())) == ("example-crops.zip", len(found) + 1)
    name, path = downloaded(page, "redact")
    assert name == "example-redacted.jpg"
    # Not by detecting again: the black shapes themselves can look like a letter.
    with Image.open(path) as safe:
        assert np.asarray(safe)[word_pixels(found, safe.size)].max() < 40

    press_on(page, "#score", "End")
    expect(words).to_have_count(len(textloc.detect(example, min_score=1)))
    press_on(page, "[name=method]", "ArrowDown")
    expect(words).to_have_count(len(textloc.detect(example, method="mser-elm")))


def test_the_methods_are_compared_at_phone_width(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.click("#example")
    page.click("#compare")
    expect(page.locator("article details[open]")).to_have_count(3)
    for card in page.locator("article").all():
        assert card.locator(".note").inner_text().endswith(" ms")
        assert card.locator("li img").count() >= 3
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_photos_are_picked_dropped_and_pasted(page, example):
    name = "<img src=x onerror=alert(1)>.jpg"
    with page.expect_file_chooser() as chooser:
        page.click("#pick")
    chooser.value.set_files({"name": name, "mimeType": "image/jpeg", "buffer": example})
    expect(page.locator("#status")).to_contain_text(name)

    pages = [Image.new("RGB", (40, 30)), Image.new("RGB", (20, 50))]
    pages[0].save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    page.evaluate(HAND_OVER, ["drop", "scan.tif", list(tiff.getvalue())])
    expect(page.locator("#status")).to_contain_text("scan.tif: No text found")
    page.select_option("#page", label="2 of 2")
    expect(page.locator("#viewer svg")).to_have_attribute("viewBox", "0 0 20 50")

    page.evaluate(HAND_OVER, ["paste", "notes.txt", list(b"words")])
    expect(page.locator("#error")).to_contain_text("notes.txt: not an image")
