"""Commands that look back and go back: `history`, `log`, `undo`, `redo` and `restore`."""

from datetime import date, datetime

import click

from statwright.cli import suggestions
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.reports import emit_outcome, report_lines
from statwright.cli.render.text import bold, dim, table, wrap
from statwright.service.past.undo import Reversal
from statwright.storage.history import Step

_name_argument = click.argument("name", required=False, shell_complete=suggestions.characters)
_limit_option = click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=30,
    metavar="N",
    show_default=True,
    help="How many of the newest to list.",
)


@command("history", example="statwright history\nstatwright history Ada --limit 100")
@_name_argument
@_limit_option
def history_command(name: str | None, limit: int) -> None:
    """List the changes, the newest last. With NAME, only that character's part of each."""
    steps = open_campaign().history(name, limit + 1)
    rows = [
        [str(step.step), dim(_format_time(step.at)), _step_text(step)]
        for step in steps[:limit][::-1]
    ]
    lines = _truncation_note(len(steps) > limit) + table(rows, align=">>")
    emit(steps[:limit], lambda: lines or ["Nothing has changed yet."])


def _step_text(step: Step) -> str:
    """What happened, and then what it did."""
    notes = step.notes
    if not step.undone and (spared := [each.name for each in step.touched if each.undone]):
        notes.append(f"Undone for {', '.join(spared)}")
    if step.undone:
        return dim("\n".join([f"{step.sentence} (undone)", *notes]))
    return "\n".join([bold(step.sentence), *notes])


@command("log", example="statwright log\nstatwright log Ada")
@_name_argument
@_limit_option
def log_command(name: str | None, limit: int) -> None:
    """List the checks, and the rolls made as a character, with their dice. The newest is last."""
    rolls = open_campaign().log(name, limit + 1)
    rows = [
        [dim(_format_time(roll.at)), bold(roll.name), roll.text] for roll in rolls[:limit][::-1]
    ]
    lines = _truncation_note(len(rolls) > limit) + table(rows, align=">")
    emit(rolls[:limit], lambda: lines or ["Nothing has been rolled yet."])


def _truncation_note(cut_short: bool) -> list[str]:
    return [dim("A higher --limit shows earlier ones.")] if cut_short else []


def _format_time(at: str) -> str:
    moment = datetime.fromisoformat(at).astimezone()
    return f"{moment:%H:%M}" if moment.date() == date.today() else f"{moment:%Y-%m-%d %H:%M}"


@command("undo", example="statwright undo\nstatwright undo Ada\nstatwright undo --step 12")
@_name_argument
@click.option("--step", type=int, metavar="N", help="An earlier step, as 'history' numbers it.")
@click.option("--cascade", is_flag=True, help="Also undo any later step that depends on it.")
def undo_command(name: str | None, step: int | None, cascade: bool) -> None:
    """Reverse the last change. With NAME, only that character's part of their last change.

    Undoing an earlier step gives what would have been without it, with later dice as they fell.
    Rolls are passed over.
    """
    _emit_reversal("Undid", open_campaign().undo(name, step, cascade))


@command("redo", example="statwright redo\nstatwright redo --step 12")
@_name_argument
@click.option("--step", type=int, metavar="N", help="A step that 'history' marks as undone.")
def redo_command(name: str | None, step: int | None) -> None:
    """Bring back what was last undone. With NAME, only that character's part of it."""
    _emit_reversal("Redid", open_campaign().redo(name, step))


def _emit_reversal(verb: str, reversal: Reversal) -> None:
    lines = wrap(f"{verb} step {reversal.step}: {reversal.sentence}", rest="  ")
    for step, sentence in reversal.also.items():
        lines += wrap(f"{verb} step {step}: {sentence}", rest="  ")
    if reversal.because:
        lines += wrap(dim(reversal.because))
    emit(reversal, lambda: lines + report_lines(reversal.reports))


@command(
    "restore",
    example='statwright restore\nstatwright restore Ada\nstatwright restore Ada "Old Ada"',
)
@click.argument("name", required=False)
@click.argument("new_name", required=False)
@click.option("--id", type=int, metavar="N", help="One of several who had the same name.")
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
        rows = [
            [dim(_format_time(each.at)), bold(each.name), each.ruleset, dim(f"id {each.id}")]
            for each in gone[:limit][::-1]
        ]
        lines = _truncation_note(len(gone) > limit) + table(rows, align=">")
        emit(gone[:limit], lambda: lines or ["Nobody has been removed."])
