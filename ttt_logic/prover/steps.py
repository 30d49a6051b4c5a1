"""A certificate's steps, as they are written in Python."""

from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError

_STEPS_PER_POSITION = 50
"""What a position that is held in Python takes up, in steps."""


def too_long(limit: int) -> LimitError:
    return LimitError(f"the proof would pass the limit of {limit:,} steps")


class Steps(list[int]):
    def __init__(self, limit: int, clock: Clock) -> None:
        self._limit, self._clock = limit, clock

    def require_room(self, positions: int = 0) -> None:
        self._clock.check()
        if len(self) + positions * _STEPS_PER_POSITION > self._limit:
            raise too_long(self._limit)
