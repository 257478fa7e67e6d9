"""Does propagation train a better model? spaCy on people's labels alone, against those plus the propagated ones.

    python -m benchmarks.trained_model SET [--budget 50] [--steps 1500] [--home FOLDER]

SET has documents/ and a gold.jsonl that names each document's template; `annexa generate N --output SET` makes one.
A fifth of the templates is taken out of the project before clustering, and all models are scored on those.
"""

import argparse
import json
import random
import shutil
import sys
from pathlib import Path

from benchmarks.export import import_gold, label_selected
from benchmarks.harness import annexa, empty_home, enter_home, measure

SPACY = (sys.executable, "-m", "spacy")
VARIANTS = {
    "people's labels": ("--source", "people"),
    "with propagated labels": ("--source", "all"),
    "with propagated labels, capped": ("--cap", "20"),
}


def hold_out(home: Path, gold: Path, seed: int) -> dict[str, int]:
    """Writes test.spacy from the true labels, and removes those documents."""
    with gold.open(encoding="utf-8") as lines:
        template_of = {truth["document"]: truth["template"] for truth in map(json.loads, lines)}
    templates = sorted(set(template_of.values()))
    unseen = set(random.Random(seed).sample(templates, len(templates) // 5))
    names = {name for name, template in template_of.items() if template in unseen}
    import_gold(home, gold, names)
    annexa(home, "export", "--format", "spacy", "--output", home / "test.spacy", "--source", "people")

    enter_home(home)
    from annexa.models import Project

    project = Project.objects.get(name="default")
    project.documents.filter(name__in=names).delete()
    project.entity_types.all().delete()
    return {"test_templates": len(unseen), "test_documents": len(names)}


def train_and_score(home: Path, name: str, steps: int, seed: int) -> dict[str, object]:
    corpus, model, scores = home / "train.spacy", home / "model", home / "scores.json"
    report = json.loads(
        annexa(home, "export", "--format", "spacy", "--output", corpus, "--json", *VARIANTS[name]).output
    )
    # The last model is scored, so no choice is made on a dev set, and an empty one saves the time.
    settings = {"paths.train": corpus, "paths.dev": home / "empty.spacy", "system.seed": seed}
    settings |= {"training.max_steps": steps + 1, "training.eval_frequency": steps, "training.patience": 0}
    # Without averaging, a rare type's score depends on the last few batches.
    settings["training.optimizer.use_averages"] = "true"
    overrides = [part for key, value in settings.items() for part in (f"--{key}", value)]
    cost = measure(*SPACY, "train", home / "config.cfg", "--output", model, *overrides)
    measure(*SPACY, "benchmark", "accuracy", model / "model-last", home / "test.spacy", "--output", scores)
    found = json.loads(scores.read_text())
    figures = {key: round(found[f"ents_{key[0]}"], 4) for key in ("precision", "recall", "f1")}
    by_type = {label: round(one["f"], 3) for label, one in found["ents_per_type"].items()}
    sizes = {"trained_on": name, "documents": report["documents"], "labels": report["labels"]}
    return sizes | figures | {"f1_by_type": by_type, "cpu_seconds": round(cost.cpu_seconds)}


def main() -> None:
    from spacy.tokens import DocBin

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--budget", type=int, default=50, help="documents that people label")
    parser.add_argument("--steps", type=int, default=1500, help="of training, the same for each model")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--home", type=Path, help="a home that has read the set and holds no labels; it is copied")
    options = parser.parse_args()
    with empty_home() as home:
        if options.home:
            shutil.copytree(options.home, home, dirs_exist_ok=True)
        else:
            annexa(home, "ingest", options.set / "documents")
        print(json.dumps(hold_out(home, options.set / "gold.jsonl", options.seed)), flush=True)
        label_selected(home, options.set / "gold.jsonl", options.budget)
        DocBin().to_disk(home / "empty.spacy")
        measure(*SPACY, "init", "config", home / "config.cfg", "--lang", "xx", "--pipeline", "ner")
        for name in VARIANTS:
            print(json.dumps(train_and_score(home, name, options.steps, options.seed)), flush=True)


if __name__ == "__main__":
    main()
