"""How characters are to be made, before anything has been checked or worked out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from statwright.facade.character import Game
from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.rules.compile.methods import Method
from statwright.rules.rules import Rules
from statwright.shell import quote


class BuildRequest(NamedTuple):
    """What `new` would be given. Later layers of typed values win."""

    game: Game
    layers: Sequence[Mapping[str, Any]] = ()
    method: str | None = None
    options: Sequence[str] = ()

    @property
    def rules(self) -> Rules:
        return self.game.ruleset.rules(self.game.ruleset.choose(self.options))


def is_point_buy(method: Method) -> bool:
    return any(score.cost and not score.is_dealt for score in method.scores)


def leaves_scores_open(method: Method) -> bool:
    """Whether it leaves anything to chance or to choice."""
    return any(score.is_open for score in method.scores)


def assumed_defaults_note(held: Mapping[str, Value]) -> str:
    """A sentence that lists the defaults on which a result depends. Empty if there are none."""
    pairs = " ".join(f"{key}={quote(show_value(value))}" for key, value in held.items())
    return pairs and f"That assumes {pairs}. To change a default, give it as key=value."


def as_list(texts: Iterable[str]) -> list[str]:
    """One text may stand for a list of one."""
    return [texts] if isinstance(texts, str) else list(texts)
