"""The commands that read or write files."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import click

import ttt_logic
from ttt_logic.cli.commands_positions import read_position
from ttt_logic.cli.options import (
    EXIT_BAD_INPUT,
    EXIT_REFUTED,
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
    with_game,
)
from ttt_logic.cli.terminal import note, progress, show, show_document, show_json
from ttt_logic.support.errors import InputError, ProofMissing
from ttt_logic.support.files import make_folder, require_writable, write_text

_BOARDS_SHOWN = 12


def _worst(codes: Iterable[int]) -> int:
    return max(codes, key=[0, EXIT_UNKNOWN, EXIT_REFUTED, EXIT_BAD_INPUT].index, default=0)


def _each_file(files: Iterable[str], handle: Callable[[str], int]) -> int:
    """One bad file does not stop the rest."""
    codes = []
    for file in files:
        try:
            with progress(partial(str, file)):
                codes.append(handle(file))
        except InputError as error:
            show(f"Error: {error}", err=True)
            codes.append(EXIT_BAD_INPUT)
    return _worst(codes)


@ttt.command(short_help="Run query files, and check what they expect.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@game_options
@engine_option
@check_option
@timeout_option
@json_option
def run(files: tuple[str, ...], as_json: bool, **options: Any) -> int:
    """Run query files. It exits 1 if an expectation fails. --timeout is for each file.

    \b
    Example:
      ttt run queries/01-first-steps.ttt
    """

    def run_file(file: str) -> int:
        met = failed = unknown = 0
        for step in ttt_logic.run(file, **with_game(options)):
            for warning in step.warnings:
                note(f"Warning: {file}, line {step.line}: {warning}.")
            (show_json if as_json else _show_step)(step)
            failed, unknown = failed + len(step.failures), unknown + (step.answer is None)
            met += 0 if step.answer is None else len(step.expected) - len(step.failures)
        note(f"{file}: {met} expectations met, {failed} failed{f', {unknown} unknown' * bool(unknown)}.")
        return EXIT_REFUTED if failed else EXIT_UNKNOWN if unknown else 0

    return _each_file(files, run_file)


def _show_step(step: "ttt_logic.Step") -> None:
    from ttt_logic.cli.reports import show_pairing, show_result

    if step.command == "say":
        show("\n", (step.text, "bold"))
        return
    show(step.text)
    for number, result in enumerate(step.results[:_BOARDS_SHOWN], 1):
        if step.command == "search":
            show_result(result, f"{number}.")
        elif step.command == "pairing" and result.period:
            show_pairing(result, ttt_logic.parse_game())
    answer = ", ".join(
        f"{name} = {json.dumps(value)}" for name, value in (step.answer or {}).items() if value is not None
    )
    if step.answer is None:
        show(("    unknown: time ran out", "yellow"))
    else:
        show(f"    {answer}", ("  (as expected)", "green") if step.expected and not step.failures else "")
    for failure in step.failures:
        show((f"    FAILED at {step.file}, line {step.line}: {failure}", "bold red"))


@ttt.command(short_help="Check a proof file.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@timeout_option
@json_option
def check(files: tuple[str, ...], timeout: float | None, as_json: bool) -> int:
    """Check proofs that --proof or --proofs wrote, by the rules alone.

    \b
    Example:
      ttt verify 028 'O wins in 2' --proof win.json
      ttt check win.json
    """

    def check_file(file: str) -> int:
        report = ttt_logic.check(file, timeout=timeout)
        if as_json:
            show_json(report, file=file)
        elif report.valid:
            show(f"{file}: ", ("valid", "bold green"), f". It proves that {report.claim}: {report.reason}.")
        else:
            show(
                f"{file}: ",
                ("invalid", "bold red"),
                f". It does not prove that {report.claim}: {report.reason}.",
            )
        return exit_code(report.valid)

    return _each_file(files, check_file)


@ttt.command(short_help="Decide positional games in .pg files.")
@click.argument("files", metavar="FILE.pg...", nargs=-1, required=True)
@click.option(
    "--proof", metavar="PATH", help="Write Black's strategy: to this file, or for several into this folder."
)
@only_engine("prover")
@timeout_option
@json_option
def solve(files: tuple[str, ...], proof: str | None, timeout: float | None, as_json: bool) -> int:
    """Decide whether Black can force a winning set in each file. --timeout is for each.

    \b
    Example:
      ttt solve queries/tile.pg
    """
    folder = Path(proof) if proof and (len(files) > 1 or Path(proof).is_dir()) else None
    if folder:
        if len({Path(file).stem for file in files}) < len(set(files)):
            raise InputError("two of the files have one name, so their proofs would too; solve them apart")
        make_folder(folder)

    def solve_file(file: str) -> int:
        solved = ttt_logic.solve(
            file, proof=folder / f"{Path(file).stem}.json" if folder else proof, timeout=timeout
        )
        words = {
            True: f"Black wins in {solved.depth}",
            False: "Black cannot force a win",
            None: f"unknown; Black has no win within {solved.no_win_within}",
        }
        if as_json:
            show_json(solved)
        else:
            show(f"{file}: ", (words[solved.win], "bold"), (f" ({solved.timing.search:.2f} s)", "dim"))
        if solved.proof_missing:
            note(f"{file}: {ProofMissing.label}: {solved.proof_missing}.")
        return EXIT_UNKNOWN if solved.win is None else 0

    return _each_file(files, solve_file)


@ttt.command(short_help="Write a formula for other solvers.")
@click.argument("condition")
@click.option(
    "--format", "form", type=click.Choice(["dimacs", "smt2", "qdimacs"], case_sensitive=False), required=True
)
@click.option("--position", help="Ask about this position only. For qdimacs it is the start by default.")
@click.option("-o", "--output", metavar="FILE", help="Write here instead of to standard output.")
@game_options
@only_engine("sat")
@timeout_option
@json_option
def export(
    condition: str, form: str, position: str | None, output: str | None, as_json: bool, **options: Any
) -> int:
    """Write CONDITION as a formula, with comments that map its variables to cells.

    \b
    Examples:
      ttt export 'O wins in 3' --format dimacs -o win.cnf
      ttt export 'O wins within 2' --format qdimacs --position 028 -o win.qdimacs
    """
    if output:
        require_writable(output)
    board = None if position is None else read_position(position, options)
    with progress():
        text = ttt_logic.export(argument_text(condition), form, position=board, **options)
    if output:
        write_text(output, text)
    show_document(text, output, as_json)
    return 0


@ttt.command("filter", short_help="Keep the positions of a file that match.")
@click.argument("condition")
@click.argument("file")
@click.option(
    "--each", type=float, metavar="SECONDS", help="Leave a position unknown after this long, and go on."
)
@solving_options
def filter_positions(condition: str, file: str, as_json: bool, **options: Any) -> int:
    """Print the positions of FILE where CONDITION holds.

    FILE holds result records, a position a line, CSV, or gomoku games in .psq or SGF; - is standard input.

    \b
    Example:
      ttt filter 'keys = 2' queries/finds/4x4.jsonl --json
    """
    from ttt_logic.cli.reports import plural, show_result

    found, codes = 0, set()
    with progress(lambda: f"{found:,} found"):
        for item in ttt_logic.filter_positions(argument_text(condition), file, **options):
            if isinstance(item, ttt_logic.Skipped):
                show(
                    f"{'Unknown' if item.unknown else 'Error'}: {file}, line {item.line}: {item.message}",
                    err=True,
                )
                codes.add(EXIT_UNKNOWN if item.unknown else EXIT_BAD_INPUT)
                continue
            found += 1
            if as_json:
                show_json(item.record())
            else:
                show_result(
                    item, ", ".join(f"{name} {value}" for name, value in (item.source or {}).items()) + ":"
                )
    note(f"Found {plural(found, 'position')}.")
    return _worst(codes) or (0 if found else EXIT_REFUTED)
