"""The games that this search can take. Asking loads no compiled code."""

from ttt_logic.game.rules import Game

LONGEST_SIDE = 21
"""A line and the walls at its ends must fit in 63 bits."""


def suits_vct(game: Game) -> bool:
    grid = game.grid
    is_flat = not (grid.torus or grid.cube) and max(grid.width, grid.height) <= LONGEST_SIDE
    return (
        game.is_five_in_a_row
        and is_flat
        and game.completing_wins
        and game.lines_of("O") == game.lines_of("X")
    )
