"""The sample parties, which each bundled game carries as data."""

from msgspec import Struct

from statwright.authoring.example_steps import Done
from statwright.authoring.examples import Example, read_file
from statwright.play.checks.result import CheckResult
from statwright.rules.load.layers import GAMES
from statwright.service.ledger import Session
from statwright.service.outcome import Outcome
from statwright.service.play import actions, fights
from statwright.service.roster import characters, groups
from statwright.service.scenes import read_order


class _Sample(Example, kw_only=True):
    # With copies, numbered ones are made in its place.
    copies: int = 0
    group: str = ""


class _Turn(Struct, forbid_unknown_fields=True, kw_only=True):
    """An attack by the one whose turn it is."""

    target: str
    using: str | None = None
    roll: int


class _Party(Struct, forbid_unknown_fields=True):
    character: list[_Sample]
    # Each side's names or groups, with their initiative.
    fight: dict[str, int] = {}
    against: dict[str, int] = {}
    turn: list[_Turn] = []
    # Two sides that make a forecast worth seeing.
    forecast: list[str] = []


class Exchange(Struct):
    against: str
    check: CheckResult
    outcome: Outcome


class Samples(Struct):
    # The names of each game's characters, by ruleset.
    parties: dict[str, list[str]]
    exchanges: list[Exchange]
    # Two sides to forecast.
    sides: list[str] = []


def add_samples(session: Session) -> Samples:
    """Add every party as one step, with the opening turns of a fight if none is under way."""
    samples = Samples({}, [])
    with session.changing("sample parties") as ledger:
        for path in sorted(GAMES.glob("*/party.toml")):
            party, game = read_file(path, _Party), ledger.game(path.parent.name)
            names = samples.parties[game.id] = []
            for sample in party.character:
                character = sample.create(game, sample.name)
                for step in sample.steps:
                    character = step.take(Done({"": character})).cast[""]
                made = ledger.numbered_names(sample.name, sample.copies) or [sample.name]
                characters.keep(session, *map(character.renamed, made))
                if sample.group:
                    groups.group(session, sample.group, made)
                names += made
            samples.sides = samples.sides or party.forecast
            if party.fight and not read_order(ledger):
                samples.exchanges = _open_fight(session, party)
    return samples


def _open_fight(session: Session, party: _Party) -> list[Exchange]:
    sides = [list(side.items()) for side in (party.fight, party.against)]
    view, exchanges = fights.start_fight(session, sides[0], against=sides[1]), []
    for turn in party.turn:
        done = actions.attack(session, view.turn, turn.target, turn.using, {"roll": turn.roll})
        check = next(check for report in done.reports for check in report.checks)
        exchanges.append(Exchange(turn.target, check, done))
        view = fights.next_turn(session)
    return exchanges
