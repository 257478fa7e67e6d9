from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from labeling.selection.per_cluster import Member, effort_table, plan_cluster, select
from labeling.selection.settings import SelectionSettings


def cluster(*subtitles, finished=(), unavailable=(), first=0):
    return plan_cluster(
        [
            Member(number, frozenset(map(ord, letters)), number in finished, number not in unavailable)
            for number, letters in enumerate(subtitles, first)
        ]
    )


def test_takes_the_document_with_most_uncovered_shared_subtitles():
    plan = cluster("abwxyz", "abcd", "cde", "e")
    assert (plan.shared, plan.picks, plan.covered) == (5, [1, 2], [0, 4, 5])


def test_stops_at_the_target_or_at_max_iterations():
    plans = [cluster("abcdefg", "abcdefg", "hi", "hi", "j", "j")]
    assert select(plans, SelectionSettings(3, 0.7, 10)).documents == [0]
    assert select(plans, SelectionSettings(3, 0.71, 10)).documents == [0, 2]
    assert select(plans, SelectionSettings(3, 1.0, 10)).documents == [0, 2, 4]
    assert select(plans, SelectionSettings(3, 1.0, 2)).coverage == 0.9


def test_small_clusters_count_for_nothing():
    selection = select([cluster("ab", "ab"), cluster("cd", "cd", "cd", first=2)], SelectionSettings(3, 0.7, 10))
    assert (selection.documents, selection.reached, selection.coverage) == ([2], 3, 1.0)


def test_finished_documents_count_as_taken_and_unavailable_ones_are_passed_over():
    selection = select(
        [cluster("abc", "abc", "de", "de", finished={1}, unavailable={1, 2})], SelectionSettings(3, 1.0, 10)
    )
    assert (selection.documents, selection.to_label, selection.coverage) == ([3], 2, 1.0)


def test_the_table_has_the_papers_columns_and_the_projects_own():
    table = effort_table([cluster("ab", "ab"), cluster("cd", "cd", "cd", first=2)], SelectionSettings(5, 0.5, 10), 10)
    columns = {(column["min_docs"], column["target_coverage"]): column["to_label"] for column in table}
    assert len(columns) == 9
    assert (columns[2, 1.0], columns[3, 0.7], columns[5, 0.5]) == (2, 1, 0)


@given(st.lists(st.text("abcdefgh"), min_size=2, max_size=12), st.floats(0, 1))
def test_coverage_is_that_of_the_picks_and_meets_the_target(documents, target):
    counts = Counter(letter for letters in documents for letter in set(letters))
    shared = {letter for letter, count in counts.items() if count > 1}
    selection = select([cluster(*documents)], SelectionSettings(2, target, 10))
    covered = shared & {letter for number in selection.documents for letter in documents[number]}
    assert selection.coverage == (len(covered) / len(shared) if shared else 0)
    assert len(covered) >= target * len(shared) - 1e-6
