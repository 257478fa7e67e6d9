from labeling.annotation.changes import Change, Mark
from labeling.annotation.entity_types import create_type
from labeling.annotation.lifecycle import finish_document
from tests.ingest.given_files import annex, give, pdf
from tests.labeling.changes import apply_change
from tests.samples import find, run_jobs


def test_uploaded_filings_are_labelled_as_they_arrive(project):
    def upload(files):
        give(project, files)
        run_jobs()

    company = create_type(project, "Company")
    upload({"first.pdf": annex("Ferzen Invest S.A.")})
    first = project.documents.get()
    mark = Mark(company.pk, *find(first.filing().reading, "Ferzen Invest S.A."))
    apply_change(project, None, first, Change(added=[mark]), kind="import", notify=False)
    finish_document(project, None, first)
    run_jobs()

    upload({"second.pdf": annex("Kelvitor Holding S.A."), "blank.pdf": pdf("")})
    proposal = project.documents.get(name="second.pdf").proposals.get()
    assert (proposal.text, proposal.suggestion, proposal.source_document) == ("Kelvitor Holding S.A.", False, first)
