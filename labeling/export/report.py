"""The account that comes with every export."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from labeling.export.exported import Types
from labeling.export.options import SIDES
from labeling.knowledge import Span

# Types are named when leaving them out would add this share to the passages that are written.
COSTLY_SHARE = 0.1


class Tally:
    def __init__(self, types: Types) -> None:
        self.types = types
        self.documents: Counter[str] = Counter()  # by side
        self.passages: Counter[str] = Counter()
        self.side_labels: Counter[str] = Counter()
        self.labels: Counter[tuple[int, str]] = Counter()
        self.tokens: Counter[str] = Counter()  # by language
        self.dropped: Counter[str] = Counter()
        self.sentences_known = 0
        self.sentences_lost_to: Counter[tuple[int, ...]] = Counter()  # by the types that alone were unknown
        self.capped = 0
        self.not_held: Counter[str] = Counter()
        self.warnings: list[str] = []

    def count_labels(self, labels: Iterable[Span], side: str) -> None:
        written = [(label.type_id, "accepted" if label.accepted else label.source) for label in labels]
        self.labels.update(written)
        self.side_labels[side] += len(written)

    def count_text(self, language: str, tokens: int, dropped: int) -> None:
        self.tokens[language] += tokens
        self.dropped[language] += dropped

    def costly_types(self) -> list[dict[str, Any]]:
        return [
            {"types": [self.types[pk].name for pk in type_ids], "sentences": lost}
            for type_ids, lost in self.sentences_lost_to.most_common(3)
            if lost > COSTLY_SHARE * self.sentences_known
        ]

    def figures(self) -> dict[str, Any]:
        by_type: dict[str, dict[str, int]] = defaultdict(dict)
        for pk, kind in self.types.items():
            for source in ("human", "accepted", "propagated"):
                by_type[kind.name][source] = self.labels[pk, source]
        return {
            "documents": self.documents.total(),
            "labels": self.labels.total(),
            "passages": self.passages.total(),
            "labels_by_type": dict(by_type),
            "sides": [
                {
                    "side": side,
                    "documents": self.documents[side],
                    "passages": self.passages[side],
                    "labels": self.side_labels[side],
                }
                for side in SIDES
                if side in self.documents
            ],
            "text_by_language": {
                language or "unknown": {"tokens": count, "dropped_share": round(self.dropped[language] / count, 4)}
                for language, count in self.tokens.most_common()
                if count
            },
            "capped_sentences": self.capped,
            "costly_types": self.costly_types(),
            "not_held": {what: count for what, count in self.not_held.items() if count},
            "warnings": self.warnings,
        }


def describe(report: dict[str, Any]) -> str:
    """The report for a terminal."""
    passages = f", in {report['passages']:,} passages" if report["passages"] else ""
    lines = [f"Exported {report['labels']:,} labels of {report['documents']:,} documents{passages}."]
    width = max(map(len, ["Type", *report["labels_by_type"]]))
    if report["labels"]:
        lines.append(f"  {'Type':{width}}     Human  Accepted  Propagated")
        for name, counts in report["labels_by_type"].items():
            lines.append(f"  {name:{width}}{counts['human']:10,}{counts['accepted']:10,}{counts['propagated']:12,}")
    for side in report["sides"]:
        lines.append(f"{side['side'].capitalize()}: {side['labels']:,} labels of {side['documents']:,} documents.")
    if shares := [f"{name} {one['dropped_share']:.0%}" for name, one in report["text_by_language"].items()]:
        lines.append(f"Annex text that is unknown, or was dropped for it: {', '.join(shares)}.")
    if report["capped_sentences"]:
        lines.append(f"The cap left out {report['capped_sentences']:,} near-identical sentences.")
    lines += [f"Not held by the format: {what}: {count:,}." for what, count in report["not_held"].items()]
    for costly in report["costly_types"]:
        flags = " ".join(f"--leave-out {shlex.quote(name)}" for name in costly["types"])
        names = ", ".join(costly["types"])
        lines.append(f"{costly['sentences']:,} sentences are unknown only for {names}. To keep them, add {flags}")
    if audit := report["audit"]:
        estimates = {name: audit["overall"][name] for name in ("precision", "recall")}
        figures = [
            f"{name} {one['value']:.3f} ({one['low']:.3f} to {one['high']:.3f})"
            for name, one in estimates.items()
            if one
        ]
        lines.append(f"Audit of {audit['documents']:,} documents, all types: {', '.join(figures) or 'no labels'}.")
    lines += [f"Warning: {warning}" for warning in report["warnings"]]
    return "\n".join(lines)
