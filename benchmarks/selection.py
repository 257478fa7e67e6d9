"""F1 against the number of documents labelled, for the queue, the paper's per-cluster method and random picks.

    python -m benchmarks.selection SET [--budgets 5 10 20 50] [--draws 3] [--home FOLDER] [--plot FILE.svg]

SET has documents/ and gold.jsonl; `annexa generate N --output SET` makes one. The picks get their true labels, and
propagation is scored on the other documents: a label is right if its type and its tokens are.
"""

import argparse
import io
import json
import random
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from reportlab.graphics import renderSVG
from reportlab.graphics.charts.legends import Legend
from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Drawing, Rect, String
from reportlab.graphics.widgets.markers import makeMarker
from reportlab.lib import colors

from annexa.progress import silent
from benchmarks.harness import annexa, empty_home, enter_home

COLOURS = ("#0072b2", "#56b4e9", "#d55e00", "#777777")


class Trials:
    """Every trial is rolled back, so all start from the same unlabelled project."""

    def __init__(self, gold: Path) -> None:
        from annexa.models import Project
        from ingest.models import with_filings
        from labeling.lookup import knowledge_of

        self.project = Project.objects.get(name="default")
        self.names = dict(self.project.documents.read().order_by("sha256").values_list("pk", "name"))
        self.tokens = dict(self.project.documents.read().values_list("pk", "annex_tokens"))
        self.readings = {each.pk: filing.reading for each, filing in with_filings(self.project.documents.read())}
        with gold.open(encoding="utf-8") as lines:
            self.gold = {truth["document"]: truth for truth in map(json.loads, lines)}
        with self.labelled(self.names):
            self.truth = self.labels(knowledge_of(self.project, self.names))

    @contextmanager
    def labelled(self, document_ids: Collection[int]) -> Iterator[None]:
        from django.db import transaction

        from labeling.export.importing.loading import import_labels

        records = ({key: self.gold[self.names[pk]][key] for key in ("document", "entities")} for pk in document_ids)
        with transaction.atomic():
            import_labels(self.project, silent, io.BytesIO("\n".join(map(json.dumps, records)).encode()))
            yield
            transaction.set_rollback(True)

    def labels(self, knowledge: dict) -> dict[int, set[tuple[str, int, int]]]:
        types = dict(self.project.entity_types.values_list("pk", "name"))
        return {pk: {(types[s.type_id], s.start, s.end) for s in known.labels} for pk, known in knowledge.items()}

    def tokens_in(self, picks: list[int]) -> int:
        return sum(self.tokens[pk] for pk in picks)

    def f1(self, picks: list[int]) -> float:
        from labeling.lookup import knowledge_of
        from labeling.propagation.runs import propagate_project

        with self.labelled(picks):
            propagate_project(self.project, silent)
            found = self.labels(knowledge_of(self.project, self.names.keys() - set(picks)))
        counts = Counter[str]()
        for pk, labels in found.items():
            # A gold file may name values that it labels in only some of their places.
            unmarked = {(one["label"], one["text"]) for one in self.gold[self.names[pk]].get("unmarked", [])}
            extra = labels - self.truth[pk]
            wrong = sum((name, self.readings[pk].text(start, end)) not in unmarked for name, start, end in extra)
            counts.update(right=len(labels & self.truth[pk]), errors=wrong + len(self.truth[pk] - labels))
        return 2 * counts["right"] / max(2 * counts["right"] + counts["errors"], 1)

    def orders(self, most: int, draws: int) -> dict[str, list[list[int]]]:
        from labeling.selection.queue import select_documents
        from labeling.selection.routing import whole_queue

        return {
            "select --budget": [select_documents(self.project, silent, most).document_ids],
            "Queue": [list(whole_queue(self.project).values_list("document", flat=True))],
            "Per cluster": [select_documents(self.project, silent, None).document_ids],
            "Random": [random.Random(seed).sample(list(self.names), len(self.names)) for seed in range(draws)],
        }


def plot(curves: dict[str, dict[int, float]], path: Path) -> None:
    drawing, lines, legend = Drawing(560, 300), LinePlot(), Legend()
    lines.x, lines.y, lines.width, lines.height = 55, 45, 480, 230
    lines.data = [sorted(curve.items()) for curve in curves.values()]
    lines.xValueAxis.valueMin, lines.yValueAxis.valueMax = 0, 1
    lines.yValueAxis.visibleGrid, lines.yValueAxis.gridStrokeColor = True, colors.lightgrey
    legend.x, legend.y, legend.alignment, legend.columnMaximum = 420, 120, "right", len(curves)
    legend.colorNamePairs = [(colors.HexColor(colour), name) for colour, name in zip(COLOURS, curves, strict=False)]
    for index, (colour, _) in enumerate(legend.colorNamePairs):
        lines.lines[index].strokeColor, lines.lines[index].strokeWidth = colour, 2
        lines.lines[index].symbol = makeMarker("FilledCircle", size=5)
    lines.xValueAxis.labels.fontName = lines.yValueAxis.labels.fontName = legend.fontName = "Helvetica"
    titles = [String(*place, fontName="Helvetica") for place in ((250, 10, "Documents labelled"), (8, 155, "F1"))]
    for shape in (Rect(0, 0, 560, 300, fillColor=colors.white, strokeColor=None), lines, legend, *titles):
        drawing.add(shape)
    renderSVG.drawToFile(drawing, str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--budgets", type=int, nargs="+", default=[5, 10, 20, 50])
    parser.add_argument("--draws", type=int, default=3, help="random orders, whose F1 is averaged")
    parser.add_argument("--home", type=Path, help="a home that holds the set already, unlabelled")
    parser.add_argument("--plot", type=Path, default=Path("selection.svg"))
    options = parser.parse_args()
    with empty_home() as scratch:
        home = options.home or scratch
        if not options.home:
            annexa(home, "ingest", options.set / "documents")
        annexa(home, "cluster")
        enter_home(home)
        trials, curves = Trials(options.set / "gold.jsonl"), {}
        for method, orders in trials.orders(max(options.budgets), options.draws).items():
            # The per-cluster method decides for itself when to stop.
            if budgets := sorted({min(budget, len(orders[0])) for budget in options.budgets} - {0}):
                curves[method] = {n: round(mean(trials.f1(order[:n]) for order in orders), 4) for n in budgets}
                read = {n: round(mean(trials.tokens_in(order[:n]) for order in orders)) for n in budgets}
                print(json.dumps({"method": method, "f1": curves[method], "tokens_read": read}), flush=True)
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
