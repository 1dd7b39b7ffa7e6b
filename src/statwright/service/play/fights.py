"""Start, join, advance and end the fight."""

from msgspec import structs

from statwright.errors import ConflictError, InputError, RefusedError
from statwright.play import turns
from statwright.play.events import Placed
from statwright.play.order import Order
from statwright.service.operation import change, query
from statwright.service.parameters import One, Revision, Seed, Who
from statwright.service.play.offers import open_reactions
from statwright.service.play.open_fight import Entrants, OpenFight, typed_initiatives
from statwright.service.scenes import read_order
from statwright.service.session import Session
from statwright.service.transaction import name_of
from statwright.views.fight import FightView
from statwright.views.history.step_kind import StepKind

FIGHT_START = StepKind("fight start", headline="The fight began")


def _reordering(verb: str, did: str = "") -> StepKind:
    return StepKind(f"fight {verb}", did=did, headline="The order of the fight changed")


class Fights(Session):
    @query("GET /fight")
    def fight(self) -> FightView | None:
        """The `round`, whose `turn` it is, and the `members` in order, if there is a fight."""
        with self.reading() as tx:
            if not (order := read_order(tx)):
                return None
            return structs.replace(OpenFight(tx, order=order).view(), reactions=open_reactions(tx))

    @change(FIGHT_START, "POST /fight/start")
    def start_fight(
        self, entrants: Entrants, seed: Seed = None, against: Entrants = (), hidden: Who = ()
    ) -> FightView:
        """Highest initiative first: typed, or else the game's check. Without either, as given.

        Those who are `against` the entrants make a second side. The players never see any of them
        who are `hidden`.
        """
        tx = self.tx
        if read_order(tx):
            raise ConflictError("A fight is under way. End it first, or join it.")
        first = typed_initiatives(tx, entrants)
        second = typed_initiatives(tx, against) if against else {}
        if both := first.keys() & second.keys():
            raise InputError(f"{name_of(tx.thing(min(both)))} cannot be on both sides.")
        fight = OpenFight(tx, seed, Order())
        members = fight.new_members(first, 1 if second else 0, hidden)
        members += fight.new_members(second, 2, hidden)
        return fight.save_and_view(turns.begin(fight.scene(), members, fight.dice))

    @change(_reordering("join", "joined the fight"), "POST /fight/join")
    def join_fight(
        self, entrants: Entrants, seed: Seed = None, side: int | None = None, hidden: Who = ()
    ) -> FightView:
        """One who is already in the fight moves to a typed initiative, or changes to this `side`.

        Those of the newcomers who are `hidden` are kept from the players.
        """
        return OpenFight(self.tx, seed).join(entrants, side, hidden)

    @change(_reordering("move"), "POST /fight/move")
    def move_in_fight(
        self, one: One, before: One | None = None, after: One | None = None
    ) -> FightView:
        """Put a fighter just before or after another, at the same initiative, to settle a tie."""
        fight = OpenFight(self.tx)
        if (before is None) == (after is None):
            raise InputError("Name the fighter whom they go before, or the one they go after.")
        who, other = (fight.ids_of(each)[0] for each in (one, before or after or ""))
        if who == other:
            raise InputError("Name two different fighters.")
        moved = fight.order.moved_beside(who, other, after=before is None)
        return fight.reorder(fight.scene(moved), [who])

    @change(_reordering("hide", "was hidden from the players"), "POST /fight/hide")
    def hide_fighters(self, who: Who) -> FightView:
        """The players see neither them nor what they do."""
        return OpenFight(self.tx).hide(who, hidden=True)

    @change(_reordering("reveal", "was shown to the players"), "POST /fight/reveal")
    def reveal_fighters(self, who: Who) -> FightView:
        """The players see them, but not what they did while hidden."""
        return OpenFight(self.tx).hide(who, hidden=False)

    @change(
        StepKind(
            "fight allow", records=("allowed",), headline="Who may act out of turn was changed"
        ),
        "POST /fight/allow",
    )
    def allow_out_of_turn(self, allowed: bool = True) -> FightView:
        """Whether, for the rest of this fight, players may act on others out of turn."""
        fight = OpenFight(self.tx)
        return fight.reorder(fight.scene(structs.replace(fight.order, out_of_turn=allowed)), ())

    @change(
        StepKind("fight next", headline="The turn passed", cause="a turn passed"),
        "POST /fight/next",
        guards=("fight",),
    )
    def next_turn(self, revision: Revision = None, seed: Seed = None) -> FightView:
        """Those who are out of the fight are passed over. The round ends for members alone."""
        fight = OpenFight(self.tx, seed)
        return fight.save_and_view(turns.next_turn(fight.scene(), fight.dice))

    @change(_reordering("leave", "left the fight"), "POST /fight/leave")
    def leave_fight(self, who: Who) -> FightView | None:
        """The fight ends when its last member leaves."""
        fight = OpenFight(self.tx)
        if not (leaving := {each.id for each in self.tx.things(who) if fight.order.has(each.id)}):
            raise RefusedError("They are not in the fight.")
        self.tx.tell(*map(Placed, sorted(leaving)))
        played = turns.leave(fight.scene(), leaving, fight.dice)
        view = fight.save_and_view(played)
        return view if played.scene.order else None

    @change(StepKind("fight end", headline="The fight ended"), "POST /fight/end")
    def end_fight(self) -> FightView:
        """Returns the fight as it stood. Effects keep their rounds, but none waits for a turn."""
        fight = OpenFight(self.tx)
        view = fight.view()
        view.reports = fight.save(turns.leave(fight.scene(), [*fight.characters.saved], fight.dice))
        return view
