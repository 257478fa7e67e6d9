"""The paper's selection: within each cluster, the fewest documents that cover its shared subtitles."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from labeling.selection.settings import SelectionSettings


@dataclass(frozen=True, slots=True)
class Member:
    document: int
    subtitles: frozenset[int]
    finished: bool = False
    available: bool = True


@dataclass(frozen=True)
class ClusterPlan:
    """A cluster's documents in greedy order. Every setting takes some first part of it."""

    size: int
    shared: int  # subtitles that two or more of its documents have
    finished: int
    picks: list[int]
    covered: list[int]  # by the finished documents, and then after each pick

    def picks_needed(self, target_coverage: float, max_iterations: int) -> int:
        most = min(len(self.picks), max(max_iterations - self.finished, 0))
        # The margin keeps a product such as 0.7 * 10 from asking for an eighth subtitle.
        enough = target_coverage * self.shared - 1e-9
        return next((count for count in range(most) if self.covered[count] >= enough), most)


@dataclass(frozen=True)
class Selection:
    documents: list[int]  # still to label, those of the largest clusters first
    to_label: int  # finished ones included: the paper's n_lab
    reached: int  # documents in the clusters that were large enough
    coverage: float


def plan_cluster(members: Sequence[Member]) -> ClusterPlan:
    """Of two documents that cover as much, the earlier one is taken."""
    counts = Counter(subtitle for member in members for subtitle in member.subtitles)
    shared = {subtitle for subtitle, count in counts.items() if count >= 2}
    finished = [member for member in members if member.finished]
    uncovered = shared.difference(*(member.subtitles for member in finished))
    candidates = [member for member in members if member.available and not member.finished]
    picks, covered = [], [len(shared) - len(uncovered)]
    while candidates := [member for member in candidates if not uncovered.isdisjoint(member.subtitles)]:
        best = max(candidates, key=lambda member: len(uncovered & member.subtitles))
        uncovered -= best.subtitles
        picks.append(best.document)
        covered.append(len(shared) - len(uncovered))
    return ClusterPlan(len(members), len(shared), len(finished), picks, covered)


def select(plans: Iterable[ClusterPlan], settings: SelectionSettings) -> Selection:
    large = [plan for plan in plans if plan.size >= settings.min_docs]
    taken = [(plan, plan.picks_needed(settings.target_coverage, settings.max_iterations)) for plan in large]
    worth = {
        document: plan.size * (plan.covered[step + 1] - plan.covered[step]) / plan.shared
        for plan, count in taken
        for step, document in enumerate(plan.picks[:count])
    }
    shared = sum(plan.shared for plan in large)
    return Selection(
        sorted(worth, key=worth.__getitem__, reverse=True),
        sum(plan.finished + count for plan, count in taken),
        sum(plan.size for plan in large),
        sum(plan.covered[count] for plan, count in taken) / shared if shared else 0.0,
    )


def effort_table(plans: Collection[ClusterPlan], settings: SelectionSettings, documents: int) -> list[dict[str, float]]:
    """The paper's Table 7 for a project of that many documents, with the given settings added if it lacks them."""
    columns = {(least, target) for least in (2, 3) for target in (1.0, 0.9, 0.8, 0.7)}
    columns.add((settings.min_docs, settings.target_coverage))
    table = []
    for least, target in sorted(columns, key=lambda column: (column[0], -column[1])):
        selection = select(plans, replace(settings, min_docs=least, target_coverage=target))
        table.append(
            {
                "min_docs": least,
                "target_coverage": target,
                "reached": selection.reached,
                "share_reached": selection.reached / max(documents, 1),
                "to_label": selection.to_label,
                "share_to_label": selection.to_label / max(documents, 1),
                "coverage": selection.coverage,
            }
        )
    return table
