"""What a user is offered for a character to do to others, and to whom."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from statwright.facade.character import Character
from statwright.play.disabling_effects import disabling_effects
from statwright.play.dry_run import is_hostile
from statwright.play.moves import Move, targeted_moves
from statwright.play.scene import is_out
from statwright.rules.model.reserved import ATTACK
from statwright.service.sharing.players import visible_names
from statwright.service.sharing.user import User
from statwright.service.transaction import Saved
from statwright.views.sheet_model import Pool

_MOST_TARGETS = 200
_MOST_BYSTANDERS = 48


class MoveButton(NamedTuple):
    """A move, as a button names it and as a request does."""

    label: str
    about: str
    action: str
    # The entry that the game's action is taken with.
    using: str = ""


class TargetChoice(NamedTuple):
    id: int
    name: str
    side: int
    out: bool
    conditions: list[str]
    # For the GM alone.
    pools: Sequence[Pool] = ()


def offers(user: User, actors: Sequence[Saved]) -> list[MoveButton]:
    """What every one of them can do to another now, attacks first."""
    first, *others = (_buttons_for(each.character) for each in actors)
    if not user.character:
        return [offer for offer in first if all(offer in each for each in others)]
    if not ((order := user.turn_order()) and order.has(user.character)):
        first = [each for each in first if each.action != ATTACK]
    # The GM has these on each row. A player deals them from their sheet, as in healing an ally.
    state = actors[0].character.state
    if not user.visible_names()[1:] or is_out(state) or disabling_effects(state):
        return first
    quick = (each for each in state.rules.actions.values() if each.quick and not each.target)
    return first + [MoveButton(f"{each.label} another", each.about, each.key) for each in quick]


def fixed_effects(user: User, saved: Saved) -> list[str]:
    """The names of those that this user gets no button to end."""
    return [] if user.is_gm else [each.name for each in disabling_effects(saved.character.state)]


def _buttons_for(character: Character) -> list[MoveButton]:
    state = character.state
    moves = [] if is_out(state) else targeted_moves(state)
    labels = Counter(move.label for move in moves)

    def offer(move: Move) -> MoveButton:
        action, label = move.action, move.label
        if state.rules.actions.get(action.key) is not action:
            return MoveButton(label, action.about, label)
        if labels[label] > 1 and action.key != ATTACK:
            label = f"{action.label}: {label}"
        return MoveButton(
            label, action.about, action.key, move.entry_used.name if move.entry_used else ""
        )

    return list(map(offer, moves))


def grouped_targets(
    user: User, actors: Sequence[Saved], move: Move
) -> dict[str, list[TargetChoice]]:
    """Under headings. For an attack, foes come first, and those who are out of the fight last."""
    own = {each.id for each in actors}
    everyone = _visible_targets(user, actors[0])
    side = next((each.side for each in everyone if each.id in own), 0)
    hostile = move.action.key == ATTACK or is_hostile(actors[0].character.state, move)
    headings = ("Foes", "Allies", "Others") if hostile else ("Allies", "Others", "Foes")
    groups: dict[str, list[TargetChoice]] = {each: [] for each in headings}
    for each in sorted(everyone, key=lambda each: (each.out and hostile, each.id in own)):
        if not (move.action.key == ATTACK and each.id in own):
            sided = "Allies" if each.side == side else "Foes"
            groups[sided if side and each.side else "Others"].append(each)
    return {heading: members[:_MOST_TARGETS] for heading, members in groups.items() if members}


def _visible_targets(user: User, actor: Saved) -> list[TargetChoice]:
    campaign = user.campaign
    if not user.is_gm:
        if seen := campaign.seen_fight(actor.id):
            return [TargetChoice(m.id, m.name, m.side, m.out, m.conditions) for m in seen.members]
        with campaign.reading() as tx:
            return [
                TargetChoice(*each, 0, False, []) for each in visible_names(tx, actor.id).items()
            ]
    if (fight := campaign.fight()) and any(each.id == actor.id for each in fight.members):
        return [
            TargetChoice(m.id, m.name, m.side, m.out, [c.label for c in m.conditions], m.pools)
            for m in fight.members
        ]
    return [
        TargetChoice(row.id, row.name, 0, False, [c.label for c in row.conditions], row.pools)
        for row in campaign.roster(limit=_MOST_BYSTANDERS).rows
        if row.ruleset == actor.character.game.id
    ]
