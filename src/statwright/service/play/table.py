"""See and set by hand what the rules count: the table's values, and the charges of moves."""

from contextlib import suppress
from typing import Annotated, Any

from statwright.errors import InputError, RefusedError, StatwrightError, UnknownNameError
from statwright.language.values import show_value
from statwright.play.scene import Scene
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Tally
from statwright.service.operation import PLAYERS, WATCHERS, change, query
from statwright.service.outcome import Outcome, change_each, outcome
from statwright.service.parameters import Param, Who
from statwright.service.scenes import read_order, read_tallies, save_tallies
from statwright.service.session import Session
from statwright.service.transaction import Transaction
from statwright.storage.author import current_author
from statwright.views.history.step_kind import StepKind
from statwright.views.tallies import TableValue, readers, table_values

_GAIN = Input(key="gain", label="The gain")


class TableValues(Session):
    @query("GET /table", admits=WATCHERS)
    def table_values(self) -> list[TableValue]:
        """The values of the table and, in a fight, of the fight and each side.

        A player gets none that is hidden, and those that are worked out count only whom they see.
        """
        reader, is_gm = current_author().character, current_author().is_gm
        with self.reading() as tx:
            return table_values(_scene(tx, reader, secrets=is_gm), secrets=is_gm)

    @change(
        StepKind("table", "table {name}", ("value", "gain", "side"), headline="{} was changed"),
        "POST /table",
    )
    def set_table_value(
        self,
        name: str,
        value: Any = None,
        gain: Any = None,
        side: Annotated[int | None, Param(about="1 or 2, for a side's value.")] = None,
        game: Annotated[str | None, Param(about="If two games have one of that name.")] = None,
    ) -> list[TableValue]:
        """Give one of them a `value`, or add a `gain`, which may be negative. Returns them all."""
        tx, scene = self.tx, _scene(self.tx, None, secrets=True)
        if (value is None) == (gain is None):
            raise InputError("Give either a value or a gain.", key="value")
        who, side, tally = _find(scene, str(name), side, game)
        rules, wanted = scene.states[who].rules, tally.input
        old = scene.tallies.value(rules, tally.name, side)
        if gain is not None and isinstance(old, bool):
            raise InputError(f"{wanted.label} is true or false, so it cannot gain.", key="gain")
        more: Any = None if gain is None else _GAIN.read(gain)
        try:
            new = wanted.read(value if gain is None else old + more)
        except InputError as error:
            raise error.with_key("value") from None
        title = f"{wanted.label} of side {side}" if side else wanted.label
        tallies = scene.tallies.with_value(rules, tally.name, side, new)
        save_tallies(tx, tallies, title, f"{show_value(old)} → {show_value(new)}")
        return table_values(scene._replace(tallies=tallies), secrets=True)

    @change(
        StepKind("recharge", "recharge {move}", ("left",), did="had charges set by hand"),
        "POST /recharge",
        admits=PLAYERS,
    )
    def recharge(self, who: Who, move: str | None = None, left: Any = None) -> Outcome:
        """Give back the charges of a move or a trigger, or of all. With `left`, leave that many."""
        chosen = self.tx.several(who)
        reports = change_each(self.tx, chosen, lambda c: c.recharged(move, left), remarks=True)
        return outcome(self.tx, reports)


def _scene(tx: Transaction, reader: int | None, *, secrets: bool) -> Scene:
    """The fighters who are in sight, and someone from each other game that the asker may know."""
    order = read_order(tx)
    if order and reader and not order.has(reader):
        order = None
    ids = (
        [m.id for m in order.fighters if secrets or m.id == reader or not m.hidden] if order else []
    )
    states = {who: tx.find(who).character.state for who in ids or filter(None, [reader])}
    if secrets:
        firsts = {each.ruleset: each.id for each in reversed(tx.db.listings())}
        for ruleset, who in firsts.items():
            # One whose game is gone or who is damaged must not keep the others from the table.
            with suppress(StatwrightError):
                if tx.game(ruleset).ruleset.base.fight.tallies and who not in states:
                    states[who] = tx.find(who).character.state
    return Scene(states, order, read_tallies(tx))


def _find(scene: Scene, name: str, side: int | None, game: str | None) -> tuple[int, int, Tally]:
    known = [e for e in readers(scene) if game in (None, scene.states[e[0]].rules.family)]
    typed = entry_key(name)
    found = [
        (who, own, each)
        for who, own, each in known
        if typed in map(entry_key, (each.name, each.input.key, each.input.label))
    ]
    if not found:
        names = (each.name for *_, each in known)
        raise UnknownNameError.among("value of the table, the fight or a side", name, names)
    label = found[0][2].input.label
    if not (found := [each for each in found if side in (None, each[1])]):
        raise InputError(f"There is no {label} of side {side}.", key="side")
    if found[0][2].input.formula:
        raise RefusedError(f"{label} is worked out, so it cannot be set.")
    if len({each.name for *_, each in found}) > 1:
        names = (each.name for *_, each in found)
        raise InputError(f"Say which is meant: {' or '.join(dict.fromkeys(names))}.", key="name")
    if len({own for _, own, _ in found}) > 1:
        raise InputError(f"Each side has its own {label}. Say which side: 1 or 2.", key="side")
    if found[1:]:
        games = " or ".join(scene.states[who].rules.family for who, *_ in found)
        raise InputError(f"Say which game's {label} is meant: {games}.", key="game")
    return found[0]
