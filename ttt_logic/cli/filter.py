from typing import Any

import click

import ttt_logic
from ttt_logic.cli.exits import EXIT_BAD_INPUT, EXIT_REFUTED, EXIT_UNKNOWN, worst
from ttt_logic.cli.options import argument_text, solving_options, ttt
from ttt_logic.cli.reports import plural, show_result
from ttt_logic.cli.terminal import note, progress, show, show_json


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
    found, codes = 0, set()
    with progress(lambda: f"{found:,} found"):
        for item in ttt_logic.filter_positions(argument_text(condition), file, **options):
            if isinstance(item, ttt_logic.Skipped):
                label = "Unknown" if item.unknown else "Error"
                show(f"{label}: {file}, line {item.line}: {item.message}", err=True)
                codes.add(EXIT_UNKNOWN if item.unknown else EXIT_BAD_INPUT)
                continue
            found += 1
            if as_json:
                show_json(item.record())
            else:
                place = ", ".join(f"{name} {value}" for name, value in (item.source or {}).items())
                show_result(item, f"{place}:")
    note(f"Found {plural(found, 'position')}.")
    return worst(codes) or (0 if found else EXIT_REFUTED)
