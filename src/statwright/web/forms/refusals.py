"""Word a refusal for the person at a browser: in a form's labels, each part beside its field."""

from collections.abc import Iterator
from typing import NamedTuple

from fastapi.exceptions import RequestValidationError

from statwright.errors import CampaignError, Problem, ProblemsError, StatwrightError
from statwright.rules.model.inputs import title

_MOST_PARTS = 200
# The fields that are not labelled as the library's options are named.
_LABELS = {"formulas": "Map", "existing": "Existing names"}
# By the kind of fault that pydantic found.
_VALIDATION_WORDING = {
    "missing": "is needed",
    "int_parsing": "must be a whole number",
    "int_parsing_size": "is too large",
    "int_from_float": "must be a whole number",
    "float_parsing": "must be a number",
    "finite_number": "must be a number",
    "less_than_equal": "must be at most {le:,}",
    "greater_than_equal": "must be at least {ge:,}",
    "too_long": "must be at most {max_length:,} in number",
    "literal_error": "must be {expected}",
}


class RefusalPart(NamedTuple):
    text: str
    # The field that it is about.
    key: str = ""
    # Whether the text follows that field's label, which only the form knows.
    after_label: bool = False
    # What to say beside the field, if the text quotes what is typed there.
    brief: str = ""


class Refusal(NamedTuple):
    heading: str
    parts: list[RefusalPart]
    left_out: int = 0


def word_refusal(error: Exception, message: str = "") -> Refusal:
    """`message` is what a tool would be told, which for a list of problems is its heading."""
    if isinstance(error, RequestValidationError):
        return Refusal("", list({part.key: part for part in _validation_parts(error)}.values()))
    if not isinstance(error, StatwrightError) or isinstance(error, CampaignError):
        return Refusal(message, [])
    if isinstance(error, ProblemsError):
        parts = [part for problem in error.problems for part in _problem_parts(problem)]
        advice = [RefusalPart(_advice(error.problem))] if error.problem.remedy else []
        return Refusal(message, advice + parts[:_MOST_PARTS], max(0, len(parts) - _MOST_PARTS))
    return Refusal("", _problem_parts(error.problem, error.describe(_advice)))


def _problem_parts(problem: Problem, text: str = "") -> list[RefusalPart]:
    if problem.file:
        # Its key is a place in that file.
        return [RefusalPart(problem.describe(_advice))]
    if problem.key in problem.missing:
        return [
            RefusalPart(_VALIDATION_WORDING["missing"], key, after_label=True)
            for key in problem.missing
        ]
    brief = problem.describe(_advice)
    return [RefusalPart(text or brief, problem.key, brief=brief if text not in ("", brief) else "")]


def _advice(problem: Problem) -> str:
    if not (remedy := problem.remedy):
        return ""
    if remedy.option == "skip_bad":
        return remedy.sentence("tick “Skip bad rows”")
    label = _LABELS.get(remedy.option) or title(remedy.option)
    return remedy.sentence(
        f"set “{label}” to {remedy.choices}" if remedy.values else f"fill in “{label}”"
    )


def _validation_parts(error: RequestValidationError) -> Iterator[RefusalPart]:
    for each in error.errors():
        wording = _VALIDATION_WORDING.get(each["type"], "is not what this takes")
        # A place is the body or the query, then a field, then any part of that.
        field = str(each["loc"][:2][-1])
        yield RefusalPart(wording.format_map(each.get("ctx", {})), field, after_label=True)
