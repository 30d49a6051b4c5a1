"""A game: a board, its lines and what completing one means."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ttt_logic.game.grid import Grid, mask_of

Player = Literal["O", "X"]
PLAYERS: tuple[Player, Player] = ("O", "X")


def other(player: Player) -> Player:
    return "X" if player == "O" else "O"


@dataclass(frozen=True)
class Game:
    """The rules of one game. Make one with `parse_game`.

    In `misere` games, Notakto among them, completing a line loses.
    """

    name: str
    first: Player
    grid: Grid = field(compare=False, repr=False)
    lines: tuple[tuple[int, ...], ...] = field(compare=False, repr=False)
    misere: bool = field(default=False, compare=False, repr=False)
    notakto: bool = field(default=False, compare=False, repr=False)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def cells(self) -> int:
        return self.grid.cells

    @cached_property
    def full_mask(self) -> int:
        return (1 << self.cells) - 1

    @cached_property
    def line_masks(self) -> tuple[int, ...]:
        return tuple(mask_of(line) for line in self.lines)

    @cached_property
    def lines_through(self) -> tuple[tuple[int, ...], ...]:
        """For each cell, the masks of the lines that hold it."""
        through: list[list[int]] = [[] for _ in range(self.cells)]
        for line, mask in zip(self.lines, self.line_masks, strict=True):
            for cell in line:
                through[cell].append(mask)
        return tuple(map(tuple, through))

    @cached_property
    def layer_masks(self) -> tuple[int, ...]:
        size = self.grid.width * self.grid.height
        return tuple(((1 << size) - 1) << layer * size for layer in range(self.grid.layers))

    def mark_of(self, player: Player) -> Player:
        """What the player writes on the board."""
        return "X" if self.notakto else player
