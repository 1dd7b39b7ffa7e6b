"""Get one value out of a record, and remember which of its fields were read."""

import re
from collections.abc import Iterator
from typing import Any

from statwright.documents.formulas import FileFormula
from statwright.documents.mapping.paths import JsonNode, Location, Path, StepBudget
from statwright.documents.mapping.spec import RecipeSpec, SourceSpec
from statwright.errors import InputError
from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.rules.model.inputs import read_number

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class ValueSource:
    def __init__(self, spec: SourceSpec) -> None:
        self._recipes = [
            _RecipeReader(RecipeSpec(path=each) if isinstance(each, str) else each)
            for each in (spec if isinstance(spec, list) else [spec])
        ]

    def read(self, start: JsonNode, budget: StepBudget, used: set[Location]) -> Value | None:
        """None if nothing is found. What went into the value is added to `used`."""
        found = (way.read(start, budget, used) for way in self._recipes)
        return next((value for value in found if value is not None), None)


class _RecipeReader:
    def __init__(self, recipe: RecipeSpec) -> None:
        self._recipe, self._path = recipe, Path(recipe.path)
        pieces = [] if recipe.text is None else _PLACEHOLDER.split(recipe.text)
        self._template = [Path(each) if n % 2 else each for n, each in enumerate(pieces)]
        marks = [recipe.after] if isinstance(recipe.after, str) else recipe.after
        self._after = list(filter(None, marks))
        self._formula = FileFormula(recipe.formula) if recipe.formula else None
        if self._formula and (others := set(self._formula.names) - {"this"}):
            raise InputError(f"A formula here reads only 'this', not '{min(others)}'.")

    def read(self, start: JsonNode, budget: StepBudget, used: set[Location]) -> Value | None:
        values = self._values(start, budget, used)
        if self._recipe.join is None:
            return next(values, None)
        texts = [show_value(each) for each in values]
        budget.spend(len(texts) * len(self._recipe.join))
        return self._recipe.join.join(texts) or None

    def _values(self, start: JsonNode, budget: StepBudget, used: set[Location]) -> Iterator[Value]:
        for found in self._path.follow(start, budget):
            read = [] if self._template else [found]
            value = self._fill_template(found, budget, read) if self._template else found.value
            if isinstance(value, dict | list):
                example = f"{self._path.text}.{next(iter(value), 'FIELD')}"[:100].lstrip(".")
                raise InputError(f"It leads to several fields. Name one, as in {example}.")
            if value not in (None, "") and (value := self._trim_and_compute(value, budget)) != "":
                used.update(each.location for each in read)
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
        """Empty text, if it lacks what it should come after."""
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


def _value_text(value: Any) -> str:
    """A group of fields reads as `walk 30, fly 60`."""
    if not isinstance(value, dict):
        return str(value)
    fields = ((key.replace("_", " "), each) for key, each in value.items() if each)
    return ", ".join(key if each is True else f"{key} {each}" for key, each in fields)
