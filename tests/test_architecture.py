"""Imports run one way, and algorithms stay free of Django."""

import ast
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
APPS = ["annexa", "ingest", "clustering", "labeling"]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for app in APPS
    for path in (ROOT / app).rglob("*.py")
}
ALGORITHMS = """
    ingest.reading ingest.masking ingest.packing ingest.readers.* ingest.headings.* ingest.demo.*
    clustering.features clustering.similarity clustering.phases clustering.engine clustering.corrections
    clustering.scores
    labeling.ranges labeling.knowledge labeling.annotation.changes labeling.propagation.* labeling.export.formats.*
    labeling.selection.coverage labeling.selection.per_cluster labeling.selection.phrases labeling.review.scores
"""
USE_CASES_AMONG_THEM = """
    ingest.demo.loading labeling.propagation.runs labeling.propagation.loading labeling.propagation.storing
    labeling.propagation.sampling
"""


@cache
def imports_of(module):
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            found.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return found


def all_imports_of(module):
    found, unvisited = set(), [module]
    while unvisited:
        new = imports_of(unvisited.pop()) - found
        found |= new
        unvisited += new & MODULES.keys()
    return found


def test_no_app_imports_one_above_it():
    for module in MODULES:
        above = APPS[APPS.index(module.split(".")[0]) + 1 :]
        assert [name for name in imports_of(module) if name.split(".")[0] in above] == [], module


def test_algorithms_import_no_django():
    assert [pattern for pattern in ALGORITHMS.split() if not any(fnmatch(module, pattern) for module in MODULES)] == []
    algorithms = {module for module in MODULES if any(fnmatch(module, pattern) for pattern in ALGORITHMS.split())}
    assert sorted(module for module in algorithms if uses_django(module)) == sorted(USE_CASES_AMONG_THEM.split())


def uses_django(module):
    return any(name.startswith(("django", "rest_framework")) for name in all_imports_of(module))
