"""How a position could have come about: a move order, or the reason that there is none."""

from functools import reduce
from operator import and_

from ttt_logic.game.grid import cells_of
from ttt_logic.game.notation import cell_names
from ttt_logic.game.position import Position
from ttt_logic.game.rules import other


def why_impossible(position: Position) -> str | None:
    game, turn = position.game, position.turn
    if game.notakto:
        stones = position.x.bit_count()
        if (stones % 2 == 0) != (turn == game.first):
            return f"{game.first} moves first, so after {_stones(stones)} it is {other(turn)}'s turn"
    else:
        opener, second = (position.stones(mark).bit_count() for mark in (game.first, other(game.first)))
        counts = f"{game.first} moves first and has {_stones(opener)}, and {other(game.first)} has {second}"
        if opener - second not in (0, 1):
            return f"{counts}, but the players alternate"
        if (opener == second) != (turn == game.first):
            return f"{counts}, so it is {other(turn)}'s turn"
        if position.lines(turn):
            line = cell_names(game, cells_of(position.lines(turn)[0]))
            return f"{turn}'s line ({line}) ended the game before {other(turn)}'s last move"
    if 0 in _last_moves(position):
        return f"{game.mark_of(other(turn))} has lines that no single move can have completed together"
    return None


def move_order(position: Position) -> list[int]:
    """A game that leads to a reachable position."""
    game = position.game
    finishing = [cells_of(cells)[0] for cells in _last_moves(position)]

    def moves(stones: int) -> list[int]:
        return sorted(cells_of(stones), key=finishing.__contains__)

    if game.notakto:
        return moves(position.x)
    order = cells_of(position.o | position.x)
    order[::2], order[1::2] = moves(position.stones(game.first)), moves(position.stones(other(game.first)))
    return order


def history(position: Position) -> str:
    """One sentence on whether play can reach the position."""
    if reason := why_impossible(position):
        return f"Impossible: {reason}."
    order = move_order(position)
    return f"Reachable by {cell_names(position.game, order)}." if order else "Reachable: it is the start."


def _last_moves(position: Position) -> list[int]:
    """For each board that has lines, the cells that lie on them all."""
    game = position.game
    lines = position.lines(game.mark_of(other(position.turn)))
    boards = (
        [line for line in lines if line & board] for board in (game.layer_masks if game.notakto else [-1])
    )
    return [reduce(and_, board) for board in boards if board]


def _stones(count: int) -> str:
    return f"{count} stone{'s' * (count != 1)}"
