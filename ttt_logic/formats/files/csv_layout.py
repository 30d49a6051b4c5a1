"""Which columns of a table hold the position, judged from its first rows."""

import re
from dataclasses import dataclass

from ttt_logic.formats.files.csv_rows import Row
from ttt_logic.formats.forms.boards import game_for_count
from ttt_logic.formats.forms.marks import STONES, is_blank
from ttt_logic.formats.forms.move_lists import is_move_list
from ttt_logic.formats.positions import parse_position
from ttt_logic.game.notation import coordinate, reads_coordinates
from ttt_logic.game.rules import Game
from ttt_logic.support.errors import InputError

_POSITION_NAMES = ("position", "board", "state", "puzzle", "move", "opening")
_TURN_NAMES = ("turn", "tomove", "toplay", "sidetomove", "mover", "next", "nextplayer", "side")
_OTHER_NAMES = ("class", "winner", "result", "label", "outcome", "player", "first", "note", "comment", "id")
_ROW_NAMES = (("top", "t", "upper"), ("middle", "m", "mid", "center"), ("bottom", "b", "lower"))
_COLUMN_NAMES = (("left", "l"), ("middle", "m", "mid", "center", "c"), ("right", "r"))
_COMPASS = {
    row + column + suffix: 3 * y + x
    for y, rows in enumerate(_ROW_NAMES)
    for x, columns in enumerate(_COLUMN_NAMES)
    for row in rows
    for column in columns
    for suffix in ("", "square")
}
_FEWEST_MARKS_IN_A_ROW = 4


@dataclass(frozen=True)
class Layout:
    """Either `cells`, the column of each cell in turn, or `position`, the column of whole positions."""

    width: int
    header: Row | None
    cells: tuple[int, ...] = ()
    position: int = 0
    turn: int | None = None
    unused: tuple[int, ...] = ()
    """Nameless columns that are passed over only because they are empty."""
    other_marks: tuple[int, ...] = ()
    """Columns that hold marks and yet are no cells."""
    spells_blanks: bool = False
    is_named: bool = False


def find_layout(rows: list[Row], game: Game) -> Layout | None:
    """None if no columns hold positions; an error if some do, but it is not clear which."""
    rows = [row for row in rows if any(map(str.strip, row[1]))]
    if len(rows) == 1 and sum(_plain(name) in _COMPASS for name in rows[0][1]) == game.cells:
        return Layout(len(rows[0][1]), rows[0], is_named=True)
    try:
        cells = _cell_layout(rows, game)
    except InputError:
        if layout := _position_layout(rows, game, boards_only=True) or _moves_beside_blanks(rows, game):
            return layout
        raise
    if cells is None:
        return _position_layout(rows, game)
    return cells if _spells_every_cell(cells, rows) else _moves_beside_blanks(rows, game) or cells


def without_padding(field: str, game: Game) -> str:
    """A field that holds a position, less the leading spaces that are no blanks."""
    if not field.startswith(" "):
        return field
    readings = (field, field[1:], field.lstrip(" "))
    return next((text for text in readings if _reads(text, game)), field)


def cell_mark(field: str) -> str:
    """The mark in a field, with every kind of blank as a dot. A quote before it keeps Excel from formulas."""
    mark = field.strip().strip("'")
    return "." if is_blank(mark) or mark.lower() in ("blank", "empty") else mark


def _is_mark(field: str) -> bool:
    return cell_mark(field) in STONES or cell_mark(field) in (".", "0")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


class _Table:
    """The sampled rows of data, a column at a time, and the names above them."""

    def __init__(self, rows: list[Row], data: list[Row]) -> None:
        widths = [len(fields) for _, fields in data]
        self.width = max(dict.fromkeys(widths), key=widths.count)
        self.above = [row for row in rows if row[0] < data[0][0]]
        regular = [fields for _, fields in data if len(fields) == self.width]
        self.columns = [[field for field in column if field.strip()] for column in zip(*regular, strict=True)]
        self.header: Row | None = None

    def name(self, column: int) -> str:
        return _plain(self.header[1][column]) if self.header and column < len(self.header[1]) else ""

    def holds_marks(self, column: int) -> bool:
        """True of an empty column too, and in spite of a few typing errors. Not so of numbers."""
        values = self.columns[column]
        numeric = bool(values) and all(value.strip().isdigit() for value in values)
        return not numeric and 2 * sum(map(_is_mark, values)) >= len(values)

    def turn_column(self) -> int | None:
        named = (at for at in range(self.width) if self.name(at) in _TURN_NAMES)
        sided = (at for at in named if self.holds_marks(at) or self._holds_colours(at))
        return next((at for at in sided if self.columns[at]), None)

    def _holds_colours(self, column: int) -> bool:
        return any(field.strip().lower() in ("black", "white") for field in self.columns[column])


def _cell_layout(rows: list[Row], game: Game) -> Layout | None:
    data = [row for row in rows if _is_row_of_cells(row[1], game)]
    if not data:
        return None
    table = _Table(rows, data)
    marked = [at for at in range(table.width) if table.holds_marks(at)]
    zeros = [at for at, values in enumerate(table.columns) if set(values) == {"0"}]
    table.header = next((row for row in table.above if _names(row[1], marked)), None)
    spells_blanks = any(cell_mark(value) == "." for at in marked for value in table.columns[at])
    cells = _cells_by_name(table, game) or _cells_by_place(table, marked, zeros, spells_blanks, game)
    if len(cells) != game.cells:
        raise InputError(f"line {data[0][0]}: {_wrong_count(len(cells), game)}")
    others = [at for at in marked if at not in cells]
    return Layout(
        table.width,
        table.header,
        cells=tuple(cells),
        turn=table.turn_column(),
        unused=tuple(at for at in others if not table.columns[at] and not table.name(at)),
        other_marks=tuple(at for at in others if table.columns[at]),
        spells_blanks=spells_blanks,
        is_named=table.header is not None,
    )


def _spells_every_cell(layout: Layout, rows: list[Row]) -> bool:
    last = rows[-1][1]
    return all(at < len(last) and last[at].strip() for at in layout.cells)


def _moves_beside_blanks(rows: list[Row], game: Game) -> Layout | None:
    """A named column of moves, where the columns that look like cells hold next to no stones."""
    header = _header_naming_positions(rows, game)
    data = [fields for number, fields in rows if header and number > header[0]]
    if not header or not data:
        return None
    names = dict(enumerate(map(_plain, header[1])))
    columns_with_stones = {
        at
        for fields in data
        for at, field in enumerate(fields)
        if cell_mark(field) in STONES
        and names.get(at, "").removesuffix("s") not in _TURN_NAMES + _OTHER_NAMES
    }
    # One column of O and X beside whole lists of moves is a label. Beside one `move` it may be a cell.
    labels = int("moves" in names.values())
    return None if len(columns_with_stones) > labels else _position_layout(rows, game)


def _is_row_of_cells(fields: list[str], game: Game) -> bool:
    marks = [field.strip() for field in fields if _is_mark(field)]
    written = [mark for mark in marks if mark not in ("", "0")]
    is_lettered_header = "a" in map(_plain, fields) and "c" in map(_plain, fields)
    return len(marks) >= min(game.cells, _FEWEST_MARKS_IN_A_ROW) and bool(written) and not is_lettered_header


def _names(fields: list[str], columns: list[int]) -> bool:
    """Whether the row names these columns. A title fills too few of them."""
    return 2 * sum(at < len(fields) and not _is_mark(fields[at]) for at in columns) > len(columns)


def _cells_by_name(table: _Table, game: Game) -> list[int] | None:
    """The columns in the order of their cells, if the header names every cell in a known way."""
    names = [table.name(at) for at in range(table.width)]
    schemes = [_COMPASS] if game.grid.extent == (1, 3, 3) else []
    if reads_coordinates(game):
        schemes.append({coordinate(game, cell): cell for cell in range(game.cells)})
    for scheme in schemes:
        found = sorted((scheme[name], at) for at, name in enumerate(names) if name in scheme)
        columns = [at for _, at in found]
        more_cells = any(re.fullmatch(r"[a-z][0-9]+", name) and name not in scheme for name in names)
        if [cell for cell, _ in found] == list(range(game.cells)) and not more_cells:
            return columns
    return None


def _cells_by_place(
    table: _Table, marked: list[int], zeros: list[int], spells_blanks: bool, game: Game
) -> list[int]:
    """The columns of marks, less those that something shows to be no cells. Maybe too many or too few."""
    cells = [at for at in marked if table.name(at).removesuffix("s") not in _TURN_NAMES + _OTHER_NAMES]
    if len(cells) > game.cells and spells_blanks:
        cells = [at for at in cells if table.columns[at]]
    if len(cells) > game.cells and table.header:
        cells = [at for at in cells if table.columns[at] or table.name(at)]
    if len(cells) != game.cells:
        # A short sample may show nothing but 0 for O in a column, which then looks like numbers.
        inner_zeros = [at for at in zeros if cells and cells[0] < at < cells[-1]]
        cells = sorted(cells + inner_zeros)
    if len(cells) > game.cells:
        filled = [at for at in cells if table.columns[at] or table.name(at)]
        windows = [cells[at : at + game.cells] for at in range(len(cells) - game.cells + 1)]
        fitting = [window for window in windows if set(filled) <= set(window)]
        if len(fitting) == 1 and not game_for_count(len(cells)):
            cells = fitting[0]
    return _in_numbered_order(table, cells, game)


def _in_numbered_order(table: _Table, columns: list[int], game: Game) -> list[int]:
    """Names such as `cell0` to `cell8` give the order, and set the cells apart from other marks."""
    families: dict[str, list[tuple[int, int]]] = {}
    for at in columns:
        if match := re.fullmatch(r"([a-z]*)([0-9]{1,3})", table.name(at)):
            families.setdefault(match[1], []).append((int(match[2]), at))
    whole = [sorted(family) for family in families.values() if len(family) == game.cells]
    return [at for _, at in whole[0]] if len(whole) == 1 else columns


def _wrong_count(columns: int, game: Game) -> str:
    advice = game_for_count(columns) or (
        "it is not clear which are the cells: head them 0, 1, 2 and so on, or name the --game"
        if columns > game.cells
        else "give a column for every cell, or name the --game"
    )
    return f"{columns} columns hold marks, but {game} has {game.cells} cells: {advice}"


def _position_layout(rows: list[Row], game: Game, boards_only: bool = False) -> Layout | None:
    header = _header_naming_positions(rows, game)
    data = [row for row in rows if not header or row[0] > header[0]]
    if not data:
        return Layout(len(header[1]), header, is_named=True) if header else None
    table = _Table(rows, data)
    table.header = header
    if header and len(header[1]) == 1:
        return None if boards_only else Layout(1, header, is_named=True)
    ranks = {at: _position_rank(table, at, game) for at in range(table.width)}
    best = max(ranks.values())
    if not any(best) or (boards_only and not best[0]):
        return None
    column, *rivals = (at for at, rank in ranks.items() if rank == best)
    if rivals:
        raise InputError(
            f"line {data[0][0]}: columns {column + 1} and {rivals[0] + 1} both hold positions: "
            "head one of them position"
        )
    if header is None:
        table.header = _header_above_positions(rows, column, table.width, game)
    others = [at for at in range(table.width) if at != column and table.columns[at] and table.holds_marks(at)]
    return Layout(
        table.width,
        table.header,
        position=column,
        turn=table.turn_column(),
        other_marks=tuple(others),
        is_named=header is not None,
    )


def _header_naming_positions(rows: list[Row], game: Game) -> Row | None:
    """The fullest such row above the first position; a title may use the same word."""
    named = []
    for number, fields in rows:
        is_numeric = not any(map(str.isalpha, "".join(fields)))
        if any(map(_name_rank, fields)):
            named.append((number, fields))
        elif any(_is_position(field, game) for field in fields if is_numeric or not field.isdigit()):
            break
    return max(named, key=lambda row: sum(bool(name.strip()) for name in row[1]), default=None)


def _name_rank(name: str) -> int:
    name = _plain(name).removesuffix("s")
    return len(_POSITION_NAMES) - _POSITION_NAMES.index(name) if name in _POSITION_NAMES else 0


def _position_rank(table: _Table, column: int, game: Game) -> tuple[bool, int, bool]:
    """Boards are surest, then a known name. Bare numbers are moves only under such a name, not ids."""
    values = [value for value in table.columns[column] if re.search(r"[^\d\s.]|\.\.", value)]
    readable = [value for value in values if _is_position(value, game)]
    boards = [value for value in readable if not is_move_list(value, game)]
    half = max(len(table.columns[column]), 1) / 2
    return len(boards) >= half, _name_rank(table.name(column)), len(readable) >= half


def _is_position(text: str, game: Game) -> bool:
    return _reads(without_padding(text, game), game)


def _reads(text: str, game: Game) -> bool:
    try:
        parse_position(text, game)
    except InputError:
        return False
    return True


def _header_above_positions(rows: list[Row], column: int, width: int, game: Game) -> Row | None:
    for number, fields in rows:
        if len(fields) == width:
            if _is_position(fields[column], game):
                break
            if re.fullmatch(r"[^\W\d]{3}[\w ]*", fields[column].strip()):
                return number, fields
    return None
