"""Each check's exact chances as small tables: for one character, or for every rank."""

from itertools import groupby

from statwright.analysis.balance.chances import study_checks
from statwright.analysis.balance.model import CheckTable
from statwright.analysis.balance.typical_character import TypicalCharacter
from statwright.character.state import State
from statwright.language.values import show_value
from statwright.rules.model.inputs import title
from statwright.views.chance_table import ChanceTable


def own_chances(state: State) -> list[ChanceTable]:
    """With a row for each choice of what to roll."""
    tables, _ = study_checks(TypicalCharacter(state, None, set()), [])
    found = []
    for _, group in groupby(tables, lambda each: each.key):
        first, *_ = alike = list(group)
        rows = [(", ".join(each.picks), [row[0] for row in each.chances]) for each in alike]
        note = first.note or first.assumed
        found.append(ChanceTable(first.key, first.label, "", _headings(first), rows, note))
    return found


def _headings(table: CheckTable) -> list[str]:
    return [
        title(word or "success") if level is None else f"{title(word)} {show_value(level)}".strip()
        for level, word in zip(table.difficulties, table.words, strict=True)
    ]
