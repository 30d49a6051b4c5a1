"""What every engine can be asked. Each engine imports its library only when it is used."""

from collections.abc import Iterator

from ttt_logic.game.position import Position
from ttt_logic.hunt.request import Request
from ttt_logic.query import tree


class Engine:
    name: str

    def prepare(self, condition: tree.Condition) -> None:
        """Raise `LimitError` now if searching or counting this would be beyond the engine."""

    def matches(self, request: Request) -> Iterator[Position | None]:
        """Every match. A long search yields `None` now and then, so that its caller can take a turn."""
        raise NotImplementedError

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        raise NotImplementedError

    def count(self, condition: tree.Condition, distinct: bool) -> int:
        return sum(1 for _ in filter(None, self.matches(Request(condition, 0, distinct, every=True))))

    def first(self, request: Request) -> Position | None:
        return next(filter(None, self.matches(request)), None)
