"""The page in a second engine. Playwright cannot drive a stock Firefox, so this speaks Marionette."""

import shutil
import socket

import pytest
from samples import OPEN_THREE, defence_record

from ttt_logic import book, parse_position

NO_NETWORK = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5}


@pytest.fixture
def firefox(tmp_path):
    marionette = pytest.importorskip("marionette_driver.marionette")
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("Firefox ESR is not installed")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    driver = marionette.Marionette(
        app="fxdesktop",
        bin=program,
        port=port,
        headless=True,
        app_args=["--offline"],
        prefs=NO_NETWORK,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def test_a_win_and_a_defence(firefox, tmp_path):
    block = defence_record(parse_position(OPEN_THREE, "gomoku"), "O wins by threats")
    book(["O.X/.X./..O O", block], tmp_path / "set.html")

    def find(selector):
        return firefox.find_element("css selector", selector)

    def click(*selectors):
        for selector in selectors:
            find(selector).click()
        return find("#message").text

    firefox.set_window_rect(width=500, height=700)
    firefox.navigate((tmp_path / "set.html").as_uri())
    assert "The bottom left is right" in click('[data-cell="6"]')
    firefox.refresh()
    assert "Solved" in click('[data-cell="7"]')
    assert "a1 loses" in click("#next", '[aria-label^="a1,"]')
    assert "Black wins with" in click("#go")
    first, below, buttons = (find(one).rect for one in ('[data-cell="0"]', '[data-cell="15"]', ".buttons"))
    assert first["width"] == first["height"] == below["y"] - first["y"] >= 17
    assert buttons["y"] + buttons["height"] <= firefox.execute_script("return window.innerHeight")
    assert "You have finished the book" in click("#undo", "#hint", "#hint", ".hint")
    assert find("#progress").text == "2 of 2 solved (1 with help)"
