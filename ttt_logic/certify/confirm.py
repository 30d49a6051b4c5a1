"""The second opinion on every answer: the plain enumerator, or a proof that the checker accepts."""

import math
import shlex
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ttt_logic.certify.proofs import check_document, strategy_document
from ttt_logic.engines.choose import Engines
from ttt_logic.game.notation import cell_names
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game
from ttt_logic.game.symmetry import canonical
from ttt_logic.query import tree
from ttt_logic.query.printer import show
from ttt_logic.query.rewrite import conjuncts, negate
from ttt_logic.reference.enumerator import GaveUp
from ttt_logic.reference.meaning import every_position
from ttt_logic.support.errors import Disagreement, LimitError, OutOfTime, why_no_proof
from ttt_logic.support.limits import MAX_PROOF_NODES
from ttt_logic.support.policy import SMALL_CELLS, TINY_CELLS

# The enumerator's allowance for one position, in tests of a line or a cell: about a second, and about ten.
_LARGE_BOARD_WORK, _SMALL_BOARD_WORK = 4_000_000, 30_000_000
_FEWEST_STEPS = 50
_ROUTINE_PROOF_NODES = 30_000
_PATIENCE = 2


@dataclass
class Confirmation:
    checked_by: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    proof: dict[str, Any] | None = field(default=None, repr=False)
    proof_missing: str | None = None


class Confirmer:
    def __init__(self, engines: Engines, engine: str, check: bool) -> None:
        self._engines, self.engine, self.checks = engines, engine, check
        self._game, self._clock, self._meaning = engines.game, engines.clock, engines.enumerator.meaning
        self._active = check and engine != "enumerator"
        self._give_ups: Counter[tree.Condition] = Counter()

    def position(
        self, position: Position, claims: Iterable[tree.Condition], wants_proof: bool = False
    ) -> Confirmation:
        """Confirm each claim that can be confirmed in reasonable time. A false one is a `Disagreement`."""
        game, found, lowering = self._game, Confirmation(), self._engines.lowering
        small = game.cells <= SMALL_CELLS
        steps = (_SMALL_BOARD_WORK if small else _LARGE_BOARD_WORK) // (len(game.lines) + 2 * game.cells)
        self._meaning.steps_left = math.inf if game.cells <= TINY_CELLS else steps
        checkers: set[str] = set()
        parts = dict.fromkeys(part for claim in claims for part in _simplest_parts(claim, game))
        wins = [part for part in parts if isinstance(part, tree.Wins)]
        with self._clock.timed("check"):
            for claim in sorted(parts, key=lambda part: lowering.lower_for(part, position.turn).effort):
                by: set[str] = set()
                if claim in wins and (wants_proof or (self.checks and not small)):
                    by |= self._certify(position, claim, found, wants_proof)
                if self._active and (small or not by):
                    by |= self._enumerate(position, claim)
                if claim in wins and self._active and small and not by:
                    by |= self._certify(position, claim, found, False)
                checkers |= by
                found.unchecked += () if by else (show(claim, self._game),)
        found.checked_by = tuple(name for name in ("enumerator", "certificate") if name in checkers)
        return found

    def count(self, condition: tree.Condition, distinct: bool, answer: int) -> tuple[str, ...]:
        """On the smallest boards, count again by trying every position."""
        if not self._active or self._game.cells > TINY_CELLS:
            return ()
        with self._clock.timed("check"), suppress(OutOfTime):
            matches = self._sweep(condition)
            if answer != (len(set(map(canonical, matches))) if distinct else len(matches)):
                raise self.miscount(condition, distinct)
            return ("enumerator",)
        return ()

    def miscount(self, condition: tree.Condition, distinct: bool) -> Disagreement:
        """The error for a wrong count, with a position to show if one is found in time."""
        engine = self._engines.named(self.engine)
        with suppress(OutOfTime):
            for position in every_position(self._game):
                if (said := engine.holds(condition, position)) != self._meaning.holds(condition, position):
                    return self.disagreement(position, condition, said)
        command = f"count {shlex.quote(show(condition, self._game))}{' --distinct' * distinct}"
        return self._bug(f"{self.engine} and the enumerator give different counts", command)

    def groups(self, condition: tree.Condition, number: tree.Number, distinct: bool) -> Counter[int] | None:
        """On the smallest boards, the enumerator's count for each value of the number."""
        if not self._active or self._game.cells > TINY_CELLS:
            return None
        with self._clock.timed("check"), suppress(OutOfTime):
            value = self._meaning.value
            members = {
                (value(number, one), canonical(one) if distinct else one) for one in self._sweep(condition)
            }
            return Counter(value for value, _ in members)
        return None

    def nothing_else(
        self, condition: tree.Condition, given: Iterable[Position], distinct: bool
    ) -> tuple[str, ...]:
        """On the smallest boards, confirm that `given` has every match, or one of every class."""
        if not self._active or self._game.cells > TINY_CELLS:
            return ()
        with self._clock.timed("check"), suppress(OutOfTime):
            known = set(map(canonical, given) if distinct else given)
            for position in self._sweep(condition):
                if (canonical(position) if distinct else position) not in known:
                    raise self.disagreement(position, condition, False)
            return ("enumerator",)
        return ()

    def _sweep(self, condition: tree.Condition) -> dict[Position, None]:
        meaning = self._meaning
        matches: dict[Position, None] = {}
        meaning.steps_left = math.inf
        for position in every_position(self._game):
            meaning.step()
            if meaning.holds(condition, position):
                matches[position] = None
        return matches

    def _enumerate(self, position: Position, claim: tree.Condition) -> set[str]:
        meaning = self._meaning
        left = meaning.steps_left
        # A claim that has been too hard before gets the fewest steps, as does any once the steps are spent.
        too_hard = self._give_ups[claim] >= _PATIENCE and self._game.cells > SMALL_CELLS
        allowed = meaning.steps_left = _FEWEST_STEPS if too_hard else max(left, _FEWEST_STEPS)
        try:
            if not meaning.holds(claim, position):
                raise self.disagreement(position, claim, True)
        except (GaveUp, OutOfTime):
            self._give_ups[claim] += 1
            return set()
        finally:
            meaning.steps_left = left if left == math.inf else left - (allowed - meaning.steps_left)
        return {"enumerator"}

    def _certify(
        self, position: Position, claim: tree.Condition, found: Confirmation, required: bool
    ) -> set[str]:
        assert isinstance(claim, tree.Wins)
        try:
            if not self._engines.prover.holds(claim, position):
                raise self.disagreement(position, claim, True, "the prover")
            proof = strategy_document(
                self._engines.prover.judge.prover,
                position,
                claim,
                MAX_PROOF_NODES if required else _ROUTINE_PROOF_NODES,
            )
            report = check_document(proof, "the proof", self._clock)
        except (LimitError, OutOfTime) as error:
            found.proof_missing = why_no_proof(error) if required else None
            return set()
        if not report.valid:
            raise self.disagreement(position, claim, True, f"the proof checker ({report.reason})")
        if found.proof is None or proof["depth"] > found.proof["depth"]:
            found.proof = proof
        return {"certificate"}

    def disagreement(
        self, position: Position, claim: tree.Condition, said: bool, by: str = "the enumerator"
    ) -> Disagreement:
        text = show(claim, self._game)
        verdict = (
            f"{self.engine} says that '{text}' is {str(said).lower()} of '{position}', and {by} disagrees"
        )
        return self._bug(verdict, f"verify {shlex.quote(str(position))} {shlex.quote(text)}")

    def _bug(self, what: str, command: str) -> Disagreement:
        game = self._game
        options = f"--game {shlex.quote(game.name)} --first {game.first} --engine {self.engine}"
        return Disagreement(f"{what}. This is a bug in ttt_logic. To see it:\n    ttt {command} {options}")


def key_claims(game: Game, keys: tuple[int, ...], by_threats: bool = False) -> list[tree.Condition]:
    """That these moves are keys, and that there are no others."""
    region = tree.Region(keys, f"{{{cell_names(game, keys, ', ')}}}")
    size = tree.Constant(len(keys))
    return [tree.Compare(tree.Keys(cells, by_threats), "=", size) for cells in (None, region)]


def _simplest_parts(claim: tree.Condition, game: Game) -> list[tree.Condition]:
    """The conjuncts, with an exact depth as its two halves, since they are confirmed in different ways."""
    parts: list[tree.Condition] = []
    for part in conjuncts(claim):
        match part:
            case tree.Wins(who, int(depth), True, by_threats):
                parts.append(tree.Wins(who, depth, False, by_threats))
                parts += [tree.Not(tree.Wins(who, depth - 1, False, by_threats))] * (
                    depth > game.completing_wins
                )
            case tree.Not(tree.Not() | tree.Or() | tree.Implies() as inner):
                parts += _simplest_parts(negate(inner), game)
            case _:
                parts.append(part)
    return parts
