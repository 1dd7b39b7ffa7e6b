"""A ruleset that an earlier release stored still opens, though today's check would refuse it."""

import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring.lint import lint
from statwright.authoring.load import stored

VERSION_2 = Path(__file__).parent / "2"


@pytest.mark.parametrize(
    ("dice", "said"), [("count(p, 1) where p = 4d6", "test each die"), ("4 + d1 // 0", "by zero")]
)
def test_it_opens(dice, said):
    text = f'format = 2\ninputs.nerve = 3\n[checks.dare]\ndice = "{dice}"\ntarget = 4'
    game = stored(text, "house")
    assert game.new("Ada")["nerve"] == 3
    with pytest.raises(sw.RulesetError, match=said):
        lint(game)


@pytest.fixture(params=["campaign", "export"])
def lax(request, campaign, tmp_path):
    """As 0.2.0 wrote it, with a character of a ruleset that has many such mistakes."""
    if request.param == "export":
        campaign.import_file(VERSION_2 / "lax.json")
        yield campaign
    else:
        with sw.Campaign(shutil.copy(VERSION_2 / "lax.campaign", tmp_path)) as opened:
            yield opened


def test_its_characters_keep_their_numbers_and_play_on(lax):
    ada = lax["Ada"]
    assert (ada["guard"], ada["harm"], ada.chance("move", stat="hard")) == (7, 2, Fraction(5, 6))
    lax.do("Ada", "hurt", {"amount": 3})
    assert lax["Ada"]["harm"] == 5
    lax.undo()
    assert lax["Ada"]["harm"] == 2
    with pytest.raises(sw.RulesetError) as raised:
        lint(ada.game)
    assert len(raised.value.problems) == 10
