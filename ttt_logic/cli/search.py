from contextlib import closing
from typing import Any

import click

import ttt_logic
from ttt_logic.cli.exits import EXIT_REFUTED
from ttt_logic.cli.options import OPTIONS_IN_ORDER, argument_text, solving_options, ttt, with_game
from ttt_logic.cli.reports import confirmation, plural, show_result, show_summary
from ttt_logic.cli.terminal import note, progress, show, show_json
from ttt_logic.support.errors import InputError, OutOfTime, ProofMissing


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
@click.option("--proofs", metavar="DIR", help="Write the proof of each result here.")
@click.option("--proof", metavar="FILE", help="Write the proof of the optimum, or that nothing matches.")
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
        _show_ending(summary, "" if isinstance(stop, ProofMissing) else caveat)
        raise
    _show_ending(summary, "")
    return 0 if summary.found or summary.kept else EXIT_REFUTED


def _status(summary: "ttt_logic.Summary") -> str:
    effort = summary.effort
    hunting = f", {effort.boards:,} boards tried, deepest win {effort.deepest}" * bool(effort.boards)
    best = f", best {summary.best}" * (summary.best is not None)
    return f"Searching{f' by {summary.engine}' * bool(summary.engine)}: {summary.found} found{best}{hunting}"


def _show_ending(summary: "ttt_logic.Summary", caveat: str) -> None:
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
