"""Use everything that a game offers. A refusal is fine; any other exception is a bug."""

import json
from contextlib import suppress
from functools import partial
from itertools import islice

import statwright as sw
from statwright.authoring.load import stored
from statwright.character.dice_source import DiceSource
from statwright.character.tape import Tape
from statwright.play import turns
from statwright.play.engine import perform
from statwright.play.moves import targeted_moves, untargeted_entry_moves
from statwright.play.order import Member
from statwright.play.reactions import reactions_of
from statwright.play.scene import Scene
from statwright.views.fight import view_fight
from statwright.views.play_reports import reports_of

_MOST_ITEMS = 24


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
    for character in made[:1]:
        yield from _meets(character, most)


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
        yield partial(ada.perform, key, _typed(each.params), DiceSource(1))
    for key, each in islice(rules.checks.items(), most):
        yield partial(ada.check, key, seed=1, **_typed(each.params))
        yield partial(ada.chance, key, against=ada, **_typed(each.params))
    for key, each in islice(rules.calculators.items(), most):
        yield partial(ada.calc, key, **_typed(each.params))
    for key, each in islice(rules.lists.items(), most):
        yield partial(_use_entry, ada, key, _typed(each.fields))
    for key in islice(rules.spec.effects, most):
        yield lambda key=key: ada.with_effect(key).sheet()


def _meets(ada, most):
    """With items from the catalogue and ready-made effects: act on others, and fight."""
    rules, laden = ada.state.rules, [ada]

    def take(change, *arguments):
        laden.append(change(laden[-1], *arguments))
        return laden[-1].sheet()

    for key, owner in islice(rules.lists.items(), most):
        fields = {k: v for k, v in _typed(owner.fields).items() if k != "name"}
        for item in islice(owner.catalogue, most or _MOST_ITEMS):
            yield partial(take, sw.Character.with_entry, key, item)
            yield partial(take, sw.Character.with_entry, key, item, fields)
            yield lambda item=item: str(laden[-1].explain(item))
    ada, foes = laden[-1], [ada.renamed("Bo"), laden[-1].renamed("Cy")]
    moves = []
    yield lambda: moves.extend([*targeted_moves(ada.state), *untargeted_entry_moves(ada.state)])
    for move in moves[: most or _MOST_ITEMS]:
        yield partial(_act, ada, move, foes if move.action.target else [])
    for key in islice(rules.spec.effects, most or _MOST_ITEMS):
        yield partial(take, sw.Character.with_effect, key)
    yield lambda: laden[-1].do("end_round", seed=1, rounds=2).sheet()
    for reaction in islice(reactions_of(laden[-1].state), most):
        yield partial(take, sw.Character.always, reaction)
    fighters = [laden[-1], *foes]
    yield partial(_fight, fighters)
    for move in moves[: most or _MOST_ITEMS]:
        yield partial(_act_in_a_fight, fighters, move)


def _act(ada, move, targets):
    name = move.label if move.entry_used else move.action.key
    typed = _typed_for(move)
    done = ada.act(name, targets, seed=1, **typed)
    return done, str(done), move.per_turn(ada.state), ada.prospects(name, targets[:1], **typed)


def _typed_for(move):
    unknown = (move.action.target, move.action.tool)
    return _typed({key: p for key, p in move.action.params.items() if p not in unknown})


def _begun(fighters):
    scene = Scene({who: each.state for who, each in enumerate(fighters)})
    members = [Member(who, None, side=1 + who % 2) for who in scene.states]
    return scene, turns.begin(scene, members, DiceSource(1))


def _act_in_a_fight(fighters, move):
    """With sides, bystanders and the parts of a turn, and a tape so that reactions are offered."""
    scene, on = _begun(fighters)[1].scene, [2] if move.action.target else []
    typed = move.typed | _typed_for(move)
    played = perform(scene, 0, move.action, typed, DiceSource(2, tape=Tape()), on)
    return list(reports_of(scene, played).values())


def _fight(fighters):
    scene, played = _begun(fighters)
    for seed in range(2 * len(fighters)):
        played = turns.next_turn(played.scene, DiceSource(seed))
    return view_fight(played.scene, 0), list(reports_of(scene, played).values())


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
