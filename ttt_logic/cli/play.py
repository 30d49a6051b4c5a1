import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import ttt_logic
from ttt_logic.cli.options import read_puzzle, shared_options, standard_input, ttt
from ttt_logic.cli.terminal import note, progress, show
from ttt_logic.support.errors import InputError, suggestion

_WORDS = ("hint", "undo", "solution", "next", "quit")
_HELP = "Type a cell to play it, or hint, undo, solution, next or quit; the first letter will do."


@ttt.command(short_help="Solve a puzzle in the terminal.")
@click.argument("position", required=False)
@click.option("--where", metavar="CONDITION", help="The kind of puzzle to deal, such as 'grade >= 4'.")
@click.option("--seed", type=int, metavar="S", help="Deal the same puzzle again.")
@shared_options("task", "game", "first", "only prover", "timeout")
def play(position: str | None, **options: Any) -> int:
    """Play POSITION against the longest defence. A result file plays as a set; with neither, one is dealt.

    \b
    Examples:
      ttt play
      ttt play --game 5x5k4 --where 'O wins in 4 and dual_free'
    """
    if position == "-":
        raise InputError("standard input brings the moves, so give the position as text or as @FILE")
    if position and _names_a_file(position):
        attempts = ttt_logic.play(file=position, **options)
    else:
        attempts = ttt_logic.play(read_puzzle(position, options) if position else None, **options)
    solved = played = 0
    while True:
        with progress():
            attempt = next(attempts, None)
        if attempt is None:
            break
        played += 1
        heading = f"Puzzle {played}: {attempt.goal}.", "bold"
        game = attempt.position.game
        marks = f" Black's stones are {game.first}." * game.is_five_in_a_row
        show(
            "\n" * (played > 1),
            heading,
            f" {attempt.origin}" * bool(attempt.origin),
            f" {attempt.rules}{marks}",
        )
        if played == 1:
            show(_HELP)
        goes_on = _play(attempt)
        solved += attempt.solved
        if not goes_on:
            break
    note(f"Solved {solved} of {played}.")
    return 0


def _names_a_file(argument: str) -> bool:
    with suppress(OSError):  # a large board is too long for a file name
        return argument.lower().endswith((".jsonl", ".json", ".txt", ".csv")) or Path(argument).is_file()
    return False


def _play(attempt: "ttt_logic.Attempt") -> bool:
    """False if the player quits."""

    from ttt_logic.cli.boards import show_board
    from ttt_logic.game.notation import cell_name, cell_names
    from ttt_logic.solution.explaining import forbidden_block

    game, shown = attempt.position.game, None
    while True:
        if shown != attempt.position:
            show_board(shown := attempt.position, numbered=not (attempt.solved or attempt.failed))
        if attempt.solved:
            _show_sequel(attempt)
            return True
        click.echo(
            "Undo, or try another move> " if attempt.failed else f"Win in {attempt.moves_left}> ", nl=False
        )
        line = standard_input().readline().decode(errors="replace")
        typed = line.strip().strip("\ufeff").lower()
        if not line or not sys.stdin.isatty():
            click.echo(typed)
        word = next((word for word in _WORDS if typed in (word, word[0])), typed) if line else "quit"
        if word in ("quit", "exit", "next"):
            return word == "next"
        if word == "solution":
            start, moves = attempt.solution()
            show_board(start, moves)
            show(f"Solution: {cell_names(game, moves)}.{forbidden_block(start, moves)}")
            _show_sequel(attempt)
            return True
        if word == "hint":
            show(f"Try {cell_name(game, attempt.hint())}.")
        elif word == "undo":
            show("Taken back." if attempt.undo() else "There is nothing to undo.")
        elif word in ("", "?", "help"):
            show(_HELP)
        else:
            try:
                show((attempt.move(word), "red" if attempt.failed else "green"))
            except InputError as error:
                show(f"{error}{suggestion(word, _WORDS) or '.'}")


def _show_sequel(attempt: "ttt_logic.Attempt") -> None:
    if attempt.sequel:
        show(attempt.sequel)
