"""The clusters and sub-clusters that reviewers have confirmed, and their CSV form."""

import csv
import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from django.contrib.auth.models import User

from annexa.errors import Refusal
from annexa.models import Project
from annexa.spreadsheets import as_written, never_a_formula
from clustering.corrections import Rule, correct, members_of
from clustering.decisions import NAME_LENGTH, deciding
from clustering.models import GROUP_MODELS, Decision, Level, groups_in
from clustering.rows import in_batches
from clustering.rules import confirmed_documents, in_force, rule_of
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
    truth: Truth = {}
    for level in Level:
        rules = []
        for decision in in_force(project, Level.CLUSTER) | in_force(project, level):
            rule = rule_of(decision)
            # What parts clusters parts their sub-clusters too.
            rules.append(rule if decision.level == level else Rule(rule.made, apart=rule.apart))
        remaining = project.documents.values_list("pk", flat=True)
        batches = in_batches(confirmed_documents(project, level))
        alone = {document: document for batch in batches for document in remaining.filter(pk__in=batch)}
        truth[level] = correct(alone, rules, dict.fromkeys(alone, float("inf")), lambda documents, groups: [])
    return truth


def _holders(level: str, partition: Mapping[int, Hashable]) -> dict[Hashable, int]:
    """The present group that holds most of each true one."""
    group_of = groups_of(partition, level)
    counts = Counter((label, group_of[pk]) for pk, label in partition.items() if pk in group_of)
    return dict(reversed([pair for pair, _ in counts.most_common()]))


def write_truth(project: Project, file: TextIO) -> int:
    """Returns the number of documents. A cell is empty where that level is not confirmed."""
    truth, titles = confirmed_truth(project), {}
    for level, partition in truth.items():
        holders, names = _holders(level, partition), dict(groups_in(project, level).values_list("pk", "name"))
        taken = set()
        for label in members_of(partition):
            pk = holders.get(label)
            title = base = str(GROUP_MODELS[level](pk=pk, name=names[pk])) if pk in names else "Set aside"
            number = 1
            while title in taken:
                title = f"{base} ({(number := number + 1)})"
            taken.add(title)
            titles[level, label] = title
    rows = [
        (name, *(titles[level, truth[level][pk]] if pk in truth[level] else "" for level in Level))
        for pk, name in project.documents.read().order_by("name").values_list("pk", "name")
        if any(pk in partition for partition in truth.values())
    ]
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
    found, has_groups = TruthFile(), False
    for number, row in enumerate(rows):
        cells = {_TITLES[title]: as_written(cell) for title, cell in row.further_columns.items() if title in _TITLES}
        has_groups |= bool(cells)
        if cells and number not in document_of:
            found.unmatched.append(row.name)
            continue
        for level, title in cells.items():
            # Sub-clusters may be numbered afresh in each cluster.
            label = (level, cells.get(Level.CLUSTER), title)
            found.truth[level][document_of[number]], found.titles[label] = label, title
    if not has_groups:
        raise Refusal("No row gives a cluster. A ground truth table has the columns document, cluster and subcluster.")
    if not any(found.truth.values()):
        raise Refusal(f"The table names none of this project's documents. Its first is '{found.unmatched[0]}'.")
    return found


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
