"""Finds the places in finished documents where a string that people label has no label."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Value as Constant

from clustering.rows import in_batches
from ingest.masking import bare_words, wording_key
from ingest.models import with_filings
from ingest.reading import Filing
from ingest.search import text_holds
from labeling import ranges
from labeling.lookup import canonical_annotations, passage_flags
from labeling.models import Annotation, Label, Proposal, Rejection
from labeling.review.values import Scope, Value, to_be_audited

# Shorter strings, such as "2", turn up everywhere by chance.
_LEAST_CHARACTERS = 3
_WORDS_BEFORE, _WORDS_AFTER = 3, 1


@dataclass(frozen=True)
class Sought:
    example: Value  # a label on the string, of its commonest type
    holders: list[int]  # the finished documents in which the search index has it, by id


def strings_to_seek(scope: Scope, labelled: Sequence[Value]) -> list[Sought]:
    by_text = defaultdict(list)
    for value in labelled:
        by_text[value.text].append(value)
    examples = []
    for text, values in by_text.items():
        if sum(map(str.isalnum, text)) >= _LEAST_CHARACTERS:
            commonest = Counter(value.type_id for value in values).most_common(1)[0][0]
            examples.append(next(value for value in values if value.type_id == commonest))
    if not examples:
        return []
    # Joined to the documents, each search would walk the whole project.
    done = Annotation.objects.filter(purpose=Annotation.Purpose.CANONICAL, state=Annotation.State.FINISHED)
    first, *others = (
        done.filter(text_holds('"{}"'.format(example.text.replace('"', " ")))).values_list("document", Constant(number))
        for number, example in enumerate(examples)
    )
    hits = sorted(first.union(*others, all=True))
    in_scope = {pk for batch in in_batches({pk for pk, _ in hits}) for pk in _finished(scope, batch)}
    sought = [Sought(example, []) for example in examples]
    for document, number in hits:
        if document in in_scope:
            sought[number].holders.append(document)
    return sought


def _finished(scope: Scope, document_ids: Collection[int]) -> Iterable[int]:
    documents = scope.project.documents.filter(pk__in=document_ids)
    documents = documents.filter(placement__cluster=scope.cluster_id) if scope.cluster_id else documents
    done = canonical_annotations().filter(document__in=documents.values("pk"), state=Annotation.State.FINISHED)
    return done.exclude(document__in=to_be_audited()).values_list("document", flat=True)


def copies_in(scope: Scope, searches: Mapping[Value, Collection[int]]) -> Iterator[Value]:
    """For each example, its copies in those documents. They take its type."""
    wanted = {pk for pks in searches.values() for pk in pks}
    documents = scope.project.documents.filter(pk__in=wanted | {example.document_id for example in searches})
    loaded = {document.pk: (document.reading_id or 0, filing) for document, filing in with_filings(documents)}
    is_passage, taken = passage_flags(scope.project), defaultdict[tuple[int, bool], ranges.Ranges](list)
    own = {"annotation__in": canonical_annotations().filter(document__in=wanted)}
    fields = "annotation__document", "entity_type", "start", "end"
    rejected = set(Rejection.objects.filter(**own).values_list(*fields))
    # A finished document has proposals only in the text that was left unchecked.
    proposed = Proposal.objects.filter(document__in=wanted).values_list("document", *fields[1:])
    for pk, type_id, start, end in {*Label.objects.filter(**own).values_list(*fields), *(set(proposed) - rejected)}:
        taken[pk, is_passage[type_id]].append((start, end))
    for example, pks in searches.items():
        if loaded.get(example.document_id, [0])[0] != example.reading_id:
            continue
        words, type_id = loaded[example.document_id][1].reading.words[example.start : example.end], example.type_id
        for pk in filter(loaded.__contains__, pks):
            (reading_id, filing), in_layer = loaded[pk], taken[pk, is_passage[type_id]]
            for start, end in _occurrences(filing, words):
                if not ranges.overlaps(in_layer, start, end) and (pk, type_id, start, end) not in rejected:
                    in_layer.append((start, end))
                    around = _wording_around(filing.reading.words, start, end)
                    yield Value("unlabelled", pk, reading_id, type_id, start, end, example.text, around=around)


def _occurrences(filing: Filing, words: list[str]) -> Iterator[tuple[int, int]]:
    every = filing.reading.words
    for start in [index for index, word in enumerate(every) if word == words[0]]:
        end = start + len(words)
        if every[start:end] == words and filing.in_annex[start] and filing.reading.can_label(start, end):
            yield start, end


def _wording_around(words: list[str], start: int, end: int) -> tuple[str, ...]:
    sides = words[max(start - _WORDS_BEFORE, 0) : start], words[end : end + _WORDS_AFTER]
    return tuple(wording_key(bare_words(side)) for side in sides)
