"""A ruleset with its options applied: validated, typed and ready to run."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec

from statwright.errors import UnknownNameError
from statwright.language import types
from statwright.language.resolved import keys_read
from statwright.language.values import fold
from statwright.rules.compile.catalogue import Catalogue, starting_grants
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.conversion import make_conversion
from statwright.rules.compile.effects import condition_changes
from statwright.rules.compile.layout import make_layout
from statwright.rules.compile.lists import make_list
from statwright.rules.compile.methods import make_limits, make_method
from statwright.rules.compile.procedures.actions import make_actions
from statwright.rules.compile.table_checks import check_rolled_tables
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import FightSpec, Place, RulingSpec
from statwright.rules.model.contents import allow_lacking_picks
from statwright.rules.model.inputs import Input
from statwright.rules.model.names import look_up
from statwright.rules.model.program import FormulaEffect, Program, TrackerShape
from statwright.rules.model.triggers import Held, TriggerIndex
from statwright.rules.model.variations import ProgramWithEffects, ProgramWithTrackers

_MOST_VARIATIONS = 256
_PROCEDURES = ("actions", "checks", "calculators", "methods", "lists")


class Ruling(msgspec.Struct):
    key: str
    text: str
    reason: str
    # Keys of values, and names such as `checks.turn`.
    affects: frozenset[str]
    on_sheet: bool


class Rules:
    def __init__(self, table: Table, report: MistakeLog, family: str) -> None:
        # A game that comes from a snapshot has no need of these.
        from statwright.rules.compile.procedures.checks import make_calculator, make_check
        from statwright.rules.compile.procedures.fight import game_triggers, make_effect, make_fight

        # The id of the game that these rules are, or are a variant of.
        self.family = family
        spent = report.spent
        context = CompileContext(table, report)
        check_rolled_tables(context)
        self.removed = context.removed
        self.spec, self.names, self.definitions = context.spec, context.names, context.definitions
        spec = self.spec
        self.program = self._plain = Program(self.definitions, context.types, self.names)
        self.checks = context.checks = {key: make_check(key, context) for key in spec.checks}
        self.calculators = context.calculators = {
            k: make_calculator(k, context) for k in spec.calculators
        }
        self.actions = make_actions(context)
        catalogues: dict[str, Catalogue] = {}
        catalogues |= {key: Catalogue(key, catalogues, context) for key in spec.lists}
        self.lists = {key: make_list(key, catalogues, context) for key in spec.lists}
        for each in (*self.checks.values(), *self.calculators.values(), *self.actions.values()):
            allow_lacking_picks(each, each.params, context.resolver.asked_for)
        for owner in self.lists.values():
            allow_lacking_picks(owner, owner.fields, context.resolver.asked_for)
        self.grants = starting_grants(catalogues, context)
        # A game's own methods come before the one that every game has.
        self.methods = {
            key: make_method(key, spec.methods[key], context)
            for key in sorted(spec.methods, key=lambda key: key == "entered")
        }
        self.method = fold(spec.method) or next(iter(self.methods), "")
        with report.at(Place(spec.at.file, "method")):
            look_up("method", self.method, self.methods)
        self.limits = [
            limit for each in spec.limits.values() for limit in make_limits(each, context)
        ]
        self.layout = make_layout(context)
        self.subtitle = context.optional(spec.subtitle, types.TEXT, template=True)
        self.rulings = [self._make_ruling(key, each, context) for key, each in spec.rulings.items()]
        self.conversion = make_conversion(spec.conversion, context) if spec.conversion else None
        self.effects = {key: make_effect(key, each, context) for key, each in spec.effects.items()}
        self.fight = make_fight(spec.fight or FightSpec(), self.layout, context)
        gainable = (each for effect in self.effects.values() for each in effect.triggers)
        self.triggers = TriggerIndex(map(Held, game_triggers(context)), gainable)
        self.carried, self.carried_to_checks = condition_changes(self._plain, context)
        self._compile_condition_changes(context)
        # A measure of the work in one pass over the formulas.
        self.terms = context.resolver.terms + len(self.definitions)
        self.cost_to_load = report.spent - spent
        self._variations: dict[Any, Program] = {}

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """Everything that a character stores, by key."""
        return {key: each.input for key, each in self.definitions.items() if each.input}

    @cached_property
    def defaults(self) -> Mapping[str, Any]:
        """What is stored for a character who gives nothing."""
        return {
            key: each.default for key, each in self.inputs.items() if key not in self.names.optional
        }

    @cached_property
    def optional_stats(self) -> dict[str, dict[str, Any]]:
        """For each input of an optional stat, the defaults that giving it brings in."""
        found: dict[str, dict[str, Any]] = {}
        for stat, keys in self.names.stat_inputs.items():
            if self.names.needs_score(stat):
                defaults = {k: self.inputs[k].default for k in keys if not self.inputs[k].optional}
                found |= dict.fromkeys(keys, defaults)
        return found

    @cached_property
    def fractional(self) -> frozenset[str]:
        """Inputs that may hold a fraction, which is stored as text."""
        return frozenset(key for key, each in self.inputs.items() if each.type.kind == "number")

    @cached_property
    def inputs_with_usual_range(self) -> list[Input]:
        return [each for each in self.inputs.values() if each.usual and each.type.numeric]

    @cached_property
    def plain_scores(self) -> frozenset[str]:
        """Scores that are bare numbers. A stat keeps its gains in parts of its own."""
        scores = (score for method in self.methods.values() for score in method.scores)
        bare = (self.inputs[score.key] for score in scores if score.key == score.input)
        return frozenset(each.key for each in bare if each.type.numeric) - self.rolled_for_play

    @cached_property
    def rolled_for_play(self) -> frozenset[str]:
        """Inputs such as gold, which a method starts off and has no more say in."""
        rolled = (score.input for method in self.methods.values() for score in method.rolled)
        return frozenset(key for key in rolled if self.inputs[key].play)

    @cached_property
    def has_limits_in_play(self) -> bool:
        return any(not (limit.methods or limit.notice) for limit in self.limits)

    @cached_property
    def purses(self) -> frozenset[str]:
        """The values that list entries are paid from."""
        sources = [each.paid_from for each in self.lists.values() if each.paid_from]
        return frozenset(key for source in sources for key in keys_read(source))

    @cached_property
    def conditions(self) -> list[str]:
        return [key for key, each in self.definitions.items() if each.role == "condition"]

    @cached_property
    def lasting_conditions(self) -> list[str]:
        return [key for key in self.conditions if key in self.inputs]

    @cached_property
    def has_immunities(self) -> bool:
        of_conditions = any(self.definitions[key].unless for key in self.conditions)
        return of_conditions or any(each.unless for each in self.effects.values())

    @cached_property
    def laid_out(self) -> list[str]:
        """The keys that the layout shows, with the parts that it would show of each, in order."""
        found = []
        for section in self.layout:
            parts = ["max", "temp"] if section.spec.style == "pools" else section.spec.parts
            for key in section.keys:
                found += [key, *(f"{key}.{fold(part)}" for part in parts)]
        return found

    def rulings_on(self, *subjects: str) -> list[Ruling]:
        return [ruling for ruling in self.rulings if not ruling.affects.isdisjoint(subjects)]

    def variation(
        self, trackers: tuple[TrackerShape, ...], effects: Sequence[FormulaEffect] = ()
    ) -> Program:
        """The program for a character with these trackers and formula effects."""
        if not (trackers or effects):
            return self.program
        key = (trackers, *sorted((each.offer_key, repr(each.suspended)) for each in effects))
        if (program := self._variations.get(key)) is None:
            program = self.program
            ranked = {(each.key, each.type) for each in effects if each.type}
            if any((each.key, each.type) in ranked for each in self.carried):
                # Only the best of a type counts, so rivals must be worked out together.
                program, effects = self._plain, [*self.carried, *effects]
            program = ProgramWithTrackers(program, trackers) if trackers else program
            program = ProgramWithEffects(program, effects) if effects else program
            if len(self._variations) >= _MOST_VARIATIONS:
                self._variations.clear()
            self._variations[key] = program
        return program

    def _make_ruling(self, key: str, spec: RulingSpec, context: CompileContext) -> Ruling:
        affects: list[str] = []
        for name in map(fold, spec.affects):
            section, _, member = name.partition(".")
            with context.report.at(spec.at.child("affects")):
                if name in context.removed or member in context.removed:
                    continue
                if section not in _PROCEDURES or name in self.definitions:
                    affects += context.members([name])
                elif member in getattr(self, section):
                    affects.append(name)
                else:
                    raise UnknownNameError.among(section[:-1], member, getattr(self, section))
        return Ruling(key, spec.text, spec.reason, frozenset(affects), spec.on_sheet)

    def _compile_condition_changes(self, context: CompileContext) -> None:
        if not context.report.clean:
            self.carried = []
        elif self.carried:
            with context.report.at(self.definitions[self.carried[0].condition].at):
                # Everyone has these, so they are compiled into the sheet itself.
                carrying = ProgramWithEffects(self._plain, self.carried)
                self.program = Program(carrying.definitions, carrying.types, self.names)
