"""Forecast a fight between the campaign's characters and creatures, and start it.

The file is let go before any sheet is worked out. The simulator loads on first use.
"""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from statwright.analysis.build_request import as_list
from statwright.analysis.forecast.lineup import stem
from statwright.analysis.forecast.matchup import Present
from statwright.analysis.forecast.model import Forecast
from statwright.errors import InputError, RefusedError, UnknownNameError
from statwright.facade.character import Character, Game
from statwright.language.values import fold
from statwright.play.order import Order
from statwright.play.scene import prompts
from statwright.rules.model.inputs import find_key
from statwright.service.operation import change
from statwright.service.parameters import One, Seed
from statwright.service.play.fights import FIGHT_START, Fights
from statwright.service.play.sides import Fighters, Side, read_side
from statwright.service.scenes import read_order, read_tallies
from statwright.service.transaction import Transaction, name_of
from statwright.storage.history import events_after
from statwright.views.fight import FightView
from statwright.views.stored_events import Told, read_events

if TYPE_CHECKING:
    from statwright.documents.files import FileName

# The foes of a later fight, or else the text that named nobody, with its refusal.
_Later: TypeAlias = list[Fighters] | tuple[str, UnknownNameError]


class Forecasts(Fights):
    def forecast(
        self,
        side: Side | None = None,
        against: Side | None = None,
        *,
        fights: int | None = None,
        seed: Seed = None,
        focus: bool = False,
        catches: int | None = None,
        then: Sequence[Side] = (),
        example: bool = False,
        vary: str | Sequence[str] | None = None,
        compare: Side | Sequence[list[One | tuple[One, int]]] | None = None,
        variant: str | Game | None = None,
        variant_side: int | None = None,
        out: "FileName | None" = None,
        plot: "FileName | None" = None,
        force: bool = False,
        progress: Callable[[float], None] | None = None,
        so_far: Callable[[Forecast], None] | None = None,
    ) -> Forecast:
        """Who wins, who falls, and what it costs. With no sides, the present fight from here on.

        `then` has the day's later foes, and rests such as `"rest length=short"`. `vary` is one or
        two axes, such as `"Ace.brawn=3..8"`. `compare` is another first side or a list of such
        lists. `progress` is told the share that is done and `so_far` the answer so far, and either
        may raise to stop.
        """
        from statwright.analysis.forecast.study import Question, read_day, study
        from statwright.service.play.forecast_files import writing

        with self.reading() as tx:
            first, second = read_sides(tx, side, against)
            later = [_read_later(tx, each) for each in ([then] if isinstance(then, str) else then)]
            rivals = [read_side(tx, each) for each in _as_sides(compare)]
            axes, groups = _read_groups(tx, as_list(vary or ()))
            present, tallies = _current_fight(tx, [*first, *second]), read_tallies(tx)
            games = tx.with_games_fixed()
        ours, theirs = _open_characters(games, first), _open_characters(games, second)
        matchup = read_day(ours, theirs, (_open_later(games, ours[0], each) for each in later))
        matchup = matchup._replace(
            present=present, tallies=tallies if present else tallies.after_fight()
        )
        question = Question(
            fights=fights,
            seed=seed,
            focus=focus,
            catches=catches,
            example=example,
            vary=axes,
            groups=groups,
            compare=[_open_characters(games, each) for each in rivals],
            variant=games.game(variant) if isinstance(variant, str) else variant,
            variant_side=variant_side,
            progress=progress,
            so_far=so_far,
        )
        with writing(out, plot, self.path, force=force, is_varied=bool(axes)) as write:
            write(result := study(matchup, question))
        return result

    @change(FIGHT_START, replays=False)
    def stage_fight(self, side: Side, against: Side, seed: Seed = None) -> FightView:
        """Start the fight between two sides. Its creatures and copies come into play too."""
        tx = self.tx
        sides, present = read_sides(tx, side, against), set[int]()
        first, second = (
            [who for pick in picks for who in _bring_into_play(tx, pick, present)]
            for picks in sides
        )
        return self.start_fight(first, seed, second)


def read_sides(
    tx: Transaction, side: Side | None, against: Side | None
) -> tuple[list[Fighters], list[Fighters]]:
    if side is not None and against is not None:
        return read_side(tx, side), read_side(tx, against)
    if side is not None or against is not None:
        raise InputError("Name both sides, or neither for the fight that is under way.")
    if (order := read_order(tx)) is None:
        raise RefusedError("There is no fight under way. Name two sides to forecast one.")
    first, second = ([m.id for m in order.fighters if m.side == number] for number in (1, 2))
    if not (first and second):
        raise RefusedError("This fight does not have two sides. Name them to forecast it.")
    return read_side(tx, first), read_side(tx, second)


def _as_sides(compare: Any) -> list[Side]:
    """A list of lists is several sides, and anything else is one."""
    if isinstance(compare, list) and compare and all(isinstance(each, list) for each in compare):
        return compare
    return [] if compare is None else [compare]


def _read_later(tx: Transaction, step: Side) -> _Later:
    try:
        return read_side(tx, step)
    except UnknownNameError as error:
        if not isinstance(step, str):
            raise
        return step, error


def _open_later(games: Transaction, actor: Character, step: _Later) -> list[Character] | str:
    """Text that names no fighter may be an action, such as a rest."""
    if isinstance(step, list):
        return _open_characters(games, step)
    text, unknown = step
    if not find_key(text.strip().partition(" ")[0], actor.state.rules.actions):
        raise unknown
    return text


def _read_groups(tx: Transaction, axes: list[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The axes, and the members of the groups that they name. A count is of a group's first."""
    groups = {}
    for name in (re.split("[.=]", each)[0].strip() for each in axes if each.startswith("@")):
        groups[fold(name)] = [name_of(each.thing) for each in read_side(tx, name)]
    return [stem(groups[fold(each)][0]) if fold(each) in groups else each for each in axes], groups


def _open_characters(games: Transaction, picks: Sequence[Fighters]) -> list[Character]:
    return [each for thing, count in picks for each in [games.open(thing).character] * count]


def _current_fight(tx: Transaction, picks: Sequence[Fighters]) -> Present | None:
    """The fight that is under way, if they are all in it, each just once."""
    order, ids = read_order(tx), [each.thing.id for each in picks]
    if order is None or not all(map(order.has, ids)):
        return None
    if sum(each.number for each in picks) > len(set(ids)):
        return None
    return Present(order, ids, _has_acted_this_turn(tx, order))


def _has_acted_this_turn(tx: Transaction, order: Order) -> bool:
    """Whether the one whose turn it is has acted on anyone in it, or done what it called for."""
    fight, who = tx.db.find("fight", ""), order.acting.id
    assert fight
    events = read_events(events_after(tx.db, fight.revision))
    acts = [each for each in events if type(each) is Told and (each.who, each.by) == (who, None)]
    called_for = prompts(tx.find(who).character.state)
    return any(each.on or each.action in called_for for each in acts)


def _bring_into_play(tx: Transaction, pick: Fighters, present: set[int]) -> list[int]:
    """One on the roster fights in person, once. All the others are new."""
    thing, count = pick
    own = [thing.id] if thing.kind == "character" and thing.id not in present else []
    present.update(own)
    model = tx.open(thing).character
    names = tx.numbered_names(stem(model.name), count - len(own))
    if count == 1 and not own and not tx.db.find("character", fold(model.name)):
        names = [model.name]
    note = "from the bestiary" if thing.kind == "creature" else f"copied from {model.name}"
    return own + [tx.add(model.renamed(name), note).id for name in names]
