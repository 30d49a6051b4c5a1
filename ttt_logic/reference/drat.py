"""Checking that a CNF has no model, with `dratify` held to the part of DRAT in which it is sound."""

from ttt_logic.support.clock import Clock


def drat_flaw(cnf: str, drat: str, clock: Clock) -> str | None:
    """Why the proof fails, or `None` if it derives the empty clause.

    Every step must follow by unit propagation, so each clause is implied by the CNF, whatever has been
    deleted. `dratify` keeps a literal whose reason is deleted, and would pass its negation as a RAT step.
    """
    import dratify

    try:
        report = clock.abandoning(
            lambda: dratify.check_proof(dratify.parse_dimacs(cnf), drat, check_rat=False, engine="python")
        )
    except (ValueError, IndexError, OverflowError, MemoryError) as error:
        return f"the CNF or the DRAT proof cannot be read: {error}"
    if report.ok and report.reached_empty:
        return None
    if report.failed_step > 0:
        return f"step {report.failed_step} of the DRAT proof does not follow by unit propagation"
    return "the DRAT proof never derives the empty clause"
