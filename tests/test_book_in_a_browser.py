"""The book's page in Chromium, as a class would use it: on small phones, by keyboard, and on paper."""

import json
import os
import re
import shutil

import pytest
from samples import FORBIDDEN_BLOCK, MISSED_WIN, OPEN_THREE, defence_record, puzzles_in

from ttt_logic import book, parse_position

TITLE = '<script>&"'
FORK, CHAIN, CORNER = "O.X/.X./..O O", "O.X/.../... O", "O../.../... X"
PHONES = {"375x553": (375, 553), "360x640": (360, 640), "320x568": (320, 568), "568x320": (568, 320)}
MIXED = {
    "3x3": (CHAIN, "3x3"),
    "defence": (CORNER, "3x3"),
    "5x5": ("b2 a5 d4 e1", "5x5k4"),
    "misere": (".O./.../XX. X", "3x3+misere"),
    "notakto": ("XXX/.../...//X../.../..X//.X./..X/.XX O", "notakto:3"),
    "cube": ("O../.../..X//.O./.../...//.../X../... O", "3x3x3"),
    "qubic": (
        "OO../..../..../...X//..../..../O.../....//..../..../..../....//..../..../..../X..X O",
        "qubic",
    ),
    "shape": ("...../.OO../...../...../X...X O", "5x5+shape=XXX/X.."),
    "renju": (FORBIDDEN_BLOCK, "renju"),
}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """A folder of books, and where each puzzle of the mixed one is."""
    folder = tmp_path_factory.mktemp("books")
    book([CHAIN, FORK], folder / "pair.html", title=TITLE)
    book([CHAIN, FORK, CORNER], folder / "other.html", title=TITLE)
    items = {name: str(parse_position(*given)) for name, given in MIXED.items()}
    records = {
        name: json.dumps({"format": 1, "game": MIXED[name][1], "position": text})
        for name, text in items.items()
    }
    records["qubic"] = json.dumps(json.loads(records["qubic"]) | {"by_threats": True})
    records["gomoku"] = json.dumps(MISSED_WIN)
    records["block"] = defence_record(parse_position(OPEN_THREE, "gomoku"), "O wins by threats")
    boards = [page["board"] for page in puzzles_in(book(records.values(), folder / "mixed.html"))]
    marks = {name: str(parse_position(record))[:-2].replace("/", "") for name, record in records.items()}
    return folder, {name: boards.index(board) for name, board in marks.items()}


@pytest.fixture(scope="module")
def tab(browser):
    """One tab serves every test, since a new one takes longer than a test does."""
    page = browser.new_context(has_touch=True, reduced_motion="reduce").new_page()
    page.set_default_timeout(10_000)
    return page


@pytest.fixture
def visit(tab, shelf):
    """Opens the pair of puzzles, or a puzzle of the mixed book, with nothing remembered."""
    (folder, places), complaints, requests = shelf, [], []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error),
        "request": lambda request: requests.append(request.url),
    }

    def open_book(puzzle=None, size=(375, 553)):
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        address = (folder / ("mixed.html" if puzzle else "pair.html")).as_uri()
        if tab.url != address or not requests:
            tab.goto(address)
        if puzzle:
            tab.locator("#contents button").nth(places[puzzle]).dispatch_event("click")
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_book
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.emulate_media(media="null")
    tab.evaluate("localStorage.clear()")
    assert complaints == []
    assert all(url.startswith(folder.as_uri()) for url in requests)


def cell(page, name):
    return page.locator(f'.cell[aria-label^="{name},"]')


def touch(page, target):
    """Where it is on the screen: unlike `tap`, this does not scroll to what a player could not see."""
    box = target.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    return page.inner_text("#message")


def press(page, *buttons):
    return [touch(page, page.locator(f"#{button}")) for button in buttons][-1]


def move(page, *names):
    for name in names:
        if (message := touch(page, cell(page, name))).startswith("You chose"):
            message = press(page, "go")
    return message


def labels(page, selector):
    return page.locator(selector).evaluate_all("all => all.map((one) => one.getAttribute('aria-label'))")


def boxes(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.map((one) => one.getBoundingClientRect().toJSON())"
    )


def style(target, name):
    return target.evaluate("(one, name) => getComputedStyle(one)[name]", name)


def test_solve_one_fail_one_and_undo(visit):
    page = visit()
    assert page.title() == page.inner_text("h1") == TITLE
    assert move(page, "bottom left") == (
        "The bottom left is right. X answers with the middle left. Now win in 1 move."
    )
    assert "Solved" in move(page, "bottom middle")
    press(page, "next")
    assert page.inner_text("#message") == "You play O. Your move."
    assert move(page, "centre") == (
        "The centre does not win in 3 moves. X gets a draw by playing the bottom right. Undo, and try again."
    )
    assert labels(page, ".last") == ["centre, O, just played", "bottom right, X, just played"]
    press(page, "undo")
    assert labels(page, '[data-cell="8"]') == ["bottom right, empty"]
    assert page.inner_text("#board").strip() == ""  # so no cell's number is taken for a move's


@pytest.mark.parametrize("help", [("solution", "undo"), ("hint",)])
def test_help_is_remembered(visit, help):
    page = visit()
    press(page, *help)
    page.reload()
    assert labels(page, "#contents button")[0] == "Puzzle 1, help seen, not solved"
    move(page, "bottom left", "bottom middle")
    assert labels(page, "#contents button")[0] == "Puzzle 1, solved with help"
    assert page.inner_text("#progress") == "1 of 2 solved (1 with help)"
    legend = [style(page.locator(f"#legend .{state}"), "border") for state in ("solved", "helped", "seen")]
    assert len(set(legend)) == 3 and style(page.locator("#contents .helped"), "border") == legend[1]


def test_progress_is_one_books_own_and_can_be_reset(visit, shelf):
    page = visit()
    move(page, "bottom left", "bottom middle")
    press(page, "solution")
    assert page.inner_text("#progress") == "1 of 2 solved"
    page.goto((shelf[0] / "other.html").as_uri())
    assert page.inner_text("#progress") == "0 of 3 solved"
    visit()
    for answer, progress in (("dismiss", "1 of 2 solved"), ("accept", "0 of 2 solved")):
        page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
        page.tap("#reset")
        page.reload()
        assert page.inner_text("#progress") == progress
    assert page.inner_text("#message") == "You play O. Your move."


def test_moves_outlast_a_reload_and_a_visit_to_another_puzzle(visit):
    page = visit()
    press(page, "next")
    said, board = move(page, "bottom right"), labels(page, ".cell")
    page.reload()
    for number in (2, 1, 2):
        assert page.inner_text("#number") != "Puzzle 2 of 2" or labels(page, ".cell") == board
        page.tap(f"#contents :nth-child({number})")
    assert (page.inner_text("#message"), labels(page, ".cell")) == (said, board)


def test_it_works_where_nothing_can_be_stored(browser, shelf):
    with browser.new_context(has_touch=True) as context:
        context.add_init_script("Storage.prototype.getItem = Storage.prototype.setItem = () => { throw 0; }")
        page = context.new_page()
        page.goto((shelf[0] / "pair.html").as_uri())
        move(page, "bottom left", "bottom middle")
        assert page.inner_text("#progress") == "1 of 2 solved"


def test_a_task_by_threats_says_what_a_threat_is(visit):
    page = visit("gomoku")
    said = move(page, "a8")
    assert "a8 does not win by threats in 2 moves" in said and "A threat is a move after which" in said


@pytest.mark.parametrize("size", PHONES.values(), ids=PHONES)
def test_the_board_the_answer_and_the_buttons_are_all_in_view(visit, size):
    for puzzle in ("3x3", "5x5", "notakto", "qubic", "shape", "gomoku", "block"):
        page = visit(puzzle, size)
        move(page, labels(page, '.cell[aria-disabled="false"]')[-1].partition(",")[0])
        parts = boxes(page, "#goal, .cell, #message, .buttons button:visible")
        assert all(box["left"] >= 0 and box["right"] <= size[0] for box in parts), puzzle
        assert all(box["top"] >= 0 and box["bottom"] <= size[1] for box in parts), puzzle
        overflows = "all => all.filter((one) => one.scrollHeight > one.clientHeight + 1).map((one) => one.id)"
        assert page.locator("#board, #task").evaluate_all(overflows) == [], puzzle
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        assert min(box["height"] for box in boxes(page, ".buttons button:visible")) >= 44


@pytest.mark.parametrize("size", [(320, 568), (568, 320)], ids=["narrow", "sideways"])
def test_gomoku_is_whole_and_a_slip_can_be_corrected(visit, size):
    page = visit("gomoku", size)
    cells = boxes(page, ".cell")
    assert cells[0]["width"] == cells[0]["height"] >= 17
    assert all(above["bottom"] == below["top"] for above, below in zip(cells, cells[15:], strict=False))
    assert touch(page, cell(page, "j11")).startswith("You chose j11.")
    assert boxes(page, ".cell") == cells  # or a second tap would land elsewhere
    touch(page, cell(page, "j12"))
    assert (labels(page, ".cell:has(.ghost)"), page.inner_text("#go")) == (["j12, empty, chosen"], "Play j12")
    assert touch(page, cell(page, "j12")).startswith("j12 is right.")
    assert labels(page, ".cell:has(.dot)") == ["i12, White, just played", "j12, Black, just played"]
    cell(page, "n12").click()  # a mouse does not slip
    assert "Solved" in page.inner_text("#message")


def test_renju_from_a_game(visit):
    page = visit("gomoku")
    assert page.inner_text("#origin") == "Player <A> (Black) against Player B (White), move 15."
    assert "b12" not in page.inner_text("#player")
    assert labels(page, ".cell:has(.foul)") == ["g7, forbidden to Black, double three"]
    assert page.locator("#board .Black").count() == page.locator("#board .White").count() == 7
    assert move(page, "g7") == "Black may not play g7: renju forbids the double three."
    assert page.get_attribute("#undo", "aria-disabled") == "true"
    assert "In the game, Black played b12" in move(page, "b12")
    assert "Solved! In the game, Black played b12" in press(page, "undo") + move(page, "j12", "n12")
    visit("renju")
    assert "Black is forbidden to block at h8 (double three)" in move(page, "d12")
    assert "Solved" in move(page, "h8")
    assert "Renju forbids Black the block at h8" in press(page, "solution")


def test_a_wrong_defence_loses_move_by_move(visit):
    page = visit("defence")
    assert page.inner_text("#goal") == "X to play and stop O from winning"
    assert move(page, "top middle").startswith("The top middle loses: O can still win, starting with")
    for stones, words in ((4, "O answers with"), (6, "O wins with")):
        assert not labels(page, ".lit")
        assert words in press(page, "go") and page.locator("#board text").count() == stones
    assert [label.split(", ")[1] for label in labels(page, ".lit")] == ["O"] * 3
    press(page, "undo")
    assert move(page, "centre") == "The centre is right: now O cannot force a win. Solved!"


def test_the_hint_and_the_solution_of_a_defence_show_the_threat(visit):
    page = visit("block")
    assert "how Black would win if you did nothing" in press(page, "hint")
    assert (page.locator(".ghost").count(), labels(page, ".hint")) == (3, [])
    assert press(page, "hint") == "Try g8."
    assert press(page, "solution").startswith("The saving moves are g8 and k8. The numbers show the threat")
    assert [label[:2] for label in labels(page, ".hint")] == ["g8", "k8"]


def test_notakto_shows_dead_boards_and_whose_move_was_which(visit):
    page = visit("notakto")
    assert page.locator(".heading").all_inner_texts() == ["Board 1 (dead)", "Board 2", "Board 3"]
    dead, alive = cell(page, "centre of board 1"), cell(page, "centre of board 2")
    assert style(dead, "background") != style(alive, "background")
    assert dead.get_attribute("aria-label") == "centre of board 1, empty, dead board"
    move(page, "top middle of board 2")
    assert page.locator(".heading").all_inner_texts()[1] == "Board 2 (dead)"
    assert [label.split(", ")[1] for label in labels(page, ".last")] == ["your X", "their X"]
    mine, theirs = page.locator(".last .whose").all()
    assert all(style(mine, name) != style(theirs, name) for name in ("stroke", "rx"))


def test_your_own_line_loses_in_misere(visit):
    page = visit("misere")
    assert move(page, "bottom right").startswith("The bottom right loses: it completes your own line.")
    assert [label.partition(",")[0] for label in labels(page, ".lit")] == [
        *("bottom left", "bottom middle", "bottom right")
    ]


def test_a_shape_is_pictured(visit):
    page = visit("shape")
    picture = page.get_by_role("img", name="The shape, row by row: stone stone stone; stone gap gap")
    assert picture.is_visible() and picture.locator("rect").count() == 4
    assert "XXX" not in page.inner_text("#player")
    assert not visit("3x3").is_visible("#shape")


def test_the_end_of_the_book_is_announced(visit):
    page = visit()
    assert (
        press(page, "next", "next")
        == "That is the end of the book: 0 of 2 solved. Next goes back to puzzle 1."
    )
    press(page, "next")
    move(page, "bottom left", "bottom middle")
    press(page, "next")
    for _ in range(3):
        said = press(page, "hint") and touch(page, page.locator(".hint"))
    assert said.endswith("Solved! You have finished the book!")
    assert press(page, "next", "next").endswith("2 of 2 solved (1 with help). Well done!")


def test_the_keyboard_alone_never_loses_its_place(visit):
    page = visit()

    def focus_after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.id || document.activeElement.dataset.cell")

    assert focus_after("ArrowDown", "ArrowDown", "ArrowDown", "Enter") == "6"
    assert focus_after("Tab", "Tab", "Enter", "Enter") == "undo"
    assert page.inner_text("#message") == "You play O. Your move."
    assert focus_after("h", "ArrowDown", "Enter", "ArrowRight", "Enter") == "7"
    assert "Solved" in page.inner_text("#message")
    assert focus_after("n") == "0"
    visit("defence")
    assert focus_after("ArrowRight", "ArrowRight", "Enter", "Tab", "Enter", "Enter", "Enter") == "go"
    assert focus_after("u") == "hint"


def test_everything_has_a_name_and_changes_are_announced(visit):
    page = visit()
    assert page.get_by_role("group", name="O to play and win in 2 moves").get_by_role("button").count() == 9
    for role, name in [("img", "Grade 2 of 5"), ("img", "play O"), ("navigation", "Puzzles")]:
        assert page.get_by_role(role, name=name, exact=True).count() == 1
    assert page.get_by_role("button").count() == page.get_by_role("button", name=re.compile(r"\w")).count()
    press(page, "next")
    assert page.text_content("[aria-live]") == "Puzzle 2 of 2. O to play and win in 3 moves."
    assert labels(page, '[aria-current="page"]') == ["Puzzle 2"]
    press(page, "solution")
    assert page.get_by_role("status").inner_text().startswith("Start with the ")
    assert re.fullmatch(r"The moves: (the [a-z ]+, ){4}the [a-z ]+\.", page.text_content("[aria-live]"))
    assert sum("move" in label for label in labels(page, ".cell")) == 5


def test_it_prints_diagrams_and_then_solutions(visit):
    page = visit()
    assert not page.is_visible("#paper")
    page.emulate_media(media="print")
    assert not page.is_visible("#player")
    assert (page.locator("figure:visible").count(), page.locator(".cell-numbers:visible").count()) == (4, 0)
    assert page.pdf().count(b"/Type /Page\n") == 2


def test_printed_layers_are_labelled_large_enough_and_apart(visit, shelf):
    millimetre = 96 / 25.4
    page = visit("3x3", (round(180 * millimetre), 1000))  # A4 within its margins
    page.emulate_media(media="print")
    for puzzle, label in (("cube", "Layer 3"), ("qubic", "Layer 4"), ("notakto", "Board 1 (dead)")):
        figure = page.locator("figure").nth(shelf[1][puzzle])
        assert figure.locator("svg").evaluate("(svg) => 40 * svg.getScreenCTM().a") >= 7.5 * millimetre
        assert label in figure.text_content() and style(figure, "borderTopStyle") == "solid"
    assert page.locator("figure .shape").count() == 2
