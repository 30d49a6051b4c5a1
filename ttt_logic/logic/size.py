"""How many clauses a formula would expand to, estimated without expanding it."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import comb, log2

from ttt_logic.logic.core import CONTENTS, All, AtLeast, Choice, Core, Cube, Formula, Put, children
from ttt_logic.support.clock import Clock

Overlay = tuple[int, ...]
"""How many cells have been overwritten with each content."""
_FOLDED = 3  # measured: under an overlay, about two clauses in three fold away or are shared


@dataclass
class _Level:
    """The subformulas that are built under overlays of one size, and how many such overlays there are."""

    roots: dict[Formula, None] = field(default_factory=dict)
    overlays: int = 0


def estimate_clauses(core: Core, formulas: list[Formula], limit: int, clock: Clock, pinned: int = 0) -> int:
    """The estimate, or a number past `limit` as soon as one is reached. `pinned` cells are known."""
    o, x, _ = core.unpack(pinned)
    unknown = core.game.cells - pinned.bit_count()
    playable = core.game.cells - (o | x).bit_count()
    levels: defaultdict[Overlay, _Level] = defaultdict(_Level)
    levels[0, 0, 0] = _Level(dict.fromkeys(formulas), 1)
    # A subformula that reads few cells is built for few overlays, however many there are.
    copies_left: dict[Formula, int] = {}
    total = 0
    while levels:
        overlay = min(levels, key=sum)
        level = levels.pop(overlay)
        copies = min(level.overlays, _placements(playable, overlay, unknown + (o | x).bit_count()))
        pending, seen = list(level.roots) if copies else [], set(level.roots)
        written: defaultdict[Overlay, set[int]] = defaultdict(set)
        while pending:
            formula = pending.pop()
            if isinstance(formula, Put):
                deeper = tuple(
                    n + (content == formula.content) for n, content in zip(overlay, CONTENTS, strict=True)
                )
                levels[deeper].roots[formula.inner] = None
                written[deeper].add(formula.cell)
                continue
            reads = formula.support.bit_count() // 3
            allowed = copies_left.get(formula, 3**reads)
            built = min(copies, allowed, _visible(reads, overlay))
            copies_left[formula] = allowed - built
            total += built * _clauses(formula) // (_FOLDED if any(overlay) else 1)
            if total > limit:
                return total
            clock.check()
            pending += (fresh := [child for child in children(formula) if child not in seen])
            seen.update(fresh)
        for deeper, cells in written.items():
            levels[deeper].overlays += copies * len(cells)
    return total


def _placements(cells: int, overlay: Overlay, removable: int) -> int:
    o, x, emptied = overlay
    cells += emptied
    return comb(cells, o) * comb(max(0, cells - o), x) * comb(removable + o + x, emptied)


def _visible(reads: int, overlay: Overlay) -> int:
    """The overlays that differ on these cells and do not decide the formula: mostly those of one colour."""
    o, x, emptied = overlay
    if reads > 8:
        return sum(comb(reads, size) * 2**size for size in range(sum(overlay) + 1))
    return max(1, comb(reads, min(max(o, x, emptied), reads // 2)) // 2)


def _clauses(formula: Formula) -> int:
    match formula:
        case Cube():
            return formula.bits.bit_count() + 1
        case All():
            return len(formula.parts) + 1
        case Choice():
            return 9
        case AtLeast() if formula.is_heavy:
            sizes = [(weight.bit_count(), len(tally.parts)) for weight, tally in formula.terms]
            return 27 * sum(parts + ones * parts.bit_length() for ones, parts in sizes)
        case AtLeast():
            inputs = sum(abs(weight) * len(tally.parts) for weight, tally in formula.terms)
            counted = inputs if any(weight < 0 for weight, _ in formula.terms) else min(inputs, formula.bound)
            return inputs + int(3 * inputs * log2(counted) * max(4, log2(counted)) / 2)
    return 0
