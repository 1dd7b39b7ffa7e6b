"""A ruleset that an earlier release stored still opens, though today's check would refuse it."""

import pytest

import statwright as sw
from statwright.authoring.lint import lint
from statwright.authoring.load import stored


@pytest.mark.parametrize(
    ("dice", "said"), [("count(p, 1) where p = 4d6", "test each die"), ("4 + d1 // 0", "by zero")]
)
def test_it_opens(dice, said):
    text = f'format = 2\ninputs.nerve = 3\n[checks.dare]\ndice = "{dice}"\ntarget = 4'
    game = stored(text, "house")
    assert game.new("Ada")["nerve"] == 3
    with pytest.raises(sw.RulesetError, match=said):
        lint(game)
