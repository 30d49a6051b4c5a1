"""`solve`: decide a positional game from a `.pg` file."""

from dataclasses import dataclass, field
from typing import Any

from ttt_logic.certify.proofs import FORMAT, check_document, write_proof
from ttt_logic.formats.positional import Question, parse_pg
from ttt_logic.game.grid import cells_of
from ttt_logic.game.position import Position
from ttt_logic.prover.position import Prover
from ttt_logic.prover.strategy import NormalStrategy
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock, Timing
from ttt_logic.support.errors import Disagreement, LimitError, OutOfTime, why_no_proof
from ttt_logic.support.files import StrPath, read_text, require_writable

_LARGEST_FILE = 64 << 20


@dataclass(frozen=True)
class Solved:
    """`win` says whether Black can force a set in time, and is `None` if time ran out.

    A win takes `depth` of Black's moves. Otherwise Black has been shown to have none within `no_win_within`.
    `proof_missing` says why a proof that was asked for was not written.
    """

    file: str
    win: bool | None
    depth: int | None = None
    no_win_within: int | None = None
    checked_by: tuple[str, ...] = ()
    timing: Timing = field(default_factory=Timing, repr=False, compare=False)
    proof_missing: str | None = None


@typed
def solve(path: StrPath, *, proof: StrPath | None = None, timeout: float | None = None) -> Solved:
    """Decide a `.pg` file. If Black wins, `proof` gets the strategy, after the checker has accepted it."""
    clock, timing, text = Clock(timeout), Timing(), read_text(path, _LARGEST_FILE)
    game = parse_pg(text, str(path))
    if proof is not None:
        require_writable(proof, path)
    solver, depth = _Solver(game, clock), 0
    try:
        while not (won := solver.wins_within(depth)) and depth < game.black_moves:
            depth += 1
    except OutOfTime:
        return Solved(str(path), None, None, max(depth - 1, 0), (), timing)
    finally:
        timing.search = clock.elapsed - clock.paused_for
    if not won:
        missing = None if proof is None else "only Black's wins have proofs"
        return Solved(str(path), False, None, depth, (), timing, missing)
    if proof is None:
        return Solved(str(path), True, depth, None, (), timing)
    try:
        document = {"format": FORMAT, "kind": "positional", "pg": text, **solver.strategy(depth)}
        report = check_document(document, "the proof", clock)
    except (OutOfTime, LimitError) as error:
        return Solved(str(path), True, depth, None, (), timing, why_no_proof(error))
    if not report.valid:
        raise Disagreement(f"the prover wins {path}, but the checker rejects its proof: {report.reason}")
    write_proof(proof, document)
    timing.check = clock.elapsed - clock.paused_for - timing.search
    return Solved(str(path), True, depth, None, ("certificate",), timing)


class _Solver:
    def __init__(self, question: Question, clock: Clock) -> None:
        self._position = position = question.position
        self._prover = Prover(position.game, clock).deepener("O", False)
        self._first_moves = question.first_moves
        self._openings = [
            position.after(cell) for cell in cells_of((question.first_moves or 0) & position.playable)
        ]

    def wins_within(self, moves: int) -> bool:
        if not self._openings or not moves:
            return self._wins(self._position, moves)
        if self._position.turn == "O":
            return any(self._wins(after, moves - 1) for after in self._openings)
        return all(self._wins(after, moves) for after in self._openings)

    def strategy(self, depth: int) -> dict[str, Any]:
        position = self._position
        if not depth:
            return {"depth": 0, "root": None, "nodes": []}
        writer = NormalStrategy(
            [self._prover], position.game.cells, [own for own, _ in position.game.goals["X"]]
        )
        if position.turn == "X":
            return writer.nodes.fields(writer.defence(position.o, position.x, depth, self._first_moves))
        keys = (
            (after.o ^ position.o).bit_length() - 1
            for after in self._openings
            if self._wins(after, depth - 1)
        )
        return writer.nodes.fields(
            writer.attack(position.o, position.x, depth, next(((key, depth) for key in keys), None))
        )

    def _wins(self, position: Position, moves: int) -> bool:
        if position.is_over:
            return position.winner == "O"
        return bool(self._prover.within(position.o, position.x, position.turn == "O", moves))
