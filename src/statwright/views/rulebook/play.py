"""The chapters on actions, fights, conditions and effects."""

from collections.abc import Iterator

from msgspec import structs

from statwright.rules.load.spec import EffectSpec, FightSpec, InputSpec, PartSpec
from statwright.rules.model.inputs import title
from statwright.rules.model.reserved import ATTACK, END_ROUND, INITIATIVE
from statwright.views.rulebook.fields import changes_text, field_text
from statwright.views.rulebook.formulas import Words
from statwright.views.rulebook.model import Item, Section, named, sentences, strong
from statwright.views.rulebook.sheet import member_item
from statwright.views.rulebook.steps import action_items
from statwright.views.rulebook.terms import Term
from statwright.views.rulebook.triggers import trigger_items

_EFFECTS = (
    "An effect changes numbers for as long as it lasts. It is added after a number is worked out,"
    " unless that number says where its effects go, and whatever is worked out from the number"
    " follows. Of the effects of one type, only the best bonus and the worst penalty count. The"
    " effects of what you carry are lasting ones, and most others are passing ones."
)


_PARTS = "You get these back as each of your turns starts."
_TALLIES = {
    "side": "Numbers that each side shares",
    "fight": "Numbers that last for one fight",
    "table": "Numbers that the whole table shares",
}


def actions(words: Words) -> Iterator[Section]:
    specs = words.rules.spec.actions
    for key in sorted(specs, key=lambda key: key != ATTACK):
        spec, items = specs[key], action_items(specs[key], words)
        if key == END_ROUND:
            steps = action_items(structs.replace(spec, params={}, about=""), words)
            items = steps and [Item("Everyone follows this once as each round passes."), *steps]
        yield Section(words.scope.procedure(key), [*items])
    yield Section(
        "Rules that act by themselves",
        [*trigger_items(words.rules.spec.triggers, words, has_holder=False)],
    )


def fights(words: Words) -> Iterator[Section]:
    rules, spec = words.rules, words.rules.spec.fight or FightSpec()
    if rules.spec.fight or any(each.target for each in rules.actions.values()):
        yield Section("", [*_fight(spec, words)])
    parts = (part_of_turn(key, each, words) for key, each in spec.parts.items())
    yield Section("The parts of a turn", [Item(_PARTS, tuple(parts))] * bool(spec.parts))
    for owner, heading in _TALLIES.items():
        yield Section(
            heading, [tally_item(k, each, words) for k, each in words.scope.tallies(owner).items()]
        )


def part_of_turn(key: str, spec: PartSpec, words: Words) -> Item:
    return named(
        words.scope.part_of_turn(key),
        spec.about,
        f"you have {words.amount(spec.count) if spec.count else 1}",
        spec.off_turn and "it is spent in the turns of others",
    )


def tally_item(key: str, spec: InputSpec, words: Words) -> Item:
    told = (
        f"it is {words.amount(spec.formula)}"
        if spec.formula
        else field_text(spec, words, "it starts as")
    )
    return named(spec.label or title(key), spec.about, told, spec.hidden and "only the GM sees it")


def _fight(spec: FightSpec, words: Words) -> Iterator[Item]:
    rules = words.rules
    order = "The GM settles the order of turns."
    if INITIATIVE in rules.checks:
        check = strong(rules.checks[INITIATIVE].label)
        order = f"Everyone rolls {check}, and takes turns from the highest total down."
    pool = rules.fight.pool and words.scope.term(rules.fight.pool).words
    out = words.statement(spec.out) if spec.out else pool and f"{pool} is 0 or less"
    prompts = [
        f"if {words.statement(when)}, your turn calls for"
        f" {strong(words.scope.procedure(key, 'actions' if key in rules.actions else 'checks'))}"
        for key, when in spec.prompts.items()
    ]
    rolled = words.knowing({INITIATIVE: Term("your initiative total")})
    turns = sentences(
        order,
        spec.side_initiative and "the first of each side rolls for all of it",
        spec.passes and f"the turns that you have in a round are {rolled.amount(spec.passes)}",
        spec.passes and "go down the order again for those who have turns left",
        "a round is over when all have had their turns",
        "an action on another takes your whole turn, unless it says otherwise",
        *prompts,
    )
    stakes = sentences(
        pool and f"fights wear down {pool}",
        out and f"you are out of the fight, and have no turn, while {out}",
        spec.dead and f"you are past saving if {words.statement(spec.dead)}",
    )
    yield from [Item(turns), *[Item(stakes)] * bool(stakes), *_each_turn(spec, words)]


def conditions(words: Words) -> Iterator[Section]:
    spec, labels = words.rules.spec, words.rules.names.labels
    yield Section(
        "Conditions", [member_item(labels[k], v, words) for k, v in spec.conditions.items()]
    )
    effects = (_effect(key, each, words) for key, each in spec.effects.items())
    yield Section("Effects", [Item(_EFFECTS), *effects])


def _effect(key: str, spec: EffectSpec, words: Words) -> Item:
    words = words.knowing({"value": Term("its value")})
    return named(
        spec.label or title(key),
        spec.about,
        changes_text(spec.changes, spec.type, words),
        spec.value is not None and f"its value is {spec.value}, unless another is given",
        spec.max is not None and f"its value is at most {spec.max}",
        spec.stacks and "put on again, it adds to its value",
        spec.falls
        and f"its value falls by {spec.falls} after each of your turns, and at 0 it ends",
        spec.rounds is not None and f"it lasts {spec.rounds} round{'s' * (spec.rounds != 1)}",
        spec.lasting and "it is a lasting effect",
        spec.unless and f"it ends, and cannot be put on, if {words.statement(spec.unless)}",
        children=[*_each_turn(spec, words), *trigger_items(spec.triggers, words)],
    )


def _each_turn(spec: EffectSpec | FightSpec, words: Words) -> Iterator[Item]:
    for moment, action in {"start": spec.start_turn, "end": spec.end_turn}.items():
        if action:
            yield Item(
                f"At the {moment} of each of your turns:", tuple(action_items(action, words))
            )
