"""Holding the arguments of a public function to its annotations."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import wraps
from numbers import Real
from operator import index
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from ttt_logic.support.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")
_WORDS: dict[object, str] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    NoneType: "None",
    os.PathLike: "a path",
    Callable: "a function",
}


def typed(function: Callable[P, T]) -> Callable[P, T]:
    """Raise `InputError` for an argument of the wrong type, and turn NumPy's numbers into Python's."""
    signature, hints = inspect.signature(function), get_type_hints(function)

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            call = signature.bind(*args, **kwargs)
        except TypeError:
            return function(*args, **kwargs)  # for Python's own message
        for name, value in call.arguments.items():
            if name in hints:
                call.arguments[name] = require_type(value, hints[name], f"{function.__name__}(): {name}")
        return function(*call.args, **call.kwargs)

    return checked


def require_type(value: object, hint: Any, name: str) -> Any:
    """The value as the hint's type. The items of an `Iterable` are left for its reader to check."""
    for choice in _choices(hint):
        if get_origin(choice) is Sequence and _is_collection(value):
            items: Any = value
            return [require_type(item, get_args(choice)[0], f"{name}, each item,") for item in items]
        with suppress(TypeError):
            return _converted(value, get_origin(choice) or choice)
    shown = "None" if value is None else f"{type(value).__name__} ({' '.join(repr(value).split()):.40})"
    raise InputError(f"{name} takes {_described(hint)}, not {shown}")


def _converted(value: Any, kind: Any) -> object:
    if kind is int:
        return int(value) if isinstance(value, float) and value.is_integer() else index(value)
    if kind is float and isinstance(value, Real):
        return value if isinstance(value, int) else float(value)
    if kind is bool and (value is None or isinstance(value, int) or _is_numpy_flag(value)):
        return bool(value)
    if _is_collection(value) if kind in (Iterable, Sequence) else isinstance(value, kind):
        return value
    raise TypeError


def _is_numpy_flag(value: Any) -> bool:
    return getattr(value, "shape", None) == () and value.dtype.kind in "biu"


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


def _choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _described(hint: Any) -> str:
    words = []
    for choice in _choices(hint):
        if (kind := get_origin(choice) or choice) in (Iterable, Sequence):
            words.append(f"a list or other iterable (each item {_described(get_args(choice)[0])})")
        else:
            words.append(_WORDS.get(kind) or f"a{'n' * (kind.__name__[0] in 'AEIOU')} {kind.__name__}")
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
