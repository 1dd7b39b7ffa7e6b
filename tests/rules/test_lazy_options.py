"""A file's options are vetted when they are chosen, and all of them before it is stored."""

import pytest

import statwright as sw
from statwright.cli.main import main

TEXT = """format = 1
inputs.might = { default = 1, max = 5 }
options.sound.values.lift = "might * 2"
options.misspelt.values.lift = "mihgt * 2"
options.too_strong.defaults.might = 9
"""
MISTAKES = ["options.misspelt.values.lift", "options.too_strong.defaults.might"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "game.toml").write_text(TEXT)
    return tmp_path / "game.toml"


def mistakes(work):
    with pytest.raises(sw.RulesetError) as caught:
        work()
    return [problem.key for problem in caught.value.problems]


def test_a_faulty_option_is_refused_each_time_that_it_is_chosen(path):
    game = sw.ruleset(path)
    assert game.new("Ada", options=["sound"])["lift"] == 2
    for options in (["too_strong"], ["too_strong"], ["sound", "too_strong"]):
        assert mistakes(lambda: game.new("Ada", options=options)) == MISTAKES[1:]  # noqa: B023


def test_storing_and_checking_report_every_option(path, tmp_path, capsys):
    with sw.Campaign(tmp_path / "a.campaign") as campaign:
        assert mistakes(lambda: campaign.add_game(sw.ruleset(path), dry_run=True)) == MISTAKES
        assert mistakes(lambda: campaign.new(sw.ruleset(path), "Ada")) == MISTAKES
    assert main(["rules", "check", str(path), "--campaign", str(tmp_path / "a.campaign")]) == 1
    assert "has 2 mistakes" in capsys.readouterr().err


def test_a_faulty_base_is_reported_together_with_its_options(path):
    path.write_text(f'{TEXT}values.jump = "mite"')
    assert mistakes(lambda: sw.ruleset(path)) == ["values.jump", *MISTAKES]


def test_a_new_name_may_belong_to_an_option(path):
    path.write_text(f'{TEXT}renamed.carry = "lift"')
    assert sw.ruleset(path).new("Ada", options=["sound"])["carry"] == 2
