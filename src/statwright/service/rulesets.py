"""The games that a campaign can play: bundled ones, and the user's own, which it stores."""

from collections import Counter
from os import PathLike

from msgspec import Struct

from statwright.authoring import load
from statwright.errors import ConflictError
from statwright.language.values import fold
from statwright.library.game import Game
from statwright.rules.load.layers import Finder, bundled_ids
from statwright.rules.load.toml import decode_text
from statwright.service.ledger import Ledger, Session, StoredRuleset, decode
from statwright.views.report import Report, compare


class GameRow(Struct):
    id: str
    name: str
    about: str
    bundled: bool
    characters: int


class Addition(Struct):
    id: str
    name: str
    # `new`, `changed` or `unchanged`.
    status: str
    # The characters whose numbers or conditions differ under this version.
    reports: list[Report]
    # None after a dry run, or if nothing changed.
    step: int | None = None


def games(session: Session) -> list[GameRow]:
    with session.reading() as ledger:
        counts = Counter(each.ruleset for each in ledger.tx.listings())
        found = map(ledger.game, dict.fromkeys([*bundled_ids(), *ledger.tx.keys("ruleset")]))
        return [
            GameRow(g.id, g.name, g.ruleset.base.spec.about, g.ruleset.bundled, counts[g.id])
            for g in found
        ]


def game(session: Session, ruleset_id: str) -> Game:
    """A bundled or stored game. This never reads a file, so any id is safe to pass."""
    with session.reading() as ledger:
        return ledger.game(ruleset_id)


def load_game(session: Session, source: str | PathLike[str]) -> Game:
    """A game by id, or from a file, which may extend one that the campaign stores."""
    if isinstance(source, str) and not load.is_file_name(source):
        return game(session, source)
    with session.reading() as ledger:
        return load.ruleset(source, _stored_texts(ledger))


def upload_game(session: Session, data: bytes, file_name: str) -> Game:
    """A game from a file's contents. It can extend a bundled or stored game, but reads no file."""
    with session.reading() as ledger:
        return load.from_text(
            decode_text(data, file_name), file_name, _stored_texts(ledger, as_files=True)
        )


def add_game(session: Session, added: Game, dry_run: bool = False) -> Addition:
    """Store a game, or a new version of it. No character's stored data is touched."""
    with (
        session.reading()
        if dry_run
        else session.changing("rules add", f"rules add {added.id}", ruleset=added.id) as ledger
    ):
        addition = _preview(ledger, added)
        if not dry_run and addition.status != "unchanged":
            _store(ledger, added)
            addition.step = ledger.step
        return addition


def adopt(ledger: Ledger, wanted: str | Game) -> Game:
    """The game to make a character in, stored if need be, unless that would alter others."""
    if isinstance(wanted, str):
        return ledger.game(wanted)
    addition = _preview(ledger, wanted)
    if addition.reports:
        names = ", ".join(report.name for report in addition.reports[:5])
        raise ConflictError(
            f"The campaign has another version of {wanted.name}, and this one would change"
            f" {names}. Review and store it with 'rules add' first."
        )
    if addition.status != "unchanged":
        _store(ledger, wanted)
    return wanted


def _preview(ledger: Ledger, added: Game) -> Addition:
    thing = ledger.tx.find("ruleset", added.id)
    if added.ruleset.bundled or (thing and decode(thing, StoredRuleset).text == added.ruleset.text):
        return Addition(added.id, added.name, "unchanged", [])
    added.ruleset.vet_options()
    reports = []
    for listing in ledger.tx.listings() if thing else ():
        if listing.ruleset == added.id:
            before = ledger.find(listing.id).character
            report = compare(before.state, added.restore(before.record).state, everything=True)
            # A value that only the new version has alters nothing that a player relies on.
            report.changes = [change for change in report.changes if change.before is not None]
            if report.changes or report.conditions_gained or report.conditions_lost:
                report.id = listing.id
                reports.append(report)
    return Addition(added.id, added.name, "changed" if thing else "new", reports)


def _store(ledger: Ledger, added: Game) -> None:
    # Whatever is stored must open again from its text alone.
    load.stored(added.ruleset.text, added.id)
    ledger.put("ruleset", added.id, StoredRuleset(added.name, added.ruleset.text), added.name)
    ledger.forget_games()


def _stored_texts(ledger: Ledger, *, as_files: bool = False) -> Finder:
    """With `as_files`, `race.toml` also means the game `race`: an upload has no folder."""

    def find(name: str) -> str | None:
        thing = ledger.tx.find(
            "ruleset", fold(name).removesuffix(".toml") if as_files else fold(name)
        )
        return decode(thing, StoredRuleset).text if thing else None

    return find
