"""The second opinion on a count that is too large to repeat: confirm a sample of the sweep's verdicts."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from random import Random

from ttt_logic.certify.confirm import Confirmer
from ttt_logic.engines.choose import Engines
from ttt_logic.query import tree
from ttt_logic.support.errors import OutOfTime
from ttt_logic.sweep.plan import Plan
from ttt_logic.sweep.tally import Tally

_SHARE_OF_THE_SEARCH, _LEAST_SECONDS = 0.1, 1.0


@dataclass
class Sample:
    """How many verdicts were confirmed in full."""

    matches: int = 0
    others: int = 0

    @property
    def size(self) -> int:
        return self.matches + self.others

    @property
    def note(self) -> str:
        if not self.size:
            return "No board could be confirmed in the time for a sample."
        return (
            f"Only a random sample was confirmed: {self.matches} of the matches, "
            f"and {self.others} of the boards that do not match."
        )


def confirm_sample(engines: Engines, plan: Plan, tally: Tally) -> Sample:
    """Matches, boards judged not to match, and boards ruled out unjudged, in turn while the time lasts."""
    clock, condition, sample = engines.clock, plan.question.condition, Sample()
    confirmer, rng = Confirmer(engines, "prover", check=True), Random(plan.layout)
    seconds = min(clock.remaining, max(_LEAST_SECONDS, _SHARE_OF_THE_SEARCH * clock.timing.search))
    with clock.limited_to(seconds), suppress(OutOfTime):
        ranks = rng.sample(range(plan.boards), min(plan.boards, Tally.SAMPLED))
        kinds = [[(verdict, one) for _, one in tally.samples[verdict]] for verdict in (True, False)]
        if ranks:
            kinds.append([(False, one) for one in engines.prover.sweeper(plan).skipped(ranks)])
        for verdict, position in filter(None, chain.from_iterable(zip_longest(*kinds))):
            # One hard board must not use up the time of all the rest.
            with clock.limited_to(min(clock.remaining, seconds / 3)):
                found = confirmer.position(position, [condition if verdict else tree.Not(condition)])
            if found.checked_by and not found.unchecked:
                sample.matches, sample.others = sample.matches + verdict, sample.others + (not verdict)
            clock.check()
    return sample
