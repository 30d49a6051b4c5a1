"""Small commands, as multiples of the time that Python takes to import click and Rich."""

import sys

from timing import TTT, heading, median_run, row

SEARCH = ["search", "impossible and turn = O and O wins in 3 and keys = 1", "--distinct"]
COMMANDS = [
    ("`ttt --help`", ["--help"], "2"),
    ("`ttt verify 028 'O wins'`", ["verify", "028", "O wins"], "6"),
    ("the five impossible puzzles, `--no-check`", [*SEARCH, "--no-check"], "20"),
    ("the same with its check", SEARCH, ""),
]


def main() -> None:
    unit = median_run([sys.executable, "-c", "import click, rich.console"], 9).seconds
    print(f"The unit is {unit:.3f} s.\n")
    heading("command", "seconds", "units", "target", "MB")
    for name, arguments, target in COMMANDS:
        run = median_run([*TTT, *arguments])
        row(name, run.seconds, run.seconds / unit, target, round(run.megabytes))


if __name__ == "__main__":
    main()
