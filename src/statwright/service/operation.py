"""Declare something that a user can do to a campaign, once for every interface.

class Blessings(Session):
    @change(StepKind("bless", did="was blessed"), "POST /bless", admits=PLAYERS)
    def bless(self, who: Who) -> Outcome:
        '''Give each a point of luck.'''

That is the library's method. Its route and the API's description follow from its signature and
its docstring. The step is saved, guarded against stale forms, worded and undone with no more code.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, wraps
from inspect import Signature, signature
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

from msgspec import Raw, Struct, json, structs

from statwright.service.parameters import ALL, Param
from statwright.storage.author import Role
from statwright.storage.database import Kind, StepRequest, valid_unicode
from statwright.storage.recording import RecordedCall
from statwright.views.history.step_kind import StepKind

_Method = TypeVar("_Method", bound=Callable[..., Any])
_LONGEST_NOTE = 300
# A longer request, such as pages of notes, is not kept twice: its patch has what it changed.
_LONGEST_CALL = 10_000

GM: tuple[Role, ...] = ("gm",)
PLAYERS: tuple[Role, ...] = ("gm", "player")
BUILDERS: tuple[Role, ...] = ("gm", "player", "invitation")
WATCHERS: tuple[Role, ...] = ("gm", "player", "screen")


class Operation(Struct, frozen=True, dict=True):
    function: Callable[..., Any]
    # Such as `POST /drop`, under `/api`. With none, it is for the library and the command line.
    route: str
    admits: tuple[Role, ...]
    # None for one that only reads, or whose step is named by the operation that it calls.
    step: StepKind | None = None
    # The kinds of thing whose fields it overwrites. One that only adds to them guards nothing.
    guards: tuple[Kind, ...] = ()
    # Whether it can be taken again from its arguments, when an earlier step is undone.
    replays: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def signature(self) -> Signature:
        """Without `self`."""
        whole = signature(self.function)
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    @cached_property
    def params(self) -> dict[str, Param]:
        found = self.signature.parameters.items()
        params = {name: _merged_param(name, each.annotation) for name, each in found}
        # The API has one name for whomever an operation is about, and another in a path.
        for name, first in list(params.items())[:1]:
            if "{one}" in self.route or first.names in ("character", "characters"):
                params[name] = structs.replace(
                    first, called="one" if "{one}" in self.route else "who"
                )
        return params

    @cached_property
    def _recorded(self) -> list[tuple[str, str, Any]]:
        """For each field of its step: the key, the parameter that gives it, and its default."""
        names = {each.called: name for name, each in self.params.items()}
        known, keys = self.signature.parameters, self.step.fields if self.step else []
        return [(key, names.get(key, key), known[names.get(key, key)].default) for key in keys]

    def intent(self, arguments: Mapping[str, Any]) -> StepRequest | None:
        """What the history keeps of the request. It names no character, as players may read it."""
        if not (step := self.step):
            return None
        fields = {key: arguments.get(name, usual) for key, name, usual in self._recorded}
        typed = (step.typed or step.name).format_map({k: as_typed(v) for k, v in fields.items()})
        return StepRequest(step.name, _json_safe(fields), truncated(" ".join(typed.split())))

    def call(self, arguments: Mapping[str, Any]) -> RecordedCall | None:
        """The request as a recording keeps it, if it can be made again."""

        kept = {k: value for k, value in arguments.items() if k != "revision"}
        with suppress(TypeError, ValueError):
            if self.replays and len(text := _ENCODER.encode(kept)) <= _LONGEST_CALL:
                return RecordedCall(self.name, Raw(text))
        return None


def query(route: str, *, admits: tuple[Role, ...] = GM) -> Callable[[_Method], _Method]:
    """An operation that only reads. One with no route needs no declaration."""

    def declare(function: _Method) -> _Method:
        vars(function)["operation"] = Operation(function, route, admits)
        return function

    return declare


def change(
    step: StepKind | None,
    route: str = "",
    *,
    admits: tuple[Role, ...] = GM,
    guards: tuple[Kind, ...] = get_args(Kind),
    replays: bool = True,
) -> Callable[[_Method], _Method]:
    """An operation that is one step. Its body works through `self.tx`."""

    def declare(function: _Method) -> _Method:
        operation = Operation(function, route, admits, step, guards, replays)

        @wraps(function)
        def method(self: Any, *args: Any, **kwargs: Any) -> Any:
            with self.taking(operation, operation.signature.bind(*args, **kwargs).arguments):
                return function(self, *args, **kwargs)

        vars(method)["operation"] = operation
        return cast(_Method, method)

    return declare


def operations_of(owner: type) -> dict[str, Operation]:
    members = (each for base in reversed(owner.__mro__) for each in vars(base).values())
    return {found.name: found for each in members if (found := getattr(each, "operation", None))}


def arguments_of(call: RecordedCall) -> dict[str, Any]:
    def revived(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(revived, value))
        return ALL if value == ALL.value else value

    return {name: revived(value) for name, value in json.decode(call.arguments).items()}


def _encode_fraction(value: object) -> str:
    if not isinstance(value, Fraction):
        raise TypeError(value)
    return str(value)


_ENCODER = json.Encoder(enc_hook=_encode_fraction)


def truncated(text: str) -> str:
    return text if len(text) <= _LONGEST_NOTE else text[: _LONGEST_NOTE - 1] + "…"


def _merged_param(name: str, annotation: Any) -> Param:
    merged = Param(name)
    for each in _metadata(annotation):
        given = structs.asdict(each).items() - structs.asdict(Param()).items()
        merged = structs.replace(merged, **dict(given))
    return merged


def _metadata(annotation: Any) -> Iterable[Param]:
    """From the inside out, and through `| None`."""
    parts = get_args(annotation)
    if get_origin(annotation) is Annotated:
        return [*_metadata(parts[0]), *parts[1:]]
    return _metadata(parts[0]) if type(None) in parts else []


def as_typed(value: Any) -> str:
    if isinstance(value, Mapping):
        return " ".join(f"{k}={as_typed(v)}" for k, v in value.items() if v is not None)
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(getattr(value, "id", value))


def _json_safe(data: Any) -> Any:
    """Whatever was typed, as JSON can hold it. A long text is in the step's changes already."""
    if isinstance(data, Mapping):
        return {_json_safe(str(key)): _json_safe(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(_json_safe, data))
    if data is None or (isinstance(data, int | float) and abs(data) < 2**63):
        return data
    return valid_unicode(truncated(as_typed(data)))
