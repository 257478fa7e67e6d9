import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annexa.progress import silent
from clustering import decisions
from clustering.companies import loyalty_of, trace_companies
from clustering.models import Level
from tests.clustering.filings import add, cluster, filing_of, group_of, grouping, ids, seen
from tests.samples import add_document, run_jobs


@pytest.fixture
def get(project, client_of, manager):
    client = client_of(manager)
    return lambda name, *arguments, **query: client.get(reverse(name, args=[project.pk, *arguments]), query)


@pytest.fixture
def post(project, client_of, manager):
    client = client_of(manager)
    return lambda name, /, **data: client.post(
        reverse(name, args=[project.pk]), data, headers={"Accept": "application/json"}
    )


@pytest.fixture
def register(project):
    """One company stays, one changes author and then template, and one has filed once."""
    for name, author, company, year in (
        *(("a1", 0, "B1", 2022), ("a2", 0, "B1", 2023)),
        *(("a3", 0, "B2", 2021), ("a4", 1, "B2", 2022), ("z1", 0, "B2", 2023), ("z2", 0, "B3", 2023)),
    ):
        add(project, name, author, company_id=company, company_name=f"=Firm {company}", year=year)
    cluster(project)
    return project


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clusters", "No clusters yet"),
        ("set-aside", "No document is set aside"),
        ("merge-review", "No pair is waiting"),
        ("cluster-decisions", "No decisions yet"),
        ("evaluation", "No ground truth yet"),
        ("companies", "No filing names its company"),
    ],
)
def test_empty_pages_say_so(get, name, text):
    assert text in get(name).text


def test_the_list_is_searched_and_sorted(clustered, get):
    def listed(**query):
        return [row.size for row in get("clusters", **query).context["rows"]]

    decisions.rename(clustered, None, Level.CLUSTER, seen(clustered, "c1").id, "<b>Nord</b>")
    assert listed() == listed(sort="nonsense") == [3, 2, 2, 1]
    assert listed(sort="size") == [1, 2, 2, 3]
    assert listed(sort="name") == [1, 3, 2, 2]
    assert listed(q="nord") == listed(q=f"Cluster {seen(clustered, 'c1').id}") == [1]
    assert listed(q="a2") == [3]
    assert listed(q=group_of(clustered, "a1").outline[:11]) == [3, 2, 1]
    assert "<b>Nord" not in get("clusters").text
    assert sum(bar["documents"] for bar in get("clusters").context["bars"]) == 8


def test_a_clusters_page_shows_confidences_and_its_least_typical_document(clustered, get):
    add_document(clustered, "odd", filing_of("ABCDEFGHYZ"))
    cluster(clustered)
    page = get("cluster", seen(clustered, "a1").id).context
    assert page["least_typical"][0][0].name == "odd"
    assert [share for kind, _, share in page["traits"] if kind == "Heading"] == [1] * 8 + [0.75] * 2 + [0.25] * 2
    why = get("document", *ids(clustered, "odd")).context["template"]
    assert [sum(trait.kind == "Heading" for trait in traits) for traits in why[1:]] == [8, 2, 2]


def test_a_documents_page_says_why_it_is_in_no_cluster(clustered, get):
    short = add_document(clustered, "short", "Néant")
    assert "Waiting to be clustered" in get("document", short.pk).text
    assert "1 document is not clustered yet" in get("clusters").text
    cluster(clustered)
    assert "too little text" in get("document", short.pk).text
    assert "too little text" in get("set-aside").text


def test_the_link_of_a_merged_cluster_leads_on(clustered, get):
    a, b = seen(clustered, "a1"), seen(clustered, "b1")
    decisions.merge(clustered, None, Level.CLUSTER, a, b)
    assert get("cluster", b.id).url == group_of(clustered, "a1").get_absolute_url()
    assert get("cluster", 10**9).status_code == 404
    assert "Merged Cluster" in get("document", *ids(clustered, "b1")).text


def test_a_pair_shows_shared_and_differing_headings_and_the_next_avoids_it(clustered, get):
    pair = get("merge-review").context["pair"]
    assert [side["group"] for side in pair["sides"]] == [group_of(clustered, "a1"), group_of(clustered, "b1")]
    assert [row[2:] for row in pair["headings"]] == [(True, True)] * 3 + [(False, False)] * 7
    assert 0.25 < pair["scored"].covered < 0.4
    assert pair["words_saved"] > 50
    assert get("merge-pair", avoid=[side["group"].pk for side in pair["sides"]]).status_code == 204


def test_queries_do_not_grow_with_the_project(clustered, get):
    def counts():
        found = []
        for arguments in (["clusters"], ["cluster", seen(clustered, "a1").id], ["merge-review"], ["companies"]):
            get(*arguments)
            with CaptureQueriesContext(connection) as queries:
                get(*arguments)
            found.append(len(queries))
        return found

    add(clustered, "a4", company_id="B1")
    cluster(clustered)
    before = counts()
    add(clustered, "a5 a6 a7 b3 b4 c2 z3", author=1, company_id="B2")
    cluster(clustered)
    assert counts() == before


@pytest.mark.parametrize(
    "wrong", [{"first": "x"}, {"first": 10**30}, {"level": "top"}, {"second": ""}, {"documents": "²"}, {"name": "\0"}]
)
def test_a_malformed_decision_is_refused(clustered, post, wrong):
    good = {
        "action": "merge",
        "level": "cluster",
        "first": seen(clustered, "a1").id,
        "second": seen(clustered, "b1").id,
    }
    assert post("cluster-decide", **good | wrong).status_code == 400
    assert not clustered.decisions.exists()


def test_only_reviewers_decide_and_only_managers_configure(clustered, client_of, annotator, reviewer, outsider):
    for user, name, status in (
        (annotator, "cluster-decide", 403),
        (annotator, "ground-truth-file", 403),
        (reviewer, "clustering-settings", 403),
        (outsider, "cluster-decide", 404),
    ):
        assert client_of(user).post(reverse(name, args=[clustered.pk])).status_code == status
    assert "Merge with" not in client_of(annotator).get(group_of(clustered, "a1").get_absolute_url()).text


def test_a_sweep_from_the_page_offers_its_best_thresholds(clustered, get, post):
    post("ground-truth-file", table=SimpleUploadedFile("truth.csv", b"document,cluster\na1,1\nb1,1\nz1,2\n"))
    post("threshold-sweep")
    run_jobs()
    page = get("evaluation")
    assert "Apply and rebuild" in page.text
    post("clustering-settings", rebuild="", **page.context["result"]["best"])
    run_jobs()
    assert get("evaluation").context["scores"][0][1].overlap == 1
    assert get("ground-truth-file").text.splitlines()[1].startswith("a1,Cluster ")
    assert grouping(clustered) == "a1 a2 a3 b1 b2 c1 | z1 z2"


def test_a_companys_changes_of_author_and_template_are_marked_and_exported(register, get):
    filings = get("company", *ids(register, "a3")).context["filings"]
    assert [(filing.year, change) for filing, _, change, _ in filings] == [
        (2021, None),
        (2022, "author"),
        (2023, "template"),
    ]
    report = get("author-changes").context
    assert (report["loyalty"].followed, report["loyalty"].stayed, len(report["changes"])) == (2, 1, 2)
    rows = [line.split(",")[:5] for line in get("author-changes-file").text.splitlines()[1:]]
    assert rows == [["B2", "'=Firm B2", "author", "a3", "2021"], ["B2", "'=Firm B2", "template", "a4", "2022"]]
    assert get("api-author-changes").text == get("author-changes-file").text
    listed = get("api-companies").json()["results"]
    assert [(each["company_id"], each["author_changes"]) for each in listed] == [("B1", 0), ("B2", 1), ("B3", 0)]
    served = get("author", seen(register, "a1", "subcluster").id).context["served"]
    assert [(company["company_id"], company["filings"]) for company in served] == [("B1", 2), ("B2", 1)]


def test_the_report_follows_decisions_and_new_metadata(register):
    assert loyalty_of(register.companies.all()).author_changes == 1
    decisions.merge(register, None, Level.SUBCLUSTER, *(seen(register, name, "subcluster") for name in ("a3", "a4")))
    assert loyalty_of(register.companies.all()).author_changes == 0
    register.documents.filter(name="z1").update(company_id="B3")
    trace_companies(register, silent)
    assert loyalty_of(register.companies.all()).changed == 0


def test_the_report_follows_new_and_deleted_filings_even_those_set_aside(register):
    def filings():
        cluster(register)
        return dict(register.companies.values_list("number", "filings"))

    before = filings()
    add(register, "a9", company_id="B1", year=2030)
    aside = add_document(register, "note", "Néant", company_id="B9", year=2030)
    assert filings() == before | {"B1": before["B1"] + 1, "B9": 1}
    aside.delete()
    assert filings() == before | {"B1": before["B1"] + 1}
    register.documents.filter(name="a9").delete()
    add(register, "b9", company_id="B8", year=2030)
    assert filings() == before | {"B8": 1}


def test_a_cluster_whose_documents_were_just_deleted_breaks_no_page_or_decision(clustered, get, post):
    emptied, author, other = seen(clustered, "b1"), seen(clustered, "b1", "subcluster"), seen(clustered, "a1")
    clustered.documents.filter(name__in=["b1", "b2"]).delete()
    pages = [("clusters",), ("cluster", emptied.id), ("author", author.id), ("merge-review",), ("author-changes",)]
    assert [get(*page).status_code for page in pages] == [200] * len(pages)
    for action in ("confirm", "keep_apart", "merge"):
        answer = post("cluster-decide", action=action, level="cluster", first=emptied.id, second=other.id)
        assert answer.status_code == 409
    cluster(clustered)
    assert grouping(clustered) == "a1 a2 a3 | c1 | z1 z2"
    assert sorted(clustered.clusters.values_list("size", flat=True)) == [1, 2, 3]
