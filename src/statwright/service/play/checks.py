"""Roll checks and dice, follow a roll up, and ask for a check's exact chance."""

from fractions import Fraction
from typing import Annotated

from msgspec import Struct

from statwright import dice
from statwright.character.dice_source import NoDice
from statwright.errors import did_you_mean
from statwright.language.syntax.tree import Value
from statwright.play.check_run import CheckRun
from statwright.play.checks.attempt import Rung
from statwright.play.checks.prepare import can_check
from statwright.play.checks.result import CheckResult
from statwright.play.engine import Engine
from statwright.play.events import Opposed
from statwright.service.operation import PLAYERS, change, query
from statwright.service.outcome import able_characters, log_rolled_amounts
from statwright.service.parameters import One, Param, Seed, Typed, Who
from statwright.service.play.typed_dice import check_typed_dice
from statwright.service.scenes import SceneCharacters, read_order
from statwright.service.session import Session
from statwright.service.transaction import Saved, Transaction
from statwright.storage.author import current_author
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report


class Chance(Struct):
    name: str
    label: str
    # The chance against a target; with no target, None and a ladder instead.
    chance: Fraction | None
    ladder: list[Rung]
    # The chance of each named result, and of each value of each part, where the check has those.
    grades: dict[str, Fraction] = {}
    parts: dict[str, dict[Value, Fraction]] = {}


CheckName = Annotated[
    str, Param("check", "One of the game's checks, or an entry that can be rolled.")
]


class Checks(Session):
    @change(
        StepKind("check", "check {name} {params}", ("secret",)),
        "POST /check",
        admits=PLAYERS,
        guards=(),
    )
    def check(
        self,
        who: Who,
        name: CheckName,
        params: Typed = None,
        against: One | None = None,
        seed: Seed = None,
        secret: Annotated[bool, Param(gm_only="roll in secret")] = False,
    ) -> list[CheckResult]:
        """Roll once for each character, and log it. A typed amount in dice is rolled once for all.

        A `secret` roll is kept from the players.
        """

        tx = self.tx
        dice_source, opponent = tx.dice_source(seed), None if against is None else tx.find(against)
        results, order = [], read_order(tx)
        if opponent:
            tx.tell(Opposed(opponent.id))
        checkers = _checkers(tx, who, name)
        characters = SceneCharacters(tx, [*checkers, *filter(None, [opponent])], secret=secret)
        for saved in checkers:
            engine = Engine(characters.scene_of([saved.id], order), dice_source)
            run = CheckRun(engine, saved.id, name, params or {}, opponent and opponent.id)
            check_typed_dice((made := run.prepare()).check.params, params)
            results.append(result := run.roll(made, (saved.id,)))
            _add_notes(result, saved.id, characters.save(engine.result()))
        log_rolled_amounts(tx, dice_source, checkers, name, secret=secret)
        return results

    @query("POST /chance", admits=PLAYERS)
    def chance(
        self, who: Who, name: CheckName, params: Typed = None, against: One | None = None
    ) -> list[Chance]:
        """Each one's exact `chance`, or else a `ladder`, with that of any `grades` and `parts`."""
        with self.reading() as tx:
            opponent = None if against is None else tx.find(against)
            checkers = _checkers(tx, who, name)
            scene = SceneCharacters(tx, [*checkers, *filter(None, [opponent])]).scene_for_odds()
        chances, engine = [], Engine(scene, NoDice())
        for saved in checkers:
            run = CheckRun(engine, saved.id, name, params or {}, opponent and opponent.id)
            made = run.for_odds()
            check_typed_dice(made.check.params, params)
            found = Chance(saved.character.name, made.label, None, [], made.grades(), made.parts())
            if made.has_target:
                found.chance = made.chance()
            elif made.check.target or not found.grades:
                found.ladder = made.ladder()
            chances.append(found)
        return chances

    @change(StepKind("roll"), admits=PLAYERS, guards=(), replays=False)
    def roll(self, one: One, expression: str, seed: Seed = None) -> dice.Roll:
        """Roll as a character: the expression may use their values, and the log records it."""
        tx = self.tx
        saved = tx.find(one)
        rolled = saved.character.roll(expression, seed)
        tx.log(saved, rolled)
        return rolled


def _add_notes(result: CheckResult, roller: int, reports: list[Report]) -> None:
    """What its cost and its triggers did. A player is told only of their own character."""
    lines, rolled = result.consequences, str(result)
    theirs = result.opponent and f"{result.opponent.character}: {result.opponent}"
    for each in reports:
        own = [line for line in each.lines(idle=False) if line not in (rolled, theirs)]
        if each.id == roller:
            lines += own
            result.reactions = each.offers
        elif (own or each.offer) and current_author().is_gm:
            lines.append(f"{each.name}: {' '.join([*own, *each.offer])}")


def _checkers(tx: Transaction, who: Who, name: str) -> list[Saved]:
    return able_characters(
        tx,
        who,
        lambda c: can_check(c.state, name),
        f"the check '{name}'",
        lambda games: did_you_mean(name, (key for each in games for key in each.checks)),
    )[0]
