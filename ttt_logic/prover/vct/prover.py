"""The prover of wins by threes that needs no depth, for five in a row."""

from collections.abc import Sequence
from math import inf

import numpy as np

from ttt_logic.formats.certificates import Certificate, Fact
from ttt_logic.game.forcing import By
from ttt_logic.game.grid import cells_of
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.bounds import NEVER
from ttt_logic.prover.growth import grown
from ttt_logic.prover.native import Array
from ttt_logic.prover.steps import Steps
from ttt_logic.prover.vct.board import ATTACKER, DEFENDER, FREE, NO_CELL, STATE
from ttt_logic.prover.vct.estimates import WORTH
from ttt_logic.prover.vct.graph import EDGE, NODE, UNVISITED, rehash
from ttt_logic.prover.vct.proof_numbers import search
from ttt_logic.prover.vct.shapes import HALF_BITS, REACH, shape_table
from ttt_logic.prover.vct.steps import Writer
from ttt_logic.support.clock import Clock
from ttt_logic.support.limits import MAX_CELLS, allow_deep_recursion
from ttt_logic.support.progress import STATUS

_SLICE, _WORK_BETWEEN_REPORTS = 5_000_000, 50_000_000
"""The kernel comes back after each slice of work, so the clock and Ctrl-C need no thread."""
_FIRST_NODES = 1 << 12
_SPARE_EDGES = 4 * MAX_CELLS
"""More than the search adds between two looks at its room."""
_WORK_TO_SET_UP = 8000
_HORIZON_KEY = 0x5851F42D4C957F2D
_WAYS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Vct:
    """Boards are the attacker's stones and the defender's. What one search learns serves the later ones."""

    def __init__(self, game: Game, attacker: Player, clock: Clock) -> None:
        self.work = 0
        self._clock, self._cells = clock, game.cells
        self._state = state = np.zeros(1, STATE)[0]
        self._nodes, self._edges = np.zeros(_FIRST_NODES, NODE), np.zeros(8 * _FIRST_NODES, EDGE)
        self._proofs: dict[tuple[int, int, bool, By], int] = {}
        self._slots = np.zeros(2 * _FIRST_NODES, np.int32)
        state["nodes"], state["cells"], state["restricted"] = UNVISITED + 1, game.cells, FREE
        state["answer"] = state["follow_up"] = NO_CELL
        state["keys"] = np.random.default_rng(0).integers(0, 1 << 63, state["keys"].shape)
        state["worth"][:, :, ::3] = WORTH
        for side, player in ((ATTACKER, attacker), (DEFENDER, other(attacker))):
            state["table"][side] = shape_table(side, any(avoid for _, avoid in game.goals[player]))
            if player == game.restricted:
                state["restricted"] = side
        self._lay_out_lines(game.grid.width, game.grid.height)

    def prove(
        self, mine: int, theirs: int, attacking: bool, budget: int, moves: int = NEVER, by: By = By.THREES
    ) -> bool | None:
        """Seek a win within so many moves. With `By.ANY`, one move in each line of play may threaten nothing.

        `None` if the budget ran out, and a later call goes on. `False` if no call will find a win, which
        does not show that there is none.
        """
        board, state, end = (mine, theirs, attacking), self._state, self.work + budget
        if moves < NEVER and self._proofs and not self.has_proved(*board, moves, by):
            self.prove(*board, 0, NEVER, by)  # the position may lie inside an earlier proof
        if self.has_proved(*board, moves, by):
            return True
        self._set_up(mine, theirs, attacking, moves)
        state["quiet"] = by is By.ANY
        root = ATTACKER if attacking else DEFENDER, NO_CELL, NO_CELL, 1.0, inf, inf
        while moves > 0 and self._make_room():
            self._clock.check()
            state["work"], state["limit"] = self.work, min(end, self.work + _SLICE)
            number = search(state, self._nodes, self._edges, self._slots, *root)
            proof, disproof = self._nodes[["proof", "disproof"]].item(number)
            before, self.work = self.work, int(state["work"])
            if not proof:
                for kind in (by, By.ANY):
                    if not self.has_proved(*board, self._depth(number), kind):
                        self._proofs[*board, kind] = number
            if not proof or not disproof:
                return not proof
            if before // _WORK_BETWEEN_REPORTS != self.work // _WORK_BETWEEN_REPORTS:
                STATUS.info("Seeking a win%s: %s positions", by.suffix, f"{state['nodes']:,}")
            if self.work >= end:
                return None
        return False

    def has_proved(self, mine: int, theirs: int, attacking: bool, moves: int, by: By) -> bool:
        number = self._proofs.get((mine, theirs, attacking, by))
        return number is not None and self._depth(number) <= moves

    def win(self, mine: int, theirs: int, attacking: bool, by: By = By.THREES) -> tuple[int, int]:
        """Once proved: the attacker's moves in the proof's longest line, and its first move or -1."""
        node = self._nodes[self._proofs[mine, theirs, attacking, by]]
        move = self._edges[node["chain" if node["length"] else "first"]]["cell"] if attacking else NO_CELL
        return int(node["depth"]), int(move)

    def certificate(self, facts: Sequence[Fact], steps: Steps) -> Certificate:
        """For wins from positions that have been proved."""
        allow_deep_recursion()
        roots = [(self._proofs[*fact.board, fact.by], fact.position.turn == fact.player) for fact in facts]
        Writer(self._nodes, self._edges, steps).write(roots)
        return Certificate(tuple(facts), list(steps), [tuple(range(self._cells))])

    def _depth(self, number: int) -> int:
        return int(self._nodes[number]["depth"])

    def _lay_out_lines(self, width: int, height: int) -> None:
        state, lines = self._state, list[int]()
        points = [(y, x) for y in range(height) for x in range(width)]
        on_board = set(points)
        for way, (down, across) in enumerate(_WAYS):
            state["step"][way] = step = down * width + across
            for y, x in points:
                if (y - down, x - across) not in on_board:
                    length = sum(
                        (y + n * down, x + n * across) in on_board for n in range(max(width, height))
                    )
                    cells, line = y * width + x + step * np.arange(length), len(lines)
                    state["line_start"][line], state["line_way"][line] = cells[0], way
                    state["line_of"][cells, way], state["shift_of"][cells, way] = line, 2 * np.arange(length)
                    walls = (1 << HALF_BITS) - 1
                    lines.append(walls | walls << 2 * (REACH + length))
        state["line_count"] = len(lines)
        self._empty_lines: Array = np.array(lines)

    def _set_up(self, mine: int, theirs: int, attacking: bool, moves: int) -> None:
        """Searches share their nodes if they allow the attacker the same number of stones in the end."""
        state = self._state
        is_bounded = moves < By.THREES.most_moves(self._cells - (mine | theirs).bit_count(), attacking)
        horizon = mine.bit_count() + moves if is_bounded else 0
        lines = state["lines"][: len(self._empty_lines)]
        state["stone"], lines[:] = FREE, self._empty_lines
        state["left"], state["hash"] = moves if is_bounded else NEVER, horizon * _HORIZON_KEY % (1 << 63)
        for side, stones in ((ATTACKER, mine), (DEFENDER, theirs)):
            cells = list(cells_of(stones))
            state["stone"][cells] = side
            state["hash"] ^= np.bitwise_xor.reduce(state["keys"][side, cells])
            shifts = state["shift_of"][cells].astype(np.int64) + HALF_BITS
            np.add.at(lines, state["line_of"][cells], side + 1 << shifts)
        self.work += _WORK_TO_SET_UP

    def _make_room(self) -> bool:
        self._slots, has_room = grown(
            self._state, self._nodes, self._edges, self._slots, rehash, _SPARE_EDGES
        )
        return has_room
