"""How a number came about: its formula, shown with the values that the sheet already has."""

from collections import deque
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from statwright.character.drawing import effect_lines, switched_off
from statwright.character.entries import find_entry, list_label
from statwright.character.sheet import EffectLine
from statwright.character.state import State
from statwright.language import resolved, tree
from statwright.language.compiler import Formula
from statwright.language.operators import SUMS
from statwright.language.printer import show
from statwright.language.tree import Chain, Constant, Label, Name, Node, Value
from statwright.language.values import show_value
from statwright.rules.definitions import Definition
from statwright.rules.program import FormulaEffect
from statwright.rules.rules import Ruling

_MOST_STEPS = 40


class Step(Struct, kw_only=True):
    key: str
    label: str
    value: Value
    # Empty for a plain stored input.
    formula: str = ""
    # The formula with its values written in. It is itself a formula, which gives `value`.
    working: str = ""
    # The conditions that chose this branch of the formula.
    because: list[str] = []


class Explanation(Struct, kw_only=True):
    key: str
    label: str
    about: str
    value: Value
    # The value's own step, then those of the values that it reads, nearest first.
    steps: list[Step]
    effects: list[EffectLine]
    rulings: list[Ruling]
    steps_left_out: int = 0

    def __str__(self) -> str:
        lines = [f"{self.label} = {show_value(self.value)}", *filter(None, [self.about])]
        for step in self.steps:
            if step.formula:
                forms = dict.fromkeys([step.formula, step.working, show_value(step.value)])
                line = " = ".join([step.key, *forms])
                lines += (
                    ["", line] if len(line) < 80 else ["", step.key, *(f"  = {f}" for f in forms)]
                )
                lines += [f"  because {reason}" for reason in step.because]
        if given := [step for step in self.steps if not step.formula]:
            lines += ["", "Stored: " + ", ".join(f"{s.key} {show_value(s.value)}" for s in given)]
        if self.steps_left_out:
            lines.append(f"…and {self.steps_left_out} more. Explain any of the above to go on.")
        lines += [f"Effect: {effect}" for effect in self.effects]
        lines += [f"Ruling: {ruling.text} {ruling.reason}".strip() for ruling in self.rulings]
        return "\n".join(lines)


def explain(state: State, name: str) -> Explanation:
    if not state.program.names.find(name) and find_entry(state, name):
        return _explain_entry(state, name)
    subject = state.definition(name)
    steps, seen = _steps(state, [subject.key])
    return Explanation(
        key=subject.key,
        label=subject.label,
        about=subject.about or subject.text,
        value=state.values[subject.key],
        steps=steps,
        effects=effect_lines(state, lambda each: each.key in seen),
        rulings=state.rules.rulings_on(*seen),
        steps_left_out=len(seen) - len(steps),
    )


def _steps(state: State, keys: list[str]) -> tuple[list[Step], set[str]]:
    steps: list[Step] = []
    seen, pending = set(keys), deque(keys)
    while pending:
        definition = state.program.definitions[pending.popleft()]
        reads = definition.reads
        if len(steps) < _MOST_STEPS:
            reading = _Reading(state)
            steps.append(reading.step(definition))
            reads = reading.reads
        fresh = [key for key in dict.fromkeys(reads) if key not in seen and key in state.values]
        seen.update(fresh)
        pending.extend(fresh)
    return steps, seen


def _explain_entry(state: State, name: str) -> Explanation:
    entry = find_entry(state, name)
    assert entry
    own: list[Step] = []
    reads: list[str] = []
    about = ""
    for each, owner, fields in state.entries():
        if each is not entry:
            continue
        about = owner.about
        if entry.changes and not fields["active"]:
            about = f"Switched off. When active: {', '.join(switched_off(state, entry))}."
        formulas = {key: value.formula for key, value in owner.values.items()}
        for key, formula in (formulas | {"cost": owner.cost, "bonus": owner.bonus}).items():
            if formula:
                reading = _Reading(state, fields)
                own.append(reading.worked(key, key, formula(state.frame, fields), formula.node))
                reads += reading.reads
        reads += [
            fields[key] for key, field in owner.fields.items() if field.picks and key in fields
        ]
        own += [Step(key=k, label=k, value=v) for k, v in fields.items() if k != "name" and v != ""]
    steps, seen = _steps(state, [key for key in dict.fromkeys(reads) if key in state.values])
    return Explanation(
        key=entry.name,
        label=entry.name,
        about=about,
        value=f"an entry in {list_label(state, entry)}",
        steps=own + steps,
        effects=effect_lines(state, lambda each: each.name == entry.name or each.key in seen),
        rulings=state.rules.rulings_on(f"lists.{entry.list}", *seen),
    )


class _Reading:
    """Rewrites one resolved formula as two plain ones: with names, and with values."""

    def __init__(self, state: State, params: Any = None) -> None:
        self._state, self._params = state, params
        self._because: list[str] = []
        self.reads: list[str] = []

    def step(self, definition: Definition) -> Step:
        key = definition.label if ":" in definition.key else definition.key
        return self.worked(
            key, definition.label, self._state.values[definition.key], definition.node
        )

    def worked(self, key: str, label: str, value: Value, node: Node) -> Step:
        taken = self._taken(node)
        self.reads[:0] = resolved.keys_read(taken)
        if isinstance(taken, resolved.Stored) and taken.key == key:
            return Step(key=key, label=label, value=value)
        formula, working = show(self._named(taken)), show(self._valued(taken))
        return Step(
            key=key,
            label=label,
            value=value,
            formula=formula,
            working=working,
            because=self._because,
        )

    def _value(self, node: Node) -> Any:
        return Formula(node)(self._state.frame, self._params)

    def _taken(self, node: Node) -> Node:
        """The formula without the branches not taken, or the effects that there are none of."""
        match node:
            case tree.If():
                for condition, result in node.branches:
                    holds = self._value(condition)
                    self.reads += resolved.keys_read(condition)
                    self._because.append(f"{show(self._named(condition))} is {str(holds).lower()}")
                    if holds:
                        return self._taken(result)
                return self._taken(node.otherwise)
            case tree.Logic():
                for count, operand in enumerate(node.operands, start=1):
                    if self._value(operand) == (node.operator == "or"):
                        node = tree.Logic(node.operator, node.operands[:count])
                        break
            case Chain():
                terms = [(sign, self._taken(term)) for sign, term in [("", node.first), *node.rest]]
                return self._tidied(terms)
            case resolved.Part():
                return Name(node.keys[self._value(node.selector)])
            case resolved.Each() | resolved.Given():
                return node
        return tree.map_children(node, self._taken)

    def _tidied(self, terms: list[tuple[str, Node]]) -> Node:
        """The chain without the effects that there are none of."""
        if terms[1][0] in SUMS:
            terms[0] = ("+", terms[0][1])
            kept = [(sign, term) for sign, term in terms if not self._empty(term)]
            terms = kept if kept and kept[0][0] == "+" else terms
        return _chain(terms)

    def _empty(self, node: Node) -> bool:
        return isinstance(node, resolved.Adjustment) and not self._terms(node)

    def _terms(self, node: resolved.Adjustment) -> list[tuple[str, Any]]:
        terms = [
            (each.name, each.applied)
            for each in self._state.contributions
            if each.key == node.key and not isinstance(each.applied, FormulaEffect)
            if node.source != ("passing" if each.lasting else "lasting")
        ]
        if node.source == "net":
            terms += [
                (p.name, -p.cost) for p in self._state.purchases if p.key == node.key and p.cost
            ]
        return terms

    def _named(self, node: Node) -> Node:
        match node:
            case Label(operand=Name(key=key)) if ":" in key:
                return Name(node.text.casefold())
            case resolved.Stored():
                return tree.Call("stored", (Name(node.key),))
            case resolved.Adjustment():
                bought = node.source == "net" and node.key in self._state.rules.purses
                words = {"lasting": "lasting_effects", "passing": "passing_effects"}
                return Name(
                    "purchases_and_effects" if bought else words.get(node.source, "effects")
                )
            case resolved.Local() | resolved.Field():
                return Name(node.name)
            case resolved.Part(selector=resolved.Local(name=name) | resolved.Field(name=name)):
                return Name(f"{name}.{node.part}".rstrip("."))
            case resolved.Given():
                return tree.Call("given", (self._named(node.operand),))
            case resolved.Apply(name=""):
                return self._named(node.arguments[0])
            case resolved.Apply():
                return tree.Call(node.name, _spread(node.arguments, self._named))
        return tree.map_children(node, self._named)

    def _valued(self, node: Node) -> Node:
        match node:
            case resolved.Adjustment():
                return _sum(self._terms(node))
            case resolved.Apply(name="sum", arguments=[resolved.Each() as each]):
                names = [fields["name"] for fields in self._state.frame.lists[each.list]]
                return _sum([t for t in zip(names, self._value(each), strict=True) if t[1]])
            case (
                Name() | resolved.Stored() | resolved.Local() | resolved.Given() | resolved.Apply()
            ):
                return Constant(self._value(node))
            case Chain():
                terms = [("+", node.first), *node.rest]
                return _chain([(sign, self._valued(term)) for sign, term in terms])
        return tree.map_children(node, self._valued)


def _spread(arguments: tuple[Node, ...], change: Callable[[Node], Node]) -> tuple[Node, ...]:
    spread: list[Node] = []
    for each in arguments:
        if isinstance(each, resolved.Each):
            spread += [Name(each.list), change(each.body)]
        else:
            spread.append(change(each))
    return tuple(spread)


def _sum(terms: list[tuple[str, Any]]) -> Node:
    labelled: list[tuple[str, Node]] = [("+", Label(Constant(n), name)) for name, n in terms]
    return _chain(labelled) if terms else Constant(0)


def _chain(terms: list[tuple[str, Node]]) -> Node:
    """As it would be written by hand: `a + (b + -2 [Curse])` becomes `a + b - 2 [Curse]`."""
    rest: list[tuple[str, Node]] = []
    for sign, term in terms[1:]:
        if sign == "+" and isinstance(term, Chain) and term.rest[0][0] in SUMS:
            rest += [("+", term.first), *term.rest]
        else:
            rest.append((sign, term))
    for index, (sign, term) in enumerate(rest):
        match sign, term:
            case "+", Label(operand=Constant(value=int(amount)), text=name) if amount < 0:
                rest[index] = ("-", Label(Constant(-amount), name))
    return Chain(terms[0][1], tuple(rest)) if rest else terms[0][1]
