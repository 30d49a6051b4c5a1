"""The prover for the defence: it shows that there is no win, within a depth or at all, and keeps the proof."""

import os
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ttt_logic.formats.certificates import END, SEE, Certificate, Fact
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover import holding
from ttt_logic.prover.automorphisms import automorphisms
from ttt_logic.prover.bounds import NEVER
from ttt_logic.prover.holding import FIRST_FRAGMENT, LEAF, LOST, NODE_ROOM
from ttt_logic.prover.native import Array
from ttt_logic.support.bitsets import words_for
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError
from ttt_logic.support.limits import MAX_CELLS, MAX_DEFENCE_BYTES
from ttt_logic.support.progress import STATUS

Question = tuple[int, int, bool, int, bool]
"""The attacker's stones, the defender's, whether the attacker is to move, its moves, and whether by threats."""
_WIDTHS = (3, 5, 10, MAX_CELLS)
_FIRST_SLOTS, _FIRST_POOL, _MOST_ROWS = 1 << 16, 1 << 20, 1 << 23
_WORK_PER_SLICE, _WORK_WITHOUT_A_THREAD = 200_000_000, 4_000_000
_PAIRING_STEPS = 150
_SYMMETRIC_STONES = 8
TUNE = eval(os.environ.get("TUNE", "{}"))


class Defence:
    def __init__(self, game: Game, attacker: Player, clock: Clock) -> None:
        self._game, self._clock = game, clock
        self._goals = [[own for own, _ in game.goals[player]] for player in (attacker, other(attacker))]
        self._words = words_for(game.cells)
        with clock.paused():
            self._search = holding.kernel(self._words)
        self._states = np.zeros(1, holding.STATE)
        self._state = state = self._states[0]
        rows = min(_MOST_ROWS, FIRST_FRAGMENT + sum(map(len, self._goals), game.cells) * 3 * (game.cells + 2))
        self._sets = np.empty((rows + 2 * MAX_CELLS) * self._words, np.uint64)
        self._pool = np.empty(_FIRST_POOL, np.int32)
        self._pool[LEAF : LEAF + 2] = 1, END
        state["cells"], state["rows"], state["pooled"], state["pairing_steps"] = (
            game.cells,
            rows,
            2,
            TUNE.get("steps", _PAIRING_STEPS),
        )
        sizes = np.arange(MAX_CELLS + 1)
        state["weights"] = np.outer(
            [3, TUNE.get("own", 2)], np.maximum(1, 2.0**40 * TUNE.get("base", 1.3) ** -np.minimum(sizes, 40))
        )
        state["tune"] = [
            TUNE.get("super", 0),
            TUNE.get("cover", 3),
            TUNE.get("ratio", 12),
            TUNE.get("pairfirst", 1),
            TUNE.get("deep", 4),
            TUNE.get("t5", 0),
            TUNE.get("t6", 0),
            TUNE.get("t7", 0),
        ]
        self._make_table(_FIRST_SLOTS)
        self._turns = np.arange(game.cells, dtype=np.int16)[None]
        self._proved: dict[Question, tuple[list[int], int | None]] = {}
        self._attempts: dict[Question, int] = {}
        self.work = 0

    def prove(self, question: Question, budget: int) -> bool | None:
        """`None` if the budget ran out; a later call goes on. False if the widest search fails."""
        end, allowance = self.work + budget, _WORK_WITHOUT_A_THREAD
        while question not in self._proved:
            attempts = self._plan(question)
            if not question[2] and (step := self._plain_reply(question)) is not None:
                self._proved[question] = [step], None
                break
            if (tried := self._attempts.get(question, 0)) == len(attempts):
                return False
            if self.work >= end:
                return None
            if self._attempt(question, *attempts[tried], min(end - self.work, allowance)) == LOST:
                self._attempts[question] = tried + 1
            allowance = _WORK_PER_SLICE
        return True

    def has_proved(self, question: Question) -> bool:
        return question in self._proved

    def certificate(self, facts: Sequence[Fact], questions: Sequence[Question]) -> Certificate:
        """For questions that were proved, one for each fact."""
        with self._clock.paused():
            from ttt_logic.prover import holding_steps

        roots = [self._proved[question] for question in questions]
        notes = np.zeros((self._state["pooled"], 3), np.int32)
        room = sum(
            holding_steps.count_uses(self._pool, notes, node) for _, node in roots if node is not None
        ) + len(roots)
        steps, counts = np.empty(room, np.int32), np.zeros(2, np.int64)
        turns = self._turns[: (len(self._turns) + 1) // 2]
        quotients = holding_steps.quotients_of(turns)
        for first, node in roots:
            steps[counts[holding_steps.WRITTEN] :][: len(first)] = first
            counts[holding_steps.WRITTEN] += len(first)
            if node is not None:
                holding_steps.write(self._pool, notes, turns, quotients, steps, counts, node, 0)
        steps = steps[: counts[holding_steps.WRITTEN]]
        places = np.flatnonzero(steps == SEE) + 2
        used, steps[places] = np.unique(steps[places], return_inverse=True)
        return Certificate(tuple(facts), steps, turns[used].tolist())

    def _plain_reply(self, question: Question) -> int | None:
        """The one step that settles a defender's turn, if it can win at once or need not move at all."""
        mine, theirs, _, _, by_threats = question
        if by_threats and not _fragments(self._goals[0], mine, theirs, 1):
            return END
        return next((gap.bit_length() - 1 for gap in _fragments(self._goals[1], theirs, mine, 1)), None)

    def _plan(self, question: Question) -> list[tuple[int, bool]]:
        """The widths to try, each with whether the defender's own goals count."""
        _, _, _, moves, by_threats = question
        blocking = [(TUNE.get("w", _WIDTHS[0]), False)] if moves == NEVER and not by_threats else []
        return blocking + [(width, True) for width in TUNE.get("widths", _WIDTHS)]

    def _attempt(self, question: Question, width: int, counters: bool, budget: int) -> int:
        mine, theirs, attacking, moves, by_threats = question
        attackers = _fragments(self._goals[0], mine, theirs, moves)
        defenders = _fragments(
            self._goals[1] if counters else [], theirs, mine, moves - (attacking and moves < NEVER)
        )
        self._make_room()
        state, words = self._state, self._words
        rows = b"".join(gap.to_bytes(8 * words, "little") for gap in attackers + defenders)
        self._sets[FIRST_FRAGMENT * words :][: len(rows) // 8] = np.frombuffer(rows, "<u8")
        state["symmetric_levels"] = (TUNE.get("sym", _SYMMETRIC_STONES) - (mine | theirs).bit_count()) // 2
        if state["symmetric_levels"] > 0:
            self._turns = self._group
        state["symmetries"], state["pool_size"] = (len(self._turns) + 1) // 2, len(self._pool)
        state["width"], state["by_threats"], state["may_block"] = width, by_threats, TUNE.get("block", 1)
        state["work"], state["limit"] = 0, budget
        state["stored_limit"] = state["slots"] // 2 if 2 * state["stored"] <= state["slots"] else 1 << 60
        middle = FIRST_FRAGMENT + len(attackers)
        arrays = self._states, self._sets, self._pool, self._table, self._zones, self._turns.ravel()

        def search() -> int:
            return int(self._search(*arrays, (0,) * words, middle, middle + len(defenders), moves, attacking))

        self._clock.check()
        quick = budget <= _WORK_WITHOUT_A_THREAD
        node = search() if quick else self._clock.wait_for(search, lambda: state.__setitem__("limit", 0))
        self.work += int(state["work"])
        if node >= 0:
            self._proved[question] = [] if attacking else [int(state["move"])], node
        STATUS.info("Looking for a defence: %s positions, %s replies at each", f"{state['stored']:,}", width)
        return node

    @cached_property
    def _group(self) -> Array:
        """The symmetries, and then their inverses."""
        turns = np.array(automorphisms(self._game), np.int16)
        return np.concatenate([turns, np.argsort(turns).astype(np.int16)])

    def _make_table(self, slots: int) -> None:
        self._state["slots"] = slots
        self._table, self._zones = np.zeros(3 * slots, np.int64), np.empty(slots * self._words, np.uint64)

    def _make_room(self) -> None:
        state = self._state
        if state["pooled"] + 2 * NODE_ROOM > len(self._pool):
            if 2 * self._pool.nbytes > MAX_DEFENCE_BYTES:
                raise LimitError(f"the defence would pass the limit of {MAX_DEFENCE_BYTES >> 20:,} MB")
            self._pool = np.concatenate([self._pool, np.empty_like(self._pool)])
        if (
            2 * state["stored"] > state["slots"]
            and 4 * (self._table.nbytes + self._zones.nbytes) <= MAX_DEFENCE_BYTES
        ):
            entries, zones = self._table.reshape(-1, 3), self._zones.reshape(-1, self._words)
            self._make_table(4 * len(entries))
            filled = np.flatnonzero(entries[:, 0])
            slots = (entries[filled, 0].view(np.uint64) >> np.uint64(20)).astype(np.int64) & (
                state["slots"] - 1
            )
            self._table.reshape(-1, 3)[slots], self._zones.reshape(-1, self._words)[slots] = (
                entries[filled],
                zones[filled],
            )


def _fragments(goals: list[int], own: int, others: int, reach: int) -> list[int]:
    lacking = ~own
    return [gap for goal in goals if not goal & others and (gap := goal & lacking).bit_count() <= reach]
