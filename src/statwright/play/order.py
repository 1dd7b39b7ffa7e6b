"""The order of a fight: who is in it, and whose turn it is.

Each place in the order is reached once a round. A place outlives the fighter who leaves it, for as
long as an effect counts down there.
"""

from collections.abc import Container, Iterable
from functools import cached_property

from msgspec import Struct, structs


class Member(Struct, frozen=True, omit_defaults=True):
    id: int
    initiative: int | None
    place: int = -1
    # The last round in which this place was reached.
    taken: int = 0
    # 1 or 2, in a fight that has sides.
    side: int = 0
    # Whether the players are kept from knowing of them.
    hidden: bool = False
    # Whether the fighter has left this place.
    gone: bool = False
    # The round of a turn that they began, if they have since left or put off the rest of it.
    acted: int = 0


class Order(Struct, frozen=True, dict=True):
    members: tuple[Member, ...] = ()
    # The index of the one who is acting.
    turn: int = 0
    round: int = 1
    # The place at which the present turn began.
    place: int = 0
    # Whether players may act on others when the turn is not theirs.
    out_of_turn: bool = False
    # How many passes of this round are over, in a game where some have several turns in one.
    passes: int = 0

    @property
    def fighters(self) -> list[Member]:
        return [each for each in self.members if not each.gone]

    @property
    def acting(self) -> Member:
        return self.members[self.turn]

    @cached_property
    def _present(self) -> dict[int, Member]:
        return {each.id: each for each in self.fighters}

    def has(self, who: int) -> bool:
        return who in self._present

    @cached_property
    def sides(self) -> dict[int, int]:
        """Each fighter's side, in the order of the fight."""
        return {each.id: each.side for each in self.fighters}

    def side_of(self, who: int) -> int:
        """0 for one who is on no side, or not in the fight."""
        return self.sides.get(who, 0)

    def group(self, name: str, who: int) -> list[int]:
        """Their `allies`, their `foes`, or their `side`, which includes them."""
        if not (own := self.side_of(who)):
            return [who] * (name == "side")
        if name == "foes":
            return [each for each, side in self.sides.items() if side not in (0, own)]
        return [k for k, side in self.sides.items() if side == own and (k != who or name == "side")]

    def shows(self, who: int) -> bool:
        """Whether they are in it, and the players may know."""
        return self.has(who) and not self._present[who].hidden

    def numbered(self) -> "Order":
        """Give each member a place, if the order was stored without them."""
        if all(each.place >= 0 for each in self.members):
            return self
        members = tuple(
            structs.replace(each, place=index, taken=self.round - (index > self.turn))
            for index, each in enumerate(self.members)
        )
        return Order(members, self.turn, self.round, self.turn, self.out_of_turn)

    def next_place(self, start: int = 0) -> "Order | None":
        """The order at the first place from `start` that has not been reached this round."""
        for index in range(start, len(self.members)):
            if (each := self.members[index]).taken < self.round:
                members = list(self.members)
                members[index] = structs.replace(each, taken=self.round)
                return structs.replace(self, members=tuple(members), turn=index, place=each.place)
        return None

    def next_pass(self, again: Container[int]) -> "Order":
        """The same round, with the places of these fighters still to be reached."""
        members = tuple(
            structs.replace(m, taken=self.round - 1, acted=0) if m.id in again and not m.gone else m
            for m in self.members
        )
        return structs.replace(self, members=members, passes=self.passes + 1)

    def next_round(self, needed: Container[int]) -> "Order":
        """Empty places are kept only if `needed`. No place has been reached yet."""
        members = tuple(each for each in self.members if not each.gone or each.place in needed)
        return Order(members, 0, self.round + 1, self.place, self.out_of_turn)

    def joined(self, entrants: Iterable[Member]) -> "Order":
        """With newcomers, and with those who are in it already moved to their new initiative.

        One who is moved keeps their turn, or their right to one. A newcomer whose place has
        gone by waits for the next round.
        """
        entering = {each.id: each for each in entrants}
        acted = {each.id for each in self.members if each.gone and each.acted == self.round}
        place = max((each.place for each in self.members), default=-1)
        now = next((each for each in self.members if each.place == self.place), None)
        members = list(self.without(entering).members)
        for each in entering.values():
            place += 1
            if old := self._present.get(each.id):
                each = structs.replace(old, initiative=each.initiative, side=each.side or old.side)
            else:
                passed = now is not None and (_rank(each) < _rank(now) or each.id in acted)
                each = structs.replace(each, taken=self.round - (not passed))
            members.append(structs.replace(each, place=place))
        return self._with_members(sorted(members, key=_rank))

    def delayed(self) -> "Order | None":
        """With the rest of the present turn put off, if someone ahead of it is still waiting."""
        if not any(m.taken < self.round and not m.gone for m in self.members[: self.turn]):
            return None
        waiting = structs.replace(self.acting, taken=self.round - 1, acted=self.round)
        members = (*self.members[: self.turn], waiting, *self.members[self.turn + 1 :])
        return structs.replace(self, members=members)

    def moved_beside(self, who: int, other: int, *, after: bool) -> "Order":
        """With one fighter just before or after another, at the same initiative."""
        mark = self._present[other]
        order = self.joined([Member(who, mark.initiative)])
        moved = order._present[who]
        members = [each for each in order.members if each is not moved]
        members.insert(members.index(mark) + after, moved)
        return order._with_members(members)

    def without(self, leaving: Container[int]) -> "Order":
        members = tuple(
            structs.replace(each, gone=True, acted=each.taken)
            if each.id in leaving and not each.gone
            else each
            for each in self.members
        )
        return structs.replace(self, members=members)

    def changed(self, who: Container[int], **fields: int) -> "Order":
        members = (structs.replace(m, **fields) if m.id in who else m for m in self.members)
        return structs.replace(self, members=tuple(members))

    def _with_members(self, members: list[Member]) -> "Order":
        """The order with its members rearranged, and the same fighter acting."""
        acting = self.acting.id if self.members else members[0].id
        turn = next(i for i, each in enumerate(members) if each.id == acting and not each.gone)
        return structs.replace(self, members=tuple(members), turn=turn)


def initial_order(entrants: Iterable[Member]) -> Order:
    """Highest initiative first, and otherwise as given. No place has been reached yet."""
    ranked = enumerate(sorted(entrants, key=_rank))
    return Order(tuple(structs.replace(each, place=place) for place, each in ranked))


def _rank(member: Member) -> tuple[bool, int]:
    return member.initiative is None, -(member.initiative or 0)
