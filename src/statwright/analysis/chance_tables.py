"""Each check's exact chances as small tables: for one character, or for every rank."""

from itertools import chain, groupby

from msgspec import structs

from statwright.analysis.balance.chances import study_checks
from statwright.analysis.balance.model import CheckTable
from statwright.analysis.balance.study import study_methods
from statwright.analysis.balance.typical_character import TypicalCharacter
from statwright.analysis.build_request import BuildRequest
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.facade.character import Game
from statwright.language.values import show_value
from statwright.rules.model.inputs import title
from statwright.views.chance_table import ChanceTable
from statwright.views.rulebook.model import listed

# Characters enough to find the range of a score whose odds are not exact.
_SAMPLE = 1_000


def own_chances(state: State) -> list[ChanceTable]:
    """With a row for each choice of what to roll."""
    tables, _ = study_checks(TypicalCharacter(state, None, set()), [])
    found = []
    for _, group in groupby(tables, lambda each: each.key):
        first, *_ = alike = list(group)
        rows = [(", ".join(each.picks), [row[0] for row in each.chances]) for each in alike]
        note = first.note or first.assumed
        corner = title(first.parameter)
        found.append(ChanceTable(first.key, first.label, corner, _headings(first), rows, note))
    return found


def ranked_chances(game: Game) -> list[ChanceTable]:
    """With a column for each rank, for a character who is otherwise typical."""
    typical = _typical_character(game)
    tables = (each for each in study_checks(typical, [])[0] if any(map(any, each.chances)))
    alike: dict[tuple[str, str], list[CheckTable]] = {}
    for table in tables:
        if all(len(set(row)) == 1 for row in table.chances):
            table = structs.replace(table, ranks=[None], chances=[row[:1] for row in table.chances])
        figures = repr((_headings(table), table.ranks, table.chances))
        alike.setdefault((table.key, figures), []).append(table)
    found, shown = [], dict[str, str]()
    for (key, figures), (table, *others) in alike.items():
        label = f"Chances of {table.label}{_ranked_scores([table, *others])}"
        if (first := shown.setdefault(figures, table.label)) != table.label:
            found.append(ChanceTable(key, f"{label}: the same as for {first}", "", [], []))
            continue
        columns = ["Chance" if rank is None else str(rank) for rank in table.ranks]
        rows = list(zip(_headings(table), table.chances, strict=True))
        found.append(ChanceTable(key, label, title(table.parameter), columns, rows, table.assumed))
    return found


def _typical_character(game: Game) -> TypicalCharacter:
    try:
        return study_methods(BuildRequest(game), _SAMPLE, seed=0)[1]
    except StatwrightError:
        # Not every method can be sampled, so this is a character with every default.
        draft = game.draft("Typical", [], None, (), DiceSource(0))
        return TypicalCharacter(
            draft.state or draft.legal_state("No character can be made:"), [], set()
        )


def _ranked_scores(tables: list[CheckTable]) -> str:
    """What the columns are."""
    if tables[0].ranks == [None]:
        picks = [pick for each in tables for pick in each.picks]
        return f", with {listed(picks, 'or')}" if picks else ""
    scores = ([" and ".join(each.attributes)] if each.attributes else each.picks for each in tables)
    return f", with {listed(dict.fromkeys(chain(*scores)), 'or')} at the score above each column"


def _headings(table: CheckTable) -> list[str]:
    return [
        title(word or "success") if level is None else f"{title(word)} {show_value(level)}".strip()
        for level, word in zip(table.difficulties, table.words, strict=True)
    ]
