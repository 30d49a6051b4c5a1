"""The words round a board: titles, and who is to move."""

import re

from ttt_logic.formats.forms.marks import CROSSES, NOUGHTS, STONES
from ttt_logic.game.notation import player_called
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.support.errors import InputError, quoted

_SIDE = f"(?:[{NOUGHTS}{CROSSES}0]|black|white)"
_ANNOUNCEMENT = re.compile(
    rf"""(?:[,;:]\ |\ )?[(\[]?(?<![\w'])
    (?: (?:(?:it's|it\ is)\ )?(?:player\ )?(?P<before>{_SIDE})(?:\ \((?P<alias>{_SIDE})\))?
        (?:\ +(?:is\ )?to[ -]+(?:move|play|go) | '?s?\ (?:turn|move) | \ (?:(?:is|moves|plays|goes)\ )?next
         | \ (?:moves|plays)(?=[.!)]?\ *$))
        (?:,?\ (?:and\ )?(?:wins?|draws?)(?:\ (?:in|within)\ [0-9]+)?)?
      | (?:(?:side\ |player\ )?to[ _](?:move|play) | turn | next(?:\ player)?)\ ?[:=]?\ ?(?P<after>{_SIDE})
      | (?<=\()(?P<alone>{_SIDE})(?=\)\ *$)
    )(?![\w'])[)\]]?(?:[.!]\ *$|[,;:]\ ?)?""",
    re.IGNORECASE | re.VERBOSE,
)
_LAST_COLOUR = re.compile(r"(?<!\S)(black|white)\s*+\Z", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
_MARK_LETTERS = frozenset(f"{NOUGHTS}{CROSSES}bB")
_PLAYER_WORD = re.compile(
    rf"(?<!\w)(?:[{NOUGHTS}{CROSSES}]|black|white|noughts?|cross(?:es)?)(?!\w)", re.IGNORECASE
)
_TURN_WORD = re.compile(
    r"\b(?:move[sr]?|plays?|turn|next|go|goes|starts|first|side|to win|to start)\b", re.IGNORECASE
)


def is_caption(line: str) -> bool:
    """Whether the line is prose. A row with one mistyped mark is not, so it is never passed over."""
    if line.lstrip().startswith("#"):
        return True
    return any(sum(letter not in _MARK_LETTERS for letter in word) > 1 for word in _WORD.findall(line))


def take_announced_side(lines: list[str], game: Game) -> tuple[list[str], Player | None]:
    """The lines without phrases such as `X to move` or `Black to play`, and the side that those name."""
    side: Player | None = None
    rest = []
    for number, line in enumerate(lines, 1):
        remainder = line
        for match in _ANNOUNCEMENT.finditer(line):
            if match["alone"] and len(match["alone"]) > 1 and is_caption(line[: match.start()]):
                continue  # `Player A (Black)` is a title
            names = list(filter(None, match.group("before", "alias", "after", "alone")))
            named = {player_called(game, name) if len(name) > 1 else STONES.get(name, "O") for name in names}
            if None in named:
                continue
            if len(named) > 1:
                raise InputError(
                    f"line {number}: Black is {game.first}, the first player; "
                    f"if it is {other(game.first)}, pass --first {other(game.first)}"
                )
            if side not in (None, *named):
                raise InputError(f"line {number}: both O and X are said to be to move")
            side, remainder = named.pop(), remainder.replace(match[0], "", 1)
        rest.append(remainder if remainder == line or remainder.strip(" *") else "")
    if side is None:
        _refuse_unclear_side(lines)
    return rest, side


def with_last_colour_as_mark(text: str, game: Game) -> str:
    """`White` after a board, where X may stand. The last word of a note is left alone."""
    if not game.is_five_in_a_row or not (match := _LAST_COLOUR.search(text)):
        return text
    before = text[: match.start()]
    if is_caption(before.rpartition("\n")[2]) and before.strip().lower() != "start":
        return text
    return f"{before.rstrip(', ')}\n{player_called(game, match[1])} to move"


def _refuse_unclear_side(lines: list[str]) -> None:
    """To pass over `Crosses to play` as a mere title could give the move to the wrong side."""
    for number, line in enumerate(lines, 1):
        if _TURN_WORD.search(line) and _PLAYER_WORD.search(line):
            raise InputError(
                f"line {number}: cannot tell from {quoted(line.strip())} who is to move: "
                "write O to move or X to move"
            )
