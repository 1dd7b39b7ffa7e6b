"""What a form offers a user: the moves that a character can make, and the names to pick from."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from statwright.character.state import State
from statwright.play.disabling_effects import disabling_effects
from statwright.play.dry_run import is_hostile
from statwright.play.moves import Move, every_move, may_be_taken, targeted_moves
from statwright.play.reactions import is_off_turn
from statwright.play.scene import is_out
from statwright.play.uses import charges_key, has_parts_for
from statwright.rules.model.reserved import ATTACK
from statwright.service.roster.bundled import bundled_creatures
from statwright.service.sharing import links
from statwright.service.sharing.players import visible_names
from statwright.service.sharing.user import User
from statwright.service.transaction import Saved
from statwright.views.charges import charges_of
from statwright.views.sheet_model import Pool

_MOST_TARGETS = 200
_MOST_BYSTANDERS = 48
MOST_SUGGESTIONS = 100


class MoveButton(NamedTuple):
    """A move, as a button names it and as a request does."""

    label: str
    about: str
    action: str
    # The entry that the game's action is taken with.
    using: str = ""
    aimed: bool = True
    # Whether it is for the turns of others, and whether what is left of the turn allows it.
    off_turn: bool = False
    affordable: bool = True
    # Such as `1/2`, if it has charges.
    charges: str = ""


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
    states = (each.character.state for each in actors)
    first, *others = (_buttons_for(each, targeted_moves(each)) for each in states)
    if not user.character:
        shared = [{(offer.action, offer.using) for offer in each} for each in others]
        return [e for e in first if all((e.action, e.using) in each for each in shared)]
    if not ((order := user.turn_order()) and order.has(user.character)):
        first = [each for each in first if each.action != ATTACK]
    # The GM has these on each row. A player deals them from their sheet, as in healing an ally.
    state = actors[0].character.state
    if not user.visible_names()[1:] or is_out(state) or disabling_effects(state):
        return first
    quick = (each for each in state.rules.actions.values() if each.quick and not each.target)
    return first + [MoveButton(f"{each.label} another", each.about, each.key) for each in quick]


def turn_moves(user: User, actor: Saved) -> list[MoveButton]:
    """Every move that they can make in a fight: those on others, and those with no target."""
    state = actor.character.state
    alone = (each for each in every_move(state) if each.action.is_move and not each.action.target)
    unaimed = _buttons_for(state, [each for each in alone if may_be_taken(state, each)])

    def is_common(move: MoveButton) -> bool:
        return move.action in state.rules.actions and move.action != ATTACK and not move.using

    # A phone shows only the first few, so those that everyone has go last.
    return sorted(offers(user, [actor]) + unaimed, key=is_common)


def off_turn_moves(actor: Saved) -> list[MoveButton]:
    """Those that are made in the turns of others, such as a dragon's."""
    state = actor.character.state
    moves = every_move(state) if any(p.off_turn for p in state.rules.fight.parts.values()) else ()
    able = [each for each in moves if is_off_turn(state, each.action) and may_be_taken(state, each)]
    return _buttons_for(state, able)


def fixed_effects(user: User, saved: Saved) -> list[str]:
    """The names of those that this user gets no button to end."""
    return [] if user.is_gm else [each.name for each in disabling_effects(saved.character.state)]


def _buttons_for(state: State, moves: list[Move]) -> list[MoveButton]:
    labels = Counter(move.label for move in moves)
    charges = {each.key: f"{each.left}/{each.most}" for each in charges_of(state)}

    def offer(move: Move) -> MoveButton:
        action, label = move.action, move.label
        name, using = action.key, move.entry_used.name if move.entry_used else ""
        if action.is_of_an_item:
            name, using = label, ""
        elif labels[label] > 1 and action.key != ATTACK:
            label = f"{action.label}: {label}"
        return MoveButton(
            label,
            action.about,
            name,
            using,
            aimed=bool(action.target),
            off_turn=is_off_turn(state, action),
            affordable=has_parts_for(state, action),
            charges=charges.get(charges_key(action, move.params), ""),
        )

    return [] if is_out(state) else list(map(offer, moves))


def grouped_targets(
    user: User, actors: Sequence[Saved], move: Move | None
) -> dict[str, list[TargetChoice]]:
    """Under headings. For an attack, foes come first, and those who are out of the fight last.

    Without a `move` it is for a reaction, which is taken to be against a foe.
    """
    own = {each.id for each in actors}
    everyone = _visible_targets(user, actors[0])
    side = next((each.side for each in everyone if each.id in own), 0)
    is_attack = bool(move and move.action.key == ATTACK)
    hostile = not move or is_attack or is_hostile(actors[0].character.state, move)
    headings = ("Foes", "Allies", "Others") if hostile else ("Allies", "Others", "Foes")
    groups: dict[str, list[TargetChoice]] = {each: [] for each in headings}
    for each in sorted(everyone, key=lambda each: (each.out and hostile, each.id in own)):
        if not (is_attack and each.id in own):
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


def suggested_names(user: User) -> list[str]:
    """Names to suggest for an opponent or a source: the fight's, or else the roster's first."""
    if not user.is_gm:
        return []
    if fight := user.campaign.fight():
        return [each.name for each in fight.members[:MOST_SUGGESTIONS]]
    return [row.name for row in user.campaign.roster(limit=MOST_SUGGESTIONS, details=False).rows]


def names_in_reach(user: User) -> list[str]:
    return suggested_names(user) if user.is_gm else user.visible_names()


def fighter_names(user: User, affected: list[Saved]) -> list[str]:
    """Those whose turn can end an effect on the affected, who must all be in the fight."""
    order = user.turn_order()
    return names_in_reach(user) if order and all(order.has(each.id) for each in affected) else []


def likely_foes(user: User, everyone: list[Saved]) -> set[int]:
    """Those who are numbered or from the bestiary, and their groups, less the players' groups."""
    played = {link.character for link in links.links(user.campaign)}
    with user.campaign.reading() as tx:
        groups = [set(each.members) for each in tx.groups()]
        creatures = {*tx.db.keys("creature"), *bundled_creatures(tx, played=True)}
        foes = {
            each.id
            for each in everyone
            if re.search(" [0-9]+$", each.thing.key) or each.thing.key in creatures
        }
    foes -= played.union(*(each for each in groups if each & played))
    return foes.union(*(each for each in groups if each & foes and not each & played))
