"""What a project may tune."""

from dataclasses import dataclass

from annexa.errors import Refusal

LEAST_FEATURES = 5
THRESHOLDS = ("join", "merge", "author")
LEAST_THRESHOLD = 0.3


@dataclass(frozen=True)
class ClusteringSettings:
    """Each threshold is a least similarity χ."""

    join: float = 0.75  # κc: of a document to a cluster
    merge: float = 0.68  # κm: of two clusters
    author: float = 0.6  # κs: of a document or a sub-cluster to a sub-cluster
    # A rebuild takes each company's latest filing first, and appends its earlier ones.
    latest_first: bool = False

    def __post_init__(self) -> None:
        for name in THRESHOLDS:
            if not LEAST_THRESHOLD <= getattr(self, name) <= 1:
                raise Refusal(f"The {name} threshold must lie between {LEAST_THRESHOLD} and 1.")
