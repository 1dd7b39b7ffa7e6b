"""The game that `statwright.ruleset()` returns."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from statwright.character.dice_source import DiceSource
from statwright.character.record import FORMAT, Record
from statwright.character.restore import restore
from statwright.facade.character import Character
from statwright.rules.ruleset import Ruleset

if TYPE_CHECKING:
    from statwright.character.build.creation import BuildResult
    from statwright.views.overview import Overview


class Game:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self.id, self.name = ruleset, ruleset.id, ruleset.name

    def __repr__(self) -> str:
        return f"<Game {self.id}>"

    def new(
        self,
        name: str,
        values: Mapping[str, Any] | None = None,
        method: str | None = None,
        options: Iterable[str] = (),
        seed: int | None = None,
    ) -> Character:
        """A legal character, or a `BuildError` that lists every problem."""
        return self.accept(
            self.draft(name, [values or {}], method, options, DiceSource(seed)), name
        )

    def draft(
        self,
        name: str,
        layers: Iterable[Mapping[str, Any]],
        method: str | None,
        options: Iterable[str],
        dice_source: DiceSource,
    ) -> "BuildResult":
        """A character in the making, with its problems. Later layers of values win."""
        from statwright.character.build.creation import build

        return build(self.ruleset, name, layers, method, options, dice_source)

    def accept(self, draft: "BuildResult", name: str) -> Character:
        return Character(
            self, draft.legal_state(f"{str(name)[:40].strip() or 'This character'} cannot be made:")
        )

    def overview(self, options: Iterable[str] = ()) -> "Overview":
        """The rules in words, for someone who wants to play or look something up."""
        from statwright.views.overview import make_overview

        return make_overview(self.ruleset, self.ruleset.choose(options))

    def restore(self, record: Record) -> Character:
        """A stored character, under the rules as they are now."""
        if record.format < FORMAT:
            from statwright.facade.upgrade import upgraded

            return Character(self, upgraded(self.ruleset, record))
        return Character(self, restore(self.ruleset, record))
