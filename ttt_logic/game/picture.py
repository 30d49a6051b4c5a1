"""A board as SVG."""

import textwrap
from collections.abc import Sequence
from html import escape

from ttt_logic.game.grid import cells_of
from ttt_logic.game.notation import coordinate, shows_coordinates
from ttt_logic.game.rules import PLAYERS, Game, Player

COLOURS = {"O": "#1d5fb4", "X": "#c8401e"}
_PAPER, _RULE, _INK, _LIT = "#fffdf7", "#b9b2a0", "#4a463c", "#fdeeb3"
_CELL, _GAP, _TEXT = 40, 24, 15
_LAYERS_ACROSS = 4


class Canvas:
    def __init__(self, game: Game, o: int, x: int) -> None:
        self._game, self._grid, self._marks = game, game.grid, {"O": o, "X": x}
        self._free, self._labelled = game.full_mask & ~(o | x), shows_coordinates(game)
        self._margin = 28 if self._labelled else 12
        across, down = min(self._grid.layers, _LAYERS_ACROSS), -(-self._grid.layers // _LAYERS_ACROSS)
        self._width = 2 * self._margin + across * (self._grid.width * _CELL + _GAP) - _GAP
        self._height = 12 + self._margin + down * (self._grid.height * _CELL + _GAP) - _GAP

    def draw(
        self, moves: Sequence[tuple[int, Player]], lit: set[int], title: str, caption: str | None
    ) -> str:
        """`moves` are numbered, and the cells in `lit` stand out."""
        played = [self._numbered(cell, mark, number) for number, (cell, mark) in enumerate(moves, 1)]
        shapes = [
            f'<rect x="{x}" y="{y}" width="{_CELL}" height="{_CELL}" fill="{_LIT}"/>'
            for x, y in map(self._corner, sorted(lit))
        ]
        shapes += [
            self._rules(),
            *self._labels({cell for cell, _ in moves}),
            *map(self._stones, PLAYERS),
            *played,
        ]
        words = "".join(char if char.isprintable() else " " for char in caption or "")
        size = max(11, min(2 * _TEXT, self._width // 24))
        rows = textwrap.wrap(words, max(8, int(1.7 * self._width / size)))
        shapes += (
            self._text(self._width / 2, self._height + (at + 0.5) * 1.3 * size, row, size, _INK)
            for at, row in enumerate(rows)
        )
        height = self._height + round(len(rows) * 1.3 * size) + 8 * bool(rows)
        scale = max(0.8, min(1.6, 260 / self._width))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self._width} {height}" '
            f'width="{round(self._width * scale)}" height="{round(height * scale)}" role="img" '
            f'font-family="system-ui, sans-serif" text-anchor="middle">'
            f"<title>{escape(title)}</title>"
            f'<rect width="{self._width}" height="{height}" rx="8" fill="{_PAPER}"/>{"".join(shapes)}</svg>\n'
        )

    def _corner(self, cell: int) -> tuple[int, int]:
        grid = self._grid
        layer, row, column = grid.point_of(cell)
        down, across = divmod(layer, _LAYERS_ACROSS)
        left, top = across * (grid.width * _CELL + _GAP), down * (grid.height * _CELL + _GAP)
        return self._margin + left + column * _CELL, 12 + top + row * _CELL

    def _rules(self) -> str:
        grid = self._grid
        strokes: list[str] = []
        for layer in range(grid.layers):
            x, y = self._corner(grid.cell_at((layer, 0, 0)))
            strokes += (f"M{x} {y + row * _CELL}h{grid.width * _CELL}" for row in range(grid.height + 1))
            strokes += (
                f"M{x + column * _CELL} {y}v{grid.height * _CELL}" for column in range(grid.width + 1)
            )
        return f'<path d="{"".join(strokes)}" stroke="{_RULE}" stroke-width="1.2" stroke-linecap="square"/>'

    def _labels(self, covered: set[int]) -> list[str]:
        """Coordinates round the edge, or else each free cell's number in its corner."""
        game, grid = self._game, self._grid
        if not self._labelled:
            free = (cell for cell in cells_of(self._free) if cell not in covered)
            return [
                self._text(x + 9, y + 8, str(cell), 8, "#8a8473")
                for cell in free
                for x, y in [self._corner(cell)]
            ]
        labels = []
        for cell in grid.column_of(0):
            x, y = self._corner(cell)
            labels.append(self._text(x - 13, y + _CELL / 2, coordinate(game, cell)[1:], 13, _INK))
        for cell in grid.row_of(game.cells - 1):
            x, y = self._corner(cell)
            labels.append(self._text(x + _CELL / 2, y + _CELL + 12, coordinate(game, cell)[0], 13, _INK))
        return labels

    def _stones(self, mark: Player) -> str:
        outline = "m9 20a11 11 0 1 0 22 0a11 11 0 1 0-22 0" if mark == "O" else "m10 10l20 20m0-20l-20 20"
        path = "".join(f"M{x} {y}{outline}" for x, y in map(self._corner, cells_of(self._marks[mark])))
        style = f'fill="none" stroke="{COLOURS[mark]}" stroke-width="4.5" stroke-linecap="round"'
        return f'<path d="{path}" {style}/>' if path else ""

    def _numbered(self, cell: int, mark: Player, number: int) -> str:
        """A disc for O and a square for X, so that they differ in grey print too."""
        x, y = self._corner(cell)
        style = f'rx="{13 if mark == "O" else 3}" fill="{COLOURS[mark]}"'
        badge = f'<rect x="{x + 7}" y="{y + 7}" width="26" height="26" {style}/>'
        return badge + self._text(x + _CELL / 2, y + _CELL / 2, str(number), _TEXT, "#fff")

    def _text(self, x: float, y: float, text: str, size: int, colour: str) -> str:
        place = f'x="{x:g}" y="{y + 0.35 * size:.1f}"'
        return f'<text {place} font-size="{size}" fill="{colour}">{escape(text)}</text>'
