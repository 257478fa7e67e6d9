import csv
import json
import shlex
import threading
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from annexa.errors import Conflict, Refusal
from annexa.progress import Cancelled
from clustering.models import Cluster, Placement
from labeling.annotation.entity_types import create_type
from labeling.export import collecting
from labeling.export.formats import docbin, tables
from labeling.export.options import ExportOptions
from labeling.export.runs import export_project
from labeling.models import Label
from tests.labeling.export.helpers import boxed, export, load, propagate, read_lines, records_of
from tests.samples import add_document, make_filing

NAMES = ["Ferzen", "Alcor", "Mirzam", "Sadr", "Kochab", "Tarf"]


@pytest.fixture
def register(project):
    """Six clusters of a finished document and a propagated one, whose last sentence is unknown."""
    for index, name in enumerate(NAMES):
        cluster = Cluster.objects.create(project=project)
        filing = make_filing(
            f"La société {name} existe depuis {1990 + index}. Elle a un litige.", language="fr" if index else "de"
        )
        for kind in ("finished", "propagated"):
            fields = {"company_id": f"B{index}", "company_name": name, "year": 2020}
            document = add_document(project, f"{index}-{kind}.pdf", filing, **fields)
            Placement.objects.create(document=document, cluster=cluster)
            if kind == "finished":
                load(project, {"document": document.name, "entities": [boxed(filing, "COMPANY", name)]})
            else:
                propagate(document, [("COMPANY", name, 0.9)], known=[(0, 10)])
    return project


def test_only_fully_known_sentences_are_written_and_the_report_counts_the_rest(register, tmp_path):
    report = export(register, tmp_path / "one.conll", "conll", languages=["de"])
    first = "La O\nsociété O\nFerzen B-COMPANY\nexiste O\ndepuis O\n1990 O\n. O\n\n"
    second = "Elle O\na O\nun O\nlitige O\n. O\n\n"
    start = "-DOCSTART- -X- O O\n\n"
    assert (tmp_path / "one.conll").read_text() == start + first + second + start + first
    assert report["labels_by_type"] == {"COMPANY": {"human": 1, "accepted": 0, "propagated": 1}}
    assert report["text_by_language"] == {"de": {"tokens": 24, "dropped_share": round(5 / 24, 4)}}
    assert json.loads((tmp_path / "one.conll.report.json").read_text()) == report


def test_dev_and_test_hold_only_peoples_labels_and_sides_outlast_filters_and_merges(register, tmp_path):
    def sides(**options):
        report = export(register, tmp_path / "out", "huggingface", split=(34, 33, 33), **options)
        files = (tmp_path / "out").glob("*.jsonl")
        return {row["document"]: path.stem for path in files for row in read_lines(path)}, report["warnings"]

    first, warnings = sides()
    assert warnings == [] and len(first) == 8
    assert {side for name, side in first.items() if "propagated" in name} == {"train"}
    assert first.items() < sides(propagated_in_test=True)[0].items()
    assert sides(languages=["fr"])[0].items() < first.items()
    Placement.objects.update(cluster=Cluster.objects.first())
    merged, warnings = sides()
    assert merged == first and "could not be kept on one side" in warnings[0]


def test_a_document_that_waits_to_be_clustered_later_joins_its_clusters_side(register, tmp_path):
    late = [add_document(register, f"late-{index}.pdf", f"Texte {index}") for index in range(6)]
    (warning,) = export(register, tmp_path / "out", "conll", split=(34, 33, 33))["warnings"]
    assert "not yet clustered: 6" in warning
    cluster = Cluster.objects.first()
    Placement.objects.bulk_create(Placement(document=document, cluster=cluster) for document in late)
    assert export(register, tmp_path / "out", "conll", split=(34, 33, 33))["warnings"] == []


def test_a_type_that_costs_many_sentences_is_named(register, tmp_path, capsys):
    create_type(register, "Late type")
    call_command("export", "--format", "conll", "--output", tmp_path / "a.conll")
    assert (
        "18 sentences are unknown only for Late type. To keep them, add --leave-out 'Late type'"
        in capsys.readouterr().out
    )
    report = export(register, tmp_path / "a.conll", "conll", leave_out=["Late type"])
    assert (report["passages"], report["costly_types"]) == (18, [])


def test_the_cap_drops_near_identical_sentences_but_none_of_peoples(register, tmp_path):
    report = export(register, tmp_path / "a.jsonl", "huggingface", cap=3)
    assert report["labels_by_type"]["COMPANY"] == {"human": 6, "accepted": 0, "propagated": 1}
    assert report["capped_sentences"] == 5


def test_filters(register, tmp_path):
    cluster = Cluster.objects.order_by("pk")[2]
    assert [one["document"] for one in records_of(register, tmp_path, clusters=[cluster.pk])] == [
        "2-finished.pdf",
        "2-propagated.pdf",
    ]
    for options, cause in (
        ({"types": ["company"]}, "The types are: COMPANY"),
        ({"leave_out": ["COMPANY"]}, "no entity type to export"),
        ({"languages": ["it"]}, "The languages are: de, fr"),
        ({"clusters": [10**30]}, "no cluster"),
        ({"source": "audit"}, "No audit document"),
    ):
        with pytest.raises(Refusal, match=cause):
            records_of(register, tmp_path, **options)


def test_the_command_in_the_report_repeats_the_export(register, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    options = {"split": (50, 0, 50), "seed": 3, "cap": 2, "types": ["COMPANY"], "propagated_in_test": True}
    report = export(register, tmp_path / "my corpus", "conll", **options)
    call_command(*shlex.split(report["command"])[1:], "--json")
    assert json.loads(capsys.readouterr().out) | {"made": ""} == report | {"made": ""}
    assert report["files"] == ["report.json", "test.conll", "train.conll"]
    with pytest.raises(CommandError, match="add up to 100") as error:
        call_command("export", "--format", "conll", "--output", "x", "--split", "1/2/3")
    assert error.value.returncode == 2


def test_the_command_says_when_propagation_is_behind(project, tmp_path, capsys):
    def warned():
        call_command("export", "--format", "csv", "--output", tmp_path / "a.csv")
        return "have not been propagated" in capsys.readouterr().err

    filing = make_filing("Ferzen et Alcor")
    add_document(project, "a.pdf", filing)
    for name in ("Ferzen", "Alcor"):
        assert not warned()
        load(project, {"document": "a.pdf", "entities": [boxed(filing, "COMPANY", name)]})
        assert warned()
        call_command("propagate")
    for _ in range(2):
        assert not warned()
        call_command("cluster", "--rebuild")
        assert warned()
        call_command("propagate")


def test_tables_use_corrections_and_never_hold_a_formula(project, tmp_path, monkeypatch):
    values = ["=1+1", "-1.234,56", "@SUM(A1)", "+33 1", "-", "<r>&</r>", "a\x01b"]
    filing = make_filing("a b c d e f g")
    add_document(project, "=cmd.pdf", filing, company_name="Ferzen", year=2021)
    entities = [boxed(filing, "=X", word, correction=value) for word, value in zip("abcdefg", values, strict=True)]
    load(project, {"document": "=cmd.pdf", "entities": entities})

    export(project, tmp_path / "a.csv", "csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [row["value"] for row in rows] == ["'=1+1", "-1.234,56", "'@SUM(A1)", "'+33 1", "'-", *values[5:]]
    assert [rows[0][key] for key in ("document", "label", "as_read", "year")] == ["'=cmd.pdf", "'=X", "a", "2021"]

    monkeypatch.setattr(tables, "SHEET_ROWS", 5)
    export(project, tmp_path / "a.xlsx", "xlsx")
    cells = [row[7] for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx") for row in sheet.iter_rows(2)]
    assert [cell.value for cell in cells][:6] == values[:6] and [cell.data_type for cell in cells] == ["s"] * 7


def test_the_wide_table_has_a_row_a_document(register, tmp_path):
    export(register, tmp_path / "a.csv", "csv", wide=True, languages=["de"])
    cluster = Cluster.objects.order_by("pk")[0].pk
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines() == [
        "document,company_id,company_name,year,language,cluster,finished,known_share,COMPANY",
        f"0-finished.pdf,B0,Ferzen,2020,de,{cluster},True,1.0,Ferzen",
        f"0-propagated.pdf,B0,Ferzen,2020,de,{cluster},False,0.833,Ferzen",
    ]


def test_a_large_docbin_becomes_a_folder_that_spacy_reads_as_one(register, tmp_path, monkeypatch):
    import spacy

    monkeypatch.setattr(docbin, "MOST_TOKENS", 50)
    for _ in range(2):
        export(register, tmp_path / "all.spacy", "spacy")
    assert len(list((tmp_path / "all.spacy").iterdir())) == 3
    assert len(list(spacy.training.Corpus(tmp_path / "all.spacy")(spacy.blank("xx")))) == 12


def test_an_export_that_stops_leaves_the_earlier_one_as_it_was(register, tmp_path):
    def stop(done, total, stage=""):
        if done == 5:
            raise Cancelled

    def content():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    for format, name in (("conll", "folder"), ("conll", "a.zip"), ("jsonl", "a.jsonl"), ("xlsx", "a.xlsx")):
        export(register, tmp_path / name, format)
        before = content()
        with pytest.raises(Cancelled):
            export_project(register, stop, ExportOptions(format, source="people"), tmp_path / name)
        assert content() == before
    assert zipfile.ZipFile(tmp_path / "a.zip").namelist() == ["dev.conll", "report.json", "test.conll", "train.conll"]


def test_only_an_earlier_export_is_replaced(register, tmp_path):
    (tmp_path / ".out.partial" / "new").mkdir(parents=True)
    export(register, tmp_path / "out", "conll")
    export(register, tmp_path / "out", "conll", split=())
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["out", "report.json", "train.conll"]
    (tmp_path / "out" / "notes.txt").write_text("mine")
    with pytest.raises(Refusal, match=r"holds notes\.txt"):
        export(register, tmp_path / "out", "conll")
    with pytest.raises(Refusal, match="Cannot write"):
        export(register, tmp_path / "out" / "notes.txt" / "a.jsonl")
    with pytest.raises(Refusal, match="A split is several files"):
        export(register, tmp_path / "a.conll", "conll", split=(80, 10, 10))
    with pytest.raises(Conflict):
        export_project(
            register, lambda *_: export(register, tmp_path / "b.jsonl"), ExportOptions("jsonl"), tmp_path / "b.jsonl"
        )


@pytest.mark.django_db(transaction=True)
def test_an_export_is_one_snapshot_and_holds_up_no_writer(register, tmp_path, monkeypatch):
    def delete_labels():
        Label.objects.all().delete()
        connection.close()

    def meanwhile(done, total, stage=""):
        if done == 1:
            writer = threading.Thread(target=delete_labels)
            writer.start()
            writer.join(20)
            assert not writer.is_alive()

    monkeypatch.setattr(collecting, "BATCH_DOCUMENTS", 2)
    report = export_project(register, meanwhile, ExportOptions("jsonl"), tmp_path / "a.jsonl")
    assert report["labels_by_type"]["COMPANY"]["human"] == 6
    assert not Label.objects.exists()
