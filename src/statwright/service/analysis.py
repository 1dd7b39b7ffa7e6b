"""Generate, optimize, convert and balance, under the table's settings.

The work is done outside any transaction, so that it never holds up play. NumPy loads on first use.
"""

import random
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from statwright.analysis import limits
from statwright.analysis.build_request import BuildRequest, as_list, is_point_buy
from statwright.errors import InputError, LimitError, blame_field
from statwright.facade.character import Game
from statwright.language.syntax.tree import Value
from statwright.language.values import plain
from statwright.limits import COPIES
from statwright.rules.model.inputs import read_name
from statwright.service.games import rulesets, settings
from statwright.service.games.rulesets import Games
from statwright.service.operation import change, query
from statwright.service.parameters import LOCAL, GameOrId, One, Param, Seed, Typed
from statwright.service.roster import groups
from statwright.service.session import Session
from statwright.views.history.step_kind import StepKind

if TYPE_CHECKING:
    from statwright.analysis.balance.model import Balance
    from statwright.analysis.conversion import Converted
    from statwright.analysis.generate.population import CharacterGenerator
    from statwright.analysis.optimize.optimum import Optimum
    from statwright.documents.files import FileName

_MOST_EFFORT_BY_API = 5

_DEFAULT_NAME = "Character"


class GeneratedCharacter(Struct):
    id: int
    name: str
    # The method's scores, as they would be typed.
    scores: dict[str, Value]


class Generated(Struct, kw_only=True):
    ruleset: str
    count: int
    # Pass this again to get the same characters.
    seed: int
    # Where they went: to a file, or else to the campaign, in a group.
    file: str | None = None
    group: str | None = None
    step: int | None = None
    characters: list[GeneratedCharacter] = []
    # Each score's short name.
    labels: dict[str, str] = {}
    notices: list[str] = []


class Analysis(Games):
    @change(
        StepKind("generate", "generate {count}", did="was generated"),
        "POST /generate",
        guards=(),
        replays=False,
    )
    def generate(
        self,
        ruleset: GameOrId,
        count: int = 1,
        values: Typed = None,
        *,
        method: str | None = None,
        options: Iterable[str] = (),
        require: Iterable[str] = (),
        seed: Seed = None,
        name: str | None = None,
        group: str | None = None,
    ) -> Generated:
        """Save `name 1`, `name 2` and so on as one step, in a group that is by default `name`."""
        count = limits.read_count(count, limits.GENERATED_TO_FILE)
        name_prefix, seed = _name_prefix(name), _seed_or_random(seed)
        if count > COPIES:
            raise LimitError(f"At most {COPIES:,} can be saved at once. Write more to a CSV file.")
        group = read_name((group or name_prefix).removeprefix("@"), "A group's name")
        generator = _generator(_build_request(self, ruleset, values, method, options), require)
        blueprint, made = generator.blueprint, list(generator.population(count, seed))
        tx = self.tx
        note = f"generated in {rulesets.store_if_new(tx, ruleset).name}"
        named = zip(made, tx.numbered_names(name_prefix, count), strict=True)
        saved = [tx.add(character.renamed(each), note) for character, each in named]
        groups.add_members(tx, group, [each.id for each in saved])
        characters = [
            GeneratedCharacter(each.id, each.character.name, blueprint.scores_of(each.character))
            for each in saved
        ]
        return Generated(
            ruleset=blueprint.game.id,
            count=count,
            seed=seed,
            group=group,
            step=tx.step,
            characters=characters,
            labels=blueprint.labels,
        )

    def generate_csv(
        self,
        ruleset: GameOrId,
        count: int = 1,
        values: Typed = None,
        *,
        method: str | None = None,
        options: Iterable[str] = (),
        require: Iterable[str] = (),
        seed: Seed = None,
        name: str | None = None,
        progress: Callable[[int], None] = lambda _: None,
    ) -> Iterator[bytes]:
        """A roster in pieces, in constant memory. `progress` is told of each lot of rows.

        The first rows are made before this returns, so that bad input raises here and not
        mid-stream.
        """
        from statwright.service.files.generated_rosters import GeneratedRoster

        count = limits.read_count(count, limits.GENERATED_TO_FILE)
        generator = _generator(_build_request(self, ruleset, values, method, options), require)
        batches = generator.batches(count, seed)
        return GeneratedRoster(batches, _name_prefix(name), progress).csv_chunks()

    def generate_file(
        self,
        path: "FileName",
        ruleset: GameOrId,
        count: int = 1,
        values: Typed = None,
        *,
        method: str | None = None,
        options: Iterable[str] = (),
        require: Iterable[str] = (),
        seed: Seed = None,
        name: str | None = None,
        force: bool = False,
        progress: Callable[[int], None] = lambda _: None,
    ) -> Generated:
        """Write a roster in the format that the extension names: whole or not at all."""
        from statwright.documents.files import atomic_write
        from statwright.documents.limits import XLSX_ROWS
        from statwright.documents.parsed_file import import_limit_notices
        from statwright.service.files.generated_rosters import GeneratedRoster

        if (kind := Path(path).suffix.lower()) not in (".csv", ".tsv", ".xlsx"):
            raise InputError(
                f"Generated characters are written as a roster, so {path} must end in .csv, .tsv or"
                " .xlsx. For another format, generate into the campaign and export from there."
            )
        count = limits.read_count(count, limits.GENERATED_TO_FILE)
        name_prefix, seed = _name_prefix(name), _seed_or_random(seed)
        if kind == ".xlsx" and count > XLSX_ROWS:
            raise LimitError(
                f"A workbook holds at most {XLSX_ROWS:,} characters. Write a CSV file."
            )
        request = _build_request(self, ruleset, values, method, options)
        with atomic_write(path, campaign=self.path, force=force) as draft:
            batches = _generator(request, require).batches(count, seed)
            roster = GeneratedRoster(batches, name_prefix, progress)
            delimiter = "\t" if kind == ".tsv" else ","
            chunks = [roster.workbook()] if kind == ".xlsx" else roster.csv_chunks(delimiter)
            with draft.open("wb") as file:
                file.writelines(chunks)
            notices = import_limit_notices(draft.stat().st_size, count)
        return Generated(
            ruleset=request.game.id, count=count, seed=seed, file=str(path), notices=notices
        )

    @change(StepKind("optimize", did="was built by the optimizer"), "POST /optimize", replays=False)
    def optimize(
        self,
        ruleset: GameOrId,
        goal: str,
        values: Typed = None,
        *,
        require: Iterable[str] = (),
        method: str | None = None,
        options: Iterable[str] = (),
        top: int = limits.DEFAULT_BUILDS,
        effort: Annotated[float, Param(most=_MOST_EFFORT_BY_API)] = 1,
        save: str | None = None,
        pick: int = 1,
    ) -> "Optimum":
        """The `best` value of a goal, whether that is `proved`, and the best few `builds`.

        With `save`, the build numbered `pick` becomes a character of that name.
        """
        from statwright.analysis.optimize.optimum import find_optimum

        # Before the search, which may be long.
        with self.reading() as tx, blame_field("save"):
            tx.check_free(save or "")
        request = _build_request(self, ruleset, values, method, options)
        table_method = request.rules.methods.get(request.method or "")
        if not (method or (table_method and is_point_buy(table_method))):
            request = request._replace(method=None)
        optimum, characters = find_optimum(request, goal, as_list(require), top, effort)
        if save is not None:
            pick = limits.read_count(pick, len(characters), "The build to save", key="pick")
            tx = self.tx
            note = f"optimized in {rulesets.store_if_new(tx, ruleset).name}"
            optimum.saved = tx.add(characters[pick - 1].renamed(save), note).character.name
            optimum.step = tx.step
        return optimum

    @change(
        StepKind("convert", did="was converted from another game"),
        "POST /characters/{one}/convert",
        replays=False,
    )
    def convert(
        self,
        one: One,
        ruleset: GameOrId,
        values: Typed = None,
        *,
        name: str | None = None,
        options: Iterable[str] = (),
        dry_run: bool = False,
    ) -> "Converted":
        """Save the new version beside the original, which is left as it is."""
        from statwright.analysis.conversion import convert_character

        with self.reading() as tx:
            original = tx.find(one).character
        request = _build_request(self, ruleset, values, None, options)
        converted = convert_character(original, request, name)
        if not dry_run:
            tx = self.tx
            rulesets.store_if_new(tx, ruleset)
            tx.add(converted.character, f"converted from {original.game.name}")
            converted.step = tx.step
        return converted

    @query("POST /balance")
    def balance(
        self,
        ruleset: GameOrId,
        variant: str | Game | None = None,
        values: Typed = None,
        *,
        options: Iterable[str] = (),
        sample: int = limits.DEFAULT_SAMPLE,
        seed: int = 0,
        fights: int = limits.DEFAULT_DUELS,
        on: One | None = None,
        out: Annotated[str | PathLike[str] | None, LOCAL] = None,
        force: Annotated[bool, LOCAL] = False,
    ) -> "Balance":
        """The report as data, and with `out` as an HTML file too.

        A variant is studied under the first game's settings, so that only the rules differ.
        Each duel is played `fights` times, by the character `on` or else by a typical one.
        """
        from statwright.analysis.balance.study import make_balance
        from statwright.documents.files import atomic_write

        requests = [_build_request(self, ruleset, values, None, options)]
        if variant:
            other = self.resolve(variant)
            kept = requests[0].method if requests[0].method in other.ruleset.base.methods else None
            requests.append(requests[0]._replace(game=other, method=kept))
        with self.reading() as tx:
            tested = None if on is None else tx.find(on).character
        if out is None:
            return make_balance(requests, sample, seed, fights, tested)
        if Path(out).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The report is a web page, so {out} must end in .html.")
        with atomic_write(out, campaign=self.path, force=force) as draft:
            report = make_balance(requests, sample, seed, fights, tested)
            draft.write_text(balance_html(report), encoding="utf-8")
        return report


def _generator(request: BuildRequest, require: Iterable[str]) -> "CharacterGenerator":
    from statwright.analysis.blueprint import Blueprint
    from statwright.analysis.generate.population import CharacterGenerator

    return CharacterGenerator(Blueprint(request), require)


def balance_html(report: "Balance") -> str:
    """The report as one page, which fetches nothing and runs no script."""
    from statwright.documents.balance_report import render

    return render(plain(report))


def _build_request(
    session: Session, ruleset: str | Game, values: Typed, method: str | None, options: Iterable[str]
) -> BuildRequest:
    with session.reading() as tx:
        game = tx.game(ruleset)
        return BuildRequest(game, *settings.with_defaults(tx, game, values, method, options))


def _name_prefix(name: str | None) -> str:
    return read_name(_DEFAULT_NAME if name is None else name, "A character's name")


def _seed_or_random(seed: int | None) -> int:
    return random.SystemRandom().randrange(10**9) if seed is None else seed
