"""Actions and attacks, on oneself or on others, and their odds."""

from pydantic import Field

from statwright.errors import InputError
from statwright.service.outcome import Outcome
from statwright.service.play import actions
from statwright.service.sharing import player_moves
from statwright.views.action_odds import Prospect
from statwright.web.api.routes import Api, Named, Seed, Several, Typed
from statwright.web.visit import GM, Seated

api = Api("Play")


class Aimed(Several):
    on: Named | list[Named] | None = Field(default=None, description="Whom it is done to.")
    params: Typed = Field(default={}, description="`roll` is the die rolled at the table.")

    @property
    def targets(self) -> list[Named] | None:
        if self.on is None:
            return None
        # A form sends its box for another name even when that is empty.
        if named := [
            each for each in (self.on if isinstance(self.on, list) else [self.on]) if each != ""
        ]:
            return named
        raise InputError("Choose a target.", key="on")


class Action(Aimed):
    action: str = Field(description="One of the game's, or an entry such as a spell.")
    speaker: Named | None = Field(default=None, description="Whose values a typed amount reads.")


class Do(Action):
    seed: Seed = None


class Blow(Aimed):
    on: Named | list[Named] = Field(description="The target, or several.")
    using: str | None = Field(default=None, description="A weapon, power or spell.")


class Attack(Blow):
    seed: Seed = None


class Rest(Several):
    params: Typed = Field(default={})
    seed: Seed = None


@api("POST /do", "outcome")
def do(visit: Seated, body: Do) -> Outcome:
    """An action by one character or several, as one `step`, with `reports` of what changed.

    A player who acts on others gets their own report alone, which says what the table saw.
    """
    speaker, seed = visit.other(body.speaker, "speaker"), visit.seed(body.seed)
    who, on = visit.who(body.named), body.targets
    if visit.character and on:
        return player_moves.act(visit.campaign, visit.character, body.action, body.params, on)
    return visit.campaign.do(who, body.action, body.params, speaker, seed, on)


@api("POST /do/odds", "prospects")
def action_odds(visit: Seated, body: Action) -> list[Prospect]:
    """The exact odds of what `/do` would do. Against another, they are for the GM alone."""
    who, speaker = visit.who(body.named), visit.other(body.speaker, "speaker")
    if visit.wants_html and body.on in ([], [""]):
        return []
    on = body.targets and visit.who(body.targets)
    return visit.campaign.action_odds(who, body.action, body.params, speaker, on)


@api("POST /attack", "outcome")
def attack(visit: Seated, body: Attack) -> Outcome:
    """The game's `attack`. It is answered as `/do` is."""
    who, seed, on = visit.who(body.named), visit.seed(body.seed), body.targets or []
    if not visit.character:
        return visit.campaign.attack(who, on, body.using, body.params, seed)
    with visit.campaign.locked() as ledger:
        action, typed = actions.attack_with(ledger, who, body.using, body.params)
        return player_moves.act(visit.campaign, visit.character, action, typed or {}, on)


@api("POST /attack/odds", "prospects")
def attack_odds(visit: GM, body: Blow) -> list[Prospect]:
    """For each target: `hit`, `down` and `mean`, with the spread of what it `loses`."""
    return visit.campaign.attack_odds(body.named, body.targets or [], body.using, body.params)


@api("POST /rest", "outcome")
def rest(visit: Seated, body: Rest) -> Outcome:
    """Each takes their own game's `rest`, which also refills trackers, as one step."""
    return visit.campaign.rest(visit.who(body.named), body.params, visit.seed(body.seed))
