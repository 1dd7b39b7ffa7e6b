"""The values that belong to no character: a side's, the fight's and the table's."""

from collections.abc import Iterable

from msgspec import Struct, structs

from statwright.rules.rules import Rules


class Tallies(Struct, frozen=True, omit_defaults=True):
    """Those that are not at their defaults. Each game has its own, which its variants share."""

    table: dict[str, int | bool] = {}
    # The fight's and its sides', which go when it ends.
    fight: dict[str, int | bool] = {}

    def value(self, rules: Rules, name: str, side: int) -> int:
        """`name` is as a formula writes it, such as `table.fear`."""
        tally = rules.fight.tallies[name]
        default = tally.input.default
        assert isinstance(default, int)
        kept = self.table if tally.owner == "table" else self.fight
        # Its range and its type may have changed since it was stored.
        return type(default)(tally.input.clamped(kept.get(_key(rules, name, side), default)))

    def with_value(self, rules: Rules, name: str, side: int, value: object) -> "Tallies":
        tally, key = rules.fight.tallies[name], _key(rules, name, side)
        field = "table" if tally.owner == "table" else "fight"
        kept = {k: each for k, each in getattr(self, field).items() if k != key}
        return structs.replace(
            self, **{field: kept | ({} if value == tally.input.default else {key: value})}
        )

    def without_hidden(self, games: Iterable[Rules]) -> "Tallies":
        """As a player of these games knows them."""
        shown = {
            _key(rules, name, side)
            for rules in games
            for name, tally in rules.fight.tallies.items()
            for side in (1, 2)
            if not tally.input.hidden
        }
        parts = (self.table, self.fight)
        return Tallies(*({k: each[k] for k in each.keys() & shown} for each in parts))

    def after_fight(self) -> "Tallies":
        return Tallies(self.table)


NO_TALLIES = Tallies()


def _key(rules: Rules, name: str, side: int) -> str:
    is_sided = rules.fight.tallies[name].owner == "side"
    return f"{rules.family} {name}" + f" {side}" * is_sided
