from dataclasses import dataclass


@dataclass(frozen=True)
class SelectionSettings:
    # The per-cluster method's three settings.
    min_docs: int = 3
    target_coverage: float = 0.7
    max_iterations: int = 10
    # Whether its picks lead the annotators' queue.
    per_cluster_first: bool = False
