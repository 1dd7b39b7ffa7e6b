"""A ruleset as written: its files merged, with its options still to be chosen."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from statwright.errors import InputError, UnknownNameError
from statwright.language.values import fold
from statwright.rules.load.layers import Finder, Stack, bundled_text
from statwright.rules.load.mistakes import Report
from statwright.rules.load.spec import Place
from statwright.rules.model.inputs import find_key, title
from statwright.rules.rules import Rules

if TYPE_CHECKING:
    from statwright.rules.assembly import Assembled

_MOST_COMBINATIONS = 256


class Ruleset:
    """Mistakes go to `report`, and the ruleset may be used only if there are none."""

    def __init__(
        self,
        text: str,
        file: str,
        find: Finder,
        report: Report,
        parsed: dict[str, Any] | None = None,
    ) -> None:
        self.file = file
        self._stack = Stack(text, file, find, report, {} if parsed is None else parsed)
        layers = self._stack.layers
        self.id = layers[-1].id
        # The ids of the rulesets that it is built from, its own last.
        self.lineage = tuple(layer.id for layer in layers[1:])
        self.bundled = layers[-1].bundled
        self.name: str = layers[-1].table.get("name") or title(self.id.replace("-", " "))
        self.base, self.table, self._removed, self.held_back = self._assemble((), {}, report)
        self.options = self.base.spec.options
        self._combinations: dict[tuple[str, ...], Rules] = {(): self.base}
        self._beside_trackers: dict[object, Rules] = {}

    def check_renames(self, variants: Iterable[Rules], report: Report) -> None:
        """A misspelt new name would leave every saved character without its data.

        `variants` are the rules that may hold a new name. No more are drawn than it takes.
        """
        known = {*self.options, *self._removed}
        wanted = set(map(fold, self.base.spec.renamed.values()))
        for rules in variants:
            known |= {*rules.definitions, *rules.methods, *rules.lists}
            known |= {
                f"{key}.{field}" for key, each in rules.lists.items() for field in each.fields
            }
            if wanted <= known:
                return
        for old, new in self.base.spec.renamed.items():
            with report.at(Place(key=f"renamed.{old}")):
                if fold(new) not in known:
                    raise UnknownNameError.among("key", new, sorted(known))

    def vet_options(self) -> None:
        """Raise the mistakes in any options whose vetting was put off. Here there are none."""

    @cached_property
    def text(self) -> str:
        """The whole ruleset as one file."""
        return bundled_text(self.id) if self.bundled else self._stack.as_one_file()

    def choose(self, options: Iterable[str]) -> tuple[str, ...]:
        """Typed option names as their keys, in the order in which the ruleset declares them."""
        chosen = set()
        for name in [options] if isinstance(options, str) else options:
            if (key := find_key(str(name), self.options)) is None:
                if not self.options:
                    raise InputError(f"{self.name} has no options, so '{name}' cannot be chosen.")
                raise UnknownNameError.among(f"option of {self.name}", str(name), self.options)
            chosen.add(key)
        ordered = tuple(key for key in self.options if key in chosen)
        taken: dict[str, str] = {}
        for key in ordered:
            one_of = fold(self.options[key].one_of)
            if one_of and taken.setdefault(one_of, key) != key:
                raise InputError(f"Choose one {one_of}: {taken[one_of]} or {key}, not both.")
        return ordered

    def rules(self, options: tuple[str, ...] = ()) -> Rules:
        """The rules under these options. One that the ruleset no longer has is passed over."""
        if (rules := self._combinations.get(options)) is None:
            rules = self._first_use(options)
            if len(self._combinations) < _MOST_COMBINATIONS:
                self._combinations[options] = rules
        return rules

    def rules_beside(self, options: tuple[str, ...], trackers: Mapping[str, bool]) -> Rules:
        """The rules for a character whose trackers may have names that the game took later.

        `trackers` says of each whether it is a pool.
        """
        rules = self.rules(options)
        if not (taken := {key: pool for key, pool in trackers.items() if key in rules.definitions}):
            return rules
        if (key := (options, *sorted(taken.items()))) not in self._beside_trackers:
            if len(self._beside_trackers) >= _MOST_COMBINATIONS:
                self._beside_trackers.clear()
            report = Report(self.file)
            made = self._assemble(options, taken, report).rules
            self._beside_trackers[key] = made if report.clean else rules
        return self._beside_trackers[key]

    def _first_use(self, options: tuple[str, ...]) -> Rules:
        report = Report(f"{self.file} with {', '.join(options)}")
        rules = self._combine(options, report)
        report.finish()
        return rules

    def _combine(self, options: tuple[str, ...], report: Report) -> Rules:
        report.spend(self._stack.size // 50)
        return self._assemble(options, {}, report).rules

    def _assemble(
        self, options: tuple[str, ...], trackers: Mapping[str, bool], report: Report
    ) -> "Assembled":
        # A game that comes from a snapshot has no need of it.
        from statwright.rules.assembly import assemble

        return assemble(self._stack.layers, options, trackers, report)
