"""The commands that range over all the positions of a game."""

from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import ttt_logic
from ttt_logic.cli.options import (
    EXIT_REFUTED,
    OPTIONS_IN_ORDER,
    argument_text,
    exit_code,
    solving_options,
    ttt,
    with_game,
)
from ttt_logic.cli.terminal import note, progress, show, show_json
from ttt_logic.support.errors import InputError, OutOfTime, ProofMissing

if TYPE_CHECKING:
    from ttt_logic.finding.run import Summary


@ttt.command(short_help="Find positions where a condition holds.")
@click.argument("condition")
@click.option("--limit", type=int, metavar="N", help="How many to find; 10 by default.")
@click.option("--all", "every", is_flag=True, help="Find them all.")
@click.option("--distinct", is_flag=True, help="Keep one of each set of turned or mirrored copies.")
@click.option("--seed", type=int, default=0, metavar="S", help="Another seed gives other results.")
@click.option(
    "--minimize", metavar="NUMBER", multiple=True, help="Find those where this is least, such as stones."
)
@click.option(
    "--maximize", metavar="NUMBER", multiple=True, help="The same for most. Later objectives break ties."
)
@click.option(
    "-o", "--output", metavar="FILE", help="Add the results to this file, going on from those in it."
)
@click.option("--proofs", metavar="DIR", help="Write each result's winning strategy here.")
@click.option("--proof", metavar="FILE", help="If nothing matches, write a DRAT proof of that.")
@click.option(
    "--jobs", type=int, default=1, metavar="N", help="Search a large board with this many processes."
)
@click.option("--cluster", metavar="ADDRESS", help="Run the jobs on this Dask scheduler.")
@solving_options
def search(condition: str, limit: int | None, every: bool, as_json: bool, **options: Any) -> int:
    """Find positions where CONDITION holds, and print each as it comes.

    \b
    Examples:
      ttt search 'impossible and turn = O and O wins in 3 and keys = 1' --distinct
      ttt search 'turn = O and O wins in 4 and lean' --game 5x5k4 --limit 2 -o set.jsonl
    """
    from ttt_logic.cli.reports import show_result

    if every and limit is not None:
        raise InputError("give --all or --limit, not both")
    limit = None if every else 10 if limit is None else limit
    numbers = {name: iter(options.pop(name)) for name in ("minimize", "maximize")}
    given = click.get_current_context().meta[OPTIONS_IN_ORDER]
    options["objectives"] = [f"{name} {next(numbers[name])}" for name in given if name in numbers]
    results = ttt_logic.search(argument_text(condition), limit=limit, **with_game(options))
    summary = results.summary
    try:
        with closing(results), progress(lambda: _status(summary)):
            for result in results:
                if as_json:
                    show_json(result.record())
                else:
                    show_result(result, f"{summary.kept + summary.found}.")
    except (OutOfTime, KeyboardInterrupt) as stop:
        caveat = "; there may be more" if summary.best is None else "; there may be better"
        _show_search_summary(summary, "" if isinstance(stop, ProofMissing) else caveat)
        raise
    _show_search_summary(summary, "")
    return 0 if summary.found or summary.kept else EXIT_REFUTED


def _status(summary: "Summary") -> str:
    effort = summary.effort
    hunting = f", {effort.boards:,} boards tried, deepest win {effort.deepest}" * bool(effort.boards)
    best = f", best {summary.best}" * (summary.best is not None)
    return f"Searching{f' by {summary.engine}' * bool(summary.engine)}: {summary.found} found{best}{hunting}"


def _show_search_summary(summary: "Summary", caveat: str) -> None:
    from ttt_logic.cli.reports import confirmation, plural, show_summary

    if summary.complete and not summary.found + summary.kept:
        note(f"No position matches ({confirmation(summary.checked_by)}).")
        if summary.conflict:
            heading = (
                "These conditions conflict:" if len(summary.conflict) > 1 else "This condition never holds:"
            )
            show("\n  ".join([heading, *summary.conflict]), err=True)
    else:
        kept = f" beside the {summary.kept:,} in the file" * bool(summary.kept)
        tried = f" in {plural(summary.effort.boards, 'board')} tried" * bool(summary.effort.boards)
        ending = (
            f", and there are no more ({confirmation(summary.checked_by)})" if summary.complete else caveat
        )
        note(f"Found {plural(summary.found, 'position')}{tried}{kept}{ending}.")
    if summary.engine:
        show_summary(summary.engine, summary.timing, notes=summary.notes)


@ttt.command(short_help="Count the positions where a condition holds.")
@click.argument("condition")
@click.option("--distinct", is_flag=True, help="Count turned or mirrored copies once.")
@click.option(
    "--by", metavar="NUMBER", help="Give a count for each value of this, such as keys or 'depth(O)'."
)
@solving_options
def count(condition: str, by: str | None, as_json: bool, **options: Any) -> int:
    """Count exactly the positions where CONDITION holds.

    \b
    Examples:
      ttt count reachable --distinct
      ttt count 'impossible and turn = O' --by 'depth(O)'
    """
    from ttt_logic.cli.reports import show_summary

    query, last = argument_text(condition), None
    with progress():
        for last in (
            [ttt_logic.count(query, **with_game(options))]
            if by is None
            else ttt_logic.count_by(query, by, **with_game(options))
        ):
            if as_json:
                show_json(
                    {
                        name: value
                        for name, value in vars(last).items()
                        if name in ("count", "engine", "checked_by") or (name == "by" and by)
                    }
                )
            else:
                show(f"{by} = {last.by}: " * bool(by), (str(last.count), "bold"))
    if last:
        show_summary(last.engine, last.timing, last.checked_by, last.notes)
    else:
        note("No position matches.")
    return 0


@ttt.command(short_help="Show that a condition always holds, or refute it.")
@click.argument("condition")
@click.option("--proof", metavar="FILE", help="If it holds, write the CNF and a DRAT proof.")
@solving_options
def prove(condition: str, as_json: bool, **options: Any) -> int:
    """Show that CONDITION holds in every position, or give a counterexample.

    \b
    Example:
      ttt prove 'definite O implies O wins'
    """
    from ttt_logic.cli.reports import show_position, show_summary, show_verdict

    with progress():
        theorem = ttt_logic.prove(argument_text(condition), **with_game(options))
    if as_json:
        show_json(theorem)
    else:
        show_verdict(theorem.holds, ("It holds in every position.", f"It fails in {theorem.counterexample}"))
        if theorem.counterexample:
            show_position(theorem.counterexample)
    show_summary(
        theorem.engine, theorem.timing, None if theorem.holds is None else theorem.checked_by, theorem.notes
    )
    return exit_code(theorem.holds, theorem.proof_missing)


@ttt.command(short_help="List the move orders that lead to a condition.")
@click.argument("length", metavar="N", type=int)
@click.argument("condition")
@solving_options
def openings(length: int, condition: str, as_json: bool, **options: Any) -> int:
    """List the orders of N moves after which CONDITION holds.

    \b
    Example:
      ttt openings 3 'definite O'
    """
    from ttt_logic.cli.reports import confirmation, plural
    from ttt_logic.game.notation import cell_names

    found, checked_by = 0, {"enumerator", "certificate"}
    with progress(lambda: f"{found:,} found"):
        for opening in ttt_logic.openings(length, argument_text(condition), **with_game(options)):
            found, game = found + 1, opening.position.game
            checked_by &= set(opening.checked_by)
            if as_json:
                show_json(opening)
            else:
                show(
                    (cell_names(game, opening.moves, " " * (game.cells > 10)) or "start", "bold"),
                    f"  {opening.position}",
                )
    note(f"Found {plural(found, 'move order')}{f', {confirmation(sorted(checked_by))}' * bool(found)}.")
    return 0 if found else EXIT_REFUTED
