import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.readers.tokenise import word_pieces


@pytest.mark.parametrize(
    "tokens",
    [
        "l ' Atelier",
        "S.A. ,",
        "S.à.r.l. )",
        "( 1,234 )",
        "£ 1,234.50",
        "-3.323,24",
        "( -5 )",
        "L - 1234",
        "2020 - 2021",
        "31/12/2020 .",
        "1er",
        "37A ,",
        "B123456",
        "EUR 12.500,00",
        "12,5 %",
        "1’250",
        "31 December 2017",
        "n ° 12",
        "m ²",
        "Total ........ 5",
    ],
)
def test_a_value_parts_from_what_surrounds_it(tokens):
    assert word_pieces(tokens.replace(" ", "")) == tuple(tokens.split())


@given(st.text(st.sampled_from("aÉé1290.,'-–/()%€_²\u0301") | st.characters(exclude_categories=["Z", "C"])))
def test_no_character_is_lost(word):
    assert "".join(word_pieces(word)) == word
    assert all(word_pieces(word))
