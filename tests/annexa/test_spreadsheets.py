import pytest

from annexa.spreadsheets import as_written, never_a_formula


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("Ferzen;=1+1", "Ferzen;'=1+1"),
        ("-1.250,50", "-1.250,50"),
        ("100; -5; Jean-Marc", "100; -5; Jean-Marc"),
        ("'t Hooft", "'t Hooft"),
    ],
)
def test_a_cell_stays_text_whichever_separator_is_expected(text, cell):
    assert never_a_formula(text) == cell
    assert as_written(cell) == text
