"""PDF, HTML and Markdown."""

import io
import re
import subprocess
import sys
from html import unescape

import pytest
from markdown_it import MarkdownIt
from pypdf import PdfReader

import statwright as sw
from statwright.documents.export_formats import render, render_blank
from statwright.documents.printing import pdf
from tests.support import GAMES, inline_game

MARKUP = ["#[*x*]", "<b>Bo</b>", '#panic("x") $a$ \\ "q"', "[a](b) `c` &amp; _d_ ~~e~~ {{ 1 }}"]


@pytest.fixture(autouse=True)
def no_system_fonts(monkeypatch):
    monkeypatch.setattr(pdf, "_SYSTEM_FONTS", False)


def pages(document):
    return [
        " ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(document.data)).pages
    ]


def shown(document):
    """The text that a reader sees."""
    if document.format == "pdf":
        return " ".join(pages(document))
    html = document.data.decode()
    if document.format == "md":
        html = MarkdownIt("commonmark").enable("strikethrough").render(html)
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def one_of_each(party):
    return list({s.character.game.id: s.character for s in party.select(sw.ALL)}.values())


@pytest.mark.parametrize(("paper", "width"), [("a4", 595), ("letter", 612)])
def test_every_sample_starts_a_page_and_needs_no_more_than_its_share(party, paper, width):
    document = party.export_bytes("pdf", paper=paper)
    printed = iter(pages(document))
    for name in document.names:
        assert next(printed).startswith(name)
        # A caster of the fifth edition has a page of spells too.
        if any(each.list == "spells" and each.source for each in party[name].record.entries):
            next(printed)
    assert list(printed) == []
    assert round(PdfReader(io.BytesIO(document.data)).pages[-1].mediabox.width) == width
    assert document.notices == []


@pytest.mark.parametrize("kind", ["pdf", "html"])
def test_a_sheet_shows_all_of_the_model(party, kind):
    for character in one_of_each(party):
        text, sheet = shown(render([character], kind)), character.sheet()
        cells = [cell for panel in sheet.panels for cell in panel.cells]
        parts = [part for cell in cells for part in cell.parts if part]
        wanted = [cell.label for cell in cells] + [each.text for each in cells + parts]
        wanted += [entry.name for each in sheet.lists for entry in each.entries]
        wanted += [each.label for each in sheet.conditions]
        assert [each for each in wanted if each not in text] == []


def test_a_stat_block(party):
    text = party.export_bytes("md", ["Ada", "Vesna"]).data.decode()
    assert text.startswith("## Ada\n")
    for expected in ("**Hit Points** 25/37", "Str 11↑ (Mod 5)", "3 rounds left", "Logic 2 (TN 10)"):
        assert expected in text


def test_a_well_equipped_character_still_fits_and_a_hoarder_loses_nothing():
    ada = sw.ruleset("bean-me").new("Ada", {"notes": "One.\nTwo."}, seed=1)
    for count, fits in ((12, True), (120, False)):
        for number in range(count):
            ada = ada.with_entry("gear", f"Item {number}")
        document = render([ada], "pdf", paper="letter")
        assert (len(pages(document)) == 1) == fits
        assert len(re.findall("Item [0-9]+", shown(document))) == count


def test_cards_share_a_page(party):
    [page] = pages(party.export_bytes("pdf", "@mooks", cards=True))
    assert all(f"Mook {number}" in page for number in range(1, 7))


@pytest.mark.parametrize("game_id", GAMES)
def test_a_blank_sheet_has_labels_and_no_values(game_id):
    game = sw.ruleset(game_id)
    [page] = pages(render_blank(game, "pdf", paper="letter"))
    sheet = game.new("Ada", method="entered").sheet()
    assert all(cell.label in page for panel in sheet.panels for cell in panel.cells)
    body = page[page.index(sheet.game) + len(sheet.game) : page.rindex("Notes")]
    assert not re.search("[0-9]", body)


@pytest.mark.parametrize("kind", ["pdf", "html", "md"])
def test_a_new_game_needs_no_template(kind):
    game = inline_game('[inputs]\nmight = { default = 4 }\n[values]\nlift = "might * 25"')
    assert "Lift 100" in shown(render([game.new("Ada")], kind))
    assert "Might" in shown(render_blank(game, kind))


@pytest.mark.parametrize(
    ("kind", "cards"), [("pdf", False), ("pdf", True), ("html", False), ("md", False)]
)
def test_markup_prints_as_typed(kind, cards):
    for text in MARKUP:
        ada = sw.ruleset("vers").new(f"N {text}", {"notes": f"- T {text}\n1. U\n==="})
        ada = ada.with_entry("gear", f"G {text}").with_effect(f"E {text}", {"logic": 1})
        seen = shown(render([ada], kind, cards=cards))
        for expected in (f"N {text}", f"- T {text} 1. U ===", f"G {text}", f"E {text}"):
            assert expected in seen


@pytest.mark.parametrize("cards", [False, True])
def test_three_alphabets_need_no_fonts_and_a_missing_glyph_is_reported(cards):
    game = sw.ruleset("vers")
    document = render([game.new("Zoë Łukasz Ἀχιλλεύς Жанна")], "pdf", cards=cards)
    assert "Zoë Łukasz Ἀχιλλεύς Жанна" in shown(document)
    assert document.notices == []
    [notice] = render([game.new("Zoë 龍", {"notes": "กั"})], "pdf", cards=cards).notices
    assert "龍 (U+9F8D), ก (U+0E01), ั (U+0E31)" in notice


def test_html_needs_nothing_else(party):
    html = party.export_bytes("html").data.decode()
    assert not re.search(r"<script|<link|\bsrc=|href=|url\(|@import", html)
    assert "@media print" in html


def test_too_many_for_a_pdf():
    with pytest.raises(sw.LimitError, match="at most 500 characters"):
        render([sw.ruleset("vers").new("Ada")] * 501, "pdf")


def test_typst_and_its_memory_stay_out_of_the_callers_process():
    program = """if True:
        import sys, statwright as sw
        from statwright.documents.export_formats import render
        assert render([sw.ruleset("vers").new("Bo")], "pdf").data.startswith(b"%PDF")
        assert "typst" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_failure_of_the_typesetter_names_its_cause(monkeypatch):
    monkeypatch.setitem(pdf._TYPST_PAPERS, "a4", "napkin")
    with pytest.raises(sw.FileError, match=r"The PDF could not be made\. .*TypstError"):
        render([sw.ruleset("vers").new("Bo")], "pdf")


def test_a_list_too_wide_for_its_columns_puts_the_rest_after_the_name():
    game = inline_game(
        '[lists.arms]\ninputs = { a = 1, kind = "bludgeoning", b = 2, c = 3, e = 4 }'
    )
    bo = game.new("Bo").with_entry("arms", "Club")
    assert "A B C Club Kind bludgeoning, E 4 1 2 3" in shown(render([bo], "pdf"))


def test_a_full_sheet_gives_up_its_empty_lines_before_it_takes_a_second_page(tmp_path):
    with sw.Campaign(tmp_path / "samples.campaign") as campaign:
        campaign.add_samples()
        [page] = pages(campaign.export_bytes("pdf", "Maren"))
    assert "Uncanny Dodge" in page and "Spells" not in page
