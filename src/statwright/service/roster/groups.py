"""Named groups of characters, which `@name` stands for."""

from collections.abc import Iterable

from msgspec import Struct

from statwright.errors import InputError
from statwright.language.values import fold
from statwright.rules.model.inputs import read_name
from statwright.service.operation import change, query
from statwright.service.parameters import Who
from statwright.service.session import Session
from statwright.service.transaction import Group, Transaction, decode, name_of
from statwright.views.history.step_kind import StepKind


class Members(Struct):
    name: str
    members: list[str]


class Groups(Session):
    @query("GET /groups")
    def groups(self) -> list[Members]:
        """Each group's `name` and `members`."""
        with self.reading() as tx:
            return [_members(tx, each) for each in tx.groups()]

    @change(StepKind("group", "group {name}", headline="The group {} was set"), "POST /group")
    def group(self, name: str, who: Who | None = None) -> Members:
        """Add characters to a group, which is made if need be. With none, say who is in it."""
        name = name.removeprefix("@")
        if who is not None:
            add_members(self.tx, name, [thing.id for thing in self.tx.things(who)])
        with self.reading() as tx:
            return _members(tx, tx.group(name)[1])

    @change(
        StepKind("ungroup", "ungroup {name}", headline="The group {} was broken up"),
        "POST /ungroup",
    )
    def ungroup(self, name: str, who: Who | None = None) -> Members:
        """Take characters out of a group; with none, disband it. Returns who is left."""
        name = name.removeprefix("@")
        tx = self.tx
        found = tx.group(name)[1]
        leaving = set(found.members) if who is None else {t.id for t in tx.things(who)}
        if leaving.isdisjoint(found.members):
            raise InputError(f"They are not in the group {found.name}.")
        remove_members(tx, [found], leaving)
        return _members(tx, Group(found.name, tuple(m for m in found.members if m not in leaving)))


def add_members(tx: Transaction, name: str, ids: Iterable[int]) -> None:
    name = read_name(name.removeprefix("@"), "A group's name")
    thing = tx.db.find("group", fold(name))
    old = decode(thing, Group) if thing else Group(name, ())
    members = tuple(dict.fromkeys([*old.members, *ids]))
    note = "members added"
    tx.put("group", fold(name), Group(old.name, members), f"@{old.name}", note)


def remove_members(tx: Transaction, among: Iterable[Group], ids: set[int]) -> None:
    """A group that is left empty is disbanded."""
    for each in among:
        if not ids.isdisjoint(each.members):
            members = tuple(member for member in each.members if member not in ids)
            left = Group(each.name, members) if members else None
            note = "members removed" if members else "disbanded"
            tx.put("group", fold(each.name), left, f"@{each.name}", note)


def _members(tx: Transaction, found: Group) -> Members:
    return Members(found.name, [name_of(tx.thing(member)) for member in found.members])
