"""Creatures, which are kept apart from the roster until copies are brought into play."""

from collections.abc import Sequence
from typing import Annotated

from statwright.character.unhurt import fully_recovered
from statwright.errors import ConflictError, RefusedError, Remedy, UnknownNameError
from statwright.facade.character import Character
from statwright.language.values import fold
from statwright.service.operation import change, query
from statwright.service.outcome import Outcome, outcome
from statwright.service.parameters import ALL, LOCAL, Everyone, Offset, One, PageSize, Param
from statwright.service.roster import characters
from statwright.service.roster.bundled import (
    bundled_creatures,
    creature_names,
    find_bundled,
    is_bundled,
)
from statwright.service.roster.characters import COPY, REMOVE, Characters, Roster
from statwright.service.session import Session
from statwright.service.transaction import Saved, Transaction, encode, name_of
from statwright.storage.database import Thing
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report
from statwright.views.sheet_model import Sheet

USUAL_PAGE = 50


class Bestiary(Characters):
    @query("GET /bestiary")
    def bestiary(
        self,
        search: Annotated[str, Param("q")] = "",
        limit: PageSize = USUAL_PAGE,
        offset: Offset = 0,
        details: Annotated[bool, LOCAL] = True,
        *,
        bundled: bool = False,
    ) -> Roster:
        """The creatures with every word of `search` in their names, the closest first.

        Only the names are searched, so no creature is opened unless it is on the page.
        With `bundled`, those that come with the campaign's games follow its own.
        """
        wanted = fold(search)
        with self.reading() as tx:
            own = tx.db.keys("creature")
            others = bundled_creatures(tx, played=True) if bundled else {}
            found = [key for key in {*own, *others} if all(word in key for word in wanted.split())]
            found.sort(
                key=lambda k: (k not in own, _match_rank(wanted, k), characters.natural_sort_key(k))
            )
            things = [
                _find_creature(tx, own[key]) if key in own else others[key].thing(tx)
                for key in found[offset:][:limit]
            ]
            games = tx.with_games_fixed()
        rows = [characters.row_of(games, thing, details=details) for thing in things]
        return Roster(rows, len(found))

    @query("GET /bestiary/{one}")
    def creature(self, one: One) -> Saved:
        """Its values, as for a character."""
        with self.reading() as tx:
            return tx.open(_find_creature(tx, one))

    @query("GET /bestiary/{one}/sheet")
    def creature_sheet(self, one: One) -> Sheet:
        """Its sheet, laid out."""
        return self.creature(one).character.sheet()

    @change(COPY._replace(typed="copy to the bestiary"), "POST /bestiary")
    def keep_creature(self, one: One, name: str | None = None, *, replace: bool = False) -> Outcome:
        """Put an unhurt copy of a character in the bestiary, without their passing effects."""
        tx = self.tx
        original = tx.find(one).character
        made = Character(original.game, fully_recovered(original.state))
        made = made if name is None else made.renamed(name)
        stored = fold(made.name), encode(made.record), made.name
        if (old := tx.db.find("creature", fold(made.name))) is None:
            thing = tx.db.insert("creature", *stored, "added to the bestiary")
        elif replace:
            thing = tx.db.update(old, *stored, "replaced in the bestiary")
        else:
            raise ConflictError(
                f"The bestiary already has {name_of(old)}.",
                key="name",
                remedy=Remedy("replace", purpose="put this one in its place"),
            )
        said = "Replaced in the bestiary." if old else "Added to the bestiary."
        return outcome(tx, [Report(name=made.name, id=thing.id, changed=True, said=[said])])

    @change(
        StepKind(
            "spawn", records=("count",), did="was brought in from the bestiary", said_in_full=True
        ),
        "POST /bestiary/{one}/spawn",
        guards=(),
    )
    def spawn(
        self,
        creature: One,
        count: int | None = None,
        group: str | None = None,
        name: str | None = None,
        *,
        join: bool = False,
        side: int | None = None,
        hidden: bool = False,
    ) -> Outcome:
        """Bring copies into play. One alone has the creature's name, or `name`, if that is free.

        With `join`, they join the fight on that `side`, and may be `hidden` from the players.
        """
        tx = self.tx
        original = tx.open(_find_creature(tx, creature)).character
        stem = original.name if name is None else name
        if count is None and tx.db.find("character", fold(stem)):
            count = 1
        done = characters.add_copies(tx, original, stem, count, group, "from the bestiary")
        if join:
            from statwright.service.play.open_fight import OpenFight

            ids = [each.id for each in done.reports if each.id]
            OpenFight(tx).join(ids, side, ids if hidden else ())
        return done

    @change(REMOVE._replace(typed="remove from the bestiary"), "POST /bestiary/{one}/remove")
    def remove_creatures(self, names: One | Sequence[One]) -> Outcome:
        """The copies that are in play stay."""
        tx = self.tx
        reports = []
        for thing in _find_creatures(tx, names):
            name, said = name_of(thing), ["Removed from the bestiary."]
            if is_bundled(thing.id):
                raise RefusedError(f"{name} comes with its game, so it cannot be removed.")
            tx.db.delete(thing, name, "removed from the bestiary")
            reports.append(Report(name=name, id=thing.id, changed=True, said=said))
        return outcome(tx, reports)


def _match_rank(wanted: str, key: str) -> int:
    """The name itself, then names that start with it, then those in which a word does."""
    return [key == wanted, key.startswith(wanted), f" {wanted}" in key, True].index(True)


def creatures(session: Session, names: One | Sequence[One] | Everyone) -> list[Saved]:
    with session.reading() as tx:
        things = list(tx.db.every("creature")) if names is ALL else _find_creatures(tx, names)
        games = tx.with_games_fixed()
    return list(map(games.open, things))


def _find_creatures(tx: Transaction, names: One | Sequence[One]) -> list[Thing]:
    named = [names] if isinstance(names, str | int) else names
    return list(dict.fromkeys(_find_creature(tx, each) for each in named))


def _find_creature(tx: Transaction, one: One) -> Thing:
    thing = tx.db.get(one) if isinstance(one, int) else tx.db.find("creature", fold(one))
    if thing and thing.kind == "creature":
        return thing
    if thing := find_bundled(tx, one):
        return thing
    if isinstance(one, int):
        raise UnknownNameError("That creature is no longer in the bestiary.")
    raise UnknownNameError.among("creature in the bestiary", one, creature_names(tx))
