"""What the book calls each name that a formula can read."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct, structs

from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Compare, Logic
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.phrases import lower_first
from statwright.rules.load.spec import InputSpec
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.reserved import OUT, ROUND, SELF, TALLY_OWNERS
from statwright.rules.rules import Rules
from statwright.views.rulebook.model import emphasis, listed

YOU = "you"
GROUP_NAMES = {"allies": "your allies", "foes": "your foes", "side": "those on your side"}
_APPLIES = " applies"
_MOST_MEMBERS_NAMED = 4
_RESULT_PARTS = {"roll": "dice alone"}


class Term(Struct, frozen=True):
    """A noun. For something true or false, it is a statement, and has a `denial`."""

    words: str
    denial: str = ""
    # What `term.part` reads.
    holds: Literal["", "character", "entry", "pick", "result", "dice"] = ""
    # The lists of an entry, or the keys that a pick may be.
    among: tuple[str, ...] = ()
    is_dice: bool = False

    @property
    def name(self) -> str:
        """As a noun, even if it is true or false."""
        return self.words.removesuffix(_APPLIES)


def flag(name: str) -> Term:
    return Term(name + _APPLIES, f"{name} does not apply")


def spaced(key: str) -> str:
    return key.replace("_", " ").replace(".", " ")


def possessive(owner: str) -> str:
    return {YOU: "your", "it": "its"}.get(owner, f"{owner}’s")


def input_term(wanted: Input, owner: str = "") -> Term:
    """For a parameter, or for a field of the entry that is its `owner`."""
    name = emphasis(lower_first(wanted.label))
    words = f"{possessive(owner) if owner else 'the'} {name}"
    if wanted.type.kind == "flag":
        return flag(words if owner else name)
    if wanted.lists or wanted.entry_of:
        return Term(words, holds="entry", among=tuple(wanted.lists or [wanted.entry_of]))
    if wanted.picks:
        return Term(words, holds="pick", among=tuple(wanted.choices))
    return _typed(words, wanted.type)


def _state(who: str, label: str) -> Term:
    subject = f"{who} {'are' if who == YOU else 'is'}"
    return Term(f"{subject} {label}", f"{subject} not {label}")


def _typed(words: str, of_type: Type) -> Term:
    return flag(words) if of_type.kind == "flag" else Term(words, is_dice=of_type.kind == "dice")


class BookScope(Struct, frozen=True):
    """What a formula can see besides the sheet."""

    rules: Rules
    locals: Mapping[str, Term] = {}
    # Bare names reach this stat's parts, or this list's fields, first.
    stat: str = ""
    entry: str = ""
    # Whose sheet a bare name is on.
    owner: str = YOU
    # Parameters that only stand for dice rolled at the table, which a reader rolls anyway.
    absent: frozenset[str] = frozenset()
    # Whether naming dice rolls them.
    rolls: bool = False

    def within(self, **changes: object) -> "BookScope":
        return structs.replace(self, **changes)

    def key(self, name: str) -> str | None:
        """The value on the sheet that a name means here, if it means one."""
        head, dot, part = name.partition(".")
        if head in self.locals or (self.entry and self._field(self.entry, name, "it")):
            return None
        if self.stat and head == "this":
            return self.rules.names.find(self.stat + dot + part)
        own = f"{self.stat}.{name}"
        return own if own in self.rules.definitions else self.rules.names.find(name)

    def term(self, name: str) -> Term:
        name = fold(name)
        head, _, part = name.partition(".")
        if self.entry and (own := self._field(self.entry, name, "it")):
            return own
        if local := self.locals.get(head):
            if local.holds == "pick" and self.owner != YOU:
                local = structs.replace(
                    local, words=f"{possessive(self.owner)} score in {local.words}"
                )
            return self.locals.get(name) or self._part(local, part) if part else local
        if key := self.key(name):
            return self._value(key)
        if name in self.rules.names.tables:
            return Term(f"the {title(name)} table", is_dice=True)
        if name == OUT:
            return _state(self.owner, "out of the fight")
        if head in TALLY_OWNERS and part:
            return self._tally(head, part)
        if head == SELF:
            return self.term(part) if part else Term(YOU, holds="character")
        if head in self.rules.lists:
            entry, _, field = part.partition(".")
            owner = f"{possessive(self.owner)} {title(entry) if field else self.list_label(head)}"
            return self._field(head, field, owner) or Term(owner)
        stem, _, last = name.rpartition(".")
        if key := self.key(stem):
            return self._part(self._value(key), last)
        if (members := self.rules.names.tagged(name)) and part:
            return self._part(
                Term(f"each {title(head)}", holds="pick", among=(members[0].rpartition(".")[0],)),
                part,
            )
        return Term(f"the {emphasis(spaced(name))}")

    def group(self, names: list[str], joint: str = "and") -> str:
        """Keys and tags, as the values that they stand for. A large tag goes by its own name."""
        found = []
        for name in map(fold, names):
            keys = [key] if (key := self.rules.names.find(name)) else self.rules.names.tagged(name)
            if keys and len(keys) <= _MOST_MEMBERS_NAMED:
                found += [self.rules.definitions[key].label for key in keys]
            elif keys:
                tag, _, part = name.partition(".")
                whole = f"{'every' if joint == 'and' else 'any'} {title(tag)} score"
                found.append(f"the {spaced(part)} of {whole}" if part else whole)
            elif name in self.rules.lists:
                found.append(
                    f"one of the {self.list_label(name)}, which counts only if you have it"
                )
            else:
                found.append(self.procedure(name.removeprefix("checks."), "checks") + " checks")
        return listed(found, joint)

    def list_label(self, key: str) -> str:
        return self.rules.spec.lists[fold(key)].label or title(key)

    def value_label(self, list_key: str, key: str) -> str:
        """A sheet may show a value under the label of the hidden field that it stands for."""
        shape = self.rules.names.lists[list_key]
        label, taken = shape.values[key].label, [each.label for each in shape.fields.values()]
        return label if label and label not in taken else title(key)

    def procedure(self, key: str, section: str = "actions") -> str:
        found = getattr(self.rules.spec, section).get(fold(key))
        return (found and found.label) or title(key)

    def part_of_turn(self, key: str) -> str:
        found = self.rules.spec.fight and self.rules.spec.fight.parts.get(fold(key))
        return found.label if found and found.label else title(key)

    def tallies(self, owner: str) -> Mapping[str, InputSpec]:
        """The values of the `side`, the `fight` or the `table`."""
        spec = self.rules.spec
        return {"side": spec.side, "table": spec.table}.get(
            owner, spec.fight.values if spec.fight else {}
        )

    def _tally(self, owner: str, key: str) -> Term:
        if not (found := self.tallies(owner).get(key)):
            return Term("the number of the round" if f"{owner}.{key}" == ROUND else title(key))
        words = f"{'your' if owner == 'side' else 'the'} {owner}’s {found.label or title(key)}"
        return flag(words) if found.type == "flag" or type(found.default) is bool else Term(words)

    def _value(self, key: str) -> Term:
        found, owner = self.rules.definitions[key], self.owner
        if self.stat and key == self.stat:
            return flag("it") if found.type.kind == "flag" else Term("its score")
        if found.part_label:
            stat = self._value(found.stat).words if found.stat != self.stat else "it"
            return self._stat_part(key, stat, is_name=found.stat != self.stat)
        if found.role == "condition":
            return _state(owner, found.label)
        name = emphasis(lower_first(found.label)) if found.hidden else found.label
        if found.hidden and found.type.kind == "flag":
            does, s = ("do", "") if owner == YOU else ("does", "s")
            return Term(f"{owner} count{s} as {name}", f"{owner} {does} not count as {name}")
        name = name if owner == YOU else f"{possessive(owner)} {name}"
        if pick := self.rules.names.picks.get(key):
            return Term(name, holds="pick", among=pick.choices)
        return _typed(name, found.type)

    def _stat_part(self, key: str, stat: str, *, is_name: bool = False) -> Term:
        found = self.rules.definitions[key]
        if found.role == "condition":
            return _state(stat, found.part_label)
        words = f"{stat if is_name else possessive(stat)} {emphasis(self.part_label(key))}"
        return _typed(words, found.type)

    def part_label(self, key: str) -> str:
        found = self.rules.definitions[key]
        is_score = found.hidden and self.rules.definitions[found.stat].typed == key
        return "starting score" if is_score else found.part_label

    def _part(self, whole: Term, part: str) -> Term:
        owner = whole.words
        if part in ("key", "label") or (part == "name" and whole.holds == "character"):
            return whole
        if whole.holds == "character":
            return BookScope(self.rules, owner=owner).term(part)
        if whole.holds == "dice":
            return Term(f"the {spaced(part)} symbols on {owner}")
        if whole.holds == "result":
            if part == "success":
                return Term(f"{owner} succeeds", f"{owner} fails")
            if part == "automatic":
                return Term(f"{owner} is automatic", f"{owner} is not automatic")
            return Term(f"{owner}’s {_RESULT_PARTS.get(part, spaced(part))}")
        for each in whole.among:
            if whole.holds == "entry" and (found := self._field(each, part, owner)):
                return found
            if whole.holds == "pick" and (key := f"{each}.{part}") in self.rules.definitions:
                return self._stat_part(key, owner)
        return Term(f"{possessive(owner)} {emphasis(spaced(part))}")

    def _field(self, list_key: str, name: str, owner: str) -> Term | None:
        if not (shape := self.rules.names.lists.get(list_key)):
            return None
        head, _, part = name.partition(".")
        if head == "outer" and part:
            return Term(f"this entry’s {emphasis(spaced(part))}")
        if head in shape.fields:
            found = input_term(shape.fields[head], owner)
            return self._part(found, part) if part else found
        if value := shape.values.get(name):
            words = f"{possessive(owner)} {emphasis(lower_first(self.value_label(list_key, name)))}"
            is_flag = value.formula and type(parse(value.formula.text)) in (Compare, Logic)
            return flag(words) if is_flag else Term(words)
        return None
