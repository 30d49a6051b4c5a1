"""Remembering the formulas that an object has built."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R", bound="_HasMemory")
T = TypeVar("T")


class _HasMemory(Protocol):
    memory: dict[Hashable, object]


def remembered(method: Callable[Concatenate[R, P], T]) -> Callable[Concatenate[R, P], T]:
    """Like `functools.cache`, but the answers live and die with the object."""

    @wraps(method)
    def lookup(self: R, /, *arguments: P.args, **options: P.kwargs) -> T:
        key = (method, *arguments, *options.items())
        if key not in self.memory:
            self.memory[key] = method(self, *arguments, **options)
        return cast(T, self.memory[key])

    return lookup
