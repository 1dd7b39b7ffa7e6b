"""The fight, as lines for the terminal."""

from statwright.cli.render.panels import pool_bar, status_text
from statwright.cli.render.reports import check_lines, group_pairs, reaction_lines, report_lines
from statwright.cli.render.text import (
    bold,
    dim,
    heading,
    non_breaking,
    paragraphs,
    red,
    table,
    wrap,
    wrap_all,
)
from statwright.phrases import abbreviate_names
from statwright.shell import quote
from statwright.views.fight import Badge, FighterSummary, FightView
from statwright.views.sheet_model import Uses
from statwright.views.tallies import TableValue

_BAR_COLUMNS = 10


def fight_lines(fight: FightView) -> list[str]:
    passed = f"Passed over, as out of the fight: {abbreviate_names(fight.passed_over)}."
    order = table(map(_fighter_row, fight.members), align="<>")
    acting = next(each for each in fight.members if each.acting)
    values = group_pairs((each.side, non_breaking(_value_text(each))) for each in fight.values)
    notes = [f"Side {side}: " * bool(side) + ", ".join(own) for side, own in values.items()]
    left = ", ".join(non_breaking(_uses_text(each)) for each in acting.parts if each.left)
    notes += [f"{acting.name} has left: {left or 'nothing'}."] * bool(acting.parts)
    notes += acting.moves
    notes += acting.reminders
    notes += [*_pending_roll_notes(acting), fight.verdict]
    notes += ["Players may act on others out of turn."] * fight.out_of_turn
    return paragraphs(
        check_lines(fight.checks),
        report_lines(fight.reports) + (wrap(passed, rest="  ") if fight.passed_over else []),
        heading(f"Round {fight.round}: {fight.turn} to act") + order,
        wrap_all(notes, rest="  "),
        reaction_lines(fight.reactions),
    )


def _value_text(value: TableValue) -> str:
    return f"{value.label} {bold(value.text)}" + dim(" (hidden)") * value.hidden


def _uses_text(uses: Uses) -> str:
    is_single = uses.left == uses.most == 1
    return uses.label if is_single else f"{uses.label} {uses.left}/{uses.most}"


def _pending_roll_notes(fighter: FighterSummary) -> list[str]:
    return [
        f"{fighter.name} must roll {each.label}: "
        f"{'do' if each.kind == 'action' else 'check'} {quote(fighter.name)} {quote(each.key)}"
        for each in fighter.prompts
        if not each.done
    ]


def _badge_text(badge: Badge) -> str:
    text = non_breaking(f"{badge.label} ({badge.rounds})" if badge.rounds else badge.label)
    return red(text) if badge.condition else text


def _fighter_row(fighter: FighterSummary) -> list[str]:
    conditions = [_badge_text(each) for each in fighter.badges if each.condition]
    effects = [_badge_text(each) for each in fighter.badges if not each.condition]
    shown = fighter.figures if fighter.prompts or not fighter.out else []
    figures = [non_breaking(f"{each.label} {each.text}") for each in shown]
    counted = [] if fighter.out else [*fighter.charges, *fighter.waiting_parts]
    figures += [non_breaking(f"{each.label} {each.left}/{each.most}") for each in counted]
    notes = [status_text(fighter.pools, []), *conditions, *map(dim, figures), *effects]
    name = (
        bold(fighter.name) if fighter.acting else dim(fighter.name) if fighter.out else fighter.name
    )
    return [
        "▶" * fighter.acting,
        "" if fighter.initiative is None else str(fighter.initiative),
        name + dim(f" [{fighter.side}]") * bool(fighter.side),
        pool_bar(fighter.pools[0], _BAR_COLUMNS) if fighter.pools else "",
        "  ".join([*notes, *["hidden"] * fighter.hidden]).strip(),
    ]
