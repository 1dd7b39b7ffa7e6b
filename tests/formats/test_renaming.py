"""Any name that a game has gained can be renamed, and the game plays as it did."""

import pytest

import statwright as sw
from statwright.authoring.load import from_text
from statwright.rules.upgrade import names, overlays
from tests.support import GAMES


def usual(text):
    return text.lower().replace("standard_", "").replace("standard ", "")


@pytest.fixture(params=GAMES)
def games(request, monkeypatch):
    """The game, and the same under an overlay that has taken every name gained since format 1."""

    def everything(table, own, had, game):
        return overlays._bundled_names(sw.ruleset(request.param).ruleset._layers)

    monkeypatch.setattr(overlays, "_claimed_names", everything)
    return sw.ruleset(request.param), from_text(
        f'format = 1\nextends = "{request.param}"', "a.toml"
    )


def test_every_rule_survives(games):
    game, renamed = games
    for options in [(), *((each,) for each in game.ruleset.options)]:
        moved = tuple(key for key in renamed.ruleset.options if usual(key) in options)
        before, after = game.ruleset.rules(options), renamed.ruleset.rules(moved)
        for section in ("definitions", "actions", "checks", "calculators", "lists", "effects"):
            keys = [[*map(usual, getattr(each, section))] for each in (before, after)]
            assert keys[0] == keys[1]
        assert [bool(a.told) for a in before.actions.values()] == [
            bool(a.told) for a in after.actions.values()
        ]
    had = {name.word for each in ("common", game.id) for name in names.released(each, 1)}
    heads = {key.partition(".")[0] for key in renamed.ruleset.base.definitions}
    assert all(head in had or head.startswith(names.STANDARD) for head in heads)


def test_the_numbers_are_the_same(games):
    sheets = (game.new("Ada", {}, "entered", seed=1).state.values for game in games)
    before, after = ({usual(k): usual(str(v)) for k, v in each.items()} for each in sheets)
    assert before == after


def test_every_item_is_sound(games):
    for owner in games[1].ruleset.base.lists.values():
        for key in owner.catalogue:
            assert owner.catalogue[key].label
            owner.catalogue.actions(key)
