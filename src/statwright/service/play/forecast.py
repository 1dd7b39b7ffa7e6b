"""Forecast a fight between the campaign's characters and creatures, and start it.

The file is let go before any sheet is worked out. NumPy loads on first use.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from statwright.analysis.forecast import charts
from statwright.analysis.forecast.lineup import Present
from statwright.analysis.forecast.model import Forecast
from statwright.analysis.forecast.words import share, stem
from statwright.errors import InputError, RefusedError
from statwright.facade.character import Character, Game
from statwright.language.values import fold
from statwright.play.order import Order
from statwright.play.scene import prompts
from statwright.service.operation import change, query
from statwright.service.parameters import Seed
from statwright.service.play.fights import FIGHT_START, Fights
from statwright.service.play.sides import Fighters, Side, read_side
from statwright.service.scenes import read_order
from statwright.service.transaction import Transaction, name_of
from statwright.storage.history import events_after
from statwright.views.fight import FightView
from statwright.views.stored_events import Told, read_events

if TYPE_CHECKING:
    from statwright.documents.files import FileName


class Forecasts(Fights):
    @query()
    def forecast(
        self,
        side: Side | None = None,
        against: Side | None = None,
        *,
        fights: int | None = None,
        seed: Seed = None,
        focus: bool = False,
        vary: str | None = None,
        compare: Side | None = None,
        variant: str | Game | None = None,
        plot: "FileName | None" = None,
        force: bool = False,
        progress: Callable[[float], None] | None = None,
    ) -> Forecast:
        """Who wins, how fast, and who falls. With no sides, the present fight from here on.

        `vary` tries 1, 2, 3… of one fighter. `compare` is another first side, and `variant` is
        other rules for the same fight. `progress` is told the share that is done, and may raise to
        stop.
        """
        from statwright.analysis.forecast.study import Question, study
        from statwright.documents.charts import check_format
        from statwright.documents.files import atomic_write

        with self.reading() as tx:
            first, second = read_sides(tx, side, against)
            other = None if compare is None else read_side(tx, compare)
            present = _current_fight(tx, [*first, *second])
            if vary is not None and vary.startswith("@"):
                vary = stem(name_of(read_side(tx, vary)[0].thing))
            games = tx.with_games_fixed()
        rules = games.game(variant) if isinstance(variant, str) else variant
        sides = _open_characters(games, first), _open_characters(games, second)
        rival = _open_characters(games, other) if other else None
        question = Question(fights, seed, focus, vary, rival, rules)
        if plot is None:
            return study(sides, question, present, progress)
        check_format(file_format := Path(plot).suffix.lower().removeprefix("."))
        with atomic_write(plot, campaign=self.path, force=force) as draft:
            result = study(sides, question, present, progress)
            draft.write_bytes(forecast_chart(result, file_format))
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


def forecast_chart(result: Forecast, file_format: str = "png") -> bytes:
    from statwright.documents.bar_chart import bar_chart

    foot, panels = charts.basis(result), charts.panels(result)
    return bar_chart(result.summary, foot, panels, share, file_format)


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
