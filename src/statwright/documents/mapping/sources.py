"""Get one value out of a record, and remember which of its fields were read."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from statwright.documents.formulas import FileFormula
from statwright.documents.mapping.paths import JsonNode, Location, Path, StepBudget
from statwright.documents.mapping.spec import RecipeSpec
from statwright.errors import InputError
from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.rules.model.inputs import read_number

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class RecordReader:
    """One record, with the locations in it that have been read and the notices so far."""

    def __init__(self, record: Any, budget: StepBudget) -> None:
        self.root, self.budget = JsonNode(record), budget
        self.used: set[Location] = set()
        self.notices: list[str] = []

    def value(self, source: "ValueSource", start: JsonNode) -> Value | None:
        found = (recipe.read(start, self) for recipe in source)
        return next((value for value in found if value is not None), None)

    def text(self, source: "ValueSource", start: JsonNode) -> str:
        return "" if (value := self.value(source, start)) is None else show_value(value)

    def values(self, sources: Mapping[str, "ValueSource"], start: JsonNode) -> dict[str, Any]:
        found = {}
        for key, source in sources.items():
            try:
                if (value := self.value(source, start)) is not None:
                    found[key] = value
            except InputError as error:
                raise error.with_prefix(key) from None
        return found


class CompiledRecipe:
    def __init__(self, spec: str | RecipeSpec) -> None:
        recipe = RecipeSpec(path=spec) if isinstance(spec, str) else spec
        self._recipe, self._path = recipe, Path(recipe.path)
        pieces = [] if recipe.text is None else _PLACEHOLDER.split(recipe.text)
        self._template = [Path(each) if n % 2 else each for n, each in enumerate(pieces)]
        marks = [recipe.after] if isinstance(recipe.after, str) else recipe.after
        self._after = list(filter(None, marks))
        self._formula = FileFormula(recipe.formula) if recipe.formula else None
        if self._formula and (others := set(self._formula.names) - {"this"}):
            raise InputError(f"A formula here reads only 'this', not '{min(others)}'.")

    def read(self, start: JsonNode, reader: RecordReader) -> Value | None:
        values = self._values(start, reader)
        if self._recipe.join is None:
            return next(values, None)
        texts = [show_value(each) for each in values]
        reader.budget.spend(len(texts) * len(self._recipe.join))
        return self._recipe.join.join(texts) or None

    def _values(self, start: JsonNode, reader: RecordReader) -> Iterator[Value]:
        budget = reader.budget
        for found in self._path.follow(start, budget):
            read = [] if self._template else [found]
            value = self._fill_template(found, budget, read) if self._template else found.value
            if isinstance(value, dict | list):
                example = f"{self._path.text}.{next(iter(value), 'FIELD')}"[:100].lstrip(".")
                raise InputError(f"It leads to several fields. Name one, as in {example}.")
            if value not in (None, "") and (value := self._trim_and_compute(value, budget)) != "":
                reader.used.update(each.location for each in read)
                yield value

    def _fill_template(
        self, start: JsonNode, budget: StepBudget, read: list[JsonNode]
    ) -> str | None:
        texts = []
        for piece in self._template:
            if isinstance(piece, Path):
                found = piece.follow(start, budget)
                if not (piece := ", ".join(_value_text(each.value) for each in found)):
                    return None
                read += found
            budget.spend(1, piece)
            texts.append(piece)
        return "".join(texts)

    def _trim_and_compute(self, value: Any, budget: StepBudget) -> Any:
        """Apply `after`, `before` and `formula`. Gives empty text if `after` is not found."""
        if isinstance(value, str):
            budget.spend(text=value)
        for mark in self._after:
            budget.spend(1, text := str(value))
            value = text.partition(mark)[2]
        if before := self._recipe.before:
            value = str(value).partition(before)[0]
        if isinstance(value, str):
            value = value.strip()
        if self._formula and value != "":
            budget.spend(len(self._recipe.formula))
            number = read_number(value)
            return self._formula({"this": value if number is None else number})
        return value


# The first recipe that finds anything gives the value.
ValueSource: TypeAlias = list[CompiledRecipe]


def _value_text(value: Any) -> str:
    """A group of fields reads as `walk 30, fly 60`."""
    if not isinstance(value, dict):
        return str(value)
    fields = ((key.replace("_", " "), each) for key, each in value.items() if each)
    return ", ".join(key if each is True else f"{key} {each}" for key, each in fields)
