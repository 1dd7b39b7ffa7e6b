"""What would go wrong in actions, checks and calculators."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import pairwise

from statwright.authoring.lint.formulas import always_read, lint_argument, lint_formula
from statwright.authoring.lint.steps import StepLint
from statwright.errors import ExpressionError, InputError
from statwright.language import types
from statwright.language.checker import TypeChecker
from statwright.language.resolved import Ask, Given, Local
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Constant, Node, Where
from statwright.language.types import Type
from statwright.rules.compile.formulas.calls import ROLES_IN_CHECKS
from statwright.rules.compile.formulas.formula_builder import KnownTypes
from statwright.rules.compile.lists import EntryList
from statwright.rules.load.mistakes import AlreadyReportedError, MistakeLog
from statwright.rules.load.spec import CheckSpec, ProcedureSpec, SourceText
from statwright.rules.model.contents import find_instances
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Action, Calculator, Check, FollowUp, Procedure
from statwright.rules.model.reserved import OPPONENT
from statwright.rules.rules import Rules


class ProcedureLint:
    def __init__(self, rules: Rules, report: MistakeLog) -> None:
        self._rules, self._report, self._steps = rules, report, StepLint(rules, report)

    def game(self, items: Iterable[tuple[EntryList, str]]) -> None:
        """Every procedure of the game's own, and those of these items."""
        rules, spec = self._rules, self._rules.spec
        for key, check in rules.checks.items():
            self._check(check, spec.checks[key])
        for key, calculator in rules.calculators.items():
            self._procedure(calculator, spec.calculators[key])
        for action, written in self._steps.actions(items):
            self._procedure(action, written)
            self._steps.lint(action, written)

    def _procedure(self, made: Procedure, spec: ProcedureSpec) -> None:
        places = {source.text: source.at for source in find_instances(spec, SourceText)}
        known = KnownTypes({key: param.type for key, param in made.params.items()})
        step_lets = (each for step in getattr(made, "steps", ()) for each in step.lets)
        known |= {name: each.type for name, each in (*made.lets, *step_lets) if each.type}
        needed, may_lack = _always_worked_out(made), _may_be_left_out(made)
        for formula in find_instances(made, Formula):
            # A template keeps its text, and a formula of the engine's own has none in the file.
            with self._report.at(places.get(formula.text, spec.at)):
                lint_formula(formula.node, self._rules)
                for ask in formula.asks:
                    self._ask(ask, known)
                for each in always_read(formula.node) if formula in needed else ():
                    if each.name in may_lack:
                        advice = f"Give it a default, or ask given({each.name}) first."
                        reason = f"'{each.name}' may be left out. {advice}"
                        raise ExpressionError(reason, each.column)

    def _ask(self, ask: Ask, known: Mapping[str, Type]) -> None:
        check, given = self._rules.checks[ask.check], dict(ask.keywords)
        roles = {key: Input(key=key, label=key, type=types.CHARACTER) for key in ROLES_IN_CHECKS}
        params = roles | check.params
        for key, node in given.items():
            if key in params:
                lint_argument(params[key], node, self._type_of(node, known), self._rules)
            elif not key.startswith(OPPONENT):
                raise ExpressionError(f"'{ask.check}' does not take '{key}'.", node.column)
        is_opposed = "against" in given and "against" not in check.params
        left_out = check.params.keys() - given.keys()
        left_out -= {"difficulty"} if is_opposed and check.against else set()
        missing = [key for key, each in check.params.items() if key in left_out and each.required]
        if missing:
            raise ExpressionError(f"'{ask.check}' needs {missing[0]}=….", ask.column)
        unknown = {key for key in left_out if _is_optional(check.params[key])}
        has_target = check.target and not check.target.locals_read & unknown
        is_decided = check.graded_success or check.succeeds or check.late_verdicts
        if ask.question != "check" and not (has_target or is_opposed or is_decided):
            reason = f"'{ask.check}' has no target here, so it can never succeed."
            raise ExpressionError(reason, ask.column)

    def _type_of(self, node: Node, known: Mapping[str, Type]) -> Type | None:
        """None where it reads the member that a step has reached."""
        with suppress(AlreadyReportedError):
            return TypeChecker(self._rules.program.types, known).type(node)
        return None

    def _check(self, check: Check, spec: CheckSpec) -> None:
        self._procedure(check, spec)
        grades = list(check.grades.items())
        for (key, grade), (after, _) in pairwise(grades):
            if type(grade.when.node) is Constant and grade.when.node.value:
                message = f"No roll gets this grade, since '{key}' comes first and takes them all."
                self._report.add(spec.grades[after].at, message)
        for key, follow_up in check.follow_ups.items():
            with self._report.at(spec.follow_ups[key].at):
                self._follow_up(follow_up, check)

    def _follow_up(self, follow_up: FollowUp, check: Check) -> None:
        if not (follow_up.rolls or follow_up.bonus or follow_up.action):
            raise InputError("This does nothing. Give it 'rolls', a 'bonus' or an action to 'do'.")
        for name, formula in follow_up.rolls.items():
            self._require_readable(name, formula, check)
        cost = self._rules.actions.get(follow_up.action)
        for key, param in cost.params.items() if cost else ():
            if given := follow_up.arguments.get(key):
                lint_argument(param, given.node, given.type, self._rules)
            elif param.required:
                raise InputError(f"'{follow_up.action}' needs '{key}'. Add with.{key} = \"…\".")

    def _require_readable(self, name: str, again: Formula, check: Check) -> None:
        """The check's formulas were typed for the first roll, which may have been a pool."""
        assert type(again.node) is Where
        for formula in (check.dice, *check.readings.values()):
            assert type(formula.node) is Where
            tree = Where(formula.node.body, (*again.node.rolls, (name, again.node.body)))
            known = KnownTypes({key: param.type for key, param in check.params.items()})
            known |= {key: each.type for key, each in check.lets if each.type}
            try:
                TypeChecker(self._rules.program.types, known, rolls=True).type(tree)
            except ExpressionError as error:
                raise InputError(f"The check cannot read '{name}' then. {error.reason}") from None


def _is_optional(param: Input) -> bool:
    return param.optional and param.default is None and param.formula is None


def _may_be_left_out(made: Procedure) -> set[str]:
    required = find_instances([each.that.node for each in made.requirements], Given)
    asked = {each.name for each in find_instances([*required], Local)}
    # An opponent stands in for a difficulty.
    asked |= {"difficulty"} if isinstance(made, Check) and made.against else set()
    # A let or a step's member hides a parameter of its name.
    asked |= dict(made.lets).keys()
    return {key for key, param in made.params.items() if _is_optional(param)} - asked


def _always_worked_out(made: Procedure) -> list[Formula | None]:
    found: list[Formula | None] = [*dict(made.lets).values()]
    found += [each.that for each in made.requirements]
    if isinstance(made, Check):
        found += [made.dice, made.bonus, made.succeeds, made.fails, *made.rolls.values()]
    elif isinstance(made, Calculator):
        found += made.gives.values()
    elif isinstance(made, Action):
        for step in (each for each in made.steps if not (each.each or each.lets)):
            own = [step.says, *(each.formula for each in step.assignments)]
            found += [step.when] if step.when else own
    return found
