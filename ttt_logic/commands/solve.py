"""`solve`: decide a positional game from a `.pg` file."""

from dataclasses import dataclass, field
from typing import Any

from ttt_logic.certify.proofs import FORMAT, check_document, write_proof
from ttt_logic.formats.positional import PositionalGame, Sets, parse_pg
from ttt_logic.game.grid import cells_of, mask_of
from ttt_logic.prover.position import set_prover
from ttt_logic.prover.strategy import Branch, NormalStrategy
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


def solve(path: StrPath, *, proof: StrPath | None = None, timeout: float | None = None) -> Solved:
    """Decide a `.pg` file. If Black wins, `proof` gets the strategy, after the checker has accepted it.

    >>> tile = getfixture("tmp_path") / "corner.pg"
    >>> _ = tile.write_text("#positions a b c\\n#times 1 2 3\\n#blackturns 1 3\\n#blackwins\\na b\\na c\\n")
    >>> solve(tile).win
    True
    """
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
    def __init__(self, game: PositionalGame, clock: Clock) -> None:
        self._game = game
        self._white_has_won = _holds_a_set(game.white, game.white_sets)
        self._black_has_won = _holds_a_set(game.black, game.black_sets)
        self._prover = set_prover(len(game.names), game.black_sets, game.white_sets, clock)
        self._first_moves = cells_of((game.first_moves or 0) & ~(game.black | game.white))

    def wins_within(self, moves: int) -> bool:
        game = self._game
        if self._white_has_won or self._black_has_won or not moves:
            return self._black_has_won and not self._white_has_won
        if not self._first_moves:
            return bool(self._prover.within(game.black, game.white, game.black_starts, moves))
        if game.black_starts:
            return self._opening(moves) is not None
        return all(
            self._prover.within(game.black, game.white | 1 << cell, True, moves) for cell in self._first_moves
        )

    def strategy(self, depth: int) -> dict[str, Any]:
        game = self._game
        if not depth:
            return {"depth": 0, "root": None, "nodes": []}
        writer = NormalStrategy(
            [self._prover], len(game.names), [mask_of(cells) for cells in game.white_sets]
        )
        root: Branch
        if game.black_starts:
            opening = self._opening(depth)
            root = writer.attack(game.black, game.white, depth, None if opening is None else (opening, depth))
        else:
            root = writer.defence(game.black, game.white, depth, game.first_moves)
        return writer.nodes.fields(root)

    def _opening(self, moves: int) -> int | None:
        """One of the permitted first moves that wins."""
        for cell in self._first_moves:
            black = self._game.black | 1 << cell
            if _holds_a_set(black, self._game.black_sets):
                return cell
            if moves > 1 and self._prover.within(black, self._game.white, False, moves - 1):
                return cell
        return None


def _holds_a_set(stones: int, sets: Sets) -> bool:
    return any(map(set(cells_of(stones)).issuperset, sets))
