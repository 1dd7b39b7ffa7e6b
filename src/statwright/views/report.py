"""What a change did to a character."""

from collections.abc import Iterator

from msgspec import Struct

from statwright import dice
from statwright.character.entries import list_label
from statwright.character.state import State
from statwright.language.syntax.tree import Value
from statwright.language.values import fold
from statwright.play.attempt import CheckResult
from statwright.rules.rules import Rules
from statwright.views.sheet import conditions_of, own_effects, shown
from statwright.views.sheet_model import Condition, EffectLine


class Change(Struct):
    """`before` or `after` is None where the character lacked the value."""

    key: str
    label: str
    before: Value | None
    after: Value | None
    text: str


class Report(Struct, kw_only=True):
    name: str
    # Set where the character is in a campaign.
    id: int | None = None
    # Whether anything stored changed, which may be more than the sheet shows.
    changed: bool = False
    changes: list[Change] = []
    conditions_gained: list[Condition] = []
    conditions_lost: list[Condition] = []
    effects_added: list[EffectLine] = []
    effects_ended: list[str] = []
    said: list[str] = []
    checks: list[CheckResult] = []
    rolls: list[dice.Roll] = []
    notices: list[str] = []

    @property
    def is_news(self) -> bool:
        """Whether there is more to tell than that a duration counted down."""
        return self.changed and bool(self.lines())

    def brief(self) -> str:
        """One line for the history."""
        conditions = [
            *(f"now {c.label}" for c in self.conditions_gained),
            *(f"no longer {c.label}" for c in self.conditions_lost),
        ]
        ended = (f"{name} ends" for name in self.effects_ended)
        moved = [*(change.text for change in self.changes), *conditions, *ended]
        return ", ".join(moved) or " ".join(self.said)

    def lines(self) -> list[str]:
        """The report in plain words, most immediate first."""
        lines = [*map(str, self.checks), *map(str, self.rolls), *self.said]
        lines += [*map(str, self.effects_added), *(f"{name} ends" for name in self.effects_ended)]
        lines += [change.text for change in self.changes]
        lines += [f"Now {c.label}. {c.text}".strip() for c in self.conditions_gained]
        lines += [f"No longer {condition.label}" for condition in self.conditions_lost]
        return [*lines, *self.notices, *([] if self.changed else ["Nothing changed."])]


def compare(before: State, after: State, *, everything: bool = False) -> Report:
    """Lists the values that the sheet shows; with `everything`, or if none did, all that moved."""
    report = Report(name=after.record.name, changed=before.record != after.record)
    if before is after:
        return report
    old, new = before.values, after.values
    report.said = list(_remarks(before, after))
    # A tracker that comes or goes has a remark instead.
    remarked = before.record.trackers.keys() ^ after.record.trackers.keys()
    moved = [key for key in {**old, **new} if old.get(key) != new.get(key)]
    moved = [key for key in moved if key.partition(".")[0] not in remarked]
    changes = {each.key: each for each in _changes(before, after, moved)}
    tracked = (key + part for key in after.record.trackers for part in ("", ".max"))
    on_sheet = [*_sheet_keys(after.rules), *tracked]
    report.changes = [changes[key] for key in dict.fromkeys(on_sheet) if key in changes]
    if everything or not report.changes:
        report.changes = list(changes.values())
    report.changed |= bool(moved)
    had, has = conditions_of(before), conditions_of(after)
    report.conditions_gained = [each for each in has if not old.get(each.key)]
    report.conditions_lost = [each for each in had if not new.get(each.key)]
    if before.record.effects != after.record.effects:
        earlier = {fold(effect.name): effect for effect in before.record.effects}
        for effect, line in zip(after.record.effects, own_effects(after), strict=True):
            was = earlier.pop(fold(effect.name), None)
            aged = was and was.rounds and effect.rounds and effect.rounds <= was.rounds
            if was != effect and not (aged and was and was.changes == effect.changes):
                report.effects_added.append(line)
        report.effects_ended = [effect.name for effect in earlier.values()]
    return report


def _remarks(before: State, after: State) -> Iterator[str]:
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
            if (was := earlier.pop(entry.name, None)) != entry:
                verb = "changed in" if was else "added to"
                yield f"{entry.name} {verb} {list_label(after, entry)}."
        yield from (f"{name} dropped." for name in earlier)
    for key, tracker in (old.trackers | new.trackers).items():
        if key not in new.trackers:
            yield f"{tracker.name} is no longer tracked."
        elif key not in old.trackers:
            numbers = (after.values[each] for each in (key, f"{key}.max") if each in after.values)
            yield f"{tracker.name} is now tracked: {'/'.join(map(str, numbers))}."


def _changes(before: State, after: State, keys: list[str]) -> Iterator[Change]:
    for key in keys:
        definition = after.program.definitions.get(key) or before.program.definitions[key]
        if not definition.hidden and definition.role != "condition":
            old, new = (_brief(state, key) for state in (before, after))
            text = f"{definition.short} {old} → {new}"
            yield Change(key, definition.short, before.values.get(key), after.values.get(key), text)


def _brief(state: State, key: str) -> str:
    text = " ".join(shown(state, key).split()) if key in state.values else ""
    return text[:39] + "…" if len(text) > 40 else text or "none"


def _sheet_keys(rules: Rules) -> Iterator[str]:
    for section in rules.layout:
        parts = ["max", "temp"] if section.spec.style == "pools" else section.spec.parts
        for key in section.keys:
            yield key
            yield from (f"{key}.{fold(part)}" for part in parts)
