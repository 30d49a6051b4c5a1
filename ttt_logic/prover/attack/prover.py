"""The prover of wins that needs no depth, for games in which passing never helps."""

from collections.abc import Sequence
from math import inf

import numpy as np

from ttt_logic.formats.certificates import KEEP, SEE, Certificate, Fact
from ttt_logic.game.grid import cells_of
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.attack.board import (
    DEFENDER_TO_MOVE,
    EDGE,
    GAP_SHIFT,
    LACKS_BITS,
    NODE,
    SPOILT,
    STATE,
    UNVISITED,
)
from ttt_logic.prover.attack.proof_numbers import rehash, search
from ttt_logic.prover.attack.steps import KEPT_FIELDS, KEPT_ORDER, KEPT_STEP, walk
from ttt_logic.prover.automorphisms import automorphisms
from ttt_logic.prover.board import ATTACKER, DEFENDER, FREE, NO_CELL
from ttt_logic.prover.growth import grown
from ttt_logic.prover.native import Array, packed_lists
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError
from ttt_logic.support.limits import MAX_CELLS, MAX_PROOF_STEPS
from ttt_logic.support.policy import LARGEST_GROUP
from ttt_logic.support.progress import STATUS

_SLICE, _WORK_BETWEEN_REPORTS = 5_000_000, 50_000_000
"""The kernel comes back after each slice of work, so the clock and Ctrl-C need no thread."""
_FIRST_NODES, _FIRST_STEPS = 1 << 12, 1 << 16
_WORK_PER_STEP = 30
_SPARE_EDGES = MAX_CELLS * MAX_CELLS
"""More than one step of the search can add: a chain for each reply."""


class Attack:
    """Boards are the attacker's stones and the defender's. What one search learns serves the later ones."""

    def __init__(self, game: Game, attacker: Player, clock: Clock) -> None:
        self.work = 0
        self._clock, self._cells = clock, game.cells
        self._state = state = np.zeros(1, STATE)[0]
        self._nodes, self._edges = np.zeros(_FIRST_NODES, NODE), np.zeros(2 * _SPARE_EDGES, EDGE)
        self._slots = np.zeros(2 * _FIRST_NODES, np.int32)
        state["nodes"] = state["edges"] = 1  # 0 is `UNVISITED`
        state["block"] = NO_CELL
        self._lay_out_sets(game.lines_of(attacker), game.lines_of(other(attacker)))

        self._images = images = np.array(automorphisms(game))
        state["cells"], state["group"] = game.cells, len(images)
        state["image"][: len(images), : game.cells] = images
        state["source"][: len(images), : game.cells] = np.argsort(images)
        keys = np.random.default_rng(0).integers(0, 1 << 64, (2, game.cells), dtype=np.uint64)
        state["keys"][:, : game.cells, : len(images)] = keys[:, images.T]

    def prove(self, mine: int, theirs: int, attacking: bool, budget: int) -> bool | None:
        """`None` if the budget ran out, and a later call goes on. `False` if no call will find a win."""
        state, end = self._state, self.work + budget
        side = self._set_up(mine, theirs, attacking)
        while True:
            self._clock.check()
            if not self._make_room():
                return self._proved(side) is not None
            state["work"], state["limit"] = self.work, min(end, self.work + _SLICE)
            state["stopped"] = state["step_room"] = 0
            root = self._nodes[search(*self._arrays, side, 0, inf, inf)].copy()
            before, self.work = self.work, int(state["work"])
            if not root["proof"] or not root["disproof"]:
                return not root["proof"]
            if before // _WORK_BETWEEN_REPORTS != self.work // _WORK_BETWEEN_REPORTS:
                STATUS.info(
                    "Seeking a win: %s positions, proof number %.3g, disproof number %.3g, width %d",
                    f"{state['nodes']:,}",
                    root["proof"],
                    root["disproof"],
                    state["widest"],
                )
            if self.work >= end:
                return None

    def win(self, mine: int, theirs: int, attacking: bool) -> tuple[int, int]:
        """Once proved: the attacker's moves in the proof's longest line, and its first move or -1."""
        node = self._nodes[self._require_proved(mine, theirs, attacking)]
        if not attacking:
            return int(node["depth"]), NO_CELL
        symmetry = self._state["hashes"][: len(self._images)].argmin()
        return int(node["depth"]), int(self._state["source"][symmetry, self._edges[node["first"]]["cell"]])

    def certificate(self, facts: Sequence[Fact]) -> Certificate:
        """For wins from positions that have been proved."""
        room = min(_FIRST_STEPS + self.work // _WORK_PER_STEP, MAX_PROOF_STEPS // 10)
        written = self._write(facts, room)
        count = int(self._state["steps"])
        if count > room:
            room, written = count, self._write(facts, count)
        steps, kept = written[:count], written[room:].reshape(-1, KEPT_FIELDS)

        # Number the nodes that are seen again, and drop the other `KEEP`s.
        sees = np.flatnonzero(steps == SEE)
        seen = kept[steps[sees + 1]]
        steps[sees + 1] = np.unique(seen[:, KEPT_ORDER], return_inverse=True)[1]
        wanted = steps != KEEP
        wanted[seen[:, KEPT_STEP]] = True

        pairs, places = np.unique(steps[sees + 2], return_inverse=True)
        symmetries: dict[tuple[int, ...], int] = {}
        numbers = []
        for here, there in zip(*np.divmod(pairs, LARGEST_GROUP), strict=True):
            symmetry = tuple(self._state["source"][there, self._images[here]].tolist())
            numbers.append(symmetries.setdefault(symmetry, len(symmetries)))
        steps[sees + 2] = np.array(numbers, np.int32)[places]
        return Certificate(tuple(facts), steps[wanted], list(symmetries))

    @property
    def _arrays(self) -> tuple[Array, Array, Array, Array, Array]:
        return self._state, self._lists, self._nodes, self._edges, self._slots

    def _lay_out_sets(self, attackers: Sequence[Sequence[int]], defenders: Sequence[Sequence[int]]) -> None:
        sets, mine, theirs = list(dict.fromkeys([*attackers, *defenders])), set(attackers), set(defenders)
        through: list[list[int]] = [[] for _ in range(self._cells)]
        for number, cells in enumerate(sets):
            for cell in cells:
                through[cell].append(number)
        self._lists, self._state["sets"] = packed_lists([*sets, *through]), len(sets)
        self._through = [np.array(numbers, np.intp) for numbers in through]
        self._empty_tallies = np.array(
            [
                len(cells) + SPOILT * (cells not in mine)
                | len(cells) + SPOILT * (cells not in theirs) << LACKS_BITS
                | sum(cells) << GAP_SHIFT
                for cells in sets
            ],
            np.int64,
        )

    def _set_up(self, mine: int, theirs: int, attacking: bool) -> int:
        """Put the stones down, and say which side is to move."""
        state, group = self._state, len(self._images)
        tally, hashes = state["tally"][: len(self._empty_tallies)], state["hashes"][:group]
        state["stone"], tally[:], hashes[:] = FREE, self._empty_tallies, 0
        for side, stones in ((ATTACKER, mine), (DEFENDER, theirs)):
            change = (SPOILT << (1 - side) * LACKS_BITS) - (1 << side * LACKS_BITS)
            cells = list(cells_of(stones))
            state["stone"][cells] = side
            hashes ^= np.bitwise_xor.reduce(state["keys"][side, cells, :group])
            for cell in cells:
                tally[self._through[cell]] += change - (cell << GAP_SHIFT)
        self.work += 2000 + 100 * (mine | theirs).bit_count()
        return ATTACKER if attacking else DEFENDER

    def _proved(self, side: int) -> int | None:
        """The number of the node of the position that is set up, if it is proved."""
        key = int(self._state["hashes"][: len(self._images)].min()) ^ side * DEFENDER_TO_MOVE
        slot = key % len(self._slots)
        while (number := int(self._slots[slot])) != UNVISITED:
            if int(self._nodes[number]["key"]) == key:
                return None if self._nodes[number]["proof"] else number
            slot = (slot + 1) % len(self._slots)
        return None

    def _require_proved(self, mine: int, theirs: int, attacking: bool) -> int:
        number = self._proved(self._set_up(mine, theirs, attacking))
        if number is None:
            raise ValueError("no win has been proved from this position")
        return number

    def _make_room(self) -> bool:
        self._slots, has_room = grown(
            self._state, self._nodes, self._edges, self._slots, rehash, _SPARE_EDGES
        )
        return has_room

    def _write(self, facts: Sequence[Fact], room: int) -> Array:
        """The steps, as far as they fit in `room`, and after that the record of the kept nodes."""
        state = self._state
        written = np.zeros(room + KEPT_FIELDS * int(state["nodes"]), np.int32)
        state["steps"], state["kept"], state["step_room"] = 0, 0, room
        state["walk_limit"], state["unmarked"] = MAX_PROOF_STEPS, -1

        def write_all() -> None:
            for fact in facts:
                position, attacking = fact.position, fact.position.turn == fact.player
                self._require_proved(
                    position.stones(fact.player), position.stones(other(fact.player)), attacking
                )
                if state["steps"] > state["walk_limit"]:
                    break
                walk(*self._arrays, written, ATTACKER if attacking else DEFENDER, 0)

        self._clock.wait_for(write_all, lambda: state.__setitem__("walk_limit", -1))
        if state["steps"] > MAX_PROOF_STEPS:
            raise LimitError(f"the proof has more steps than the limit of {MAX_PROOF_STEPS:,}")
        return written
