"""What checking a proof file found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ProofCheck:
    """`claim` is what the file sets out to prove. `reason` says why it fails, or what the check covered."""

    valid: bool
    claim: str
    reason: str
