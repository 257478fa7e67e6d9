"""Each format, loaded by the program that it is for."""

import io
import json
import os

import numpy as np
from PIL import Image

from annexa.models import Project
from annexa.progress import silent
from clustering.models import Cluster, Placement
from ingest.demo.filings import InventedFiling
from ingest.demo.register import Register
from ingest.originals import store_original
from labeling.export.importing.loading import import_labels
from tests.labeling.export.helpers import export, labels_in, load, read_lines, records_of
from tests.samples import add_document

# `datasets` reads this when it is imported.
os.environ["HF_HUB_OFFLINE"] = "1"

REGISTER = Register(24, seed=3, templates=4, scans=0)
SMALL_MODEL = {
    "components.tok2vec.model.encode.width": 32,
    "components.tok2vec.model.encode.depth": 1,
    "training.max_steps": 60,
    "training.eval_frequency": 59,
    "training.optimizer.learn_rate": 0.01,
    "training.batcher.size.start": 250,
}


def fill(project, count, with_files=False, with_labels=True):
    """Every other document has a stretch that nobody checked."""
    lines = []
    for index in range(count):
        invented = InventedFiling(REGISTER, index)
        original = store_original(project, io.BytesIO(invented.pdf()))[1] if with_files else ""
        document = add_document(project, invented.name, invented.filing(), original=original)
        Placement.objects.create(document=document, cluster=Cluster.objects.create(project=project))
        line = invented.gold() | {"unknown": [[2500, 2800]] * (index % 2)}
        lines.append(line | {"types": [{"label": "RISK_PHRASE", "passage": True}]})
    if with_labels:
        assert load(project, *lines)["refused"] == []


def load_dataset(tmp_path, *arguments, **options):
    import datasets

    return datasets.load_dataset(*map(str, arguments), cache_dir=str(tmp_path / "cache"), **options)


def entity_count(report, passages=False):
    counts = report["labels_by_type"].items()
    return sum(by_source["human"] for name, by_source in counts if (name == "RISK_PHRASE") == passages)


def test_spacy_checks_and_trains_on_the_docbins_with_unknown_tokens_missing(project, tmp_path, capsys):
    import spacy
    from spacy.cli.debug_data import debug_data
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train
    from spacy.tokens import DocBin

    fill(project, 24)
    corpus = tmp_path / "corpus"
    report = export(project, corpus, "spacy", max_tokens=60)
    docs = [
        doc for path in corpus.glob("*.spacy") for doc in DocBin().from_disk(path).get_docs(spacy.blank("xx").vocab)
    ]
    assert sum(len(doc.ents) for doc in docs) == entity_count(report)
    assert sum(len(doc.spans.get("passages", ())) for doc in docs) == entity_count(report, passages=True) > 0
    assert any(token.ent_iob == 0 for doc in docs for token in doc)

    config = tmp_path / "config.cfg"
    init_config(lang="xx", pipeline=["ner"], silent=True).to_disk(config)
    paths = {"paths.train": str(corpus / "train.spacy"), "paths.dev": str(corpus / "dev.spacy")}
    debug_data(config, config_overrides=paths, verbose=True, no_format=True, silent=False)
    printed = capsys.readouterr().out
    assert "Corpus is loadable" in printed and "No entities crossing sentence boundaries" in printed
    examples = spacy.training.Corpus(corpus / "train.spacy", gold_preproc=True)(spacy.blank("xx"))
    for example in examples:
        assert [tag is None for tag in example.get_aligned_ner()] == [not token.ent_iob for token in example.reference]
    train(config, tmp_path / "model", overrides=paths | SMALL_MODEL)
    assert json.loads((tmp_path / "model/model-best/meta.json").read_text())["performance"]["ents_f"] > 0.1

    spans = DocBin().from_disk(corpus / "passages/train.spacy").get_docs(spacy.blank("xx").vocab)
    assert {span.label_ for doc in spans for span in doc.spans["sc"]} == {"RISK_PHRASE"}


def test_spacy_convert_reads_the_conll(project, tmp_path):
    import spacy
    from spacy.cli.convert import convert
    from spacy.tokens import DocBin

    fill(project, 4)
    report = export(project, tmp_path / "all.conll", "conll")
    convert(tmp_path / "all.conll", tmp_path, file_type="spacy", converter="ner", silent=True)
    docs = list(DocBin().from_disk(tmp_path / "all.spacy").get_docs(spacy.blank("xx").vocab))
    assert len(docs) == 4 and sum(len(doc.ents) for doc in docs) == entity_count(report)
    labelled = {(name, "".join(text.split())) for name, text in labels_in(project)}
    assert {(entity.label_, "".join(entity.text.split())) for doc in docs for entity in doc.ents} <= labelled


def test_datasets_loads_the_folder_with_its_splits_and_tag_names(project, tmp_path):
    fill(project, 10)
    report = export(project, tmp_path / "corpus", "huggingface")
    dataset = load_dataset(tmp_path, tmp_path / "corpus")
    assert list(dataset) == ["train", "validation", "test"]
    names = dataset["train"].features["ner_tags"].feature.names
    assert names == json.loads((tmp_path / "corpus/labels.json").read_text())
    tags = [names[tag] for side in dataset.values() for row in side for tag in row["ner_tags"]]
    assert sum(tag.startswith("B-") for tag in tags) == entity_count(report)
    passages = load_dataset(tmp_path, tmp_path / "corpus", "passages", split="train")
    assert passages.features["ner_tags"].feature.names == ["O", "B-RISK_PHRASE", "I-RISK_PHRASE"]


def test_layoutlm_boxes_lie_on_the_ink_of_their_images(project, tmp_path):
    fill(project, 1, with_files=True)
    export(project, tmp_path / "corpus", "layoutlm", split=())
    rows = load_dataset(tmp_path, tmp_path / "corpus", split="train")
    assert len(rows) == len(read_lines(tmp_path / "corpus/train.jsonl")) > 0
    for row in rows:
        pixels = np.asarray(Image.open(tmp_path / "corpus" / row["image"]).convert("L"))
        scale = np.array(pixels.shape[::-1] * 2) / 1000
        for word, box in zip(row["words"], row["bboxes"], strict=True):
            x0, top, x1, bottom = np.rint(box * scale).astype(int)
            assert not word.isalnum() or pixels[top:bottom, x0:x1].min() < 200


def test_label_studio_validates_the_tasks_and_they_import_again(project, tmp_path):
    from label_studio_sdk.label_interface import LabelInterface

    fill(project, 2, with_files=True)
    export(project, tmp_path / "studio", "label-studio", image_url="")
    interface = LabelInterface((tmp_path / "studio/config.xml").read_text())
    interface.validate()
    checked, partly_checked = json.loads((tmp_path / "studio/tasks.json").read_text())
    assert all(interface.validate_task({"data": task["data"]}) for task in (checked, partly_checked))
    assert all((tmp_path / "studio" / page).is_file() for page in checked["data"]["pages"])
    assert interface.validate_annotation(checked["annotations"][0])
    assert interface.validate_prediction(partly_checked["predictions"][0], return_errors=True) == []
    assert "annotations" not in partly_checked

    fresh = Project.objects.create(name="fresh")
    fill(fresh, 2, with_labels=False)
    with (tmp_path / "studio/tasks.json").open("rb") as file:
        assert import_labels(fresh, silent, file)["refused"] == []
    assert records_of(fresh, tmp_path)[0]["entities"] == records_of(project, tmp_path)[0]["entities"]

    checked["annotations"][0]["result"][0]["value"]["rectanglelabels"] = ["NOT A TYPE"]
    assert not interface.validate_annotation(checked["annotations"][0])
