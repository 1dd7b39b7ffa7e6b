"""The chapters on a character's numbers: attributes, other values, and the fine print."""

import re
from collections.abc import Iterator

from statwright.language.syntax.tree import Constant
from statwright.language.values import fold
from statwright.phrases import upper_first
from statwright.rules.compile.definitions import Definition
from statwright.rules.load.spec import (
    ConditionSpec,
    InputSpec,
    KindSpec,
    NotationSpec,
    SourceText,
    ValueSpec,
)
from statwright.rules.model.inputs import title
from statwright.rules.model.reserved import NOTES
from statwright.views.rulebook.fields import changes_text, field_text
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import (
    Block,
    Item,
    Section,
    Table,
    listed,
    merged,
    named,
    qualified,
    sentences,
    strong,
)
from statwright.views.rulebook.terms import BookScope, Term, spaced
from statwright.views.rulebook.triggers import trigger_items

MemberSpec = InputSpec | ValueSpec | ConditionSpec


def attributes(words: Words) -> Iterator[Section]:
    spec, rules = words.rules.spec, words.rules
    by_kind = _stats_by_kind(words)
    for heading, stats in by_kind.items():
        parts = tuple(merged(_shared_parts(stats, words, full=False)))
        lead = "Each has these parts." if len(stats) > 1 else "It has these parts."
        if any(each.notation for each in stats.values()):
            lead += " The fine print has the other ways in which a score can be written."
        yield Section(heading, [*_stat_list(stats, words), *[Item(lead, parts)] * bool(parts)])
    members = spec.inputs | spec.values
    shown = {key for key in members if key != NOTES and not rules.definitions[key].hidden}
    for section in rules.layout:
        if keys := [key for key in section.keys if key in shown]:
            shown -= set(keys)
            intro = [Item(section.spec.about)] * bool(section.spec.about)
            yield Section(section.label, [*intro, *_members(keys, words)])
    yield Section("More numbers", _members([key for key in members if key in shown], words))
    hidden = [k for k, v in spec.values.items() if v.hidden and not _is_written_in(k, words)]
    yield Section("Terms that other rules use", _members(hidden, words))
    groups = [
        named(f"The {title(tag)} scores", listed(rules.names.labels[key] for key in keys))
        for tag, keys in rules.names.tags.items()
        if keys[1:] and f"The {title(tag)} scores" not in by_kind
    ]
    yield Section("Groups", [*groups])


def fine_print(words: Words) -> Iterator[Section]:
    for heading, stats in _stats_by_kind(words).items():
        yield Section(heading, [*merged(_shared_parts(stats, words, full=True))])
    hidden = [key for key, each in words.rules.spec.inputs.items() if each.hidden]
    yield Section("Bookkeeping", _members(hidden, words))


def member_item(label: str, spec: MemberSpec, words: Words, about: bool = True) -> Item:
    """How a value comes about, or what an input can be, or when a condition holds."""
    lead = sentences(strong(f"{label}."), about and spec.about)
    if isinstance(spec, ConditionSpec):
        triggers = tuple(trigger_items(spec.triggers, words))
        return Item(sentences(lead, _condition_text(spec, words)), triggers)
    notes = sentences(spec.unit and f"it is measured in {spec.unit}", _effect_rule(spec, words))
    if isinstance(spec, InputSpec):
        return Item(sentences(lead, field_text(spec, words, "it starts as"), notes))
    notes = sentences(
        spec.of and f"it stands for {words.scope.group(spec.of, 'or')}",
        spec.when and f"you have it only while {words.statement(spec.when)}",
        notes,
    )
    if not spec.formula:
        return Item(sentences(lead, spec.text and f"It reads “{words.template(spec.text)}”", notes))
    if words.is_flag(words.read(spec.formula)):
        item = words.flag_item("It", spec.formula, lead)
        return Item(sentences(item.text, notes), item.children)
    return words.item(f"{lead} It is", spec.formula, notes)


def _condition_text(spec: ConditionSpec, words: Words) -> str:
    when = words.statement(spec.when) if spec.when else "never"
    lasts = "once it has begun, it lasts until a rule ends it" if spec.lasting else ""
    fixed = {
        "never": f"only {'an action or the GM' if lasts else 'an effect'} brings it on",
        "always": "it always holds",
    }
    return sentences(
        words.template(SourceText(spec.text)),
        fixed.get(when, f"it {'begins when' if lasts else 'holds while'} {when}"),
        lasts,
        changes_text(spec.changes, spec.type, words),
        spec.unless and f"no effect brings it on while {words.statement(spec.unless)}",
    )


def _effect_rule(spec: InputSpec | ValueSpec, words: Words) -> str:
    if not spec.effect:
        return ""
    counted = words.knowing({"amount": Term("its amount")}).amount(spec.effect)
    return "effects do not change it" if counted == "no" else f"each effect counts as {counted}"


def _members(keys: list[str], words: Words) -> list[Block]:
    members, found = words.rules.spec.inputs | words.rules.spec.values, words.rules.definitions
    return [*merged(member_item(_full_name(found[key]), members[key], words) for key in keys)]


def _full_name(value: Definition) -> str:
    return value.label if value.short == value.label else f"{value.label} ({value.short})"


def _stats_by_kind(words: Words) -> dict[str, dict[str, KindSpec]]:
    """Under the kind that they all start from. A stat of no kind stands alone."""
    found: dict[str, dict[str, KindSpec]] = {}
    spec = words.rules.spec
    for key, stat in spec.stats.items():
        roots = (
            tag for tag in map(fold, stat.tags) if tag in spec.kinds and not spec.kinds[tag].kind
        )
        root = next(roots, "") if stat.kind else ""
        heading = f"The {title(root)} scores" if root else words.rules.names.labels[key]
        found.setdefault(heading, {})[key] = stat
    return found


def _stat_list(stats: dict[str, KindSpec], words: Words) -> Iterator[Block]:
    found = words.rules.definitions
    abouts = {k: sentences(s.about, s.optional and "not everyone has it") for k, s in stats.items()}
    if len(stats) == 1 and not next(iter(stats.values())).kind:
        yield from (Item(each) for each in abouts.values() if each)
    elif any(abouts.values()):
        yield Table(
            "", ("Name", "What it is"), tuple((_full_name(found[k]), abouts[k]) for k in stats)
        )
    else:
        yield Item(sentences(f"They are {listed(_full_name(found[key]) for key in stats)}"))


def _shared_parts(stats: dict[str, KindSpec], words: Words, *, full: bool) -> Iterator[Item]:
    """Each wording once, with the stats that it is for. The fine print has what is left over."""
    wordings: dict[str, dict[Item, list[str]]] = {}
    for key, stat in stats.items():
        usual = dict(_parts(key, stat, words, ordinary=True))
        for name, item in _parts(key, stat, words, ordinary=False) if full else usual.items():
            if not (full and usual.get(name) == item):
                wordings.setdefault(name, {}).setdefault(item, []).append(key)
    labels = words.rules.names.labels
    for items in wordings.values():
        for item, keys in items.items():
            if len(keys) == len(stats):
                yield item
            elif 2 * len(keys) > len(stats):
                others = (labels[key] for key in stats if key not in keys)
                yield qualified(item, f"for all but {listed(others)}")
            else:
                yield qualified(item, f"for {listed(labels[key] for key in keys)}")


def _parts(key: str, stat: KindSpec, outer: Words, *, ordinary: bool) -> Iterator[tuple[str, Item]]:
    rules = outer.rules
    words = Words(BookScope(rules, stat=key), ordinary=ordinary)
    if stat.formula or stat.text or stat.when:
        yield "", member_item("Score", stat, words, about=False)
    elif stat.typed:
        yield "", named("Score", f"it is {words.scope.term(stat.typed).words}")
    for name, part in (stat.inputs | stat.values | stat.conditions).items():
        found = rules.definitions[f"{key}.{name}"]
        if not (ordinary and found.hidden) or (found.input and not _is_written_in(name, words)):
            label = words.scope.part_label(found.key)
            yield name, member_item(upper_first(label), part, words)
    for owner, spec in {"the score": stat, **stat.inputs}.items() if not ordinary else ():
        for name, notation in spec.notation.items():
            yield f"{owner} {name}", _notation(spaced(owner), notation, words)


def _notation(owner: str, spec: NotationSpec, words: Words) -> Item:
    pattern = spec.pattern.replace(":dice", "").replace("{", "[").replace("}", "]")
    inner = words.knowing({hole: Term(f"[{hole}]") for hole in re.findall(r"\[(\w+)", pattern)})
    sets = (f"{words.scope.term(key).name}: {inner.amount(each)}" for key, each in spec.set.items())
    return named(
        f"Writing {owner} as {pattern}",
        spec.about and f"that is, {spec.about}",
        spec.when and f"this is allowed if {inner.statement(spec.when)}",
        f"it gives {'; '.join(sets)}",
    )


def _is_written_in(name: str, words: Words) -> bool:
    """Whether the rules that read it give its value in place of its name."""
    return type(words.read(SourceText(f"`{name}`"))) is Constant
