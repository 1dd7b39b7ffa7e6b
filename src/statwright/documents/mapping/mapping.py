"""A mapping, checked against a game's rules: from one record to one character."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from statwright.character.build.printed import PREFIX
from statwright.character.entries import find_entry, with_entry
from statwright.character.record import Record
from statwright.character.state import State
from statwright.documents.limits import MAPPING_ENTRIES
from statwright.documents.mapping.blocks import Paragraph, paragraphs_of
from statwright.documents.mapping.found_entries import with_found_entries
from statwright.documents.mapping.paths import JsonNode, Path
from statwright.documents.mapping.prose import ProseRules, Reading
from statwright.documents.mapping.sources import CompiledRecipe, RecordReader, ValueSource
from statwright.documents.mapping.spec import EntriesSpec, MappingSpec, SourceSpec
from statwright.documents.parsed_file import ParsedFile
from statwright.documents.quotes import shorten
from statwright.documents.replacement import CharacterImporter
from statwright.errors import BadImportError, InputError, StatwrightError, UnknownNameError
from statwright.facade.character import Character
from statwright.language.values import fold, show_value
from statwright.rules.model.inputs import find_key
from statwright.rules.rules import Rules

_KEY = "{key}"


class _ItemRule(NamedTuple):
    """What to read from each thing that a path leads to."""

    each: Path
    name: ValueSource
    values: dict[str, ValueSource]

    def items(self, reader: RecordReader) -> Iterator[tuple[str, JsonNode]]:
        """Each item that has a name, with that name."""
        for found in self.each.follow(reader.root, reader.budget):
            if name := reader.text(self.name, found):
                yield name, found


class RecordMapping:
    def __init__(
        self, spec: MappingSpec, file: str, rules: Rules, prose: ProseRules | None
    ) -> None:
        """Raises with every mistake that shows without a record to read."""
        self._rules, self._prose = rules, prose
        self._errors = ParsedFile()
        self.records = self._compile_path(spec.records, "records")
        self.name = self._compile_source(spec.name, "name")
        self._values = self._compile_sources(spec.values, "values")
        # The keys that no record so far has filled, which may be a misspelt path.
        self.never_found = dict.fromkeys(self._values)
        self._repeats = [
            self._compile_rule(each.each, each.key, each.values, f"repeat {n}")
            for n, each in enumerate(spec.repeat, 1)
        ]
        self._notes = [
            self._compile_rule(each.each, each.line, {}, f"notes {n}")
            for n, each in enumerate(spec.notes, 1)
        ]
        self._entries = [
            (each, self._compile_entry_rule(each, f"entries {n}"))
            for n, each in enumerate(spec.entries, 1)
        ]
        self._paragraphs = [
            (
                each.section,
                self._compile_rule(each.each, each.text, {"title": each.title}, f"paragraphs {n}"),
            )
            for n, each in enumerate(spec.paragraphs, 1)
        ]
        for name in spec.values:
            with self._collect_errors(f"values.{name}"):
                rules.names.members([rules.names.find(name) or name.removeprefix(PREFIX)])
        if self._errors.problems:
            raise BadImportError(f"There are mistakes in {file}:", self._errors.problems)

    def record(
        self, reader: RecordReader, importer: CharacterImporter, given: Sequence[Paragraph] = ()
    ) -> Record:
        """`given` are paragraphs to read besides those in the record."""
        name = reader.text(self.name, reader.root)
        named = [(spec, rule, list(rule.items(reader))) for spec, rule in self._entries]
        paragraphs = [*given, *self._read_paragraphs(reader)]
        lists = {fold(spec.list): () for spec, _, found in named if found and not spec.amend}
        importer.lists, values = dict(lists), self._read_values(reader)
        if self._prose:
            reading = Reading(self._prose, paragraphs, reader.budget)
            _check_entry_count(len(reading.entries))
            # A printed number may be one that only some entry gives them.
            made = with_found_entries(importer.blank(name), reading, reader.notices)
            for key in sorted({each.list for each in reading.entries}):
                importer.lists[key] = [
                    e for e in made.record.entries if e.list == key and not e.granted
                ]
            values = {k: v for k, v in reading.values.items() if _can_have(made, k)} | values
        draft = importer.draft(name, values)
        character = importer.game.accept(draft, name)
        reader.notices += draft.review.notices
        had = len(character.record.entries)
        for spec, rule, every in named:
            for count, (name, found) in enumerate(every, 1):
                _check_entry_count(max(count, len(character.record.entries) - had + 1))
                character = _with_entry(
                    character, spec, name, reader.values(rule.values, found), reader
                )
        return importer.finish(character.state)

    def _read_paragraphs(self, reader: RecordReader) -> Iterator[Paragraph]:
        for section, rule in self._paragraphs:
            for text, found in rule.items(reader):
                title = reader.text(rule.values["title"], found)
                yield from paragraphs_of(section, title, text, reader.budget)

    def _read_values(self, reader: RecordReader) -> dict[str, Any]:
        typed = reader.values(self._values, reader.root)
        for key in typed:
            self.never_found.pop(key, None)
        for rule in self._repeats:
            for key, found in rule.items(reader):
                for name, value in reader.values(rule.values, found).items():
                    typed.setdefault(name.replace(_KEY, key), value)
        if lines := [line for rule in self._notes for line, _ in rule.items(reader)]:
            typed["notes"] = "\n".join(map(str, filter(None, [typed.get("notes"), *lines])))
        return typed

    def _compile_entry_rule(self, spec: EntriesSpec, place: str) -> _ItemRule:
        with self._collect_errors(place):
            if (owner := self._rules.lists.get(fold(spec.list))) is None:
                raise UnknownNameError.among("list", spec.list, self._rules.lists)
            for name in spec.fields:
                if not (find_key(name, owner.fields) or name.startswith("effect.")):
                    raise UnknownNameError.among(f"field of {owner.key}", name, owner.fields)
        return self._compile_rule(spec.each, spec.name, spec.fields, place)

    def _compile_rule(
        self, each: str, name: SourceSpec, values: Mapping[str, SourceSpec], place: str
    ) -> _ItemRule:
        return _ItemRule(
            self._compile_path(each, place),
            self._compile_source(name, place),
            self._compile_sources(values, place),
        )

    def _compile_sources(
        self, specs: Mapping[str, SourceSpec], place: str
    ) -> dict[str, ValueSource]:
        return {key: self._compile_source(spec, f"{place}.{key}") for key, spec in specs.items()}

    def _compile_source(self, spec: SourceSpec, place: str) -> ValueSource:
        with self._collect_errors(place):
            return list(map(CompiledRecipe, spec if isinstance(spec, list) else [spec]))
        return []

    def _compile_path(self, text: str, place: str) -> Path:
        with self._collect_errors(place):
            return Path(text)
        return Path("")

    def _collect_errors(self, place: str) -> AbstractContextManager[None]:
        return self._errors.collect_problems(shorten(place, 80))


def _can_have(state: State, name: str) -> bool:
    return (
        (key := state.rules.names.find(name)) is None
        or key in state.values
        or key in state.rules.inputs
    )


def _check_entry_count(count: int) -> None:
    if count > MAPPING_ENTRIES:
        raise InputError(f"A mapping gives a character at most {MAPPING_ENTRIES} entries.")


def _with_entry(
    character: Character, spec: EntriesSpec, name: str, fields: dict[str, Any], reader: RecordReader
) -> Character:
    there = find_entry(character.state, name)
    try:
        if spec.amend:
            return character.with_entry(spec.list, name, fields) if there else character
        if not there:
            item = None if spec.catalogue else ""
            return Character(
                character.game, with_entry(character.state, spec.list, name, fields, item)
            )
        reader.notices.append(f"Left behind: a second entry called {shorten(name)}.")
    except StatwrightError as error:
        if not spec.amend:
            raise error.with_prefix(shorten(name)) from None
        unfit = ", ".join(f"{key} '{shorten(show_value(each))}'" for key, each in fields.items())
        reader.notices.append(f"Left behind, since it does not fit {shorten(name)}: {unfit}.")
    return character
