"""Turn typed `key=value` pairs into stored inputs, and stored inputs back into such pairs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from statwright.character.build.printed import (
    PREFIX,
    PrintedOffset,
    is_printable,
    printed_name,
    with_printed,
)
from statwright.character.record import StoredValue
from statwright.character.state import State, store_input
from statwright.errors import InputError, Problem, Remedy, StatwrightError
from statwright.language.syntax.tree import Value
from statwright.language.values import fold, show_value
from statwright.rules.compile.definitions import Definition
from statwright.rules.model.inputs import Input, read_number, read_text
from statwright.rules.rules import Rules


class InputReader:
    """Reads typed inputs. Each error is added to `problems`, and reading goes on.

    `allow_printed` lets derived numbers be given too, which makes sense for one character only.
    """

    def __init__(
        self,
        rules: Rules,
        inputs: Mapping[str, StoredValue],
        *,
        play: bool,
        allow_printed: bool = False,
    ) -> None:
        self.rules, self.inputs = rules, dict(inputs)
        self.play, self.allow_printed = play, allow_printed
        self.problems: list[Problem] = []
        # The inputs of play that may be typed even without `play`.
        self.starting: set[str] = set()
        # The inputs that were typed, or tried.
        self.given: set[str] = set()
        self._current_values: dict[str, Any] = {}
        self._adjusted: set[str] = set()
        self._printed: dict[str, Any] = {}

    def enter(self, typed: Mapping[str, Any]) -> None:
        """Groups are set first, then single inputs, then stats, whose notation may touch both."""
        queue: list[tuple[int, Definition, Any]] = []
        named: set[str] = set()
        for name, value in typed.items():
            with self.collect_errors(name := str(name)):
                if not self.rules.names.find(name) and (group := self.rules.names.tagged(name)):
                    # A group never brings in an optional stat.
                    keys = [key for key in group if key not in self.rules.names.optional]
                    queue += [(0, self.rules.definitions[key], value) for key in keys]
                    continue
                if fold(name).startswith(PREFIX) and not self.rules.names.find(name):
                    key = self.rules.names.key(fold(name).removeprefix(PREFIX))
                    self._enter_printed(self.rules.definitions[key], value)
                    continue
                definition = self.rules.definitions[self.rules.names.key(name)]
                if definition.key in named:
                    raise InputError(f"{definition.label} is given twice.")
                named.add(definition.key)
                queue.append((1 if definition.input else 2, definition, value))
        for _, definition, value in sorted(queue, key=lambda item: item[0]):
            with self.collect_errors(definition.key):
                self._enter(definition, value)
        optional = self.rules.optional_stats.keys() & self.inputs.keys()
        for stat in sorted({self.rules.definitions[key].stat for key in optional}):
            held = [key for key in self.rules.names.stat_inputs[stat] if key in self.inputs]
            if all(self.rules.inputs[key].play for key in held):
                label = self.rules.definitions[stat].label
                self.problems.append(
                    Problem(f"There is no {label} yet. Give it a score.", held[0], kind="missing")
                )

    def finish(self, state: State) -> State:
        """Set what depends on the rest of the sheet: printed numbers, and a pool's points left."""
        if not (waiting := self._current_values.keys() | self._printed.keys()):
            return state
        # Each after those that it reads, since a printed maximum moves the points left.
        for key in [key for key in state.program.types if key in waiting]:
            with self.collect_errors(key):
                if key in self._current_values:
                    state = _with_current_value(
                        state, state.definition(key), self._current_values[key]
                    )
                else:
                    state = with_printed(
                        state, key, self._printed[key], self.given | self._adjusted
                    )
        return state

    @contextmanager
    def collect_errors(self, key: str) -> Iterator[None]:
        try:
            yield
        except StatwrightError as error:
            self.problems.append(error.with_key(key).problem)

    def _enter(self, definition: Definition, typed: Any) -> None:
        key, rules = definition.key, self.rules
        target = definition.input or rules.inputs.get(definition.typed)
        if not definition.is_typed or (self.allow_printed and _takes_only_words(rules, key, typed)):
            self._enter_printed(definition, typed)
            return
        moved = target or rules.inputs.get(definition.moved_key)
        if moved and moved.play and not (self.play or moved.key in self.starting):
            raise InputError(f"{definition.label} comes from play. Use the method 'entered'.")
        if (
            _is_blank(typed)
            and key in rules.names.optional
            and ((target and target.optional) or key == definition.stat)
        ):
            for stored in rules.names.stat_inputs.get(key, [key]):
                self.inputs.pop(stored, None)
            return
        if moved:
            (self.given if target else self._adjusted).add(moved.key)
        if definition.notations:
            self._store(self._read_notation(definition, typed, target))
        elif target:
            self._store({target.key: typed})
            if key in rules.purses:
                self._current_values[key] = typed
        else:
            self._current_values[key] = typed

    def _enter_printed(self, definition: Definition, typed: Any) -> None:
        label = definition.label
        if definition.is_typed and not is_printable(definition):
            raise InputError(f"{label} is not worked out, so type it by its own name.")
        if not (self.allow_printed and is_printable(definition)):
            raise InputError(f"{label} is worked out from other values; it is not typed.")
        if not (self.play or _is_blank(typed)):
            raise InputError(
                f"{label} is worked out from other values.",
                remedy=Remedy("method", ("entered",), "give it as printed"),
            )
        self._printed[definition.key] = PrintedOffset(None) if _is_blank(typed) else typed

    def _read_notation(
        self, definition: Definition, typed: Any, target: Input | None
    ) -> dict[str, Any]:
        number = read_number(typed)
        keeps_text = definition.input and not definition.type.numeric
        # In a text, such as dice, the sign of "+2" has a meaning.
        text = read_text(typed, definition.label) if number is None or keeps_text else str(number)
        for notation in definition.notations:
            if (found := notation.read(text, self.inputs)) is not None:
                return ({definition.key: text} if keeps_text else {}) | found
        if target and number is not None:
            # A fraction is left as it was typed, which is how a refusal should quote it.
            return {target.key: number if number.denominator == 1 else typed}
        forms = [notation.about for notation in definition.notations]
        forms = ["a whole number"] * bool(target and target.type.numeric) + forms
        forms_text = "; ".join(dict.fromkeys(forms))
        raise InputError(f"{definition.label} cannot be '{text}'. It takes: {forms_text}.")

    def _store(self, typed: Mapping[str, Any]) -> None:
        read = {key: self.rules.inputs[key].read(value) for key, value in typed.items()}
        for key, value in read.items():
            store_input(self.inputs, self.rules.inputs[key], value)


def _takes_only_words(rules: Rules, key: str, typed: Any) -> bool:
    """Whether this is a number for a value, such as a trained skill, that is set by a word."""
    definition = rules.definitions[key]
    target = rules.inputs.get(definition.typed)
    if not (target and target.choices and is_printable(definition)) or definition.notations:
        return False
    known = [*target.choices, *target.named]
    return read_number(typed) is not None and fold(str(typed)) not in known


def _is_blank(typed: Any) -> bool:
    return typed is None or (isinstance(typed, str) and fold(typed) in ("", "none"))


def _with_current_value(state: State, definition: Definition, typed: Any) -> State:
    key = definition.key
    if not definition.input:
        number = Input(key=key, label=definition.label, type=definition.type).read(typed)
        return state.with_inputs(dict([input_change(state, definition, number)]))
    # The number typed is what is left after purchases, and before any effect.
    paid = sum(each.cost for each in state.purchases if each.key == key)
    return state.with_inputs({key: state.frame.stored[key] + paid}) if paid else state


def input_change(state: State, definition: Definition, value: Any) -> tuple[str, Value]:
    """The input to store so that this value comes to be in use. No effect is baked in."""
    stored, key = state.frame.stored, definition.key
    if definition.stat:
        state.definition(definition.stat)
    if definition.input:
        if definition.type.numeric and key in stored:
            value = stored[key] + value - state.values[key]
        return key, definition.input.read(value)
    assert definition.adjusts
    moved, direction = definition.adjusts
    state.definition(key)
    if not definition.type.numeric:
        return moved, state.rules.inputs[moved].read(value)
    if moved not in stored:
        # The value may work differently once this optional input is there.
        state = state.with_inputs({moved: 0})
    try:
        return moved, state.rules.inputs[moved].read(
            stored.get(moved, 0) + direction * (value - state.values[key])
        )
    except InputError as error:
        most = state.values.get(f"{key}.max", value)
        why = f"the maximum, '{key}.max', is {show_value(most)}." if value > most else error
        raise InputError(f"{definition.label} cannot be {show_value(value)}: {why}") from None


def typed_values(state: State, *, play: bool = True) -> dict[str, Value]:
    """What to type to get this character again, without its effects, entries or trackers.

    With `play`, scores are permanent ones, and the state of play and printed numbers are included,
    for the method `entered`. Without, scores are as they were at creation, which `edit` corrects.
    """
    known = state.rules.inputs
    state = state.without_effects()
    if not play:
        state = state.as_created()
        inputs = state.record.inputs
        state = state.replace(
            inputs={k: v for k, v in inputs.items() if not (k in known and known[k].play)}
        )
    typed, brought = {}, state.rules.names.present_by_formula & state.values.keys()
    if brought:
        # The pools that only an entry brings go with the entries.
        brought -= state.replace(entries=()).values.keys()
    for key, definition in state.rules.definitions.items():
        if definition.hidden or key not in state.values or definition.stat in brought:
            continue
        if definition.written:
            written = definition.written(state.frame)
            typed[key] = written if (number := read_number(written)) is None else number
        elif definition.typed:
            typed[key] = state.values[definition.typed]
        elif stored := known.get(definition.moved_key):
            owner = state.rules.definitions.get(definition.stat)
            if (play or not stored.play) and not (owner and owner.typed == key):
                typed[key] = state.values[key]
    for key in state.record.printed if play else ():
        if key in state.values and is_printable(definition := state.program.definitions[key]):
            typed[printed_name(definition)] = state.values[key]
    return typed
