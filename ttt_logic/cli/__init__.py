"""The `ttt` command: options in, and text or JSON out. It has no logic of its own."""

import io
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import click

from ttt_logic.cli.exits import EXIT_BUG, EXIT_INTERRUPTED
from ttt_logic.cli.options import COMMANDS, ttt
from ttt_logic.cli.terminal import listening
from ttt_logic.support.errors import TttError

for _name in COMMANDS:
    import_module(f"{__name__}.{_name}")  # which adds the command to `ttt`


def invoke(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    try:
        # Not `ttt.main`, which would give a closed pipe and Ctrl-C exit codes of its own.
        with listening(), ttt.make_context("ttt", list(arguments)) as context:
            return int(ttt.invoke(context) or 0)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
        return 2
    except TttError as error:
        click.echo(f"{error.label}: {error}", err=True)
        return error.exit_code
    except MemoryError:
        click.echo("Error: the machine has run out of memory; ask a smaller question", err=True)
        return 2
    except (KeyboardInterrupt, click.Abort):
        click.echo("Interrupted.", err=True)
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        click.echo(f"Error: {error.filename or 'input or output'}: {error.strerror or error}", err=True)
        return 2
    except BaseException as error:  # a panic in a native library is no `Exception`
        place = traceback.extract_tb(error.__traceback__)[-1]
        click.echo(
            f"Error: an unexpected failure, which is a bug in ttt_logic: {error!r:.300} "
            f"at {Path(place.filename).name}, line {place.lineno}",
            err=True,
        )
        return EXIT_BUG


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if "_TTT_COMPLETE" in os.environ:
        ttt.main(prog_name="ttt")
    code = invoke(sys.argv[1:])
    with suppress(OSError, AttributeError):  # a stream may be closed
        sys.stderr.flush()
        sys.stdout.flush()
    # Every file is closed by now. Do not wait for native code that was left behind, nor free the tables.
    os._exit(code)
