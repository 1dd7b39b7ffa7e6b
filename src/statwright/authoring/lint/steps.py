"""Steps that would be refused whoever took them, or that do nothing."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from statwright.authoring.lint.formulas import branch_results, lint_argument, require_catalogue_item
from statwright.errors import InputError, UnknownNameError
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Constant, Name
from statwright.language.types import ENTRY
from statwright.language.values import fold
from statwright.rules.compile.lists import EntryList
from statwright.rules.load.layers import bundled_ids
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import MoveSpec, SourceText, StepSpec
from statwright.rules.model.inputs import TRACKER_PARAMS, Input
from statwright.rules.model.procedures import Action, ActionCall, ActionStep, EditByName, PutEffect
from statwright.rules.rules import Rules


class StepLint:
    def __init__(self, rules: Rules, report: MistakeLog) -> None:
        self._rules, self._report = rules, report

    def actions(self, items: Iterable[tuple[EntryList, str]]) -> Iterator[tuple[Action, MoveSpec]]:
        """The actions and triggers of the game and these items, with how each was written."""
        rules, spec = self._rules, self._rules.spec
        yield from ((action, spec.actions[key]) for key, action in rules.actions.items())
        triggers = [each.trigger for each in rules.triggers.held]
        triggers += (each for effect in rules.effects.values() for each in effect.triggers)
        triggers += (each for owner in rules.lists.values() for each in owner.triggers)
        for owner, key in items:
            specs = owner.catalogue.spec(key).actions
            yield from ((each, specs[name]) for name, each in owner.catalogue.actions(key).items())
            triggers += owner.catalogue[key].triggers
        yield from ((each.action, each.written) for each in triggers)

    def lint(self, action: Action, spec: MoveSpec) -> None:
        # The action's own `set` and `says` are its last step.
        for step, written in zip(action.steps, [*spec.steps.values(), None], strict=False):
            for _, target, formula in step.assignments:
                stored = self._rules.inputs.get(target.key) if type(target) is Name else None
                with self._report.at((written or spec).at):
                    if stored:
                        lint_argument(stored, formula.node, None, self._rules)
            if written:
                with self._report.at(written.at):
                    self._step(step, written)

    def _step(self, step: ActionStep, spec: StepSpec) -> None:
        match step.instruction:
            case None if not (spec.set or step.says or step.told or step.hit or step.lets):
                raise InputError("This step does nothing. Give it a 'set', a 'do' or a 'says'.")
            case ActionCall(action=key, arguments=arguments):
                self._arguments(arguments, self._rules.actions[key].params)
            case PutEffect(changes=changes):
                for key, formula in changes.items():
                    ends = branch_results(formula.node)
                    if any(type(each) is Constant and each.value is False for each in ends):
                        raise InputError(f"An effect can switch '{key}' on, but not off.")
            case EditByName() as edit:
                self._edit(edit, spec)

    def _arguments(self, arguments: Mapping[str, Formula], params: Mapping[str, Input]) -> None:
        for key, formula in arguments.items():
            lint_argument(params[key], formula.node, formula.type, self._rules)

    def _edit(self, edit: EditByName, spec: StepSpec) -> None:
        name: SourceText = getattr(spec, edit.verb)
        is_plain = "{" not in name.text
        if edit.verb in ("change", "track") and not edit.arguments:
            raise InputError(f"'{edit.verb}' does nothing without 'with'.")
        # An overlay may take away an effect that its bundled game would end.
        if edit.verb == "end" and is_plain and name.at.file not in bundled_ids():
            with self._report.at(name.at):
                self._require_effect(name.text)
        elif edit.verb == "track":
            self._arguments(edit.arguments, TRACKER_PARAMS)
            if edit.name.type != ENTRY and (key := self._rules.names.find(name.text)):
                raise InputError(f"'{key}' is the game's own, not a tracker. Change it with 'set'.")
        elif edit.verb == "add":
            owner = self._rules.lists[edit.to]
            self._arguments(edit.arguments, owner.fields)
            if is_plain:
                self._require_addable(owner, name.text, edit.arguments)

    def _require_addable(self, owner: EntryList, name: str, given: Iterable[str]) -> None:
        if (item := owner.catalogue.find(name)) is None:
            require_catalogue_item(self._rules, owner.key, name)
        known = {"name", *given, *(owner.catalogue[item].fields if item else ())}
        for key, field in owner.fields.items():
            if field.required and key not in known:
                raise InputError(f"An entry in {owner.key} needs '{key}'. Add with.{key} = \"…\".")

    def _require_effect(self, name: str) -> None:
        rules, spellings = self._rules, {fold(name), fold(name.replace("_", " "))}
        known = [each.label for each in rules.effects.values()]
        known += [each.label for each in rules.definitions.values() if each.switchable]
        if fold(name) in rules.effects or spellings & set(map(fold, known)):
            return
        if (key := rules.names.find(name)) in rules.lasting_conditions:
            raise InputError(f"'{name}' is not an effect. To end it, write set.{key} = false.")
        for made in map(fold, self._effects_made_by_steps):
            # Where a name has {formulas}, only its two ends are known.
            start, brace, _ = made.partition("{")
            end = made.rpartition("}")[2]
            if made in spellings or (
                brace and any(each.startswith(start) and each.endswith(end) for each in spellings)
            ):
                return
        unknown = UnknownNameError.among("effect", name, [*known, *self._effects_made_by_steps])
        raise UnknownNameError(f"{unknown} One that players put on needs a place in [effects].")

    @cached_property
    def _effects_made_by_steps(self) -> list[str]:
        items = [(owner, key) for owner in self._rules.lists.values() for key in owner.catalogue]
        steps = (step for _, spec in self.actions(items) for step in spec.steps.values())
        return [step.effect.text for step in steps if step.effect and step.changes]
