"""Generate, optimize, balance, convert and forecast, with no campaign.

Each takes a game, or the id or path that `statwright.ruleset` does. NumPy is loaded on first use.
"""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from statwright.analysis import limits
from statwright.analysis.build_request import BuildRequest, as_list
from statwright.authoring.load import ruleset
from statwright.errors import InputError
from statwright.facade.character import Character, Game

if TYPE_CHECKING:
    from statwright.analysis.balance.model import Balance
    from statwright.analysis.conversion import Converted
    from statwright.analysis.forecast.model import Forecast
    from statwright.analysis.generate.population import Population
    from statwright.analysis.optimize.optimum import Optimum

_Game: TypeAlias = Game | str | PathLike[str]
_Side: TypeAlias = Character | Iterable[Character]
_Values: TypeAlias = Mapping[str, Any] | None


def generate(
    game: _Game,
    count: int = 1,
    values: _Values = None,
    *,
    method: str | None = None,
    options: Iterable[str] = (),
    require: Iterable[str] = (),
    seed: int | None = None,
) -> "Population":
    """Random legal characters that keep the given values and meet every requirement."""
    from statwright.analysis.blueprint import Blueprint
    from statwright.analysis.generate.population import CharacterGenerator

    count = limits.read_count(count, limits.GENERATED_IN_MEMORY)
    blueprint = Blueprint(_build_request(game, values, method, options))
    return CharacterGenerator(blueprint, require).population(count, seed)


def optimize(
    game: _Game,
    goal: str,
    values: _Values = None,
    *,
    require: Iterable[str] = (),
    method: str | None = None,
    options: Iterable[str] = (),
    top: int = limits.DEFAULT_BUILDS,
    effort: float = 1,
) -> "Optimum":
    """The legal point buys that make `goal` greatest. `effort` multiplies the work limit."""
    from statwright.analysis.optimize.optimum import find_optimum

    request = _build_request(game, values, method, options)
    return find_optimum(request, goal, as_list(require), top, effort)[0]


def balance(
    game: _Game,
    variant: _Game | None = None,
    values: _Values = None,
    *,
    options: Iterable[str] = (),
    sample: int = limits.DEFAULT_SAMPLE,
    seed: int = 0,
    fights: int = limits.DEFAULT_DUELS,
    on: Character | None = None,
) -> "Balance":
    """A designer's report and, with a `variant`, what that changes.

    Each duel is played `fights` times, by the character `on` or else by a typical one.
    """
    from statwright.analysis.balance.study import make_balance

    options = as_list(options)
    requests = [_build_request(each, values, None, options) for each in (game, variant) if each]
    return make_balance(requests, sample, seed, fights, on)


def convert(
    character: Character,
    game: _Game,
    values: _Values = None,
    *,
    name: str | None = None,
    options: Iterable[str] = (),
) -> "Converted":
    """An approximate version in another game, and where each of its numbers came from."""
    from statwright.analysis.conversion import convert_character

    if not isinstance(character, Character):
        raise InputError(f"{character!r} is not a character. To go by name, ask a campaign.")
    return convert_character(character, _build_request(game, values, None, options), name)


def forecast(
    side: _Side,
    against: _Side,
    *,
    fights: int | None = None,
    seed: int | None = None,
    focus: bool = False,
    catches: int | None = None,
    then: Iterable[_Side | str] = (),
    example: bool = False,
    vary: Character | str | Iterable[str] | None = None,
    compare: _Side | Iterable[Iterable[Character]] | None = None,
    variant: _Game | None = None,
    variant_side: int | None = None,
    progress: Callable[[float], None] | None = None,
    so_far: Callable[["Forecast"], None] | None = None,
) -> "Forecast":
    """Who wins, who falls, and what it costs. A small fight is solved, unless `fights` is given.

    `then` has the day's later foes, and rests such as `"rest length=short"`. `vary` is one or two
    axes, such as `"Ace.brawn=3..8"`. `compare` is another first side or a list of them. `progress`
    is told the share that is done and `so_far` the answer so far, and either may raise to stop.
    """
    from statwright.analysis.forecast.study import Question, read_day, study

    given = [compare] if isinstance(compare, Character) else list(compare or ())
    is_one_side = compare is not None and all(isinstance(each, Character) for each in given)
    question = Question(
        fights=fights,
        seed=seed,
        focus=focus,
        catches=catches,
        example=example,
        vary=as_list(vary.name if isinstance(vary, Character) else vary or ()),
        compare=list(map(_as_side, [given] if is_one_side else given)),
        variant=None if variant is None else _load_game(variant),
        variant_side=variant_side,
        progress=progress,
        so_far=so_far,
    )
    steps = [then] if isinstance(then, Character | str) else then
    later = [each if isinstance(each, str) else _as_side(each) for each in steps]
    return study(read_day(_as_side(side), _as_side(against), later), question)


def _as_side(given: Any) -> list[Character]:
    side = (
        list(given) if isinstance(given, Iterable) and not isinstance(given, Character) else [given]
    )
    if not all(isinstance(each, Character) for each in side):
        raise InputError("A side is a list of characters. To go by name, ask a campaign.")
    return side


def _load_game(game: _Game) -> Game:
    return game if isinstance(game, Game) else ruleset(game)


def _build_request(
    game: _Game, values: _Values, method: str | None, options: Iterable[str]
) -> BuildRequest:
    return BuildRequest(_load_game(game), [values or {}], method, as_list(options))
