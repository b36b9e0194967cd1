"""A passage makes sense without the rest of its page."""

import gc
import re
import weakref

import pytest

from tests.rig.manuals import MANUALS
from webseam.pages import Document, best_passages, convert

HEADER = "| Name | Size |\n| --- | --- |\n"
ITEMS = "".join(f"- Item {number} is of no interest at all.\n" for number in range(40))
PROSE = "Nothing of note is said in this sentence. " * 9


def passages_of(document, query, max_chars):
    """Return the passages of one document, best first, and check their cost."""
    [passages] = best_passages([document], query, max_chars)
    cost = sum(len(passage.text) + len(passage.heading or "") for passage in passages)
    assert cost <= max_chars
    return sorted(passages, key=lambda passage: passage.rank)


def manual_page(manual, name):
    body = (MANUALS[manual] / name).read_bytes()
    return convert(body, "text/html", f"https://manual.test/{name}")


@pytest.mark.parametrize("cell", ["small", "A long story. " * 35])
def test_table_rows_are_whole_and_under_their_header(cell):
    rows = [f"| row{number} | {cell} |" for number in range(200)]
    text = HEADER + "\n".join(rows)
    [passage] = passages_of(Document(text=text), "row150", 1000)
    assert passage.text.startswith(HEADER)
    own_text = passage.text.removeprefix(HEADER)
    assert rows[150] in own_text
    assert set(own_text.splitlines()) <= set(rows)
    assert text.startswith(own_text, passage.offset)


def test_a_columns_name_in_the_query_does_not_pull_it_to_the_first_rows():
    rows = [f"| row{number} | {number} |" for number in range(300)]
    text = f"# Notes\n\nThe office keeps these.\n\n{HEADER}" + "\n".join(rows)
    best = passages_of(Document(text=text), "row150 size", 500)[0]
    assert rows[150] in best.text


@pytest.mark.parametrize(
    ("text", "lead_in"),
    [
        (f"{PROSE}Never pack these:\n\n{ITEMS}- A needle.", "Never pack these:"),
        (f"Banned things\n\n{ITEMS}- A needle.", "Banned things"),
        (
            "- Allowed\n- Banned\n" + ITEMS.replace("- ", "  - ") + "  - A needle.",
            "- Banned",
        ),
    ],
    ids=["sentence", "label", "outer item"],
)
def test_list_item_has_its_lead_in(text, lead_in):
    [passage] = passages_of(Document(text=text), "needle", 600)
    assert passage.text.startswith(f"{lead_in}\n\n")
    assert passage.text.endswith("- A needle.")
    assert text.startswith(passage.text.removeprefix(f"{lead_in}\n\n"), passage.offset)


def test_prose_after_a_list_has_no_lead_in():
    text = f"Pack these:\n\n{ITEMS}\n{PROSE}A needle."
    [passage] = passages_of(Document(text=text), "needle", 450)
    assert text.startswith(passage.text, passage.offset)


@pytest.mark.parametrize("max_chars", [60, 150, 300, 700, 1000])
def test_link_is_never_cut_in_half(max_chars):
    link = "[the needle. Or a pin, or a nail](https://a.test/sewing) "
    document = Document(text=f"See {link * 40}")
    passages = passages_of(document, "needle", max_chars)
    assert passages
    for passage in passages:
        assert not re.search(r"[\[\]]", f"{passage.text} ".replace(link, ""))


@pytest.mark.parametrize("label", ["Note", "**Note**", "Note:"])
@pytest.mark.parametrize("max_chars", [300, 600, 2000])
def test_label_comes_with_what_it_announces(label, max_chars):
    filler = "Plain words fill this sentence to its very end. " * 8
    text = f"{filler}\n\n{label}\n\nKeep it dry. {filler * 2}"
    best = passages_of(Document(text=text), "note", max_chars)[0]
    assert f"{label}\n\nKeep it dry." in best.text


def test_neighbours_merge_but_never_across_a_heading():
    section = f"A needle. {PROSE}\n\nA short aside.\n\n{PROSE}A needle."
    text = f"# One\n\n{section}\n\n# Two\n\nAnother needle."
    passages = passages_of(Document(text=text), "needle", 2000)
    found = {passage.heading: passage.text for passage in passages}
    assert found == {"One": section, "Two": "Another needle."}
    assert [passage.rank for passage in passages] == [1, 2]


def test_answer_beside_the_matching_words_is_given():
    text = f"{PROSE}\n\n{PROSE}\n\n{PROSE}Who won?\n\nAda did. {PROSE}\n\n{PROSE}"
    [passage] = passages_of(Document(text=text), "who won", 1300)
    assert "Ada did." in passage.text


def test_searching_does_not_keep_a_document_alive():
    document = Document(text="A needle.")
    assert passages_of(document, "needle", 100)
    reference = weakref.ref(document)
    del document
    gc.collect()
    assert reference() is None


def test_earlier_search_with_another_budget_changes_nothing():
    document = Document(text=f"{PROSE * 3}A needle. {PROSE * 3}")
    passages_of(document, "needle", 4000)
    fresh = Document(text=document.text)
    assert passages_of(document, "needle", 250) == passages_of(fresh, "needle", 250)


@pytest.mark.parametrize(
    ("operator", "description"),
    [
        ("#>>", "Extracts JSON sub-object at the specified path as `text`."),
        ("->>", "Extracts JSON object field with the given key, as `text`."),
        ("@?", "Does JSON path return any item for the specified JSON value?"),
    ],
)
def test_postgresql_operator_finds_its_row(operator, description):
    document = manual_page("postgresql", "functions-json.html")
    best = passages_of(document, operator, 2000)[0]
    assert f"`{operator}`" in best.text
    assert description in best.text


def test_postgresql_key_word_is_under_its_header():
    document = manual_page("postgresql", "sql-keywords-appendix.html")
    passages = passages_of(document, "is LATERAL reserved", 4000)
    assert "| `LATERAL` | reserved |" in passages[0].text
    for passage in passages:
        if "\n| `" in passage.text:
            assert "| Key Word | PostgreSQL |" in passage.text


def test_git_setting_is_one_run_of_text():
    document = manual_page("git", "git-config.html")
    passages = passages_of(document, "push.default simple upstream current", 2000)
    [run] = [passage for passage in passages if "`simple` - pushes" in passage.text]
    assert run.text.startswith("push.default\n: Defines the action")
    assert "`upstream` - push" in run.text
    assert "`current` - push" in run.text
    assert len(passages) <= 2


def test_passage_keeps_a_link_that_appeared_earlier():
    link = '<a href="https://a.test/guide">the guide</a>'
    html = f"<h2>One</h2><p>Read {link}.</p><h2>Two</h2><p>A needle is in {link}.</p>"
    document = convert(html.encode(), "text/html", "https://manual.test/")
    [passage] = passages_of(document, "needle", 500)
    assert "[the guide](https://a.test/guide)" in passage.text
