"""A ruleset as written: its files merged, with its options still to be chosen."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from statwright import limits
from statwright.errors import InputError, UnknownNameError
from statwright.language.values import fold
from statwright.rules.load.layers import Finder, Stack, bundled_ids, bundled_text
from statwright.rules.load.mistakes import Report
from statwright.rules.load.overlay import apply_patch
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import Place
from statwright.rules.model.inputs import find_key, title
from statwright.rules.rules import Rules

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
        self.bundled = self.id in bundled_ids() and text == bundled_text(self.id)
        self._table: Table = {}
        self._removed: set[str] = set()
        for layer in layers:
            self._table = apply_patch(self._table, layer.table, report)
            self._removed |= _names_removed(layer.table)
        self.name: str = layers[-1].table.get("name") or title(self.id.replace("-", " "))
        if len(self._table.get("options", ())) > limits.RULESET_OPTIONS:
            message = f"A ruleset has at most {limits.RULESET_OPTIONS} options."
            raise report.stop(Place(key="options"), message)
        self.base = Rules(self._table, self._removed, report, self.lineage[0])
        self.options = self.base.spec.options
        self._combinations: dict[tuple[str, ...], Rules] = {(): self.base}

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

    @property
    def table(self) -> Table:
        """Every layer, merged."""
        return self._table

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

    def _first_use(self, options: tuple[str, ...]) -> Rules:
        report = Report(f"{self.file} with {', '.join(options)}")
        rules = self._combine(options, report)
        report.finish()
        return rules

    def _combine(self, options: tuple[str, ...], report: Report) -> Rules:
        report.spend(self._stack.size // 50)
        table, removed = self._table, self._removed
        for name in options:
            if patch := self._table.get("options", {}).get(name):
                own = {
                    key: value
                    for key, value in patch.items()
                    if key not in ("label", "about", "one_of")
                }
                table = apply_patch(table, own, report)
                removed = removed | _names_removed(patch)
        return Rules(table, removed, report, self.lineage[0])


def _names_removed(patch: Table) -> set[str]:
    return {fold(path).partition(".")[2] for path in patch.get("remove", ())}
