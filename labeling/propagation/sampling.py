"""Chooses the documents to learn from, so that a run's time and memory stay bounded."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from labeling.propagation.loading import Entry, Standing

# Accepting values in bulk touches thousands of documents, which all teach much the same.
ACCEPTED_PER_CLUSTER = 3
TOKENS_FOR_PROJECT = 3_000_000
TOKENS_FROM_CLUSTER = 60_000
TOKENS_FROM_ELSEWHERE = 40_000
VOCABULARY_DOCUMENTS = 300
VOCABULARY_PER_CLUSTER = 2
VOCABULARY_TOKENS = 1_500_000


def sources_for_project(entries: Sequence[Entry], standings: Mapping[int, Standing]) -> list[Entry]:
    """Past the limit, every cluster keeps its first sources."""
    return _within(_by_worth(entries, standings), TOKENS_FOR_PROJECT, entries)


def sources_for_cluster(
    entries: Sequence[Entry], standings: Mapping[int, Standing], changed: Entry, cited: Counter[int]
) -> list[Entry]:
    worthy = _by_worth(entries, standings)
    own = [entry for entry in worthy if entry.cluster == changed.cluster is not None and entry != changed]
    taken = {changed, *own}
    others = [entry for entry in worthy if entry not in taken]
    others.sort(key=lambda entry: (-cited[entry.id], entry.language != changed.language))
    chosen = {*_within(own, TOKENS_FROM_CLUSTER, own), *_within(others, TOKENS_FROM_ELSEWHERE, others)}
    # Outside the limits, or one long filing would crowd out its cluster's other sources.
    if changed.id in standings:
        chosen.add(changed)
    return [entry for entry in entries if entry in chosen]


def sample_for_vocabulary(entries: Sequence[Entry], sources: Sequence[Entry]) -> list[Entry]:
    """Documents besides the sources: some of any kind, and a few of each source's cluster."""
    taken = set(sources)
    wanted = Counter(dict.fromkeys((source.cluster for source in sources), VOCABULARY_PER_CLUSTER))
    sample, tokens = [], 0
    for place, entry in enumerate(entry for entry in entries if entry not in taken):
        if (place < VOCABULARY_DOCUMENTS and tokens < VOCABULARY_TOKENS) or wanted[entry.cluster] > 0:
            wanted[entry.cluster] -= 1
            sample.append(entry)
            tokens += entry.size
    return sample


def _by_worth(entries: Iterable[Entry], standings: Mapping[int, Standing]) -> list[Entry]:
    turns: Counter[tuple[int | None, Standing]] = Counter()
    ranked: list[tuple[bool, int, int, Entry]] = []
    for entry in entries:
        if standing := standings.get(entry.id):
            turns[entry.cluster, standing] += 1
            turn = turns[entry.cluster, standing]
            if standing.finished or standing.corrected or turn <= ACCEPTED_PER_CLUSTER:
                ranked.append((not (standing.finished or standing.corrected), turn, len(ranked), entry))
    return [entry for *_, entry in sorted(ranked)]


def _within(best_first: Iterable[Entry], tokens: int, order: Iterable[Entry]) -> list[Entry]:
    kept = set()
    for entry in best_first:
        if tokens <= 0:
            break
        kept.add(entry)
        tokens -= entry.size
    return [entry for entry in order if entry in kept]
