import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statwright.storage.patch import applied, difference, overlap

KEYS = st.sampled_from(["a", "B", "c", "d", "e"])
LONG = st.text("xy", max_size=3).map(lambda middle: "x" * 150 + middle + "y" * 150)
SCALARS = st.integers(2, 4) | st.none() | LONG | st.lists(KEYS, min_size=1, max_size=2)
TABLES = st.dictionaries(KEYS, SCALARS, min_size=1)
ENTRY = st.fixed_dictionaries({"name": KEYS}, optional={"fields": TABLES, "rounds": SCALARS})
BODIES = st.fixed_dictionaries(
    {},
    optional={
        "inputs": TABLES,
        "entries": st.lists(ENTRY, min_size=1),
        "members": st.lists(st.integers(1, 6), min_size=1, unique=True),
        "anything": SCALARS | TABLES | st.lists(ENTRY, min_size=1, max_size=2),
    },
)


@settings(max_examples=300)
@given(BODIES, BODIES)
def test_a_patch_goes_either_way_and_keeps_the_order_of_lists(old, new):
    patch = difference(json.dumps(old), json.dumps(new))
    assert json.loads(applied(json.dumps(old), patch, forward=True)) == new
    assert json.loads(applied(json.dumps(new), patch, forward=False)) == old


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ({"inputs": {"a": 1}}, {"inputs": {"b": 1}}, False),
        ({"inputs": {"a": 1}}, {"inputs": {"a": 2}}, True),
        ({"entries": [{"name": "Rope"}]}, {"entries": [{"name": "Lamp"}]}, False),
        ({"entries": [{"name": "Rope"}]}, {"entries": [{"name": "ROPE"}]}, True),
        ({"members": [1]}, {"members": [2]}, False),
    ],
)
def test_only_changes_to_one_field_overlap(one, other, expected):
    assert overlap(*(difference("{}", json.dumps(each)) for each in (one, other))) is expected


def test_a_turn_journals_none_of_the_other_fighters():
    fight = {"members": [{"id": id, "place": id} for id in range(500)], "turn": 0}
    later = {"members": [{"id": 0, "place": 0, "taken": True}, *fight["members"][1:]], "turn": 1}
    assert len(difference(json.dumps(fight), json.dumps(later))) < 200


def test_a_body_that_is_not_as_the_patch_left_it_is_noticed():
    with pytest.raises(ValueError, match="does not hold"):
        applied('{"turn": 5}', difference('{"turn": 0}', '{"turn": 1}'), forward=False)
