"""Every page and dialog can be drawn, for every game, and users' text stays text."""

import re
from pathlib import Path

import pytest

import statwright.web
from statwright.rules.load.layers import bundled_ids
from statwright.web.forms.fields import effect_targets
from statwright.web.pages.roster_page import PAGE_ROWS
from tests.web.crawl import HTML, Page, crawl

MARKUP = """<marquee id="x" onstart='1'>&amp;"""
OWN_GAME = f'''
format = 1
id = "lantern"
name = """{MARKUP}"""
about = """{MARKUP}"""
inputs.grit = {{ default = 2, label = """{MARKUP}""", about = """{MARKUP}""" }}
inputs.mood = {{ choices = ["""{MARKUP}""", "calm"] }}
actions.rally = {{ label = """{MARKUP}""", set.grit = "grit + 1" }}
checks.dare = {{ about = """{MARKUP}""", dice = "d6", bonus = "grit", target = 5 }}
rulings.one = {{ text = """{MARKUP}""", affects = "grit" }}
'''


def unlabelled(page):
    """Controls with no name for a screen reader. Those inside a label are left to the browser."""
    named = {attrs.get("for") for tag, attrs in page.elements if tag == "label"}
    return [
        attrs
        for tag, attrs in page.elements
        if tag in ("input", "select", "textarea")
        and attrs.get("type") not in ("hidden", "checkbox", "radio")
        and not (attrs.get("aria-label") or attrs.get("id", "") in named)
    ]


def test_everything_that_can_be_clicked_opens_in_every_game(shared):
    parties = shared.campaign.add_samples().parties
    shared.campaign.remove([name for names in parties.values() for name in names[1:]])
    found = crawl(shared.gm, skip=re.compile(r"explanation.*key=[b-z]").search)
    assert {f"/new/{game}" for game in bundled_ids()} <= found.keys()
    for path, text in found.items():
        page = Page(text)
        assert not unlabelled(page), path
        ids = [attrs["id"] for _, attrs in page.elements if "id" in attrs]
        assert len(ids) == len(set(ids)), path


def test_the_builder_draws_every_method_and_option_of_every_game(table):
    for ruleset in bundled_ids():
        game = table.campaign.game(ruleset).overview()
        for method in game.methods:
            options = [each.key for each in game.options]
            recipe = {"ruleset": ruleset, "method": method.key, "options": options}
            response = table.gm.post("/api/drafts", json=recipe, headers=HTML)
            assert response.status_code == 200
            assert not unlabelled(Page(response.text))


def test_markup_stays_text_everywhere(shared):
    campaign, gm = shared.campaign, shared.gm
    replies = [gm.post("/api/games", content=OWN_GAME, headers=HTML)]
    campaign.new("lantern", MARKUP, {"notes": MARKUP})
    for path, body in [
        ("effect", {"name": MARKUP, "changes": {"grit": 1}}),
        ("add", {"list": "gear", "name": MARKUP, "fields": {"notes": MARKUP}}),
        ("group", {"name": MARKUP}),
        ("check", {"check": "dare"}),
        ("roll", {"expression": f"d6 [{MARKUP}]"}),
        ("do", {"action": MARKUP}),
    ]:
        replies.append(gm.post(f"/api/{path}", json={"who": MARKUP, **body}, headers=HTML))
    invitation = {"ruleset": "lantern", "label": MARKUP}
    replies.append(gm.post("/api/invitations", json=invitation, headers=HTML))
    replies += [gm.get(p, params={"q": MARKUP, "e": MARKUP}, headers=HTML) for p in ("/", "/odds")]
    campaign.start_fight([MARKUP])
    pages = crawl(gm, skip=lambda path: any(game in path for game in bundled_ids()))
    assert all("&lt;marquee" in reply.text for reply in replies)
    assert "&lt;marquee" in pages[f"/characters/{shared.id(MARKUP)}"]
    for text in [*pages.values(), *(reply.text for reply in replies)]:
        for tag, attrs in Page(text).elements:
            assert tag != "marquee"
            assert "onstart" not in attrs


def test_a_section_of_changed_inputs_appears_only_with_one(table):
    table.campaign.new("bean-me", "Ada")
    ada = table.id("Ada")
    assert "Race and skills" not in table.gm.get(f"/characters/{ada}").text
    table.campaign.edit(ada, {"hp.bonus": 3})
    page = table.gm.get(f"/characters/{ada}").text
    assert 'data-key="hp.bonus"' in page
    assert 'data-key="wp.bonus"' not in page


def test_an_empty_roster_offers_a_start_and_makes_no_file(table):
    text = table.gm.get("/").text
    assert "New character" in text
    assert "Add the sample party" in text
    assert not table.campaign.path.exists()


def test_the_roster_is_searched_grouped_and_paged_on_the_server(table):
    table.campaign.new("vers", "Guard")
    table.campaign.copy("Guard", count=PAGE_ROWS + 1, group="watch")

    def names(**query):
        return re.findall(r">(Guard[ 0-9]*)</a>", table.gm.get("/", params=query).text)

    assert names()[:3] == ["Guard", "Guard 1", "Guard 2"]
    assert names(page=2) == [f"Guard {PAGE_ROWS}", f"Guard {PAGE_ROWS + 1}"]
    assert names(q="ARD 27") == ["Guard 27"]
    assert names(group="Watch")[0] == "Guard 1"


def test_odds_are_drawn_from_the_address(table):
    text = table.gm.get("/odds", params={"e": ["2d6", "d12"], "view": "at_least"}).text
    assert "<title>7: 58.33%</title>" in text
    assert "<title>7: 50.00%</title>" in text
    for awkward in ("5", "d20 >= 15", "d6 / 7", "100d20", "d2 * 1000000"):
        assert "<rect" in table.gm.get("/odds", params={"e": awkward}).text
    assert "Column 4" in table.gm.get("/odds", params={"e": "3d6r"}).text


def test_the_odds_of_a_text_list_each_one(table):
    graded = "if best(p) >= 4 then '<hit>' else 'miss' where p = 3d6"
    alone = table.gm.get("/odds", params={"e": graded, "total": 3}).text
    assert "<b>87.50%</b> &lt;hit&gt;" in alone and "<rect" not in alone
    beside = table.gm.get("/odds", params={"e": [graded, "2d6"], "total": 7}).text
    assert "<b>12.50%</b> miss" in beside and "<b>16.67%</b> 2d6" in beside
    assert table.gm.get("/api/odds", params={"e": graded}).status_code == 200


def test_a_row_of_several_totals_says_which_its_chance_counts_from(table):
    query = {"e": ["3d6+2", "d100"], "view": "at_least", "total": 15}
    text = table.gm.get("/odds", params=query).text
    assert re.search(r">15 or more</th><td>25.93%</td><td>86.00%<", text)
    assert re.search(r"At least 15[\s\S]*25.93%</b> 3d6\+2[\s\S]*86.00%</b> d100", text)


def test_a_slip_in_the_odds_form_is_shown_in_it(table):
    text = table.gm.get("/odds", params={"e": "d6!", "depth": "2.5"}, headers=HTML).text
    assert "Most extra rolls for one die must be a whole number, not &#39;2.5&#39;" in text
    assert "<rect" in text


def test_effects_are_offered_on_what_the_sheet_shows(table):
    targets = effect_targets(table.campaign.new("bean-me", "Ada"))
    keys = {key for group in targets.values() for key in group}
    assert {"con", "con.mod", "hp.max", "initiative"} <= keys
    assert not keys & {"con.learn", "con.low", "con.skill_points", "budget", "minor_points"}


def test_the_act_menu_offers_what_can_be_done_now(table):
    table.campaign.new("bean-me", "Ada", {"con": 10}, options=["leeching"])

    def offered():
        menu = table.gm.get("/dialogs/menu", params={"who": table.id("Ada")}).text
        return re.findall(r"/dialogs/action\?who=[0-9]+&amp;key=(\w+)", menu)

    assert offered()[:2] == ["damage", "heal"]
    assert {"leech", "resurrect"} & set(offered()) == {"leech"}
    table.campaign.do("Ada", "level_up", {"picks": "con,ref,str,wis"})
    table.campaign.do("Ada", "damage", {"amount": 500})
    assert {"leech", "resurrect"} & set(offered()) == {"resurrect"}


def test_no_form_has_two_fields_with_one_label(table):
    table.campaign.new("bean-me", "Ada", options=["leeching"])
    for key in table.campaign.get("Ada").state.rules.actions:
        form = table.gm.get("/dialogs/action", params={"who": table.id("Ada"), "key": key}).text
        labels = re.findall("<label for=.*?>(.*?)</label>", form)
        assert len(labels) == len(set(labels)), key


def test_a_list_that_is_not_rolled_says_so(table):
    rules = 'format = 1\nid = "own"\nlists.lore.about = "What is known."'
    table.gm.post("/api/games", content=rules).raise_for_status()
    table.campaign.new("own", "Ace")
    for name, says_so in (("gear", False), ("lore", True)):
        table.campaign.add("Ace", name, f"Some {name}")
        assert ("gives no roll" in table.gm.get(f"/characters/{table.id('Ace')}").text) == says_so


@pytest.mark.parametrize("name", ["My Game", "draft #2", "50% more?"])
def test_any_id_makes_working_addresses(table, name):
    rules = "format = 1\ninputs.grit = 2"
    added = table.gm.post("/api/games", params={"name": f"{name}.toml"}, content=rules).json()
    table.campaign.new(added["id"], "Ada")
    pages = crawl(table.gm, skip=lambda path: any(game in path for game in bundled_ids()))
    [form] = [text for path, text in pages.items() if path.startswith("/dialogs/settings")]
    route = next(attrs["data-api"] for tag, attrs in Page(form).elements if tag == "form")
    table.gm.request(*route.split(" "), json={"values": {"grit": 3}}).raise_for_status()
    assert table.campaign.settings(added["id"]).values == {"grit": 3}


def test_no_template_or_script_names_a_game():
    for file in Path(statwright.web.__file__).parent.rglob("*.*"):
        if file.suffix in (".py", ".html", ".js"):
            text = file.read_text(encoding="utf-8")
            assert not [game for game in bundled_ids() if re.search(rf"\b{game}\b", text)], file


@pytest.mark.parametrize(
    ("route", "body", "key", "words"),
    [
        ("PATCH /api/characters/Ada", {"values": {"str": "8.5"}}, "str", "not &#39;8.5&#39;"),
        ("POST /api/characters/Ada/copy", {"name": "ada"}, "name", "already a character"),
        ("POST /api/effect", {"who": "Ada", "name": "X", "rounds": 0}, "rounds", "at least 1"),
        (
            "POST /api/check",
            {"who": "Ada", "check": "avoidance", "against": "Z"},
            "against",
            "no character",
        ),
        ("POST /api/track", {"who": "Ada", "name": "Gold"}, "value", "or a maximum."),
        ("POST /api/generate", {"ruleset": "vers"}, "budget", "is needed."),
        ("POST /api/optimize", {"ruleset": "bean-me", "goal": "con", "save": "Ada"}, "save", "Ada"),
    ],
)
def test_a_refusal_is_laid_at_its_field(table, route, body, key, words):
    table.campaign.new("bean-me", "Ada")
    text = table.gm.request(*route.split(), json=body, headers=HTML).text
    assert words in text.partition(f'<li data-about="{key}">')[2]
    assert "=N" not in text
