"""One search's part in a sweep, and how far it has come."""

from dataclasses import dataclass


@dataclass
class Share:
    """Job `job` of `jobs` takes every `jobs`th cube. Each match in its cubes before `reached` has been given.

    `layout` names the plan that numbered the cubes. Under another plan, `reached` means nothing.
    """

    job: int = 0
    jobs: int = 1
    layout: str = ""
    cubes: int = 0
    reached: int = 0
    is_done: bool = False
