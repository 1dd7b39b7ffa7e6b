"""The faces of a check's dice in words: read from what was typed, and written for a player."""

from collections.abc import Sequence

from statwright import dice
from statwright.dice.hand import dice_of
from statwright.dice.record import Die
from statwright.errors import InputError
from statwright.language.functions import FUNCTIONS
from statwright.language.syntax.tree import (
    Bound,
    Call,
    Constant,
    Dice,
    Node,
    Where,
    map_children,
    walk,
)
from statwright.play.checks.check_dice import SHOWING
from statwright.rules.model.inputs import plain_signs, read_number
from statwright.rules.model.symbols import FIRST_FACE, SymbolDice

# As a Fudge die shows them.
_SIGNS = {"+": 1, "-": -1}
_FEW_FACES = 6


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
    shown = {name: _faces_text(name, for_display(roll), symbols) for name in names}
    return {name: text for name, text in shown.items() if text}


def _faces_text(name: str, roll: dice.Roll, symbols: SymbolDice) -> str:
    assert type(roll.tree) is Where
    tree = dict(roll.tree.rolls)[name]
    terms = set(map(id, walk(tree)))
    entries = [each for each in roll.entries if id(each[0]) in terms]
    # A reroll's entry has the whole of its pool as it ended.
    entries = [each for each in entries if type(each[0]) is Call][-1:] or entries
    thrown = [die for each in dice.Roll(0, tree, entries).throws for die in each.dice]
    functions = {each.function for each in walk(tree) if type(each) is Call}
    is_pooled = not functions.isdisjoint(("pool", "reroll"))
    if type(tree) is Call and is_pooled and FUNCTIONS[tree.function].gives == "pool":
        # Dice that were only added up are in the pool as one number.
        thrown = [die for _, each, _ in entries for die in each if isinstance(die, Die)]
        fresh = set(map(id, thrown))
        thrown[:0] = [die for die in dice_of(roll.named[name].hand) if id(die) not in fresh]
    if not thrown:
        return ""
    if any(die.value >= FIRST_FACE for die in thrown):
        return f"({', '.join(_symbol_text(die, symbols) for die in thrown)})"
    # Such a die's notation lists every face, which would hide the few that show.
    is_listed = type(tree) is Dice and type(tree.sides) is tuple and len(tree.sides) > _FEW_FACES
    if is_pooled or is_listed:
        return f"({', '.join(map(str, thrown))})"
    return dice.Roll(0, tree, entries).working


def _symbol_text(die: Die, symbols: SymbolDice) -> str:
    """A symbol says for itself whether it counted."""
    faces = (*(change.before for change in die.changes), die.value)
    words = "→".join(map(symbols.words, faces))
    return f"~{words}~" if die.dropped else words


def for_display(roll: dice.Roll) -> dice.Roll:
    """For a player: dice whose faces were known read like any others, and names are plain."""
    if type(roll.tree) is Dice and type(roll.tree.count) is Constant and not roll.named:
        return roll
    copies: dict[int, Node] = {}

    def plain(node: Node) -> Node:
        if type(node) is Call and node.function == SHOWING:
            return plain(node.arguments[0])
        if type(node) is Bound:
            return Bound(_plain_name(node.name))
        copy = map_children(node, plain)
        if type(copy) is Where:
            copy = Where(copy.body, tuple((_plain_name(k), each) for k, each in copy.rolls))
        return copies.setdefault(id(node), copy)

    tree = plain(roll.tree)
    entries = [(copies[id(term)], thrown, total) for term, thrown, total in roll.entries]
    named = {_plain_name(name): each for name, each in roll.named.items()}
    return dice.Roll(roll.total, tree, entries, named or None)


def _plain_name(name: str) -> str:
    """A follow-up keeps each roll that it replaces, under its name and a number."""
    replaced, colon, _ = name.partition(":")
    return f"earlier_{replaced}" if colon else name


def without_names(roll: dice.Roll) -> dice.Roll:
    """The roll without the check's named rolls that were in scope for it."""
    if type(roll.tree) is not Where:
        return roll
    own = set(map(id, walk(roll.tree.body)))
    entries = [each for each in roll.entries if id(each[0]) in own]
    return dice.Roll(roll.total, roll.tree.body, entries)
