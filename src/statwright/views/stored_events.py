"""Events as a step keeps them, for the history and the players' feed to word."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, get_args

from msgspec import Struct, convert

from statwright.character.tape import Choice
from statwright.language.values import show_value
from statwright.phrases import join_words
from statwright.play.events import Acted, Offered, Opposed, Placed, Struck, Triggered, TurnBegan
from statwright.rules.model.inputs import Input
from statwright.views.history.clauses import TextWithIds


class Told(Struct, tag_field="kind", tag="acted"):
    """An `Acted` event with its words, which are stored so that no change of rules alters them."""

    who: int
    action: str
    params: dict[str, Any]
    on: tuple[int, ...]
    by: int | None
    label: str
    # The names of those in `on` go between its parts.
    told: list[str] = []
    tool: str = ""
    # The parameters that were given and that `told` does not mention.
    details: list[str] = []


class Seen(Struct, tag_field="kind", tag="seen"):
    """What the players saw a fighter do or undergo, without its subject."""

    who: int
    words: TextWithIds
    # They were hidden, so it is for their own player alone.
    hidden: bool = False


class Retaken(Struct, tag_field="kind", tag="retaken"):
    """An earlier step was taken again, with all that has been chosen in answer to it."""

    step: int
    choices: list[Choice]


StoredEvent: TypeAlias = (
    Told | Struck | Placed | Opposed | TurnBegan | Seen | Triggered | Offered | Retaken
)
_KINDS = {each.__struct_config__.tag for each in get_args(StoredEvent)}


def read_events(stored: Iterable[Mapping[str, Any]]) -> list[StoredEvent]:
    """Without the checks and remarks, which only a report words."""
    return convert([each for each in stored if each["kind"] in _KINDS], list[StoredEvent])


def store_action(event: Acted) -> Told:
    action = event.taken
    texts = {
        key: _param_text(param, event.params[key]) if key in event.params else param.otherwise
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


def _param_text(param: Input, value: Any) -> str:
    if isinstance(value, tuple):
        return join_words([_param_text(param, each) for each in value])
    return param.choices.get(value, value) if isinstance(value, str) else show_value(value)
