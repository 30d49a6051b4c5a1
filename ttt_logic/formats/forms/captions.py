"""The words round a board: titles, and who is to move."""

import re

from ttt_logic.formats.forms.marks import CROSSES, NOUGHTS, STONES
from ttt_logic.game.rules import Player
from ttt_logic.support.errors import InputError, quoted

_SIDE = f"[{NOUGHTS}{CROSSES}0]"
_ANNOUNCEMENT = re.compile(
    rf"""(?:[,;:]\ |\ )?[(\[]?(?<![\w'])
    (?: (?:(?:it's|it\ is)\ )?(?:player\ )?(?P<before>{_SIDE})
        (?:\ +(?:is\ )?to[ -]+(?:move|play|go) | '?s?\ (?:turn|move) | \ (?:(?:is|moves|plays|goes)\ )?next
         | \ (?:moves|plays)(?=[.!)]?\ *$))
        (?:,?\ (?:and\ )?(?:wins?|draws?)(?:\ (?:in|within)\ [0-9]+)?)?
      | (?:(?:side\ |player\ )?to[ _](?:move|play) | turn | next(?:\ player)?)\ ?[:=]?\ ?(?P<after>{_SIDE})
      | (?<=\()(?P<alone>{_SIDE})(?=\)\ *$)
    )(?![\w'])[)\]]?(?:[.!]\ *$|[,;:]\ ?)?""",
    re.IGNORECASE | re.VERBOSE,
)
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


def take_announced_side(lines: list[str]) -> tuple[list[str], Player | None]:
    """The lines without phrases such as `X to move`, and the side that those name."""
    side: Player | None = None
    rest = []
    for number, line in enumerate(lines, 1):
        for match in _ANNOUNCEMENT.finditer(line):
            named = STONES.get(match["before"] or match["after"] or match["alone"], "O")
            if side not in (None, named):
                raise InputError(f"line {number}: both O and X are said to be to move")
            side = named
        remainder = _ANNOUNCEMENT.sub("", line)
        rest.append(remainder if remainder == line or remainder.strip(" *") else "")
    if side is None:
        _refuse_unclear_side(lines)
    return rest, side


def _refuse_unclear_side(lines: list[str]) -> None:
    """To pass over `Black to play` as a mere title could give the move to the wrong side."""
    for number, line in enumerate(lines, 1):
        if _TURN_WORD.search(line) and _PLAYER_WORD.search(line):
            raise InputError(
                f"line {number}: cannot tell from {quoted(line.strip())} who is to move: "
                "write O to move or X to move"
            )
