from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import statwright as sw
from statwright.service.idempotency import run_once


def hit(campaign):
    return str(campaign.do("Ada", "damage", {"amount": 1}).step).encode()


def test_a_request_sent_again_gets_its_first_answer_even_after_a_restart(party):
    assert run_once(party, "key", b"hit", lambda: hit(party)) == b"4"
    with sw.Campaign(party.path) as reopened:
        assert run_once(reopened, "key", b"hit", lambda: hit(reopened)) == b"4"
        with pytest.raises(sw.ConflictError, match="another request"):
            run_once(reopened, "key", b"heal", lambda: hit(reopened))
    assert party["Ada"]["hp"] == 29


@pytest.mark.parametrize("change", [hit, lambda c: c.new("vers", "Cy").name.encode()])
def test_twins_that_are_under_way_at_once_are_one_change(party, change):
    together = Barrier(4)

    def work():
        together.wait(30)
        return change(party)

    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(lambda _: run_once(party, "key", b"", work), range(4)))
    assert (len(answers), party.sequence()) == (1, 4)


def test_a_change_is_not_saved_without_its_answer(party):
    with pytest.raises(ZeroDivisionError):
        run_once(party, "key", b"", lambda: hit(party) * (1 // 0))
    assert run_once(party, "key", b"", lambda: hit(party)) == b"4"


def test_only_the_newest_answers_are_kept(party, monkeypatch):
    monkeypatch.setattr("statwright.limits.REMEMBERED_ANSWERS", 2)
    steps = [run_once(party, key, b"", lambda: hit(party)) for key in "abcba"]
    assert steps == [b"4", b"5", b"6", b"5", b"7"]


def test_a_refusal_that_is_caught_leaves_nothing_in_the_step_around_it(party):
    party.do("Bo", "spend", {"pool": "ep", "amount": 8})
    with party.locked():
        with pytest.raises(sw.RefusedError):
            party.do("Ada,Bo", "spend", {"pool": "ep", "amount": 5})
        party.rename("Ace", "Deuce")
    step = party.history()[0]
    assert (party["Ada"]["ep"], step.kind, step.count) == (10, "rename", 1)
