"""Lays out the charts. Templates draw them as SVG."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_SIZE_STEPS = (1, 2, 3, 5, 10, 20, 50, 100, 500)
_BAR_PITCH, _BAR_HEIGHT, _BAR_BASE = 58, 130, 150
_LEFT, _WIDTH, _TOP, _HEIGHT = 34, 276, 10, 150
MEASURES = {"overlap": "Overlap", "ari": "ARI", "rand": "Rand index", "purity": "Purity"}


def size_bars(clusters_by_size: Iterable[tuple[int, int]]) -> list[dict[str, Any]]:
    """Takes each size with its number of clusters. A bar's height is the documents in clusters of its sizes."""
    clusters, documents = [0] * len(_SIZE_STEPS), [0] * len(_SIZE_STEPS)
    for size, count in clusters_by_size:
        step = bisect_right(_SIZE_STEPS, size) - 1
        clusters[step] += count
        documents[step] += size * count
    bars = []
    for step, (least, beyond) in enumerate(zip(_SIZE_STEPS, (*_SIZE_STEPS[1:], None), strict=True)):
        height = round(_BAR_HEIGHT * documents[step] / max(*documents, 1), 1)
        bars.append(
            {
                "label": f"{least}+" if beyond is None else f"{least}–{beyond - 1}" if beyond > least + 1 else least,
                "clusters": clusters[step],
                "documents": documents[step],
                "x": step * _BAR_PITCH + _BAR_PITCH // 2,
                "y": _BAR_BASE - height,
                "height": height,
            }
        )
    return bars


def sweep_plot(curve: Sequence[Mapping[str, float]], present: float, best: float) -> dict[str, Any]:
    low, high = curve[0]["threshold"], curve[-1]["threshold"]

    def x(threshold: float) -> float:
        return round(_LEFT + _WIDTH * (threshold - low) / (high - low), 1)

    def y(score: float) -> float:
        return round(_TOP + _HEIGHT * (1 - max(score, 0)), 1)

    return {
        "lines": {name: " ".join(f"{x(p['threshold'])},{y(p[name])}" for p in curve) for name in MEASURES},
        "columns": [(x(tenth / 10), tenth / 10) for tenth in range(11) if low <= tenth / 10 <= high],
        "rows": [(y(quarter / 4), quarter / 4) for quarter in range(5)],
        "present": x(present),
        "best": x(best),
    }
