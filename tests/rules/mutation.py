"""Damage whole games at random. For a long run: python -m tests.rules.mutation FIRST COUNT"""

import json
import random
import re
import sys
import tomllib
from pathlib import Path

import statwright as sw
from statwright.authoring.load import from_text
from statwright.rules.load import spec
from statwright.rules.load.layers import bundled_ids, bundled_text
from statwright.rules.load.reader import fields_of
from tests.rules.exercise import exercise

_SHAPES = [each for each in vars(spec).values() if hasattr(each, "shorthand")]
_KEYS = sorted({key for shape in _SHAPES for key in fields_of(shape)} | {"at", "this", "é", "a.b"})
_ODD = [
    *(0, 1, -1, 2, 10**29, -(10**29), 0.5, True, False, [], {}, [1, 2], ["a", "b"], [[1]], [{}]),
    *("", " ", "this", "score", "1/0", "1/2", "d6", "'text'", "(1, 2)", "{this}", "{", "dice"),
    *("text", "flag", "number", "pools", "graph", "matrix", "given(this)", "sum(gear)", "notes"),
    *("self", "foe", "foes", "foe.hp", "character", "gear", "this.quantity", "value", "attack"),
    *("blow", "blow.grade", "check(strike)", "gear.rope", "has(gear, 'Rope')", "checks.strike"),
    *("actor", "target", "target.hp", "ally", "other", "allies", "side", "result", "result.roll"),
    *("turn", "round", "fight", "out", "not out", "damage", "table.fear", "side.rallies", "action"),
]
# These use what the bundled games do not.
_PLAYED = sorted(Path(__file__).parents[1].glob("play/*.toml"))


def survive(seed):
    """Whether this seed's mutant loads. If it does, everything that it offers has been used."""
    try:
        game = from_text(mutant(seed), "mutant.toml")
    except sw.StatwrightError:
        return False
    exercise(game)
    return True


def mutant(seed):
    rng = random.Random(seed)
    bundled, played = bundled_text(rng.choice(bundled_ids())), rng.choice(_PLAYED)
    game = tomllib.loads(played.read_text("utf-8") if seed % 2 else bundled)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        _mutate(game, rng)
    return "\n".join(f"{_toml(key)} = {_toml(value)}" for key, value in game.items())


def _mutate(game, rng):
    places = list(_places(game))
    table, key, path = rng.choice(places)
    other, other_key, _ = rng.choice(places)
    namesake = rng.choice([t[k] for t, k, _ in places if k == key])
    value = _copy(rng.choice([rng.choice(_ODD), other[other_key], other_key, namesake]))
    match rng.randrange(10):
        case 0:
            del table[key]
        case 1 | 2:
            table[key] = value
        case 3:
            table[rng.choice([*_KEYS, other_key])] = table.pop(key)
        case 4 | 5:
            # A key that belongs beside those already there.
            fitting = [s for s in _SHAPES if table.keys() <= fields_of(s).keys()]
            new = rng.choice(list(fields_of(rng.choice(fitting))) if fitting else _KEYS)
            alike = [t[k] for t, k, _ in places if k == new]
            table[new] = _copy(rng.choice(alike)) if alike and rng.random() < 0.6 else value
        case 6:
            option = game.get("options") if isinstance(game.get("options"), dict) else {}
            game["options"] = option | {"cut": {"remove": path + rng.choice(["", "", ".at"])}}
        case 7 | 8 if names := re.findall(r"[\w.]+", str(table[key])):
            # One name in a formula, for one that means something elsewhere.
            table[key] = str(table[key]).replace(
                rng.choice(names), rng.choice([other_key, str(value)]), 1
            )
        case _:
            words = str(table[key]).split(" ")
            words[rng.randrange(len(words))] = rng.choice(str(value).split(" "))
            table[key] = " ".join(words)


def _places(table, prefix=""):
    for key, value in table.items():
        yield table, key, prefix + key
        if isinstance(value, dict):
            yield from _places(value, f"{prefix}{key}.")


def _copy(value):
    return json.loads(json.dumps(value))


def _toml(value):
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_toml(k)} = {_toml(v)}' for k, v in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    print(sum(map(survive, range(first, first + count))), "of", count, "loaded")
