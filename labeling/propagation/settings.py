"""What a project can change about propagation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PropagationSettings:
    # From this confidence on a proposal is a propagated label; below it, a suggestion.
    threshold: float = 0.75
