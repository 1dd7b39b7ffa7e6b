"""What a change to a campaign reports, and the one loop that applies it to several characters."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from statwright import dice
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.errors import RefusedError, StatwrightError
from statwright.facade.character import Character
from statwright.play.engine import Engine
from statwright.rules.rules import Rules
from statwright.service.parameters import ALL, Who
from statwright.service.scenes import SceneCharacters, read_order
from statwright.service.transaction import Saved, Transaction
from statwright.views.feed import FeedWriter
from statwright.views.report import Report, compare

CharacterChange = Callable[[Character], Character | tuple[Character, Report]]


class Outcome(Struct, kw_only=True):
    # The step in the history, or None if nothing changed and nothing was rolled.
    step: int | None
    summary: str
    reports: list[Report] = []
    # Typed amounts that were dice, each rolled once for everyone.
    amounts: list[dice.Roll] = []
    # Those whom ALL passed over.
    passed_over: list[str] = []


def outcome(tx: Transaction, reports: Iterable[Report] = (), **more: Any) -> Outcome:
    return Outcome(step=tx.step, summary=tx.db.summary, reports=list(reports), **more)


def able_characters(
    tx: Transaction,
    who: Who,
    is_able: Callable[[Character], bool],
    lack: str,
    advice: Callable[[list[Rules]], str] = lambda _: "",
) -> tuple[list[Saved], list[str]]:
    """The characters meant, and the names of those whom ALL passes over as unable."""
    everyone = tx.several(who)
    if who is not ALL:
        return everyone, []
    chosen = {saved.id: saved for saved in everyone if is_able(saved.character)}
    if not chosen:
        nearest = advice([saved.character.state.rules for saved in everyone])
        raise RefusedError(f"Nobody in the campaign has {lack}.{nearest}")
    return [*chosen.values()], [each.character.name for each in everyone if each.id not in chosen]


def change_each(
    tx: Transaction, targets: list[Saved], change: CharacterChange, *, remarks: bool = False
) -> list[Report]:
    """Apply the change to each and save it. If one is refused, the caller's step is too.

    The history's note has the `remarks` only where its sentence does not say as much.
    """
    reports, changed = [], []
    for saved in targets:
        try:
            result = change(saved.character)
        except StatwrightError as error:
            name = saved.character.name
            if len(targets) == 1 or error.problem.who == name:
                raise
            raise error.with_prefix(name) from None
        if isinstance(result, Character):
            result = result, compare(saved.character.state, result.state)
        after, report = result
        report.id = saved.id
        for rolled in (*report.checks, *report.rolls):
            tx.log(saved, rolled)

        note = report.brief(remarks=remarks)
        changed.append((saved.character.state, tx.save(saved, after, note)))
        reports.append(report)
    noticed = any(each.conditions_gained or each.conditions_lost for each in reports)
    if noticed and (order := read_order(tx)):
        tx.tell(*FeedWriter(order).account([], reports))
    return reports + _consequences(tx, changed)


def _consequences(tx: Transaction, changed: list[tuple[State, Saved]]) -> list[Report]:
    """Fire for each condition that has come or gone, and end what hung on an effect that has."""
    characters = SceneCharacters(tx, (saved for _, saved in changed))
    engine = Engine(characters.scene_of((), read_order(tx)), tx.dice_source())
    for before, saved in changed:
        engine.reset_budget()
        engine.notice_change(saved.id, before, saved.character.state)
        engine.notice()
    return characters.save(engine.result()) if engine.changes or engine.events else []


def log_rolled_amounts(
    tx: Transaction,
    dice_source: DiceSource,
    rollers: list[Saved],
    purpose: str,
    *,
    secret: bool = False,
) -> list[dice.Roll]:
    """A roll that several share is logged to no one of them."""
    roller = rollers[0] if len(rollers) == 1 else None
    for param, rolled in dice_source.amounts:
        tx.log(roller, rolled, f"{purpose} {param}: ", secret=secret)
    return [rolled for _, rolled in dice_source.amounts]
