"""What a check's forms ask for beyond its parameters, and the dice that its result shows."""

from collections.abc import Iterable

from msgspec import structs

from statwright.language.scalar.compiler import Formula
from statwright.library.character import Character
from statwright.play.result import CheckResult
from statwright.rules.model.procedures import Check
from statwright.rules.rules import Rules
from statwright.web.fields import Field, parameters


def typed_faces(rules: Rules, check: Check) -> list[Field]:
    """One for each named roll. In a game with symbols, it says how a face is spelled."""
    symbols, asked = rules.names.symbols, [check.params[name] for name in check.rolls]
    if symbols.dice:
        faces = dict.fromkeys(map(symbols.words, symbols.faces))
        about = f"Each die in turn, with commas between. The faces are {', '.join(faces)}."
        asked = [structs.replace(each, about=about) for each in asked]
    return list(map(Field, asked))


def shown_faces(character: Character, result: CheckResult) -> dict[str, list[str]]:
    """Each named roll's dice that count, one by one. A roll that is no pool has its working."""
    words, named = (
        character.state.rules.names.symbols.words,
        result.roll.named if result.roll else {},
    )
    return {
        name: [words(face).replace("+", " + ") for face in named[name].faces] or [working]
        for name, working in result.faces.items()
    }


def follow_up_params(character: Character, check: str, key: str) -> list[Field]:
    """The check's parameters that this follow-up reads and the first roll did not."""
    found = character.state.rules.checks.get(check)
    if not (found and (after := found.follow_ups.get(key))):
        return []
    before = [found.dice, found.bonus, found.target, *found.rolls.values()]
    before += [formula for _, formula in found.lets]
    wanted = _read_by([after.bonus, *after.rolls.values(), *after.arguments.values()])
    wanted -= _read_by(before) | found.rolls.keys()
    return parameters({k: each for k, each in found.params.items() if k in wanted}, character)


def _read_by(formulas: Iterable[Formula | None]) -> set[str]:
    return {name for each in formulas if each for name in each.locals_read}
