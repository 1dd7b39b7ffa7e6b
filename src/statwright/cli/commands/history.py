"""Commands that look back and go back: `history`, `log`, `undo`, `redo` and `restore`."""

from collections.abc import Sequence
from datetime import date, datetime

import click

from statwright.cli import option, suggestions
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.reports import emit_outcome, report_lines
from statwright.cli.render.text import bold, dim, table, wrap_all
from statwright.service.past.undo import Reversal
from statwright.storage.history import Step

_name_argument = click.argument("name", required=False, shell_complete=suggestions.characters)
_limit_option = option.integer(
    "--limit",
    type=click.IntRange(min=1),
    default=30,
    show_default=True,
    help="How many of the newest to list.",
)


@command("statwright history", "statwright history Ada --limit 100")
@_name_argument
@_limit_option
def history_command(name: str | None, limit: int) -> None:
    """List the changes, the newest last. With NAME, only that character's part of each."""
    steps = open_campaign().history(name, limit + 1)
    rows = [[str(step.step), _format_time(step.at), _step_text(step)] for step in steps]
    _emit_newest(steps, rows, limit, "Nothing has changed yet.", align=">>")


def _step_text(step: Step) -> str:
    """What happened, and then what it did."""
    notes = step.notes
    if not step.undone and (spared := [each.name for each in step.touched if each.undone]):
        notes.append(f"Undone for {', '.join(spared)}")
    if step.undone:
        return dim("\n".join([f"{step.sentence} (undone)", *notes]))
    return "\n".join([bold(step.sentence), *notes])


@command("statwright log", "statwright log Ada")
@_name_argument
@_limit_option
def log_command(name: str | None, limit: int) -> None:
    """List the checks, and the rolls made as a character, with their dice. The newest is last."""
    rolls = open_campaign().log(name, limit + 1)
    rows = [[_format_time(roll.at), bold(roll.name), roll.text] for roll in rolls]
    _emit_newest(rolls, rows, limit, "Nothing has been rolled yet.")


def _emit_newest(
    found: Sequence[object], rows: list[list[str]], limit: int, empty: str, align: str = ">"
) -> None:
    """`found` and its `rows` have the newest first, and one past the limit if there are more."""
    more = [dim("A higher --limit shows earlier ones.")] * (len(found) > limit)
    emit(found[:limit], lambda: more + table(rows[:limit][::-1], align=align) or [empty])


def _format_time(at: str) -> str:
    moment = datetime.fromisoformat(at).astimezone()
    return dim(f"{moment:%H:%M}" if moment.date() == date.today() else f"{moment:%Y-%m-%d %H:%M}")


@command("statwright undo", "statwright undo Ada", "statwright undo --step 12")
@_name_argument
@option.integer("--step", help="An earlier step, as 'history' numbers it.")
@option.flag("--cascade", help="Also undo any later step that depends on it.")
def undo_command(name: str | None, step: int | None, cascade: bool) -> None:
    """Reverse the last change. With NAME, only that character's part of their last change.

    Undoing an earlier step gives what would have been without it, with later dice as they fell.
    Rolls are passed over.
    """
    _emit_reversal("Undid", open_campaign().undo(name, step, cascade))


@command("statwright redo", "statwright redo --step 12")
@_name_argument
@option.integer("--step", help="A step that 'history' marks as undone.")
def redo_command(name: str | None, step: int | None) -> None:
    """Bring back what was last undone. With NAME, only that character's part of it."""
    _emit_reversal("Redid", open_campaign().redo(name, step))


def _emit_reversal(verb: str, reversal: Reversal) -> None:
    steps = [(reversal.step, reversal.sentence), *reversal.also.items()]
    lines = wrap_all((f"{verb} step {step}: {sentence}" for step, sentence in steps), rest="  ")
    lines += wrap_all([dim(reversal.because)])
    emit(reversal, lambda: lines + report_lines(reversal.reports))


@command("statwright restore", "statwright restore Ada", 'statwright restore Ada "Old Ada"')
@click.argument("name", required=False)
@click.argument("new_name", required=False)
@option.integer("--id", help="One of several who had the same name.")
@_limit_option
def restore_command(name: str | None, new_name: str | None, id: int | None, limit: int) -> None:
    """Bring back a character who was removed, or whose making was undone.

    With no NAME, list those who can come back.
    """
    campaign = open_campaign()
    if id is not None:
        emit_outcome(campaign.restore(id, new_name or name))
    elif name is not None:
        emit_outcome(campaign.restore(name, new_name))
    else:
        gone = campaign.removed(limit + 1)
        rows = [[_format_time(e.at), bold(e.name), e.ruleset, dim(f"id {e.id}")] for e in gone]
        _emit_newest(gone, rows, limit, "Nobody has been removed.")
