"""Showing that there is no win, within a depth or at all, and keeping the proof."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ttt_logic.formats.certificates import BLOCK, END, GIVE, PAIRS, PASS, SEE, Certificate, Fact
from ttt_logic.game.forcing import By
from ttt_logic.game.grid import cells_of
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.automorphisms import automorphisms
from ttt_logic.prover.bounds import NEVER, Question
from ttt_logic.prover.defence.search import ENTRY, LOST, kernel
from ttt_logic.prover.defence.state import FIRST_FRAGMENT, LEAF, NODE_ROOM, STATE, ZONE
from ttt_logic.prover.native import SLOT_SHIFT, Array
from ttt_logic.support.bitsets import words_for
from ttt_logic.support.clock import Clock
from ttt_logic.support.limits import MAX_CELLS, MAX_DEFENCE_BYTES
from ttt_logic.support.policy import SAT_PAIRING_CELLS, SYMMETRIC_STONES
from ttt_logic.support.progress import STATUS

_WIDTHS = ((0, 3), (4, 1), (8, 2), (MAX_CELLS, 3))
"""The replies to try in each attempt: when the defender's own goals count, if they do, and when blocking."""
_WEIGHTS = (((1, 2.5), (0.5, 2.5)), ((1, 1.3), (0, 1)), ((1, 2), (0.5, 2)))
"""As in the state's `weights`: a factor, and what each cell that a fragment lacks divides it by."""
_FIRST_SLOTS, _FIRST_POOL, _MOST_ROWS = 1 << 16, 1 << 20, 1 << 23
_WORK_PER_SLICE, _WORK_WITHOUT_A_THREAD = 200_000_000, 4_000_000
_PAIRING_CONFLICTS = 20_000


class Defence:
    def __init__(self, game: Game, attacker: Player, clock: Clock) -> None:
        self._game, self._clock, self._words = game, clock, words_for(game.cells)
        self._goals = [[own for own, _ in game.goals[player]] for player in (attacker, other(attacker))]
        self._search = kernel(self._words)
        self._state = state = np.zeros(1, STATE)[0]
        rows = min(_MOST_ROWS, FIRST_FRAGMENT + sum(map(len, self._goals), game.cells) * 3 * (game.cells + 2))
        self._sets = np.empty((rows + 2 * MAX_CELLS, self._words), np.uint64)
        self._turns = np.arange(game.cells, dtype=np.int16)[None]
        state["cells"], state["rows"] = game.cells, rows
        sizes = np.minimum(np.arange(MAX_CELLS + 1), 40)
        state["weights"] = [
            [np.maximum(1, factor * 2.0**40 / base**sizes) for factor, base in row] for row in _WEIGHTS
        ]
        self._proved: dict[Question, tuple[list[int], int | None]] = {}
        """The first steps of each proof, and the node that follows them."""
        self._attempts: dict[Question, int] = {}
        self.work = 0
        self.forget()

    def forget(self) -> None:
        self._proved.clear()
        self._attempts.clear()
        self._pool = np.empty(_FIRST_POOL, np.int32)
        self._pool[LEAF : LEAF + 2] = 1, END
        self._state["pooled"], self._state["stored"], self.is_full = 2, 0, False
        self._make_table(_FIRST_SLOTS)

    def prove(self, question: Question, budget: int) -> bool | None:
        """`None` if the budget ran out; a later call goes on. False if every width fails, or `is_full`."""
        end, allowance = self.work + budget, _WORK_WITHOUT_A_THREAD
        if question not in self._attempts and (steps := self._without_search(question)):
            self._proved[question] = steps, None
        if question not in self._proved and (passed := self._proved.get(question._replace(attacking=True))):
            self._proved[question] = [PASS, *passed[0]], passed[1]
        # Only blocking is worth an attempt of its own where the search has zones.
        self._attempts.setdefault(question, int(question.moves < NEVER or question.by is By.THREATS))
        while question not in self._proved:
            self._make_room()
            if self._attempts[question] == len(_WIDTHS) or self.is_full:
                return False
            if self.work >= end:
                return None
            self._attempt(question, min(end - self.work, allowance))
            allowance = _WORK_PER_SLICE
        return True

    def failures(self, question: Question) -> int:
        return self._attempts.get(question, 0)

    def has_proved(self, question: Question) -> bool:
        return question in self._proved

    def certificate(self, facts: Sequence[Fact], questions: Sequence[Question]) -> Certificate:
        """For questions that were proved, one for each fact."""
        with self._clock.paused():
            from ttt_logic.prover.defence import steps as writing

        roots = [self._proved[question] for question in questions]
        notes = np.zeros((self._state["pooled"], 2), np.int32)
        room = sum(len(first) for first, _ in roots)
        room += sum(writing.count_uses(self._pool, notes, node) for _, node in roots if node is not None)
        steps, counts = np.empty(room, np.int32), np.zeros(2, np.int64)
        turns = self._turns[: (len(self._turns) + 1) // 2]
        quotients = writing.quotients_of(turns)
        for first, node in roots:
            steps[counts[writing.WRITTEN] :][: len(first)] = first
            counts[writing.WRITTEN] += len(first)
            if node is not None:
                writing.write(self._pool, notes, turns, quotients, steps, counts, node, 0)
        steps = steps[: counts[writing.WRITTEN]]
        places = np.flatnonzero(steps == SEE) + 2
        used, steps[places] = np.unique(steps[places], return_inverse=True)
        return Certificate(tuple(facts), steps, turns[used].tolist())

    def _without_search(self, question: Question) -> list[int] | None:
        """The steps, if the defender need not move, wins at once, or has a pairing that SAT finds."""
        mine, theirs, attacking, moves, by = question
        by_threats = by is By.THREATS
        if not attacking:
            if by_threats and not any(_fragments(self._goals[0], mine, theirs, 1)):
                return [END]
            for gap in _fragments(self._goals[1], theirs, mine, 1):
                return cells_of(gap)
        if (
            moves == NEVER
            and not by_threats
            and self._game.cells - (mine | theirs).bit_count() > SAT_PAIRING_CELLS
        ):
            from ttt_logic.logic.pairs import likely_pairing

            fragments = list(map(cells_of, _fragments(self._goals[0], mine, theirs, moves)))
            if (pairs := likely_pairing(fragments, self._clock, _PAIRING_CONFLICTS)) is not None:
                return [PASS] * (not attacking) + [
                    PAIRS,
                    *(cell for pair in pairs for cell in pair),
                    END,
                    END,
                ]
        return None

    def _attempt(self, question: Question, budget: int) -> None:
        mine, theirs, attacking, moves, by = question
        by_threats = by is By.THREATS
        state, (countering, blocking) = self._state, _WIDTHS[self._attempts[question]]
        attackers = list(_fragments(self._goals[0], mine, theirs, moves))
        their_reach = moves - (attacking and moves < NEVER)
        defenders = list(_fragments(self._goals[1] if countering else [], theirs, mine, their_reach))
        middle = FIRST_FRAGMENT + len(attackers)
        rows = FIRST_FRAGMENT, middle, middle + len(defenders)
        words = b"".join(gap.to_bytes(8 * self._words, "little") for gap in attackers + defenders)
        self._sets[rows[0] : rows[2]] = np.frombuffer(words, "<u8").reshape(-1, self._words)
        state["symmetric_depth"] = (SYMMETRIC_STONES - (mine | theirs).bit_count()) // 2
        if state["symmetric_depth"] > 0:
            self._turns = self._group
        for name in ("sets", "pool", "table", "zones", "turns"):
            state[name] = getattr(self, f"_{name}").ctypes.data
        state["symmetries"], state["by_threats"] = (len(self._turns) + 1) // 2, by_threats
        state["widths"] = (countering, blocking) if defenders else (max(countering, blocking),) * 2
        state["work"], state["limit"] = 0, budget

        def search() -> int:
            return int(self._search(state, (0,) * self._words, 0, 0, rows, moves, attacking, not countering))

        self._clock.check()
        if budget <= _WORK_WITHOUT_A_THREAD:
            node = search()
        else:
            STATUS.info("Looking for a defence: %s positions", f"{state['stored']:,}")
            node = self._clock.wait_for(search, lambda: state.__setitem__("limit", 0))
        self.work += int(state["work"])
        self._attempts[question] += node == LOST
        if node >= 0:
            first = [] if attacking else [int(state["move"])]
            if moves == NEVER and not by_threats:
                zone = int.from_bytes(self._sets[ZONE].astype("<u8").tobytes(), "little")
                first += GIVE, *cells_of(self._game.full_mask & ~(mine | theirs | zone)), END
            self._proved[question] = first + [BLOCK] * (not countering), node
        elif node != LOST and state["work"] <= budget and not self._needs_room():
            self._attempts[question] = len(_WIDTHS)  # the stack of fragments is full

    @cached_property
    def _group(self) -> Array:
        """The symmetries, and then their inverses."""
        turns = np.array(automorphisms(self._game), np.int16)
        return np.concatenate([turns, np.argsort(turns).astype(np.int16)])

    def _needs_room(self) -> bool:
        state = self._state
        return bool(state["pooled"] + NODE_ROOM > len(self._pool) or state["stored"] > state["stored_limit"])

    def _make_room(self) -> None:
        state = self._state
        if state["pooled"] + NODE_ROOM > len(self._pool):
            self.is_full = 2 * self._pool.nbytes > MAX_DEFENCE_BYTES
            if not self.is_full:
                pool, self._pool = self._pool, np.empty(2 * len(self._pool), np.int32)
                self._pool[: len(pool)] = pool
        state["pool_size"] = len(self._pool)
        if state["stored"] > state["stored_limit"]:
            filled = self._table[:, 0] != 0
            entries, zones = self._table[filled], self._zones[filled]
            self._make_table(4 * len(self._table))
            slots = entries[:, 0] >> SLOT_SHIFT & state["slots"] - 1
            self._table[slots], self._zones[slots] = entries, zones

    def _make_table(self, slots: int) -> None:
        self._table, self._zones = (
            np.zeros((slots, ENTRY), np.int64),
            np.empty((slots, self._words), np.uint64),
        )
        can_grow = 4 * (self._table.nbytes + self._zones.nbytes) <= MAX_DEFENCE_BYTES
        self._state["slots"], self._state["stored_limit"] = slots, slots // 2 if can_grow else 1 << 62


def _fragments(goals: list[int], own: int, others: int, reach: int) -> Iterator[int]:
    lacking = ~own
    return (gap for goal in goals if not goal & others and (gap := goal & lacking).bit_count() <= reach)
