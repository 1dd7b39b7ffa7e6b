"""Apply a row or a record to the character that it replaces, keeping what it does not mention."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from random import Random
from typing import Any

from statwright.character.build.creation import BuildResult, revise
from statwright.character.build.inputs import typed_values
from statwright.character.build.legality import review
from statwright.character.dice_source import DiceSource
from statwright.character.record import Entry, Record, Tracker
from statwright.character.state import State
from statwright.facade.character import Game
from statwright.language.values import fold, show_value
from statwright.rules.compile.methods import Method
from statwright.rules.model.inputs import read_name

KEPT_NOTICE = "In those that are replaced, what the file does not mention stays as it was."


class CharacterImporter:
    """Builds one character of a file: a new one, or over an `old` one of the same game."""

    def __init__(
        self, game: Game, method: Method, options: Sequence[str], old: Record | None, seeds: Random
    ) -> None:
        self.game, self._method, self._options = game, method, options
        self._dice = DiceSource(seeds.getrandbits(64))
        self.old = game.restore(old).state if old and old.ruleset == game.id else None
        # The entries of each list that the file fills, and the trackers if it has them.
        self.lists: dict[str, Sequence[Entry]] = {}
        self.trackers: dict[str, Tracker] | None = None
        self.notices: list[str] = []
        if old and not self.old:
            self.notices.append("The one that it replaces plays another game, so nothing is kept.")

    def blank(self, name: str) -> State:
        """A character of the game who has nothing of the file's."""
        made = self.game.draft(name, [{}], "entered", self._options, DiceSource(0))
        return self.game.accept(made, name).state

    def draft(self, name: str, typed: Mapping[str, Any], full: Collection[str] = ()) -> BuildResult:
        """`full` are the pools that the file says are full."""
        made = self._build(name, typed, full)
        made.review.downgrade_lenient_problems()
        return made

    def _build(self, name: str, typed: Mapping[str, Any], full: Collection[str]) -> BuildResult:
        method, new = self._method, list(chain(*self.lists.values()))
        if (start := self.old) is None:
            made = self.game.draft(name, [typed], method.key, self._options, self._dice)
            if (start := made.state) is None or not (new or self.trackers):
                return made
        record, reset = start.record, {start.rules.definitions[key].moved_key for key in full}
        if self.old and method.play:
            typed, increases = _changed_inputs(start, typed)
            reset |= increases
        names = {fold(entry.name) for entry in new}
        kept = (e for e in record.entries if e.list not in self.lists and fold(e.name) not in names)
        # A file's numbers have no effects in them, and an entered score includes its gains.
        start = start.replace(
            name=read_name(name, "A character's name"),
            inputs={key: value for key, value in record.inputs.items() if key not in reset},
            entries=(*kept, *new),
            trackers=record.trackers if self.trackers is None else self.trackers,
            effects=(),
            gains={} if method.play else record.gains,
        )
        options = self._options or None
        return revise(self.game.ruleset, start.with_grants(), typed, method.key, options)

    def finish(self, state: State) -> Record:
        """With the old one's effects and gains, and its method if the build still fits."""
        if (old := self.old) is None:
            return state.record
        state = state.replace(effects=old.record.effects, gains=old.record.gains)
        if not self._method.play:
            return state.record
        if _comparable_contents(state) == _comparable_contents(old):
            return old.record
        built = state.replace(method=old.record.method)
        if old.record.method in state.rules.methods and not review(built).problems:
            return built.record
        self.notices.append(
            f"Now '{self._method.key}', since the build does not fit '{old.record.method}'."
        )
        return state.record


def _changed_inputs(old: State, typed: Mapping[str, Any]) -> tuple[dict[str, Any], set[str]]:
    """The typed values that differ from the old ones, and the keys of the increases to reset.

    A file's score already includes its increases, so they would otherwise count twice.
    """
    rules, before = old.rules, typed_values(old)
    changed, increases = {}, set[str]()
    for name, value in typed.items():
        key = rules.names.find(name) or ""
        if key in before and (each := rules.definitions[key]).is_typed:
            # To type a value again could store an optional input that they are without.
            unset = each.moved_key not in old.frame.stored
            plain = (each.input or each.typed) and key not in rules.purses
            if (plain or unset) and str(value) == show_value(before[key]):
                continue
            held = rules.names.stat_inputs.get(key, ()) if each.written else ()
            increases.update(
                k for k in held if rules.inputs[k].play and rules.definitions[k].hidden
            )
        changed[name] = value
    return changed, increases


def _comparable_contents(state: State) -> object:
    record = state.record
    entries = {fold(entry.name): entry for entry in record.entries}
    return record.name, record.options, state.frame.stored, record.printed, record.trackers, entries
