"""Counting games forwards, one ply at a time, with NumPy: all the boards of a ply are one array."""

from collections import Counter
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ttt_logic.game.grid import cells_of
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Player, other
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError

Column = NDArray[np.int64]
_WIDEST_PLY = 30_000_000


def count_games(position: Position, agent: str, clock: Clock) -> Counter[Player | None]:
    """The free cells are numbered afresh, so that a board is two small masks however large the game."""
    free = cells_of(position.free)
    size, everywhere = len(free), (1 << len(free)) - 1
    threats = {player: _threat_table(position, player, free, clock) for player in PLAYERS}
    totals: Counter[Player | None] = Counter()
    turn = position.turn
    boards, games = np.zeros(1, np.int64), np.ones(1, np.int64)
    for _ in free:
        mine, theirs = boards & everywhere, boards >> size
        choices = everywhere & ~(mine | theirs)
        ends, blocks = threats[turn][mine] & choices, threats[other(turn)][theirs] & choices
        if agent != "any":
            forced = (blocks != 0) & ((blocks & blocks - 1 == 0) | (agent == "strict"))
            choices = np.where(ends != 0, ends, np.where(forced, blocks, choices))
        children, counts = [], []
        for cell in range(size):
            clock.check()
            totals[turn if position.game.completing_wins else other(turn)] += int(
                games[ends >> cell & 1 == 1].sum()
            )
            plays = (choices & ~ends) >> cell & 1 == 1
            children.append(theirs[plays] | (mine[plays] | 1 << cell) << size)
            counts.append(games[plays])
            if sum(map(len, children)) > _WIDEST_PLY:
                raise LimitError(
                    "the games pass through too many positions to count; start from a fuller board"
                )
        boards, games = clock.abandoning(partial(_merged, children, counts))
        turn = other(turn)
    totals[None] += int(games.sum())
    return totals


def _threat_table(position: Position, player: Player, free: list[int], clock: Clock) -> Column:
    """For each set of new stones, the cells that would then complete a line."""
    stones = np.arange(1 << len(free), dtype=np.int64)
    table = np.zeros_like(stones)
    for own, avoid in position.game.goals[player]:
        if not (own & position.stones(other(player)) or avoid & position.stones(player)):
            clock.check()
            needed, barred = (
                sum(1 << at for at, cell in enumerate(free) if mask >> cell & 1) for mask in (own, avoid)
            )
            lacking = needed & ~stones
            completes = lacking & lacking - 1 == 0
            table |= np.where(completes & (stones & barred == 0) if barred else completes, lacking, 0)
    return table


def _merged(children: list[Column], counts: list[Column]) -> tuple[Column, Column]:
    boards, games = np.concatenate(children), np.concatenate(counts)
    order = np.argsort(boards)
    boards = boards[order]
    starts = np.flatnonzero(np.diff(boards, prepend=-1))
    return boards[starts], np.add.reduceat(games[order], starts) if len(boards) else games
