"""A ruleset as written: its files merged, with its options still to be chosen."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from statwright.errors import InputError, UnknownNameError
from statwright.language.values import fold
from statwright.rules.load.layers import Finder, Layer, LayerStack, bundled_text, upgrade_layer
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import merge_layers
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import FORMAT
from statwright.rules.model.inputs import find_key, title
from statwright.rules.rules import Rules

_MOST_COMBINATIONS = 256


class Ruleset:
    """Mistakes go to `report`, and the ruleset may be used only if there are none."""

    def __init__(
        self, text: str, file: str, find: Finder, report: MistakeLog, parsed: Table
    ) -> None:
        self.file = file
        self._stack = LayerStack(text, file, find, report, parsed)
        layers = self._layers = _upgrade_layers(self._stack.layers)
        self.id = layers[-1].id
        # The ids of the rulesets that it is built from, its own last.
        self.lineage = tuple(layer.id for layer in layers[1:])
        self.bundled = layers[-1].bundled
        self.name: str = layers[-1].table.get("name") or title(self.id.replace("-", " "))
        self.base = _compile(layers, (), report)
        self.options = self.base.spec.options
        self._combinations: dict[tuple[str, ...], Rules] = {(): self.base}
        self._upgrade_cache: dict[tuple[str, ...], Rules | None] = {}

    def vet_options(self) -> None:
        """Raise the mistakes in any options whose validation was put off. Here there are none."""

    @property
    def table(self) -> Table:
        """Its files merged."""
        return merge_layers(self._layers, (), MistakeLog(self.file))

    @property
    def own_tables(self) -> list[Table]:
        """Its files that do not come with Statwright."""
        return [each.table for each in self._layers if not each.bundled]

    @cached_property
    def text(self) -> str:
        """The whole ruleset as one file."""
        return bundled_text(self.id) if self.bundled else self._stack.as_one_file()

    @cached_property
    def bundled_names(self) -> set[str]:
        """The names on the sheet that only its bundled game declares."""
        from statwright.rules.upgrade.names import SHEET, declared

        games = declared(*(each.table for each in self._layers if each.bundled))
        files = declared(*self.own_tables)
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
        rules = _compile(_upgrade_layers(layers), options, report := MistakeLog(self.file))
        # An overlay may have done away with the very rules that the upgrade is for.
        return rules if report.clean else None

    def _compile_options(self, options: tuple[str, ...]) -> Rules:
        report = MistakeLog(f"{self.file} with {', '.join(options)}")
        rules = self._combine(options, report)
        report.finish()
        return rules

    def _combine(self, options: tuple[str, ...], report: MistakeLog) -> Rules:
        report.spend(self._stack.size // 50)
        return _compile(self._layers, options, report)


def _compile(layers: Sequence[Layer], options: tuple[str, ...], report: MistakeLog) -> Rules:
    return Rules(merge_layers(layers, options, report), report, layers[1].id)


def _upgrade_layers(layers: Sequence[Layer]) -> Sequence[Layer]:
    if all(each.bundled or each.format >= FORMAT for each in layers):
        return layers
    from statwright.rules.upgrade.overlays import upgrade

    return upgrade(layers)
