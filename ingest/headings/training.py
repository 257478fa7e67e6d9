"""Fits the heading model to documents whose headings are known."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rapidfuzz.fuzz import ratio
from scipy.sparse import csr_array, vstack
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from annexa.errors import Refusal
from ingest.headings.blocks import Blocks
from ingest.headings.detect import choose_headings, examine
from ingest.headings.evidence import Evidence
from ingest.headings.model import WORDING, Model
from ingest.headings.outlines import Entry, outline_of
from ingest.headings.pieces import Flags, Floats, Indices
from ingest.headings.scoring import ALIKE, Scores, bare, score_outline
from ingest.headings.wording import TRIGRAM_BUCKETS, hash_trigrams
from ingest.reading import Filing

FOLDS = 4
NOTHING_TO_LEARN = "There is nothing to learn from. Give PDFs whose bookmarks name headings in their text."
_TREES, _TREE_DEPTH = 160, 5
_LEAST_FOUND = 0.5
_DOUBTFUL_WEIGHT = 0.15
# Which way evidence may push. With few families of documents, the trees would otherwise learn their quirks.
_FOR = f"""
    size size_on_page bold coloured capitals in_capitals other_font prominence size_over_next prominence_over_next
    prominence_over_previous gap_above gap_difference next_plain rows_after_table upper_title part key_length listed
    in_sequence follows followed has_child kin_count kin_gap_above kin_prominence_over_next kin_next_plain
    kin_in_sequence kin_listed {WORDING}
"""
_AGAINST = """
    plain style_share characters lines digits marks bullet comma full_stop lower_start repeats amounts_beside cells
    figures_beside in_row between_rows over_table_row contents_page names_document bare_page blocks_to_prose
    next_same_style next_lower_start kin_cells kin_full_stop kin_lower_start kin_next_same_style kin_repeats
    kin_on_a_page
"""


@dataclass(frozen=True)
class Example:
    family: str  # documents of one maker, which validation keeps together
    truth: list[Entry]
    blocks: Blocks
    evidence: Evidence
    depth: Indices  # 0 for a block that is no heading
    known: Flags  # false for a part of a heading, which is neither one nor ordinary text
    doubtful: Flags  # set like a heading, but not among the true ones

    @property
    def is_heading(self) -> Flags:
        return self.depth > 0


def make_example(filing: Filing, truth: Sequence[Entry], family: str) -> Example | None:
    """None when most of the true headings are not printed on their pages, as with bookmarks that name figures."""
    if not (found := examine(filing.reading, filing.page_kinds)):
        return None
    blocks, evidence = found
    texts, titles = [bare(text) for text in blocks.texts], [bare(title) for title in evidence.titles]
    prominence = evidence.columns["size"] + evidence.columns["bold"] / 4 - evidence.ruled_out
    on_page = defaultdict(list)
    for place, page in enumerate(evidence.page.tolist()):
        on_page[page].append(place)
    depth, partial, printed = np.zeros(len(texts), np.intp), np.zeros(len(texts), bool), []
    for entry in truth:
        wanted, places = bare(entry.text), [place for place in on_page[entry.page] if not depth[place]]
        # Bookmarks often leave the enumerator out.
        likeness = {place: max(ratio(wanted, texts[place]), ratio(wanted, titles[place])) for place in places}
        if matches := [place for place in places if likeness[place] >= ALIKE]:
            best = max(matches, key=lambda place: likeness[place] / 100 + prominence[place])
            depth[best] = max(entry.depth, 1)
            printed.append(entry._replace(text=blocks.texts[best]))
        else:
            partial[[place for place in places if texts[place] in wanted or texts[place].startswith(wanted)]] = True
            printed.append(entry)
    is_heading = depth > 0
    if is_heading.sum() < max(1, _LEAST_FOUND * len(truth)):
        return None
    known = (is_heading | ~partial) & ~evidence.ruled_out
    return Example(family, printed, blocks, evidence, depth, known, _doubtful(evidence, is_heading))


def _doubtful(evidence: Evidence, is_heading: Flags) -> Flags:
    """Bookmarks leave out minor headings. Counted in full as plain text, they would teach the model to miss them."""
    columns, kin = evidence.columns, evidence.kin
    alone = (columns["cells"] == 1) & ~columns["full_stop"] & columns["upper_title"] & (columns["blocks_before"] > 4)
    apart = (
        (columns["prominence_over_next"] > 0.5) & (columns["prominence"] > 0.5) & (columns["gap_difference"] >= -0.05)
    )
    among_headings = (np.bincount(kin, is_heading) / np.bincount(kin))[kin] > 0.5
    return ~is_heading & alone & (apart & columns["next_plain"] | among_headings)


def train(examples: Sequence[Example]) -> Model:
    names = [*examples[0].evidence.columns, WORDING]
    labels = np.concatenate([example.is_heading[example.known] for example in examples])
    if labels.all() or not labels.any():
        raise Refusal(NOTHING_TO_LEARN)
    counts = [int(example.known.sum()) for example in examples]
    weights = np.concatenate([own[e.known] for e, own in zip(examples, block_weights(examples), strict=True)])
    weights /= weights.mean()
    trigrams = vstack([_trigram_matrix(example.evidence)[example.known] for example in examples], format="csr")
    trigram_weights = _fit_trigrams(trigrams, labels, weights)
    # The trees must see the score as it comes out for wording that it has not met.
    wording, folds = trigrams @ trigram_weights, np.repeat(family_folds(examples), counts)
    for held in (folds == fold for fold in range(FOLDS)):
        if held.any() and len(np.unique(labels[~held])) == 2:
            wording[held] = trigrams[held] @ _fit_trigrams(trigrams[~held], labels[~held], weights[~held])
    columns = [np.array([e.evidence.columns[name] for name in names[:-1]], np.float32).T[e.known] for e in examples]
    table = np.column_stack([np.concatenate(columns), wording])
    boosted = HistGradientBoostingClassifier(
        learning_rate=0.08,
        max_iter=_TREES,
        max_depth=_TREE_DEPTH,
        max_leaf_nodes=20,
        min_samples_leaf=20,
        max_features=0.2,
        max_bins=63,
        l2_regularization=10,
        monotonic_cst=[(name in _FOR.split()) - (name in _AGAINST.split()) for name in names],
        early_stopping=False,
        random_state=0,
    ).fit(table, labels, weights)
    model = Model(names, trigram_weights, *_complete_trees(boosted))
    if not np.allclose(model.add_up(table[:500]), boosted.decision_function(table[:500]), atol=0.05):
        raise RuntimeError("This version of scikit-learn stores its trees in a way that Annexa does not know.")
    return model


def validate(examples: Sequence[Example]) -> dict[str, Scores]:
    """Each family's mean scores, from a model that has not seen the family."""
    scores = defaultdict(list)
    for example, odds in zip(examples, held_out_odds(examples), strict=True):
        headings = choose_headings(example.blocks, example.evidence, odds)
        found = outline_of(Filing(example.blocks.reading, (), headings))
        scores[example.family].append(score_outline(example.truth, found))
    return {family: Scores(*np.mean(scores[family], axis=0).round(3).tolist()) for family in sorted(scores)}


def held_out_odds(examples: Sequence[Example]) -> list[Floats]:
    """Each example's log-odds, from a model that has not seen its family."""
    folds = family_folds(examples).tolist()
    if not any(folds):
        raise Refusal('This needs two or more families: folders of PDFs, or a gold file\'s "family" values.')
    models = {fold: train([e for e, own in zip(examples, folds, strict=True) if own != fold]) for fold in set(folds)}
    return [models[fold].log_odds(example.evidence) for example, fold in zip(examples, folds, strict=True)]


def block_weights(examples: Sequence[Example]) -> list[Floats]:
    """For each example's blocks, so that neither a long document nor a large family drowns the rest."""
    families = Counter(example.family for example in examples)
    return [
        families[e.family] ** -0.6 * (e.is_heading.sum() + 10.0) ** -0.7 * np.where(e.doubtful, _DOUBTFUL_WEIGHT, 1)
        for e in examples
    ]


def family_folds(examples: Sequence[Example]) -> Indices:
    families = sorted({example.family for example in examples})
    return np.array([families.index(example.family) % FOLDS for example in examples])


def _trigram_matrix(evidence: Evidence) -> csr_array:
    rows, buckets, values = hash_trigrams(evidence.titles)
    return csr_array((values, (rows, buckets)), shape=(len(evidence.titles), TRIGRAM_BUCKETS))


def _fit_trigrams(trigrams: csr_array, labels: Flags, weights: Floats) -> Floats:
    return LogisticRegression(C=0.3, tol=1e-3).fit(trigrams, labels, weights).coef_[0].round(2)


def _complete_trees(boosted: Any) -> tuple[Indices, Floats, Floats]:
    """Fill each tree out to its full depth. A leaf that comes early is repeated below."""
    inner = 2**_TREE_DEPTH - 1
    split_on, split_at = np.zeros((_TREES, inner), np.intp), np.zeros((_TREES, inner))
    leaves = np.zeros((_TREES, inner + 1))
    for tree, (predictor,) in enumerate(boosted._predictors):
        nodes = [predictor.nodes[0]]
        for place in range(inner):
            node = nodes[place]
            if node["is_leaf"]:
                nodes += [node, node]
            else:
                split_on[tree, place], split_at[tree, place] = node["feature_idx"], node["num_threshold"]
                nodes += [predictor.nodes[node["left"]], predictor.nodes[node["right"]]]
        leaves[tree] = [node["value"] for node in nodes[inner:]]
    leaves[0] += boosted._baseline_prediction.item()
    return split_on, split_at, leaves.round(4)
