"""The fight."""

from typing import Annotated

from pydantic import Field

from statwright.errors import ForbiddenError, InputError
from statwright.service.outcome import Outcome
from statwright.service.play.fights import Entrant, typed_initiatives
from statwright.service.sharing import player_moves
from statwright.views.fight import FightView
from statwright.views.seen_fight import SeenFight
from statwright.web.api.routes import Api, Body, Named, Revision, Seed, Several
from statwright.web.visit import GM, Seated, Watching

Side = Annotated[int | None, Field(description="1 or 2.")]

api = Api("The fight")


class Entering(Body):
    who: list[Named] = Field(description="Ids, names or `@group`.")
    initiative: list[int | str | None] = Field(
        default=[], description="As rolled at the table, in order."
    )
    hidden: list[Named] = Field(default=[], description="Those of them to keep from the players.")
    seed: Seed = None

    def entrants(self) -> list[Entrant]:
        typed = dict(enumerate(self.initiative))
        return [
            (one, typed.get(place) if typed.get(place) != "" else None)
            for place, one in enumerate(self.who)
        ]


class Starting(Entering):
    against: list[Named] = Field(
        default=[], description="The second side. List one in `who` too, to give their initiative."
    )


class Joining(Entering):
    side: Side = None


class Moving(Body):
    who: Named
    before: Named | None = None
    after: Named | None = None


class Allowing(Body):
    allowed: bool


class NextTurn(Body):
    revision: Revision = None
    seed: Seed = None


class EndTurn(Body):
    round: int | None = Field(default=None, description="Refuse if the round is another.")


@api("GET /fight")
def fight(visit: GM) -> FightView | None:
    """The `round`, whose `turn` it is, and the `members` in order; null if there is no fight."""
    return visit.campaign.fight()


@api("GET /fight/seen")
def seen_fight(visit: Watching) -> SeenFight | None:
    """The order and the `feed`, as the players see them; null for one who is in no fight."""
    return visit.campaign.seen_fight(visit.character)


@api("POST /fight/start", "fight")
def start_fight(visit: GM, body: Starting) -> FightView:
    """Initiative that is not given is rolled, where the game has a check for it."""
    with visit.campaign.locked() as ledger:
        foes = [thing.id for thing in ledger.things(body.against)] if body.against else []
        typed = typed_initiatives(ledger, body.entrants())
        second = [(who, typed.pop(who, None)) for who in foes]
        if not typed:
            raise InputError("Somebody must be on the first side.")
        return visit.campaign.start_fight(list(typed.items()), body.seed, second, body.hidden)


@api("POST /fight/join", "fight")
def join_fight(visit: GM, body: Joining) -> FightView:
    """One who is in the fight already moves to the initiative, or changes to the side, given."""
    return visit.campaign.join_fight(body.entrants(), body.seed, body.side, body.hidden)


@api("POST /fight/move", "fight")
def move_in_fight(visit: GM, body: Moving) -> FightView:
    """Put a fighter just `before` or `after` another, at the same initiative, to settle a tie."""
    return visit.campaign.move_in_fight(body.who, body.before, body.after)


@api("POST /fight/hide", "fight")
def hide_fighters(visit: GM, body: Several) -> FightView:
    """The players see neither them nor what they do."""
    return visit.campaign.hide_fighters(body.named)


@api("POST /fight/reveal", "fight")
def reveal_fighters(visit: GM, body: Several) -> FightView:
    """The players see them, but not what they did while hidden."""
    return visit.campaign.reveal_fighters(body.named)


@api("POST /fight/allow", "fight")
def allow_out_of_turn(visit: GM, body: Allowing) -> FightView:
    """Whether, in this fight, players may act on others out of turn."""
    return visit.campaign.allow_out_of_turn(body.allowed)


@api("POST /fight/next", "fight")
def next_turn(visit: GM, body: NextTurn | None = None) -> FightView:
    """Those who are out of the fight are `passed_over`. Passing the last turn ends the round."""
    body = body or NextTurn()
    return visit.campaign.next_turn(body.revision, body.seed)


@api("POST /fight/done", "outcome")
def end_turn(visit: Seated, body: EndTurn | None = None) -> Outcome:
    """A player ends their own turn."""
    if not visit.character:
        raise ForbiddenError("The GM has no turn to end. Pass to the next turn instead.")
    return player_moves.end_turn(visit.campaign, visit.character, body.round if body else None)


@api("POST /fight/leave", "fight")
def leave_fight(visit: GM, body: Several) -> FightView | None:
    """The fight ends when its last member leaves."""
    return visit.campaign.leave_fight(body.named)


@api("POST /fight/end", "fight_over")
def end_fight(visit: GM) -> FightView:
    """The fight as it stood."""
    return visit.campaign.end_fight()
