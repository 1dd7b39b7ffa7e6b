"""No operation replaces, unasked, a change that the person has not seen."""

from contextlib import contextmanager

import pytest

import statwright as sw
from statwright.service.request import QuestionError, Request, serving
from statwright.service.roster.recipes import Recipe
from statwright.storage.author import Author, acting_as
from tests.play.ambush import fighter
from tests.storage.test_undo import snapshot

MINE = b'format = 3\nid = "mine"\ninputs.might = 1'
ROSTER = b"Name,con\nEve,12"


def hit(c):
    return c.do("Ada", "damage", {"amount": 3})


def more_gems(c):
    return c.add("Ada", "gear", "Gem", {"quantity": "+9"})


def make_eve(c):
    return c.new("bean-me", "Eve", {"con": 9}, "entered")


def stronger(c):
    return c.effect("Ada", "Boon", {"str": 4})


def refilled(by):
    return lambda c: c.track("Ada", "Luck", {"refill": by})


def version(might):
    return lambda c: c.add_game(c.upload_game(MINE.replace(b"= 1", might), "mine.toml"))


def ambusher(c):
    return c.keep(fighter("Cy"))


def pass_turn(c):
    return c.next_turn()


def undo_a_hit(c):
    return hit(c), c.undo()


# For each operation, what someone else has done meanwhile, and then the stale request.
REFUSED = {
    "new": (make_eve, make_eve),
    "keep": (make_eve, lambda c: c.keep(c["Ada"].renamed("Eve"))),
    "build": (make_eve, lambda c: c.build(Recipe(ruleset="bean-me", name="Eve"))),
    "copy": (make_eve, lambda c: c.copy("Ada", "Eve")),
    "convert": (make_eve, lambda c: c.convert("Ada", "bonus-stats", name="Eve")),
    "optimize": (make_eve, lambda c: c.optimize("bonus-stats", "str", save="Eve")),
    "import_bytes": (make_eve, lambda c: c.import_bytes(ROSTER, "a.csv", ruleset="bean-me")),
    "add_samples": (hit, lambda c: c.add_samples()),
    "edit": (lambda c: c.edit("Ada", {"dr": 1}), lambda c: c.edit("Ada", {"dr": 2})),
    "rename": (lambda c: c.rename("Ada", "Eve"), lambda c: c.rename(1, "Ida")),
    "remove": (hit, lambda c: c.remove("Ada")),
    "effect": (stronger, lambda c: c.effect("Ada", "Boon", {"str": 1})),
    "remove_effect": (stronger, lambda c: c.remove_effect("Ada", "Boon")),
    "add": (more_gems, lambda c: c.add("Ada", "gear", "Gem", {"quantity": 2})),
    "drop": (more_gems, lambda c: c.drop("Ada", "Gem")),
    "give": (more_gems, lambda c: c.give("Ada", "Bo", "Gem")),
    "track": (refilled("rest"), refilled("level_up")),
    "untrack": (refilled("rest"), lambda c: c.untrack("Ada", "Luck")),
    "ungroup": (lambda c: c.group("team", "Bo"), lambda c: c.ungroup("team")),
    "keep_creature": (
        lambda c: (c.edit("Ada", {"dr": 1}), c.keep_creature("Ada", "Wolf", replace=True)),
        lambda c: c.keep_creature("Bo", "Wolf", replace=True),
    ),
    "remove_creatures": (
        lambda c: c.keep_creature("Ace", "Wolf", replace=True),
        lambda c: c.remove_creatures("Wolf"),
    ),
    "start_fight": (lambda c: (c.end_fight(), c.start_fight("Bo")), lambda c: c.start_fight("Ada")),
    "stage_fight": (pass_turn, lambda c: c.stage_fight("Ada", "Wolf")),
    "next_turn": (pass_turn, pass_turn),
    "end_fight": (pass_turn, lambda c: c.end_fight()),
    "leave_fight": (pass_turn, lambda c: c.leave_fight("Bo")),
    "join_fight": (lambda c: c.join_fight("Bo", side=1), lambda c: c.join_fight("Bo", side=2)),
    "move_in_fight": (
        lambda c: c.move_in_fight("Bo", before="Ada"),
        lambda c: c.move_in_fight("Bo", after="Ada"),
    ),
    "hide_fighters": (
        lambda c: (c.hide_fighters("Bo"), c.reveal_fighters("Bo")),
        lambda c: c.hide_fighters("Bo"),
    ),
    "reveal_fighters": (lambda c: c.hide_fighters("Bo"), lambda c: c.reveal_fighters("Bo")),
    "allow_out_of_turn": (lambda c: c.allow_out_of_turn(), lambda c: c.allow_out_of_turn(False)),
    "configure": (
        lambda c: c.configure("vers", {"budget": 5}),
        lambda c: c.configure("vers", reset=True),
    ),
    "add_game": (version(b"= 2"), version(b"= 3")),
    "rename_game": (lambda c: c.rename_game("mine", "A"), lambda c: c.rename_game("mine", "B")),
    "remove_game": (version(b"= 2"), lambda c: c.remove_game("mine")),
    "set_table_value": (
        lambda c: (ambusher(c), c.set_table_value("fear", 1)),
        lambda c: c.set_table_value("fear", 2),
    ),
    "recharge": (lambda c: (ambusher(c), c.do("Cy", "surge")), lambda c: c.recharge("Cy")),
    "undo": (hit, lambda c: c.undo()),
    "redo": (undo_a_hit, lambda c: c.redo()),
}
# These add to whatever they find. The last of each three is true only if both took effect.
ADDED = {
    "do": (hit, hit, lambda c: c["Ada"]["hp"] == 24),
    "attack": (
        hit,
        lambda c: c.attack("Bo", "Ada", params={"roll": 20}),
        lambda c: c["Ada"]["hp"] == 27 - c["Bo"]["melee_bonus"],
    ),
    "rest": (
        more_gems,
        lambda c: c.rest("Ada"),
        lambda c: c["Ada"].evaluate("sum(gear, quantity)") == 10,
    ),
    "group": (
        lambda c: c.group("team", "Bo"),
        lambda c: c.group("team", "Ace"),
        lambda c: c.group("team").members == ["Ada", "Bo", "Ace"],
    ),
    "spawn": (make_eve, lambda c: c.spawn("Wolf", name="Eve"), lambda c: c["Eve"] != c["Eve 1"]),
    "generate": (
        lambda c: c.generate("vers", name="Eve", values={"budget": 3}),
        lambda c: c.generate("vers", name="Eve", values={"budget": 3}),
        lambda c: c.group("Eve").members == ["Eve 1", "Eve 2"],
    ),
    "restore": (
        lambda c: (c.remove("Ace"), c.rename("Bo", "Ace")),
        lambda c: c.restore("Ace"),
        lambda c: (c["Ace"]["hp"], c["Ace 2"]["endurance"]) == (30, 10),
    ),
}
# These set nothing but what a roll costs or one switch, or are refused once play has moved on.
ROLLS = {"roll", "check", "follow", "end_turn", "always"}


@pytest.fixture
def table(party):
    party.add("Ada", "gear", "Gem")
    party.track("Ada", "Luck", {"max": 3})
    party.effect("Ada", "Boon", {"str": 2})
    party.group("team", "Ada")
    party.keep_creature("Ada", "Wolf")
    party.start_fight([("Ada", 2), ("Bo", 1)])
    version(b"= 1")(party)
    return party


@contextmanager
def meanwhile(table, theirs):
    seen = table.sequence()
    theirs(table)
    with serving(Request(seen, answers=())):
        yield


def test_every_operation_that_changes_anything_is_here(table):
    changing = {name for name in table.operations if hasattr(getattr(table, name), "__wrapped__")}
    assert changing == {*REFUSED, *ADDED, *ROLLS}


@pytest.mark.parametrize("name", REFUSED)
def test_a_stale_request_is_refused_or_asked_about(table, name):
    theirs, mine = REFUSED[name]
    with meanwhile(table, theirs):
        before = snapshot(table)
        with pytest.raises((sw.ConflictError, sw.BadImportError, QuestionError)):
            mine(table)
    assert snapshot(table) == before


@pytest.mark.parametrize("name", ADDED)
def test_a_request_that_adds_keeps_what_it_had_not_seen(table, name):
    theirs, mine, has_both = ADDED[name]
    with meanwhile(table, theirs):
        mine(table)
    assert has_both(table)


@pytest.mark.parametrize("name", ["drop", "give", "untrack", "remove_effect", "hide_fighters"])
def test_a_change_to_something_else_is_not_in_the_way(table, name):
    with meanwhile(table, lambda c: (hit(c), pass_turn(c))):
        REFUSED[name][1](table)
    assert (table["Ada"]["hp"], table.history()[0].kind != "fight next") == (27, True)


def test_redo_asks_before_it_brings_back_what_someone_else_undid(table):
    with acting_as(Author("player", own := table.lookup("Ada").id)):
        step = hit(table).step
        table.undo(own)
    with serving(Request(table.sequence(), ())), pytest.raises(QuestionError) as question:
        table.redo(step=step)
    assert question.value.found.other_person == "Ada's player"


def test_a_form_from_before_a_restore_is_stale(table, tmp_path):
    table.backup(tmp_path / "earlier.campaign")
    more_gems(table)
    restoring = meanwhile(table, lambda c: c.restore_backup(tmp_path / "earlier.campaign"))
    with restoring, pytest.raises(sw.ConflictError):
        table.drop("Ada", "Gem")
