"""Who fights whom, as characters, and the lineup that the simulator is given for them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from statwright.analysis import limits
from statwright.analysis.forecast.lineup import Fighter, Later, Lineup, stem
from statwright.character.record import StoredAction
from statwright.errors import InputError, LimitError, RefusedError
from statwright.facade.character import Character
from statwright.play.moves import targeted_moves
from statwright.play.order import Order
from statwright.play.tallies import NO_TALLIES, Tallies
from statwright.rules.model.reserved import ATTACK

Team = Sequence[Character]


class Present(NamedTuple):
    """The fight that is under way, with the id of each character on the two sides."""

    order: Order
    ids: Sequence[int]
    # Whether the one whose turn it is has acted.
    spent: bool


class Matchup(NamedTuple):
    # The first side, and then its foes in each fight of the day.
    teams: Sequence[Team]
    # What the first side does before each fight but the first.
    rests: Sequence[tuple[StoredAction, ...]] = ()
    present: Present | None = None
    tallies: Tallies = NO_TALLIES

    def afresh(self, place: int, team: Team) -> "Matchup":
        """With other fighters in one team, who are not those of any fight that is under way."""
        teams = [team if at == place else each for at, each in enumerate(self.teams)]
        return Matchup(teams, self.rests, None, self.tallies.after_fight())

    def changed(self, change: Callable[[int, Character], Character]) -> "Matchup":
        """`change` is given the place of each fighter's team, and is called once for copies."""
        teams = []
        for place, team in enumerate(self.teams):
            made = {each: change(place, each) for each in dict.fromkeys(team)}
            teams.append([made[each] for each in team])
        return self._replace(teams=teams)

    def lineup(self) -> Lineup:
        everyone = [each for team in self.teams for each in team]
        _require_a_fight(self.teams, everyone)
        ids = list(self.present.ids) if self.present else []
        ids += range(max(ids, default=0) + 1, max(ids, default=0) + 1 + len(everyone))
        named = zip(_distinct([each.name for each in everyone]), ids, strict=False)
        first, second, *others = (
            [
                Fighter(name, min(place, 1), each.state, who)
                for each, (name, who) in zip(team, named, strict=False)
            ]
            for place, team in enumerate(self.teams)
        )
        order, _, spent = self.present or (None, (), False)
        later = tuple(map(Later, others, self.rests))
        return Lineup([*first, *second], order, spent, later, self.tallies)


def _require_a_fight(teams: Sequence[Team], everyone: Team) -> None:
    if not all(teams):
        raise InputError("Each side needs at least one fighter.")
    if len(everyone) > limits.FIGHTERS:
        raise LimitError(f"A forecast has at most {limits.FIGHTERS} fighters.")
    first = everyone[0]
    for each in everyone:
        if each.state.rules.family != first.state.rules.family:
            raise RefusedError(
                f"{first.name} is from {first.game.name} and {each.name} is from {each.game.name}."
                " A fight is in one game, so convert one of them first.",
                who=each.name,
            )
    if not any(map(can_fight, everyone)):
        raise RefusedError(
            f"{first.game.name} has no attack, so there is no fight to forecast."
            " An overlay can add one."
        )


def can_fight(character: Character) -> bool:
    return ATTACK in character.state.rules.actions or bool(targeted_moves(character.state))


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """Those who share a name are numbered."""
    counts, taken = Counter(names), set(names)
    numbers = dict.fromkeys(names, 0)
    for name in names:
        numbered = name
        while counts[name] > 1 and numbered in taken:
            numbers[name] += 1
            numbered = f"{stem(name)} {numbers[name]}"
        taken.add(numbered)
        yield numbered
