"""A ruleset as written: its files merged, with its options still to be chosen."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from statwright.errors import InputError, UnknownNameError
from statwright.language.values import fold
from statwright.rules.load.layers import Finder, Layer, LayerStack, bundled_text, upgrade_layer
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import FORMAT, Place
from statwright.rules.model.inputs import find_key, title
from statwright.rules.rules import Rules

if TYPE_CHECKING:
    from statwright.rules.assembly import AssembledRules

_MOST_COMBINATIONS = 256


class Ruleset:
    """Mistakes go to `report`, and the ruleset may be used only if there are none."""

    def __init__(
        self,
        text: str,
        file: str,
        find: Finder,
        report: MistakeLog,
        parsed: dict[str, Any] | None = None,
    ) -> None:
        self.file = file
        self._stack = LayerStack(text, file, find, report, {} if parsed is None else parsed)
        layers = self._layers = _upgrade_layers(self._stack.layers)
        self.id = layers[-1].id
        # The ids of the rulesets that it is built from, its own last.
        self.lineage = tuple(layer.id for layer in layers[1:])
        self.bundled = layers[-1].bundled
        self.name: str = layers[-1].table.get("name") or title(self.id.replace("-", " "))
        self.base, self.table, self._removed = _assemble(layers, (), report)
        self.options = self.base.spec.options
        self._combinations: dict[tuple[str, ...], Rules] = {(): self.base}
        self._upgrade_cache: dict[tuple[str, ...], Rules | None] = {}

    def check_renames(self, variants: Iterable[Rules], report: MistakeLog) -> None:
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

    def validate_options(self) -> None:
        """Raise the mistakes in any options whose vetting was put off. Here there are none."""

    @cached_property
    def text(self) -> str:
        """The whole ruleset as one file."""
        return bundled_text(self.id) if self.bundled else self._stack.as_one_file()

    @cached_property
    def bundled_names(self) -> set[str]:
        """The names on the sheet that only its bundled game declares."""
        from statwright.rules.upgrade.names import SHEET, declared

        games, files = (
            {
                name
                for each in self._layers
                if each.bundled is bundled
                for name in declared(each.table)
            }
            for bundled in (True, False)
        )
        return {name.word for name in games - files if name.space == SHEET}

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
            rules = self._compile_options(options)
            if len(self._combinations) < _MOST_COMBINATIONS:
                self._combinations[options] = rules
        return rules

    def upgrade_rules(self, options: tuple[str, ...]) -> Rules | None:
        """The rules with each bundled game's `upgrade.toml` laid over it, if any has one."""
        if options not in self._upgrade_cache:
            self._upgrade_cache[options] = self._with_upgrades(options)
        return self._upgrade_cache[options]

    def _with_upgrades(self, options: tuple[str, ...]) -> Rules | None:
        layers = []
        for layer in self._stack.layers:
            layers.append(layer)
            if layer.bundled and (upgrade := upgrade_layer(layer.id)):
                layers.append(upgrade)
        if len(layers) == len(self._stack.layers):
            return None
        rules = _assemble(_upgrade_layers(layers), options, report := MistakeLog(self.file)).rules
        # An overlay may have done away with the very rules that the upgrade is for.
        return rules if report.clean else None

    def _compile_options(self, options: tuple[str, ...]) -> Rules:
        report = MistakeLog(f"{self.file} with {', '.join(options)}")
        rules = self._combine(options, report)
        report.finish()
        return rules

    def _combine(self, options: tuple[str, ...], report: MistakeLog) -> Rules:
        report.spend(self._stack.size // 50)
        return _assemble(self._layers, options, report).rules


def _assemble(
    layers: Sequence[Layer], options: tuple[str, ...], report: MistakeLog
) -> "AssembledRules":
    # A game that comes from a snapshot has no need of it.
    from statwright.rules.assembly import assemble

    return assemble(layers, options, report)


def _upgrade_layers(layers: Sequence[Layer]) -> Sequence[Layer]:
    if all(each.bundled or each.format >= FORMAT for each in layers):
        return layers
    from statwright.rules.upgrade.overlays import upgrade

    return upgrade(layers)
