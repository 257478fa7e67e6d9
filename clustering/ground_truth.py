"""The clusters and sub-clusters that reviewers have confirmed, and their CSV form."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annexa.errors import Refusal
from annexa.models import Project
from annexa.spreadsheets import as_written, never_a_formula
from clustering.corrections import correct, members_of
from clustering.decisions import NAME_LENGTH, deciding
from clustering.models import GROUP_MODELS, Decision, Level, groups_in
from clustering.rows import in_batches
from clustering.rules import confirmed_documents, rules_for
from clustering.standings import groups_of
from ingest.metadata.matching import Named, pair_names
from ingest.metadata.table import MAX_TABLE_BYTES, read_table

# For each level, the true group of each document that has one.
Truth = dict[str, dict[int, Hashable]]

_TITLES = {"cluster": Level.CLUSTER, "template": Level.CLUSTER}
_TITLES |= {"subcluster": Level.SUBCLUSTER, "author": Level.SUBCLUSTER}
_NO_NAME = re.compile(r"(Cluster |Author )?\d+")


def documents_in(truth: Truth) -> set[int]:
    return {document for partition in truth.values() for document in partition}


def confirmed_truth(project: Project) -> Truth:
    """From the decisions alone, so that nothing the algorithm does can change it."""
    confirmed = {level: confirmed_documents(project, level) for level in Level}
    remaining = project.documents.values_list("pk", flat=True)
    batches = in_batches(confirmed[Level.CLUSTER] | confirmed[Level.SUBCLUSTER])
    documents = [document for batch in batches for document in remaining.filter(pk__in=batch)]
    truth: Truth = {}
    placed: dict[int, Hashable] = {}
    for level in Level:
        alone, arrived = {document: document for document in documents}, dict.fromkeys(documents, float("inf"))
        # The clusters come first, since what parts them parts their sub-clusters too.
        placed = correct(alone, rules_for(project, level), arrived, lambda choosers, groups: [], parents=placed)
        truth[level] = {document: group for document, group in placed.items() if document in confirmed[level]}
    return truth


def _holders(level: str, partition: Mapping[int, Hashable]) -> dict[Hashable, int]:
    """The present group that holds most of each true one."""
    group_of = groups_of(partition, level)
    counts = Counter((label, group_of[pk]) for pk, label in partition.items() if pk in group_of)
    return dict(reversed([pair for pair, _ in counts.most_common()]))


def _names(rows: QuerySet, ids: Collection[int]) -> dict[int, str]:
    return dict(row for batch in in_batches(ids) for row in rows.filter(pk__in=batch).values_list("pk", "name"))


def write_truth(project: Project, file: TextIO) -> int:
    """Returns the number of documents. A cell is empty where that level is not confirmed."""
    truth, titles = confirmed_truth(project), {}
    for level, partition in truth.items():
        holders = _holders(level, partition)
        names = _names(groups_in(project, level), set(holders.values()))
        taken = set()
        for label in members_of(partition):
            pk = holders.get(label)
            title = base = str(GROUP_MODELS[level](pk=pk, name=names[pk])) if pk in names else "Set aside"
            number = 1
            while title in taken:
                title = f"{base} ({(number := number + 1)})"
            taken.add(title)
            titles[level, label] = title
    rows = sorted(
        (name, *(titles[level, truth[level][pk]] if pk in truth[level] else "" for level in Level))
        for pk, name in _names(project.documents.read(), documents_in(truth)).items()
    )
    csv.writer(file).writerows([("document", *Level.values), *(map(never_a_formula, row) for row in rows)])
    return len(rows)


@dataclass
class TruthFile:
    truth: Truth = field(default_factory=lambda: {level: {} for level in Level})
    titles: dict[Hashable, str] = field(default_factory=dict)  # of each group
    unmatched: list[str] = field(default_factory=list)  # names that fit no document, or several

    @property
    def documents(self) -> set[int]:
        return documents_in(self.truth)

    @property
    def warning(self) -> str:
        if not self.unmatched:
            return ""
        names = ", ".join(self.unmatched[:5]) + (", …" if len(self.unmatched) > 5 else "")
        return f"Left out, since no one document has the name ({len(self.unmatched):,}): {names}"


def read_truth_file(project: Project, path: Path) -> TruthFile:
    try:
        with path.open("rb") as file:
            return read_truth(project, file.read(MAX_TABLE_BYTES + 1))
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error


def read_truth(project: Project, content: bytes) -> TruthFile:
    rows = read_table(content, ("document", *_TITLES))
    documents = map(Named._make, project.documents.read().values_list("pk", "name", "sha256"))
    document_of, _ = pair_names({number: as_written(row.name) for number, row in enumerate(rows)}, documents)
    cells_of = [
        {_TITLES[title]: as_written(cell) for title, cell in row.further_columns.items() if title in _TITLES}
        for row in rows
    ]
    found, homes = TruthFile(), _only_clusters(cells_of)
    for number, (row, cells) in enumerate(zip(rows, cells_of, strict=True)):
        if cells and number not in document_of:
            found.unmatched.append(row.name)
            continue
        for level, title in cells.items():
            # Sub-clusters may be numbered afresh in each cluster.
            label = (level, cells.get(Level.CLUSTER, homes.get(title)), title)
            found.truth[level][document_of[number]], found.titles[label] = label, title
    if not any(cells_of):
        raise Refusal("No row gives a cluster. A ground truth table has the columns document, cluster and subcluster.")
    if not any(found.truth.values()):
        raise Refusal(f"The table names none of this project's documents. Its first is '{found.unmatched[0]}'.")
    return found


def _only_clusters(rows: Iterable[Mapping[Level, str]]) -> dict[str, str]:
    """The cluster of each author that the rows put in just one, for its rows that give none."""
    clusters = defaultdict(set)
    for cells in rows:
        if len(cells) == len(Level):
            clusters[cells[Level.SUBCLUSTER]].add(cells[Level.CLUSTER])
    return {author: titles.pop() for author, titles in clusters.items() if len(titles) == 1}


def import_truth(project: Project, user: User | None, file: TruthFile) -> None:
    """Confirm the file's groups, overruling earlier decisions. Groups without a name take the file's."""
    with deciding(project, user) as steps:
        decisions = {}
        for level, partition in file.truth.items():
            if groups := list(members_of(partition).values()):
                summary = f"Imported {len(groups):,} confirmed {Level(level).label}s of {len(partition):,} documents"
                decisions[level] = steps.log(Decision.Kind.IMPORT, level, summary, groups)
        steps.regroup_around(file.documents)
        for level, decision in decisions.items():
            for label, pk in _holders(level, file.truth[level]).items():
                name = " ".join(file.titles[label].split())[:NAME_LENGTH]
                if not _NO_NAME.fullmatch(name) and GROUP_MODELS[level].objects.filter(pk=pk, name="").update(
                    name=name
                ):
                    decision.renamed.append([pk, "", name])
            decision.save(update_fields=["renamed"])
