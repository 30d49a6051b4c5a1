import json
import os
import shutil

import pytest
from samples import FORBIDDEN_BLOCK, MISSED_WIN

from ttt_logic import book, parse_position

TITLE = '<script>&"'


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, tmp_path):
    (tmp_path / "set.txt").write_text("O.X/.../... O\nO.X/.X./..O O\n")
    book(tmp_path / "set.txt", tmp_path / "set.html", title=TITLE)
    context = browser.new_context(viewport={"width": 375, "height": 700}, has_touch=True)
    page, complaints, requests = context.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "set.html").as_uri())
    yield page
    context.close()
    assert complaints == []
    assert set(requests) == {(tmp_path / "set.html").as_uri()}


def tap(page, cell):
    page.tap(f'[data-cell="{cell}"]')
    return page.inner_text("#message")


def test_solve_one_fail_one_and_undo(page):
    assert page.title() == page.inner_text("h1") == TITLE
    assert "6 is right. X answers 3. Now win in 1." in tap(page, 6)
    assert "Solved" in tap(page, 7)
    page.tap("#next")
    assert "4 does not win in 3: X draws with 8" in tap(page, 4)
    assert page.get_attribute('[data-cell="8"]', "aria-label") == "8, X"
    page.tap("#undo")
    assert page.get_attribute('[data-cell="8"]', "aria-label") == "8, empty"
    assert "is right" in tap(page, 8)
    page.reload()
    assert (page.inner_text("#progress"), page.text_content("#number")) == ("1 of 2 solved", "Puzzle 2 of 2")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_keyboard_alone(page):
    page.keyboard.press("h")
    assert page.inner_text("#message") == "Try 6."
    for key in ["ArrowDown", "ArrowDown", "ArrowDown", "Enter", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    assert "Solved" in page.inner_text("#message")
    page.keyboard.press("n")
    page.keyboard.press("s")
    assert page.inner_text("#message").startswith("Solution: ")


def test_it_prints_diagrams_and_then_solutions(page):
    assert not page.is_visible("#paper")
    page.emulate_media(media="print")
    assert not page.is_visible("#player")
    assert page.locator("figure:visible").count() == 4
    assert page.pdf().count(b"/Type /Page\n") == 2


def test_renju_from_a_game(page, tmp_path):
    book([json.dumps(MISSED_WIN), parse_position(FORBIDDEN_BLOCK, "renju")], tmp_path / "set.html")
    page.reload()

    def tap_point(name):
        page.tap(f'[aria-label^="{name},"]', force=True)
        return page.inner_text("#message")

    assert page.inner_text("#origin") == "Player <A> (Black) against Player B (White), move 15."
    assert "b12" not in page.inner_text("#player")
    assert page.locator('[aria-label="g7, forbidden to Black, double three"] .foul').count() == 1
    assert page.locator("#board .Black").count() == page.locator("#board .White").count() == 7
    assert tap_point("g7") == "Black may not play g7: renju forbids the double three."
    assert page.is_disabled("#undo")
    assert "In the game, Black played b12" in tap_point("b12")
    page.tap("#undo")
    assert "j12 is right. White answers" in tap_point("j12")
    page.tap("#hint")
    page.tap(".hint")
    assert "Solved! In the game, Black played b12" in page.inner_text("#message")
    page.tap("#next")
    assert "Black is forbidden to block at h8 (double three)" in tap_point("d12")
    assert "Solved" in tap_point("h8")
    page.tap("#solution")
    assert "Renju forbids Black the block at h8" in page.inner_text("#message")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
