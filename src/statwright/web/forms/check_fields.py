"""What a check's forms ask for beyond its parameters, and the dice that its result shows."""

from msgspec import structs

from statwright.facade.character import Character
from statwright.play.checks.result import CheckResult
from statwright.play.reactions import asked_params
from statwright.rules.model.procedures import Check
from statwright.rules.rules import Rules
from statwright.web.forms.fields import FormField, parameter_fields


def face_fields(rules: Rules, check: Check) -> list[FormField]:
    """One for each named roll. In a game with symbols, it says how a face is spelled."""
    symbols, asked = rules.names.symbols, [check.params[name] for name in check.rolls]
    if symbols.dice:
        faces = dict.fromkeys(map(symbols.words, symbols.faces))
        about = f"Each die in turn, with commas between. The faces are {', '.join(faces)}."
        asked = [structs.replace(each, about=about) for each in asked]
    return list(map(FormField, asked))


def shown_faces(character: Character, result: CheckResult) -> dict[str, list[str]]:
    """Each named roll's dice that count, one by one. A roll that is no pool has its working."""
    words = character.state.rules.names.symbols.words
    named = result.roll.named if result.roll else {}
    return {
        name: [words(face).replace("+", " + ") for face in named[name].faces] or [working]
        for name, working in result.faces.items()
    }


def follow_up_params(character: Character, check: str, key: str) -> list[FormField]:
    found = character.state.rules.checks.get(check)
    if not (found and (after := found.follow_ups.get(key))):
        return []
    return parameter_fields(found.params_for_follow_up(after), character)


def reactions_to(character: Character, result: CheckResult) -> dict[str, tuple[str, bool]]:
    """By key: the label of each, and whether it has anything to ask.

    They come from the result alone, which may be drawn before its step is saved.
    """
    held = (each for each in character.state.triggers.held if each.trigger.reaction)
    return {e.key: (e.label, bool(asked_params(e))) for e in held if e.label in result.reactions}
