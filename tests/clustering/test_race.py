from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from annexa.errors import Conflict
from clustering import decisions
from clustering.models import Level
from tests.clustering.filings import grouping, seen


@pytest.mark.django_db(transaction=True)
def test_of_two_overlapping_merges_at_the_same_moment_one_is_refused(clustered):
    together = Barrier(2)

    def merge(pair):
        together.wait()
        try:
            return bool(decisions.merge(clustered, None, Level.CLUSTER, *pair))
        except Conflict:
            return False
        finally:
            connection.close()

    pairs = [(seen(clustered, "a1"), seen(clustered, other)) for other in ("b1", "c1")]
    with ThreadPoolExecutor(2) as reviewers:
        first, second = reviewers.map(merge, pairs)
    assert first != second
    assert grouping(clustered) == ("a1 a2 a3 b1 b2 | c1 | z1 z2" if first else "a1 a2 a3 c1 | b1 b2 | z1 z2")
    assert clustered.decisions.count() == 1
