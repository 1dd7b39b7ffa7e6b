"""One invitation in several hands."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from statwright import limits
from statwright.service.sharing import links
from tests.web.conftest import Table


def make(client, name, ruleset="vers"):
    return client.post("/api/characters", json={"ruleset": ruleset, "name": name})


def home(client):
    return client.get("/", follow_redirects=True).url.path


def rolls(client):
    return client.post("/api/drafts", json={"ruleset": "bean-me"}).json()["scores"]


def test_each_who_opens_it_gets_their_own_character_and_link(shared):
    invitation = links.invite(shared.campaign, "vers")
    early = [shared.browser(invitation) for _ in range(5)]
    with ThreadPoolExecutor(4) as pool:
        made = [each.json() for each in pool.map(make, early[:4], "ABCD")]
    people = [*early, shared.browser(invitation)]
    assert [home(each) for each in people[4:]] == ["/new/vers"] * 2
    made += [make(each, name).json() for each, name in zip(people[4:], "EF", strict=True)]
    assert len({shared.server.site.url(invitation), *(each["link"] for each in made)}) == 7
    for person, own in zip(people, made, strict=True):
        reached = [x for x in made if person.get(f"/api/characters/{x['id']}").is_success]
        assert reached == [own]
        assert make(person, "Another").status_code == 403


def test_opening_it_again_keeps_ones_rolls_and_then_ones_character(shared):
    invitation = links.invite(shared.campaign, "bean-me")
    person, url = shared.browser(invitation), shared.server.site.url(invitation)
    first = rolls(person)
    person.get(url)
    assert rolls(person) == first != rolls(shared.browser(invitation))
    made = make(person, "Pip", "bean-me").json()
    assert person.get(url, follow_redirects=True).url.path == f"/characters/{made['id']}"


def test_the_invitation_itself_never_reaches_a_character(shared):
    program = shared.client(links.invite(shared.campaign, "vers"))
    made = make(program, "Pip").json()
    assert program.get("/api/characters/Pip").status_code == 403
    assert shared.client().get(made["link"], follow_redirects=True).url.path.endswith("/1")


def test_revoking_it_shuts_out_only_those_who_are_still_building(shared):
    invitation = links.invite(shared.campaign, "vers")
    done, building = shared.browser(invitation), shared.browser(invitation)
    make(done, "Pip")
    listed = shared.gm.get("/api/links").json()
    assert [each["role"] for each in listed] == ["gm", "invitation", "player"]
    shared.gm.delete(f"/api/links/{invitation.id}").raise_for_status()
    assert (home(done), building.get("/").status_code) == ("/characters/1", 401)


def test_a_single_invitation_makes_one_character_however_many_try_at_once(shared):
    invitation = links.invite(shared.campaign, "vers", single=True)
    people = [shared.browser(invitation) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(make, people, "ABCDEF"))
    assert shared.campaign.roster().total == 1
    for person, answer in zip(people, answers, strict=True):
        assert answer.is_success or ("been used" in answer.text and home(person) == "/new/vers")
    assert "been used" in shared.client().get(shared.server.site.url(invitation)).text


def test_a_single_invitation_has_one_set_of_rolls_in_any_browser(shared):
    url = shared.gm.post("/api/invitations", json={"ruleset": "bean-me", "single": True}).json()[
        "url"
    ]
    first, second = shared.client(), shared.client()
    assert [each.get(url).status_code for each in (first, second)] == [303, 303]
    assert rolls(first) == rolls(second)


def test_one_from_an_older_version_is_single_and_passes_on_no_character(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "formats" / "2" / "table.campaign", tmp_path)
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.execute("INSERT INTO links VALUES (NULL, 'old', 'invitation', NULL, 'vers', '')")
        raw.execute("INSERT INTO links VALUES (NULL, 'dormant', 'player', 9999, '', '')")
    with ExitStack() as stack:
        table = Table(path, stack, share=True)
        assert links.resolve(table.campaign, "dormant") is None
        # Both opened it before the upgrade, so their cookies hold the invitation itself.
        first, second = table.client(), table.client()
        for each in (first, second):
            each.get("/", headers={"cookie": f"statwright-{each.base_url.port}=old"})
        made = make(first, "Newcomer").json()
        assert (home(first), home(second)) == (f"/characters/{made['id']}", "/new/vers")
        assert "been used" in make(second, "Latecomer").text
        assert table.client().get("/join/old").status_code == 401


def test_it_cannot_be_opened_without_end(shared, monkeypatch):
    monkeypatch.setattr(limits, "INVITED_AT_ONCE", 2)
    url = shared.server.site.url(links.invite(shared.campaign, "vers"))
    assert [shared.client().get(url).status_code for _ in range(3)] == [303, 303, 401]
