"""Lay a ruleset's files and options over one another, and compile the result."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from statwright import limits
from statwright.errors import RulesetError
from statwright.language.values import fold
from statwright.rules.load.layers import Layer
from statwright.rules.load.mistakes import Report
from statwright.rules.load.older_names import Claims, Yielding
from statwright.rules.load.overlay import apply_patch
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import Place
from statwright.rules.rules import Rules


class Assembled(NamedTuple):
    rules: Rules
    # What was compiled: every file and option merged.
    table: Table
    # The names that overlays and options took away.
    removed: set[str]
    # The changes to a bundled game that a format 1 overlay has to do without.
    held_back: list[str]


def assemble(
    layers: Sequence[Layer], options: Sequence[str], trackers: Mapping[str, bool], report: Report
) -> Assembled:
    """The rules under these options, with the bundled games giving way to any older names."""
    claims = Claims(layers, trackers)
    games = {
        n: Yielding(each.id, claims) for n, each in enumerate(layers) if claims and each.bundled
    }

    def build(tables: list[Table], report: Report) -> Assembled:
        tracked = frozenset(name for game in games.values() for name in game.tracked)
        table, removed = _merged(tables, options, report)
        rules = Rules(table, removed | tracked, report, layers[1].id)
        rules.tracked_inputs = tracked
        held_back = [key for game in games.values() for key in game.held_back]
        return Assembled(rules, table, removed, held_back)

    def tables() -> list[Table]:
        return [games[n].table if n in games else each.table for n, each in enumerate(layers)]

    newest = tables()
    retreating = bool(games) and report.clean
    while retreating:
        trial = Report("")
        with suppress(RulesetError):
            made = build(tables(), trial)
            if claims.removed or any(game.has_gaps for game in games.values()):
                # An item is compiled only when it is wanted, which is too late to hold it back.
                for owner in made.rules.lists.values():
                    for key in owner.catalogue:
                        owner.catalogue.vet(key, trial)
            # The game may have grown too large to take as many options as it once did.
            # Vetting an option adds up to an eighth to the work of compiling it.
            trial.foresee(trial.spent * len(made.rules.spec.options) * 9 // 8)
            if trial.clean:
                report.spend(trial.spent)
                return made
        retreating = any([game.retreat(trial) for game in games.values()])  # noqa: C419
    # Any mistakes are the overlay's own, and are best told against the game as it is today.
    return build(newest, report)


def _merged(
    tables: Sequence[Table], options: Sequence[str], report: Report
) -> tuple[Table, set[str]]:
    table: Table = {}
    for patch in tables:
        table = apply_patch(table, patch, report)
    offered = table.get("options", {})
    if len(offered) > limits.RULESET_OPTIONS:
        message = f"A ruleset has at most {limits.RULESET_OPTIONS} options."
        raise report.stop(Place(key="options"), message)
    chosen = [offered[name] for name in options if name in offered]
    for patch in chosen:
        own = {key: part for key, part in patch.items() if key not in ("label", "about", "one_of")}
        table = apply_patch(table, own, report)
    removals = (path for patch in [*tables, *chosen] for path in patch.get("remove", ()))
    return table, {fold(path).partition(".")[2] for path in removals}
