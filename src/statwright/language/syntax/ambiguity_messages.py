"""What to say of dice that other rollers read in another way. Each spelling offered parses."""

import re

from statwright import limits
from statwright.language.syntax.patterns import regex

SIGNED = regex(r"[-−]?[0-9]+")
_FAILURES = regex(r"f([<>=]?)=?([0-9]+)", re.IGNORECASE)


def strict_selector(dice: str, sign: str, face: str) -> str:
    step = 1 if sign == ">" else -1
    is_plain = SIGNED.fullmatch(face) and len(face) < limits.STORED_DIGITS
    beyond = int(face.replace("−", "-")) + step if is_plain else f"({face}{step:+})"
    return (
        f"Dice rollers disagree on whether '{sign}' includes {face}. Write "
        f"{dice}{sign}={_bracket_amount(face)} to include it, "
        f"or {dice}{sign}={beyond} to leave it out."
    )


def strict_at_the_end(dice: str, sign: str, face: str) -> str:
    return (
        f"Dice rollers disagree on whether '{sign}' includes {face}. Write "
        f"{dice}{sign}={face} to explode on it, or {dice} {sign} {face} to compare the total."
    )


def ambiguous_reroll(dice: str, sign: str, face: str) -> str:
    faces = _inclusive_sign(sign) + _bracket_amount(face)
    return (
        f"Dice rollers disagree on 'r'. Write {dice}ro{faces} to reroll once, "
        f"or {dice}rr{faces} to reroll until clear."
    )


def ambiguous_not_equal(dice: str, marks: str, face: str, is_a_face: bool) -> str:
    if not is_a_face:
        return f"No face is {face}. Write {dice}{marks[1:]} != {face} to compare the total."
    return (
        f"'!=' has two readings here. "
        f"Write {dice}{marks}{_bracket_negative(face)} to explode on {face}, "
        f"or {dice}{marks[1:]} != {face} to compare the total."
    )


def ambiguous_x(dice: str, amount: str, is_a_face: bool) -> str:
    if not is_a_face:
        return f"'x' explodes dice, and no face is {amount}. Write {dice}*{amount} to multiply."
    return (
        f"'x' has two readings here. Write {dice}*{amount} to multiply, "
        f"or {dice}!{_bracket_negative(amount)} to explode on {amount}."
    )


def touching_comparison(dice: str, sign: str, target: str) -> str:
    return (
        f"A comparison that touches several dice has two readings. Write "
        f"{dice}cs{_inclusive_sign(sign)}{_bracket_amount(target)} to count successes, "
        f"or {dice} {sign} {target} to compare the total."
    )


def unsupported_failures(dice: str, sign: str, target: str, following: str) -> str | None:
    """For Roll20's `3d6>3f1`, if the text that follows the target is such a failure."""
    if not (failure := _FAILURES.match(following)):
        return None
    hit, miss = (
        f"this {_comparison_operator(sign)} {target}",
        f"this {_comparison_operator(failure[1])} {failure[2]}",
    )
    return (
        f"'{failure[0]}' is not a dice modifier. "
        f"Write sum({dice}, ({hit}) - ({miss})) to count successes less failures."
    )


def strict_comparison(dice: str, sign: str, target: str) -> str:
    return (
        f"Dice rollers disagree on whether '{sign}' includes {target} when it touches a die. "
        f"Write {dice} {sign}= {target} to include it, or {dice} {sign} {target} to leave it out."
    )


def critical_range(die: str, selector: str, rest: str) -> str:
    return (
        f"'cs' has two readings here: some rollers only mark a critical with it. Write "
        f"{die}{rest} to add to the die, or ({die}cs{selector}){rest} to count a success as 1."
    )


def never_explodes(dice: str, sign: str, face: str) -> str:
    return (
        f"No face is {face} or {'more' if sign[0] == '>' else 'less'}, so no die would explode. "
        f"Write {dice}cs{_inclusive_sign(sign)}{face} to count successes, "
        f"or {dice} {sign} {face} to compare the total."
    )


def no_such_face(dice: str, face: str) -> str:
    return (
        f"No face is {face}, so no die would explode. "
        f"Write {dice} to explode on the highest face, or {dice}cs>={face} to count successes."
    )


def _bracket_amount(text: str) -> str:
    return text if SIGNED.fullmatch(text) or text.startswith("(") else f"({text})"


def _bracket_negative(text: str) -> str:
    return f"({text})" if text.startswith(("-", "−")) else _bracket_amount(text)


def _inclusive_sign(sign: str) -> str:
    return sign + "=" if sign in ("<", ">") else sign


def _comparison_operator(sign: str) -> str:
    return "==" if sign in ("", "=") else _inclusive_sign(sign)
