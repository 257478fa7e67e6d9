"""Filings whose likeness a test controls: a template is a string, and each letter of it one section."""

from dataclasses import replace
from random import Random

from annexa.progress import silent
from clustering.decisions import Seen
from clustering.models import Placement
from clustering.runs import cluster_project
from ingest.reading import Filing, Reading
from tests.samples import add_document, make_filing

# The first three nearly merge with one another, and the last is like none.
TEMPLATES = {"a": "ABCDEFGHIJ", "b": "ABCKLMNOPW", "c": "ABCQRSTUVX", "z": "abcdefghij"}


def words(seed, count):
    random = Random(seed)
    return " ".join("".join(random.choices("abdefgkmnoprstu", k=5)) for _ in range(count))


def filing_of(template, author=0, company="Acme", value=1):
    """Authors differ in font, margin and where their lines break."""
    lines = []
    for section in TEMPLATES.get(template, template):
        text = words(f"text {section}", 22).split()
        cut = 10 + author % 3
        lines += [f"# {words(section, 2).title()}", " ".join(text[:cut]), f"{' '.join(text[cut:])} {value}."]
    filing = make_filing("\n".join([f"The company is called {company} and it files these accounts", *lines]))
    shift = 0.02 * author
    tokens = [
        token._replace(
            font=f"Font{author}", box=(token.box[0] + shift, token.box[1], token.box[2] + shift, token.box[3])
        )
        for token in filing.reading.tokens()
    ]
    return replace(filing, reading=Reading.from_tokens(filing.reading.pages, tokens))


def as_scan(filing, doubted=0):
    """`doubted` is the number of words in each hundred of which OCR was unsure."""
    pages = [replace(page, source="ocr") for page in filing.reading.pages]
    tokens = [
        token._replace(
            text=token.text[:-1] + "x" if index % 40 == 7 else token.text,
            font="",
            confidence=30 if index % 100 < doubted else 95,
            box=tuple(edge + 0.011 for edge in token.box),
        )
        for index, token in enumerate(filing.reading.tokens())
    ]
    return Filing(Reading.from_tokens(pages, tokens), filing.page_kinds, filing.headings)


def add(project, names, author=0, **fields):
    """A name such as "a1" starts with its template."""
    return [
        add_document(project, name, filing_of(name[0], author, words(name, 1), name[1:]), **fields)
        for name in names.split()
    ]


def cluster(project, rebuild=False):
    return cluster_project(project, silent, rebuild)


def grouping(project, level="cluster"):
    """Such as "a1 a2 | b1"."""
    groups = {}
    for name, group in Placement.objects.filter(document__project=project).values_list("document__name", level):
        if group is not None:
            groups.setdefault(group, []).append(name)
    return " | ".join(sorted(" ".join(sorted(names)) for names in groups.values()))


def group_of(project, name, level="cluster"):
    return getattr(Placement.objects.get(document__project=project, document__name=name), level)


def seen(project, name, level="cluster"):
    group = group_of(project, name, level)
    return Seen(group.pk, group.revision)


def ids(project, names):
    return list(project.documents.filter(name__in=names.split()).values_list("pk", flat=True))
