from collections import Counter, defaultdict

from hypothesis import given
from hypothesis import strategies as st

from labeling.export.split import Member, company_keys, draw_split

SHARES = (80, 10, 10)


def register(count, cluster, company=lambda index: f"B{index}"):
    return [Member(index, f"{index}.pdf", cluster(index), company(index), index % 20 == 0) for index in range(count)]


def sides_by(members, split, link):
    found = defaultdict(set)
    for member in members:
        found[getattr(member, link)].add(split.sides[member.id])
    return found


@given(st.integers(0, 1000))
def test_clusters_and_companies_stay_together_and_each_side_gets_labelled_documents(seed):
    members = register(600, lambda index: index // 10 + 1, lambda index: f"B{index % 300}")
    split = draw_split(members, SHARES, seed, {})
    assert split.warnings == []
    assert all(len(sides) == 1 for link in ("cluster", "company") for sides in sides_by(members, split, link).values())
    assert 40 <= Counter(split.sides.values())["test"] <= 80
    assert {split.sides[member.id] for member in members if member.finished} == {"train", "dev", "test"}
    assert draw_split(members[::-1], SHARES, seed, {}) == split


def test_another_seed_draws_other_sides():
    members = register(200, lambda index: index // 5 + 1)
    assert draw_split(members, SHARES, 1, {}).sides != draw_split(members, SHARES, 2, {}).sides


def test_documents_keep_their_sides_and_new_ones_join_their_cluster():
    members = register(400, lambda index: index % 40 + 1)
    first = draw_split(members[:100], SHARES, 0, {})
    second = draw_split(members, SHARES, 0, first.sides)
    assert first.sides.items() <= second.sides.items()
    assert second.warnings == []


def test_a_merge_across_sides_moves_nobody_and_is_told():
    members = register(100, lambda index: index // 5 + 1)
    first = draw_split(members, SHARES, 0, {})
    second = draw_split([member._replace(cluster=1) for member in members], SHARES, 0, first.sides)
    assert second.sides == first.sides
    assert "1 of 1 clusters" in second.warnings[0] and "another seed" in second.warnings[0]


def test_companies_that_chain_all_clusters_give_way_to_the_clusters():
    members = register(400, lambda index: index // 10 + 1, lambda index: f"B{(index + 1) // 2}")
    split = draw_split(members, SHARES, 0, {})
    assert all(len(sides) == 1 for sides in sides_by(members, split, "cluster").values())
    assert Counter(split.sides.values()) == {"train": 320, "dev": 40, "test": 40}
    (warning,) = split.warnings
    assert "companies could not be kept on one side" in warning


def test_a_single_template_is_divided_with_a_warning():
    split = draw_split(register(50, lambda index: 1), (80, 0, 20), 0, {})
    assert Counter(split.sides.values()) == {"train": 40, "test": 10}
    assert "1 of 1 clusters could not be kept" in split.warnings[0]


def test_a_company_is_one_however_it_is_written_and_with_or_without_its_id():
    companies = [("B 12", "Alcor S.A."), ("b12", ""), ("", "ALCOR SA"), ("B13", "Mizar"), ("", "")]
    assert company_keys(companies) == ["b12", "b12", "b12", "b13", ""]


def test_missing_companies_and_clusters_are_told():
    members = [
        *register(100, lambda index: index // 5 + 1, lambda index: ""),
        Member(100, "new", None, "", False, True),
    ]
    waiting, companies = draw_split(members, SHARES, 0, {}).warnings
    assert "not yet clustered: 1" in waiting and "may share companies" in companies
