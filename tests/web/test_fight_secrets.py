"""A player is in the fight, and learns no more of it than the table would."""

import re
from pathlib import Path

import pytest

import statwright as sw
from statwright.service.sharing import links
from tests.web.crawl import HTML, crawl

STATS = ("might", "agility", "armor", "dread")
# No two share a number, and each is too large to turn up by chance.
CAST = {
    "Pip": (50_021, 30_011, 60_013, 10_007),
    "Bo": (41_077, 31_189, 61_283, 11_311),
    "Ogre": (71_419, 42_509, 23_603, 91_711),
    "Lurker": (72_817, 43_913, 24_029, 92_119),
    "Duke": (73_237, 44_351, 25_447, 93_553),
}
UNSEEN = ("lurker", "duke", "stiletto")


class Eavesdropper:
    """Pip's player, who keeps all that they are sent, beside all that they must never be."""

    def __init__(self, shared):
        self.campaign, self.client = shared.campaign, shared.player("Pip")
        self.heard, self.secrets, self._own = [], set(), set()
        self.client.event_hooks["response"].append(self._keep)

    def _keep(self, response):
        if response.url.path == "/api/events":
            return
        response.read()
        self.heard.append((str(response.url), response.text + str(response.headers)))

    def post(self, path, headers=None, **body):
        self.note_secrets()
        return self.client.post(f"/api/{path}", json={"who": "Pip", **body}, headers=headers)

    def end_turn(self, **body):
        return self.client.post("/api/fight/done", json=body)

    def seen(self):
        return self.client.get("/api/fight/seen").json()

    def feed(self):
        return [line for news in reversed(self.seen()["feed"]) for line in news["lines"]]

    def version(self):
        with self.client.stream("GET", "/api/events") as stream:
            return next(stream.iter_lines())

    def note_secrets(self):
        others = self.campaign.select([name for name in CAST if name != "Pip"])
        numbers = [value for each in others for value in each.character.values.values()]
        for roll in self.campaign.log(limit=1000):
            numbers += [roll.detail.get("margin"), roll.detail.get("target")]
            if "check" in roll.detail and (roll.name != "Pip" or roll.secret):
                numbers.append(roll.detail["total"])
        self._own |= {*self.campaign.get("Pip").values.values()}
        self.secrets |= {abs(n) for n in numbers if type(n) is int and abs(n) > 999} - self._own

    def look_everywhere(self):
        self.note_secrets()
        crawl(self.client, skip=lambda path: path.startswith(("/games", "/odds")))
        for path in ("fight/seen", "history", "log", "characters/Pip", "characters/Pip/sheet"):
            assert self.client.get(f"/api/{path}").is_success
        for kind in ("json", "html", "md", "csv"):
            assert self.post("export", format=kind).is_success

    def assert_ignorant(self):
        self.note_secrets()
        for url, text in self.heard:
            numbers = {int(n.replace(",", "")) for n in re.findall(r"\d+(?:,\d{3})*", text)}
            assert numbers & self.secrets == set(), url
            assert not [name for name in UNSEEN if name in text.lower()], url


@pytest.fixture
def pip(shared):
    yield from at_the_table(shared, "telltale.toml")


def at_the_table(shared, ruleset):
    campaign, game = shared.campaign, sw.ruleset(Path(__file__).with_name(ruleset))
    for name, stats in CAST.items():
        campaign.new(game, name, dict(zip(STATS, stats, strict=True)))
    campaign.add("Pip", "gear", "Arrows", {"quantity": 5})
    campaign.add("Lurker", "gear", "Stiletto", {"damage": "1d4"})
    foes = [("Lurker", 3), ("Ogre", 2)]
    campaign.start_fight([("Pip", 4), ("Bo", 1)], against=foes, hidden=["Lurker"])
    player = Eavesdropper(shared)
    yield player
    player.assert_ignorant()


def test_a_whole_fight_gives_no_number_away(pip):
    campaign = pip.campaign
    for headers in (None, HTML):
        assert pip.post("attack", headers, on="Ogre", params={"roll": 7}).is_success
        for action in ("drain", "shoot", "trip", "roar"):
            assert pip.post("do", headers, action=action, on=["Ogre"]).is_success
    campaign.add("Pip", "gear", "Helm", {"effect.armor": 1})
    assert pip.post("give", to="Bo", name="Helm").is_success
    campaign.attack("Pip", "Lurker", params={"difficulty": 43_921})
    campaign.do("Pip", "shoot", {"foe": "Duke"})
    pip.look_everywhere()

    assert pip.end_turn().is_success
    campaign.attack("Lurker", "Pip,Bo", "Stiletto")
    campaign.do("Lurker", "trip", on="Pip")
    campaign.check("Pip", "strike", against="Lurker")
    campaign.check("Duke", "strike", against="Pip")
    campaign.check("Pip", "strike", {"modifier": 7_000}, secret=True)
    campaign.effect("Pip", "Marked", {"dread": 1}, until_end="Lurker")
    pip.look_everywhere()

    campaign.next_turn()
    campaign.do("Ogre", "roar", on="Pip,Bo,Lurker")
    campaign.attack("Ogre,Lurker", "Pip", params={"roll": 2})
    campaign.do("Duke,Pip", "damage", {"amount": "dread // 50000"}, speaker="Duke")
    campaign.next_turn()
    campaign.attack("Bo", "Ogre", params={"modifier": 5_000})
    campaign.next_turn()
    assert pip.post("do", action="heal", on="Bo", params={"amount": "1d4"}).is_success
    while "Down" not in pip.seen()["members"][1]["conditions"]:
        assert pip.post("attack", on="Ogre").is_success
    pip.look_everywhere()
    assert {42_517, 23_603, 91_711, 43_921} < pip.secrets
    campaign.end_fight()
    pip.look_everywhere()
    assert pip.seen() is None


def test_the_feed_has_deeds_damage_before_reduction_and_conditions(pip):
    campaign = pip.campaign
    [own] = pip.post("attack", on="Ogre", params={"roll": 7}).json()["reports"]
    [check] = own["checks"]
    assert (check["total"], check["success"], check["target"]) == (50_028, True, None)
    pip.post("attack", on="Ogre", params={"modifier": -20_000})
    pip.post("do", action="trip", on="Ogre")
    campaign.do("Bo", "wound", {"amount": 9})
    pip.post("do", action="heal", on="Bo", params={"amount": 5})
    campaign.do("Ogre", "train")
    campaign.remove_effect("Ogre", "prone")
    campaign.attack("Lurker", "Pip")
    assert pip.feed() == [
        "Pip hit Ogre with Fists.",
        "Ogre took 50061 damage.",
        "Pip missed Ogre with Fists.",
        "Pip used Trip on Ogre.",
        "Ogre is now Prone.",
        "Bo lost 9.",
        "Bo was healed for 5 by Pip.",
        "Ogre is no longer Prone.",
        "Pip was hit and took 72857 damage.",
    ]
    newest = pip.seen()["feed"][0]
    assert (newest["befell_you"], newest["yours"]) == (True, "Hp 150074 → 137230")
    campaign.undo()
    assert pip.feed()[-1] == "Ogre is no longer Prone."


def test_a_follow_up_replays_nothing_that_was_kept_from_them(pip):
    campaign = pip.campaign
    for roll, status in [
        (lambda: pip.post("attack", on="Ogre"), 200),
        (lambda: campaign.check("Pip", "strike", against="Duke"), 200),
        (lambda: campaign.check("Pip", "strike", {"modifier": 7_000}, secret=True), 200),
        (lambda: campaign.do("Ogre", "roar", on="Pip"), None),
        (lambda: campaign.attack("Pip", "Lurker"), 403),
    ]:
        roll()
        for headers in (None, HTML):
            assert status in (None, pip.post("follow", headers, follow_up="press").status_code)
        pip.look_everywhere()


def test_a_revealed_fighter_brings_no_past_and_a_hidden_one_takes_it_away(pip):
    campaign = pip.campaign
    campaign.attack("Ogre", "Bo", params={"modifier": -60_000})
    campaign.effect("Pip", "Marked", {"dread": 1}, until_end="Ogre")
    assert "Ogre's next turn" in pip.client.get("/api/characters/Pip/sheet").text
    campaign.hide_fighters("Ogre")
    campaign.do("Ogre", "trip", on="Bo")
    assert pip.feed() == ["Bo is now Prone."]
    assert "Ogre" not in "".join(crawl(pip.client).values())
    assert "Ogre's next turn" in campaign.fight().members[0].effects[0].details
    campaign.reveal_fighters("Ogre")
    assert pip.feed() == ["Ogre missed Bo with Fists.", "Bo is now Prone."]
    assert "Ogre's next turn" in pip.client.get("/api/characters/Pip/sheet").text


def test_a_hidden_turn_names_nobody_and_nothing_unseen_moves_the_version(pip):
    campaign = pip.campaign
    pip.end_turn()
    assert pip.seen()["turn"] is None
    assert [each["name"] for each in pip.seen()["members"]] == ["Pip", "Ogre", "Bo"]
    before = pip.version()
    campaign.do("Lurker,Duke", "damage", {"amount": 30_000})
    campaign.attack("Lurker", "Pip", params={"modifier": -60_000})
    campaign.check("Pip", "cling", secret=True)
    campaign.do("Ogre", "train")
    campaign.join_fight([("Duke", 0)], hidden="Duke")
    assert pip.version() == before
    campaign.next_turn()
    assert pip.version() != before


def test_one_who_is_hidden_or_elsewhere_is_refused_as_nobody_is(shared, pip):
    before = pip.campaign.sequence()
    unseen = ["Lurker", shared.id("Lurker"), "Duke", "Lurkr", 999, "Ogre,Lurker", "@all"]
    for ask in (
        lambda who: pip.post("attack", on=who),
        lambda who: pip.post("do", action="heal", on=["Bo", who], params={"amount": 1}),
        lambda who: pip.post("do", action="attack", params={"foe": who}),
        lambda who: pip.post("do", action="attack", on="Ogre", params={"FOE": who}),
        lambda who: pip.post("do/odds", action="attack", params={"foe": who}),
    ):
        answers = {(each.status_code, each.text) for each in map(ask, unseen)}
        assert [status for status, _ in answers] == [403]
    for path in ("do/odds", "attack/odds"):
        body = {"action": "attack"} if path == "do/odds" else {}
        assert pip.post(path, on="Ogre", **body).status_code == 403
    assert pip.campaign.sequence() == before


def test_a_formula_reads_only_their_own_sheet(pip):
    pip.campaign.do("Bo", "wound", {"amount": 100_000})
    for formula in ("foe.defense", "1 / (foe.armor - 1)"):
        assert pip.post("attack", on="Ogre", params={"modifier": formula}).status_code == 422
    assert not pip.feed()[1:]
    pip.post("do", action="heal", on="Bo", params={"amount": "dread"})
    assert pip.feed()[-1] == "Bo was healed for 10007 by Pip."


def test_a_refusal_that_turns_on_the_target_is_seen_and_only_the_gm_has_its_cause(pip):
    answer = pip.post("do", action="trip", on="Bo")
    assert "Pip tried Trip on Bo, to no effect." in answer.json()["reports"][0]["said"]
    pip.post("do", action="heal", on="Ogre", params={"amount": 1})
    assert pip.feed()[-1] == "Pip tried Heal on Ogre, to no effect."
    assert "Armor 61283 is too heavy" in pip.campaign.log()[1].text
    assert pip.client.get("/api/log").json() == []

    before = pip.campaign.sequence()
    lacking = pip.post("attack", on="Ogre", using="Axe")
    assert not lacking.is_success and "Axe" in lacking.text
    assert pip.post("do", action="train", on="Bo").status_code == 403
    assert pip.campaign.sequence() == before


@pytest.fixture
def doomed(shared):
    for pip in at_the_table(shared, "omens.toml"):
        pip.campaign.set_table_value("doom", 87_613)
        pip.secrets |= {87_613, 87_613 + 50_021, 87_613 + 50_061, 91_711 + 92_119}
        yield pip


def test_a_hidden_value_shows_in_no_remark_bonus_or_amount(doomed):
    for headers in (None, HTML):
        assert doomed.post("check", headers, check="strike", params={"difficulty": 9}).is_success
        assert doomed.post("follow", headers, follow_up="press").is_success
        assert doomed.post("attack", headers, on="Ogre").is_success
        for action in ("train", "scout"):
            assert doomed.post("do", headers, action=action).is_success
    doomed.campaign.do("Pip", "wound", {"amount": 2})
    assert doomed.post("do", action="heal", params={"amount": 1}).is_success
    (rolled,) = doomed.post("check", check="strike", params={"roll": 7, "difficulty": 9}).json()
    assert (rolled["total"], rolled["success"]) == (7, True)
    assert "Doom is 87613" in str(doomed.campaign.do("Pip", "train").reports[0])
    doomed.look_everywhere()


@pytest.mark.parametrize("action", ["pray", "bargain", "disarm"])
def test_a_refusal_that_turns_on_what_is_hidden_is_a_step_whose_cause_the_gm_has(doomed, action):
    answer = doomed.post("do", action=action)
    assert answer.json()["reports"][0]["said"][-1] == "The GM can see why."
    assert "Doom" not in answer.text and "was refused" in doomed.campaign.log()[0].text


def test_they_act_on_others_only_in_turn_unless_the_gm_allows_it(shared, pip):
    assert pip.end_turn(round=2).status_code == 409
    assert [pip.end_turn(round=1).status_code for _ in range(2)] == [200, 409]
    assert pip.post("attack", on="Ogre").status_code == 403
    assert pip.post("do", action="wound", params={"amount": 1}).is_success
    assert shared.gm.post("/api/fight/allow", json={"allowed": True}).json()["out_of_turn"]
    for _ in range(4):
        pip.campaign.next_turn()
    assert not pip.seen()["your_turn"]
    assert pip.post("attack", on="Ogre").is_success
    assert pip.end_turn().status_code == 409
    pip.campaign.leave_fight("Pip")
    assert pip.seen() is None
    assert pip.post("attack", on="Ogre").status_code == 403


def test_only_the_gm_undoes_what_reached_another(pip):
    campaign = pip.campaign
    before = campaign.select(list(CAST))
    campaign.do("Bo", "wound", {"amount": 9})
    steps = [
        pip.post("attack", on="Ogre").json()["step"],
        pip.post("do", action="shoot", on="Ogre").json()["step"],
        pip.post("do", action="heal", on="Bo", params={"amount": 1}).json()["step"],
        pip.end_turn().json()["step"],
        campaign.attack("Ogre", "Pip").step,
    ]
    now = campaign.sequence()
    assert [pip.post("undo", step=step).status_code for step in [None, *steps]] == [422] * 6
    assert campaign.sequence() == now
    assert 'data-api="POST /api/undo"' not in pip.client.get("/", follow_redirects=True).text
    for _ in range(len(steps) + 1):
        campaign.undo()
    assert [each.character for each in campaign.select(list(CAST))] == [
        each.character for each in before
    ]
    assert not pip.post("redo", step=steps[0]).is_success


def test_a_shared_screen_sees_what_any_player_does(shared, pip):
    pip.campaign.attack("Lurker", "Pip")
    screen = shared.client(links.screen_link(pip.campaign))
    pages = crawl(screen)
    assert list(pages) == ["/"]
    assert (
        "Pip was hit" in pages["/"]
        and "<button" not in pages["/"].split("<main")[1].split("</main")[0]
    )
    seen = screen.get("/api/fight/seen")
    assert seen.json()["members"] == pip.seen()["members"]
    assert [news["yours"] for news in seen.json()["feed"]] == [""]
    assert shared.gm.get("/api/fight/seen").json() == seen.json()
    pip.heard += [("screen", pages["/"] + seen.text), ("GM's", shared.gm.get("/screen").text)]
