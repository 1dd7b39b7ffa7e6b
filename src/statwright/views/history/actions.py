"""Word an action: `Ada took 15 damage`, `Ace hit Mook 1 with Blast`."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from statwright.language.values import show_value
from statwright.play.events import Acted
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import ATTACK
from statwright.views.history.clauses import Clause, Namer, joined, named

# An event as the history stores it.
StoredEvent = Mapping[str, Any]
RESISTED = "resisted"


class Told(Struct, tag_field="kind", tag="acted"):
    """An `Acted` event with its words, which are stored so that no change of rules alters them."""

    who: int
    action: str
    params: dict[str, Any]
    on: tuple[int, ...]
    by: int | None
    label: str
    # The names of those in `on` go between its parts.
    told: list[str]
    tool: str
    # The parameters that were given and that `told` does not mention.
    details: list[str]


def worded(event: Acted) -> Told:
    action = event.taken
    assert action
    texts = {
        key: _shown(param, event.params[key]) if key in event.params else param.otherwise
        for key, param in action.params.items()
    }
    told, mentioned = [""] * bool(action.told), set(action.told[1::2])
    for place, piece in enumerate(action.told):
        if place % 2 and action.params[piece] is action.target:
            told.append("")
        else:
            told[-1] += texts[piece] if place % 2 else piece
    details = [
        param.label.lower() + ("" if event.params[key] is True else f" {texts[key]}")
        for key, param in action.params.items()
        if key in event.params and key not in mentioned and param is not action.tool
        if event.params[key] != param.default and not param.formula
    ]
    tool = texts[action.tool.key] if action.tool and action.tool.key not in mentioned else ""
    done = event.who, event.action, event.params, event.on, event.by
    return Told(*done, action.label, told, tool, details)


def _shown(param: Input, value: Any) -> str:
    if isinstance(value, tuple):
        return joined([_shown(param, each) for each in value])
    return param.choices.get(value, value) if isinstance(value, str) else show_value(value)


def deeds(events: Sequence[StoredEvent], name_of: Namer, *, discreet: bool) -> list[Clause]:
    """What each did of their own accord, as against what another action or a turn set off.

    If `discreet`, an action on another has none of its details, such as a typed difficulty.
    """
    strikes: dict[int, list[StoredEvent]] = {}
    for event in events:
        if event["kind"] == "struck" and not event.get("resisted"):
            strikes.setdefault(event["who"], []).append(event)
    return [
        (event["who"], _deed(event, strikes.get(event["who"], []), name_of, discreet))
        for event in events
        if event["kind"] == "acted" and event["by"] is None
    ]


def resistance(events: Sequence[StoredEvent]) -> list[Clause]:
    return [(each["on"], RESISTED) for each in events if each.get("resisted")]


def suffered(events: Sequence[StoredEvent], who: int) -> str:
    """What another's action did to this character, with nothing about the other."""
    strikes = [each["hit"] for each in events if each["kind"] == "struck" and each["on"] == who]
    taken = [
        "someone".join(each["told"])
        for each in events
        if each["kind"] == "acted" and each["who"] == who and each["by"] not in (None, who)
    ]
    spared = RESISTED if (who, RESISTED) in resistance(events) else "was missed"
    struck = ["was hit" if any(strikes) else spared] * bool(strikes)
    return joined(list(filter(None, [*struck, *taken]))) or "was the target of an action"


def _deed(
    event: StoredEvent, strikes: Sequence[StoredEvent], name_of: Namer, discreet: bool
) -> str:
    label, tool = event["label"], event["tool"]
    targets = named(event["on"], name_of)
    outcomes = [
        f"{verb} {named(ids, name_of)}"
        for verb, hit in (("hit", True), ("missed", False))
        if (ids := [each["on"] for each in strikes if each["hit"] is hit])
    ]
    if told := event["told"]:
        words = (targets or "themselves").join(told) + f" with {tool}" * bool(tool)
        if len(outcomes) == 1 and len(strikes) >= len(event["on"]):
            outcomes = [outcomes[0].partition(" ")[0]]
        words += f", and {joined(outcomes)}" * bool(outcomes)
    elif outcomes:
        tool = tool or (label if event["action"] != ATTACK else "")
        words = joined(outcomes) + f" with {tool}" * bool(tool)
    else:
        words = f"used {tool}" if tool else f"took the {label} action"
        words += f" on {targets}" * bool(targets)
    details = [] if discreet and targets else event["details"]
    return f"{words} ({', '.join(details)})" if details else words
