"""From a matching position to a result: its solution, its confirmation and its proof."""

from dataclasses import dataclass, replace

from ttt_logic.certify.confirm import Confirmer, key_claims
from ttt_logic.engines.choose import Engines
from ttt_logic.finding.results import Result
from ttt_logic.formats.proof_files import Document
from ttt_logic.game.forcing import By
from ttt_logic.game.position import Position
from ttt_logic.hunt.goal import goals_of
from ttt_logic.query import tree
from ttt_logic.query.printer import show
from ttt_logic.solution.analyst import Analyst, Task


@dataclass(frozen=True)
class Find:
    result: Result
    proof: Document | None = None
    proof_missing: str | None = None


class Finisher:
    def __init__(
        self, engines: Engines, engine: str, query: str, check: bool, wants_proof: bool = False
    ) -> None:
        self._engine, self.query, self.wants_proof = engine, query, wants_proof
        self._analyst = Analyst(engines.enumerator if engine == "enumerator" else engines.prover)
        self.confirmer = Confirmer(engines, engine, check, many=True)

    def credit(self, engine: str) -> None:
        """Name the engine that found the matches to come, where several take turns."""
        self._engine = self.confirmer.engine = engine

    def finish(self, position: Position, condition: tree.Condition) -> Find:
        return self.confirmed(self.solved(position, condition), condition)

    def solved(self, position: Position, condition: tree.Condition, task: Task | None = None) -> Result:
        """The result, with its solution if the condition or `task` fixes a depth, and nothing checked yet."""
        result = Result(position, self.query, self._engine, unchecked=(show(condition, position.game),))
        task = task or fixed_task(condition, position)
        # Where the win is not there, an engine has erred, and the confirmation is about to say so.
        if task is None or self._analyst.fastest(position, task.winner, task.by, task.depth) != task:
            return result
        keys, line = self._analyst.solutions(position, task), self._analyst.line(position, task)
        return replace(
            result,
            winner=task.winner,
            depth=task.depth,
            by_threats=task.by is By.THREATS,
            by_threes=task.by is By.THREES or None,
            keys=tuple(keys),
            line=tuple(line),
        )

    def confirmed(self, result: Result, condition: tree.Condition) -> Find:
        claims = [condition]
        if result.winner and result.depth is not None and not fixed_task(condition, result.position):
            claims.append(tree.Wins(result.winner, result.depth, True, By.of(result)))
        if result.keys:
            claims += key_claims(result.position.game, result.keys, By.of(result))
        found = self.confirmer.position(result.position, claims, self.wants_proof)
        confirmed = replace(result, checked_by=found.checked_by, unchecked=found.unchecked)
        return Find(confirmed, found.proof, found.proof_missing)


def fixed_task(condition: tree.Condition, position: Position) -> Task | None:
    """The win that the condition pins to one depth, if it does."""
    game = position.game
    for goal in goals_of(condition, position.turn, (game.cells + 1) // 2):
        depths = [depth for depth in goal.depths if depth or not game.completing_wins]
        if goal.required and len(depths) == 1:
            return Task(goal.player, depths[0], goal.by)
    return None


def required_win(condition: tree.Condition, position: Position) -> Task | None:
    """The win that the condition asks for, at the greatest depth that it allows."""
    goals = goals_of(condition, position.turn, (position.game.cells + 1) // 2)
    return next((Task(goal.player, goal.depths[-1], goal.by) for goal in goals if goal.required), None)
