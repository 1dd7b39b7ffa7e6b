"""Use everything that a game offers. A refusal is fine; any other exception is a bug."""

import json
from contextlib import suppress
from functools import partial
from itertools import islice

import statwright as sw
from statwright.authoring.load import stored
from statwright.character.dealer import Dealer


def exercise(game, most=None):
    """How many operations went through. `most` caps how many of each sort are tried."""
    done = 0
    for operation in _operations(game, most):
        with suppress(sw.StatwrightError):
            json.dumps(sw.plain(operation()))
            done += 1
    return done


def _operations(game, most):
    ruleset = game.ruleset
    assert (
        stored(ruleset.text, game.id).ruleset.base.definitions.keys()
        == ruleset.base.definitions.keys()
    )
    yield game.overview
    choices = [(method, ()) for method in islice(ruleset.base.methods, most)]
    choices += [("entered", (option,)) for option in islice(ruleset.options, most)]
    made = []
    for method, options in choices:
        with suppress(sw.StatwrightError):
            made.append(game.new("Ada", {}, method, options, seed=1))
            yield made[-1].sheet
    for character in made[:1] + made[1:][-1:]:
        yield from _uses(character, most)


def _uses(ada, most):
    rules = ada.state.rules
    yield from (ada.typed, ada.plain, lambda: ada.game.restore(ada.record))
    yield lambda: ada.edit(ada.typed(play=False))
    keys = list(ada.state.values)
    for key in keys[-most:] if most else keys:
        yield lambda key=key: str(ada.explain(key))
    for key in keys[:: len(keys) // 4 + 1]:
        yield lambda key=key: ada.with_effect("Boon", {key: 2}).sheet()
    for key, each in islice(rules.actions.items(), most):
        yield partial(ada.perform, key, _typed(each.params), Dealer(1))
    for key, each in islice(rules.checks.items(), most):
        yield partial(ada.check, key, seed=1, **_typed(each.params))
        yield partial(ada.chance, key, against=ada, **_typed(each.params))
    for key, each in islice(rules.calculators.items(), most):
        yield partial(ada.calc, key, **_typed(each.params))
    for key, each in islice(rules.lists.items(), most):
        yield partial(_use_entry, ada, key, _typed(each.fields))
    for key in islice(rules.spec.effects, most):
        yield lambda key=key: ada.with_effect(key).sheet()


def _use_entry(ada, list_name, fields):
    del fields["name"]
    owner = ada.with_entry(list_name, "Thing", fields)
    return owner.sheet(), owner.explain("Thing"), owner.check("Thing", seed=1)


def _typed(inputs):
    return {key: _example(each) for key, each in inputs.items() if each.required}


def _example(wanted):
    if wanted.choices:
        choices = list(wanted.choices)
        return choices[: wanted.count] if wanted.count else choices[0]
    return "1"
