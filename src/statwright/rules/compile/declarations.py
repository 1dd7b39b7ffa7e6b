"""List what a ruleset declares, before any formula is read."""

from collections.abc import Iterator, Mapping

from msgspec import Struct, structs

from statwright import limits
from statwright.errors import InputError
from statwright.language import types
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.formulas.calls import RESERVED
from statwright.rules.compile.formulas.entry_reads import BLANKS
from statwright.rules.compile.symbol_dice import add_die
from statwright.rules.compile.tables import make_table
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import (
    ConditionSpec,
    InputSpec,
    KindSpec,
    ListSpec,
    Place,
    RulesetSpec,
    ValueSpec,
)
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.names import EntryShape, LookupTable, Names, Pick, look_up
from statwright.rules.model.reserved import OPPONENT, THEN

_TYPES = {t.kind: t for t in (types.WHOLE, types.NUMBER, types.FLAG, types.TEXT, types.DICE)}
_EVERY_ENTRY = {
    "name": Input(key="name", label="Name", type=types.TEXT),
    "active": Input(key="active", label="Active", type=types.FLAG, default=True),
    "notes": Input(key="notes", label="Notes", type=types.TEXT, default=""),
}


class Declaration(Struct, frozen=True):
    key: str
    spec: InputSpec | ValueSpec | ConditionSpec
    label: str
    short: str
    # The stat that this is, or is a part of.
    stat: str = ""
    part_label: str = ""
    # The value with `of` whose choice this holds.
    selects_for: str = ""


def declare(spec: RulesetSpec, report: MistakeLog) -> tuple[dict[str, Declaration], Names]:
    declared: dict[str, Declaration] = {}
    names = Names()
    for name, check in spec.checks.items():
        names.checks[name] = {key: bool(param.of) for key, param in check.params.items()}
        names.checks[name] |= dict.fromkeys([*check.rolls, *[THEN] * bool(check.follow_ups)], False)
        theirs = spec.checks.get(fold(check.opposed), check)
        opposing = dict.fromkeys(["modifier", "roll", *theirs.rolls], False)
        opposing |= {key: bool(param.of) for key, param in theirs.params.items()}
        names.checks[name] |= {OPPONENT + key: picks for key, picks in opposing.items()}
    for each in _with_selectors(_declarations(spec)):
        if each.key in declared:
            other = declared[each.key].spec.at.key
            report.add(each.spec.at, f"This name is taken by {other}. Rename one, or remove one.")
            continue
        if len(declared) >= limits.RULESET_VALUES:
            message = f"A ruleset has at most {limits.RULESET_VALUES:,} values."
            raise report.stop(Place(), message)
        declared[each.key] = each
        _register(each, names)
    report.spend(len(declared))
    report.cost_of_mistake = len(declared) + sum(map(len, declared)) // 4
    for old, new in spec.renamed.items():
        if fold(new) in declared:
            names.aliases.setdefault(old, fold(new))
    # Known by name first, since a field may name any of them.
    names.lists = dict.fromkeys(spec.lists, EntryShape({}, {}))
    for each in declared.values():
        _register_pick(each, declared, names, report)
    for name, rows in spec.tables.items():
        # A table with a mistake keeps its name, so that its uses are not reported too.
        names.tables[name] = LookupTable({}, types.WHOLE, {})
        with report.at(Place(key=f"tables.{name}")):
            if name in RESERVED:
                raise InputError(f"{name}(…) is a function already. Give the table another name.")
            names.tables[name] = make_table(rows)
        report.spend(2 * len(names.tables[name].cells))
    for name, die in spec.dice.items():
        report.spend(len(die.faces) ** 2 // 100 + len(die.faces))
        with report.at(die.at):
            add_die(name, die, names)
    for name, entries in spec.lists.items():
        names.lists[name] = _entry_shape(entries, names, report)
    return declared, names


def _declarations(spec: RulesetSpec) -> Iterator[Declaration]:
    for key, stat in spec.stats.items():
        label = stat.label or title(key)
        short = stat.short or label
        yield Declaration(key, stat, label, short, key)
        for name, part in _members(stat):
            part_label = part.label or name.replace("_", " ")
            # A part that a bare number sets is, to the player, the stat itself.
            full = label if name == stat.typed else f"{label} {part_label}"
            yield Declaration(f"{key}.{name}", part, full, f"{short} {part_label}", key, part_label)
    for key, member in _members(spec):
        label = member.label or title(key)
        yield Declaration(key, member, label, getattr(member, "short", "") or label)


def _with_selectors(declarations: Iterator[Declaration]) -> Iterator[Declaration]:
    """A value with `of` keeps the key that it chose in a hidden part."""
    for each in declarations:
        yield each
        if isinstance(spec := each.spec, ValueSpec) and spec.of:
            own = ValueSpec(at=spec.at, formula=spec.formula, when=spec.when, hidden=True)
            yield structs.replace(each, key=f"{each.key}.key", spec=own, selects_for=each.key)


def _register_pick(
    each: Declaration, declared: Mapping[str, Declaration], names: Names, report: MistakeLog
) -> None:
    spec = declared[each.selects_for].spec if each.selects_for else each.spec
    is_input = isinstance(spec, InputSpec) and spec.of and not spec.count
    if (each.selects_for or is_input) and not isinstance(spec, ConditionSpec):
        key, choices = each.selects_for or each.key, []
        # An input's mistake is reported when the input is made.
        with (MistakeLog("") if is_input else report).at(spec.at.child("of")):
            choices = names.members(spec.of, report)
        names.picks[key] = Pick(each.key, tuple(choices))
        if each.selects_for and not names.optional.isdisjoint(choices):
            names.optional.add(key)


def _members(
    owner: KindSpec | RulesetSpec,
) -> Iterator[tuple[str, InputSpec | ValueSpec | ConditionSpec]]:
    yield from owner.inputs.items()
    yield from owner.values.items()
    yield from owner.conditions.items()


def _register(each: Declaration, names: Names) -> None:
    names.labels[each.key] = each.label
    if each.stat in ("", each.key):
        for alias in (each.label, each.short):
            names.aliases.setdefault(fold(alias), each.key)
    for alias in getattr(each.spec, "aliases", ()):
        names.aliases.setdefault(fold(alias), each.key)
    for tag in dict.fromkeys(map(fold, getattr(each.spec, "tags", ()))):
        names.tags.setdefault(tag, []).append(each.key)
    if isinstance(each.spec, ConditionSpec):
        names.conditions.add(each.key)
    if each.stat and isinstance(each.spec, InputSpec):
        names.stat_inputs.setdefault(each.stat, []).append(each.key)
    if isinstance(each.spec, InputSpec) and (kind := _type_of(each.spec)).numeric:
        names.numbers[each.key] = kind
    optional = getattr(each.spec, "optional", False)
    is_stored = isinstance(each.spec, InputSpec)
    if each.stat in names.optional and not (is_stored and each.stat in names.present_by_formula):
        optional = True
    if optional or (isinstance(each.spec, ValueSpec) and each.spec.when):
        names.optional.add(each.key)
        inputs = getattr(each.spec, "inputs", {}).values()
        if inputs and not optional and all(part.play or part.temporary for part in inputs):
            names.present_by_formula.add(each.key)


def _entry_shape(spec: ListSpec, names: Names, report: MistakeLog) -> EntryShape:
    fields = {}
    for key, field in spec.inputs.items():
        if key in _EVERY_ENTRY:
            report.add(field.at, f"Every entry already has a field called '{key}'.")
        if field.formula:
            report.add(field.formula.at, "A field has a 'default'. Formulas go under 'values'.")
        if owner := _list_named(field, names):
            fields[key] = make_input(key, structs.replace(field, of=[], type="text"), names, report)
            fields[key].entry_of = owner
        else:
            fields[key] = make_input(key, field, names, report)
    return EntryShape(fields | _EVERY_ENTRY, spec.values)


def _list_named(spec: InputSpec, names: Names) -> str:
    """The list that its `of` names, if that is all that it names."""
    match spec.of:
        case [name] if fold(name) in names.lists and not (names.find(name) or names.tagged(name)):
            return fold(name)
    return ""


def make_input(
    key: str,
    spec: InputSpec,
    names: Names,
    report: MistakeLog,
    label: str = "",
    *,
    stored: bool = False,
) -> Input:
    """A stored input always has a default; a parameter or field without one is required."""
    made = Input(
        key=key,
        label=label or spec.label or title(key),
        about=spec.about,
        type=_type_of(spec),
        optional=spec.optional,
        min=spec.min,
        max=spec.max,
        unusual=spec.unusual,
        play=spec.play or spec.temporary,
        temporary=spec.temporary,
        hidden=spec.hidden,
    )
    with report.at(spec.at):
        _add_choices(made, spec, names, report)
        report.spend(len(made.choices) * (1 + len(spec.named) + made.count) // 2)
        if spec.min is not None and spec.max is not None and spec.min > spec.max:
            made.min = made.max = None
            raise InputError(f"'min' is {spec.min}, which is above 'max', {spec.max}.")
        if not made.type.numeric and (spec.usual or (spec.min, spec.max) != (None, None)):
            made.min = made.max = None
            raise InputError("'min', 'max' and 'usual' are for numbers. Is the default in quotes?")
        if len(spec.usual) not in (0, 2):
            raise InputError("'usual' is the lowest and the highest, such as [3, 18].")
        made.usual = tuple(spec.usual)
    if (spec.of or spec.choices_from) and not made.choices:
        return made
    with report.at(spec.at.child("named")):
        made.named |= {word: made.read(meaning) for word, meaning in spec.named.items()}
    with report.at(spec.at.child("default")):
        if spec.default is not None:
            made.default = made.read(spec.default)
        elif stored and not spec.optional:
            made.default = made.read(_implicit_default(made))
    return made


def _implicit_default(made: Input) -> object:
    if made.choices:
        choices = tuple(made.choices)
        return choices[: made.count] if made.count else choices[0]
    if made.max is not None and made.max < 0:
        return made.max
    return made.min if made.min and made.min > 0 else BLANKS[made.type.kind]


def _type_of(spec: InputSpec) -> Type:
    if spec.choices or spec.choices_from or spec.of:
        return types.TEXT
    kinds: dict[type, types.Kind] = {bool: "flag", float: "number", str: "text"}
    return _TYPES[spec.type or kinds.get(type(spec.default), "whole")]


def _add_choices(made: Input, spec: InputSpec, names: Names, report: MistakeLog) -> None:
    if owner := _list_named(spec, names):
        advice = f'For a parameter, write entry = "{owner}".'
        raise InputError(f"Only an entry's field can be 'of' a list. {advice}")
    if spec.of:
        made.picks = True
        made.choices = {key: names.labels[key] for key in names.members(spec.of, report)}
        report.spend(len(names.aliases) // 100)
        made.named = {alias: key for alias, key in names.aliases.items() if key in made.choices}
    elif spec.choices_from:
        table = look_up("table", spec.choices_from, names.tables)
        report.spend(len(table.cells) // 20)
        made.choices = {row[0]: row[0] for row in table.cells}
    else:
        made.choices = {choice: choice for choice in spec.choices}
    if made.choices:
        made.type = Type("text", choices=frozenset(made.choices))
    if spec.count:
        if not 0 < spec.count <= len(made.choices):
            raise InputError("'count' needs at least that many 'choices', or 'of'.")
        made.count, made.type = spec.count, types.list_of(made.type)
