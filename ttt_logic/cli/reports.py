"""Results as text for people."""

from collections.abc import Sequence
from string import ascii_letters

from ttt_logic.cli.boards import show_board, show_grid
from ttt_logic.cli.terminal import note, show
from ttt_logic.commands.analyze import Analysis, MoveValue
from ttt_logic.commands.pairing import Pairing
from ttt_logic.finding.results import Result
from ttt_logic.game.grid import Grid
from ttt_logic.game.notation import cell_name, cell_names
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game
from ttt_logic.solution.composition import Solution
from ttt_logic.solution.explaining import ending
from ttt_logic.solution.history import history
from ttt_logic.support.clock import Timing

_MOST_NAMED = 12
_STROKES = {(1, 0): "-", (0, 1): "|", (1, 1): "\\", (1, -1): "/"}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def show_verdict(holds: bool | None, words: tuple[str, str]) -> None:
    if holds is None:
        show(("Unknown: time ran out.", "bold yellow"))
    else:
        show((words[not holds], "bold green" if holds else "bold red"))


def show_summary(
    engine: str, timing: Timing, checked_by: Sequence[str] | None = None, notes: Sequence[str] = ()
) -> None:
    checked = "" if checked_by is None else f", {confirmation(checked_by)}"
    note(
        " ".join(
            [*notes, f"Engine {engine}{checked}. Search {timing.search:.2f} s, check {timing.check:.2f} s."]
        )
    )


def confirmation(checked_by: Sequence[str]) -> str:
    return f"confirmed by {' and '.join(checked_by)}" if checked_by else "not confirmed independently"


def show_unchecked(unchecked: Sequence[str]) -> None:
    if unchecked:
        more = f"; and {len(unchecked) - 6} more" * (len(unchecked) > 6)
        show((f"Unchecked: {'; '.join(unchecked[:6])}{more}.", "dim"))


def show_position(position: Position, line: Sequence[int] = ()) -> None:
    show_board(position, line)
    show(f"{position.turn} to move")


def show_result(result: Result, label: str) -> None:
    game = result.position.game
    show((f"{label} ", "dim"), (str(result.position), "bold"))
    show_board(result.position, result.line or ())
    facts = [f"{result.position.turn} to move."]
    if result.winner:
        win = f"{result.winner} wins{' by threats' * bool(result.by_threats)} in {result.depth}"
        facts.append(f"{win}: {cell_names(game, result.line or ())}.")
        facts += [f"Key{'s' * (len(result.keys) > 1)}: {_some(game, result.keys)}."] if result.keys else []
    if result.objective:
        standing = "optimal" if result.optimal else "the best so far"
        values = zip(
            [result.objective, *(result.tie_breaks or ())],
            [result.value, *(result.tie_values or ())],
            strict=True,
        )
        facts.append(
            "".join(f"{name.partition(' ')[2]} = {value}, " for name, value in values) + f"{standing}."
        )
    show(" ".join(facts))
    show(
        (
            confirmation(result.checked_by).capitalize()
            + "."
            + f" Proof: {result.proof}" * bool(result.proof),
            "dim",
        )
    )
    show_unchecked(result.unchecked if result.checked_by else ())
    show()


def show_analysis(analysis: Analysis) -> None:
    position, game = analysis.position, analysis.position.game
    show_position(position, analysis.line)
    show()
    show((_value(analysis), "bold"))
    if analysis.line:
        show(f"Main line: {cell_names(game, analysis.line)}")
    if analysis.solution:
        _show_solution(game, analysis.solution)
    groups: dict[str, list[int]] = {}
    for move in sorted(analysis.moves, key=lambda move: _rank(move, position)):
        groups.setdefault(_move_value(move), []).append(move.cell)
    show(*["\nMoves:"] * bool(groups))
    for value, cells in groups.items():
        show(f"  {value}: {_some(game, cells, 60)}")
    show(*["\n"] * bool(groups), history(position))
    show_unchecked(analysis.unchecked if analysis.checked_by else ())


def _value(analysis: Analysis) -> str:
    if analysis.value == "over":
        return f"The game is over: {ending(analysis.position)}."
    if analysis.value == "draw":
        return "A draw: neither side can force a win."
    if analysis.depth is not None:
        return f"{analysis.winner} wins in {analysis.depth}."
    bound = f"no win within {analysis.no_win_within or 0}"
    if analysis.winner:
        forcing = f"{analysis.winner} wins by threats in {analysis.wins_within}"
        return f"{forcing}. The fastest win is unknown: {bound}."
    return f"Unknown: {bound} for either side."


def _show_solution(game: Game, solution: Solution) -> None:
    key, *others = solution.keys
    threat = f", threatening {_some(game, solution.threat)} (a win in {solution.threat_depth})" * bool(
        solution.threat
    )
    show(f"Key{' by threats' * solution.by_threats}: ", (cell_name(game, key), "bold"), threat)
    for variation in solution.variations:
        dual = ", a dual" * (len(variation.answers) > 1 and variation.depth > 1)
        answer = f"{_some(game, variation.answers)} wins in {variation.depth}"
        show(f"  if {_some(game, variation.defences)}: {answer}{dual}")
    if others:
        show(f"Second solution{'s' * (len(others) > 1)}: {_some(game, others)}")
    for attempt in solution.tries:
        kind = "makes a threat, but" if attempt.makes_threat else "has just one answer:"
        show(f"Try: {cell_name(game, attempt.move)} {kind} {cell_name(game, attempt.refutation)} refutes it")
    if solution.grade:
        share = "" if solution.winning_share is None else f"; {solution.winning_share:.0%} of the moves win"
        show(
            f"Grade {solution.grade} of 5{share}.",
            f" Themes: {', '.join(solution.themes)}." * bool(solution.themes),
        )


def _move_value(move: MoveValue) -> str:
    if move.value == "unknown":
        return "unknown" + f", no win within {move.no_win_within}" * bool(move.no_win_within)
    return f"{move.winner} wins in {move.depth}" if move.winner else "draw"


def _rank(move: MoveValue, position: Position) -> tuple[int, int]:
    """Best first, for the side to move."""
    if move.winner is None:
        return 1 + (move.value == "unknown"), 0
    return (0, move.depth or 0) if move.winner == position.turn else (3, -(move.depth or 0))


def _some(game: Game, cells: Sequence[int], most: int = _MOST_NAMED) -> str:
    return cell_names(game, cells[:most], ", ") + f" and {len(cells) - most} more" * (len(cells) > most)


def show_pairing(pairing: Pairing, game: Game) -> None:
    if pairing.pairs is None:
        show(f"There is no pairing: {pairing.reason}.")
        return
    grid = Grid(pairing.period, pairing.period) if pairing.period else game.grid
    cells = [(".", "dim")] * grid.cells
    for at, pair in enumerate(pairing.pairs):
        name = ascii_letters[at] if len(pairing.pairs) <= len(ascii_letters) else str(at + 1)
        for cell in pair:
            cells[cell] = (
                name + (_STROKES[pairing.steps[at]] if pairing.steps else ""),
                f"color({1 + at % 6})",
            )
    show_grid(grid, cells)
    tiling = f" Repeat this {grid.width}x{grid.height} tile in both directions." * bool(pairing.period)
    show(f"{plural(len(pairing.pairs), 'pair')}, and every line holds one.{tiling}")
