"""The commands about one position or one game."""

from typing import Any

import click

import ttt_logic
from ttt_logic.cli.options import (
    EXIT_INTERRUPTED,
    EXIT_UNKNOWN,
    argument_text,
    check_option,
    engine_option,
    exit_code,
    game_options,
    json_option,
    only_engine,
    solving_options,
    timeout_option,
    ttt,
)
from ttt_logic.cli.terminal import note, progress, show, show_json
from ttt_logic.support.errors import InputError
from ttt_logic.support.limits import MAX_EXHAUSTIVE_CELLS

_SECONDS_TO_ANALYZE = 30.0


def read_position(argument: str, options: dict[str, Any]) -> "ttt_logic.Position":
    text = argument_text(argument)
    try:
        return ttt_logic.parse_position(text, options.pop("game"), options.pop("first"))
    except InputError as error:
        raise type(error)(f"{argument[1:]}: {error}" if argument.startswith("@") else str(error)) from None


@ttt.command(short_help="Judge a claim about a position, and say why.")
@click.argument("position")
@click.argument("condition")
@click.option("--proof", metavar="FILE", help="If the claimed win holds, write its strategy.")
@solving_options
def verify(position: str, condition: str, as_json: bool, **options: Any) -> int:
    """Judge whether CONDITION holds of POSITION: a board, a move list, start, @FILE or -.

    \b
    Examples:
      ttt verify 028 'O wins in 2'
      ttt verify start 'O wins in 6' --game 6x5k4 --proof win.json
    """
    from ttt_logic.cli.reports import show_position, show_summary, show_unchecked, show_verdict

    board = read_position(position, options)
    with progress():
        verdict = ttt_logic.verify(board, argument_text(condition), **options)
    if as_json:
        show_json(verdict)
    else:
        show_position(board)
        show_verdict(verdict.holds, ("It holds.", "It does not hold."))
        for reason in verdict.reasons:
            show(reason)
        show_unchecked(verdict.unchecked if verdict.checked_by else ())
    notes = [f"The proof is in {options['proof']}." if verdict.holds else "No proof was written."] * bool(
        options["proof"] and not verdict.proof_missing
    )
    show_summary(verdict.engine, verdict.timing, None if verdict.holds is None else verdict.checked_by, notes)
    return exit_code(verdict.holds, verdict.proof_missing)


@ttt.command(short_help="Give the value of a position and of every move.")
@click.argument("position")
@solving_options
def analyze(position: str, as_json: bool, **options: Any) -> int:
    """Give the value of POSITION and of every move, the solution, and a move order.

    On more than 16 cells it stops after 30 seconds, unless --timeout says otherwise, and gives what is known.

    \b
    Example:
      ttt analyze 'X.O/.../... X'
    """
    from ttt_logic.cli.reports import show_analysis, show_summary
    from ttt_logic.commands.analyze import Interrupted

    board, code = read_position(position, options), EXIT_UNKNOWN
    if options["timeout"] is None and board.game.cells > MAX_EXHAUSTIVE_CELLS:
        options["timeout"] = _SECONDS_TO_ANALYZE
    try:
        with progress():
            analysis = ttt_logic.analyze(board, **options)
    except Interrupted as stop:
        analysis, code = stop.analysis, EXIT_INTERRUPTED
    (show_json if as_json else show_analysis)(analysis)
    notes = ["It was stopped early; a longer --timeout may tell more."] * (not analysis.complete)
    show_summary(analysis.engine, analysis.timing, analysis.checked_by, notes)
    return 0 if analysis.complete and code != EXIT_INTERRUPTED else code


@ttt.command(short_help="Count the games from a position, by result.")
@click.argument("position", default="start")
@click.option(
    "--agent", metavar="any|sane|strict", help="How both sides play; sane by default, and any in misère."
)
@game_options
@engine_option
@check_option
@timeout_option
@json_option
def outcomes(position: str, as_json: bool, **options: Any) -> int:
    """Count the games that can follow POSITION, which is the start by default.

    \b
    Example:
      ttt outcomes 30674 --agent any
    """
    from ttt_logic.cli.reports import confirmation

    with progress():
        games = ttt_logic.outcomes(read_position(position, options), **options)
    counts = {
        "O wins": games.O,
        "X wins": games.X,
        "draws": games.draw,
        "in all": games.O + games.X + games.draw,
    }
    if as_json:
        show_json(games)
    else:
        show("\n".join(f"{name:6} {count:>{len(str(counts['in all']))}}" for name, count in counts.items()))
    note(f"Agent {games.agent}. Engine {games.engine}, {confirmation(games.checked_by)}.")
    return 0


@ttt.command(short_help="Find a pairing that blocks every line.")
@click.option("--plane", type=int, metavar="K", help="For K in a row on the unbounded board.")
@game_options
@only_engine("sat")
@timeout_option
@json_option
def pairing(
    plane: int | None, game: str | None, first: str | None, timeout: float | None, as_json: bool
) -> int:
    """Find disjoint pairs of cells with a pair in every line, or show that there are none.

    Whoever answers each move with its partner can never lose.

    \b
    Examples:
      ttt pairing --game 5x5
      ttt pairing --plane 9
    """
    from ttt_logic.cli.reports import show_pairing

    if plane is not None and game is not None:
        raise InputError("give --plane or --game, not both")
    rules = ttt_logic.parse_game(game or "3x3", first)
    with progress():
        found = ttt_logic.pairing(game=rules, plane=plane, timeout=timeout)
    if as_json:
        show_json(found)
    else:
        show_pairing(found, rules)
    if found.pairs is not None:
        note("Found by SAT, and confirmed by a plain check of every line.")
    return exit_code(found.pairs is not None)
