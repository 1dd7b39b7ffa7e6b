"""Users' text, fit to quote in a message or a chart."""


def shorten(text: str, longest: int = 40) -> str:
    """One printable line of at most that many letters."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[: longest + 1])
    return line if len(line) <= longest else line[: longest - 1] + "…"
