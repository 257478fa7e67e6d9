"""Writes an export, whether a command or a job asks for it."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from annexa.errors import Refusal
from annexa.models import Job, Project
from annexa.progress import Progress
from labeling.annotation.carry_over import carry_labels_over
from labeling.export.collecting import Listed, chosen_types, exported_documents, list_documents
from labeling.export.exported import Types
from labeling.export.options import SIDES, ExportOptions
from labeling.export.output import REPORT, Folder, is_single_file, writing_to
from labeling.export.report import Tally
from labeling.export.snapshot import snapshot
from labeling.export.split import Member, Split, company_keys, draw_split
from labeling.models import Annotation, Edit, StoredSplit, StrayLabel
from labeling.review.audit import audit_report, audits_of


def export_project(project: Project, progress: Progress, options: ExportOptions, output: Path) -> dict[str, Any]:
    """Returns the report, which is also written with the export."""
    shares = options.shares
    if is_single_file(output, options.kind) and options.kind.for_training:
        if options.split:
            raise Refusal(f"A split is several files, so name a folder or a ZIP in place of {output.name}.")
        shares = ()
    options = replace(options, split=shares)
    carry_labels_over(project)
    with writing_to(output, options.kind) as folder:
        with snapshot():
            types = chosen_types(project, options)
            listed = list_documents(project, options)
            split = _split(project, options) if shares else Split({}, [])
            tally = Tally(types)
            tally.warnings += split.warnings
            if options.kind.for_training and options.source != "audit":
                listed = _without_audit_in_train(project, listed, split, tally)
            writer_class = import_string(f"labeling.export.formats.{options.kind.writer}")
            with writer_class(folder, types, options, tally) as writer:
                for done, document in enumerate(exported_documents(project, listed, types, options, split.sides)):
                    progress(done, len(listed), "Exporting")
                    writer.add(document)
                progress(len(listed), len(listed), "Exporting")
                writer.finish()
            _warn_of_empty_sides(tally, options)
            if strays := StrayLabel.objects.filter(entity_type__in=types).count():
                cause = "lost their place when a document was read again, and wait on the Flags page"
                tally.warnings.append(f"{strays:,} of people's labels {cause}.")
            report = {
                "format": options.format,
                "project": project.name,
                "made": timezone.now().isoformat(timespec="seconds"),
                **tally.figures(),
                "audit": _audit(project, options, types),
                "settings": json.loads(json.dumps(asdict(options))),
                "command": options.as_command(project.name, output.name),
                "files": _top_level(folder),
            }
        folder.new(folder.extra_name(REPORT)).write_text(json.dumps(report, indent=2, ensure_ascii=False), "utf-8")
        if shares:
            _keep_sides(project, options, split)
    return report


def propagation_is_behind(project: Project) -> bool:
    """A pass stays queued where no worker runs, even after `annexa propagate` has done its work."""
    passes = project.jobs.filter(function="labeling.propagation.runs.propagate_project")
    follow_ups = project.jobs.filter(function__startswith="labeling.workflow.follow_")
    if not (waiting := (passes | follow_ups).filter(state=Job.State.QUEUED).order_by("created").last()):
        return False
    # `annexa cluster` runs as a follow-up too, but leaves the propagation out.
    if not (done := passes.filter(state=Job.State.DONE, created__gt=waiting.created).order_by("created").last()):
        return True
    edits = Edit.objects.filter(annotation__document__project=project, made__gt=done.created)
    return follow_ups.filter(created__gt=done.created).exists() or edits.exists()


def _without_audit_in_train(project: Project, listed: list[Listed], split: Split, tally: Tally) -> list[Listed]:
    """The audit is an honest test set only for a model that never saw its documents."""
    audited = set(audits_of(project).values_list("document", flat=True))
    kept = [one for one in listed if one.id not in audited or split.sides.get(one.id) in ("dev", "test")]
    tally.not_held["documents of the audit, kept out of training"] = len(listed) - len(kept)
    return kept


def _audit(project: Project, options: ExportOptions, types: Types) -> dict[str, Any] | None:
    if not (audit := audit_report(project, options.least_confidence)):
        return None
    names = {kind.name for kind in types.values()}
    return asdict(replace(audit, by_type=[score for score in audit.by_type if score.name in names]))


def _top_level(folder: Folder) -> list[str]:
    names = {path.name + "/" * path.is_dir() for path in folder.path.iterdir()}
    return sorted({*names, folder.extra_name(REPORT)})


def _split_key(options: ExportOptions) -> str:
    return f"{'/'.join(map(str, options.shares))} {options.seed}"


def _split(project: Project, options: ExportOptions) -> Split:
    """Over the whole project, so that filters move no document."""
    stored = project.splits.filter(key=_split_key(options)).values_list("sides", flat=True).first() or {}
    earlier = {pk: side for side, ids in stored.items() for pk in ids}
    done = Annotation.objects.filter(~Q(purpose=Annotation.Purpose.SECOND), state=Annotation.State.FINISHED)
    finished = set(done.filter(document__project=project).values_list("document", flat=True))
    columns = ("pk", "name", "placement__cluster", "placement", "company_id", "company_name")
    rows = list(project.documents.read().order_by("pk").values_list(*columns))
    members = [
        Member(pk, name, cluster, company, pk in finished, waiting=placement is None)
        for (pk, name, cluster, placement, *_), company in zip(
            rows, company_keys([row[4:] for row in rows]), strict=True
        )
    ]
    split = draw_split(members, options.shares, options.seed, earlier)
    if options.kind.for_training:
        # These write nothing, and a side that was kept for them could divide the cluster that they join later.
        for pk in project.documents.filter(placement=None, annotations=None, propagation=None).values_list(
            "pk", flat=True
        ):
            split.sides.pop(pk, None)
    return split


@transaction.atomic
def _keep_sides(project: Project, options: ExportOptions, split: Split) -> None:
    stored, _ = StoredSplit.objects.select_for_update().get_or_create(project=project, key=_split_key(options))
    sides = split.sides | {pk: side for side, ids in stored.sides.items() for pk in ids}
    stored.sides = {side: [pk for pk, its_side in sides.items() if its_side == side] for side in SIDES}
    stored.save()


def _warn_of_empty_sides(tally: Tally, options: ExportOptions) -> None:
    if not tally.labels:
        tally.warnings.append("The export holds no labels. Finish a document first, or loosen the filters.")
        return
    for side, share in zip(SIDES, options.shares, strict=False):
        if share and not tally.side_labels[side]:
            remedy = "Finish documents of more clusters, or try another seed."
            tally.warnings.append(f"The {side} side holds no labels. {remedy}")
