"""Putting conditions together and taking them apart, by logic alone."""

from math import gcd

from ttt_logic.game.symmetry import Permutation
from ttt_logic.query import tree


def conjuncts(condition: tree.Condition) -> list[tree.Condition]:
    """The conditions that `and` joins at the top, however they are bracketed."""
    if isinstance(condition, tree.And):
        return [inner for part in condition.parts for inner in conjuncts(part)]
    return [condition]


def conjoin(*conditions: tree.Condition) -> tree.Condition:
    parts = [part for condition in conditions for part in conjuncts(condition) if part != tree.Truth(True)]
    return tree.And(tuple(parts)) if len(parts) > 1 else parts[0] if parts else tree.Truth(True)


def negate(condition: tree.Condition) -> tree.Condition:
    """The opposite, as a conjunction where it can be one, since searches are guided by conjuncts."""
    match condition:
        case tree.Not(inner):
            return inner
        case tree.Or(parts):
            return conjoin(*map(negate, parts))
        case tree.Implies(parts):
            return conjoin(*parts[:-1], negate(parts[-1]))
    return tree.Not(condition)


def compared(number: tree.Number, operator: tree.Comparison, value: int) -> tree.Condition:
    """`number` compared with a value by `=`, `<` or `>`. A depth becomes a condition on wins."""
    if not isinstance(number, tree.Depth):
        return tree.Compare(number, operator, tree.Constant(value))
    who, by_threats = number.who, number.by_threats
    if operator == "=":
        return tree.Wins(who, value, True, by_threats)
    if operator == "<":
        return tree.Wins(who, value - 1, False, by_threats) if value > 0 else tree.Truth(False)
    return conjoin(tree.Wins(who, by_threats=by_threats), tree.Not(tree.Wins(who, value, False, by_threats)))


def value_range(number: tree.Number, cells: int) -> range:
    """Every value that the number might take on a board of this many cells."""
    match number:
        case tree.Constant(value):
            return range(value, value + 1)
        case tree.Sum(terms):
            spans = [(sign, value_range(term, cells)) for sign, term in terms]
            ends = [sorted((sign * span[0], sign * span[-1])) for sign, span in spans]
            step = gcd(*(span.step for _, span in spans if span[0] != span[-1]))
            return range(sum(low for low, _ in ends), sum(high for _, high in ends) + 1, step or 1)
        case tree.Product(factor, inner):
            span = value_range(inner, cells)
            return range(factor * span[0], factor * span[-1] + 1, factor * span.step or 1)
        case (
            tree.Stones(_, tree.Region(region))
            | tree.Keys(tree.Region(region))
            | tree.Cells(_, tree.Region(region))
        ):
            return range(len(region) + 1)
        case tree.Grade():
            return range(6)
        case tree.Depth():
            return range((cells + 1) // 2 + 1)
    return range(cells + 1)


def is_symmetric_under(node: tree.Condition | tree.Number, symmetry: Permutation) -> bool:
    """True only if it has the same value on each position and its image under this symmetry of the game.

    A name runs over a region that is checked here, so it singles out no cell. Its row or column may.
    """

    def keeps(cell: tree.Cell) -> bool:
        return isinstance(cell, str) or symmetry[cell] == cell

    def is_kept(part: tree.Condition | tree.Number) -> bool:
        match part:
            case tree.Holds() | tree.Key() | tree.After() | tree.With():
                return keeps(part.cell)
            case tree.Matches(marks):
                return all(marks[to] == mark for to, mark in zip(symmetry, marks, strict=True))
        match getattr(part, "region", None):
            case tree.Region(cells):
                return {symmetry[cell] for cell in cells} == set(cells)
            case tree.OpenRegion(shape, given):
                return shape == "set" and all(map(keeps, given))
        return True

    return all(map(is_kept, tree.walk(node)))
