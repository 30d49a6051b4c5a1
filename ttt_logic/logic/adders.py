"""Weighted sums in binary (Warners, 1998). The gates grow with the digits of a weight, not with its size."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from ttt_logic.logic.circuit import FALSE, TRUE, Circuit


def sum_reaches(circuit: Circuit, terms: Sequence[tuple[int, list[int]]], bound: int) -> int:
    """The literal for "the true literals weigh at least `bound`". A term is a weight and its literals."""
    placed: list[tuple[int, int]] = []
    for weight, literals in terms:
        if weight < 0:
            bound -= weight * len(literals)
        count = _add(circuit, [(0, literal if weight > 0 else -literal) for literal in literals])
        shifts = [shift for shift in range(weight.bit_length()) if abs(weight) >> shift & 1]
        placed += [(place + shift, digit) for shift in shifts for place, digit in enumerate(count)]
    digits = _add(circuit, placed)
    if bound <= 0 or bound >> len(digits):
        return TRUE if bound <= 0 else FALSE
    reaches = TRUE
    for place, digit in enumerate(digits):
        reaches = (circuit.all if bound >> place & 1 else circuit.any)((digit, reaches))
    return reaches


def _add(circuit: Circuit, placed: Iterable[tuple[int, int]]) -> list[int]:
    """The binary digits, lowest first, of the sum of literals that are each worth 2 ** place."""
    columns: defaultdict[int, deque[int]] = defaultdict(deque)
    for place, literal in placed:
        columns[place].append(literal)
    digits: list[int] = []
    while columns:
        column = columns.pop(len(digits), deque([FALSE]))
        while len(column) > 1:
            one, two, three = (column.popleft() if column else FALSE for _ in range(3))
            differ = circuit.choice(one, -two, two)
            column.append(circuit.choice(differ, -three, three))
            columns[len(digits) + 1].append(circuit.choice(differ, three, one))
        digits.append(column[0])
    return digits
