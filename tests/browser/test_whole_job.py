"""A newcomer's first hour, on a real server with real workers: from the printed link to an exported file."""

import io
import json
import re

from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from ingest.readers.filing import read_filing
from ingest.readers.settings import ReadingSettings
from tests.browser.workspace import Workspace

# The values differ in length, so the lines differ too.
FILINGS = {
    "a.pdf": ("Ferzen Holding S.A.", "Anne Weber", "12, rue des Tanneurs, L-1230 Luxembourg"),
    "b.pdf": ("Kiosk Bleu et Fils S.A.", "Jean-Marc da Silva", "4, avenue du Bois, L-4011 Esch"),
    "c.pdf": ("Orvel S.A.", "Lena Hoffmann", "221, route de la Gare, L-9010 Ettelbruck"),
}
ANNEX = """# 1. Généralités
La société {0} a été constituée pour une durée illimitée.
Son siège social est établi au {2} depuis sa création.
# 2. Règles d'évaluation
Les comptes annuels sont établis selon les prescriptions de la loi.
# 3. Créances
Les créances sont évaluées à leur valeur nominale.
# 4. Capital souscrit
Le capital souscrit est entièrement libéré à la date de clôture.
# 5. Gérance
La gestion journalière est confiée à {1} pour la durée de l'exercice.
# 6. Engagements hors bilan
La société n'a pris aucun engagement qui ne figure pas au bilan."""


def write_annex(path, values):
    content = io.BytesIO()
    canvas = Canvas(content, pagesize=(595, 842))
    for row, line in enumerate(ANNEX.format(*values).splitlines()):
        canvas.setFont("Helvetica-Bold" if line[0] == "#" else "Helvetica", 11)
        canvas.drawString(60, 780 - 24 * row, line.removeprefix("# "))
    canvas.save()
    path.write_bytes(content.getvalue())
    return path


def test_from_upload_to_export(installation, new_page, tmp_path):
    files = [write_annex(tmp_path / name, values) for name, values in FILINGS.items()]
    (tmp_path / "broken.pdf").write_text("This is not a PDF.")
    with installation.serving() as server:
        page = new_page(server.url)
        page.goto("/")
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.goto(server.first_link)
        page.get_by_label("Username").fill("first")
        page.get_by_label("Password", exact=True).fill("a long enough phrase")
        page.get_by_label("The same password again").fill("a long enough phrase")
        page.get_by_role("button", name="Create the account").click()
        page.get_by_label("Project name").fill("Register")
        page.get_by_role("button", name="Create the project").click()

        page.get_by_role("link", name="Upload filings").click()
        page.locator("#pick-files").set_input_files([*files, tmp_path / "broken.pdf"])
        expect(page.get_by_role("row", name="broken.pdf")).to_contain_text("not a PDF", timeout=60_000)
        page.get_by_role("link", name="Home").click()
        expect(page.locator(".stages")).to_contain_text(re.compile(r"3\s*documents.*Cluster\s*1\s*template", re.S))

        page.get_by_role("link", name="Define entity types").click()
        page.get_by_role("button", name="Add the starter types").click()
        page.get_by_role("link", name="Start labeling").click()
        expect(page).to_have_title(re.compile(r"^[abc]\.pdf"))
        labelled = page.title()[:5]
        desk = Workspace(page, read_filing(tmp_path / labelled, ReadingSettings()).reading).ready()
        for value, key in zip(FILINGS[labelled], "cpa", strict=True):
            desk.label(value, key)
        desk.read_everything()
        desk.finish()
        expect(page.get_by_text(re.compile("reached 2"))).to_be_visible(timeout=60_000)

        page.goto("/")
        expect(page.locator(".stages")).to_contain_text(re.compile(r"6\s*labels placed for you"))
        page.get_by_role("link", name="Export and import").click()
        page.get_by_role("button", name="Export", exact=True).click()
        with page.expect_download(timeout=60_000) as download:
            page.get_by_role("link", name="Download, ").click(timeout=60_000)
        records = [json.loads(line) for line in download.value.path().read_bytes().splitlines()]
        page.close()

    assert sorted(record["document"] for record in records) == sorted(FILINGS)
    for record in records:
        source = "human" if record["document"] == labelled else "propagated"
        company, person, address = FILINGS[record["document"]]
        expected = [("Company", company, source), ("Address", address, source), ("Person", person, source)]
        assert [(entity["label"], entity["text"], entity["source"]) for entity in record["entities"]] == expected
        assert all(record["text"][entity["start"] : entity["end"]] == entity["text"] for entity in record["entities"])
