"""`outcomes` and `openings`: questions about whole games and move orders."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import comb

from ttt_logic.certify.confirm import Confirmer
from ttt_logic.engines.workbench import Workbench
from ttt_logic.formats.positions import parse_position
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Game, Player
from ttt_logic.game.spec import parse_game
from ttt_logic.query import tree
from ttt_logic.reference.enumerator import AGENTS, Enumerator, GaveUp
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import Disagreement, InputError, LimitError, OutOfTime, quoted
from ttt_logic.support.limits import MAX_OUTCOME_CELLS, allow_deep_recursion

_ENUMERATED_FREE_CELLS = 11
_MOST_ENUMERATED = 1_000_000


@dataclass(frozen=True)
class Outcomes:
    O: int
    X: int
    draw: int
    agent: str
    engine: str
    checked_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Opening:
    moves: tuple[int, ...]
    position: Position
    checked_by: tuple[str, ...] = ()


def outcomes(
    position: str | Position = "start",
    *,
    agent: str | None = None,
    game: str | Game | None = None,
    first: str | None = None,
    engine: str = "auto",
    timeout: float | None = None,
    check: bool = True,
) -> Outcomes:
    """Count the games from a position by result. The agent is `sane` by default, and `any` in misère.

    >>> games = outcomes(agent="any")
    >>> games.O, games.X, games.draw
    (131184, 77904, 46080)
    """
    board, clock = parse_position(position, game, first), Clock(timeout)
    agent = _agent(agent, board.game)
    if all(map(board.lines, PLAYERS)):
        raise InputError("both sides have a line, so this is not the outcome of a game")
    free = board.free.bit_count()
    layered = not board.game.notakto and not board.is_over and free <= MAX_OUTCOME_CELLS
    if engine not in ("auto", "enumerator", "prover") or (engine == "prover" and board.game.notakto):
        raise LimitError(f"the {engine} engine does not count the games of {board.game}; use --engine auto")
    if engine == "prover" and free > MAX_OUTCOME_CELLS:
        raise LimitError(
            f"the prover counts games on at most {MAX_OUTCOME_CELLS} free cells, and there are {free}"
        )
    if engine == "enumerator" or not layered:
        counts = _enumerated(board, agent, clock)
        return Outcomes(counts["O"], counts["X"], counts[None], agent, "enumerator")

    from ttt_logic.prover.layers import count_games

    counts, checked_by = count_games(board, agent, clock), ()
    if check and free <= _ENUMERATED_FREE_CELLS:
        try:
            if (expected := _enumerated(board, agent, clock)) != counts:
                raise Disagreement(
                    f"from '{board}' the prover counts {dict(counts)} and the enumerator {dict(expected)}"
                )
            return Outcomes(counts["O"], counts["X"], counts[None], agent, "prover", ("enumerator",))
        except OutOfTime:
            pass
    return Outcomes(counts["O"], counts["X"], counts[None], agent, "prover", checked_by)


def _agent(name: str | None, game: Game) -> str:
    agent = (name or ("any" if game.misere else "sane")).lower()
    if agent not in AGENTS:
        raise InputError(f"unknown agent {quoted(agent)}: choose any, sane or strict")
    if game.misere and agent != "any":
        raise InputError(f"the '{agent}' agent rests on threats, which {game} does not have; use --agent any")
    return agent


def _enumerated(position: Position, agent: str, clock: Clock) -> Counter[Player | None]:
    allow_deep_recursion()
    enumerator = Enumerator(position.game, clock)
    enumerator.steps_left = _MOST_ENUMERATED * 40 // (40 + len(position.game.lines))
    if _fewest_positions(position, agent) <= enumerator.steps_left:
        with suppress(GaveUp):
            return enumerator.outcomes(position, agent)
    raise LimitError("the games pass through too many positions to count; start from a fuller board")


def _fewest_positions(position: Position, agent: str) -> int:
    """A lower bound on the positions that the games pass through, to refuse a hopeless count at once.

    It gathers cells that can be played in any order with no line made, nor a threat that the agent heeds.
    """
    game, margin = position.game, 1 if agent == "any" else 2
    blockers = [0] if game.notakto else [position.o, position.x]

    def is_calm(lines: Iterable[int], free: int) -> bool:
        live = (line for line in lines if not all(line & stones for stones in blockers))
        return all((line & free).bit_count() >= margin for line in live)

    if position.is_over or not (game.notakto or is_calm(game.line_masks, position.free)):
        return 0
    free, calm = position.free, 0
    for cell in position.moves():
        if is_calm(game.lines_through[cell], free ^ 1 << cell):
            free, calm = free ^ 1 << cell, calm + 1
    return sum(comb(calm, n) * (1 if game.notakto else comb(n, n // 2)) for n in range(calm + 1))


def openings(
    length: int,
    condition: str,
    *,
    game: str | Game = "3x3",
    first: str | None = None,
    engine: str = "auto",
    solver: str | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Iterator[Opening]:
    """The orders of `length` moves after which the condition holds, in rising order.

    >>> [opening.moves for opening in openings(3, "definite O")][:2]
    [(0, 2, 3), (0, 2, 8)]
    """
    if length < 0:
        raise InputError(f"the number of moves must be 0 or more, not {length}")
    bench = Workbench(parse_game(game, first), engine, solver, Clock(timeout), check)
    return _openings(bench, length, bench.parse(condition))


def _openings(bench: Workbench, length: int, query: tree.Condition) -> Iterator[Opening]:
    engine = bench.engine_for_positions()
    confirmer = Confirmer(bench, engine.name)
    verdicts: dict[Position, tuple[str, ...] | None] = {}
    barren: set[Position] = set()

    def orders(position: Position, moves: tuple[int, ...]) -> Iterator[Opening]:
        bench.clock.check()
        if len(verdicts) + len(barren) > _MOST_ENUMERATED:
            verdicts.clear()
            barren.clear()
        if len(moves) == length:
            if position not in verdicts:
                holds = engine.holds(query, position)
                # On the smallest boards the orders that are left out are confirmed too.
                claims = [query] if holds else [tree.Not(query)] * (bench.game.cells <= 9)
                checked_by = confirmer.position(position, claims).checked_by
                verdicts[position] = checked_by if holds else None
            if (confirmed := verdicts[position]) is not None:
                yield Opening(moves, position, confirmed)
        elif position not in barren:
            fruitful = False
            for cell in position.moves():
                for opening in orders(position.after(cell), (*moves, cell)):
                    fruitful = True
                    yield opening
            barren.update([] if fruitful else [position])

    return orders(Position.start(bench.game), ()) if length <= bench.game.cells else iter(())
