"""Change what characters have: their effects, entries and trackers."""

import shlex
from functools import partial
from typing import Annotated, Any

from statwright.character.effects import (
    EffectSettings,
    find_effect,
    find_ready_made,
    without_effect,
)
from statwright.character.entries import find_entry, find_list, transfer_entry, with_entry
from statwright.character.record import Until
from statwright.character.state import State
from statwright.character.trackers import tracker_key_for
from statwright.errors import InputError, RefusedError, find_likely_typo
from statwright.facade.character import Character
from statwright.play.checks.prepare import can_check
from statwright.play.engine import Engine
from statwright.play.order import Order
from statwright.play.steps.put_effect import NewEffect
from statwright.service.operation import PLAYERS, as_typed, change
from statwright.service.outcome import (
    Outcome,
    able_characters,
    change_each,
    log_rolled_amounts,
    outcome,
)
from statwright.service.parameters import IN_SIGHT, One, Param, Revision, Seed, Typed, Who
from statwright.service.play import replacing
from statwright.service.play.typed_dice import check_typed_fields
from statwright.service.request import can_ask
from statwright.service.scenes import SceneCharacters, read_order, without_hidden_names
from statwright.service.session import Session
from statwright.service.transaction import Transaction, name_of
from statwright.storage.author import current_author
from statwright.views.history.changes import effect_words, entry_words, tracker_words
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report, compare

# An action that the holder takes as each of their turns starts: its `action` and its `params`.
ActionTaken = dict[str, Any]


class Belongings(Session):
    @change(
        StepKind("effect", "effect {name} {changes}", ("rounds",), did=effect_words),
        "POST /effect",
        admits=PLAYERS,
    )
    def effect(
        self,
        who: Who,
        name: str,
        changes: Typed = None,
        rounds: int | None = None,
        lasting: bool = False,
        *,
        value: int | None = None,
        type: str = "",
        each_turn: str | ActionTaken | None = "",
        until_start: Annotated[One | None, IN_SIGHT] = None,
        until_end: Annotated[One | None, IN_SIGHT] = None,
    ) -> Outcome:
        """Add an effect, or with no `changes` a ready-made one. The same name again replaces it.

        `until_start` and `until_end` name the fighter whose next turn ends it.
        """
        tx = self.tx
        order = read_order(tx)
        until = _read_until(tx, order, until_start, until_end)
        lack = f"all of {', '.join(changes or ())}"
        targets, passed = able_characters(
            tx,
            who,
            lambda c: all(key in c or can_check(c.state, key) for key in changes or ()),
            lack,
        )
        # One that stacks adds to what they have, and so replaces nothing.
        adding = not changes and value is None
        at_risk = [each for each in targets if not (adding and _stacks(each.character, name))]
        replacing.confirm_replacing(at_risk, partial(replacing.describe_effect, name))
        ids = {saved.character.name: saved.id for saved in targets}
        characters = SceneCharacters(tx, targets)
        engine = Engine(characters.scene_of((), order), tx.dice_source())

        def to_add(who: int) -> NewEffect:
            place = engine.scene.place_for(who)
            terms = EffectSettings(rounds, lasting, value, type, _as_typed(each_turn), until, place)
            return NewEffect(name, tuple((changes or {}).items()), terms)

        stopped = {each.id for each in targets if to_add(each.id).is_stopped(engine, each.id)}
        reports = characters.save(engine.result()) if engine.events else []

        def changed(before: Character) -> tuple[Character, Report]:
            if until and not (order and order.has(ids[before.name])):
                raise RefusedError(f"{before.name} is not in the fight.", who=before.name)
            who = ids[before.name]
            state, barred = to_add(who).applied_to(before.state)
            after = Character(before.game, without_hidden_names(state, who, order, {}))
            report, added = compare(before.state, after.state), find_effect(after.state, name)
            report.effects_added = [e for e in after.effects if added and e.name == added.name]
            report.notices += barred
            if added and not (added.changes or added.source or added.each_turn):
                report.notices += _label_only_notices(after, added.name)
            return after, report

        targets = [characters.saved[each.id] for each in targets if each.id not in stopped]
        return outcome(tx, reports + change_each(tx, targets, changed), passed_over=passed)

    @change(
        StepKind("end effect", "end effect {name}", did=effect_words),
        "POST /effect/remove",
        admits=PLAYERS,
    )
    def remove_effect(self, who: Who, name: str) -> Outcome:
        """End an effect."""
        tx = self.tx
        lack = f"the effect '{name}'"
        targets, passed = able_characters(tx, who, lambda c: bool(find_effect(c.state, name)), lack)
        reports = change_each(
            tx, targets, lambda c: Character(c.game, without_effect(c.state, name))
        )
        return outcome(tx, reports, passed_over=passed)

    @change(
        StepKind("add", "add {list} {name} {fields}", did=entry_words), "POST /add", admits=PLAYERS
    )
    def add(
        self,
        who: Who,
        list_name: Annotated[str, Param("list")],
        entry: Annotated[str, Param("name")],
        fields: Typed = None,
        revision: Revision = None,
        item: str | None = None,
    ) -> Outcome:
        """Add an entry to a list, or change the fields given.

        A new one is the catalogue's item of that name, if there is one. Naming an `item` links any
        entry to it, and an empty text keeps a new one from being linked.
        """

        def changed(before: Character) -> tuple[Character, Report]:
            after = with_entry(before.state, list_name, entry, fields or {}, item)
            check_typed_fields(before.state, list_name, entry, fields)
            report = compare(before.state, after)
            if not fields and item is None:
                report.notices += _bare_name_notices(before.state, after, list_name, entry)
            return Character(before.game, after), report

        tx = self.tx
        targets = tx.several(who)
        # A form with a revision was opened on the entry. Any other means a whole new one.
        old = partial(replacing.describe_entry, list_name, entry)
        asking = partial(replacing.confirm_replacing, targets if revision is None else [], old)
        agreed = tx.db.tape.as_before("replaced", asking)
        targets = [
            tx.save(each, each.character.without_entry(entry)) if each.id in agreed else each
            for each in targets
        ]
        return outcome(tx, change_each(tx, targets, changed))

    @change(StepKind("drop", "drop {name}", did=entry_words), "POST /drop", admits=PLAYERS)
    def drop(self, who: Who, entry: Annotated[str, Param("name")]) -> Outcome:
        """Drop an entry from its list."""
        tx = self.tx
        reports = change_each(tx, tx.several(who), lambda c: c.without_entry(entry))
        return outcome(tx, reports)

    @change(
        StepKind("give", "give {name}", ("quantity",), exchange=True), "POST /give", admits=PLAYERS
    )
    def give(
        self,
        giver: One,
        receiver: Annotated[One, Param("to", in_sight=True)],
        entry: Annotated[str, Param("name")],
        quantity: int | str | None = None,
    ) -> Outcome:
        """Hand over an entry: all of it, unless a `quantity` is given.

        A gift does nothing until it is switched on.
        """
        tx = self.tx
        both, unasked = (tx.find(giver), tx.find(receiver)), not current_author().is_gm
        if both[0].id == both[1].id:
            raise InputError("Name someone else to give it to.", key="to")
        characters, tx.db.actor = SceneCharacters(tx, both), both[0].id
        mine, theirs = (each.character.state for each in both)
        states = transfer_entry(mine, theirs, entry, quantity, unasked=unasked)
        engine = Engine(characters.scene(read_order(tx)), tx.dice_source())
        for each, state in zip(both, states, strict=True):
            engine.update(each.id, state)
        engine.notice()
        return outcome(tx, characters.save(engine.result()))

    @change(
        StepKind("track", "track {name} {params}", did=tracker_words), "POST /track", admits=PLAYERS
    )
    def track(
        self,
        who: Who,
        name: str,
        params: Typed = None,
        seed: Seed = None,
        revision: Revision = None,
    ) -> Outcome:
        """Start or change a tracker. Takes `value`, `max`, `lose`, `gain` and `refill`."""
        tx = self.tx
        dice_source, given = tx.dice_source(seed), {key.lower() for key in params or ()}
        starts = given & {"value", "max"}
        targets, passed = able_characters(
            tx,
            who,
            lambda c: (
                tracker_key_for(c.record, name) in c.record.trackers
                or bool(starts and name not in c)
            ),
            f"the tracker '{name}'",
        )
        if starts and revision is None:
            replacing.confirm_replacing(targets, partial(replacing.describe_tracker, name))
        elif not starts and can_ask():
            replacing.require_tracker(targets, name, changing=bool(given))
        # Losses and gains add up in any order.
        tx.db.overwrites = not given <= {"lose", "gain"}
        reports = change_each(tx, targets, lambda c: c.track(name, params or {}, dice_source))
        amounts = log_rolled_amounts(tx, dice_source, targets, name)
        return outcome(tx, reports, amounts=amounts, passed_over=passed)

    @change(
        StepKind("untrack", "untrack {name}", did=tracker_words), "POST /untrack", admits=PLAYERS
    )
    def untrack(self, who: Who, name: str) -> Outcome:
        """Remove a tracker."""
        tx = self.tx
        reports = change_each(tx, tx.several(who), lambda c: c.without_tracker(name))
        return outcome(tx, reports)


def _as_typed(action: str | ActionTaken | None) -> str:
    if not isinstance(action, dict):
        return action or ""
    params = action.get("params", {})
    if not (isinstance(action.get("action"), str) and isinstance(params, dict)):
        raise InputError("Give the 'action' to take each turn, and its 'params'.", key="each_turn")
    return shlex.join(
        [action["action"], *(f"{key}={as_typed(value)}" for key, value in params.items())]
    )


def _stacks(character: Character, name: str) -> bool:
    ready = find_ready_made(character.state.rules, name)
    return bool(ready and ready.stacks)


def _label_only_notices(character: Character, name: str) -> list[str]:
    rules = character.state.rules
    if rules.names.find(name) in rules.lasting_conditions:
        return [f"That is only a label. The rules decide who is {name}, and no effect can."]
    switches = (key for key in rules.conditions if rules.definitions[key].switchable)
    meant = find_likely_typo(name, [*rules.spec.effects, *switches])
    return [f"That is only a label. Did you mean '{meant}'?"] if meant else []


def _read_until(
    tx: Transaction, order: Order | None, start: One | None, end: One | None
) -> Until | None:
    if start is not None and end is not None:
        raise InputError(
            "An effect lasts until the start of a turn or its end, not both.", key="until_end"
        )
    if (whose := end if start is None else start) is None:
        return None
    thing = tx.thing(whose)
    if not (order and order.has(thing.id)):
        raise RefusedError(f"{name_of(thing)} is not in a fight, so has no next turn to wait for.")
    return Until("end" if start is None else "start", thing.id, name_of(thing))


def _bare_name_notices(before: State, after: State, list_name: str, name: str) -> list[str]:
    """A name alone does nothing if they have it already, or if it just misses an item's."""
    owner, added = find_list(after.rules, list_name), find_entry(after, name)
    if before.record == after.record:
        return ["They have it. A quantity of +1 adds another."] * ("quantity" in owner.fields)
    if added and not added.source and (key := owner.catalogue.nearest(name)):
        return [f"It is only a name. The catalogue's item is '{owner.catalogue.label(key)}'."]
    return []
