"""Documents' features, which ingest stores with their readings."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np
from django.db import transaction

from annexa.progress import Progress, silent
from clustering.corrections import Documents, Nearest
from clustering.features import FeatureIds, Features, is_current, pack_features
from clustering.models import Level
from clustering.rows import in_batches, update_rows
from clustering.similarity import Profiles, mean_size
from ingest.models import Document, StoredReading

_READINGS_AT_ONCE = 200
_NONE = Features(np.empty(0, np.uint32), np.empty(0, np.uint32), 0, False, "")


class FeatureStore(dict[int, Features]):
    """By document id. A document that has been deleted meanwhile has no features."""

    def __missing__(self, document_id: int) -> Features:
        return _NONE

    def load(self, document_ids: Collection[int], progress: Progress = silent) -> "FeatureStore":
        outdated = {}
        for batch in in_batches(set(document_ids) - self.keys()):
            documents = Document.objects.filter(pk__in=batch).exclude(reading=None)
            columns = ("pk", "revision", "reading", "reading__features_revision", "reading__features")
            for pk, revision, reading, made_for, packed in documents.values_list(*columns):
                if made_for == revision and is_current(packed):
                    self[pk] = Features.unpack(packed)
                else:
                    outdated[reading] = revision
        for number, batch in enumerate(in_batches(outdated, _READINGS_AT_ONCE)):
            progress(number * _READINGS_AT_ONCE, len(outdated), "Extracting features")
            made = {stored: pack_features(stored.filing()) for stored in StoredReading.objects.filter(pk__in=batch)}
            self.update((stored.document_id, Features.unpack(packed)) for stored, packed in made.items())
            with transaction.atomic():
                rows = ((packed, outdated[stored.pk], stored.pk) for stored, packed in made.items())
                update_rows(StoredReading, ["features", "features_revision", "id"], rows)
        return self

    @property
    def nearest(self) -> dict[str, Nearest]:
        return {
            Level.CLUSTER: partial(self._nearest, lambda features: features.template),
            Level.SUBCLUSTER: partial(self._nearest, lambda features: features.author),
        }

    def _nearest(
        self, part: Callable[[Features], FeatureIds], documents: Documents, candidates: Sequence[Documents]
    ) -> list[int]:
        everyone = [*documents, *(document for members in candidates for document in members)]
        self.load(everyone)
        rows = Profiles.of([part(self[document]) for document in everyone])
        labels = np.repeat(np.arange(len(candidates)), list(map(len, candidates)))
        choosers = rows.take(np.arange(len(documents)))
        groups = rows.take(np.arange(len(documents), len(rows))).summed(labels)
        similarity = choosers.shared(groups).toarray() / mean_size(choosers.sizes[:, None], groups.sizes)
        return similarity.argmax(axis=1).tolist()
