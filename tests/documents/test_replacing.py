"""Importing over characters that are there: what a file does not mention stays."""

import json

import pytest

import statwright as sw
from tests.support import inline_game


def replace(campaign, text, ruleset="dnd-5e", **how):
    return campaign.import_bytes(
        text.encode(), "gm.csv", ruleset=ruleset, existing="replace", **how
    )


@pytest.fixture
def equipped(campaign):
    campaign.new("dnd-5e", "Ada", {"str": 15, "notes": "Brave"})
    campaign.add("Ada", "gear", "Buckler", {"effect.ac": 2})
    campaign.effect("Ada", "Blessed", {"wis.save": 1, "hp.max": 3})
    campaign.track("Ada", "Arrows", {"max": 20})
    return campaign["Ada"]


@pytest.mark.parametrize("bestiary", [False, True])
def test_what_has_no_column_stays(campaign, bestiary):
    how = {"pools": "max", "bestiary": bestiary}
    replace(campaign, "Name,Str,Con,CR,HP,AC,Notes\nOgre,19,16,2,59,11,Big\n", **how)
    done = replace(campaign, "Name,HP,AC,Notes\nOgre,70,13,\n", **how)
    assert done.characters[0].notices == ["Empty, and so left as it was: Notes."]
    if bestiary:
        campaign.spawn("Ogre")
    [ogre] = [each.character for each in campaign.select(sw.ALL)]
    expected = {"str": 19, "con": 16, "challenge": 2, "notes": "Big", "hp.max": 70, "ac": 13}
    assert {key: ogre[key] for key in expected} == expected


def test_a_score_takes_the_place_of_its_increases_too(campaign):
    campaign.new("vers", "Ada", {"logic": 1}, method="entered")
    campaign.keep(campaign["Ada"].edit({"logic.gained": 1}).renamed("Bo"))
    replace(campaign, "name,logic\nBo,3\n", "vers")
    assert campaign["Bo"]["logic"] == 3


def test_a_row_is_judged_with_what_stays(campaign):
    campaign.new("dnd-5e", "Ogre", {"hp.max": 59}, method="entered")
    replace(campaign, "Name,Current HP\nOgre,40\n")
    assert (campaign["Ogre"]["hp"], campaign["Ogre"]["hp.max"]) == (40, 59)


def test_options_stay(campaign):
    option = next(iter(sw.ruleset("bean-me").ruleset.options))
    campaign.new("bean-me", "Ada", options=[option], method="entered")
    replace(campaign, "name,str\nAda,12\n", "bean-me")
    assert (campaign["Ada"].record.options, campaign["Ada"]["str"]) == ((option,), 12)


def test_a_mapping_leaves_what_it_does_not_find(campaign, equipped):
    mapping = 'format = 1\nvalues = { dex = "d", str = "s" }\n'
    mapping += 'entries = [{ list = "gear", each = "bag", name = "" }]'
    data = json.dumps([{"name": "Ada", "d": 12}]).encode()
    campaign.import_bytes(data, "a.json", ruleset="dnd-5e", mapping=mapping, existing="replace")
    assert campaign["Ada"].values == equipped.edit({"dex": 12}).values


def test_an_edited_export_changes_only_what_was_edited(campaign, equipped):
    campaign.do("Ada", "damage", {"amount": 2})
    hurt = campaign["Ada"]
    text = campaign.export_bytes("csv").data.decode().replace("dnd-5e,,15,", "dnd-5e,,14,")
    replace(campaign, text)
    assert campaign["Ada"].record.method == "points"
    assert campaign["Ada"].values == hurt.edit({"str": 14}).values


def test_a_pool_that_the_file_has_full_is_filled(campaign, equipped):
    text = campaign.export_bytes("csv").data.decode()
    campaign.do("Ada", "damage", {"amount": 2})
    replace(campaign, text)
    assert campaign["Ada"].values == equipped.values


def test_what_cannot_be_kept_is_said(campaign, equipped):
    done = replace(campaign, "name,str\nAda,18\n")
    assert done.characters[0].notices[-1] == "Now 'entered', since the build does not fit 'points'."
    done = replace(campaign, "name,logic\nAda,1\n", "vers")
    assert "plays another game, so nothing is kept" in done.characters[0].notices[-1]


def test_their_own_export_changes_nobody(party):
    before = [each.character for each in party.select(sw.ALL)]
    party.import_bytes(party.export_bytes("xlsx").data, "all.xlsx", existing="replace")
    assert [each.character for each in party.select(sw.ALL)] == before


def test_kept_entries_are_not_paid_for_twice(campaign):
    game = inline_game(
        '[inputs]\ngold = 10\n[lists.gear]\ninputs.price = 0\ncost = "price"\npaid_from = "gold"'
    )
    campaign.keep(game.new("Ada").with_entry("gear", "Axe", price=4))
    replace(campaign, "name,gold\nAda,7\n", game)
    assert (campaign["Ada"]["gold"], campaign["Ada"].without_entry("Axe")["gold"]) == (7, 11)


def test_a_change_made_while_the_file_is_read_is_not_lost(campaign, equipped):
    def meanwhile(*_):
        with sw.Campaign(campaign.path) as elsewhere:
            elsewhere.do("Ada", "damage", {"amount": 2})

    with pytest.raises(sw.ConflictError, match="Ada changed while"):
        replace(campaign, "name,str\nAda,14\n", progress=meanwhile)
    assert campaign["Ada"]["hp"] == equipped["hp"] - 2
