"""The positions of a table whose layout is known."""

from collections.abc import Iterable, Iterator

from ttt_logic.formats.files.csv_layout import Layout, cell_mark, without_padding
from ttt_logic.formats.files.csv_rows import Row
from ttt_logic.formats.files.entries import BadRow, Entry, Found
from ttt_logic.formats.files.move_lines import MoveLines
from ttt_logic.formats.forms.boards import position_of_marks
from ttt_logic.formats.forms.marks import STONES
from ttt_logic.formats.positions import parse_position
from ttt_logic.game.notation import player_called
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, Player
from ttt_logic.support.errors import InputError, quoted


def read_table(
    rows: Iterable[Row], layout: Layout, game: Game, games: MoveLines | None = None
) -> Iterator[Found]:
    """With `games`, a list of moves is read as a game, and not as its last position."""
    header_line, names = layout.header or (0, None)
    blanks_may_be_empty = bool(layout.cells) and not layout.spells_blanks
    for number, fields in rows:
        if number <= header_line or fields == names:
            continue
        is_empty_board = not layout.cells and fields[layout.position :][:1] == [" " * game.cells]
        if fields and not any(map(str.strip, fields)) and not is_empty_board:
            if blanks_may_be_empty and len(fields) == layout.width == game.cells:
                yield BadRow(number, "this could be an empty row or the empty board: write . for its blanks")
            continue
        try:
            yield from _read_row(number, fields, layout, game, games)
        except InputError as error:
            yield BadRow(number, str(error))


def _read_row(
    number: int, fields: list[str], layout: Layout, game: Game, games: MoveLines | None
) -> Iterable[Found]:
    if not fields:
        raise InputError("the row is too long to be read as CSV")
    fields = [",".join(fields)] if layout.width == 1 else _fitted(fields, layout)
    if games and not layout.cells:
        headings = [name.strip().lower() for name in layout.header[1]] if layout.header else []
        named = dict(zip(headings, fields, strict=False))
        black, white = named.get("black", ""), named.get("white", "")
        if positions := games.read(number, fields[layout.position], game, black, white):
            return positions
    read = _of_cells if layout.cells else _of_text
    return [Entry(read(fields, layout, game, _turn(fields, layout, game)), number)]


def _fitted(fields: list[str], layout: Layout) -> list[str]:
    """A row may lack last fields only where no mark can have slid into the place of a cell."""
    needed = max([*layout.cells, *layout.other_marks, layout.position]) + 1
    named = max(layout.width, len(layout.header[1]) if layout.header else 0)
    may_have_slid = len(fields) == needed < layout.width and not fields[-1].strip()
    if len(fields) < needed or may_have_slid or any(map(str.strip, fields[named:])):
        raise InputError(f"the table has {layout.width} columns, but this row has {len(fields)}")
    return fields + [""] * (layout.width - len(fields))


def _turn(fields: list[str], layout: Layout, game: Game) -> Player | None:
    if layout.turn is None or not (mark := fields[layout.turn].strip()):
        return None
    if not (side := STONES.get(mark) or player_called(game, mark)):
        raise InputError(f"column {layout.turn + 1}: the side to move is {quoted(mark)}, not O or X")
    return side


def _of_cells(fields: list[str], layout: Layout, game: Game, turn: Player | None) -> Position:
    for column in layout.unused:
        if cell_mark(fields[column]) in STONES:
            raise InputError(f"column {column + 1} holds a mark, outside the {game.cells} columns of cells")
    if layout.spells_blanks and not any(fields[column].strip() for column in layout.cells):
        raise InputError("the row's cells are all missing")
    marks = [cell_mark(fields[column]) for column in layout.cells]
    return position_of_marks(marks, game, turn, lambda cell: f"column {layout.cells[cell] + 1}")


def _of_text(fields: list[str], layout: Layout, game: Game, turn: Player | None) -> Position:
    text = without_padding(fields[layout.position], game)
    if turn:
        return parse_position(f"{text}\n{turn} to move", game)
    position = parse_position(text, game)
    beside = layout.position + 1
    if layout.header is None and beside in layout.other_marks:
        side = STONES.get(fields[beside].strip())
        states_side = text.strip().upper() == str(position)
        if side not in (None, position.turn) and not states_side:
            raise InputError(
                f"column {beside + 1} could be the side to move or a class: head it turn or class"
            )
    return position
