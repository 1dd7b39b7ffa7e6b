import pytest

import statwright as sw
from statwright.authoring.examples import run_examples
from tests.play.ambush import AMBUSH

GAME = """
format = 1
inputs.hp = { default = 5, min = 0 }
actions.hurt = { params.seed = 1, set.hp = "hp - seed" }
"""


@pytest.fixture
def run(tmp_path):
    def run(text):
        (tmp_path / "game.toml").write_text(GAME)
        (tmp_path / "game.examples.toml").write_text(f'ruleset = "game.toml"\n[[example]]\n{text}')
        return run_examples(tmp_path / "game.examples.toml")[0].failures

    return run


@pytest.mark.parametrize(
    ("text", "failures"),
    [
        ('steps = [{ do = "hurt", with.seed = 2, expect.hp = 3 }]', []),
        ('steps = [{ do = "hurt", with.seed = 9, refused = true, expect.hp = 5 }]', []),
        ("expect.hp = 4", ["creation: hp is 5, not 4"]),
        ("refused = true", ["creation: should have been refused"]),
        ('steps = [{ do = "hurt", refused = true }]', ["step 1: should have been refused"]),
        (
            'steps = [{ do = "hrut", refused = true }]',
            ["step 1: There is no action in Game called 'hrut'. Did you mean 'hurt'?"],
        ),
    ],
)
def test_verdicts(run, text, failures):
    assert run(text) == failures


def test_every_mistake_in_the_file_shows_at_once(run):
    with pytest.raises(sw.RulesetError) as raised:
        run("""
            expcet.hp = 5
            steps = [{ expect.hp = 5 }, { do = "hurt", chance = 1 }]
            [[example]]
            refused = true
            expect.hp = 1
        """)
    assert [(each.key, each.message[:28]) for each in raised.value.problems] == [
        ("example.1.expcet", "'expcet' is not a key that g"),
        ("example.1.steps.1", "A step has exactly one of do"),
        ("example.1.steps.2", "'chance' goes with 'check'."),
        ("example.2", "A character that is refused "),
    ]


def test_an_empty_file_is_refused(tmp_path):
    (tmp_path / "empty.toml").touch()
    with pytest.raises(sw.RulesetError, match=r"no \[\[example\]\]"):
        run_examples(tmp_path / "empty.toml")


def test_a_copied_ruleset_is_tested_itself_whatever_its_examples_name(run, tmp_path):
    assert run("expect.hp = 5") == []
    (tmp_path / "copy.toml").write_text(GAME.replace("5", "6"))
    with pytest.raises(sw.InputError, match=r"Write them in .*copy\.examples\.toml"):
        run_examples(tmp_path / "copy.toml")
    (tmp_path / "game.examples.toml").rename(tmp_path / "copy.examples.toml")
    assert run_examples(tmp_path / "copy.toml")[0].failures == ["creation: hp is 6, not 5"]


@pytest.mark.parametrize(
    ("step", "failure"),
    [
        ('turns = 1, expect.fight.turn = "self"', "fight.turn is 'foe', not 'self'"),
        ('do = "surge", expect.charges.surge = 1', "charges.surge is 0, not 1"),
        ('do = "surge", expect.foe.parts.action = 2', "foe.parts.action is 1, not 2"),
        ('do = "scare", expect.table.fear = 0', "table.fear is 1, not 0"),
        ('do = "rally", expect.foe.side.rallies = 1', "foe.side.rallies is 0, not 1"),
        ("end_fight = true, expect.fight.round = 1", "no count at this point called 'fight.round'"),
        ('do = "attack", on = "foe", offers = "Parry"', "it offers no reaction"),
        ('turns = 1, says = "Regrowth"', "it does not say 'Regrowth'"),
        ('turns = 1, with.rolld = "3"', "Did you mean 'rolled'"),
        ('fight = "self"', "There is a fight under way"),
        ('follow = "parry"', "nothing to follow up or react to"),
    ],
)
def test_what_a_fight_is_expected_to_have_can_fail(tmp_path, step, failure):
    (path := tmp_path / "fight.toml").write_text(f"""
        ruleset = "ambush.toml"
        [[example]]
        others.foe = {{}}
        steps = [{{ fight = "self", foes = "foe" }}, {{ {step} }}]
    """)
    (result,) = run_examples(path, lambda _: sw.ruleset(AMBUSH))
    assert [failure in each for each in result.failures] == [True], result.failures
