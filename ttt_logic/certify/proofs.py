"""Proof files: writing them, and reading them back for the checker. docs/proofs.md gives the format."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ttt_logic.formats.positional import parse_pg
from ttt_logic.formats.positions import parse_position
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.game.spec import parse_game
from ttt_logic.logic.lowering import Lowering
from ttt_logic.prover.position import Prover
from ttt_logic.query import tree
from ttt_logic.query.parser import parse_condition
from ttt_logic.query.printer import show
from ttt_logic.reference.drat import drat_flaw
from ttt_logic.reference.first_format import Claim, Invalid, check_strategy
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import Disagreement, InputError, LimitError, OutOfTime, why_no_proof
from ttt_logic.support.files import StrPath, write_text

FORMAT = 1
Document = dict[str, Any]


@dataclass(frozen=True)
class ProofCheck:
    """`claim` is what the file sets out to prove. `reason` says why it fails, or what the check covered."""

    valid: bool
    claim: str
    reason: str


def check_document(document: Any, source: str, clock: Clock) -> ProofCheck:
    if not isinstance(document, dict) or "kind" not in document or "format" not in document:
        raise InputError(f"{source}: this is not a proof file, which has a 'format' and a 'kind'")
    if type(document["format"]) is not int or document["format"] != FORMAT:
        raise InputError(
            f"{source}: this release reads proofs of format {FORMAT}, not {document['format']!r:.20}"
        )

    def field(name: str, kind: type) -> Any:
        if type(document.get(name)) is not kind:
            raise InputError(f"the field '{name}' is missing or of the wrong type")
        return document[name]

    readers = {"strategy": _check_strategy, "positional": _check_positional, "refutation": _check_refutation}
    try:
        if field("kind", str) not in readers:
            raise InputError(f"unknown kind of proof {document['kind']!r:.40}")
        return readers[document["kind"]](field, clock)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def write_proof(path: StrPath, document: Document) -> None:
    """A node a line, so that the file can be read and compared."""
    lines = [
        f" {json.dumps(name)}: {json.dumps(value)}" for name, value in document.items() if name != "nodes"
    ]
    if "nodes" in document:
        lines.append(
            ' "nodes": [\n' + ",\n".join(f"  {json.dumps(node)}" for node in document["nodes"]) + "\n ]"
        )
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def strategy_document(prover: Prover, position: Position, win: tree.Wins, limit: int) -> Document:
    from ttt_logic.prover.strategy import write_strategy

    game, winner = position.game, tree.player_named(win.who, position.turn)
    moves = game.cells if win.depth is None else win.depth
    return {
        "format": FORMAT,
        "kind": "strategy",
        "game": game.name,
        "first": game.first,
        "position": str(position),
        "winner": winner,
        "by_threats": win.by_threats,
        **write_strategy(prover, position, winner, moves, win.by_threats, limit),
    }


def refutation_document(lowering: Lowering, condition: tree.Condition, clock: Clock) -> Document:
    """The CNF of a query that nothing matches, and a DRAT proof of that."""
    from ttt_logic.logic.export import refutation

    query = show(condition, lowering.game)
    found = refutation(lowering, lowering.lower(condition), query, clock)
    if isinstance(found, Position):
        raise Disagreement(f"'{found}' matches '{query}', though none was found. This is a bug in ttt_logic.")
    cnf, drat = found
    game = lowering.game
    return {
        "format": FORMAT,
        "kind": "refutation",
        "game": game.name,
        "first": game.first,
        "query": query,
        "cnf": cnf,
        "drat": drat,
    }


def write_refutation(
    path: StrPath | None, lowering: Lowering, condition: tree.Condition, clock: Clock
) -> str | None:
    """Write the proof that nothing matches, if one was asked for, or say why it is missing."""
    try:
        if path is not None:
            write_proof(path, refutation_document(lowering, condition, clock))
    except (OutOfTime, LimitError) as error:
        return why_no_proof(error)
    return None


Field = Callable[[str, type], Any]


def _check_strategy(field: Field, clock: Clock) -> ProofCheck:
    position = parse_position(field("position", str), field("game", str), field("first", str))
    game, winner, depth, by_threats = (
        position.game,
        field("winner", str),
        field("depth", int),
        field("by_threats", bool),
    )
    if winner not in ("O", "X") or (by_threats and not game.completing_wins):
        raise InputError("the winner must be O or X, and in misère cannot win by threats")
    if not game.lines_are_permanent:
        raise InputError(f"a proof of format 1 cannot be about {game}")
    claim = Claim(
        game.cells,
        *_lines(game, winner),
        position.stones(winner),
        position.stones(other(winner)),
        position.turn == winner,
        depth,
        by_threats,
        not game.completing_wins,
        game.boards if game.shares_stones else (),
    )
    text = f"{winner} wins{' by threats' * by_threats} within {depth} from '{position}' in {game}"
    return _follow(claim, text, field, clock)


def _check_positional(field: Field, clock: Clock) -> ProofCheck:
    question, depth = parse_pg(field("pg", str), "its game"), field("depth", int)
    start = question.position
    text = f"Black wins within {depth} moves in the positional game that the file holds"
    if depth > question.black_moves:
        return ProofCheck(False, text, f"the game gives Black only {question.black_moves} moves")
    if depth == 0:
        won = start.winner == "O"
        return ProofCheck(
            won, text, f"Black {'alone holds' if won else 'does not alone hold'} a set at the start"
        )
    rules = start.game.cells, *_lines(start.game, "O")
    claim = Claim(*rules, start.o, start.x, start.turn == "O", depth, first_moves=question.first_moves or -1)
    return _follow(claim, text, field, clock)


def _lines(game: Game, winner: Player) -> tuple[tuple[int, ...], tuple[int, ...]]:
    mine, theirs = (tuple(own for own, _ in game.goals[player]) for player in (winner, other(winner)))
    return mine, theirs


def _follow(claim: Claim, text: str, field: Field, clock: Clock) -> ProofCheck:
    try:
        visited = check_strategy(claim, field("nodes", list), field("root", int), clock)
    except Invalid as flaw:
        return ProofCheck(False, text, str(flaw))
    return ProofCheck(True, text, f"every defence is answered, in {visited:,} position{'s' * (visited != 1)}")


def _check_refutation(field: Field, clock: Clock) -> ProofCheck:
    """The file's CNF counts only if the query is encoded to the same again."""
    from ttt_logic.logic.export import dimacs, refutation

    game = parse_game(field("game", str), field("first", str))
    condition = parse_condition(field("query", str), game)
    query, cnf, lowering = show(condition, game), field("cnf", str), Lowering(game, clock)
    text = f"no position of {game}{', with X first,' * (game.first == 'X')} matches '{query}'"
    if flaw := drat_flaw(cnf, field("drat", str), clock):
        return ProofCheck(False, text, flaw)
    trust = "the encoder is trusted to say what the query says"
    if cnf == dimacs(lowering, lowering.lower(condition), query, clock):
        return ProofCheck(True, text, f"the query's CNF is unsatisfiable, and {trust}")
    afresh = refutation(lowering, lowering.lower(condition), query, clock)
    if isinstance(afresh, Position):
        return ProofCheck(False, text, f"the file's CNF is not the query's, and '{afresh}' matches")
    if flaw := drat_flaw(*afresh, clock):
        raise Disagreement(f"the proof for '{query}' fails its check: {flaw}. This is a bug in ttt_logic.")
    return ProofCheck(True, text, f"this release writes another CNF, which was refuted afresh, and {trust}")
