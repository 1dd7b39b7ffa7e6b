"""The faces of a check's dice in words: read from what was typed, and written for a player."""

from collections.abc import Sequence

from msgspec import structs

from statwright import dice
from statwright.dice.record import Die
from statwright.errors import InputError
from statwright.language.syntax.tree import Call, Constant, Dice, Node, Where, walk
from statwright.play.checks.hand import SHOWING
from statwright.rules.model.inputs import plain_signs, read_number
from statwright.rules.model.symbols import FIRST_FACE, SymbolDice

# As a Fudge die shows them.
_SIGNS = {"+": 1, "-": -1}


def typed_faces(text: str, tree: Node, symbols: SymbolDice, label: str) -> list[int]:
    """`3,5,6`, or `success+advantage,blank`: one for each die, in the order written."""
    terms = (each for each in walk(tree) if type(each) is Dice)
    sides = (t.sides for t in terms for _ in range(_count(t)))
    faces = []
    for word in text.replace(";", ",").split("," if "," in text or ";" in text else None):
        own, face = next(sides, None), _SIGNS.get(plain_signs(word.strip()), read_number(word))
        # A die that is rolled again is not written out, and may be of any kind.
        own = tuple(symbols.faces) if own is None and face is None and symbols.faces else own
        if isinstance(own, tuple) and own[0] >= FIRST_FACE:
            if (face := symbols.face_for(word, own)) is None:
                choices = ", ".join(dict.fromkeys(map(symbols.words, own)))
                raise InputError(f"That die has no face '{word.strip()}'. It has: {choices}.")
        elif not isinstance(face, int):
            raise InputError(f"{label} takes faces with commas between, such as 3,5, not '{text}'.")
        faces.append(int(face))
    return faces


def _count(term: Dice) -> int:
    value = term.count.value if type(term.count) is Constant else 0
    return value if isinstance(value, int) else 0


def faces_of(roll: dice.Roll, names: Sequence[str], symbols: SymbolDice) -> dict[str, str]:
    """Each named roll that has any dice, in the order thrown and with their marks."""
    assert type(roll.tree) is Where
    trees = dict(roll.tree.rolls)
    shown = {name: _shown(_thrown(trees[name]), roll, symbols) for name in names}
    return {name: text for name, text in shown.items() if text}


def _thrown(tree: Node) -> Node:
    """Dice whose faces were typed read like any others."""
    return _thrown(tree.arguments[0]) if type(tree) is Call and tree.function == SHOWING else tree


def _shown(tree: Node, roll: dice.Roll, symbols: SymbolDice) -> str:
    terms = set(map(id, walk(tree)))
    entries = [each for each in roll.entries if id(each[0]) in terms]
    # A reroll's entry has the whole pool as it ended.
    entries = [each for each in entries if type(each[0]) is Call][-1:] or entries
    thrown = [die for each in dice.Roll(0, tree, entries).throws for die in each.dice]
    if not thrown:
        return ""
    if any(die.value >= FIRST_FACE for die in thrown):
        return f"({', '.join(_worded(die, symbols) for die in thrown)})"
    if any(type(each) is Call and each.function in ("pool", "reroll") for each in walk(tree)):
        return f"({', '.join(map(str, thrown))})"
    return dice.Roll(0, tree, entries).working


def _worded(die: Die, symbols: SymbolDice) -> str:
    """A symbol says for itself whether it counted."""
    faces = (*(change.before for change in die.changes), die.value)
    words = "→".join(map(symbols.words, faces))
    return f"~{words}~" if die.dropped else words


def as_thrown(roll: dice.Roll) -> dice.Roll:
    return structs.replace(roll, tree=_thrown(roll.tree))


def without_names(roll: dice.Roll) -> dice.Roll:
    """Only its own dice, where it was rolled with a check's named rolls in sight."""
    if type(roll.tree) is not Where:
        return roll
    own = set(map(id, walk(roll.tree.body)))
    entries = [each for each in roll.entries if id(each[0]) in own]
    return dice.Roll(roll.total, roll.tree.body, entries)
