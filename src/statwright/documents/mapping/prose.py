"""Read a stat block's paragraphs by a mapping's rules: from phrases to values and entries.

A paragraph is read from left to right, each time by the first rule that matches there. Where none
does, the rest of that sentence is kept as it is, so that nothing is taken out of its context.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct

from statwright.documents.mapping.blocks import Paragraph
from statwright.documents.mapping.paths import StepBudget
from statwright.documents.mapping.patterns import STOP, Match, Pattern, Vocabulary, Words
from statwright.documents.mapping.spec import ProseSpec, RuleSpec
from statwright.language.values import fold
from statwright.rules.model.reserved import NOTES

_PLACEHOLDER = re.compile(r"\{([\w.@]+)\}")
_BETWEEN_NAMES = re.compile(r", (?:or |and )?| or | and ")
# The marks of a paragraph with no section, and of the two parts of a title.
_HEAD, _NAME, _BRACKETS = "head", "name", "brackets"
# All of the paragraph so far was understood. Once its entry has a gap, that is the only mark.
_FRESH, _GAP = "fresh", "gap"


class FoundEntry(Struct):
    name: str
    list: str = ""
    item: str = ""
    like: str = ""
    section: str = ""
    # The paragraph that it comes from.
    text: str = ""
    fields: dict[str, str] = {}
    # What it has from the paragraph that names it. Its list need not have these fields.
    inherited: dict[str, str] = {}


class _Amendment(NamedTuple):
    """Fields for an entry that another paragraph makes."""

    name: str
    fields: dict[str, str]
    source: FoundEntry
    phrase: str


def _names(given: str | list[str]) -> set[str]:
    return {given} if isinstance(given, str) else set(given)


class ProseRules:
    def __init__(self, spec: ProseSpec) -> None:
        self.spec, self.vocabulary = spec, Vocabulary(spec.phrases, spec.means)
        self._rules = [(each, Pattern(each.match, self.vocabulary)) for each in spec.rules]
        self._by_marks: dict[frozenset[str], list[tuple[RuleSpec, Pattern]]] = {}

    def within(self, marks: Iterable[str], budget: StepBudget) -> list[tuple[RuleSpec, Pattern]]:
        if (key := frozenset(marks)) not in self._by_marks:
            budget.spend(len(self._rules))
            self._by_marks[key] = [
                each for each in self._rules if not each[0].within or _names(each[0].within) & key
            ]
        return self._by_marks[key]


class Reading:
    """What the paragraphs of one block come to."""

    def __init__(
        self, rules: ProseRules, paragraphs: Iterable[Paragraph], budget: StepBudget
    ) -> None:
        self._rules, self._spec, self._budget = rules, rules.spec, budget
        self.unread_list = rules.spec.unread_list
        self.values: dict[str, str] = {}
        self.entries: list[FoundEntry] = []
        self._amendments: list[_Amendment] = []
        # Each paragraph's own entry, with the sentences of it that no rule reads.
        self._unread: list[tuple[FoundEntry, str]] = []
        self._leader, self._led = FoundEntry(""), 0
        for paragraph in paragraphs:
            self._read_paragraph(paragraph)
        self._link_entries()

    def _read_paragraph(self, paragraph: Paragraph) -> None:
        section, title, text = paragraph
        name, _, brackets = title.partition("(")
        label = (section or "other").replace("_", " ").capitalize()
        own = self._own = FoundEntry(name.strip() or label, section=section, text=text)
        if self._led:
            own.fields, self._led = dict(self._leader.fields), self._led - 1
        self._whole, self._carried = {"title": own.name, "text": text}, dict[str, str]()
        self._marks, first = {_FRESH}, len(self.entries)
        if title:
            self._read_text(name, _NAME)
            self._read_text(brackets, _BRACKETS)
        self._read_text(text, section or _HEAD)
        if section in self._spec.sections:
            own.inherited = self._spec.sections[section].fields
        for each in self.entries[first:]:
            each.inherited = own.inherited | own.fields | each.inherited
        if own.list or own.like:
            self.entries.insert(first, own)

    def _read_text(self, text: str, place: str) -> None:
        words, at, then = Words(text, self._spec.means, self._budget), 0, ""
        while at < len(words.words):
            self._budget.spend(len(self._marks))
            for rule, pattern in self._rules.within({place, then, *self._marks}, self._budget):
                found = pattern.match(words, at)
                if found and self._apply(rule, found, words.quote(at, found.end)):
                    at, then = found.end, rule.then
                    break
            else:
                start, at, then = at, words.words.index(STOP, at) + 1, ""
                if place != _NAME and at - start > 1:
                    self._unread.append((self._own, words.quote(start, at)))
                    self._marks = {_GAP} if self._own.list else self._marks - {_FRESH}

    def _apply(self, rule: RuleSpec, found: Match, phrase: str) -> bool:
        """A rule does not apply if it would give a field a second value."""
        parts, own = self._whole | found.parts, self._own

        def part(name: re.Match[str]) -> str:
            self._budget.spend(1, text := parts.get(name[1], ""))
            return text

        def fill(template: str) -> str:
            self._budget.spend(1, template)
            return _PLACEHOLDER.sub(part, template).strip()

        values = {k[1:]: v for k, v in found.parts.items() if k[0] == "@"}
        values |= {fill(key).lower(): fill(each) for key, each in rule.values.items() if fill(key)}
        fields = {k: v for k, v in found.parts.items() if k[0] not in "@_"}
        fields |= {key: fill(each) for key, each in rule.fields.items()}
        if rule.entry or rule.entries:
            names = [fill(rule.entry), *_BETWEEN_NAMES.split(fill(rule.entries))]
            for name in filter(None, (each.strip(", ") for each in names)):
                self._name_entry(rule, name, fields, phrase)
        elif self._contradicts(rule.into, fields):
            return False
        else:
            self._gather(own.fields, fields)
            own.list, own.item = rule.into or own.list, fill(rule.item) or own.item
            own.like = _BETWEEN_NAMES.split(fill(rule.like))[0] or own.like
        self._gather(self.values, values)
        if rule.leads:
            self._leader, self._led = own, rule.leads
        if rule.carry is not None:
            self._carried = {key: fill(each) for key, each in rule.carry.items()}
        self._marks.add(rule.mark)
        return True

    def _contradicts(self, into: str, fields: Mapping[str, str]) -> bool:
        own, single = self._own, fields.keys() - self._spec.joined.keys()
        is_other_list = into and own.list and into != own.list
        return bool(is_other_list) or any(own.fields.get(k, fields[k]) != fields[k] for k in single)

    def _name_entry(self, rule: RuleSpec, name: str, fields: dict[str, str], phrase: str) -> None:
        self._budget.spend(len(self.entries))
        if rule.into:
            made = FoundEntry(name, rule.into, name, section=self._own.section, text=phrase)
            made.inherited = dict(self._carried)
            self._gather(made.fields, fields)
            self.entries.append(made)
        else:
            self._amendments.append(_Amendment(name, fields, self._own, phrase))

    def _gather(self, had: dict[str, str], given: Mapping[str, str]) -> None:
        for key, value in given.items():
            if value and had.get(key) and key in self._spec.joined:
                self._budget.spend(text=had[key])
                had[key] += (self._spec.joined[key] + value) * (not had[key].endswith(value))
            elif value:
                had.setdefault(key, value)

    def _link_entries(self) -> None:
        """Only now is every entry known that a paragraph may have named."""
        for entry in self.entries:
            if item := self._spec.items.get(fold(entry.item)):
                entry.name, entry.item = item if entry.name == entry.item else entry.name, item
        for entry in [each for each in self.entries if each.like]:
            for model in self._find(entry.like)[:1]:
                copied = {k: v for k, v in model.fields.items() if k not in self._spec.not_copied}
                entry.list, entry.item, entry.fields = model.list, model.item, copied | entry.fields
            if not entry.list:
                self._unread.append((entry, f"It uses {entry.like}."))
        for name, fields, source, phrase in self._amendments:
            for entry in (found := self._find(name)):
                self._gather(entry.fields, fields)
            if not found and (source, phrase) not in self._unread[-1:]:
                self._unread.append((source, phrase))
        for entry, text in self._unread:
            self._budget.spend(len(self.entries))
            if not entry.list:
                entry.list, entry.inherited, entry.fields = self.unread_list, {}, {}
            if not any(each is entry for each in self.entries):
                self.entries.append(entry)
            had = entry.fields.get(NOTES, "")
            self._budget.spend(text=had)
            entry.fields[NOTES] = f"{had} {text}".strip()

    def _find(self, name: str) -> list[FoundEntry]:
        """`claws` is `Claw`, `slam` may be `Heavy Slam`, and `kind=a|b` is each of such a kind."""
        for entry in self.entries:
            self._budget.spend(1, entry.name + name)
        field, by_field, values = name.partition("=")
        if by_field:
            return [each for each in self.entries if each.fields.get(field) in values.split("|")]
        wanted = fold(name).rstrip("s")
        known = [(fold(e.name).rstrip("s"), e) for e in self.entries if e.list and not e.like]
        exact = [entry for called, entry in known if called == wanted]
        return (exact or [entry for called, entry in known if f" {wanted} " in f" {called} "])[:1]
