"""What to tell the user about a token that the grammar has no place for."""

import re

from statwright.language.syntax.patterns import regex
from statwright.language.syntax.scanner import Scanner

NAMING_A_ROLL = "Give each roll a plain name, as in a + a where a = 1d6."
_POWERS = "Powers are not supported. Multiply instead, as in x * x."
_BY_TOKEN = {
    "**": _POWERS,
    "^": _POWERS,
    "'": "This text has no closing quote.",
    '"': "This text has no closing quote.",
    "`": "A name in backticks needs some text and a closing backtick.",
    "[": "This label has no closing ']'.",
    "{": "Braces only list a die's faces, as in d{1,1,2}. To group, use ( and ).",
    "&": "Write 'and' in place of '&'.",
    "|": "Write 'or' in place of '|'.",
    "?": "Write a choice as: if A then B else C.",
    "!": "'!' explodes the dice that it touches, as in 3d6!. To negate, write 'not'.",
    "÷": "Write '/' to divide.",
    "≥": "Write '>=' in place of '≥'.",
    "≤": "Write '<=' in place of '≤'.",
    "≠": "Write '!=' in place of '≠'.",
    **dict.fromkeys("‘’“”", "Put text in straight quotes: 'like this'."),
}
_TIMES = regex(r"x[0-9]*", re.IGNORECASE)
_MODIFIER = regex(r"(k[hl]?|d[hl]|p[hl]|r[or]|min?|max?|cs|e)[0-9]+|k[hl]|d[hl]|cs|r[or]")


def missing_operand_message(scanner: Scanner) -> str:
    if scanner.token in _BY_TOKEN:
        return _BY_TOKEN[scanner.token]
    if scanner.kind != "end":
        return f"Expected a number, a name or dice, but found {_quoted(scanner)}."
    if scanner.text.strip():
        return "The expression ends where a number, a name or dice should follow."
    return "The expression is empty."


def unexpected_token_message(scanner: Scanner, wanted: str = "") -> str:
    """For a token after a whole operand, where `wanted` or else the end should be."""
    token, kind = scanner.token, scanner.kind
    if token in _BY_TOKEN:
        return _BY_TOKEN[token]
    if kind == "end":
        return f"The expression ends where {wanted} should follow."
    if token.lower() == "where":
        return "Put brackets around 'where' and all that it governs, as in (a + a where a = 1d6)."
    if kind == "dice":
        return "A count must touch its dice, as in 3d6, or (level)d6 for a value."
    if kind == "(" or _TIMES.fullmatch(token):
        return "Write '*' to multiply."
    if _MODIFIER.fullmatch(token.lower()):
        return f"A modifier must touch its dice. Remove what stands between them and '{token}'."
    if wanted:
        return f"Expected {wanted}, but found {_quoted(scanner)}."
    if kind == ")":
        return "This ')' closes nothing."
    if kind == "name":
        return (
            f"Unexpected {_quoted(scanner)}. Put an operator before it, "
            f"or write [{token[:30]}] for a label or # {token[:30]} for a comment."
        )
    return f"Expected an operator, but found {_quoted(scanner)}."


def _quoted(scanner: Scanner) -> str:
    return repr(scanner.token[:30])
