"""The sample parties, which each bundled game carries as data."""

from msgspec import Struct

from statwright.authoring.example_scene import Cast
from statwright.authoring.example_steps import StepResult
from statwright.authoring.examples import Example, read_file
from statwright.play.checks.result import CheckResult
from statwright.rules.load.layers import GAMES
from statwright.service.operation import change
from statwright.service.outcome import Outcome
from statwright.service.play.actions import Actions
from statwright.service.play.fights import Fights
from statwright.service.roster.characters import Characters
from statwright.service.roster.groups import Groups
from statwright.service.scenes import read_order
from statwright.views.history.step_kind import StepKind


class _Sample(Example, kw_only=True):
    # With copies, numbered ones are made in its place.
    copies: int = 0
    group: str = ""


class _SampleAttack(Struct, forbid_unknown_fields=True, kw_only=True):
    """An attack by the one whose turn it is."""

    target: str
    using: str | None = None
    roll: int


class _Party(Struct, forbid_unknown_fields=True):
    character: list[_Sample]
    # Each side's names or groups, with their initiative.
    fight: dict[str, int] = {}
    against: dict[str, int] = {}
    turn: list[_SampleAttack] = []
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


class SampleParties(Characters, Groups, Actions, Fights):
    @change(
        StepKind("sample parties", did="was created", said_in_full=True),
        "POST /samples",
        replays=False,
    )
    def add_samples(self) -> Samples:
        """Add every party as one step, with the opening turns of a fight if none is under way."""
        samples = Samples({}, [])
        tx = self.tx
        for path in sorted(GAMES.glob("*/party.toml")):
            party, game = read_file(path, _Party), tx.game(path.parent.name)
            names = samples.parties[game.id] = []
            for sample in party.character:
                character = sample.create(game, sample.name)
                for step in sample.steps:
                    character = step.take(StepResult(Cast({"": character}))).cast.characters[""]
                made = tx.numbered_names(sample.name, sample.copies) or [sample.name]
                self.keep(*map(character.renamed, made))
                if sample.group:
                    self.group(sample.group, made)
                names += made
            samples.sides = samples.sides or party.forecast
            if party.fight and not read_order(tx):
                samples.exchanges = _play_opening_turns(self, party)
        return samples


def _play_opening_turns(session: SampleParties, party: _Party) -> list[Exchange]:
    sides = [list(side.items()) for side in (party.fight, party.against)]
    view, exchanges = session.start_fight(sides[0], against=sides[1]), []
    for turn in party.turn:
        done = session.attack(view.turn, turn.target, turn.using, {"roll": turn.roll})
        check = next(check for report in done.reports for check in report.checks)
        exchanges.append(Exchange(turn.target, check, done))
        view = session.next_turn()
    return exchanges
