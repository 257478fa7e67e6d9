"""Joins imported labels to the work that a document has already."""

from collections.abc import Mapping
from dataclasses import replace

from labeling import ranges
from labeling.annotation.changes import Mark, Work
from labeling.export.importing.placing import Placed

REPLACE_HINT = "import with replace to overrule that"


def clear(work: Work, type_ids: set[int], tokens: ranges.Ranges) -> None:
    for key in [key for key in work.labels if key[0] in type_ids and ranges.overlaps(tokens, *key[1:])]:
        del work.labels[key]
    _uncheck(work, type_ids, tokens)


def _uncheck(work: Work, type_ids: set[int], tokens: ranges.Ranges) -> None:
    for pk in type_ids & work.checked.keys():
        work.checked[pk] = ranges.subtract(work.checked[pk], tokens)


def merge(
    work: Work, placed: Placed, type_ids: Mapping[str, int], edited_here: bool, overrule: bool
) -> tuple[list[str], list[str]]:
    """Returns what was refused, and what else the user should know. What people did stands, unless `overrule`."""
    refused, notes, taken = [], [], set()
    doubtful: ranges.Ranges = []
    for entity, start, end in placed.entities:
        confidence = entity.confidence if entity.accepted else None
        mark = Mark(type_ids[entity.label], start, end, entity.accepted, confidence, correction=entity.correction)
        if overrule:
            work.rejections.discard(mark.key)
        if (present := work.labels.get(mark.key)) and mark.key not in taken:
            taken.add(mark.key)
            if mark.correction and not present.correction:
                work.labels[mark.key] = replace(present, correction=mark.correction)
            elif mark.correction and mark.correction != present.correction:
                refused.append(f"{entity} is corrected to “{present.correction[:60]}” already; {REPLACE_HINT}")
        elif other := work.clash(mark.key):
            hint = "" if other in taken or overrule else f", which the document has already; {REPLACE_HINT}"
            refused.append(f"{entity} lands on another entity, “{work.text(*other[1:])[:60]}”{hint}")
            # Its other tokens are not known to be outside an entity.
            doubtful += ranges.subtract([(start, end)], [other[1:]])
        elif mark.key in work.rejections:
            refused.append(f"{entity} was rejected by a person in Annexa; {REPLACE_HINT}")
        elif edited_here and ranges.overlaps(work.checked.get(mark.type_id, ()), start, end):
            refused.append(f"{entity} lies in text that a person checked in Annexa without it; {REPLACE_HINT}")
        else:
            work.labels[mark.key] = mark
            taken.add(mark.key)

    doubtful = ranges.union(doubtful, placed.doubted)
    work.doubted = ranges.union(work.doubted, doubtful)
    if doubtful and (overrule or not edited_here):
        # An earlier file's word that nothing is there no longer stands.
        _uncheck(work, set(type_ids.values()), doubtful)
    checked = {type_ids[name]: ranges.subtract(tokens, doubtful) for name, tokens in placed.checked.items()}
    if kept := [key for key in work.labels.keys() - taken if ranges.overlaps(checked.get(key[0], ()), *key[1:])]:
        notes.append(f"labels that the document has and the file lacks were kept: {len(kept)}")
    for pk, tokens in checked.items():
        if tokens:
            work.checked[pk] = ranges.union(work.checked.get(pk, ()), tokens)
    return refused, notes
