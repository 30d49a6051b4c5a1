"""Positions as people write them."""

from ttt_logic.game.grid import mask_of
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game


def parse_position(
    text: "str | Position", game: "str | Game | None" = None, first: str | None = None
) -> Position:
    """Read a position. A `Position` passes through, and brings its own game."""
    if isinstance(text, Position):
        return text
    rules = parse_game(game or "3x3", first)
    position = Position.start(rules)
    if text == "start" or text.isdigit():
        for digit in text.removeprefix("start"):
            position = position.play(int(digit))
        return position
    board, turn = text.replace("/", "").split()
    o, x = (mask_of(cell for cell, mark in enumerate(board) if mark == player) for player in "OX")
    return Position(rules, o, x, "O" if turn == "O" else "X")
