"""The words for each event. A reader who may not see all of one is given less of it to word."""

from collections.abc import Callable, Iterable, Sequence
from typing import assert_never

from statwright.language.syntax.tree import Compare, Logic
from statwright.language.values import show_value
from statwright.phrases import join_words
from statwright.play.events import (
    Acted,
    Checked,
    Event,
    Offered,
    Opposed,
    PassedOver,
    Rolled,
    Said,
    Struck,
    Tallied,
    Triggered,
    TurnBegan,
)
from statwright.rules.model.reserved import ATTACK
from statwright.views.history.clauses import TextWithIds
from statwright.views.stored_events import Told


def report_lines(event: Event, name_of: Callable[[int], str]) -> list[str]:
    """As it happens, to go beside the name of whoever it happened to."""
    match event:
        case Checked(result=result):
            return [*(f"{r.character}: {r}" for r in (result.opponent,) if r), str(result)]
        case Rolled(roll=roll) if isinstance(roll.tree, Compare | Logic):
            return [f"Rolls {roll.working}: {show_value(bool(roll.total))}"]
        case Rolled(roll=roll):
            return [f"Rolls {roll}"]
        case Said(text=text):
            return [text]
        case Struck(on=on, resisted=True, tool=tool, aimed=aimed):
            return [f"{name_of(on)} resists{f' {tool}' * bool(tool)}."] * aimed
        case Struck(on=on, hit=hit, tool=tool, aimed=aimed):
            return [f"{'Hits' if hit else 'Misses'} {name_of(on)}{_with_tool(tool)}."] * aimed
        case Triggered(label=label, changed=changed):
            return [f"{label}: {', '.join(changed)}." if changed else f"{label} takes effect."]
        case Tallied():
            return [f"{tally_words(event)}."]
        case Acted() | Offered() | Opposed() | TurnBegan() | PassedOver():
            return []
        case _:
            assert_never(event)


def tally_words(event: Tallied) -> str:
    return f"{event.label} {show_value(event.before)} → {show_value(event.after)}"


def action_words(act: Told, strikes: Iterable[Struck] = ()) -> TextWithIds:
    """What someone did: `hit Mook 1 with Blast`. Those who resisted have a clause of their own."""
    own = [each for each in strikes if each.who == act.who and not each.resisted]
    outcomes: TextWithIds = []
    for verb, hit in (("hit", True), ("missed", False)):
        if ids := [each.on for each in own if each.hit is hit]:
            outcomes += [" and "] * bool(outcomes) + [verb, " ", ids]
    if act.told:
        words: TextWithIds = [act.told[0]]
        for part in act.told[1:]:
            words += [list(act.on) or "themselves", part]
        if len({each.hit for each in own}) == 1 and len(own) >= len(act.on):
            # All of them fared alike, and have just been named.
            del outcomes[1:]
        return [*words, _with_tool(act.tool), *[", and "] * bool(outcomes), *outcomes]
    if outcomes:
        return [*outcomes, _with_tool(act.tool or act.label * (act.action != ATTACK))]
    words = [f"used {act.tool}" if act.tool else f"took the {act.label} action"]
    return [*words, " on ", list(act.on)] if act.on else words


def target_words(strikes: Sequence[Struck] = (), undergone: Iterable[Told] = ()) -> str:
    """What became of one target, with nothing of who did it: `was hit and took 3 damage`."""
    parts = ["someone".join(each.told) for each in undergone if each.told]
    if any(each.hit for each in strikes):
        parts.insert(0, "was hit")
    elif strikes:
        parts.insert(0, "resisted" if any(each.resisted for each in strikes) else "was missed")
    return join_words(parts) or "was the target of an action"


def _with_tool(tool: str) -> str:
    return tool and f" with {tool}"
