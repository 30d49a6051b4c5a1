"""`draw`: a position as a picture, with its solution if that is asked for."""

from ttt_logic.formats.positions import parse_position
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game
from ttt_logic.puzzles.puzzle import Setter
from ttt_logic.solution.analyst import Analyst
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock
from ttt_logic.support.files import StrPath, require_writable, write_text


@typed
def draw(
    position: str | Position,
    output: StrPath | None = None,
    *,
    solution: bool = False,
    caption: str | None = None,
    game: str | Game | None = None,
    first: str | None = None,
    timeout: float | None = None,
) -> str:
    """The position as SVG text, which is also written to `output`. `solution` numbers the main line.

    >>> draw("028", solution=True).count("O wins in 2")
    1
    """
    board, line = parse_position(position, game, first), []
    words = "The game is over" if board.is_over else f"{board.turn} to move"
    if output is not None:
        require_writable(output)
    if solution:
        setter = Setter(Clock(timeout))
        task = setter.task(board)
        line, words = Analyst(setter.prover(board.game)).line(board, task), str(task)
    picture = board.svg(line, words if caption is None else caption)
    if output is not None:
        write_text(output, picture)
    return picture
