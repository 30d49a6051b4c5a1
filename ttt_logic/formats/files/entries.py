"""What reading a file of positions gives."""

from dataclasses import dataclass
from typing import Any

from ttt_logic.game.position import Position


@dataclass(frozen=True)
class Entry:
    """A position and where it came from. Lines, games and moves count from 1; move 0 is a setup."""

    position: Position
    line: int
    game_number: int | None = None
    move_number: int | None = None
    record: dict[str, Any] | None = None


@dataclass(frozen=True)
class BadRow:
    """A part of the file that could not be read, and why."""

    line: int
    message: str
