"""Reading a query against the clock."""

from ttt_logic.logic.lowering import Lowering
from ttt_logic.query import tree
from ttt_logic.query.parser import parse_condition
from ttt_logic.support.clock import Clock
from ttt_logic.support.policy import LONG_QUERY


def parse_in_time(text: str, lowering: Lowering, clock: Clock, over_records: bool = False) -> tree.Condition:
    """A long query is lowered here too, on a thread that is left behind if time runs out."""
    if len(text) < LONG_QUERY:
        return parse_condition(text, lowering.game, over_records=over_records)

    def parse_and_lower() -> tree.Condition:
        condition = parse_condition(text, lowering.game, over_records=over_records)
        if not condition.open_names:
            lowering.lower(condition)
        return condition

    return clock.abandoning(parse_and_lower)
