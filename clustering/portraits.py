"""Describes one cluster or sub-cluster in words and figures, from its documents' features."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clustering.features import KIND_NAMES, KIND_SHIFT, Kind, describe_features
from clustering.models import Cluster, Subcluster
from clustering.similarity import Profiles
from clustering.stored_features import FeatureStore
from ingest.models import Document, with_filings

_MOST_READINGS = 4
# The order in which people care about them.
_KIND_ORDER = (
    *(Kind.HEADING, Kind.ENUMERATOR, Kind.LANGUAGE, Kind.ORIENTATION, Kind.SENTENCE, Kind.SHORT_LINE),
    *(Kind.HEADING_ORDER, Kind.FONT, Kind.COVER, Kind.RUNNING_TEXT, Kind.POSITION, Kind.LINE),
)


class Trait(NamedTuple):
    kind: str
    text: str
    confidence: float  # σ


class Likeness(NamedTuple):
    similarity: float  # χ
    shared: list[Trait]
    lacking: list[Trait]  # what most of the group has
    own: list[Trait]  # what few of the group have


class Portrait:
    def __init__(
        self, group: Cluster | Subcluster, features: FeatureStore, texts: dict[int, str] | None = None
    ) -> None:
        """`texts` has the features that are described already, and gains more."""
        self._texts = {} if texts is None else texts
        self.documents = list(group.placements.order_by("pk").values_list("pk", flat=True))
        features.load(self.documents)
        if isinstance(group, Cluster):
            self._rows = Profiles.of([features[pk].template for pk in self.documents]).without_look
        else:
            self._rows = Profiles.of([features[pk].author for pk in self.documents])
        labels = np.zeros(len(self.documents), np.intp)
        # A group whose documents have been deleted stays, empty, until the next run.
        self._shares = self._rows.counts.sum(axis=0) / max(len(self.documents), 1)
        profile = self._rows.summed(labels).cleaned()
        self._kept = profile.confidence.indices
        self.similarity = dict(zip(self.documents, self._rows.likeness_to(profile, labels).tolist(), strict=True))

    def least_typical(self, count: int) -> list[int]:
        return sorted(self.documents, key=self.similarity.__getitem__)[:count]

    def traits(self) -> list[Trait]:
        """The features that phase II keeps."""
        return self._traits(self._kept)

    def likeness_of(self, document: int) -> Likeness:
        has = np.zeros(len(self._rows.ids), bool)
        has[self._rows.take(np.array([self.documents.index(document)])).counts.indices] = True
        usual = self._shares > 0.5
        chosen = (has & usual, ~has & usual, has & ~usual)
        return Likeness(self.similarity[document], *(self._traits(np.flatnonzero(each)) for each in chosen))

    def _witnesses(self, columns: np.ndarray) -> Iterable[int]:
        """A few documents that between them show most of these features."""
        wanted = np.zeros(len(self._rows.ids))
        wanted[columns] = [id_ not in self._texts for id_ in self._rows.ids[columns].tolist()]
        wanted *= self._shares
        for _ in range(_MOST_READINGS):
            if not wanted.any():
                return
            row = int((self._rows.counts @ wanted).argmax())
            wanted[self._rows.take(np.array([row])).counts.indices] = 0
            yield self.documents[row]

    def _traits(self, columns: np.ndarray) -> list[Trait]:
        """Features are stored as hashes, so their words come from documents that have them."""
        texts = self._texts
        for _, filing in with_filings(Document.objects.filter(pk__in=list(self._witnesses(columns))).order_by("pk")):
            texts |= describe_features(filing) | texts
        ids, shares = self._rows.ids[columns].tolist(), self._shares[columns].tolist()
        described = [
            (Kind(id_ >> KIND_SHIFT), texts[id_], share) for id_, share in zip(ids, shares, strict=True) if id_ in texts
        ]
        described.sort(key=lambda trait: (_KIND_ORDER.index(trait[0]), -trait[2], trait[1]))
        headings = {text for kind, text, _ in described if kind == Kind.HEADING}
        return [
            Trait(KIND_NAMES[kind], text, share)
            for kind, text, share in described
            if not (kind == Kind.SHORT_LINE and text in headings)
        ]
