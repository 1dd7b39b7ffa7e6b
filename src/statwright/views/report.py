"""What a change did to a character."""

from collections.abc import Iterator
from itertools import chain

from msgspec import Struct, structs

from statwright import dice
from statwright.character.build.legality import review
from statwright.character.build.printed import as_printed, printed_name
from statwright.character.entries import list_label
from statwright.character.record import Effect, Entry
from statwright.character.state import State
from statwright.language.syntax.tree import Value
from statwright.language.values import fold, show_value
from statwright.play.checks.result import CheckResult
from statwright.rules.model.reserved import QUANTITY
from statwright.views.charges import charges_of
from statwright.views.effects import own_effects
from statwright.views.sheet import conditions_of, shown
from statwright.views.sheet_model import Condition, EffectLine


class SheetChange(Struct):
    """`before` or `after` is None where the character lacked the value."""

    key: str
    label: str
    before: Value | None
    after: Value | None
    text: str
    # Whether it is a pool's points, or its temporary ones.
    pool: bool = False


class Report(Struct, kw_only=True):
    name: str
    # Set where the character is in a campaign.
    id: int | None = None
    # Whether anything stored changed, which may be more than the sheet shows.
    changed: bool = False
    changes: list[SheetChange] = []
    conditions_gained: list[Condition] = []
    conditions_lost: list[Condition] = []
    effects_added: list[EffectLine] = []
    effects_ended: list[str] = []
    said: list[str] = []
    checks: list[CheckResult] = []
    rolls: list[dice.Roll] = []
    notices: list[str] = []
    # Whether it tells of their part in something that was done between characters.
    with_others: bool = False
    # Their checks, rolls and messages in order, in one group for each target.
    story: list[list[str]] = []
    # What changed, where it is all too small for `lines`, as when a duration counts down.
    minor: list[str] = []
    # The reactions that they can still take to it.
    offers: list[str] = []

    @property
    def is_news(self) -> bool:
        """Whether there is more to tell than that a duration counted down."""
        told = self.said or self.checks or self.rolls or self.offers
        return bool(told or (self.changed and self.lines()))

    def brief(self, *, remarks: bool = True) -> str:
        """One line for the history: what moved or else, with `remarks`, what was said."""
        conditions = [
            *(f"now {c.label}" for c in self.conditions_gained),
            *(f"no longer {c.label}" for c in self.conditions_lost),
        ]
        ended = (f"{name} ends" for name in self.effects_ended)
        moved = [*(change.text for change in self.changes), *conditions, *ended]
        return ", ".join(moved) or " ".join(self.said if remarks else ())

    def paragraphs(self) -> list[str]:
        """Without the numbers that only follow from a condition or an effect."""
        told = structs.replace(self, story=self.story[-1:])
        if self.conditions_gained or self.conditions_lost or self.effects_added:
            told.changes = [each for each in self.changes if each.pool]
        return [
            " ".join(each if each.endswith((".", "!", "?")) else f"{each}." for each in lines)
            for lines in (*self.story[:-1], told.lines())
        ]

    def paragraph(self) -> str:
        return " ".join(self.paragraphs())

    def shown(self) -> list[str]:
        """What goes beside their name, in the terminal or the browser."""
        lines = self.paragraphs() if self.with_others else self.lines()
        return list(filter(None, lines)) or list(self.minor)

    @property
    def offer(self) -> list[str]:
        """A sentence on how they can still react, if they can."""
        return [f"Can react with: {', '.join(self.offers)}."] * bool(self.offers)

    def lines(self, *, checks: bool = True, idle: bool = True) -> list[str]:
        """The report in plain words, most immediate first. Checks may be shown in another way."""
        own = list(map(str, self.checks))
        lines = list(chain(*self.story)) or [*own, *map(str, self.rolls), *self.said]
        lines = [each for each in lines if checks or each not in own]
        lines += [*map(str, self.effects_added), *(f"{name} ends" for name in self.effects_ended)]
        lines += [change.text for change in self.changes]
        lines += [f"Now {c.label}. {c.text}".strip() for c in self.conditions_gained]
        lines += [f"No longer {condition.label}" for condition in self.conditions_lost]
        idle &= checks and not (
            self.changed or self.offers or self.story or (self.with_others and lines)
        )
        return [*lines, *self.notices, *["Nothing changed."] * idle]


def compare(before: State, after: State, *, everything: bool = False) -> Report:
    """Lists the values that the sheet shows; with `everything`, or if none did, all that moved."""
    report = Report(name=after.record.name, changed=before.record != after.record)
    if before.values is after.values and before.record.spent == after.record.spent:
        return report
    old, new = before.values, after.values
    report.said = list(_record_remarks(before, after))
    # A tracker that comes or goes has a remark instead.
    remarked = before.record.trackers.keys() ^ after.record.trackers.keys()
    moved = [key for key, was in old.items() if key not in new or new[key] != was]
    moved += [key for key in new if key not in old]
    moved = [key for key in moved if key.partition(".")[0] not in remarked]
    changes = {each.key: each for each in _value_changes(before, after, moved)}
    tracked = (key + part for key in after.record.trackers for part in ("", ".max"))
    on_sheet = [key for key in (*after.rules.laid_out, *tracked) if key in changes]
    report.changes = [changes[key] for key in dict.fromkeys(on_sheet)]
    if everything or not report.changes:
        report.changes = list(changes.values())
    report.changed |= bool(moved)
    for key, tracker in after.trackers.items():
        if tracker.max is not None and old.get(key, 0) > new[key] < 0:
            report.notices.append(f"{tracker.name} is overdrawn by {-new[key]}.")

    report.notices += _printed_number_notices(before, after, moved)
    if before.record.entries != after.record.entries and (notices := review(after).notices):
        known = review(before).notices
        report.notices += [each for each in notices if each not in known]

    had, has = conditions_of(before), conditions_of(after)
    report.conditions_gained = [each for each in has if not old.get(each.key)]
    report.conditions_lost = [each for each in had if not new.get(each.key)]
    if before.record.effects != after.record.effects:
        earlier = {fold(effect.name): effect for effect in before.record.effects}
        for effect, line in zip(after.record.effects, own_effects(after), strict=True):
            was = earlier.pop(fold(effect.name), None)
            if not (was and _only_counted_down(was, effect)):
                report.effects_added.append(line)
        report.effects_ended = [effect.name for effect in earlier.values()]
    if report.changed and not (report.changes or report.lines()):
        report.minor = list(_minor_changes(before, after, moved)) or ["Saved. No number changes."]
    return report


def _printed_number_notices(before: State, after: State, moved: list[str]) -> Iterator[str]:
    """A stat block's number often includes the gear that is now being listed."""
    keys = [key for key in moved if key in before.record.printed and key in after.values]
    had = {(each.name, each.source) for each in before.record.entries}
    new = [each.name for each in after.record.entries if (each.name, each.source) not in had]
    printed = as_printed(before).values if keys and new else {}
    for key in keys:
        if key in printed and any(c.key == key and c.name in new for c in after.contributions):
            definition, was = after.program.definitions[key], show_value(printed[key])
            yield (
                f"{definition.label} was entered as printed, and {new[0]} changes it. To count it"
                f" as already included, edit {printed_name(definition)}={was}."
            )


def _only_counted_down(was: Effect, now: Effect) -> bool:
    if was.rounds and now.rounds and now.rounds <= was.rounds:
        was = structs.replace(was, rounds=now.rounds, place=now.place)
    was = structs.replace(was, holds=now.holds) if now.holds else was
    if was.until and now.until:
        edge = "now" if now.until.edge == "now" else was.until.edge
        was = structs.replace(was, until=structs.replace(was.until, edge=edge, name=now.until.name))
    return was == now


def _record_remarks(before: State, after: State) -> Iterator[str]:
    """What changed besides values."""
    old, new = before.record, after.record
    if old.name != new.name:
        yield f"{old.name} is now {new.name}."
    if old.ruleset != new.ruleset:
        yield f"Rules: {new.ruleset}."
    if old.method != new.method:
        yield f"Method: {new.method}."
    if old.options != new.options:
        yield f"Options: {', '.join(new.options) or 'none'}."
    if old.entries != new.entries:
        earlier = {entry.name: entry for entry in old.entries}
        for entry in new.entries:
            was = earlier.pop(entry.name, None)
            if was and (count := _count_change_text(before, after, was, entry)):
                yield count
            elif was != entry:
                verb = "changed in" if was else "added to"
                yield f"{entry.name} {verb} {list_label(after, entry)}."
        yield from (
            f"{name} is gone from {list_label(before, was)}." for name, was in earlier.items()
        )
    if old.spent != new.spent:
        earlier_left = {each.key: each.left for each in charges_of(before)}
        for each in charges_of(after):
            if each.left != earlier_left.get(each.key, each.left) and not each.each_turn:
                is_full = each.left == each.most
                yield f"{each.label} recharges." if is_full else f"{each.label}: {each.text}."
    if old.always != new.always:
        labels = {each.key: each.label for each in after.triggers.held}
        names = ", ".join(labels[key] for key in new.always if key in labels)
        yield f"Always reacts with: {names}." if names else "Is asked before each reaction."
    for key, tracker in (old.trackers | new.trackers).items():
        if key not in new.trackers:
            yield f"{tracker.name} is no longer tracked."
        elif key not in old.trackers:
            numbers = (after.values[each] for each in (key, f"{key}.max") if each in after.values)
            yield f"{tracker.name} is now tracked: {'/'.join(map(str, numbers))}."


def _minor_changes(before: State, after: State, moved: list[str]) -> Iterator[str]:
    effects = zip(after.record.effects, own_effects(after), strict=True)
    aged = (line for effect, line in effects if effect not in before.record.effects)
    yield from (f"{line.name}: {line.details}" for line in aged)
    for key, tracker in after.record.trackers.items():
        if tracker.refill != before.record.trackers[key].refill:
            yield f"{tracker.name} is refilled by {tracker.refill or 'nothing'}."
    for key in (key for key in moved if key in after.rules.inputs):
        yield f"{after.rules.definitions[key].label} {_old_to_new(before, after, key)}"


def _count_change_text(before: State, after: State, was: Entry, now: Entry) -> str:
    """`Arrows 20 → 19` or `Pipe: Bonus 2 → 1`, if one whole number is all that changed."""
    if was == now or was != structs.replace(now, fields=was.fields):
        return ""
    old, new = (
        {entry.name: fields for entry, _, fields in state.entries()}.get(now.name, {})
        for state in (before, after)
    )
    match [key for key in was.fields | now.fields if old.get(key) != new.get(key)]:
        case [key] if type(old.get(key)) is int and type(new.get(key)) is int:
            field = f": {after.rules.lists[now.list].fields[key].label}" * (key != QUANTITY)
            return f"{now.name}{field} {old[key]} → {new[key]}."
    return ""


def _value_changes(before: State, after: State, keys: list[str]) -> Iterator[SheetChange]:
    for key in keys:
        definition = after.program.definitions.get(key) or before.program.definitions[key]
        if not definition.hidden and definition.role != "condition":
            text = f"{definition.short} {_old_to_new(before, after, key)}"
            is_pool = f"{key.removesuffix('.temp')}.max" in after.values
            was, now = before.values.get(key), after.values.get(key)
            yield SheetChange(key, definition.short, was, now, text, is_pool)


def _old_to_new(before: State, after: State, key: str) -> str:
    return f"{_short_value(before, key)} → {_short_value(after, key)}"


def _short_value(state: State, key: str) -> str:
    text = " ".join(shown(state, key).split()) if key in state.values else ""
    return text[:39] + "…" if len(text) > 40 else text or "none"
