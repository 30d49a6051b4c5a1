"""The typed tree of a query. It holds syntax only; docs/language.md says what the words mean."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ttt_logic.game.rules import Player, other

Who = Literal["O", "X", "mover", "opponent"]
Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
THEMES = ("fork", "quiet_key", "attacking_block", "forcing_chain", "tempting_threat")


def player_named(who: Who, turn: Player) -> Player:
    if who == "mover":
        return turn
    return other(turn) if who == "opponent" else who


@dataclass(frozen=True)
class Region:
    """Cells, with the way they were written so that they print the same way."""

    cells: tuple[int, ...]
    label: str = field(compare=False)


class Condition:
    """True or false of a position."""


class Number:
    """A whole number that depends on a position."""


@dataclass(frozen=True)
class Truth(Condition):
    value: bool


@dataclass(frozen=True)
class Not(Condition):
    inner: Condition


@dataclass(frozen=True)
class And(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Or(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Implies(Condition):
    """A chain, grouped to the right: all the parts but the last imply the last."""

    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Iff(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class Compare(Condition):
    left: Number
    operator: Comparison
    right: Number


@dataclass(frozen=True)
class Word(Condition):
    """A condition with no arguments, such as `over` or `lean`."""

    name: str
    by_threats: bool = False


@dataclass(frozen=True)
class Turn(Condition):
    who: Who


@dataclass(frozen=True)
class Line(Condition):
    who: Who


@dataclass(frozen=True)
class Holds(Condition):
    """`cell(4) = O`. With no `who` the cell is empty."""

    cell: int
    who: Who | None


@dataclass(frozen=True)
class Matches(Condition):
    """`marks` has one of `OX.?` for each cell."""

    marks: str


@dataclass(frozen=True)
class Contains(Condition):
    """Layers of rows of `OX.?`."""

    layers: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Wins(Condition):
    """With no `depth`, a win of any depth; else exactly that depth if `exact`, or at most that."""

    who: Who
    depth: int | None = None
    exact: bool = False
    by_threats: bool = False


@dataclass(frozen=True)
class Definite(Condition):
    who: Who


@dataclass(frozen=True)
class Key(Condition):
    cell: int
    by_threats: bool = False


@dataclass(frozen=True)
class After(Condition):
    cell: int
    inner: Condition


@dataclass(frozen=True)
class Passed(Condition):
    inner: Condition


@dataclass(frozen=True)
class Theme(Condition):
    name: str


@dataclass(frozen=True)
class Constant(Number):
    value: int


@dataclass(frozen=True)
class Sum(Number):
    """Each term has a sign, 1 or -1."""

    terms: tuple[tuple[int, Number], ...]


@dataclass(frozen=True)
class Stones(Number):
    who: Who | None = None
    region: Region | None = None


@dataclass(frozen=True)
class Threats(Number):
    who: Who


@dataclass(frozen=True)
class Keys(Number):
    region: Region | None = None
    by_threats: bool = False


@dataclass(frozen=True)
class WinningMoves(Number):
    pass


@dataclass(frozen=True)
class Moves(Number):
    inner: Condition


@dataclass(frozen=True)
class Grade(Number):
    pass


@dataclass(frozen=True)
class Depth(Number):
    """Only ever the whole of an objective or a grouping."""

    who: Who
    by_threats: bool = False


def walk(node: Condition | Number) -> Iterator[Condition | Number]:
    """The node and everything inside it."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        match node:
            case And(parts) | Or(parts) | Implies(parts) | Iff(parts):
                pending += parts
            case Not(inner) | After(_, inner) | Passed(inner) | Moves(inner):
                pending.append(inner)
            case Compare(left, _, right):
                pending += [left, right]
            case Sum(terms):
                pending += [term for _, term in terms]
