import pytest

import statwright as sw


def test_one_whose_making_was_undone_comes_back_with_their_game(party):
    made = party.new(party.upload_game(b"format = 1\ninputs.might = 2", "mine.toml"), "Cy")
    party.undo()
    party.do("Ada", "damage", {"amount": 1})
    assert [(each.name, each.ruleset) for each in party.removed()] == [("Cy", "mine")]
    party.restore("cy")
    assert (party["Cy"].record, party.removed()) == (made.record, [])
    party.undo()
    assert [each.name for each in party.removed()] == ["Cy"]


def test_they_keep_their_id_their_wounds_their_groups_and_their_history(party):
    party.group("team", "Ada,Bo")
    party.group("solo", "Ada")
    party.do("Ada", "damage", {"amount": 5})
    id = party.remove("Ada").reports[0].id
    party.group("team", "Ace")
    assert party.restore(id).reports[0].said == ["Restored.", "Back in @team.", "Back in @solo."]
    assert (party.lookup("Ada").id, party["Ada"]["hp"]) == (id, 25)
    assert [step.kind for step in party.history("Ada")] == ["restore", "remove", "do", "new"]


def test_a_name_that_has_been_taken_does_not_keep_them_out(party):
    party.remove("Ada")
    party.rename("Bo", "Ada")
    with pytest.raises(sw.ConflictError, match="already a character called Ace"):
        party.restore("Ada", "ace")
    assert party.restore("Ada").reports[0].name == "Ada 2"


@pytest.mark.parametrize(
    ("one", "said"),
    [("Bo", "in the campaign already"), ("Adda", "Did you mean 'Ada'"), (10**30, "that id")],
)
def test_only_the_removed_can_be_restored(party, one, said):
    party.remove("Ada")
    with pytest.raises(sw.StatwrightError, match=said):
        party.restore(one)
