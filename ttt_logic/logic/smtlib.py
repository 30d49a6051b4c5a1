"""A circuit as SMT-LIB 2 text."""

from collections.abc import Iterable


def term(literal: int) -> str:
    return f"v{literal}" if literal > 0 else f"(not v{-literal})"


def declarations(variables: Iterable[int]) -> str:
    return "".join(f"(declare-const v{variable} Bool)\n" for variable in variables)


def clause(literals: Iterable[int]) -> str:
    return f"(assert (or false {' '.join(map(term, literals))}))\n"


def gates(definitions: Iterable[tuple[int, tuple[int, ...]]]) -> str:
    return "".join(
        f"(assert (= v{output} (and {' '.join(map(term, inputs))})))\n" for output, inputs in definitions
    )
